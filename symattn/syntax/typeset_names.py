"""Variables' names as LaTeX. Two names of one claim are never typeset alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_OTHERS = "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_GREEK = {*_SMALL.split(), *_OTHERS.split()}
_COMMANDS = {name: name for name in (*_GREEK, "ell", "vartheta", "varphi", "varrho")}
_COMMANDS["eps"] = "varepsilon"
_ACCENTS = ("hat", "tilde", "bar")


def letter_latex(char: str) -> str:
    if char.isascii():
        return r"\_" if char == "_" else char
    described = unicodedata.name(char, "").replace("LAMDA", "LAMBDA")
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", described):
        name = greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
        if name in _GREEK:
            return rf"\{name} "
    return {"ℓ": r"\ell ", "ϑ": r"\vartheta "}.get(char, f"[{ord(char):X}]")


def _spelt(word: str) -> str:
    return rf"\mathit{{{''.join(map(letter_latex, word))}}}"


def _word(word: str) -> str:
    if word in ("pi", "e", "I"):  # a variable must not read as the constant
        return _spelt(word)
    if word in _COMMANDS:
        return rf"\{_COMMANDS[word]} "
    return (
        _spelt(word) if len(word) > 1 and not word.isdigit() else "".join(map(letter_latex, word))
    )


def name_latex(name: str) -> str:
    bare = name.rstrip("'")
    parts = re.fullmatch(r"([^_]+)(?:_(.+))?", bare)
    if parts is None:
        return _word(name)
    stem, index = _word(parts[1]), parts[2]
    if index in _ACCENTS:
        shown = rf"\{index}{{{stem}}}"
    else:
        shown = f"{stem}_{{{_word(index)}}}" if index else stem
    if bare == name:
        return shown
    # TeX drops the braces round a lone accent, and a power would then be a second superscript.
    end = r"\," if index in _ACCENTS else ""
    return f"{{{shown}{name[len(bare) :]}{end}}}"


def names_latex(names: Collection[str], arrays: Collection[str]) -> dict[str, str]:
    """`mu` beside `μ` is spelt out, and so is `x_1` beside a vector x."""
    usual = {name: name_latex(name) for name in names}
    uses = Counter(usual.values())

    def is_confusing(name: str) -> bool:
        stem, _, index = name.rstrip("'").partition("_")
        is_like_entry = index and index not in _ACCENTS and stem in arrays
        return bool(is_like_entry) or (uses[usual[name]] > 1 and len(name) > 1)

    return {name: _spelt(name) if is_confusing(name) else usual[name] for name in names}
