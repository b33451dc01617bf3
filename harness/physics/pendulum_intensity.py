"""A pendulum that swings towards the camera, so that only its brightness shows the angle."""

from harness.physics.pendulum_scale import PendulumScale


class PendulumIntensity(PendulumScale):
    """The same motion, with a brightness that falls as the square of the distance."""

    name = "pendulum_intensity"
    cue = "brightness"


SYSTEM = PendulumIntensity()
