"""Splitting a claim into tokens, as typed or as pasted from a paper."""

import re
import unicodedata
from dataclasses import dataclass

from symattn.errors import InputError

MAX_LENGTH = 200_000
_SPELLINGS = {
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("·⋅∙", "·"),
    **dict.fromkeys("×∗", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("‖∥", "‖"),
    **{"≠": "!=", "^": "**", "∣": "|", "ᵀ": ".T", "⊤": "T"},
}
_SYMBOLS = "-+*/@()[],<>=|√" + "".join(_SPELLINGS)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = str.maketrans(_RAISED, "0123456789-")
NAME = re.compile(rf"(?![{_RAISED}ᵀ])[^\W\d](?:(?![{_RAISED}ᵀ])\w|['′])*")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<name>{NAME.pattern})"
    rf"|(?P<raised>⁻?[{_RAISED[:-1]}]+)"
    rf"|(?P<symbol>\*\*|[<>=!]=|=[<>]|\.T\b|[{re.escape(_SYMBOLS)}])"
)


class ClaimError(InputError):
    """A fault in a claim's text. `picture` shows the text with a mark under the column."""

    def __init__(self, cause: str, text: str, index: int) -> None:
        super().__init__(f"column {index + 1}: {cause}")
        start = max(0, index - 60)
        shown = "".join(c if c.isprintable() else " " for c in text[start : index + 30])
        self.picture = f"  {shown}\n  {' ' * (index - start)}^"


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, raised, symbol or end
    text: str
    index: int


def standard_name(name: str) -> str:
    """One spelling for letters that look alike, such as the micro sign and mu."""
    return unicodedata.normalize("NFKC", name.replace("′", "'"))


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise ClaimError(f"a claim may have at most {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    tokens, index = [], 0
    while index < len(text):
        if text[index].isspace():
            index += 1
            continue
        found = _TOKEN.match(text, index)
        if found is None:
            raise ClaimError(_stray(text[index]), text, index)
        kind, word = found.lastgroup or "", found.group()
        if kind == "name":
            word = standard_name(word)
            if not NAME.fullmatch(word):
                raise ClaimError(f"{found.group()!r} is not a name", text, index)
        elif kind == "symbol":
            word = _SPELLINGS.get(word, word)
        else:
            word = word.translate(_LOWERED).replace("−", "-")
        tokens.append(Token(kind, word, index))
        index = found.end()
    return [*tokens, Token("end", "", len(text))]


def _stray(char: str) -> str:
    advice = {
        "\\": "; LaTeX is not read, so write sqrt(x), <= and a/b",
        "{": "; group with round brackets",
        "&": "; join comparisons with 'and'",
        "∞": "; leave a bound out instead",
    }
    return f"unexpected character {char!r}{advice.get(char, '')}"
