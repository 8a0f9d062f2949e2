"""Sweeps: from flags or a TOML file to the list of trials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.documents import blaming, require_format
from symattn.files.keys import match_keys
from symattn.files.toml import read_toml
from symattn.learners.catalogue import default_method, method_named
from symattn.stress.axes import AXES, MAX_TRIALS, answers_of, read_values
from symattn.stress.built_in import DEFAULT_SWEEP
from symattn.stress.families import RANKED_METHODS, suits
from symattn.stress.trials import Trial

FORMAT = 1

# The values of each axis, and under "name" and "find_bits" one value each.
Grid = dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    trials: list[Trial]
    skipped: int  # combinations whose method, oracle and target do not go together
    idle_axes: list[str]  # those that were set, but that no trial uses


_DEFAULTS: Grid = {
    "family": ["random"],
    "dim": [4],
    "scale": ["1"],
    "heads": [2],
    "rank": [1],
    "hidden": [4],
    "noise_pattern": ["random"],
    "probes": ["scaled"],
    "seed": [0, 1, 2],
}
_FIND_BITS_DEFAULTS: Grid = {"probes": ["scaled", "unscaled"]}
_USUAL_ORACLE = {"noisy": "noise", "long-probes": "noise:1", "membership": "label"}
_SCALES_TO_FIND_BITS = ["1", "10", "100", "1000"]


def plan(path: Path | None, flags: Mapping[str, Sequence[str] | None], find_bits: bool) -> Sweep:
    """The trials of a file, or of the flags alone. A flag replaces that axis in every grid."""
    given: Grid = {
        axis: read_values(axis, ",".join(texts).split(","), f"--{axis.replace('_', '-')}")
        for axis, texts in flags.items()
        if texts
    }
    if path is not None:
        grids = _grids(read_toml(path), str(path))
    elif find_bits:
        grids = [{} if "method" in given else {"scale": _SCALES_TO_FIND_BITS}]
    else:
        grids = [{}] if given.keys() & {"method", "oracle"} else _grids(DEFAULT_SWEEP, "")
    grids = [{**grid, **given, **({"find_bits": True} if find_bits else {})} for grid in grids]
    if any(grid.get("find_bits") and "oracle" in grid for grid in grids):
        raise InputError(f"{path or '--find-bits'}: finding bits picks the oracle; name none")
    count = sum(prod(map(len, _axes(grid).values())) for grid in grids)
    if count > MAX_TRIALS:
        raise InputError(f"the sweep has {count:,} trials, over the limit of {MAX_TRIALS:,}")
    every = dict.fromkeys(trial for grid in grids for trial in _trials(grid))
    trials = [trial for trial in every if _possible(trial)]
    if not trials:
        first = next(iter(every))
        raise InputError(
            f"no trial is possible; for one, the method {first.method} cannot take the oracle "
            f"{first.oracle or 'bits:N'} and the family {first.family} at these sizes"
        )
    named = [axis for axis in AXES if any(axis in grid for grid in grids)]
    idle = [axis for axis in named if all(getattr(trial, axis) is None for trial in trials)]
    return Sweep(trials, len(every) - len(trials), idle)


def _grids(document: dict[str, Any], path: str) -> list[Grid]:
    """The [[sweep]] tables, each on top of the keys that stand before them."""
    with blaming(path):
        require_format(document, FORMAT)
    top = _known_keys(document, ("format", "sweep"), path)
    top.pop("format", None)
    tables = top.pop("sweep", [{}])
    tables = [tables] if isinstance(tables, dict) else tables
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise InputError(f"{path}: sweep: each grid starts with the line [[sweep]]")
    shared, grids = _grid(top, path), []
    for number, table in enumerate(tables, start=1):
        place = f"{path}: sweep {number}"
        grids.append({**shared, **_grid(_known_keys(table, (), place), place)})
        if not grids[-1]:
            raise InputError(f"{place if tables[1:] else path}: it sets nothing; is it truncated?")
    return grids


def _known_keys(table: dict[str, Any], extra: Sequence[str], place: str) -> dict[str, Any]:
    pairs = ((key.replace("-", "_"), value) for key, value in table.items())
    return match_keys(pairs, (*AXES, "name", "find_bits", *extra), place)


def _grid(table: dict[str, Any], place: str) -> Grid:
    grid: Grid = {}
    with blaming(place):
        for key, value in table.items():
            if key in AXES:
                grid[key] = read_values(key, value if isinstance(value, list) else [value], key)
            elif key == "name" and not isinstance(value, str):
                raise InputError("name: expected text in quotes")
            elif key == "find_bits" and not isinstance(value, bool):
                raise InputError("find_bits: expected true or false, without quotes")
            else:
                grid[key] = value.strip() if key == "name" else value
    return grid


def _axes(grid: Grid) -> dict[str, list[Any]]:
    filled = {**_DEFAULTS, **(_FIND_BITS_DEFAULTS if grid.get("find_bits") else {}), **grid}
    return {axis: filled.get(axis, [None]) for axis in AXES}


def _trials(grid: Grid) -> Iterator[Trial]:
    for values in product(*_axes(grid).values()):
        point = dict(zip(AXES, values, strict=True))
        method, spec, family = point["method"], point["oracle"], point["family"]
        if method is None:
            several = family == "nearly-equal-heads" or "heads" in grid
            kind = "multi-head" if several else "attention"
            method = default_method(kind, answers_of(spec or "exact"), subspaces=False)
        if spec is None and not grid.get("find_bits"):
            spec = _USUAL_ORACLE.get(method, "exact")
        low_rank = method in RANKED_METHODS or family == "nearly-low-rank"
        used = {
            "margin": method not in ("subspaces", "transformer"),
            "heads": method in ("multi-head", "subspaces"),
            "rank": low_rank,
            "hidden": method == "transformer",
            "epsilon": method in _USUAL_ORACLE or spec == "noise",
            "noise_pattern": (spec or "").startswith("noise"),
            "probes": method == "full" and spec != "exact",
        }
        point |= {axis: None for axis, is_used in used.items() if not is_used}
        yield Trial(name=grid.get("name", ""), **(point | {"method": method, "oracle": spec}))


def _possible(trial: Trial) -> bool:
    kind = "bounded" if trial.oracle is None else answers_of(trial.oracle).kind
    return kind in method_named(trial.method).answers and suits(trial)
