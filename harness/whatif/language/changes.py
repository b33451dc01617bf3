"""Which quantity a clause changes, and by how much."""

from itertools import pairwise

from harness.whatif.actions import Action, Change, How
from harness.whatif.language.clause import FACTORS, PARTS, Clause, Context, has, meanings_of, quoted, unknown_word
from harness.whatif.language.words import Token
from harness.whatif.pipeline import Unanswerable

ALIASES = {
    "acceleration": ("gravity",),
    "length": ("rest_length",),
    "angle": ("inclination",),
    "inclination": ("angle",),
    "friction": ("damping",),
    "distance": ("amplitude",),
    "amplitude": ("distance",),
}
BY_UNIT = {"m/s": "speed", "m/s²": "acceleration", "°": "angle", "1/s": "damping", "kg": "mass", "g": "gravity"}
RESULTS = ("height", "distance", "length", "speed", "amplitude", "angle")
"""Quantities of the start, which are also what a motion leads to."""


def own_name(name: str, context: Context) -> str:
    """The scene's own name for a quantity."""
    names = [name, *ALIASES.get(name, ())]
    names += ["angle"] * (context.vocabulary.angular and name in ("distance", "amplitude"))
    names += ["height"] * (name == "distance" and "release" in context.verbs)
    return next((one for one in names if one in context.vocabulary.units), name)


def _implied(clause: Clause, unit: str, context: Context) -> str:
    """The quantity of a clause that names none."""
    units, things, verbs = context.vocabulary.units, set(context.things), set(context.verbs)
    dimension = unit.replace("px", "m")
    if dimension == "m/s" and has(clause, "link", "from"):
        raise Unanswerable(f"{quoted(clause)} gives a speed where a place to start from belongs.")
    for token in (token for token in clause if token.kind == "unknown" and dimension not in ("m/s", "m/s²")):
        if not has(clause, "link", "from") and not has(clause, "verb", "release", "throw", "pull"):
            raise unknown_word(token)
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
    if unit in FACTORS[:3] and (verb := meanings_of(clause, "verb")[-1:]):
        nouns = {"pull": "amplitude", "turn": "amplitude", "push": "speed", "throw": "speed", "release": "height"}
        if verb[0] in nouns:
            return nouns[verb[0]]
    same = [name for name, own in units.items() if own == dimension and dimension not in ("", "m")]
    if name := BY_UNIT.get(dimension) or (same and same[0]):
        return name
    raise Unanswerable(f"{quoted(clause)} does not say which quantity is to change.")


def _quantities(clause: Clause, amount: Token, context: Context) -> list[str]:
    nouns = meanings_of(clause, "noun")
    qualities = [meaning[:-2] for meaning in meanings_of(clause, "adjective", "comparative")]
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
    names = list(dict.fromkeys(own_name(name, context) for name in [*nouns, *firm]))
    if len(names) > 1 and (firm or len(listed) != len(names) - 1 or amount.meaning not in FACTORS):
        raise Unanswerable(f"{quoted(clause)} names several quantities for one amount.")
    dimension = amount.meaning.replace("px", "m")
    if names:
        return names
    if loose and dimension in (*FACTORS[:3], "", "m"):
        strong = loose[-1] == "stiffness" and "spring" not in context.things
        if strong and not {"throw", "push"} & set(context.verbs):
            raise Unanswerable(f"{quoted(clause)} does not say which quantity is to change.")
        return [own_name("speed" if strong else loose[-1], context)]
    if "any?" in qualities and amount.meaning in FACTORS[:3] and not has(clause, "verb"):
        raise Unanswerable(f"{quoted(clause)} does not say which quantity is to change; size is not one of them.")
    return [own_name(_implied(clause, amount.meaning, context), context)]


def how_much(clause: Clause, amount: Token, name: str) -> tuple[How, float, str]:
    """Whether an amount is a new value, a factor or a difference."""
    at = clause.index(amount)
    before = [token for token in clause[:at] if token.kind != "and"][-1:]
    after = [token for token in clause[at + 1 :] if token.kind in ("comparative", "less")]
    signs = [meaning[-1] for meaning in meanings_of(clause, "adjective", "comparative")]
    falls = has(clause, "cut") or (
        any(
            (a.kind == "noun" and b.text.startswith(("drop", "fell", "fall")))
            or (a.text.startswith("drop") and b.kind == "noun")
            for a, b in pairwise(clause)
        )
        and (has(before, "to", "by") or has(before, "verb"))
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
    # 'Gravity plunged 20%' has a verb that may mean more or less.
    unsure = (
        has(clause, "unknown")
        or has(before, "vague")
        or (has(before, "verb", "result", "move") and has(clause[:at], "noun"))
    )
    stated = bound or has(before, "link") or has(clause[at:], "to", "as", "of") or has(clause[at + 1 :][:1], "noun")
    if unsure and not (compares or stated or amount.text[0].isalpha()):
        raise Unanswerable(f"{quoted(clause)} does not say whether that is more or less.")
    if unit in ("times", "g"):
        return "times", 1 / number if sign < 0 and number > 1 else number, ""
    if differs and not compares:
        if name not in ("amplitude", "angle") or unit in FACTORS:
            raise Unanswerable(f"{quoted(clause)} does not say whether that is more or less.")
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
        "move": ("speed", "height", "distance", "angle"),
        "throw": ("speed", "angle"),
    }
    governed = last and last.kind == "verb" and name in RESULTS and name not in allowed.get(last.meaning, RESULTS)
    if governed and not has(lead, "noun", name):
        raise Unanswerable(f"{quoted(clause)} is an outcome. Ask about a change that would cause it.")
    things = set(meanings_of(clause, "thing"))
    if things and things <= PARTS.keys() and not any(name in PARTS[part] for part in things) and name != "gravity":
        raise Unanswerable(f"The {name.replace('_', ' ')} of the {things.pop()} is not part of this scene's equation.")


def changes_of(clause: Clause, amount: Token, context: Context) -> list[Action]:
    actions: list[Action] = []
    for name in _quantities(clause, amount, context):
        _check_subject(clause, amount, name, context)
        context.quantity = name
        how, number, unit = how_much(clause, amount, name)
        if (
            has(clause, "direction")
            and "pull" not in context.verbs
            and (name in ("gravity", "acceleration") or amount.meaning in FACTORS)
        ):
            raise Unanswerable(f"{quoted(clause)} gives a direction to what has none to change.")
        if has(clause, "direction") and name not in ("amplitude", "angle", "gravity", "acceleration", "height"):
            raise Unanswerable(f"{quoted(clause)}: a direction goes with a push, or with a distance to start at.")
        if name == "mass" and len(context.whos) == 2 and clause[-1].kind in ("who", "thing") and not has(clause, "and"):
            # One object against the other.
            how, context.whos = "to", context.whos[:1]
        if name == "angle" and has(clause, "direction", "down") and not context.vocabulary.angular:
            number = -number
        whos = context.subjects() if name in ("mass", "speed") or context.vocabulary.objects == 1 else [None]
        actions += [Change(name, how, number, unit, who) for who in whos]
    return actions
