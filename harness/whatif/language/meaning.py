"""The actions that one clause stands for."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from harness.whatif.actions import Action, Change, How, Move, Push, Remove, Who, on
from harness.whatif.language.words import Token, Vocabulary
from harness.whatif.pipeline import Unanswerable

Clause = list[Token]
FACTORS, SPEEDS, LENGTHS = ("times", "share", "%", "g"), ("m/s", "px/s"), ("m", "px")
ALIASES = {
    "acceleration": ("gravity",),
    "length": ("rest_length",),
    "angle": ("inclination",),
    "inclination": ("angle",),
    "friction": ("damping",),
    "distance": ("amplitude",),
    "amplitude": ("distance",),
}
PARTS = {
    "string": ("length",),
    "spring": ("stiffness", "rest_length", "amplitude", "distance", "damping", "k_over_m"),
    "ramp": ("inclination", "friction"),
    "floor": ("elasticity", "friction"),
}
"""What can be said of each part of a scene."""
BY_UNIT = {"m/s": "speed", "m/s²": "acceleration", "°": "angle", "1/s": "damping", "kg": "mass", "g": "gravity"}
RESULTS = ("height", "distance", "length", "speed", "amplitude", "angle")
"""Quantities of the start, which are also what a motion leads to."""


def has(clause: Clause, kind: str, *meanings: str) -> bool:
    return any(token.kind == kind and (not meanings or token.meaning in meanings) for token in clause)


def _meanings(clause: Clause, *kinds: str) -> list[str]:
    return list(dict.fromkeys(token.meaning for token in clause if token.kind in kinds))


def _quote(clause: Clause) -> str:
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
        things, whos = _meanings(clause, "thing"), _meanings(clause, "who")
        for token in clause:
            if token.kind == "thing" and token.meaning not in ("any", "many", *self.vocabulary.things):
                raise Unanswerable(f"This scene has no {token.text}.")
        self.verbs = [verb for verb in _meanings(clause, "verb") if verb != "be"] or self.verbs
        if things or whos:
            self.things, self.whos = things, list(whos)

    def subjects(self) -> list[Who]:
        """The objects that are acted on; None stands for all."""
        single = {"any", "ball"} & set(self.things) and "many" not in self.things
        if "other" in self.whos or (self.vocabulary.objects > 1 and single and not self.whos):
            raise Unanswerable("Say which object is meant, by its colour or as the first or second.")
        return self.whos or [None]


def _removals(clause: Clause, context: Context) -> list[Action]:
    nouns = [noun for noun in _meanings(clause, "noun") if noun != "mass" or not has(clause, "gone", "gone")]
    if has(clause, "amount") or has(clause, "comparative") or has(clause, "adjective") or has(clause, "direction"):
        raise Unanswerable(f"{_quote(clause)} mixes a removal with another change.")
    if nouns:
        whos = context.subjects() if "speed" in nouns else [None]
        return [Change(_known(noun, context), "to", 0.0, who=who) for noun in nouns for who in whos]
    parts = [thing for thing in _meanings(clause, "thing") if thing in PARTS]
    if parts and set(parts) <= {"floor", "spring"} and not has(clause, "who"):
        return [Remove(part) for part in parts]
    breaks = any(token.text.startswith(("cut", "snap", "br")) for token in clause if token.kind in ("gone", "cut"))
    named = context.whos or set(context.things) & {"any", "many", "ball", "block", "pendulum"}
    alone = context.vocabulary.objects == 1 and not has(clause, "verb", "push", "result", "turn", "throw")
    if parts or breaks or has(clause, "result") or not (named or (alone and clause[0].text not in ("no", "without"))):
        raise Unanswerable(f"{_quote(clause)} names no object to remove.")
    return [Remove(who) for who in context.subjects()]


def _direction(clause: Clause) -> str:
    ways = _meanings(clause, "direction")
    ways = [way for way in ways if way not in ("towards", "sideways", "backwards")] or ways
    if len(ways) > 2 or {"left", "right"} <= set(ways) or {"up", "down"} <= set(ways):
        raise Unanswerable(f"{_quote(clause)} names opposite directions.")
    return " ".join(ways).replace("sideways", "right") or "forwards"


def _pushes(clause: Clause, amount: Token | None, context: Context) -> list[Action]:
    if set(_meanings(clause, "noun")) - {"speed", "mass"} or (amount and amount.meaning not in (*SPEEDS, "")):
        raise Unanswerable(f"{_quote(clause)}: a push takes a direction, and a speed such as 2 m/s.")
    direction, towards = _direction(clause), None
    if direction == "towards":
        if len(context.whos) != 2:
            raise Unanswerable(f"{_quote(clause)}: say which object is pushed towards which.")
        towards = context.whos.pop()
    signs = [meaning[-1] for meaning in _meanings(clause, "adjective", "comparative")]
    strength = 1.0 if amount or not signs else 2.0 if signs[0] == "+" else 0.5
    afresh = "push" not in context.verbs and not has(clause, "comparative")
    afresh &= not has(clause, "direction", "sideways") or "throw" in context.verbs
    speed, unit = (amount.number, amount.meaning) if amount else (None, "")
    return [Push(direction, speed, unit, who, towards, afresh, strength) for who in context.subjects()]


def _known(name: str, context: Context) -> str:
    """The scene's own name for a quantity."""
    names = [name, *ALIASES.get(name, ())]
    names += ["angle"] * (context.vocabulary.angular and name in ("distance", "amplitude"))
    names += ["height"] * (name == "distance" and "release" in context.verbs)
    return next((one for one in names if one in context.vocabulary.units), name)


