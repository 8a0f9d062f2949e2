"""From grids of settings to the list of trials."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from symattn.errors import InputError
from symattn.learners.catalogue import METHODS, default_method, method_named
from symattn.learners.core.method import Method
from symattn.models.base import Model
from symattn.sweeps.axes import AXES, MAX_TRIALS, answers_of
from symattn.sweeps.grids import Grid
from symattn.sweeps.own_inputs import OwnInputs
from symattn.sweeps.own_learners import own_record
from symattn.sweeps.targets import why_unsuited
from symattn.sweeps.trials import SIZES, Trial


@dataclass(frozen=True)
class Sweep:
    trials: list[Trial]
    skipped: list[dict[str, Any]]  # {"method", "reason", "trials"} of combinations that cannot run
    idle_axes: list[str]  # those that were set, but that no trial uses
    own: OwnInputs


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
_OF_RANDOM_TARGETS = ("family", "scale", "margin", *SIZES, "rotary")


def plan(grids: list[Grid], own: OwnInputs) -> Sweep:
    count = sum(prod(map(len, _axes(grid).values())) for grid in grids)
    if count > MAX_TRIALS:
        raise InputError(f"the sweep has {count:,} trials, over the limit of {MAX_TRIALS:,}")
    every = {trial: _why_not(trial, own) for grid in grids for trial in _trials(grid, own)}
    trials = [trial for trial, reason in every.items() if not reason]
    skipped = Counter((trial.method, reason) for trial, reason in every.items() if reason)
    if not trials:
        method, reason = next(iter(skipped))
        raise InputError(f"no trial is possible; for one, the method {method} cannot run: {reason}")

    def uses(trial: Trial, axis: str) -> bool:
        return getattr(trial, axis) is not None and not (axis == "dim" and trial.target)

    named = [axis for axis in AXES if any(any(grid.get(axis, ())) for grid in grids)]
    idle = [axis for axis in named if not any(uses(trial, axis) for trial in trials)]
    reasons = [{"method": m, "reason": why, "trials": n} for (m, why), n in skipped.items()]
    return Sweep(trials, reasons, idle, own)


def _axes(grid: Grid) -> dict[str, list[Any]]:
    filled = {**_DEFAULTS, **(_FIND_BITS_DEFAULTS if grid.get("find_bits") else {}), **grid}
    return {axis: filled.get(axis, [None]) for axis in AXES}


def _trials(grid: Grid, own: OwnInputs) -> Iterator[Trial]:
    for values in product(*_axes(grid).values()):
        point = dict(zip(AXES, values, strict=True))
        target = own.targets.get(point["target"])
        several = point["family"] == "nearly-equal-heads" or "heads" in grid
        if point["method"] is None:
            kind = target.kind if target else "multi-head" if several else "attention"
            answers = answers_of(point["oracle"] or "exact")
            point["method"] = default_method(kind, answers, subspaces=False)
        if point["method"] in METHODS:
            method = method_named(point["method"])
        else:
            method = own_record([s for s in SIZES if s in grid or (s == "heads" and several)])
        if point["oracle"] is None and not grid.get("find_bits"):
            point["oracle"] = method.usual_oracle
        point |= dict.fromkeys(_unused(point, method, target))
        yield Trial(grid.get("name", ""), **(point | {"dim": target.dim} if target else point))


def _unused(point: dict[str, Any], method: Method, target: Model | None) -> list[str]:
    spec = point["oracle"] or ""
    used = {
        "scale": method.kind != "layer",
        "margin": method.kind in ("attention", "multi-head") and not method.orthogonal,
        **{size: size in method.sizes for size in SIZES},
        "rank": "rank" in method.sizes or point["family"] == "nearly-low-rank",
        "rotary": "rotary" in method.options,
        "epsilon": method.uses("epsilon") or spec == "noise",
        "noise_pattern": spec.startswith("noise"),
        "probes": "unscaled" in method.options and spec != "exact",
    }
    unused = [axis for axis, is_used in used.items() if not is_used]
    return unused if target is None else [*unused, *_OF_RANDOM_TARGETS]


def _why_not(trial: Trial, own: OwnInputs) -> str:
    kind = "bounded" if trial.oracle is None else answers_of(trial.oracle).kind
    if kind not in trial.record.answers:
        return f"it cannot learn from the oracle {trial.oracle or 'bits:N'}"
    learner, target = own.of(trial)
    return "" if learner and target else why_unsuited(trial, target)
