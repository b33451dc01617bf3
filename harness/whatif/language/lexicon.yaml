# kind: {meaning: phrases}. A final + stands for a word's usual endings. The longest phrase that fits wins.
noun:
  gravity: gravity, surface gravity, grav, g, big g, gravitation, gravitational constant, gravitational acceleration, gravitational pull,
    gravitational field, gravitational force, gravitational attraction, gravitational strength, acceleration due to gravity,
    acceleration of gravity, pull of gravity, force of gravity, attraction, attract+, gravitational, free fall acceleration
  acceleration: acceleration, accelerate+
  length: length, lengths, l
  rest_length: rest length, natural length, resting length, relaxed length, equilibrium length, unstretched length
  height: height, heights, altitude, elevation, drop distance
  speed: speed, speeds, velocity, velocities, v0, pace
  angle: angle, launch angle, elevation angle, angle of elevation, theta
  amplitude: amplitude, extension, displacement, swing amplitude, swing angle
  distance: distance, distances, separation, gap, spacing, apart
  elasticity: elasticity, bounciness, restitution, cor, e, bounce coefficient, bounce factor, springiness
  stiffness: stiffness, spring constant, k, spring rate, force constant
  damping: damping, drag, air resistance, air drag, air friction, resistance, damper, dampening
  friction: friction, mu, μ, grip
  inclination: inclination, steepness, tilt, slope angle, ramp angle, incline angle
  mass: mass, masses, weight, weights, weigh+
  mass_ratio: mass ratio, ratio of the masses, ratio of masses
  g_over_l: g/l
  k_over_m: k/m

# A quantity, and whether the word means more of it or less. With ?, a noun beside it names the quantity.
adjective:
  length +: long
  length -: short
  mass +: heavy, massive, dense
  mass -: light
  elasticity +: bouncy, elastic, springy
  stiffness +: stiff, rigid
  friction +: rough
  friction -: slippery, smooth
  damping +: damped
  height? +: high, tall
  height? -: low
  speed? +: fast, quick, quickly, hard, forcefully, strongly, rapidly, firm, firmly, sharp
  speed? -: slow, slowly, gentle, gently, softly, lightly, slight, little, tiny
  distance? +: far, wide, widely
  distance? -: close, near, narrow
  angle? +: steep, steeply
  angle? -: shallow, flat
  stiffness? +: strong, powerful, intense
  stiffness? -: weak, soft, loose
  any? +: big, large, great
  any? -: small
comparative:
  length +: longer, lengthen+
  length -: shorter, shorten+
  mass +: heavier, denser
  mass -: lighter, lighten+
  elasticity +: bouncier, springier, livelier
  elasticity -: deader
  stiffness +: stiffer, stiffen+
  friction +: rougher
  friction -: smoother, slipperier
  height? +: higher, taller, raise+, lift+
  height? -: lower+
  speed? +: faster, quicker, harder, sped up, speed up
  speed? -: slower, gentler, slowed, slowed down, slow down, slows, slows down, speeds up
  distance? +: farther, further, wider
  distance? -: closer, nearer, narrower
  angle? +: steeper, steepen+
  angle? -: shallower, flatter, flatten+
  stiffness? +: stronger, strengthen+
  stiffness? -: weaker, weaken+, softer, soften+, looser
  any? +: bigger, go plus, larger, greater, more, extra, additional, another, increase+, boost+, grow+, grew, grown, add+, plus,
    rose by, rose to, rises by, rises to, went up, goes up, go up, turn up, turned up, turning up, crank+, cranked up, crank up,
    bump up, bumped up, upped, extend+, scaled up, scale up, dial up, bring up, ramp up, ramped up, amplify, amplified, gain+, jumped to
  any? -: smaller, go minus, minus, decrease+, reduce+, reduction, shrink+, shrank, shrunk, diminish+, went down, goes down, go down,
    turn down, turned down, turning down, scaled down, scale down, dial down, bring down, trim+, subtract+, lost, lose+