def _implied(clause: Clause, unit: str, context: Context) -> str:
    """The quantity of a clause that names none."""
    units, things, verbs = context.vocabulary.units, set(context.things), set(context.verbs)
    dimension = unit.replace("px", "m")
    if dimension == "m" and any(
        a.kind == "amount" and b.meaning in ("pendulum", "string") for a, b in pairwise(clause)
    ):
        return "length"
    if unit in FACTORS[:3] and has(clause, "who") and context.quantity and not has(clause, "verb"):
        return context.quantity
    if dimension == "m" and ("pull" in verbs or ("amplitude" in units and verbs)):
        return "amplitude"
    if dimension == "m" and (verbs & {"release", "throw"} or has(clause, "link", "from")):
        return "height"
    if dimension == "m" and things & {"string", "pendulum", "spring"}:
        return "length"
    if not unit and verbs & {"release", "pull"} and context.vocabulary.angular:
        return "angle"
    if unit in FACTORS[:3] and (part := things & {"string", "ramp"}):
        return PARTS[part.pop()][0]
    if unit in FACTORS[:3] and (verb := _meanings(clause, "verb")[-1:]):
        nouns = {"pull": "amplitude", "turn": "amplitude", "push": "speed", "throw": "speed", "release": "height"}
        if verb[0] in nouns:
            return nouns[verb[0]]
    same = [name for name, own in units.items() if own == dimension and dimension not in ("", "m")]
    if name := BY_UNIT.get(dimension) or (same and same[0]):
        return name
    raise Unanswerable(f"{_quote(clause)} does not say which quantity is to change.")


