"""From a question's words to tokens. lexicon.yaml holds the words."""

import difflib
import functools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from harness.whatif.actions import PLACES
from harness.whatif.language.spelling import spelled
from harness.whatif.language.symbols import NUMBER

LONGEST_PHRASE = 4
DETERMINERS = ("a", "an", "the", "my", "our", "your", "his", "her", "its", "some", "were", "was", "is", "are", "became")
COPULAS = ("were", "was", "is", "are", "had", "has", "got", "became")
METRE = r"met(?:er|re)s?"
LENGTHS = {
    rf"(?:k(?:m|ilo{METRE}))": ("m", 1e3),
    rf"(?:cm|centi{METRE})": ("m", 1e-2),
    rf"(?:mm|milli{METRE})": ("m", 1e-3),
    rf"(?:{METRE}|m)": ("m", 1.0),
    r"(?:ft|feet|foot)": ("m", 0.3048),
    r"inch(?:es)?": ("m", 0.0254),
    r"(?:yards?|yd)": ("m", 0.9144),
    r"miles?": ("m", 1609.344),
    r"(?:pixels?|px)": ("px", 1.0),
    r"(?:°|degrees?|degs?)": ("°", 1.0),
    r"(?:radians?|rads?)": ("°", 180 / math.pi),
}
PER, SECOND = r"(?: ?/ ?| per | an? )", r"(?:seconds?|secs?|s)"
SQUARED = rf"(?:{PER}{SECOND}(?: ?\^? ?2| squared|{PER}{SECOND})|{PER}square {SECOND}| ?s\^?-2)"
RATES = {SQUARED: ("/s²", 1.0), rf"(?:{PER}{SECOND}| ?s\^?-1)": ("/s", 1.0), rf"{PER}(?:hour|hr|h)": ("/s", 1 / 3600)}
UNITS = {
    **{one + rate: (a + b, x * y) for rate, (b, y) in RATES.items() for one, (a, x) in LENGTHS.items()},
    rf"(?:px|pixels?)\^?3{SQUARED}": ("px³/s²", 1.0),
    "mph": ("m/s", 0.44704),
    "km?ph|kmh": ("m/s", 1 / 3.6),
    "n ?/ ?kg": ("m/s²", 1.0),
    **{rf"1?{rate}|{rate.replace(' per ', 'per ', 1)}": ("1" + b, y) for rate, (b, y) in RATES.items()},
    **LENGTHS,
    SECOND: ("s", 1.0),
    "ms|milliseconds?": ("s", 1e-3),
    "minutes?|mins?": ("s", 60.0),
    "kg|kilos?|kilograms?|grams?|pounds?|lbs?|tons?|tonnes?": ("kg", 1.0),
    "times|x|fold": ("times", 1.0),
    "%|percent|per cent": ("%", 0.01),
    "share": ("share", 1.0),
    "gs?|gees?": ("g", 1.0),
}


@dataclass(frozen=True)
class Vocabulary:
    """A scene's quantities with their dimensions, the things in it, and whether its angle counts from the vertical."""

    units: Mapping[str, str | None]
    things: set[str]
    objects: int
    angular: bool


class Token(NamedTuple):
    """For an `amount`, `meaning` is the unit, or times, share, % or place.

    For an `unknown` word it is `verb` if the word stands where only a verb or an adverb can.
    """

    kind: str
    meaning: str
    text: str
    number: float = 0.0


def _endings(word: str) -> list[str]:
    stem = word.removesuffix("e")
    return [word, word + "s", word + "es", *(stem + last + end for last in ("", stem[-1]) for end in ("ed", "ing"))]


