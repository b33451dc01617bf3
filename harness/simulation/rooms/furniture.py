"""A random room: its wall and floor, and the furniture along the wall, behind the plane of motion."""

import itertools
from dataclasses import dataclass

import numpy as np

from harness.simulation.rooms import paints
from harness.simulation.rooms.paints import WHITE, plain, textured, tint
from harness.simulation.rooms.solids import Box, Ellipsoid, Solid, turned, upright_box

HALF_WIDTH, HEIGHT, LENGTH = 6.0, 4.0, 4.0
"""Metres of wall and floor, enough to fill the widest view."""
FURNITURE_DEPTH = 0.2
BOARD = 0.022
"""The thickness of a shelf, in metres."""
BOOK_HUES = (0.02, 0.1, 0.4, 0.6)


@dataclass(frozen=True)
class Room:
    """The still solids, the z of the wall, the unit vector towards the sun, and the position of a lamp."""

    solids: list[Solid]
    wall: float
    to_sun: np.ndarray
    lamp: np.ndarray


def furnish(random: np.random.Generator, bare: bool = False) -> Room:
    """A living room or, if `bare`, a room that has no vertical edge."""
    wall, side = -random.uniform(0.34, 0.44), random.choice([-1, 1])
    to_sun = np.array([side * random.uniform(0.25, 0.5), random.uniform(0.4, 0.6), 1], np.float32)
    lamp = np.array([side * random.uniform(0.5, 1.0), 1.7, 0.6], np.float32)
    furniture = _plant(random, random.uniform(-1, 1), 0, wall) if bare else _living_room(random, wall)
    return Room(furniture + _shell(random, wall, bare), wall, to_sun / np.linalg.norm(to_sun), lamp)


def _shell(random: np.random.Generator, wall: float, bare: bool) -> list[Solid]:
    """The skirting board, the floor and the wall, which is plaster or, in some bare rooms, a mural."""
    hue = float(random.choice([0.1, 0.13, 0.3, 0.5, 0.58]))
    colour = tint(hue, random.uniform(0.08, 0.2), random.uniform(0.76, 0.86))
    plaster = textured(paints.relief("gravel", 192, 0.035) * colour, (12, 4))
    mural = textured(0.08 + 0.7 * paints.photograph(random.choice(paints.PICTURES[:2]), 400), (5, 2.5))
    facing = mural if bare and random.random() < 0.5 else plaster
    boards = paints.floorboards(tint(0.08, random.uniform(0.35, 0.55), random.uniform(0.58, 0.74)), random)
    return [
        upright_box([-HALF_WIDTH, 0, wall], [HALF_WIDTH, 0.08, wall + 0.015], plain(WHITE)),
        upright_box([-HALF_WIDTH, -1, wall], [HALF_WIDTH, 0, LENGTH], textured(boards, (9, 6), paints.TOP), 0.1),
        upright_box([-HALF_WIDTH, -1, wall - 1], [HALF_WIDTH, HEIGHT, wall], facing),
    ]


def _living_room(random: np.random.Generator, wall: float) -> list[Solid]:
    side, shift = random.choice([-1, 1]), random.uniform(-0.12, 0.12)
    timber = textured(paints.wood(tint(0.075, random.uniform(0.35, 0.55), random.uniform(0.45, 0.7))))
    first, second, third = random.permutation(paints.PICTURES)
    cupboard = shift + 0.72 * side
    return [
        *_bookcase(random, shift - 0.88 * side, wall, timber),
        *_plant(random, cupboard + 0.14 * side, 0.42, wall),
        *_cupboard(random, cupboard, wall, timber),
        *_framed(first, shift - 0.16 * side, random.uniform(0.78, 0.88), 0.25, wall),
        *_framed(second, shift + 0.42 * side, random.uniform(0.88, 1.0), 0.17, wall),
        *_framed(third, shift + 1.5 * side, random.uniform(0.8, 1.0), 0.28, wall),
    ]


def _framed(name: str, x: float, y: float, half_width: float, wall: float) -> list[Solid]:
    """A photograph in a white mount and a dark frame."""
    picture = paints.photograph(name, 128)
    half = half_width * np.array([1, picture.shape[0] / picture.shape[1]])
    layers = [(textured(0.02 + 0.85 * picture), 0.0, 0.024), (plain(WHITE), 0.025, 0.022), (paints.STEEL, 0.04, 0.02)]
    return [Box(np.array([x, y, wall]), np.append(half + rim, depth), paint) for paint, rim, depth in layers]


def _bookcase(random: np.random.Generator, x: float, wall: float, timber: paints.Paint) -> list[Solid]:
    left, right, front = x - 0.28, x + 0.28, wall + FURNITURE_DEPTH
    levels = 0.04 + 0.3 * np.arange(5)
    sides = [upright_box([edge, 0, wall], [edge + BOARD, levels[-1], front], timber) for edge in (left - BOARD, right)]
    shelves = [upright_box([left, level - BOARD, wall], [right, level, front], timber) for level in levels]
    books: list[Solid] = []
    for level in levels[:-1]:
        # A run of books of one height is one box, painted with their spines.
        edges = left + np.cumsum([random.uniform(0, 0.06), *random.uniform(0.1, 0.165, 3)])
        for start, end in itertools.pairwise(edges):
            spines = [tint(hue, *random.uniform([0.1, 0.3], [0.55, 0.8])) for hue in random.choice(BOOK_HUES, 4)]
            top = level + random.uniform(0.16, 0.24)
            books.append(upright_box([start, level, wall], [end, top, front - 0.03], paints.banded(spines, 0, 4)))
    return [*sides, *shelves, *books]


def _cupboard(random: np.random.Generator, x: float, wall: float, timber: paints.Paint) -> list[Solid]:
    """A low chest of two drawers, whose top is 0.42 m high."""
    front, facing = wall + FURNITURE_DEPTH, plain(tint(random.uniform(0.3, 0.65), 0.18, random.uniform(0.5, 0.8)))
    parts: list[Solid] = []
    for low in (0.115, 0.26):
        parts.append(Ellipsoid(np.array([x, low + 0.065, front + 0.02]), np.full(3, 0.013), paints.STEEL, gloss=0.5))
        parts.append(upright_box([x - 0.28, low, front], [x + 0.28, low + 0.135, front + 0.01], facing, 0.2))
    legs = [
        upright_box([leg, 0, front - 0.04], [leg + 0.03, 0.1, front - 0.01], timber) for leg in (x - 0.27, x + 0.24)
    ]
    return [*parts, *legs, upright_box([x - 0.3, 0.1, wall], [x + 0.3, 0.42, front], timber, 0.2)]


def _plant(random: np.random.Generator, x: float, y: float, wall: float) -> list[Solid]:
    """A round pot that stands at the height `y`, with a fan of leaves."""
    pot = np.array([x, y + 0.06, wall + FURNITURE_DEPTH / 2])
    parts: list[Solid] = [Ellipsoid(pot, np.array([0.075, 0.07, 0.075]), plain(WHITE), gloss=0.5)]
    for lean in np.linspace(-0.7, 0.7, 7) + random.normal(0, 0.07, 7):
        turn = turned([0, 0, 1], lean) @ turned([0, 1, 0], random.uniform(-0.8, 0.8))
        half = np.array([0.02, random.uniform(0.1, 0.17), 0.006])
        green = plain(tint(random.uniform(0.26, 0.36), 0.55, random.uniform(0.33, 0.52)))
        parts.append(Ellipsoid(pot + turn[:, 1] * (half[1] + 0.04), half, green, turn, gloss=0.15))
    return parts
