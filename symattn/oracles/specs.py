"""How an oracle is written, such as "bits:256"."""

from typing import Any

from symattn.errors import InputError, suggestion
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.rationals import shorten

_USAGES = ("exact", "bits:N", "noise:TAU", "label", *FLOAT_TYPES)


def read_spec(spec: Any) -> tuple[str, str | None]:
    """The oracle's name, and what follows its colon if it has one."""
    written, colon, argument = str(spec).partition(":")
    name = written.strip().lower()
    usage = next((usage for usage in _USAGES if usage.partition(":")[0] == name), None)
    if usage is None:
        raise InputError(f"unknown oracle {shorten(str(spec))!r}; {suggestion(name, _USAGES)}")
    if colon and ":" not in usage:
        raise InputError(f"the oracle {name} takes nothing after a colon")
    return name, argument.strip() if colon else None
