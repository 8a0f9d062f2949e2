"""The random target of a trial, and whether its method can take one."""

from typing import Any

from symattn.models.base import Model
from symattn.models.families import WHOLE_FAMILIES, bend, parts_of, with_parts
from symattn.models.sampling import random_target
from symattn.numbers.matrices import Vector, norm_exponent
from symattn.numbers.rationals import power_of_two, to_rational
from symattn.sweeps.trials import Trial

_LAYER = "layer"
# The kinds of target that a method for each kind can take.
_TAKES = {"multi-head": ("multi-head", "attention")}


def why_unsuited(trial: Trial, own: Model | None) -> str:
    """Why the trial's method cannot take its target, if it cannot."""
    method, heads, rank = trial.record, trial.heads or 1, trial.rank or 0
    if own is not None:
        suits = own.kind in _TAKES.get(method.kind, (method.kind,))
        return "" if suits else f"it recovers {method.recovers}, and {trial.target} is not that"
    if trial.family == "nearly-equal-heads" and method.kind != "multi-head":
        return "the family nearly-equal-heads is for sums of heads"
    if trial.family not in WHOLE_FAMILIES and (method.orthogonal or method.kind == _LAYER):
        return f"the family {trial.family} would spoil the structure of its targets"
    if trial.family == "nearly-equal-heads" and heads < 2:
        return "the family nearly-equal-heads needs at least two heads"
    if method.orthogonal and heads > trial.dim:
        return f"{heads} orthogonal heads do not fit in dimension {trial.dim}"
    if method.kind == _LAYER and heads * rank > trial.dim:
        return f"{heads} heads of width {rank} do not fit in dimension {trial.dim}"
    if trial.rotary and rank < 2:
        return "a rotary embedding needs a rank of at least 2"
    if trial.family == "nearly-low-rank" and rank >= trial.dim:
        return f"rank {rank} is not low in dimension {trial.dim}"
    return f"rank {rank} does not fit in dimension {trial.dim}" if rank > trial.dim else ""


def make_target(trial: Trial) -> Model:
    method, family = trial.record, trial.family or "random"
    sizes: dict[str, Any] = {"rank": trial.rank, "heads": trial.heads}
    if method.kind == _LAYER:
        rotary = bool(trial.rotary)
        return random_target(
            trial.dim, trial.seed, **sizes, family=family, layer=True, rotary=rotary
        )
    drawn = random_target(
        trial.dim, trial.seed, **sizes, hidden=trial.hidden, orthogonal=method.orthogonal
    )
    drawn = with_parts(drawn, [(W, _with_margin(v, trial)) for W, v in parts_of(drawn)])
    structured = trial.rank is not None or method.orthogonal
    return bend(drawn, family, trial.seed, scale=to_rational(trial.scale), structured=structured)


def _with_margin(v: Vector, trial: Trial) -> Vector:
    """A theorem's bound wants |v| <= 1. With a margin, that is the least nonzero entry's size."""
    if trial.margin is None and trial.record.theorem_bound is None:
        return v
    shrink = power_of_two(-norm_exponent((v,)))
    v = tuple(entry * shrink for entry in v)
    if trial.margin is None:
        return v
    margin = to_rational(trial.margin)
    least = min((index for index, entry in enumerate(v) if entry), key=lambda i: abs(v[i]))
    return tuple(
        entry / abs(entry) * margin if index == least or 0 < abs(entry) < margin else entry
        for index, entry in enumerate(v)
    )
