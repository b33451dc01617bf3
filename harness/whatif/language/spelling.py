"""A question in one spelling: lower case, with digits for numbers and no contractions."""

import re
import unicodedata

from harness.whatif.language.symbols import without_symbols
from harness.whatif.pipeline import Unanswerable

SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: n for n, word in enumerate(SMALL.split())} | {w: 10 * n for n, w in enumerate(TENS.split(), 2)}
LONGEST_WORD = 60
POWERS = {"hundred": 100, "thousand": 1000}
PARTS = dict(zip("third fourth fifth sixth seventh eighth ninth tenth".split(), range(3, 11), strict=True)) | {  # noqa: SIM905
    "half": 2,
    "quarter": 4,
    "twelfth": 12,
    "sixteenth": 16,
    "twentieth": 20,
    "thousandth": 1000,
    "hundredth": 100,
}
SIGNS = str.maketrans({"’": "'", "‘": "'", "−": "-", "⁄": "/", "×": "x", "º": "°", "˚": "°", "–": "-", "—": ","})
SILENT = str.maketrans(dict.fromkeys('"“”„«»*`~≈', " "))
CONTRACTIONS = {
    r"\bwon't": "will not",
    r"\bcan't": "can not",
    r"\b(did|does|do|was|were|is|had|could|would)n'?t\b": r"\1 not",
    r"\b(what|how|it|that|there|where)'s\b|\b(what)s\b": r"\1\2 is",
    r"\blet'?s\b": "let us",
    r"\b(red|green|blue|yellow)s(?= (?:mass|speed|velocity|weight)\b)": r"\1",
    r"'d\b": " would",
    r"'ll\b": " will",
    r"'(s|m|re|ve)\b|'": "",
}
QUALIFIERS = (
    "red|orange|yellow|green|cyan|blue|purple|pink|brown|black|white|gr[ae]y|first|second|third|other|which|this|that"
    "|the|heavy|light|fast|slow"
)


def _whole(found: re.Match) -> str:
    total = 0
    for word in found[0].split():
        total = (total or 1) * POWERS[word] if word in POWERS else total + NUMBERS.get(word, 0)
    return str(total)


def _radians(found: re.Match) -> str:
    return f"{180 * int(found[1] or 1) / int(found[2] or 1)!r} °"


def _digits(text: str) -> str:
    below_ten, below_twenty, tens = "|".join(SMALL.split()[1:10]), SMALL.replace(" ", "|"), TENS.replace(" ", "|")
    small = rf"(?:(?:{tens})(?: (?:{below_ten}))?|{below_twenty})"
    text = re.sub(r"\b(?:every|each) (?:single )?one(?: of)?\b", "each", text)
    text = re.sub(r"(\d ?(?:m|cm|px|°|[a-z]{5,7})) one\b", r"\1", text)
    text = re.sub(r"\b(?:one|either|any) of (?=them|the|those|these)", "other ", text)
    text = re.sub(rf"\b({QUALIFIERS}|(?!over|per|after|under|another|further)[a-z]+er) ones?\b", r"\1 object", text)
    text = re.sub(r"(?:\b(\d+) ?)?(?:\bpi\b|π)(?: ?/ ?([1-9]\d*))?(?: ?rad\w*)?", _radians, text)
    text = re.sub(rf"\b(?:(?:(?:a|{small}) )?(?:hundred|thousand)(?: (?:and )?{small})?|{small})\b", _whole, text)
    text = re.sub(
        r"\b(\d+|(?:were|was|is|to|of) ) ?point ((?:\d\b ?)+)", lambda m: f"{m[1]}.{m[2].replace(' ', '')} ", text
    )
    # 'Angle minus 12' takes away.
    text = re.sub(r"\b(?<!angle )(?<!speed )(?<!height )(?<!length )(?:minus|negative) (?=\d)", "-", text)
    text = re.sub(r"\b(\d+) (?:and )?(?:a half|1/2)\b", r"\1.5", text)
    text = re.sub(r"\b(?:a|1) (met(?:er|re)|second) and a half\b", r"1.5 \1", text)
    text = re.sub(r"\bthe third\b|\bthird(?= ball| body| object| mass| planet| star)", "3rd", text)

    def share(top: str | None, bottom: int) -> str:
        if not bottom:
            raise Unanswerable("The question divides by 0.")
        return f"{int(top if top and top.isdigit() else 1) / bottom!r} share"

    text = re.sub(rf"\b(?:(an?|\d+) )?({'|'.join(PARTS)})s?\b", lambda m: share(m[1], PARTS[m[2]]), text)
    return re.sub(r"(?<![\d.])(\d+) ?/ ?(\d+)(?:th|rd)?s?\b(?!\.\d)", lambda m: share(m[1], int(m[2])), text)


def spelled(question: str) -> str:
    if re.search(rf"\S{{{LONGEST_WORD}}}", question):
        raise Unanswerable(f"The question has a word of {LONGEST_WORD} characters or more.")
    text = re.sub("(?=[¼-¾⅐-⅞])", " ", question).translate(SIGNS)
    text = " ".join(unicodedata.normalize("NFKC", text).translate(SIGNS).split())
    text = " ".join(without_symbols(text).translate(SILENT).lower().split())
    for pattern, plain in CONTRACTIONS.items():
        text = re.sub(pattern, plain, text)
    if found := re.search(r"\b[1-9]\d{0,2},\d{3}\b", text):
        raise Unanswerable(f"'{found[0]}' may have a decimal comma or a thousands comma. Write it without one.")
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    text = re.sub(r"(?<=[a-z])[-_](?=[a-z])|(?<=\d)-(?=[a-z])", " ", text)
    text = re.sub(r"(?<= )-+(?= )|--+", ",", text).replace("w/o ", "without ").replace("w/ ", "with ")
    return " ".join(_digits(text).split())
