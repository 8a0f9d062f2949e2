"""Drawing points that meet a claim's assumptions, many of them where lemmas are nearly tight."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from symattn.kernel.operators import domain, partial_parts
from symattn.kernel.terms import ARRAY, INDEX, INTEGER, REAL, SIZE, Formula, Term, generic, opened
from symattn.prover.indexed.forms import summands
from symattn.prover.indexed.samples import WIDTH, Array, Mask, Samples

_POINTS, _POINTS_TO_REPAIR, _NEWTON_STEPS, _FEWEST = 200, 40, 14, 12
_LONGEST_REPAIRED = 400  # of the assumptions that hold for many entries


def drawn(variables: Sequence[Term], assumed: Sequence[Formula]) -> Samples:
    rng = np.random.default_rng(1)
    needed = [d for f in assumed if f.op == "fact" for p in partial_parts(f) if (d := domain(p))]
    signs = dict(pair for formula in (*assumed, *needed) for pair in _stated_signs(formula))
    samples = _random(variables, signs, 4 * _POINTS if assumed else _POINTS, rng)
    movable = [f for f in assumed if any(x.op in (REAL, ARRAY) for x in f.free)]
    for formula in assumed:  # one that wants sizes beyond our width is better left out
        if formula not in movable and (met := samples.truth(formula)).sum() >= _FEWEST:
            samples = samples.where(met)
    if not movable:
        return samples.where(np.arange(min(samples.count, _POINTS)))
    met = _meeting(samples, movable)
    good = samples.where(np.flatnonzero(met)[: _POINTS - _POINTS_TO_REPAIR])
    if any(f.op == "all" and f.size > _LONGEST_REPAIRED for f in movable):
        return good
    if met.all():
        return samples.where(np.arange(min(samples.count, _POINTS)))
    wrong = np.flatnonzero(~met)[: _POINTS_TO_REPAIR * (1 if good.count > 60 else 2)]
    mended = _repaired(samples.where(wrong), movable, signs, rng)
    mended = mended.where(_meeting(mended, movable))
    joined = {x: np.concatenate([v, mended.values[x]], -1) for x, v in good.values.items()}
    return Samples(joined, good.count + mended.count)


def _meeting(samples: Samples, assumed: Sequence[Formula]) -> Mask:
    """A point that misses an assumption by a hair would speak against its consequences."""
    with np.errstate(all="ignore"):
        exact = [np.abs(samples.violations(f, np.zeros(1))).max(0) < 1e-12 for f in assumed]
    met: Mask = reduce(np.logical_and, [*exact, *map(samples.truth, assumed)])
    return met


def without_rounding(samples: Samples, goals: Sequence[Formula]) -> Samples:
    """A goal that fails at only some points, and was not refuted, is lost to rounding there."""
    needed = [d for f in goals if f.op == "fact" for p in partial_parts(f) if (d := domain(p))]
    if all(map(samples.allows, (*goals, *needed))):
        return samples
    clear = reduce(np.logical_and, map(samples.truth, (*goals, *needed)))
    return samples.where(clear) if 5 * clear.sum() >= samples.count else samples


def _stated_signs(formula: Formula) -> list[tuple[Term, int]]:
    """The variables of which the formula says just that they are positive, or negative."""
    if formula.op == "all":
        return _stated_signs(opened(formula, generic(formula)))
    if formula.op == "and":
        return [pair for part in formula.args for pair in _stated_signs(part)]
    if formula.op != "fact" or not sum(formula.signs):
        return []
    match summands(formula.term):
        case [part]:
            side = sum(formula.signs)
            if part.op == "mul" and len(part.args) == 2 and part.args[0].op == "num":
                side, part = (side if part.args[0].number > 0 else -side), part.args[1]
            if part.op == "entry" and all(
                j.op == INDEX and j.name[0] == "#" for j in part.args[1:]
            ):
                return [(part.args[0], side)]
            return [(part, side)] if part.op == REAL else []
    return []


def _random(
    variables: Sequence[Term], signs: dict[Term, int], count: int, rng: np.random.Generator
) -> Samples:
    values: dict[Term, Array] = {}
    for x in sorted(variables, key=lambda x: (x.op != SIZE, x.name)):
        if x.op == SIZE:
            values[x] = rng.choice([1.0, 2, 2, 2, 3, 3, 4, 5, 6], count)
        elif x.op == INTEGER:
            values[x] = rng.choice([0.0, 1, 2, 3, 4, 5, 0, 1, 2, 3, -1, -2], count)
        elif x.op == INDEX:
            values[x] = np.floor(rng.random(count) * Samples(values, count).of(x.sizes[0]))
        else:
            value = _entries(len(x.shape), count, rng)
            for other in [y for y in values if y.op == x.op and y.shape == x.shape][-2:]:
                nearby = values[other] + value * rng.choice([1e-2, 0.1], count)
                value = np.where(rng.random(count) < 0.2, nearby, value)
            if x in signs:
                value = np.abs(value) * signs[x]
            values[x] = np.where(rng.random(count) < 0.025, 0.0, value) if x.shape else value
    return Samples(values, count)


def _entries(rank: int, count: int, rng: np.random.Generator) -> Array:
    shape, style = (*[WIDTH] * rank, count), rng.random(count)
    value = rng.normal(size=shape)
    if rank:
        value = np.where(style < 0.12, np.sign(value) + value / 100, value)
        value = np.where(style > 0.9, 1 + value / 30, value)
        value = np.where((style > 0.65) & (style <= 0.75) & (value < 0), 0.0, value)
        value = np.where((style > 0.75) & (style <= 0.9), value**5 / 5, value)
    if rank == 2:
        low_rank = value[:, :1] * value[:1]
        semidefinite = np.einsum("jrp,krp->jkp", value[:, :2], value[:, :2]) / 2
        value = np.where((style > 0.12) & (style < 0.3), low_rank, value)
        value = np.where((style >= 0.3) & (style < 0.45), semidefinite, value)
    return np.asarray(value * rng.choice([0.03, 0.3, 0.3, 1, 1, 1, 2, 4], count))


def _repaired(
    samples: Samples, assumed: list[Formula], signs: dict[Term, int], rng: np.random.Generator
) -> Samples:
    """Gauss-Newton steps towards the assumptions. They end on the edge, where bounds are tight."""
    free = {x for formula in assumed for x in formula.free if x.op in (REAL, ARRAY)}
    moving = [x for x in samples.values if x in free]
    lengths = [WIDTH ** len(x.shape) for x in moving]
    keeps_sign = np.repeat([x in signs for x in moving], lengths)[:, None]
    at = np.concatenate([samples.values[x].reshape(-1, samples.count) for x in moving])
    margin = rng.choice([1e-10, 1e-10, 0.02, 0.2], samples.count)

    def placed(flat: Array, points: Samples) -> Samples:
        parts = np.split(flat, np.cumsum(lengths)[:-1])
        shaped = (
            p.reshape(*[WIDTH] * len(x.shape), -1) for x, p in zip(moving, parts, strict=True)
        )
        return Samples(points.values | dict(zip(moving, shaped, strict=True)), points.count)

    def rows(flat: Array, places: NDArray[np.intp]) -> Array:
        points = placed(flat, samples.where(places))
        found = [points.violations(f, margin[places]) for f in assumed]
        return np.nan_to_num(np.concatenate(found), posinf=0, neginf=0)

    # A few random directions stand in for all of them when there are many entries.
    ways = len(at) if len(at) <= 64 else 48
    open_points = np.arange(samples.count)
    with np.errstate(all="ignore"):
        for _ in range(_NEWTON_STEPS):
            base = rows(at[:, open_points], open_points)
            unmet = np.abs(base).max(0) > 1e-13
            open_points, base = open_points[unmet], base[:, unmet]
            if not len(open_points):
                break
            here = at[:, open_points]
            basis = np.eye(ways) if ways == len(at) else rng.normal(size=(len(at), ways))
            scale = np.where(keeps_sign, np.sqrt(np.abs(here)), 1.0)
            steps = basis[:, :, None] * scale[:, None]
            moved = (here[:, None] + 1e-7 * steps).reshape(len(at), -1)
            after = rows(moved, np.tile(open_points, ways)).reshape(len(base), ways, -1)
            slopes = np.moveaxis((after - base[:, None]) * (base != 0)[:, None] * 1e7, -1, 0)
            amounts = _least_squares(slopes, base.T[..., None])[..., 0]
            there = here - np.clip(np.einsum("vwp,pw->vp", steps, amounts), -8, 8)
            at[:, open_points] = np.where(keeps_sign & (there * here <= 0), here / 8, there)
    return placed(at, samples)


def _least_squares(slopes: Array, wanted: Array) -> Array:
    """For each point, by the smaller of the two Gram matrices."""
    turned = np.swapaxes(slopes, 1, 2)
    is_wide = slopes.shape[1] < slopes.shape[2]
    gram = slopes @ turned if is_wide else turned @ slopes
    damping = 1e-9 * np.trace(gram, axis1=1, axis2=2)[:, None, None] + 1e-14
    gram += damping * np.eye(gram.shape[1])
    if is_wide:
        return turned @ np.linalg.solve(gram, wanted)
    return np.asarray(np.linalg.solve(gram, turned @ wanted))