def _quantities(clause: Clause, amount: Token, context: Context) -> list[str]:
    nouns = _meanings(clause, "noun")
    qualities = [meaning[:-2] for meaning in _meanings(clause, "adjective", "comparative")]
    firm = {quality for quality in qualities if quality[-1] != "?"}
    loose = [quality[:-1] for quality in qualities if quality[-1] == "?" and quality != "any?"]
    listed = {
        a.meaning
        for a, b, c in zip(clause, clause[1:], clause[2:], strict=False)
        if (a.kind, b.kind, c.kind) in (("noun", "and", "noun"), ("noun", "and", "thing"))
    }
    otherwise = (
        len(nouns) > 1 or firm - {"mass"} or set(loose) - {"height"} or amount.meaning not in (*FACTORS, "kg", "")
    )
    if "mass" in nouns and "mass" not in listed and nouns[-1:] != ["mass"] * bool(listed) and otherwise:
        # 'The mass' is then the object.
        nouns.remove("mass")
    if amount.meaning == "°":
        nouns = ["angle" if noun == "height" else noun for noun in nouns]
    if "gravity" in nouns:
        nouns = [noun for noun in nouns if noun != "acceleration"]
    names = list(dict.fromkeys(_known(name, context) for name in [*nouns, *firm]))
    if len(names) > 1 and (firm or len(listed) != len(names) - 1 or amount.meaning not in FACTORS):
        raise Unanswerable(f"{_quote(clause)} names several quantities for one amount.")
    dimension = amount.meaning.replace("px", "m")
    if names:
        return names
    if loose and dimension in (*FACTORS[:3], "", "m"):
        strong = loose[-1] == "stiffness" and "spring" not in context.things
        if strong and not {"throw", "push"} & set(context.verbs):
            raise Unanswerable(f"{_quote(clause)} does not say which quantity is to change.")
        return [_known("speed" if strong else loose[-1], context)]
    if "any?" in qualities and amount.meaning in FACTORS[:3] and not has(clause, "verb"):
        raise Unanswerable(f"{_quote(clause)} does not say which quantity is to change; size is not one of them.")
    return [_known(_implied(clause, amount.meaning, context), context)]


def _how(clause: Clause, amount: Token, name: str) -> tuple[How, float, str]:
    """Whether an amount is a new value, a factor or a difference."""
    at = clause.index(amount)
    before = [token for token in clause[:at] if token.kind != "and"][-1:]
    after = [token for token in clause[at + 1 :] if token.kind in ("comparative", "less")]
    signs = [meaning[-1] for meaning in _meanings(clause, "adjective", "comparative")]
    falls = has(clause, "cut") or (
        any(
            (a.kind == "noun" and b.text.startswith(("drop", "fell", "fall")))
            or (a.text.startswith("drop") and b.kind == "noun")
            for a, b in pairwise(clause)
        )
        and has(before, "to", "by")
    )
    sign = -1 if ("-" in signs or falls) != has(clause, "less") else 1
    compares = bool(falls or has(clause, "comparative") or has(clause, "less"))
    bound = has(before, "to", "to", "of") or (before and before[0].text.endswith(" to"))
    differs = (
        bool(after)
        or has(before, "to", "by")
        or (compares and not bound and not has(clause[:at], "link") and not has(clause, "and"))
    )
    number, unit = amount.number, amount.meaning
    if unit in ("times", "g"):
        return "times", 1 / number if sign < 0 and number > 1 else number, ""
    if differs and not compares:
        if name not in ("amplitude", "angle") or unit in FACTORS:
            raise Unanswerable(f"{_quote(clause)} does not say whether that is more or less.")
        differs = False
    if unit in ("share", "%"):
        relative = has(clause[at:], "to", "of", "as") or has(clause[at:], "noun")
        if name in ("elasticity", "friction", "mass_ratio") and not (differs or relative or "0.5 share" in amount.text):
            return "to", number, ""
        if name == "elasticity" and unit == "%" and has(clause, "adjective") and not (differs or relative):
            return "to", number, ""
        return "times", 1 + sign * number if differs else number, ""
    return ("plus", sign * number, unit) if differs else ("to", number, unit)


def _check_subject(clause: Clause, amount: Token, name: str, context: Context) -> None:
    """Refuse a change to what a motion leads to, or to a part that has no such quantity."""
    lead = clause[: clause.index(amount)]
    last = next((token for token in reversed(lead) if token.kind in ("verb", "link", "noun")), None)
    allowed = {
        "result": (),
        "turn": ("amplitude", "angle"),
        "move": ("speed", "height", "distance"),
        "throw": ("speed", "angle"),
    }
    governed = last and last.kind == "verb" and name in RESULTS and name not in allowed.get(last.meaning, RESULTS)
    if (governed and not has(lead, "noun", name)) or has(clause, "result"):
        raise Unanswerable(f"{_quote(clause)} is an outcome. Ask about a change that would cause it.")
    things = set(_meanings(clause, "thing"))
    if things and things <= PARTS.keys() and not any(name in PARTS[part] for part in things) and name != "gravity":
        raise Unanswerable(f"The {name.replace('_', ' ')} of the {things.pop()} is not part of this scene's equation.")


