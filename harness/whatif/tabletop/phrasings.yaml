# The sentences of actions. A phrasing is one line of a kind's `phrasings`, and a fifth of them are held out.
# {do}, {does}, {did}, {done} and {doing} are forms of one of the kind's verbs; {x} is the object and {y} the target.
push:
  verbs:
    - push pushes pushed pushed pushing
    - shove shoves shoved shoved shoving
    - slide slides slid slid sliding
    - knock knocks knocked knocked knocking
    - nudge nudges nudged nudged nudging
    - move moves moved moved moving
    - roll rolls rolled rolled rolling
  phrasings:
    - the robot {does} the {x} {way}
    - what if the {x} were {done} {way}
    - "{do} the {x} {way}"
    - what happens if i {do} the {x} {way}
    - the {x} gets a quick {do} that sends it {way}
    - the {x} is {done} {way} by the robot
    - what would happen if someone {did} the {x} {way}
    - give the {x} a {do} {way}
    - suppose we {did} the {x} hard {way}
    - "{way} is where the arm {does} the {x}"
    - imagine {doing} the {x} {way}
    - the robot takes the {x} and {does} it {way}
    - "{way} the robot {does} the {x}"
    - what if you gave the {x} a firm {do} {way}
    - how would things end up after {doing} the {x} {way}
    - a hand {does} the {x} across the table {way}
    - what if the {x} was suddenly {done} {way}
    - it is the {x} that gets {done} {way}
    - what will the other objects do when the {x} is {done} {way}
    - say that a {do} {way} is applied to the {x}
    - tell me what happens once somebody {does} the {x} {way}
    - if the {x} is {done} {way} then what happens to the rest
    - we are going to {do} the {x} {way}
    - could you {do} the {x} {way} for me
    - show me the {x} being {done} {way}
    - what would {doing} the {x} {way} do
    - the {x} has just been {done} {way}
    - assume that the {x} gets {done} {way} by a child
    - a {do} {way} is what the {x} gets
    - what if i hit the {x} so that it went {way}
rotate:
  verbs:
    - rotate rotates rotated rotated rotating
    - spin spins spun spun spinning
    - turn turns turned turned turning
    - twist twists twisted twisted twisting
    - twirl twirls twirled twirled twirling
  phrasings:
    - the robot {does} the {x} {sense}
    - what if the {x} were {done} {sense}
    - "{do} the {x} {sense}"
    - what happens if i {do} the {x} {sense}
    - the {x} gets a quick {do} that sends it round {sense}
    - the {x} is {done} {sense} by the robot
    - what would happen if someone {did} the {x} {sense}
    - give the {x} a {do} {sense}
    - suppose we {did} the {x} fast {sense}
    - "{sense} is how the arm {does} the {x}"
    - imagine {doing} the {x} {sense} on the spot
    - the robot takes the {x} and {does} it {sense}
    - "{sense} the robot {does} the {x}"
    - what if you gave the {x} a {sense} {do}
    - how would things end up after {doing} the {x} {sense}
    - a hand {does} the {x} around {sense}
    - what if the {x} was suddenly {done} {sense}
    - it is the {x} that gets {done} {sense}
    - what will the other objects do when the {x} is {done} {sense}
    - say that a {sense} {do} is applied to the {x}
    - tell me what happens once somebody {does} the {x} {sense}
    - if the {x} is {done} {sense} then what happens to the rest
    - we are going to {do} the {x} {sense}
    - could you {do} the {x} {sense} for me
    - show me the {x} being {done} {sense}
    - what would {doing} the {x} {sense} do
    - the {x} has just been {done} {sense}
    - assume that the {x} gets {done} {sense} by a child
    - a {sense} {do} is what the {x} gets
    - what if i made the {x} {do} {sense}
