# Held-out questions, model-written and model-labelled, without reading or running the tool.
bouncing_ball:
  # One change
  "How would this look if it had been filmed on the Moon?": --place moon
  "same drop but jupiter": --place jupiter
  "My daughter wants to know how the ball would bounce on Pluto.": --place pluto
  "Pretend we're astronauts on Mars and we let go of the ball. What happens?": --place mars
  "Assume a gravitational acceleration of 4.2 m/s^2.": --set gravity=4.2
  "g=15": --set gravity=15
  "what if gravity was only a quarter of what it is now": --times gravity=1/4
  "Could you turn gravity up by 30%, please?": --times gravity=1.3
  "Were gravity three times as strong, how soon would the ball land?": --times gravity=3
  "Gravity switches off 1 second into the fall. Then what?": --set gravity=0 --at 1
  "Drop it from 8 metres instead.": --set height=8m
  "What if I held it just 150 cm above the floor before letting go?": --set height=1.5m
  "A ball is released from rest at a height of 25 m. Describe its subsequent motion.": --set height=25m
  "how bout a 30 ft drop": --set height=9.144m
  "Start the ball three metres higher up.": --add height=3m
  "I'd like to see it let go 4.5 m closer to the ground.": --add height=-4.5m
  "Half the drop height - what changes?": --times height=0.5
  "If it fell from 20% higher, would it bounce for longer?": --times height=1.2
  "Instead of 16.5 m, use 12 m for the height.": --set height=12m
  "Let the coefficient of restitution equal 0.65.": --set elasticity=0.65
  "What if the bounces were perfectly elastic?": --set elasticity=1
  "make it so the ball doesnt bounce at all": --set elasticity=0
  "elasticity 0.9 -> 0.4": --set elasticity=0.4
  "Suppose the ball is only half as bouncy.": --times elasticity=0.5
  "Knock 0.15 off the elasticity.": --add elasticity=-0.15
  "What if it kept just 70% of its speed on each bounce?": --set elasticity=0.7
  "Would a ball ten times heavier hit the ground any sooner?": --times mass=10
  "My teacher says mass doesn't matter. Halve it and show me.": --times mass=0.5
  "Take the floor away.": --remove floor
  "what if there wasn't any ground for it to land on??": --remove floor
  "At t = 3 s the floor vanishes.": --remove floor --at 3
  "Delete the ball from the scene.": --remove all
  "Give it a 2 m/s shove to the right.": --push right=2m/s
  "What if, rather than just dropping it, I threw it straight down at 6 m/s?": --push down=6m/s
  "Two seconds in, someone kicks the ball upward, adding 5 m/s.": --push up=5m/s --at 2
  "nudge the ball left": --push left
  "What if it started 3 m further to the left?": --move left=3m
  # Two changes
  "Drop it from 10 m on the Moon.": --set height=10m --place moon
  "Twice as high and half as elastic, what would that look like?": --times height=2 --times elasticity=0.5
  "gravity 5 m/s2, restitution 0.75": --set gravity=5 --set elasticity=0.75
  "We're on Venus now. Also, the ball is three times as massive.": --place venus --times mass=3
  "Get rid of the floor and push the ball right at 4 m/s.": --remove floor --push right=4m/s
  "With the elasticity set to 0.6, what would happen if it were released 2 m lower?": --set elasticity=0.6 --add height=-2m
  "pls double both the gravity and the height": --times gravity=2 --times height=2
  # Refuse: near misses
  "What if the elasticity went from 0.9 to 1.4?": refuse
  "Drop the ball from a height of 16.5 kg.": refuse
  "Is the ball really 16.5 m above the floor at the start?": refuse
  "What if the ball were twice as wide?": refuse
  "Tilt the floor by 10 degrees.": refuse
  "Drop it from 8 m and add air resistance.": refuse
  "What if it were on the Moon and spinning at 3 turns a second?": refuse
  "Halve gravity, then put a second ball next to the first.": refuse
  # Refuse: other
  "make it bouncier": refuse
  "What if it was dropped from somewhere a bit higher?": refuse
  "What brand of ball is that?": refuse
  "Would it shatter if it were made of glass?": refuse
  "How would it bounce on Tatooine?": refuse
  "Can you recommend a good pasta recipe for four?": refuse
  "what if": refuse
  "Fill the room with water.": refuse

