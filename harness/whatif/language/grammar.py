"""Split a question into what it supposes and what it asks, and the suppositions into one clause for each action."""

from collections.abc import Iterator
from itertools import pairwise

from harness.whatif.actions import PLACES, Action, Change, Request
from harness.whatif.language.idioms import plainly
from harness.whatif.language.meaning import Clause, Context, actions_of, has
from harness.whatif.language.spelling import spelled
from harness.whatif.language.words import Token, Vocabulary, tokenised
from harness.whatif.pipeline import Unanswerable

AND = Token("and", "and", "and")
CAUSES = ("release", "throw", "push", "pull")
BARE_VERBS = ("double", "triple", "halve", "quadruple")


def _acts(tokens: Clause) -> bool:
    """Whether the tokens are enough for an action."""
    aimed = has(tokens, "verb", "throw", "move") and has(tokens, "direction")
    return aimed or has(tokens, "amount") or has(tokens, "gone") or has(tokens, "verb", "push")


def _without_alternatives(tokens: Clause) -> Clause:
    """Drop what is named only to be replaced: 'instead of 45°', and the first half of 'from 0.9 to 0.5'."""
    kept, rest = Clause(), list(tokens)
    while rest:
        token = rest.pop(0)
        if token.kind == "instead":
            while rest and rest[0].kind in ("link", "to"):
                rest.pop(0)
            if token.text.endswith("not") and not (_acts(kept) and rest and rest[0].kind == "amount"):
                raise Unanswerable("Say what is to change, not what is not.")
            del rest[: 1 + (len(rest) > 1 and rest[0].kind == "amount" and rest[1].kind in ("adjective", "noun"))]
        elif token.meaning == "from" and [(t.kind, t.meaning == "to") for t in rest[:3]] == [
            ("amount", False),
            ("to", True),
            ("amount", False),
        ]:
            old = rest.pop(0)
            rest[1] = rest[1]._replace(meaning=rest[1].meaning or old.meaning)
        else:
            kept.append(token)
    return kept


def _parts(tokens: Clause) -> Iterator[tuple[bool, Clause]]:
    """Runs of tokens, and whether each asks."""
    asks, part = False, Clause()
    for token in tokens:
        starts_asking = token.kind == "ask" and not asks and (not part or _acts(part) or token.text != "would")
        if starts_asking or token.kind == "if" or token.meaning == "stop":
            yield asks, part
            asks, part = starts_asking, []
        elif asks or token.kind != "ask":
            part.append(token)
    yield asks, part


def _supposed_in(question: Clause) -> Clause:
    """The suppositions within a question, as in 'how far would it go on Mars'. 'Go twice as far' only asks."""
    pieces: list[tuple[bool, Clause]] = [(False, [])]
    for before, token in pairwise([AND, *question]):
        outcome = (token.kind == "verb" and token.meaning not in CAUSES) or (
            token.text in BARE_VERBS and before.kind in ("noun", "result", "thing")
        )
        if outcome or token.kind in ("result", "ask", "and"):
            pieces.append((outcome and token.text not in ("happen", "happens") and token.text[-3:] != "ing", []))
        elif token.kind in ("link", "verb") or token.text == "without":
            pieces.append((False, [token]))
        else:
            pieces[-1][1].append(token)
    supposed = []
    for asked, piece in pieces:
        vague = any(a.kind == "comparative" and b.kind in ("noun", "thing") for a, b in pairwise(piece))
        if not asked and (_acts(piece) or vague):
            supposed += piece if piece[0].kind == "link" else [AND, *piece]
        elif not asked and piece and piece[0].meaning in CAUSES:
            supposed += [AND, *(token for token in piece if token.kind in ("verb", "thing", "who", "direction"))]
    return supposed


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
        linked = token.kind == "link" and _acts(ahead) and not compared and (sized or (_acts(clause) and further))
        if (
            token.kind == "and"
            or linked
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
        if last and (not _acts(last) or (detail and pushing)):
            last += [AND, *clause]
        else:
            joined.append(clause)
    if len(joined) > 1 and not _acts(joined[-1]):
        trailing = [one for one in joined.pop() if one.kind not in ("verb", "thing", "link", "to")]
        joined[-1] += [AND, *trailing] * bool(trailing)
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


def read_question(question: str, vocabulary: Vocabulary) -> Request:
    tokens = tokenised(plainly(spelled(question), vocabulary), vocabulary)
    supposed, times = Clause(), dict[str, float]()
    for asks, part in _parts(_without_alternatives(tokens)):
        part, found = _times(part, asks)
        supposed += [AND, *(_supposed_in(part) if asks else part)]
        times |= found
    context = Context(vocabulary)
    actions = [action for clause in _clauses(supposed) for action in actions_of(clause, context)]
    if not actions:
        raise Unanswerable("The question names nothing to change.")
    return Request(*_one_gravity(list(dict.fromkeys(actions))), at=times.get("at"), seconds=times.get("seconds"))
