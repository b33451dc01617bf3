"""Eight household objects, as simple shapes of about the size and mass of the YCB set's. Units are metres and kg."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """A box of three half sizes, a sphere of a radius, or a cylinder or capsule of a radius and a half length along z.

    `turn` is about the y axis, in degrees.
    """

    shape: str
    size: tuple[float, ...]
    position: tuple[float, float, float] = (0, 0, 0)
    turn: float = 0.0


@dataclass(frozen=True)
class Item:
    """`names` begin with the one that outcomes use. It can rest with any of its axes `upright`."""

    names: tuple[str, ...]
    mass: float
    colour: tuple[int, int, int]
    parts: tuple[Part, ...]
    upright: str
    rolls: bool = False


ITEMS = (
    Item(("foam brick", "brick", "foam"), 0.028, (190, 95, 70), (Part("box", (0.025, 0.0375, 0.025)),), "xyz"),
    Item(
        ("cracker box", "crackers", "cheez-it box"), 0.411, (215, 40, 40), (Part("box", (0.03, 0.079, 0.105)),), "xyz"
    ),
    Item(
        ("pudding box", "pudding", "chocolate pudding"),
        0.187,
        (115, 75, 50),
        (Part("box", (0.0175, 0.055, 0.0445)),),
        "xz",
    ),
    Item(
        ("mustard bottle", "mustard", "bottle"),
        0.603,
        (235, 190, 20),
        (Part("box", (0.029, 0.0475, 0.075), (0, 0, -0.02)), Part("cylinder", (0.013, 0.02), (0, 0, 0.075))),
        "xz",
    ),
    Item(
        ("banana",),
        0.066,
        (245, 235, 110),
        tuple(Part("capsule", (0.018, 0.041), (0, 0, side * 0.0385), side * 20) for side in (-1, 1)),
        "y",
    ),
    Item(("softball", "ball"), 0.191, (170, 225, 80), (Part("sphere", (0.048,)),), "z", rolls=True),
    Item(("coffee can", "can", "coffee"), 0.414, (50, 90, 190), (Part("cylinder", (0.051, 0.0695)),), "xz", rolls=True),
    Item(
        ("screwdriver", "screw driver"),
        0.097,
        (130, 70, 170),
        (Part("capsule", (0.0155, 0.04), (0, 0, -0.052)), Part("capsule", (0.004, 0.05), (0, 0, 0.0535))),
        "x",
        rolls=True,
    ),
)
NAMES = {name: index for index, item in enumerate(ITEMS) for name in item.names}
_ANY_NAME = "|".join(sorted(NAMES, key=len, reverse=True))


def words_of(sentence: str) -> list[str]:
    """A sentence's words, of which an object's name is one."""
    return re.findall(rf"\b(?:{_ANY_NAME})\b|\w+(?:'t)?", sentence.lower().replace("’", "'"))


def mentioned(sentence: str) -> set[int]:
    return {NAMES[word] for word in words_of(sentence) if word in NAMES}
