"""Floating-point values of core terms at many small points at once. They only guide the search.

The last axis runs over the points, and each bound variable has an axis before it. NaN means that a
value is undefined or out of reach.
"""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symattn.kernel.operators import ANY, FUNCTIONS
from symattn.kernel.terms import ARRAY, REAL, Formula, Signs, Term, is_whole_range
from symattn.prover.in_floats import in_floats
from symattn.prover.indexed.forms import factors, plain, summands

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
WIDTH = 7  # every subscript and every bound variable is below this
MOST_POINTS = 320
_TOLERANCE, _STEEPEST = 1e-7, 230
_MOST_AXES = 5  # of bound variables in one array
_PLACES = np.arange(WIDTH, dtype=float)[:, None]


class Samples:
    def __init__(self, values: dict[Term, Array], count: int) -> None:
        self.values, self.count = values, count
        self._found = dict(values)

    def where(self, chosen: Mask | NDArray[np.intp]) -> Samples:
        places = np.arange(self.count)[chosen]
        return Samples({x: value[..., places] for x, value in self.values.items()}, len(places))

    def having(self, x: Term, value: Array) -> Samples:
        return Samples(self.values | {x: value}, self.count)

    def with_integer(self, j: Term, *conditions: Formula) -> Samples:
        """Each point with each value of j that meets the conditions, thinned out if need be."""
        spread = self.where(np.repeat(np.arange(self.count), WIDTH))
        spread = spread.having(j, np.tile(_PLACES[:, 0], self.count))
        kept = np.flatnonzero(reduce(np.logical_and, map(spread.truth, conditions)))
        if len(kept) > MOST_POINTS:
            kept = np.sort(np.random.default_rng(0).permutation(kept)[:MOST_POINTS])
        return spread.where(kept)

    def of(self, term: Term) -> Array:
        """The value of a whole term at each point."""
        with np.errstate(all="ignore"):
            value = self.value(term)
        return value if value.shape == (self.count,) else np.broadcast_to(value, (self.count,))

    def value(self, term: Term) -> Array:
        if (found := self._found.get(term)) is None:
            found = self._found[term] = self._evaluated(term)
        return found

    def _evaluated(self, term: Term) -> Array:
        args, value = term.args, self.value
        if term.loose.bit_count() > _MOST_AXES:
            return np.array([np.nan])
        if term.op == "sum" and (contracted := self._contracted(term)) is not None:
            return contracted
        match term.op:
            case "num":
                fits = term.number.height_bits() < 1000
                return np.array([float(term.number) if fits else np.nan])
            case "pi":
                return np.array([np.pi])
            case "bound":
                return _PLACES.reshape(WIDTH, *[1] * term.loose.bit_length())
            case "add" | "mul":
                return reduce(np.add if term.op == "add" else np.multiply, map(value, args))
            case "pow":
                base = value(args[0])
                if term.number.q != 1:  # rounding may take a zero just below the domain
                    base = np.where((base < 0) & (base > -1e-12), 0.0, base)
                return np.where((base == 0) & (term.number < 0), np.nan, base ** float(term.number))
            case "power":
                return np.power(value(args[0]), value(args[1]))
            case "exp":  # an underflow would look like an exact zero
                return np.exp(np.where(np.abs(value(args[0])) < _STEEPEST, value(args[0]), np.nan))
            case "if":
                chosen = _has_signs(value(args[0]), term.signs, 0.0)
                return np.where(chosen, value(args[1]), value(args[2])) + 0 * value(args[0])
            case "given":
                return reduce(np.add, (0 * value(arg) for arg in args[1:]), value(args[0]))
            case "entry" if args[0] in self.values:
                places = [value(arg) for arg in args[1:]]
                inside = [(j >= 0) & (j < WIDTH) for j in places]
                at = [np.where(ok, j, 0).astype(int) for j, ok in zip(places, inside, strict=True)]
                entries = self.values[args[0]][(*at, np.arange(self.count))]
                return np.where(reduce(np.logical_and, inside), entries, np.nan)
            case "sum" | "prod" | "greatest":
                return self._aggregate(term)
            case "top":
                return self._spectrum(term)[0]
            case "diff" if not term.loose:
                return value(plain(term))
            case name if name in FUNCTIONS:
                return in_floats(name)(value(args[0]))
        return np.array([np.nan])

    def _range(self, binder: Term) -> tuple[Mask, Mask]:
        """Which places are in range, and where the range goes past those that there are."""
        low, high = map(self.value, binder.args[:2])
        inside = (low[..., None, :] <= _PLACES) & (high[..., None, :] > _PLACES)
        return inside, (low < high) & ((low < 0) | (high > WIDTH))

    def _contracted(self, nest: Term) -> Array | None:
        """A deep nest of sums of one product, without an array of all its terms."""
        ranges, body = list[Mask](), nest
        while body.op == "sum" and is_whole_range(*body.args[:2]) and not body.args[1].loose:
            ranges.insert(0, self._range(body)[0])
            body = body.args[2]
        if not (ranges and self.count) or body.op != "mul" or body.loose.bit_count() < 4:
            return None
        points, operands = body.loose.bit_length() + len(ranges), list[Any]()
        for factor in factors(body):
            axes = [n for n in reversed(range(points)) if factor.loose >> n & 1]
            value = self.value(factor)
            if value.shape == (1,) and axes:
                return value  # out of reach
            for n in (n for n in axes if n < len(ranges)):
                value = np.where(ranges[n].reshape(WIDTH, *[1] * n, -1), value, 0.0)
            operands += [value.reshape(*[WIDTH] * len(axes), -1), [*axes, points]]
        for n, inside in enumerate(ranges):
            operands += [inside * 1.0, [n, points]] if not body.loose >> n & 1 else []
        outer = list(reversed(range(nest.loose.bit_length())))
        kept = [n + len(ranges) for n in outer if nest.loose >> n & 1]
        order = ("greedy", WIDTH**_MOST_AXES * self.count)
        found: Array = np.einsum(*operands, [*kept, points], optimize=order)
        return found.reshape(*(WIDTH if nest.loose >> n & 1 else 1 for n in outer), found.shape[-1])

    def _aggregate(self, term: Term) -> Array:
        (inside, lost), body = self._range(term), self.value(term.args[-1])
        if term.op == "greatest":
            best = np.where(inside & (self.value(term.args[2]) > 0), body, -np.inf).max(-2)
            return np.where(lost | (best == -np.inf), np.nan, best)
        fold = np.sum if term.op == "sum" else np.prod
        return np.where(lost, np.nan, fold(np.where(inside, body, float(term.op == "prod")), -2))

    def _spectrum(self, top: Term) -> tuple[Array, Array]:
        """The greatest eigenvalue, and its vector with the entries on the second last axis."""
        size, rows = top.args[0].args
        kept = self.value(size).reshape(-1) > _PLACES
        block = np.where(kept[:, None] & kept, self.value(rows.args[1]), 0.0)
        block = np.moveaxis(block + np.swapaxes(block, -2, -3), -1, -3) / 2
        bad = ~np.isfinite(block).all((-1, -2))
        block = np.where(bad[..., None, None], 0.0, block)
        floor = np.abs(block).sum((-1, -2))[..., None, None] + 1
        values, vectors = np.linalg.eigh(block - floor * (np.eye(WIDTH) * ~kept.T[:, None]))
        return np.where(bad, np.nan, values[..., -1]), np.swapaxes(vectors[..., -1], -1, -2)

    def eigenvector(self, top: Term) -> Array:
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._spectrum(top)[1], (WIDTH, self.count))

    def slack(self, term: Term) -> Array:
        """How far from zero rounding alone could put the term."""
        parts = term.args if term.op == "add" or term.loose else summands(term)
        return _TOLERANCE * (
            1e-2 + reduce(np.add, (np.abs(self.value(p)) for p in parts), np.zeros(1))
        )

    def truth(self, formula: Formula) -> Mask:
        """Where the formula certainly holds, but for rounding."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._truth(formula, False), (self.count,))

    def allows(self, formula: Formula) -> bool:
        """False only if the formula clearly fails at some point."""
        with np.errstate(all="ignore"):
            return bool(self._truth(formula, True).all())

    def _truth(self, formula: Formula, in_doubt: bool) -> Mask:
        if formula.op == "fact":
            value, slack = self.value(formula.term), self.slack(formula.term)
            if 0 in formula.signs:
                result = _has_signs(value, formula.signs, slack)
            else:  # only an exact zero speaks against a strict sign
                loose = _has_signs(value, formula.signs | {0}, slack) & (value != 0)
                result = loose if in_doubt else _has_signs(value, formula.signs, slack)
            return np.where(np.isfinite(value), result, in_doubt)
        if formula.op in ("and", "or"):
            join = np.logical_and if formula.op == "and" else np.logical_or
            return reduce(join, (self._truth(part, in_doubt) for part in formula.args))
        (inside, lost), body = self._range(formula), self._truth(formula.args[2], in_doubt)
        found = (body | ~inside).all(-2) if formula.op == "all" else (body & inside).any(-2)
        return np.where(lost, in_doubt, found)

    def signs(self, term: Term) -> Signs:
        """The signs that the term takes. Rounding counts as zero, and no value at all as any."""
        with np.errstate(all="ignore"):
            value, slack = self.of(term), self.slack(term) * (term.op == "add")
            seen = {1: value > slack, -1: value < -slack, 0: np.abs(value) <= slack}
        return Signs(sign for sign, where in seen.items() if where.any()) or ANY

    def ratio(self, a: Term, b: Term) -> float | None:
        """The constant c with a = c b at every point, if there is one."""
        x, y = self.of(a), self.of(b)
        usable = np.isfinite(x) & np.isfinite(y)
        x, y = x[usable], y[usable]
        if not (size := np.abs(y)).any() or size.max() < 1e-9:
            return None
        c = float(x[(k := size.argmax())] / y[k])
        close = np.abs(x - c * y) <= 1e-6 * np.abs(x) + 1e-9
        return c if close.all() and abs(c) > 1e-9 else None

    def violations(self, formula: Formula, margin: Array, depth: int = 0) -> Array:
        """Rows that are all zero where the formula holds with the margin, and move smoothly."""
        if formula.op == "fact":
            value, signs = self.value(formula.term), formula.signs
            room = margin if 0 in signs else margin + 1e-3 * (margin > 0)
            if signs >= {1, -1}:
                gap = np.where((value == 0) & (0 not in signs), 1e3, 0 * value)
            else:
                gap = value if len(signs - {0}) == 0 else np.minimum(value * sum(signs) - room, 0)
            if not any(x.op in (REAL, ARRAY) for x in formula.free):  # nothing can move it
                gap = np.where(_has_signs(value, signs, 0.0), 0.0, 1e3)
            return np.broadcast_to(gap, (1, *[WIDTH] * depth, self.count))
        if formula.op in ("and", "or"):
            parts = [self.violations(part, margin, depth) for part in formula.args]
            if formula.op == "and":
                return np.concatenate(parts)
            sizes = (np.sqrt((part**2).sum(0, keepdims=True)) for part in parts)
            return np.asarray(reduce(np.fmin, sizes))
        inside, body = self._range(formula)[0], self.violations(formula.args[2], margin, depth + 1)
        if formula.op == "any":
            return np.asarray(
                np.where(inside, np.sqrt((body**2).sum(0, keepdims=True)), 1e3).min(-2)
            )
        rows = np.moveaxis(np.where(inside, body, 0.0), -2, 0)
        return np.asarray(rows.reshape(-1, *rows.shape[2:]))


def _has_signs(value: Array, signs: Signs, slack: Array | float) -> Mask:
    result = np.abs(value) <= slack if 0 in signs else np.zeros(value.shape, dtype=bool)
    if 1 in signs:
        result = result | (value > slack)
    return result | (value < -slack) if -1 in signs else result