pendulum:
  # One change
  "If I took this pendulum to Titan, how would it swing?": --place titan
  "Show the swing under lunar gravity.": --place moon
  "on neptune?": --place neptune
  "Determine the motion for g = 2.5 m/s².": --set gravity=2.5
  "What would happen with 40 percent less gravity?": --times gravity=0.6
  "Quadruple g and let's see whether the period halves.": --times gravity=4
  "After 4 seconds, gravity suddenly doubles.": --times gravity=2 --at 4
  "Add 2 m/s^2 to gravity.": --add gravity=2
  "Hang the bob on a 6 m string.": --set length=6m
  "L = 2.5 m": --set length=2.5m
  "I'm building a clock with a pendulum 99 cm long. What would this one do at that length?": --set length=0.99m
  "what if the rope was twice as long lol": --times length=2
  "Shorten the string by three metres.": --add length=-3m
  "Shorten the string to three metres.": --set length=3m
  "Would it swing more slowly with an extra 1.5 m of cord?": --add length=1.5m
  "Imagine a pendulum one third the length of this one.": --times length=1/3
  "A 25% longer pendulum: how does it compare?": --times length=1.25
  "What if the lenght was 14 meters, not 10?": --set length=14m
  "Let go of it at 15 degrees.": --set angle=15
  "Kindly rerun the simulation with an initial angular displacement of 60°.": --set angle=60
  "What if we pulled it back another 10 degrees before releasing?": --add angle=10
  "release angle 12 deg smaller": --add angle=-12
  "Does the period stay the same if the starting angle is halved?": --times angle=0.5
  "Start it with the string horizontal.": --set angle=90
  "Take the release angle to be 0.5 radians.": --set angle=28.6479
  "Rather than 37 degrees, could we try releasing from five degrees?": --set angle=5
  "Introduce damping of 0.2 per second.": --set damping=0.2
  "How fast would the swinging die out with a damping coefficient of 0.05/s?": --set damping=0.05
  "Turn on 0.5 1/s damping at the 3 second mark.": --set damping=0.5 --at 3
  "Swap the bob for one that's five times as heavy.": --times mass=5
  "if bob have half mass, what is happen?": --times mass=0.5
  "Flick the bob to the left at 1.5 m/s as it's released.": --push left=1.5m/s
  "What if somebody pushed it to the right at 2 m/s after 5 s?": --push right=2m/s --at 5
  "Give the bob a push to the right.": --push right
  "What if the bob disappeared two seconds in?": --remove all --at 2
  # Two changes
  "A 4 m pendulum on Mars, please.": --set length=4m --place mars
  "Do the effects cancel if I triple the length and also triple gravity?": --times length=3 --times gravity=3
  "angle=20deg; damping=0.1/s": --set angle=20 --set damping=0.1
  "Release it from 50 degrees with the string 2 m shorter.": --set angle=50 --add length=-2m
  "Say the bob weighed double and we were standing on Europa.": --times mass=2 --place europa
  "First make it 7 metres long. Then set the damping to 0.3 per second.": --set length=7m --set damping=0.3
  "I'm curious about half gravity combined with a release angle that's 8 degrees bigger.": --times gravity=0.5 --add angle=8
  # Refuse: near misses
  "Make the 10 m string 12 m shorter.": refuse
  "Set the length to 37 degrees.": refuse
  "Why was it released from 37 degrees?": refuse
  "What if the string were twice as thick?": refuse
  "Set the pendulum's elasticity to 0.5.": refuse
  "Make it 5 m long and hang a second pendulum from the bob.": refuse
  "Release from 20 degrees, with a peg that catches the string halfway down.": refuse
  "What if we went to Mars and the string was a stretchy rubber band?": refuse
  # Refuse: other
  "Use a longer string.": refuse
  "add some damping": refuse
  "Who invented the pendulum clock?": refuse
  "What if there was a magnet under it?": refuse
  "Take away the floor.": refuse
  "How would it swing on another planet?": refuse
  "thanks, that was great!": refuse
  "What happens during an earthquake?": refuse