remove:
  verbs:
    - remove removes removed removed removing
    - take_away takes_away took_away taken_away taking_away
    - pull_out pulls_out pulled_out pulled_out pulling_out
    - lift_away lifts_away lifted_away lifted_away lifting_away
    - delete deletes deleted deleted deleting
  phrasings:
    - the robot {does} the {x}
    - what if the {x} were {done}
    - "{do} the {x} from the table"
    - what happens if i {do} the {x}
    - the {x} gets {done} and is gone for good
    - the {x} is {done} from the scene by the robot
    - what would happen if someone {did} the {x}
    - what if the {x} disappeared
    - suppose we quickly {did} the {x}
    - the {x} is what the arm {does}
    - imagine {doing} the {x}
    - the robot takes the {x} off the table
    - what if there were no {x}
    - what if you took the {x} away
    - how would things end up after {doing} the {x}
    - a hand {does} the {x} so that it is gone
    - what if the {x} suddenly vanished
    - it is the {x} that gets {done}
    - what will the other objects do when the {x} is {done}
    - say that the {x} is {done} from among the rest
    - tell me what happens once somebody {does} the {x}
    - if the {x} is {done} then what happens to the rest
    - we are going to {do} the {x}
    - could you {do} the {x} for me
    - show me the {x} being {done}
    - what would {doing} the {x} do
    - the {x} has just been {done}
    - assume that the {x} gets {done} by a child
    - how would the table look without the {x}
    - what if the {x} were not there
drop:
  verbs:
    - drop drops dropped dropped dropping
    - release releases released released releasing
    - dump dumps dumped dumped dumping
    - toss tosses tossed tossed tossing
  phrasings:
    - the robot {does} the {x} {onto} the {y}
    - what if the {x} were {done} {onto} the {y}
    - "{do} the {x} {onto} the {y}"
    - what happens if i {do} the {x} {onto} the {y}
    - the {x} gets {done} so that it comes down {onto} the {y}
    - the {x} is {done} {onto} the {y} by the robot
    - what would happen if someone {did} the {x} {onto} the {y}
    - the {y} has the {x} {done} {onto} it
    - suppose we let the {x} fall {onto} the {y}
    - "{onto} the {y} is where the arm {does} the {x}"
    - imagine {doing} the {x} {onto} the {y}
    - the robot picks up the {x} and {does} it {onto} the {y}
    - "{onto} the {y} the robot {does} the {x}"
    - what if you held the {x} over the {y} and {did} it
    - how would things end up after {doing} the {x} {onto} the {y}
    - a hand aims at the {y} and {does} the {x}
    - what if the {x} suddenly fell {onto} the {y}
    - it is the {x} that gets {done} {onto} the {y}
    - what will the other objects do when the {y} is hit by the falling {x}
    - say that the {y} gets the {x} {done} {onto} it
    - tell me what happens once somebody {does} the {x} {onto} the {y}
    - if the {x} is {done} {onto} the {y} then what happens to the rest
    - we are going to {do} the {x} {onto} the {y}
    - could you {do} the {x} {onto} the {y} for me
    - show me the {x} being {done} {onto} the {y}
    - what would {doing} the {x} {onto} the {y} do
    - the {x} has just been {done} {onto} the {y}
    - assume that {onto} the {y} a child {does} the {x}
    - what happens to the {y} if the {x} is {done} {onto} it
    - what if the {x} landed {onto} the {y}
slots:
  onto: [onto, "on", on top of, over, down on]
  # Anticlockwise from the right, in steps of 45°.
  way:
    - [to the right, right, rightwards, east, towards the right side]
    - [to the back right, towards the far right corner, north-east, up and to the right, right and away from the camera]
    - [to the back, towards the far edge, north, up, away from the camera]
    - [to the back left, towards the far left corner, north-west, up and to the left, left and away from the camera]
    - [to the left, left, leftwards, west, towards the left side]
    - [to the front left, towards the near left corner, south-west, down and to the left, left and towards the camera]
    - [to the front, towards the near edge, south, down, towards the camera]
    - [to the front right, towards the near right corner, south-east, down and to the right, right and towards the camera]
  sense:
    - [anticlockwise, counterclockwise, counter-clockwise, anti-clockwise, to the left]
    - [clockwise, clockwise, to the right]
