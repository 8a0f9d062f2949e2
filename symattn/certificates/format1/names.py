"""What a variable could be called in format 1."""

import re
import unicodedata

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_WORD = rf"(?![{_RAISED}ᵀ])[^\W\d](?:(?![{_RAISED}ᵀ])\w|['′])*"
_INVISIBLE = "\u115f\u1160\u3164\uffa0"


def _standard_name(name: str) -> str:
    letters, lowered = [], False
    for char in unicodedata.normalize("NFC", name):
        plain = unicodedata.normalize("NFKC", char)
        follows, lowered = lowered, unicodedata.decomposition(char).startswith("<sub>")
        italic = unicodedata.name(char, "").startswith("MATHEMATICAL ITALIC") or char in "µℎ"
        if lowered and not follows:
            letters.append("_")
        letters.append(plain if lowered or italic else char)
    return "".join(letters).replace("′", "'")


def is_name(name: str) -> bool:
    """Whether this is a standard name, which cannot be mistaken for a number or a power."""
    kinds = {unicodedata.category(char) for char in name if char not in "_'"}
    plain = kinds <= {"Lu", "Ll", "Lo", "Nd"} and not set(name) & set(_INVISIBLE + "ªº")
    return plain and bool(re.fullmatch(_WORD, name)) and _standard_name(name) == name