def _changes(clause: Clause, amount: Token, context: Context) -> list[Action]:
    actions: list[Action] = []
    for name in _quantities(clause, amount, context):
        _check_subject(clause, amount, name, context)
        context.quantity = name
        how, number, unit = _how(clause, amount, name)
        if has(clause, "direction") and name not in ("amplitude", "angle", "gravity", "acceleration", "height"):
            raise Unanswerable(f"{_quote(clause)}: a direction goes with a push, or with a distance to start at.")
        if name == "mass" and len(context.whos) == 2 and clause[-1].kind in ("who", "thing") and not has(clause, "and"):
            # One object against the other.
            how, context.whos = "to", context.whos[:1]
        if name == "angle" and has(clause, "direction", "down") and not context.vocabulary.angular:
            number = -number
        whos = context.subjects() if name in ("mass", "speed") or context.vocabulary.objects == 1 else [None]
        actions += [Change(name, how, number, unit, who) for who in whos]
    return actions


def _place(clause: Clause, place: Token, others: list[Token], context: Context) -> list[Action]:
    qualities = [meaning for meaning in _meanings(clause, "adjective", "comparative") if "?" not in meaning]
    if set(_meanings(clause, "noun")) - {"gravity", "acceleration", "mass"} or qualities or has(clause, "gone"):
        raise Unanswerable(f"{_quote(clause)}: a place sets gravity, and nothing else.")
    change = on(place.text)
    if not others:
        if (has(clause, "comparative") and has(clause, "to", "than")) or has(clause, "direction"):
            raise Unanswerable(f"{_quote(clause)} does not say by how much.")
        return [change]
    how, factor, _ = _how(clause, others[0], "gravity")
    if how != "times" or not (has(clause, "noun", "gravity") or others[0].meaning == "g"):
        raise Unanswerable(f"{_quote(clause)}: a place sets gravity, and nothing else.")
    return [replace(change, amount=change.amount * factor, because=f"{factor:.3g} of that {change.because[3:]}")]


def actions_of(clause: Clause, context: Context) -> list[Action]:
    context.take(clause)
    for token, following in pairwise([*clause, clause[0]]):
        if token.kind == "who" and context.vocabulary.objects == 1 and following.kind != "thing":
            raise Unanswerable(f"'{token.text}' names nothing that can be changed in this scene.")
    if has(clause, "not"):
        raise Unanswerable("Say what is to change, not what is not.")
    places = [token for token in clause if token[:2] == ("amount", "place")]
    amounts = [token for token in clause if token.kind == "amount" and token not in places]
    if len(amounts) > 1 or len(places) > 1:
        raise Unanswerable(f"{_quote(clause)} holds several amounts. Join changes with 'and'.")
    if places and places[0].text == "Earth" and (amounts or has(clause, "gone")):
        clause, places = [token for token in clause if token not in places], []
    if places:
        return _place(clause, places[0], amounts, context)
    amount, directed = amounts[0] if amounts else None, has(clause, "direction")
    if has(clause, "gone") or (has(clause, "cut") and not amount):
        return _removals(clause, context)
    unit = amount.meaning if amount else None
    pushed = has(clause, "verb", "push") and (directed or unit not in FACTORS)
    if pushed or (directed and (unit in SPEEDS or (not amount and has(clause, "verb", "throw")))):
        return _pushes(clause, amount, context)
    if amount is None:
        if {token.kind for token in clause} & {"noun", "adjective", "comparative", "less", "direction"}:
            raise Unanswerable(f"{_quote(clause)} does not say by how much. Give a factor or a value.")
        return []
    free = context.vocabulary.objects > 1
    if free and unit in LENGTHS and (up := [one for one in _meanings(clause, "comparative") if "height" in one]):
        clause, directed = [*clause, Token("direction", "up" if up[0][-1] == "+" else "down", "")], True
    if (
        directed
        and unit in LENGTHS
        and (free or "pull" not in context.verbs)
        and not has(clause, "noun", "height", "length")
    ):
        return [Move(_direction(clause), amount.number, amount.meaning, who) for who in context.subjects()]
    return _changes(clause, amount, context)
