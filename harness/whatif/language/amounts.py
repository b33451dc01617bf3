"""Find the numbers of a question, with their units, and write each as one word such as `0.4:m`."""

import math
import re
from typing import NamedTuple

SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
NUMBERS = {word: value for value, word in enumerate(f"{SMALL} seventeen eighteen nineteen".split())}
NUMBERS |= {word: 10 * value for value, word in enumerate(TENS.split(), 2)}
ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
PARTS = {"half": 2, "quarter": 4} | {word: value for value, word in enumerate(ORDINALS[2:], 3)}
ENDING = "(?:e[sd]?|ing)"
FACTORS = {f"twice|doubl{ENDING}": 2, f"thrice|tripl{ENDING}": 3, f"quadrupl{ENDING}": 4, f"halv{ENDING}": 0.5}
METRE, SECOND = "(?:m|met(?:er|re)s?)", "(?:s|secs?|seconds?)"
LENGTHS = {METRE: 1, "cm|centimet(?:er|re)s?": 0.01, "mm|millimet(?:er|re)s?": 0.001, "km|kilomet(?:er|re)s?": 1000}
BASES = {words: (size, "m") for words, size in (LENGTHS | {"ft|feet|foot": 0.3048, "inch(?:es)?": 0.0254}).items()}
BASES |= {"px|pixels?": (1, "px"), "°|deg|degrees?": (1, "°"), "rad|radians?": (math.degrees(1), "°")}
PER = "(?: ?/ ?| per | an? )"
RATES = {rf"{PER}{SECOND}(?:\^?2| squared|{PER}{SECOND})": "/s²", PER + SECOND: "/s", "": ""}
UNITS = {f"km{PER}(?:h|hour)|kph": (1 / 3.6, "m/s"), f"mph|miles{PER}hour": (0.44704, "m/s")}
UNITS |= {
    f"(?:{base}){rate}": (size, unit + per) for rate, per in RATES.items() for base, (size, unit) in BASES.items()
}
UNITS |= {f"(?:1 ?)?{rate}": (1, f"1{per}") for rate, per in RATES.items() if rate}
UNITS |= {f"1?{PER}{METRE}": (1, "1/m"), SECOND: (1, "s"), "ms": (0.001, "s"), "min|minutes?": (60, "s")}
UNITS |= {"%|per ?cent": (0.01, "%"), "x|times|fold": (1, "x"), "g": (1, "g"), "kg|kilograms?": (1, "kg")}
"""The words for each unit, with its size in the unit that actions take."""

WORD = "|".join(NUMBERS)
DIGITS = r"-?(?:\d+(?:\.\d+|,\d\d?(?!\d))?|\.\d+)(?:e-?\d\d?)?"
WHOLE = rf"{DIGITS}|(?:(?:an?|{WORD}) )?hundred|(?:{TENS.replace(' ', '|')}) (?:{'|'.join(list(NUMBERS)[1:10])})|{WORD}"
PART = rf"(?:(?:an?|{WORD}) (?:{'|'.join(PARTS)})s?|half|quarter|\d+/[1-9]\d*(?![\d.]))"
BEFORE_UNIT = rf"(?= (?:{METRE}|{SECOND})\b)"
AMOUNT = re.compile(
    rf"(?<![\w.:/@])(?P<factor>(?:factor of|times|x) ?)?"
    rf"(?:(?P<mixed>{WHOLE}) and (?=an? (?:half|quarter)))?"
    rf"(?:(?P<part>{PART})(?: (?:of )?an?{BEFORE_UNIT})?|(?P<whole>{WHOLE}|an?{BEFORE_UNIT}))"
    rf"(?: ?(?P<unit>{'|'.join(f'(?:{words})' for words in UNITS)}))?(?![\w/:^]|[.,]\d)"
)


class Amount(NamedTuple):
    """`unit` is a unit of actions, empty, "x" for a factor, "part" for a fraction, or "%" with the value as a share."""

    value: float
    unit: str

    @classmethod
    def of_word(cls, word: str) -> Amount:
        value, _, unit = word.split()[-1].partition(":")
        return cls(1.0 if value == "one" else float(value), unit)


def _whole(text: str) -> float:
    if re.fullmatch(DIGITS, text):
        return float(text.replace(",", "."))
    values = [NUMBERS.get(word, 1) for word in text.split()]
    return math.prod(values) if text.endswith("hundred") else sum(values)


def _fraction(text: str) -> float:
    if "/" in text:
        numerator, denominator = text.split("/")
        return float(numerator) / float(denominator)
    count, _, part = text.rpartition(" ")
    return _whole(count or "one") / PARTS[part.removesuffix("s")]


def _as_word(match: re.Match[str]) -> str:
    if match[0] == "one":  # The grammar tells "the red one" from "ball one".
        return "one"
    value = _fraction(match["part"]) if match["part"] else _whole(match["whole"])
    value += _whole(match["mixed"] or "zero")
    size, unit = next((UNITS[words] for words in UNITS if re.fullmatch(words, match["unit"] or "")), (1, ""))
    if match["factor"] and unit:
        return match[0]
    return f" {value * size:.12g}:{unit or ('x' if match['factor'] else 'part' if match['part'] else '')} "


def mark_amounts(text: str) -> str:
    """Lower-case text with each amount as `value:unit`, and each numeral such as 3rd as `3:th`."""
    text = re.sub(r"\b(\d+)(?:st|nd|rd|th)\b", r"\1:th", text)
    text = AMOUNT.sub(_as_word, text)
    for words, factor in FACTORS.items():
        text = re.sub(rf"\b(?:{words})\b", f" {factor}:x ", text)
    return text


def read_amount(text: str) -> tuple[float, str] | None:
    """The value and unit of an option's amount, such as 40cm or 1/3."""
    match = AMOUNT.fullmatch(text.strip().replace("²", "2"))
    if match is None or ":" not in (word := _as_word(match)):
        return None
    value, unit = Amount.of_word(word)
    return value, "" if unit in ("x", "part", "%") else unit
