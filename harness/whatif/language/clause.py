"""A clause of tokens, and what it takes over from the clauses before it."""

from dataclasses import dataclass, field

from harness.whatif.actions import Who
from harness.whatif.language.words import Token, Vocabulary
from harness.whatif.pipeline import Unanswerable

Clause = list[Token]
FACTORS, SPEEDS, LENGTHS = ("times", "share", "%", "g"), ("m/s", "px/s"), ("m", "px")
PARTS = {
    "string": ("length",),
    "spring": ("stiffness", "rest_length", "amplitude", "distance", "damping", "k_over_m"),
    "ramp": ("inclination", "friction"),
    "floor": ("elasticity", "friction"),
}
"""What can be said of each part of a scene."""


def has(clause: Clause, kind: str, *meanings: str) -> bool:
    return any(token.kind == kind and (not meanings or token.meaning in meanings) for token in clause)


def unknown_word(token: Token) -> Unanswerable:
    return Unanswerable(f"'{token.text}' names nothing that can be changed or measured in this scene.")


def meanings_of(clause: Clause, *kinds: str) -> list[str]:
    return list(dict.fromkeys(token.meaning for token in clause if token.kind in kinds))


def quoted(clause: Clause) -> str:
    return "'" + " ".join(token.text for token in clause).replace(" share", "") + "'"


@dataclass
class Context:
    """What a clause takes over from those before it."""

    vocabulary: Vocabulary
    verbs: list[str] = field(default_factory=list)
    things: list[str] = field(default_factory=list)
    whos: list[Who] = field(default_factory=list)
    quantity: str = ""

    def take(self, clause: Clause) -> None:
        things, whos = meanings_of(clause, "thing"), meanings_of(clause, "who")
        for token in clause:
            if token.kind == "thing" and token.meaning not in ("any", "many", *self.vocabulary.things):
                raise Unanswerable(f"This scene has no {token.text}.")
        self.verbs = [verb for verb in meanings_of(clause, "verb") if verb != "be"] or self.verbs
        if things or whos:
            self.things, self.whos = things, list(whos)

    def subjects(self) -> list[Who]:
        """The objects that are acted on; None stands for all."""
        single = {"any", "ball"} & set(self.things) and "many" not in self.things
        if "other" in self.whos or (self.vocabulary.objects > 1 and single and not self.whos):
            raise Unanswerable("Say which object is meant, by its colour or as the first or second.")
        return self.whos or [None]
