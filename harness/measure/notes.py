"""Sentences that help a user to judge a measurement, and to improve it."""

from collections.abc import Iterator, Mapping

import numpy as np

from harness.fitting.posterior import SHEAR
from harness.measure.measurement import Value
from harness.measure.values import SCALE, Estimate
from harness.motion.final_fit import POOR_MISFIT, relative_misfit
from harness.motion.options import Options
from harness.motion.tracked import TrackedMotion
from harness.physics.measuring import STANDARD_GRAVITY

TURNED_CAMERA = 10.0
"""Degrees between gravity and down the picture, past which a note says so."""
SLOW_MOTIONS = np.array([2, 4, 8, 16, 32])
NEAR_SLOW_MOTION, NEAR_REAL_TIME = 0.15, 0.1
"""How close the logarithm of a slowing must be to that of a slow motion, or to 0."""
LARGEST_OBJECT = 0.6
"""Metres. Nobody throws or swings anything wider; at a quarter of real speed a 4 cm ball seems this wide."""
WORTH_TIGHTENING, LEAST_SHARE = 0.003, 0.3
"""Advice is given if a value's relative error passes the first, and one cure holds this share of its variance."""
ASKED_FOR = ("friction", "gravity", "acceleration", "speed", "terminal_speed", "g_over_l")
"""The values that people measure for, most specific first. The advice is on the first that a clip has."""
SPEEDS = ("speed", "terminal_speed")
SECOND_RULER = "a second ruler, at right angles to the first (--scale)"
CURES = {
    SECOND_RULER: ("yaw", "pitch", "tilt", SHEAR),
    "the camera's field of view (--field-of-view)": ("focal",),
    "a longer ruler (--scale)": (SCALE,),
    "the true slope (--inclination)": ("roll", "edges"),
}
"""What a user could add, and the sources of error that it would remove."""


def _clock_notes(values: Mapping[str, Value], object_pixels: float) -> Iterator[str]:
    cure = "Give the rate that it was shot at with --capture-fps."
    gravity, scale = values.get("gravity"), values.get("scale")
    if gravity and gravity.value and gravity.unit == "m/s²":
        slowing = np.log(STANDARD_GRAVITY / gravity.value) / 2
        nearest = SLOW_MOTIONS[np.abs(slowing - np.log(SLOW_MOTIONS)).argmin()]
        if abs(slowing - np.log(nearest)) < NEAR_SLOW_MOTION:
            yield (
                f"g is about 1/{nearest**2} of {STANDARD_GRAVITY} m/s², so the clip is probably slow motion, "
                f"{nearest} times slower than life. {cure}"
            )
        elif abs(slowing) > NEAR_REAL_TIME:
            yield f"g is far from {STANDARD_GRAVITY} m/s². Check the scale and the frame rate."
    elif scale and scale.value and (width := object_pixels / scale.value) > LARGEST_OBJECT:
        yield f"At this scale the object would be {width:.1f} m wide, so the clip is probably slow motion. {cure}"


def _suited(cure: str, name: str, options: Options) -> str:
    """The cure as it applies to a value and to the rulers that the user gave."""
    if cure == SECOND_RULER and name in SPEEDS:
        # A straight path does not show how much farther from the camera a ruler beside it is.
        return "a ruler that lies along the object's path (--scale)"
    return "two rulers at right angles (--scale)" if "--scale" in cure and not len(options.rulers) else cure


def _advice(estimates: Mapping[str, Estimate], options: Options) -> Iterator[str]:
    """Which known value would narrow the error most."""
    name = next((name for name in ASKED_FOR if name in estimates and np.isfinite(estimates[name].stderr)), None)
    if name is None or estimates[name].stderr < WORTH_TIGHTENING * abs(estimates[name].result.value):
        return
    variances = estimates[name].variances
    shares = {
        cure: sum(variances.get(one, 0.0) for one in sources) / estimates[name].stderr ** 2
        for cure, sources in CURES.items()
    }
    cure = max(shares, key=shares.__getitem__)
    if shares[cure] > LEAST_SHARE:
        yield f"To narrow the error of {name} most, give {_suited(cure, name, options)}."


def notes_on(
    motion: TrackedMotion, options: Options, values: Mapping[str, Value], estimates: Mapping[str, Estimate]
) -> Iterator[str]:
    if (misfit := relative_misfit(motion)) > POOR_MISFIT:
        yield (
            f"The track misses the fit by {misfit:.0%} of the object's width, so the values are only rough. The object "
            "may tumble or leave its plane, or the track may jump between its parts. Check the overlay."
        )
    scene = motion.system.unpack(motion.scene)
    turn = np.degrees(np.arccos(np.cos(scene["roll"] - scene["tilt"]))) if "tilt" in scene else 0.0
    if turn > TURNED_CAMERA:
        yield f"The object is pulled {turn:.0f}° away from down the picture, as if the camera were turned."
    if "elasticity" in values and values["elasticity"].value is None:
        yield "The clip shows no clear impact, so it gives no elasticity."
    if "friction" in values and values["friction"].value is None:
        reason = "is round, so it probably rolls" if motion.is_round else "is driven, or turns back"
        yield f"The object {reason}. It has no sliding friction to report."
    found = {name: (float(one.result.value), one.stderr) for name, one in estimates.items()}
    yield from motion.system.measuring.remarks(found)
    yield from _clock_notes(values, motion.size.min() * motion.clip.zoom.mean())
    yield from _advice(estimates, options)