less:
  less: less, fewer

factor:
  2: twice, double+
  3: thrice, triple+, treble+
  4: quadruple+
  5: quintuple+
  0.5: halve+
  0.25: quartered

thing:
  any: object, thing, body, particle, projectile, item, dot, blob, star
  many: objects, bodies, particles, balls, both, all, each, every, them, they, their, everything, planets, stars, spheres, discs
  ball: ball, bob, sphere, marble, disc, disk, circle, puck
  block: block, box, cart, crate, brick, cube, sled, slider
  pendulum: pendulum
  string: string, rope, rod, cord, thread, arm, wire, cable, chain
  spring: spring, springs
  ramp: ramp, slope, incline, hill, plane, inclined, tilted, sloped
  floor: floor, ground, surface, table
who:
  1: first, 1st
  2: second, 2nd
  3: 3rd
  other: other, others, other object, other ball
  grey: grey, gray
  red: red
  orange: orange
  yellow: yellow
  green: green
  cyan: cyan
  blue: blue
  purple: purple, violet
  pink: pink, magenta
  brown: brown
  black: black
  white: white

verb:
  release: drop+, release+, let go, let fall, start+, began, begin+, begun, placed, held, hold+, put
  throw: throw+, threw, thrown, launch+, toss+, fire+, shoot+, shot, hurl+, fling+, flung, lob+, aim+, chuck+, sent, send+,
    project+, pitch+, yeet+, heave+, propel+, catapult+, blast+
  push: push+, shove+, nudge+, kick+, flick+, tap+, knock+, poke+, bump+, struck, strike+, impulse, whack+, smack+, prod+,
    bat+, boot+, jolt+, thump+, swat+, slap+, punch+, thrust+, jab+, jog+, bash+, impart+
  pull: pull+, stretch+, displace+, drawn, compress+, deflect+
  move: move+, shift+, go, goes, going, went, travel+, approach+, came, head+, motion
  turn: swing+, swung, oscillate+
  result: bounce+, rebound+, fall+, fell, fallen, land+, hit+, reach+, take+, took, last+, rise+, rose, fly, flew, flies, flying,
    slide+, slid, roll+, collide+, stop+, happen+, behave+, affect+, differ+, look+, get to, come+, end+, stay+, meet+, met,
    touch+, crash+, return+, settle+, arrive+, cover+, complete+, finish+, escape+, orbit+, leave+, compare+, result+, occur+,
    die+, decay+, peak+, climb+, matter+, respond+, react+, play out, turn out, continue+, miss+, follow+, evolve+, wobble+, tick+, jiggle+, sway+, rock+, vibrate+, coast+, drift+
  be: be, become+, get, gets
gone:
  gone: "no, without, remove+, removal, delete+, eliminate+, vanish+, disappear+, gone, absent, missing, take away, taken away,
    took away, taking away, take out, taken out, took out, taking out, rid, turn off, turned off, turning off, switch off,
    switched off, switches off, turns off, shuts off, switching off, shut off, went away, goes away, disable+, erase+, ignore+, neglect+, none, snap+, broke, breaks,
    lift out, lifted out, plucked out, drop out, dropped out, exclude+, omit+, destroy+, discard+, lack+"
cut:
  cut: cut+, snip+, sever+, slash+, chop+
direction:
  left: left, leftward, leftwards
  right: right, rightward, rightwards
  up: up, upward, upwards, vertically, vertically up, vertically upward, vertically upwards
  down: down, downward, downwards, vertically down, vertically downward, vertically downwards
  sideways: sideways, horizontally, horizontal, side, aside, laterally, lateral
  forwards: forward, forwards, ahead, onward, onwards, direction of motion, direction of travel
  backwards: backward, backwards, back, opposite direction, other way, opposite way, reverse
  towards: toward, towards, into
