"""Grids of settings, read from a sweep file, from flags or from Python's keywords."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.documents import blaming, require_format
from symattn.files.keys import match_keys
from symattn.files.toml import read_toml
from symattn.learners.core.promises import flag
from symattn.numbers.rationals import shorten
from symattn.sweeps.axes import AXES, MAX_TRIALS, read_values
from symattn.sweeps.built_in import DEFAULT_SWEEP
from symattn.sweeps.own_inputs import OwnInputs

FORMAT = 1

# The values of each axis, and under "name" and "find_bits" one value each.
Grid = dict[str, Any]

_SCALES_TO_FIND_BITS = ["1", "10", "100", "1000"]


def from_flags(flags: Mapping[str, Sequence[str] | None], own: OwnInputs) -> Grid:
    return {
        axis: _values(axis, _items(axis, texts), flag(axis), own)
        for axis, texts in flags.items()
        if texts
    }


def _items(axis: str, texts: Sequence[str]) -> Sequence[str]:
    # A file's name may hold a comma, so --target is repeated instead.
    if axis == "target":
        return texts
    for text in texts:
        if re.search(r"[0-9],0[0-9]{2}", text):
            raise InputError(
                f"{flag(axis)}: {shorten(text)!r} is ambiguous: a comma parts the values of a "
                "list, so write numbers with no separators"
            )
    return ",".join(texts).split(",")


def from_keywords(keywords: Mapping[str, Any], own: OwnInputs) -> Grid:
    given = {key: value for key, value in keywords.items() if value is not None}
    known = _known_keys(given, (), "stress")
    return _grid(
        {k: _listed(v) if k in AXES else v for k, v in known.items()}, "stress", own, Path()
    )


def _listed(value: Any) -> list[Any]:
    if isinstance(value, range) and len(value) > MAX_TRIALS:
        raise InputError(f"{value} is over the limit of {MAX_TRIALS:,} trials")
    several = isinstance(value, Iterable) and not isinstance(value, str) and not callable(value)
    # 0.001 means what it says, as it does in a file.
    return [str(x) if isinstance(x, float) else x for x in (value if several else [value])]


def all_grids(path: Path | None, given: Grid, own: OwnInputs) -> list[Grid]:
    """Those of a file, or of the given axes alone. A given axis replaces that of every grid."""
    chosen = given.keys() & {"method", "oracle", "target"}
    if path is not None:
        own.files.append(path)
        document = read_toml(path, parse_float=lambda text: text.replace("_", ""))
        grids = _grids(document, str(path), own, path.parent)
    elif given.get("find_bits"):
        grids = [{} if chosen else {"scale": _SCALES_TO_FIND_BITS}]
    else:
        grids = [{}] if chosen else _grids(DEFAULT_SWEEP, "", own, Path())
    grids = [grid | given for grid in grids]
    if any(grid.get("find_bits") and "oracle" in grid for grid in grids):
        raise InputError(f"{path or '--find-bits'}: finding bits picks the oracle; name none")
    return grids


def _grids(document: dict[str, Any], path: str, own: OwnInputs, folder: Path) -> list[Grid]:
    """The [[sweep]] tables, each on top of the keys that stand before them."""
    with blaming(path):
        require_format(document, FORMAT)
    top = _known_keys(document, ("format", "sweep"), path)
    top.pop("format", None)
    tables = top.pop("sweep", [{}])
    tables = [tables] if isinstance(tables, dict) else tables
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError(f"{path}: sweep: each grid starts with the line [[sweep]]")
    shared, grids = _grid(top, path, own, folder), []
    for number, table in enumerate(tables, start=1):
        place = f"{path}: sweep {number}"
        grids.append(shared | _grid(_known_keys(table, (), place), place, own, folder))
        if not grids[-1]:
            raise InputError(f"{place if tables[1:] else path}: it sets nothing; is it truncated?")
    return grids


def _known_keys(table: dict[str, Any], extra: Sequence[str], place: str) -> dict[str, Any]:
    pairs = ((key.replace("-", "_"), value) for key, value in table.items())
    return match_keys(pairs, (*AXES, "name", "find_bits", *extra), place)


def _grid(table: dict[str, Any], place: str, own: OwnInputs, folder: Path) -> Grid:
    grid: Grid = {}
    with blaming(place):
        for key, value in table.items():
            if key in AXES:
                items = value if isinstance(value, list) else [value]
                grid[key] = _values(key, items, key, own, folder)
            elif key == "name" and not isinstance(value, str):
                raise InputError("name: expected text in quotes")
            elif key == "find_bits" and not isinstance(value, bool):
                raise InputError("find_bits: expected true or false, without quotes")
            else:
                grid[key] = value.strip() if key == "name" else value
    return grid


def _values(
    axis: str, items: Sequence[Any], name: str, own: OwnInputs, folder: Path = Path()
) -> list[Any]:
    """Files that a sweep file names are found from its folder."""
    if not items:
        raise InputError(f"{name}: the list is empty")
    values: list[Any] = []
    for item in items:
        names_a_file = isinstance(item, str) and (":" in item or ".py" in item)
        if axis == "target":
            values.append(own.add_target(item, folder))
        elif axis == "method" and (names_a_file or callable(item)):
            values.append(own.add_learner(item, folder))
        else:
            values += read_values(axis, item, name, MAX_TRIALS - len(values))
    return list(dict.fromkeys(values))
