"""Splitting a claim into tokens, as typed or as pasted from a paper."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from symattn.errors import InputError

MAX_LENGTH = 200_000
_SPELLINGS = {
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("·⋅∙", "·"),
    **dict.fromkeys("×∗", "×"),
    **dict.fromkeys("⟨\u2329\u3008", "⟨"),
    **dict.fromkeys("⟩\u232a\u3009", "⟩"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("‖∥", "‖"),
    **{"≠": "!=", "^": "**", "∣": "|", "ᵀ": ".T", "⊤": "T", "⊙": "*"},
}
_SYMBOLS = "-+*/%@()[],:<>=|√" + "".join(_SPELLINGS)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = str.maketrans(_RAISED, "0123456789-")
_WORD = rf"(?![{_RAISED}ᵀ])[^\W\d](?:(?![{_RAISED}ᵀ])\w|['′])*"
_INVISIBLE = "\u115f\u1160\u3164\uffa0"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    r"|(?P<infinity>(?<=[‖∥|])_?∞)"
    rf"|(?P<name>{_WORD})"
    r"""|(?P<quoted>['"‘’“”][a-z]+['"‘’“”])"""
    rf"|(?P<raised>⁻?[{_RAISED[:-1]}]+)"
    rf"|(?P<symbol>\*\*|//|[<>=!]=|=[<>]|\.T\b|\.shape\b|[{re.escape(_SYMBOLS)}])"
)
# Without its subscript, ||x|| is the absolute value of |x|.
_TYPED_NORM = re.compile(r"\|\|([^|]*[\w)\]'′])\|\|(?=[_₀-₉∞])")
_ESCAPES = dict(zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True))
_ESCAPED = re.compile(
    r"[\a\x08\f\v][a-z]+|\r[a-zV]+"
    r"|\t(?:(?:au|heta|imes|op|anh?|ag|ilde|frac)(?![a-z])|ext(?:[a-z]{2})?(?= ?\{))"
)
_ESCAPED_AS_NEWLINE = re.compile(r"\n(?:u|eq|eg|abla|otin|orm|e(?= [^-+=<>\\]))(?![a-z(^_])")


class ClaimError(InputError):
    """A fault in a claim's text. `picture` shows the text with a mark under the column."""

    def __init__(self, cause: str, text: str, index: int) -> None:
        super().__init__(f"column {index + 1}: {cause}")
        self.cause = cause
        start = max(0, index - 60)
        shown = "".join(c if c.isprintable() else " " for c in text[start : index + 30])
        self.picture = f"  {shown}\n  {' ' * (index - start)}^"


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, quoted, raised, infinity, symbol or end
    text: str
    index: int


def is_latex(text: str) -> bool:
    return any(mark in text for mark in "\\{}$")


def refuse_escapes(text: str) -> None:
    r"""In double quotes, Python and TOML turn "\tau" into a tab and "au", which would read."""
    found = _ESCAPED.search(text)
    is_one_line = len(_ESCAPED_AS_NEWLINE.findall(text)) == text.count("\n")
    if is_one_line and (is_latex(text) or text.startswith("\n")):
        found = found or _ESCAPED_AS_NEWLINE.search(text)
    if found:
        command = f"\\{_ESCAPES[found[0][0]]}{found[0][1:20]}"
        advice = "write r'...' in Python, and 'single quotes' in TOML"
        cause = f"the backslash of {command} was taken for an escape; {advice}"
        raise ClaimError(cause, text, found.start())


@lru_cache(maxsize=1024)
def standard_name(name: str) -> str:
    """One spelling for what is one name: x₁ is x_1, an italic 𝑥 is x. A bold 𝐱 stays apart."""
    letters, lowered = [], False
    for char in unicodedata.normalize("NFC", name):
        plain = unicodedata.normalize("NFKC", char)
        follows, lowered = lowered, unicodedata.decomposition(char).startswith("<sub>")
        italic = unicodedata.name(char, "").startswith("MATHEMATICAL ITALIC") or char in "µℎ"
        if lowered and not follows:
            letters.append("_")
        letters.append(plain if lowered or italic else char)
    return "".join(letters).replace("′", "'")


@lru_cache(maxsize=1024)
def is_name(name: str) -> bool:
    """Whether this is a standard name, which cannot be mistaken for a number or a power."""
    kinds = {unicodedata.category(char) for char in name if char not in "_'"}
    plain = kinds <= {"Lu", "Ll", "Lo", "Nd"} and not set(name) & set(_INVISIBLE + "ªº")
    return plain and bool(re.fullmatch(_WORD, name)) and standard_name(name) == name


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise ClaimError(f"a claim may have at most {MAX_LENGTH:,} characters", text, MAX_LENGTH)
    tokens, index, spelt = [], 0, _TYPED_NORM.sub(r"‖ \1 ‖", text)
    while index < len(text):
        if spelt[index].isspace():
            index += 1
            continue
        found = _TOKEN.match(spelt, index)
        if found is None:
            raise ClaimError(_stray(text, index), text, index)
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


def _stray(text: str, index: int) -> str:
    char = text[index]
    advice = {
        **dict.fromkeys("\\{}", "; LaTeX is not read here, so write sqrt(x), <= and a/b"),
        **dict.fromkeys("&∧;", "; join comparisons with 'and'"),
        **dict.fromkeys("~¬", "; write 'not'"),
        **dict.fromkeys("⇒⟹→", "; an implication's premise is an assumption"),
        **dict.fromkeys("⌊⌈", "; write floor(x) or ceil(x)"),
        **dict.fromkeys("⪰⪯≽≼", "; write psd(A - B)"),
        "∨": "; write 'or'",
        "∞": "; leave a bound out instead, and write a norm as norm(x, inf)",
        "∀": "; write all(... for j in range(n)), or ... for all j",
        "∑": "; write sum(... for j in range(n))",
        "∏": "; write prod(... for j in range(n))",
        "!": "; write a factorial as prod(k for k in range(1, n + 1))",
    }.get(char, "")
    if dotted := re.match(r"\.((?:linalg\.)?)([A-Za-z]\w{0,30})", text[index:]):
        module = re.search(r"\b(np|numpy|math|torch|sympy)$", text[max(0, index - 8) : index])
        advice = f"; there are no modules or methods, so write {dotted[2]}(...)"
        if module and dotted[2] in ("e", "inf"):
            advice = "; write exp(1) for e, and norm(x, inf) for the largest absolute entry"
    return f"unexpected character {char!r}{advice}"
