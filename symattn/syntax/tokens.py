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
_WORD = rf"(?![{_RAISED}ᵀ])[^\W\d](?:(?![{_RAISED}ᵀ])\w|['′])*"
_INVISIBLE = "\u115f\u1160\u3164\uffa0"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<name>{_WORD})"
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
    """One spelling for what is one name: x₁ is x_1, an italic 𝑥 is x. A bold 𝐱 stays apart."""
    letters, lowered = [], False
    for char in unicodedata.normalize("NFC", name):
        plain = unicodedata.normalize("NFKC", char)
        follows, lowered = lowered, unicodedata.decomposition(char).startswith("<sub>")
        italic = unicodedata.name(char, "").startswith("MATHEMATICAL ITALIC") or char in "µℎ"
        letters.append("_" * (lowered and not follows) + (plain if lowered or italic else char))
    return "".join(letters).replace("′", "'")


def is_name(name: str) -> bool:
    """Whether this is a standard name, which cannot be mistaken for a number or a power."""
    kinds = {unicodedata.category(char) for char in name if char not in "_'"}
    plain = kinds <= {"Lu", "Ll", "Lo", "Nd"} and not set(name) & set(_INVISIBLE + "ªº")
    return plain and bool(re.fullmatch(_WORD, name)) and standard_name(name) == name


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
            if not is_name(word):
                cause = "is not a name; write a power as x**n or exp(x), and a fraction as 1/2"
                raise ClaimError(f"{found.group()!a} {cause}", text, index)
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