result:
  result: period, frequency, range, time, times, impact, impacts, trajectory, path, outcome, effect, difference, duration,
    flight, hang time, airtime, air, apex, top, bottom, maximum, max, number, count, oscillation, oscillations, cycle,
    cycles, behaviour, behavior, arc, rest, edge, wall, walls, view, picture, frame, final, afterwards, next, sooner,
    later, earlier, often, different, differently, forever, ever, until, before, forth, whom, anything, seconds, total, anyone, parabola, line, curve, descent, interval, intervals, response,
    energy, momentum, vibration, envelope

to: {to: to, by: by, of: of, as: as, than: than}
link:
  link: with, at, on, in, under, using, of a, of an, upon, onto, like, respond to, react to, via, through, inside, aboard, within, over, during
  from: from
  for: for
  after: after
and:
  and: and, but, while, whilst, then, also, &, where, whereas
  pause: ",, (, )"
  stop: "., !, ;"
  query: "?"
  aside: ":, so, therefore, hence"
if:
  if: if, what if, suppose, supposing, imagine, imagining, assume, assuming, pretend, when, once, say, provided, what about,
    how about, in case, consider, given that, whatif, picture this
ask:
  ask: what, how, would, wud, wuld, will, which, who, whether, how many, how much, how many times, how long, how far, how high, how fast,
    when would, when will, when does, when do, when is, where would, where will, where does, where is, what happens, what happened,
    so that, to see, to show, in order to, because, since, expect+, expectation, verify, confirm
instead:
  instead: instead of, rather than, as opposed to, in place of, compared to, compared with, versus, vs
not:
  not: not, never, nor
person:
  person: i, we, my, our, me, us, you, your, people, everyone
# Whatever else the question says, one of these is refused.
foreign:
  foreign: another ball, extra ball, more balls, next to, beside, colour+, color+, paint+, sound+, loud, louder, noise, noisy, hot, hotter, cold, colder, warm, warmer, heat+, temperature,
    melt+, freeze+, frozen, burn+, cost+, price, expensive, shatter+, explode+, taste+, smell+, hurt+, rain+, snow+, weather, wind,
    windy, breeze, water, underwater, honey, oil, magnet, magnets, magnetic, charge+, electric, spin+, steel, rubber, wood, wooden,
    glass, plastic, metal, iron, gold, concrete, carpet, sand, ice, icy, grass, trampoline, hollow, square, radius, diameter,
    density, volume, camera, fps, resolution, zoom+, lighting, brand, capital, population
vague:
  vague: bit, lot, somewhat, slightly, tad, change+, adjust+, alter+, vary, tweak+, modify, modified
