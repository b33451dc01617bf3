"""Split a question into words, and match the phrases of grammar.yaml against them."""

import functools
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import yaml

from harness.whatif.actions import PLACES
from harness.whatif.language.amounts import ORDINALS, mark_amounts

LONGEST_PHRASE = 20
"""In words. No phrase of the grammar needs more."""
TERMINALS = {
    "AMOUNT": r"[-\d.e+]+:(?!s |th )\S* ",
    "NUMBER": r"(?:[-\d.e+]+:|one) ",
    "INDEX": r"(?:[123]:|one) ",
    "FACTOR": r"\S+:(?:x|part|%) ",
    "LENGTH": r"\S+:(?:m|px) ",
    "SPEED": r"\S+:(?:m|px)/s ",
    "SECONDS": r"\S+:s ",
    "ORDINAL": rf"(?:\d+:th|{'|'.join(ORDINALS)}) ",
    "NAME": r"@\w+ ",
    "START": r"(?:(?<=[.,] )|(?<=[.,] and ))",
}
"""START takes no word, and holds at the start of a clause."""
SPELLINGS = {
    r"n't\b|(?<=\bdoes)nt\b|(?<=\bdid)nt\b|(?<=\bwas)nt\b|(?<=\bwere)nt\b": " not",
    r"'(?:s|re|m|d)\b|['\"]|(?<=\bwhat)s\b": "",
    r"->|→": " to ",
    r"(?<=\w)-(?=[a-z])": " ",
    r"[:()—–]| - ": " , ",
    r"\+(?= ?\d)": " plus ",
    r"[&+]": " and ",
    r"[×*]": " x",
}


@functools.cache
def grammar() -> dict[str, Any]:
    """The sections of grammar.yaml and words.yaml."""
    sections: dict[str, Any] = {}
    for name in ("grammar.yaml", "words.yaml"):
        sections |= yaml.safe_load(files(__package__).joinpath(name).read_bytes())
    places = {name: name.lower().removeprefix("the ") for name in PLACES}
    sections["classes"]["place"] = places | {"the Moon": "moon | lunar", "Mars": "mars | martian"}
    sections["classes"]["quantity"]["own"] = "NAME"
    return sections


@functools.cache
def known_words() -> set[str]:
    return set(re.findall("[a-z]+", str(grammar()))) | set(ORDINALS)


def unknown_words(words: list[str]) -> list[str]:
    """The words that are in no phrase at all, under any of their endings."""
    inflected = _compiled(" | ".join(sorted(set(re.findall("[a-z]+~", str(grammar()))))))
    return [
        word for word in words if word.isalpha() and word not in known_words() and not inflected.fullmatch(f"{word} ")
    ]


def words_of(question: str, names: Iterable[str]) -> list[str]:
    """The words that count, after a full stop. Those of a scene's `names` that no class holds are marked with @."""
    text = unicodedata.normalize("NFKC", question.replace("º", "°")).lower()
    text = " ".join(text.translate(str.maketrans("’“”−⁄", '\'""-/', "@")).split())
    for written, read in SPELLINGS.items():
        text = re.sub(written, read, text)
    for name in sorted(names, key=len, reverse=True):
        spelled = name.replace("_over_", "(?: ?/ ?|_over_)").replace("_", "[_ ]")
        listed = any(name in meaning.split() for meaning in grammar()["classes"]["quantity"])
        text = re.sub(rf"(?<!@)\b{spelled}\b", name.replace("_", " ") if listed else f"@{name}", text)
    words = re.findall(r"[-\d.e+]+:\S*|@?\w+|[^\w\s]", mark_amounts(" ".join(text.split())))
    ignored = grammar()["ignored"].split()
    return ["." if word in ";!?" else word for word in [".", *words, "."] if word not in ignored]


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """A pattern as a regular expression over words that each end in a space. Each rule and terminal is a group."""
    numbers = itertools.count()

    def translate(match: re.Match[str]) -> str:
        token, name = match[0], match[0].strip("<>")
        if token in TERMINALS:
            return f"(?P<{token}_{next(numbers)}>{TERMINALS[token]})"
        if token != name:
            body = grammar()["rules"].get(name) or " | ".join(grammar()["classes"][name].values())
            return f"(?P<{name}_{next(numbers)}>{expand(body)})"
        if token.endswith("~"):
            stem = token[:-1].removesuffix("e")
            return f"(?:{stem}(?:e?s?|{stem[-1]}?(?:ed|ing)) )"
        return {"(": "(?:", " ": ""}.get(token, f"(?:{re.escape(token)} )")

    def expand(text: str) -> str:
        return re.sub(r"<\w+>|\w+~?|[.,=( ]", translate, text)

    return re.compile(expand(pattern))


class Phrase:
    """The words that one pattern matched, by the names of the rules, classes and terminals that took them."""

    def __init__(self, kind: str, match: re.Match[str]) -> None:
        self.kind, self.words = kind, match[0].split()
        self.parts: dict[str, list[str]] = defaultdict(list)
        for group, text in match.groupdict().items():
            if text:
                self.parts[group.rpartition("_")[0]].append(text)

    def text(self, name: str) -> str:
        return "".join(self.parts[name][:1]).strip()

    def meanings(self, name: str) -> list[str]:
        """What the words that a class took stand for."""
        return [meaning_of(name, text) for text in self.parts[name]]

    def meaning(self, name: str) -> str:
        return "".join(self.meanings(name)[:1])

    def inner(self, name: str) -> list[Phrase]:
        """What a rule took, each as a phrase of its own."""
        matches = (_compiled(f"<{name}>").fullmatch(text) for text in self.parts[name])
        return [Phrase(name, match) for match in matches if match]


def meaning_of(name: str, text: str) -> str:
    if text.startswith("@"):
        return text[1:].strip()
    meanings = grammar()["classes"][name].items()
    return next(meaning for meaning, words in meanings if _compiled(words).fullmatch(f". {text}", 2))


def longest_phrase(words: list[str], start: int, kinds: Iterable[str]) -> Phrase | None:
    """The longest phrase of one of the `kinds` that begins at a word."""
    text = " ".join(words) + " "
    offsets = list(itertools.accumulate((len(word) + 1 for word in words), initial=0))
    patterns = [(kind, _compiled(pattern)) for kind in kinds for pattern in grammar()["phrases"][kind]]
    patterns = [(kind, pattern) for kind, pattern in patterns if pattern.match(text, offsets[start])]
    for end in reversed(offsets[start + 1 : start + LONGEST_PHRASE + 1]):
        for kind, pattern in patterns:
            if match := pattern.fullmatch(text, offsets[start], end):
                return Phrase(kind, match)
    return None
