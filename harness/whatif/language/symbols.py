"""Changes that are written as formulas, such as `v0 *= 1.5` or `g -> g/2`, put into words."""

import re

NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
SYMBOLS = {
    "a": "acceleration",
    "A": "amplitude",
    "[bc]|γ|gamma|β|beta": "damping",
    "d": "distance",
    "e": "elasticity",
    "[gG]": "gravity",
    "[hH]0?|y0": "height",
    "k": "stiffness",
    "[lL]0?": "length",
    "[mM]": "mass",
    "[vVu]0?": "speed",
    "(?:θ|[Tt]heta|α|alpha)0?": "angle",
}
OPERATOR = r" ?(?:[-+*/]?=|->|[x*] ?\d|/ ?\d)"
TIMES = r"(?: ?[*x] ?)"


def _in_words(text: str) -> str:
    text = re.sub(r"\b[mM]_?(?:green|2) ?/ ?[mM]_?(?:red|1)\b", "mass ratio", text)
    for symbol, name in SYMBOLS.items():
        # After a number the same letters are units.
        alone = rf"(?<![\w/^.'])(?<!\d )(?:{symbol})(?:_0)?(?:_?([1-3])|_([a-z]+))?(?={OPERATOR})"
        text = re.sub(alone, lambda m, name=name: f"{m[2] or (f'object {m[1]}' if m[1] else '')} {name}", text)  # type: ignore[misc]
    return text


def without_symbols(text: str) -> str:
    text = re.sub(r"→|⇒|=>|-->", "->", text).replace("·", "*").replace("@", " at ")
    same = r"(?<![\w/])([^\W\d]\w*) ?(?:->|=) ?"
    text = re.sub(rf"{same}({NUMBER}){TIMES}?\1\b", r"\1 *= \2", text)
    text = re.sub(rf"{same}\1 ?([-+*/]) ?(?=\d)", r"\1 \2= ", text)
    text = _in_words(text)
    rules = {
        rf"(?<=[a-z]) ?(?:\*=?) ?({NUMBER}(?:/\d+)?)": r" x \1",
        rf"(?<=[a-z]{{3}}) ?/=? ?({NUMBER})": r" divided by \1",
        r" ?\+= ?|(?<=[a-z]) \+(?=\d)|(?<=[a-z]) \+ (?=[\d.]+ ?%)": " increased by ",
        r" ?-= ?|(?<=[a-z]) - ?(?=[\d.]+ ?%)": " decreased by ",
        r"->(?= ?[-\d.])": " to ",
        "->": ",",
    }
    for pattern, words in rules.items():
        text = re.sub(pattern, words, text)
    return text
