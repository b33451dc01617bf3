"""What the words of a question can stand for in one scene."""

from harness.physics.oscillator import Oscillator
from harness.physics.sliding_block import SlidingBlock
from harness.whatif.fitted.dials import Dial, dials
from harness.whatif.fitted.scene import Scene
from harness.whatif.fitted.units import dimension
from harness.whatif.language.words import Vocabulary


def vocabulary_of(scene: Scene) -> Vocabulary:
    system = scene.system
    found = dials(system, scene, None)
    units = {name: dimension(dial.unit) if isinstance(dial, Dial) else None for name, dial in found.items()}
    slides, hangs = isinstance(system, SlidingBlock), isinstance(system, Oscillator)
    things = {
        "ball": not slides,
        "block": slides or hangs,
        "pendulum": system.angular,
        "string": system.angular,
        "spring": "stiffness" in units,
        "ramp": slides,
        "floor": slides or "floor" in scene.values,
    }
    return Vocabulary(units, {thing for thing, there in things.items() if there}, system.objects, system.angular)
