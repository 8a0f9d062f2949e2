"""The axes of a sweep, and how their values are read."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from flint import fmpq

from symattn.errors import InputError, suggestion
from symattn.files.documents import blaming
from symattn.learners.catalogue import METHODS
from symattn.models.attention import Attention
from symattn.models.families import FAMILIES
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.rationals import positive_rational, shorten, whole_number
from symattn.oracles.api import oracle
from symattn.oracles.noise import PATTERNS
from symattn.oracles.protocol import Answers

MAX_TRIALS = 100_000


def _choice(known: Sequence[str]) -> Callable[[Any, str], str]:
    def read(value: Any, name: str) -> str:
        if not isinstance(value, str):
            raise InputError(f'{name}: expected a word in quotes, such as "{known[0]}"')
        word = value.strip().lower().replace("_", "-")
        if word not in known:
            raise InputError(f"{name}: {shorten(word)!r} is unknown; {suggestion(word, known)}")
        return word

    return read


def _whole(least: int, most: int) -> Callable[[Any, str], int]:
    return lambda value, name: whole_number(value, name, least, most)


def _size(value: Any, name: str) -> str:
    return _canonical(positive_rational(value, name))


def _canonical(number: fmpq) -> str:
    """One spelling for each value, with a long run of zeros as an exponent."""
    written = str(number)
    if whole := re.fullmatch(r"([1-9][0-9]{0,8}?)(0{4,})", written):
        return f"{whole[1]}e{len(whole[2])}"
    if part := re.fullmatch(r"([0-9]{1,9})/1(0{3,})", written):
        return f"{part[1]}e-{len(part[2])}"
    return written


@cache
def answers_of(spec: str) -> Answers:
    return oracle(Attention([[1]], [1]), spec).answers


def _oracle(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise InputError(f'{name}: expected an oracle in quotes, such as "bits:64"')
    with blaming(name):
        answers = answers_of(value)
    if answers.error is None or answers.bits is not None:
        return answers.name
    return f"noise:{_canonical(answers.error.absolute)}" if ":" in value else "noise"


def _switch(value: Any, name: str) -> bool | None:
    """Off is None, as for a trial that has no such setting."""
    word = str(value).strip().lower()
    if word not in ("true", "false", "yes", "no"):
        raise InputError(f"{name}: expected true or false, not {shorten(word)!r}")
    return word in ("true", "yes") or None


AXES: dict[str, Callable[[Any, str], Any]] = {
    "method": _choice(METHODS),
    "oracle": _oracle,
    "family": _choice(FAMILIES),
    "dim": _whole(1, MAX_DIM),
    "scale": _size,
    "margin": _size,
    "heads": _whole(1, 64),
    "rank": _whole(1, MAX_DIM),
    "hidden": _whole(1, MAX_DIM),
    "epsilon": _size,
    "noise_pattern": _choice(PATTERNS),
    "probes": _choice(("scaled", "unscaled")),
    "seed": _whole(0, 2**53),
    "rotary": _switch,
    "target": lambda label, name: label,
}
_WHOLE_AXES = ("dim", "heads", "rank", "hidden", "seed")


def read_values(axis: str, item: Any, name: str, most: int) -> list[Any]:
    """One value, or those of a range or of `all`."""
    read, word = AXES[axis], item.strip().lower() if isinstance(item, str) else ""
    if axis in _WHOLE_AXES and ".." in word:
        first, last = (read(end, name) for end in word.split("..", 1))
        if not 0 <= last - first < most:
            raise InputError(f"{name}: the range {shorten(item)} is empty or too long")
        return list(range(first, last + 1))
    if axis in ("method", "family") and word == "all":
        return list(METHODS if axis == "method" else FAMILIES)
    return [read(item, name)]