thrown_ball:
  # One change
  "How far would that same throw go on Mars?": --place mars
  "Playing catch on Ceres - what would that look like?": --place ceres
  "Use Saturn's gravity.": --place saturn
  "What path would the ball take in zero gravity?": --set gravity=0
  "set grav. acceleration to 12.5 m/s^2": --set gravity=12.5
  "Suppose the Earth pulled on it only half as hard.": --times gravity=0.5
  "Half a second after the throw, gravity triples.": --times gravity=3 --at 0.5
  "Throw it at 14 m/s.": --set speed=14m/s
  "A projectile is launched as shown, but with an initial speed of 6.5 metres per second. Find its trajectory.": --set speed=6.5m/s
  "what if i chucked it at 54 km/h": --set speed=15m/s
  "My son pitches at 40 mph. What would the arc look like at that speed?": --set speed=17.8816m/s
  "Twice the launch speed means four times the range, right? Show me.": --times speed=2
  "What if the throw had been 15% slower?": --times speed=0.85
  "Put another 3 m/s on the throw.": --add speed=3m/s
  "If it left the hand 2 m/s slower, where would it go?": --add speed=-2m/s
  "Bump the speed up from 9.6 to 11 m/s.": --set speed=11m/s
  "One and a half times as fast, please.": --times speed=1.5
  "v0 = 20 m/s": --set speed=20m/s
  "Aim it 30 degrees above the horizontal.": --set angle=30
  "Would a 70° launch go higher?": --set angle=70
  "What if it was thrown straight up instead?": --set angle=90
  "Same speed, but throw it horizontally.": --set angle=0
  "Make the throw ten degrees steeper.": --add angle=10
  "Coach says to flatten my throw by 15 degrees. What would that do?": --add angle=-15
  "Not 45 degrees. Sixty.": --set angle=60
  "Consider the case in which the angle of elevation is reduced to one third of its present value.": --times angle=1/3
  "wat if the ball was 4x heavier": --times mass=4
  "Does anything change when the ball has 20% less mass?": --times mass=0.8
  "One second into the flight, give it a 3 m/s kick upwards.": --push up=3m/s --at 1
  "Someone swats it downward at t=0.7s, adding 5 m/s.": --push down=5m/s --at 0.7
  "Add a leftward push of 4 m/s to the throw.": --push left=4m/s
  "Boost it forwards by 2 m/s after 0.4 seconds.": --push forwards=2m/s --at 0.4
  "What if the thrower stood 5 m further to the right?": --move right=5m
  "Shift the starting point 2 metres to the left.": --move left=2m
  "Make the ball vanish after 1.2 s.": --remove all --at 1.2
  # Two changes
  "12 m/s at 35 degrees": --set speed=12m/s --set angle=35
  "An astronaut on the Moon throws it at half the speed. What does she see?": --place moon --times speed=0.5
  "Could you raise the angle by 5 degrees while cutting the speed by 10%?": --add angle=5 --times speed=0.9
  "Given g = 6 m/s² and a launch angle of 55°, plot the path.": --set gravity=6 --set angle=55
  "ok now triple the mass + throw it 4 m/s faster": --times mass=3 --add speed=4m/s
  "On Mercury, how would a 25 degree throw turn out?": --place mercury --set angle=25
  "Start it 3 m to the left, and have gravity be twice as strong.": --move left=3m --times gravity=2
  # Refuse: near misses
  "Throw it at 9.6 m/s into a 5 m/s headwind.": refuse
  "What if it was 45 degrees Celsius outside?": refuse
  "Change the launch angle to 12 m/s.": refuse
  "Remove the floor so that the ball keeps falling.": refuse
  "Throw it at 60 degrees with heavy backspin.": refuse
  "Double the speed and put a wall 8 m away.": refuse
  "Take it to the Moon and throw it a little harder.": refuse
  # Refuse: other
  "yeet it way faster": refuse
  "Try a different angle.": refuse
  "Who threw the ball?": refuse
  "What if a dog jumped up and ran off with it?": refuse
  "Paint the ball yellow.": refuse
  "Translate 'good morning' into French.": refuse
  "What if it were shaped like a frisbee?": refuse

