"""Read a question: split what it supposes into one clause for each action."""

from dataclasses import dataclass, field

from harness.whatif.actions import PLACES, Action, Change
from harness.whatif.language.clause import Clause, Context, has, unknown_word
from harness.whatif.language.idioms import plainly
from harness.whatif.language.meaning import actions_of
from harness.whatif.language.parts import AND, CAUSES, acts, parts_of, supposed_in
from harness.whatif.language.spelling import spelled
from harness.whatif.language.words import Vocabulary, tokenised
from harness.whatif.pipeline import Unanswerable


@dataclass(frozen=True)
class Reading:
    """`unread` are the words that were passed over. A question that `supposes` nothing may only state a fact."""

    actions: list[Action] = field(default_factory=list)
    at: float | None = None
    seconds: float | None = None
    unread: tuple[str, ...] = ()
    supposes: bool = True


def _old_value(tokens: Clause) -> int:
    """1 if tokens begin as in '12 to 18', 2 if as in '12 px length to 18', else 0."""
    kinds = ["to" if token.meaning == "to" else token.kind for token in tokens[:4] if token.meaning != "place"]
    return 1 if kinds[:3] == ["amount", "to", "amount"] else 2 * (kinds == ["amount", "noun", "to", "amount"])


def _without_alternatives(tokens: Clause) -> Clause:
    """Drop what is named only to be replaced: 'instead of 45°', and the first half of 'from 0.9 to 0.5'."""
    kept, rest = Clause(), list(tokens)
    while rest:
        token = rest.pop(0)
        if token.kind == "not" and acts(kept) and rest and rest[0].kind == "amount":
            rest.pop(0)
        elif token.kind == "instead":
            while rest and rest[0].kind in ("link", "to"):
                rest.pop(0)
            del rest[: 1 + (len(rest) > 1 and rest[0].kind == "amount" and rest[1].kind in ("adjective", "noun"))]
        elif token.kind == "amount" and token.meaning != "place" and _old_value([token, *rest]) == 1:
            rest[1] = rest[1]._replace(meaning=rest[1].meaning or token.meaning)
        elif token.meaning == "from" and (span := _old_value(rest)):
            old = rest.pop(0)
            rest[span] = rest[span]._replace(meaning=rest[span].meaning or old.meaning)
        else:
            kept.append(token)
    return kept


def _times(tokens: Clause, asks: bool) -> tuple[Clause, dict[str, float]]:
    """Take out when the action takes place, and for how long the scene is followed."""
    kept, found = Clause(), {}
    for index, token in enumerate(tokens):
        if token[:2] != ("amount", "s"):
            kept.append(token)
            continue
        lead = kept.pop().text if kept and kept[-1].kind == "link" else ""
        into = [one.text for one in tokens[index + 1 : index + 2]] in (["in"], ["into"], ["later"])
        if asks and lead in ("in", "within", "over", "for", "during", "after"):
            found["seconds"] = token.number
        elif not asks and (into or lead in ("after", "at")):
            found["at"] = token.number
            del tokens[index + 1 : index + 1 + into]
        elif not asks or lead:
            raise Unanswerable(f"'{token.text}' can only say when an action takes place, as in 'after {token.text}'.")
    return kept, found


def _clauses(tokens: Clause) -> list[Clause]:
    clauses: list[Clause] = [[]]
    for index, token in enumerate(tokens):
        clause, ahead = clauses[-1], tokens[index + 1 :]
        ahead = ahead[: next((n for n, one in enumerate(ahead) if one.kind in ("link", "and")), len(ahead))]
        sized = has(clause, "amount") or has(clause, "gone")
        # 'Twice as strong as on Mars' is one amount.
        compared = clause and clause[-1].meaning in ("as", "than", "of") and has(ahead, "amount", "place")
        placed = clause and clause[-1][:2] == ("amount", "place") and token[:2] != ("noun", "gravity")
        further = has(ahead, "amount", "place") or (has(ahead, "noun") and not has(ahead, "noun", "speed"))
        linked = token.kind == "link" and acts(ahead) and not compared and (sized or (acts(clause) and further))
        # 'A 1 m pendulum released from 5°' and 'half the mass with the damping at 0.2' each hold two.
        following = [one.kind for one in tokens[index + 1 : index + 4]]
        anew = (token.text == "with" and following == ["noun", "link", "amount"]) or (
            token.meaning in CAUSES and following[:2] == ["link", "amount"] and has(clause, "thing")
        )
        if (
            token.kind == "and"
            or linked
            or (anew and sized)
            or (placed and token.kind in ("thing", "verb", "noun", "who"))
            or (token.text in ("without", "no") and sized)
        ):
            clauses.append([])
        clauses[-1] += [token] * (token.kind != "and")
    return _joined([clause for clause in clauses if clause])