@functools.cache
def lexicon() -> dict[str, tuple[str, str]]:
    """A phrase that is written out wins over one that endings make."""
    kinds = yaml.load(Path(__file__).with_name("lexicon.yaml").read_bytes(), yaml.BaseLoader)
    entries = [
        (phrase, (kind, meaning))
        for kind, meanings in kinds.items()
        for meaning, phrases in meanings.items()
        for phrase in phrases.split(", ")
    ]
    found = {form: entry for phrase, entry in entries if phrase[-1] == "+" for form in _endings(phrase[:-1])}
    found |= {name.lower().removeprefix("the "): ("place", name) for name in PLACES}
    adjectives = {
        "lunar": "the Moon",
        "martian": "Mars",
        "jovian": "Jupiter",
        "solar": "the Sun",
        "terrestrial": "Earth",
    }
    adjectives |= {
        "moons": "the Moon",
        "earths": "Earth",
        "jupiters": "Jupiter",
        "suns": "the Sun",
        "venusian": "Venus",
    }
    return found | {word: ("place", name) for word, name in adjectives.items()} | dict(entries)


def _amount(text: str) -> tuple[Token, str] | None:
    if not (number := re.match(rf"\+?({NUMBER})(?!st\b|nd\b|rd\b) ?", text)):
        return None
    rest = text[number.end() :]
    for pattern, (unit, factor) in UNITS.items():
        if found := re.match(rf"(?:{pattern})(?![a-z/^\d])", rest):
            return Token("amount", unit, number[0] + found[0], float(number[1]) * factor), rest[found.end() :]
    return Token("amount", "", number[1], float(number[1])), rest


def read_amount(text: str) -> tuple[float, str] | None:
    """A number and its unit, such as '40 cm', in metres or degrees; None unless that is all of the text."""
    token, rest = _amount(spelled(text)) or (None, "")
    if token is None or rest.strip() or token.meaning == "g":
        return None
    return token.number, "" if token.meaning in ("times", "share", "%") else token.meaning


def _misspelt(word: str) -> str | None:
    """The word of the lexicon that is a slip of one letter away."""
    if len(word) < 5:
        return None
    alike = [one for one in lexicon() if one[0] == word[0] and abs(len(one) - len(word)) <= 1]
    shuffled = [one for one in alike if sorted(one) == sorted(word) and sum(map(str.__ne__, one, word)) == 2]
    return next(
        iter(shuffled or difflib.get_close_matches(word, [one for one in alike if len(one) > 5], 1, 0.87)), None
    )


def _phrase(text: str, known: Mapping[str, tuple[str, str]]) -> tuple[Token, str]:
    ends = [found.end() for found in re.finditer(r"[\w/]+|\S", text[:200])][:LONGEST_PHRASE]
    end = next((end for end in reversed(ends) if text[:end] in known), ends[0])
    phrase = text[:end]
    if phrase not in known:
        if not (near := _misspelt(phrase)):
            # An adverb says how something is done, not what.
            kind = "filler" if len(phrase) > 6 and phrase.endswith("ly") else "unknown"
            return Token(kind, "", phrase), text[end:]
        phrase = near
    kind, meaning = known[phrase]
    if kind == "factor":
        return Token("amount", "times", phrase, float(meaning)), text[end:]
    return Token("amount", "place", meaning) if kind == "place" else Token(kind, meaning, phrase), text[end:]


def tokenised(text: str, vocabulary: Vocabulary) -> list[Token]:
    """The tokens of a text, without its filler words."""
    known = {name.replace("_", " "): ("noun", name) for name in vocabulary.units} | lexicon()
    tokens, in_noun_phrase = list[Token](), False
    while text := text.lstrip():
        token, text = _amount(text) or _phrase(text, known)
        if token.kind == "unknown" and not in_noun_phrase and text.strip():
            following = (_amount(text.lstrip()) or _phrase(text.lstrip(), known))[0]
            in_noun_phrase = following.kind in ("noun", "thing", "unknown") or following.text in COPULAS
        if token.kind == "unknown" and not (in_noun_phrase or (tokens and tokens[-1].kind in ("link", "amount"))):
            token = token._replace(meaning="verb")
        in_noun_phrase = token.text in DETERMINERS or token.kind == "to" or (in_noun_phrase and token.kind == "filler")
        if token[:2] == ("amount", "") and re.match(r" ?of (?:its|the|that|earth|normal)\b", text):
            token = token._replace(meaning="share")
        tokens += [token] * (token.kind != "filler")
    return tokens
