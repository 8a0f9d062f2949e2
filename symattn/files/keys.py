"""The keys of a table in a user's file: free in letter case, but never misspelt or repeated."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from symattn.errors import InputError, suggestion

Value = TypeVar("Value")


def match_keys(
    pairs: Iterable[tuple[str, Value]], known: Sequence[str], place: str
) -> dict[str, Value]:
    """The pairs under their keys' standard spellings. An exact match beats one in another case."""
    by_case = {key.lower(): key for key in known}
    table: dict[str, Value] = {}
    for written, value in pairs:
        bare = written.strip()
        key = bare if bare in known else by_case.get(bare.lower())
        if key is None:
            raise InputError(f"{place}: unknown key {written!r}; {suggestion(bare, known)}")
        if key in table:
            raise InputError(f"{place}: the key {key!r} appears twice")
        table[key] = value
    return table