sliding_block:
  # One change
  "How would the block slide if this ramp were on the Moon?": --place moon
  "Put the whole setup on Uranus.": --place uranus
  "gravity x2": --times gravity=2
  "If gravity were 25% weaker, how much longer would it take to get down?": --times gravity=0.75
  "What if the block picked up speed at three times the rate?": --times acceleration=3
  "Cut its acceleration in half.": --times acceleration=0.5
  "Let the acceleration be increased by ten per cent.": --times acceleration=1.1
  "Would a box with six times the mass get to the bottom first?": --times mass=6
  "Shove the block forwards at 20 px/s.": --push forwards=20px/s
  "After one second, knock it backwards by 15 pixels per second.": --push backwards=15px/s --at 1
  "Lift the block out of the scene.": --remove all
  # Two changes
  "Make the block twice as heavy and slide it on Mars.": --times mass=2 --place mars
  # Refuse: near misses
  "What if the slope were 30 degrees?": refuse
  "Halve the friction between the block and the slope.": refuse
  "Push the block forwards at 2 m/s.": refuse
  "Double gravity and make the ramp frictionless.": refuse
  # Refuse: other
  "What if the ramp was covered in ice?": refuse
  "Can it go quicker?": refuse
  "what is the block made of": refuse

oscillator:
  # One change
  "Swap in a spring that's four times as stiff.": --times stiffness=4
  "What if the spring constant dropped by 30%?": --times stiffness=0.7
  "halve k": --times stiffness=0.5
  "At t = 2 s the stiffness doubles. Describe the response.": --times stiffness=2 --at 2
  "If I hung three times the mass on it, would it bob more slowly?": --times mass=3
  "Try a weight that's a quarter as heavy.": --times mass=1/4
  "What would an undamped version look like?": --set damping=0
  "Raise the damping from 0.1 to 0.6 per second.": --set damping=0.6
  "five times more damping pls": --times damping=5
  "Increase the damping coefficient by 0.15/s.": --add damping=0.15
  "Suppose the oscillations started out twice as big.": --times amplitude=2
  "I want an amplitude of 6 pixels.": --set amplitude=6px
  "Tap the mass downward at 10 px/s.": --push down=10px/s
  "Three seconds in, what if it got an upward kick of 8 px/s?": --push up=8px/s --at 3
  # Two changes
  "Is the frequency unchanged when mass and stiffness are both doubled?": --times mass=2 --times stiffness=2
  "No damping, half the amplitude.": --set damping=0 --times amplitude=0.5
  # Refuse: near misses
  "Set the amplitude to 5 cm.": refuse
  "What if the mass on the spring were minus two times what it is?": refuse
  "Triple the stiffness and shake the support up and down at 2 Hz.": refuse
  # Refuse: other
  "Use a softer spring.": refuse
  "What if the spring got rusty?": refuse
  "Explain Hooke's law like I'm five.": refuse
  "Will it rain tomorrow?": refuse

