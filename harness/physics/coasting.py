"""Something that only friction acts on: v' = −damping · v − dry_friction, until it stops.

`damping` (1/s) is the part that grows with speed, as in air, and `dry_friction` a steady deceleration.
"""

from typing import Any

import numpy as np

from harness.physics.system import Array

SLIGHT = 0.02
"""Below this damping · time, a series takes the place of a quotient that would lose its digits."""


def _until_stop(xp: Any, speed: Array, damping: Array, dry_friction: Array, duration: Array) -> Array:
    """The `duration`, or the time of the stop if that comes first. Nothing stops unless `dry_friction` is positive."""
    undamped = speed / xp.clip(dry_friction, 1e-9, np.inf)
    share = xp.clip(damping * undamped, -1 + 1e-6, np.inf)
    share = xp.where(xp.abs(share) < 1e-9, xp.zeros_like(share) + 1e-9, share)
    return xp.where(dry_friction > 1e-9, xp.minimum(duration, undamped * xp.log1p(share) / share), duration)


def coast(xp: Any, speed: Array, damping: Array, dry_friction: Array, duration: Array) -> tuple[Array, Array]:
    """The distance gone and the speed left after a `duration`, from a `speed` that is not negative."""
    time = _until_stop(xp, speed, damping, dry_friction, duration)
    decay = xp.clip(damping * time, -30.0, np.inf)
    slight = xp.abs(decay) < SLIGHT
    safe = xp.where(slight, xp.ones_like(decay), decay)
    # The second integral of exp(−damping · t), over time². It is 1/2 without damping.
    series = 1 / 2 - decay * (1 / 6 - decay * (1 / 24 - decay / 120))
    second = xp.where(slight, series, (xp.expm1(-safe) + safe) / safe**2)
    distance = time * (speed - (damping * speed + dry_friction) * time * second)
    return distance, speed - damping * distance - dry_friction * time