filler:
  filler: a, an, the, this, that, these, those, it, its, itself, his, her, u, someone, somebody,
    he, she, is, are, was, were, am, been, being, became, has, have, had, having, do, does, did, done, doing, got, getting,
    could, might, should, there, here, now, just, only, exactly, about, roughly, around, approximately, approx, merely, really,
    actually, suddenly, somehow, simply, magically, instantly, immediately, completely, entirely, altogether, totally, fully,
    already, still, again, too, instead, please, pls, thanks, thank, ok, okay, well, hey, hi, hello, hmm, um, curious,
    curiosity, wonder+, tell, show, see, know, like to, think, predict, simulate+, simulation, render, calculate, compute,
    estimate, find, describe, explain, check, try+, tried, let, lets, make+, made, set+, give+, gave, given, use+, 
    switch+, swap+, replace+, turn+, apply, applied, receive+, run+, ran, rerun, redo, redid, repeat+, replay+,
    perform+, conduct+, carried out, film+, record+, took place, takes place, take place, taken, brought, bring+,
    transport+, teleport+, located, stood, standing, lived, live, hung, hang+, attached, connecting, connected, joining, experiment,
    scene, setup, set up, system, situation, scenario, test, demo, clip, video, whole, entire, same, very, original,
    originally, current, currently, present, usual, normal, regular, actual, real, standard, previous, old, new, initial, initially,
    value, amount, level, strength, coefficient, constant, parameter, rate, magnitude, much, many, some, any, equal, equalled,
    equaled, equals, =, between, each other, planet, world, place, somewhere, surface of, surface of the,
    own, direction, way, straight, directly, out, away, along, which is, question, quick question, hypothetically,
    hypothetical, fun, even, else, either, force, power, point, position, collision, collisions, kinetic,
    match+, felt, feel+, experience+, act+, work+, conditions, environment, oscillator, bouncing, swinging, sliding, falling,
    hanging, remaining, kind, sort, size of, similar, style, full, mere, whopping, overall, together, diagonally, possible,
    interested, help, figure, wanted, maybe, perhaps, say that, dwarf, keep+, kept,
    subsequent, ensuing, resulting, shown, seen, pictured, wat, wot, wut, gimme, lemme, things, school, home, ours, mine, moment, besides, otherwise, angular, manage+, recompute+, recalculate+, resimulate+, contraption, gizmo, device, toy,
    dad, mum, mom, son, daughter, kids, colleague, professor, pupil, pupils, classmate, partner, uncle, grandad, grandpa, man, woman, boy,
    girl, guy, person, athlete, physicist, background, additionally, furthermore, moreover, meanwhile, however, though, although,
    likewise, next time, right away, straight away, from the outset, whatever, stuff, exercise, problem, homework, task,
    physical, numerical, fitted, measured, given, stated, chosen, specific, certain, typical, ordinary, familiar, fresh,
    alien, distant, imaginary, fictional, exoplanet, asteroid, base, sea level, treat+, determine+, evaluate+, investigate+, examine+, explore+, study, analyse+, analyze+, assess+, report+, display+, plot+, draw+,
    animate+, visualise+, visualize+, illustrate+, demonstrate+, model+, work out, figure out, find out, answer+, solve+, obtain+,
    introduce+, impose+, choose+, chose, chosen, pick+, select+, specify, specified, assign+, update+, 
    tune+, dial+, reset+, fix+, scale+, rescale+, spread+, separate+, space+, offset+, perturb+, relocate+, reposition+, position+,
    carry, carried, carrying, ship+, sit+, sat, stand+, play+, catch, visit+, want+, need+, wish+, prefer+, love, hope+, allow+,
    enable+, include+, insert+, install+, attach+, mount+, suspend+, tie+, build+, built, produce+, deliver+, exert+,
    subject+, undergo+, possess+, contain+, measure+, observe+, fit+, watch+, view+, guess+, believe+, suspect+, ask+, says, said,
    local, mutual, effective, ambient, uniform, nominal, baseline, default, existing, former, prior,
    filmed, true, natural, linear, viscous, net, ideal, simple, plain, exact, precise, identical, particular, single,
    brand new, nice, good, proper, decent, sudden, brief, instant, instantaneous, lone, suspension, projection, case, version, variant,
    trial, attempt, round, example, instance, option, setting, settings, condition, context, configuration, arrangement, apparatus,
    rig, lab, laboratory, class, classroom, lesson, today, yesterday, tomorrow, field, intensity, quantity, factor, ratio, figure, load, piece,
    spot, location, site, surface level, kid, child, friend, student, students, teacher, brother, sister, astronaut, player, thrower,
    hand, finger, gust, robot, clock, grandfather clock, lol, umm, uh, oh, ah, hm, hmmm, yo, plz, kindly, cheers, thx, cool,
    alright, right then, yes, yeah, sure, anyway, first of all, quite, rather, pretty, almost, nearly, precisely, literally,
    more or less, at all, at once, in total, in all, on average, of course, for example, for instance, for fun, for me,
    for once, this time, once more, all over again, from scratch, from now on, in fact, in general, in theory, in that case,
    in which, case in which, with respect to, relative to, out of curiosity, go ahead, going to, gonna, wanna, able to, happened to,
    were to, was to, supposed to, must, shall, may, can, such, one day, off,
    by itself, alone, themselves, himself, herself, him, whose, the case, the case that