spring:
  # One change
  "What if the spring between them were three times stiffer?": --times stiffness=3
  "Weaken the spring to 60% of its current stiffness.": --times stiffness=0.6
  "Let the natural length of the spring be 9 px.": --set rest_length=9px
  "rest length +4px": --add rest_length=4px
  "How would they move if the spring's relaxed length was halved?": --times rest_length=0.5
  "Make both balls twice as heavy.": --times mass=2
  "Say they begin 20 pixels apart.": --set distance=20px
  "What happens if the red ball starts out at double its speed?": --times red.speed=2
  "have the green one start at rest": --set green.speed=0
  "Where would the balls go with no spring joining them?": --remove spring
  "Snip! The spring is cut after 2.5 seconds.": --remove spring --at 2.5
  "Take the green ball out.": --remove green
  "Could you bump the red ball upwards at 5 px/s?": --push red.up=5px/s
  # Two changes
  "Use a spring with twice the stiffness and a rest length of 15 px.": --times stiffness=2 --set rest_length=15px
  "Halve the mass of both balls, and push green to the left at 3 px/s.": --times mass=0.5 --push green.left=3px/s
  # Refuse: near misses
  "Make only the red ball twice as heavy.": refuse
  "Change the rest length from 12 px to 12 metres.": refuse
  "Double the stiffness and remove the blue ball.": refuse
  # Refuse: other
  "What if the balls were electrically charged?": refuse
  "Start them kind of far apart.": refuse
  "which ball do you like better": refuse
  "Put the two of them inside a box.": refuse

three_body:
  # One change
  "What would the other two do if the blue body didn't exist?": --remove blue
  "The red star blinks out of existence at t = 4 s.": --remove red --at 4
  "get rid of body 2": --remove green
  "Suppose the gravitational constant were 50% larger.": --times gravity=1.5
  "What if they attracted each other only a third as strongly?": --times gravity=1/3
  "Scale all three masses by 2.5.": --times mass=2.5
  "Would the system hold together if they began twice as far from each other?": --times distance=2
  "Slow blue's starting speed by 20 percent.": --times blue.speed=0.8
  "Perturb the green body with a rightward kick of 1 px/s.": --push green.right=1px/s
  "I read that this is chaotic, so start the red one 2 px to the left and let's see.": --move red.left=2px
  "2 seconds in, nudge blue down": --push blue.down --at 2
  # Two changes
  "Without green, and with gravity doubled, what do the orbits look like?": --remove green --times gravity=2
  "Red goes twice as fast; blue goes half as fast.": --times red.speed=2 --times blue.speed=0.5
  # Refuse: near misses
  "Triple the mass of the blue body alone.": refuse
  "Set the gravity between the three bodies to 9.81 m/s^2.": refuse
  "Remove red and add a yellow body in the middle.": refuse
  # Refuse: other
  "Remove one of them.": refuse
  "Could there be life on any of these planets?": refuse
  "Summarise the novel The Three-Body Problem.": refuse

collision:
  # One change
  "What if red had three times its mass?": --times red.mass=3
  "Make the green ball 40% lighter.": --times green.mass=0.6
  "How would it go if the two balls weighed the same?": --set mass_ratio=1
  "Suppose green were five times as heavy as red.": --set mass_ratio=5
  "What if red was the heavy one, with twice the mass of green?": --set mass_ratio=0.5
  "Treat the collision as perfectly elastic.": --set elasticity=1
  "Repeat the experiment for a completely inelastic impact.": --set elasticity=0
  "restitution 0.35 instead of 0.8": --set elasticity=0.35
  "Red comes in twice as fast. Then what?": --times red.speed=2
  "what if green's just sitting still when it starts": --set green.speed=0
  "Send the first ball in at 12 px/s.": --set red.speed=12px/s
  "Where would red end up if green weren't there?": --remove green
  "Would they miss if the red ball started 6 pixels higher?": --move red.up=6px
  "Give green a downward push of 4 px/s after half a second.": --push green.down=4px/s --at 0.5
  # Two changes
  "Equal masses and an elasticity of 1, like in my textbook.": --set mass_ratio=1 --set elasticity=1
  "I'd like red to be twice as heavy as it is now, and green to move at half its speed.": --times red.mass=2 --times green.speed=0.5
  # Refuse: near misses
  "Double the elasticity of 0.8.": refuse
  "What if the green ball weighed 2 kg?": refuse
  "How do you know that green is twice as heavy as red?": refuse
  "Set the elasticity to 0.5 and have the red ball break in two on impact.": refuse
  # Refuse: other
  "Make them crash harder!!": refuse
  "How loud would the bang be?": refuse
  "Export this as a spreadsheet and email it to me.": refuse
