"""The learned parsers give some action for any sentence. These checks refuse one that the words do not bear out."""

import functools
import re

import numpy as np

from harness.whatif.pipeline import Unanswerable
from harness.whatif.tabletop.engine import KINDS, Action
from harness.whatif.tabletop.items import ITEMS, NAMES, mentioned, words_of
from harness.whatif.tabletop.sentences import phrasings

CUES = {
    "remove": "disappeared vanished no not without away off gone",
    "drop": "fall fell falling landed",
    "push": "hit",
}
"""Words that phrasings use in place of their kind's verbs."""
COMPASS = (("right", "rightwards", "east"), ("back", "far", "north", "up", "away"))
OPPOSITE = (("left", "leftwards", "west"), ("front", "near", "south", "down"))
ONTO = ("on", "onto", "over", "of", "at")
ANTICLOCKWISE = {"anticlockwise", "counterclockwise", "counter", "anti", "left"}


@functools.cache
def _known() -> set[str]:
    return set(words_of(re.sub(r"\{\w+\}|_", " ", str(phrasings())))) | NAMES.keys() | {"an", "please", "this", "my"}


def _cues(kind: str) -> set[str]:
    verbs = {form.partition("_")[0] for verb in phrasings()[kind]["verbs"] for form in verb.split()}
    return verbs | set(CUES.get(kind, "").split())


def check_words(question: str, items: np.ndarray) -> None:
    for word in words_of(question):
        if word not in _known():
            raise Unanswerable(f"'{word}' is not a word that this table's models know.")
    for item in mentioned(question) - set(items.tolist()):
        raise Unanswerable(f"There is no {ITEMS[item].names[0]} on this table.")
    if not mentioned(question):
        raise Unanswerable("The question names no object.")


def _compass(words: set[str]) -> tuple[int, ...]:
    """The steps right and back that a push's words name."""
    words = words | ({"front"} if "camera" in words and "away" not in words else set())
    return tuple(bool(words & {*plus}) - bool(words & {*minus}) for plus, minus in zip(COMPASS, OPPOSITE, strict=True))


def check_action(question: str, action: Action) -> None:
    words = set(words_of(re.sub(r"\bend up\b|\bpicks up\b", "", question.lower())))
    verbs = {kind for kind in KINDS if words & (_cues(kind) - set(CUES["remove"].split()) - {"take", "takes", "hit"})}
    if words & {"no", "not", "without"} and (verbs or action.kind != "remove"):
        raise Unanswerable("Say what is done, not what is not.")
    if not words & _cues(action.kind) or verbs - {action.kind}:
        raise Unanswerable("The question does not name exactly one action.")
    if mentioned(question) != {action.actor, action.target} - {-1}:
        raise Unanswerable(f"To {action.kind}, name {'two objects' if action.kind == 'drop' else 'one object'}.")
    order = words_of(question)
    aimed = {
        NAMES[c]
        for a, b, c in zip(order, order[1:], order[2:], strict=False)
        if a in ONTO and b == "the" and c in NAMES
    }
    if action.kind == "drop" and aimed - {action.target}:
        raise Unanswerable("It is not clear which object is dropped on which.")
    angle = np.radians(round(action.angle / 45) * 45)
    if action.kind == "push" and _compass(words) != (round(np.cos(angle) * 1.3), round(np.sin(angle) * 1.3)):
        raise Unanswerable("The direction of the push is not clear.")
    sense = False if words & ANTICLOCKWISE else True if words & {"clockwise", "right"} else None
    if action.kind == "rotate" and sense != action.clockwise:
        raise Unanswerable("The sense of the rotation is not clear.")
