"""Tell apart what a question supposes, what it asks, and what it only says in passing.

Every word of a supposition must be known. Elsewhere an unknown word cannot change the scene, and is passed over.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from harness.whatif.language.clause import Clause, has
from harness.whatif.language.words import Token

AND = Token("and", "and", "and")
CAUSES = ("release", "throw", "push", "pull")
BARE_VERBS = ("double", "triple", "halve", "quadruple")
SURROUNDINGS = ("on", "in", "under", "inside", "through", "with", "without", "using")


def acts(tokens: Clause) -> bool:
    """Whether the tokens are enough for an action."""
    aimed = has(tokens, "verb", "throw", "move") and has(tokens, "direction")
    return aimed or has(tokens, "amount") or has(tokens, "gone") or has(tokens, "verb", "push")


@dataclass
class Part:
    """A run of tokens that `asks`, or that follows an 'if' and so `supposes`. `end` is the mark that closes it."""

    asks: bool = False
    supposes: bool = False
    tokens: Clause = field(default_factory=list)
    end: str = "stop"


def _split(tokens: Clause) -> list[Part]:
    parts = [Part()]
    for token in tokens:
        part = parts[-1]
        if (
            token.text == ":"
            and part.tokens
            and part.tokens[-1].kind == "noun"
            and not acts(part.tokens)
            and not part.asks
        ):
            continue
        # In 'what if gravity would be doubled', 'would' asks nothing.
        asking = token.kind == "ask" and not part.asks
        if asking and (not part.supposes or not part.tokens or acts(part.tokens) or token.text != "would"):
            part.end = "pause"
            parts.append(Part(asks=True))
        elif token.kind == "if" or token.meaning in ("pause", "stop", "query", "aside"):
            part.end = "pause" if token.kind == "if" else token.meaning
            parts.append(Part(supposes=token.kind == "if" or (part.supposes and token.meaning == "pause")))
        elif not asking:
            part.tokens.append(token)
    return parts


def _in_passing(part: Part, later: list[Part]) -> bool:
    """Whether a part is about the asker, a heading, a likeness, or a remark on the outcome."""
    tokens = part.tokens
    leads_up = next(one.end for one in [part, *later] if one.end != "pause") == "aside"
    if acts(tokens):
        return leads_up and not part.supposes and has(tokens, "unknown") and any(acts(one.tokens) for one in later)
    if tokens and (
        tokens[0].text in ("like", "as") or (part.end == "query" and has(tokens[:1], "verb", "move", "result"))
    ):
        return True
    outcome = has(tokens, "result") or (has(tokens, "verb", "result", "turn") and not has(tokens, "noun"))
    vague = any(a.kind in ("comparative", "unknown") and b.kind in ("thing", "noun") for a, b in pairwise(tokens))
    vague |= has(tokens, "link") or has(tokens, "direction")
    aim = bool(tokens) and tokens[0].text in ("to", "for")
    return not part.supposes and (
        leads_up or has(tokens, "person") or outcome or aim or (part.end == "query" and not vague)
    )


def parts_of(tokens: Clause) -> Iterator[tuple[bool, Clause]]:
    """The parts that bear on the scene, and whether each asks."""
    parts = _split(tokens)
    for index, part in enumerate(parts):
        if part.asks or not _in_passing(part, parts[index + 1 :]):
            kept = [token for token in part.tokens if token.kind != "person"]
            if part.supposes and has(part.tokens, "person") and not acts(kept) and not has(kept, "unknown"):
                kept = [token for token in kept if token.kind != "result"]
            # 'Find the range at 30°' asks as much as 'what is the range at 30°'.
            lead = list(takewhile(lambda token: not acts([token]), kept))
            yield part.asks or (not part.supposes and has(lead, "result")), kept


def _pieces(question: Clause) -> list[tuple[bool, Clause]]:
    """A question cut at its verbs and prepositions, and whether each piece describes an outcome."""
    pieces: list[tuple[bool, Clause]] = [(False, [])]
    for before, token, after in zip([AND, *question], question, [*question[1:], AND], strict=False):
        piece = pieces[-1][1]
        whole = has(piece, "amount") and (has(piece, "noun") or has(piece, "adjective") or has(piece, "comparative"))
        whole |= has(piece, "amount", "place")
        outcome = (
            (token.kind == "verb" and token.meaning not in CAUSES and after.kind != "noun")
            or (token.text in BARE_VERBS and before.kind in ("noun", "result", "thing"))
            or (token.kind == "unknown" and whole)
        )
        if token.kind == "result":
            if before.kind == "amount" and before.meaning != "place":
                pieces.pop()
            pieces.append((True, []))
        elif outcome or token.kind in ("ask", "and"):
            pieces.append((outcome and token.text not in ("happen", "happens") and token.text[-3:] != "ing", []))
        elif token.kind == "link" or (token.kind == "verb" and after.kind != "noun") or token.text == "without":
            pieces.append((False, [token]))
        else:
            piece.append(token)
    return pieces


def supposed_in(question: Clause) -> Clause:
    """The suppositions within a question, as in 'how far would it go on Mars'. 'Go twice as far' only asks."""
    supposed, subject = Clause(), [token for token in question if token.kind == "who"][:1]
    for asked, piece in _pieces(question):
        if asked or not piece:
            continue
        qualified = any(a.kind in ("comparative", "unknown") and b.kind == "thing" for a, b in pairwise(piece))
        qualified |= piece[0].text in SURROUNDINGS and (has(piece, "unknown") or has(piece, "comparative"))
        if acts(piece) or qualified:
            whose = (
                subject
                if (has(piece, "amount", "px/s", "m/s") or piece[0].kind == "verb") and not has(piece, "who")
                else []
            )
            supposed += [*whose, *piece] if piece[0].kind == "link" else [AND, *whose, *piece]
        elif piece[0].meaning in CAUSES:
            supposed += [AND, *(token for token in piece if token.kind in ("verb", "thing", "who", "direction"))]
        elif piece[0].kind == "link" and has(piece, "noun"):
            # The noun of 'with gravity at 3' belongs to the piece after it.
            supposed += [piece[0], *(token._replace(kind="pending") for token in piece if token.kind == "noun")]
    return _resolved(supposed)


def _resolved(supposed: Clause) -> Clause:
    """Keep a noun that waits for its amount only if that comes next."""
    kept = Clause()
    for index, token in enumerate(supposed):
        ahead = supposed[index + 1 : index + 4]
        if token.kind != "pending":
            kept.append(token)
        elif (
            [one.kind for one in ahead[:2]] == ["link", "amount"]
            and ahead[1].meaning != "place"
            and not has(ahead, "noun")
        ):
            kept.append(token._replace(kind="noun"))
    return kept
