"""The actions that one clause stands for."""

from dataclasses import replace
from itertools import pairwise

from harness.whatif.actions import Action, Change, Move, Push, Remove, on
from harness.whatif.language.changes import changes_of, how_much, own_name
from harness.whatif.language.clause import (
    FACTORS,
    LENGTHS,
    PARTS,
    SPEEDS,
    Clause,
    Context,
    has,
    meanings_of,
    quoted,
    unknown_word,
)
from harness.whatif.language.words import Token
from harness.whatif.pipeline import Unanswerable


def _removals(clause: Clause, context: Context) -> list[Action]:
    nouns = [noun for noun in meanings_of(clause, "noun") if noun != "mass" or not has(clause, "gone", "gone")]
    for token in (token for token in clause if token.kind == "unknown"):
        raise unknown_word(token)
    if has(clause, "amount") or has(clause, "comparative") or has(clause, "adjective") or has(clause, "direction"):
        raise Unanswerable(f"{quoted(clause)} mixes a removal with another change.")
    if nouns:
        whos = context.subjects() if "speed" in nouns else [None]
        return [Change(own_name(noun, context), "to", 0.0, who=who) for noun in nouns for who in whos]
    parts = [thing for thing in meanings_of(clause, "thing") if thing in PARTS]
    if parts and set(parts) <= {"floor", "spring"} and not has(clause, "who"):
        return [Remove(part) for part in parts]
    breaks = any(
        token.text.startswith(("cut", "sn", "se", "br", "ch")) for token in clause if token.kind in ("gone", "cut")
    )
    named = context.whos or set(context.things) & {"any", "many", "ball", "block", "pendulum"}
    alone = context.vocabulary.objects == 1 and not has(clause, "verb", "push", "result", "turn", "throw")
    if parts or breaks or not (named or (alone and clause[0].text not in ("no", "without"))):
        raise Unanswerable(f"{quoted(clause)} names no object to remove.")
    return [Remove(who) for who in context.subjects()]


def _direction(clause: Clause) -> str:
    ways = meanings_of(clause, "direction")
    ways = [way for way in ways if way not in ("towards", "sideways", "backwards")] or ways
    if len(ways) > 2 or {"left", "right"} <= set(ways) or {"up", "down"} <= set(ways):
        raise Unanswerable(f"{quoted(clause)} names opposite directions.")
    return " ".join(ways).replace("sideways", "right") or "forwards"


def _pushes(clause: Clause, amount: Token | None, context: Context) -> list[Action]:
    if set(meanings_of(clause, "noun")) - {"speed", "mass"} or (amount and amount.meaning not in (*SPEEDS, "")):
        raise Unanswerable(f"{quoted(clause)}: a push takes a direction, and a speed such as 2 m/s.")
    direction, towards = _direction(clause), None
    if direction == "towards":
        if len(context.whos) != 2:
            raise Unanswerable(f"{quoted(clause)}: say which object is pushed towards which.")
        towards = context.whos.pop()
    signs = [meaning[-1] for meaning in meanings_of(clause, "adjective", "comparative")]
    strength = 1.0 if amount or not signs else 2.0 if signs[0] == "+" else 0.5
    sets_off = "throw" in context.verbs or ("move" in context.verbs and not has(clause, "direction", "sideways"))
    afresh = sets_off and "push" not in context.verbs and not has(clause, "comparative")
    speed, unit = (amount.number, amount.meaning) if amount else (None, "")
    return [Push(direction, speed, unit, who, towards, afresh, strength) for who in context.subjects()]


def _place(clause: Clause, place: Token, others: list[Token], context: Context) -> list[Action]:
    qualities = [meaning for meaning in meanings_of(clause, "adjective", "comparative") if "?" not in meaning]
    if set(meanings_of(clause, "noun")) - {"gravity", "acceleration", "mass"} or qualities or has(clause, "gone"):
        raise Unanswerable(f"{quoted(clause)}: a place sets gravity, and nothing else.")
    change = on(place.text)
    if not others:
        if (has(clause, "comparative") and has(clause, "to", "than")) or (
            has(clause, "direction") and has(clause, "noun")
        ):
            raise Unanswerable(f"{quoted(clause)} does not say by how much.")
        return [change]
    how, factor, _ = how_much(clause, others[0], "gravity")
    if how != "times" or not (has(clause, "noun", "gravity") or others[0].meaning == "g"):
        raise Unanswerable(f"{quoted(clause)}: a place sets gravity, and nothing else.")
    return [replace(change, amount=change.amount * factor, because=f"{factor:.3g} of that {change.because[3:]}")]


def actions_of(clause: Clause, context: Context) -> list[Action]:
    context.take(clause)
    for token, following in pairwise([*clause, clause[0]]):
        if token.kind == "who" and context.vocabulary.objects == 1 and following.kind not in ("thing", "link"):
            raise Unanswerable(f"'{token.text}' names nothing that can be changed in this scene.")
    if has(clause, "not"):
        raise Unanswerable("Say what is to change, not what is not.")
    places = [token for token in clause if token[:2] == ("amount", "place")]
    amounts = [token for token in clause if token.kind == "amount" and token not in places]
    if len(amounts) > 1 or len(places) > 1:
        raise Unanswerable(f"{quoted(clause)} holds several amounts. Join changes with 'and'.")
    if places and places[0].text == "Earth" and (amounts or has(clause, "gone")):
        clause, places = [token for token in clause if token not in places], []
    if places:
        return _place(clause, places[0], amounts, context)
    if has(clause, "result"):
        raise Unanswerable(f"{quoted(clause)} is an outcome, or no part of the equation. Ask about a cause.")
    amount, directed = amounts[0] if amounts else None, has(clause, "direction")
    if has(clause, "gone") or (has(clause, "cut") and not amount):
        return _removals(clause, context)
    unit = amount.meaning if amount else None
    about_speed = set(meanings_of(clause, "noun")) <= {"speed", "mass"} and not has(clause, "to", "by", "to")
    pushed = has(clause, "verb", "push") and (
        directed
        or (unit not in FACTORS and (about_speed or not amount or (has(clause, "to", "by") and unit in SPEEDS)))
    )
    if pushed or (directed and (unit in SPEEDS or (not amount and has(clause, "verb", "throw")))):
        return _pushes(clause, amount, context)
    if amount is None:
        for token in (token for token in clause if token.kind == "unknown"):
            raise unknown_word(token)
        if {token.kind for token in clause} & {"noun", "adjective", "comparative", "less", "direction", "who", "vague"}:
            raise Unanswerable(f"{quoted(clause)} does not say by how much. Give a factor or a value.")
        return []
    free = context.vocabulary.objects > 1
    if free and unit in LENGTHS and (up := [one for one in meanings_of(clause, "comparative") if "height" in one]):
        clause, directed = [*clause, Token("direction", "up" if up[0][-1] == "+" else "down", "")], True
    if (
        directed
        and unit in LENGTHS
        and (free or "pull" not in context.verbs)
        and not has(clause, "noun", "height", "length")
    ):
        return [Move(_direction(clause), amount.number, amount.meaning, who) for who in context.subjects()]
    return changes_of(clause, amount, context)