def _joined(clauses: list[Clause]) -> list[Clause]:
    """Clauses that are no action alone belong to a neighbour: 'gravity and length doubled', 'pushed left, at 2 m/s'."""
    joined: list[Clause] = []
    for clause in clauses:
        last = joined[-1] if joined else []
        detail = all(
            one.kind in ("direction", "link", "to") or one.meaning in ("m/s", "px/s", "speed") for one in clause
        )
        pushing = has(last, "verb", "push", "throw") and not (has(last, "amount") and has(clause, "amount"))
        apart = has(clause, "noun") and any(has(last, kind) for kind in ("comparative", "adjective", "unknown"))
        apart &= not has(clause, "amount", "place") or has(last, "unknown")
        apart |= has(last, "who") and has(last, "verb", "release") and has(clause, "noun")
        if last and ((not acts(last) and not apart and not has(last, "unknown")) or (detail and pushing)):
            last += [AND, *clause]
        else:
            joined.append(clause)
    if len(joined) > 1 and not acts(joined[-1]):
        trailing = [one for one in joined.pop() if one.kind not in ("verb", "thing", "link", "to")]
        trailing = trailing if has(trailing, "noun") else [one for one in trailing if one.kind != "vague"]
        if all(one.kind in ("noun", "who") for one in trailing):
            joined[-1] += [AND, *trailing] * bool(trailing)
        else:
            joined.append(trailing)
    return joined


def _one_gravity(actions: list[Action]) -> list[Action]:
    """Earth beside another change of gravity is only what that is compared with, and a place may come with its g."""
    changes = [one for one in actions if isinstance(one, Change) and one.name == "gravity"]
    if len(changes) != 2:
        return actions
    for one, other in (changes, changes[::-1]):
        stated = one.amount / PLACES["Earth"] if one.how == "to" else one.amount
        if one.because == "as on Earth" or (
            other.because and not one.because and abs(stated / other.amount - 1) < 0.06
        ):
            return [action for action in actions if action is not one]
    return actions


def read_question(question: str, vocabulary: Vocabulary) -> Reading:
    tokens = tokenised(plainly(spelled(question), vocabulary), vocabulary)
    supposed, times = Clause(), dict[str, float]()
    for asks, part in parts_of(_without_alternatives(tokens)):
        part, found = _times(part, asks)
        supposed += [AND, *(supposed_in(part) if asks else part)]
        times |= found
    about_scene = any(token.kind in ("thing", "verb", "result", "if", "noun") for token in tokens)
    for token in tokens:
        if (
            token.kind == "foreign"
            or (token[:2] in (("who", "2"), ("who", "3")) and vocabulary.objects == 1)
            or (token.kind == "unknown" and (token in supposed or not about_scene) and not token.meaning)
        ):
            raise unknown_word(token)
    context = Context(vocabulary)
    actions = [action for clause in _clauses(supposed) for action in actions_of(clause, context)]
    if not actions:
        raise Unanswerable("The question names nothing to change.")
    unread = tuple(dict.fromkeys(token.text for token in tokens if token.kind == "unknown"))
    supposes = has(tokens, "if") or "would" in question.lower()
    return Reading(_one_gravity(list(dict.fromkeys(actions))), times.get("at"), times.get("seconds"), unread, supposes)
