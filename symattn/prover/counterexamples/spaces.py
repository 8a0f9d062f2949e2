"""A claim's variables as coordinates in floats. A population is an array with a point a column."""

from collections.abc import Mapping
from math import prod

import numpy as np
from flint import fmpq

from symattn.kernel.operators import ZERO
from symattn.kernel.terms import ARRAY, INDEX, REAL, SIZE, Term, variable
from symattn.prover.budget import Search
from symattn.prover.counterexamples.floats import EQUAL, HUGE, Array, Batch, Binders, Row
from symattn.prover.counterexamples.layouts import Extent, Layout
from symattn.prover.numeric import simple_near

_LONGEST_FREE = 32
_NOISE = 1e-11  # how well equations are met, and so how little a point is known
_NEWTON_STEPS = 7
_LARGEST_INTEGER, _LARGEST_REAL = 1e15, 1e30


class Space:
    """The layout fixes the sizes, but for those in `caps`: there the lengths of some runs vary.

    `reach` bounds the integers that end a range.
    """

    def __init__(
        self, extent: Extent, layout: Layout, caps: Mapping[Term, int], reach: int, search: Search
    ) -> None:
        self.extent, self.caps, self._reach, self.search = extent, dict(caps), reach, search
        self._sizes, self._binders = layout.sizes, Binders()
        lengths = {size: layout.length(size) for x in extent.variables for size in x.sizes}
        longest = _LONGEST_FREE if all(len(x.shape) < 2 for x in extent.variables) else 8
        self._fixed = {
            size: (1,) * n if n <= longest else (1, 1, n // 2 - 1, n - n // 2 - 1)
            for size, n in lengths.items()
            if size not in caps
        }
        blocks = {size: len(runs) for size, runs in self._fixed.items()}
        blocks |= {size: 3 + (any(size in i.sizes for i in extent.indices)) for size in caps}
        self.shapes = {
            x: (blocks[x],) if x in caps else tuple(blocks[size] for size in x.shape)
            for x in extent.variables
            if x.op != SIZE or x in caps
        }
        self.places: dict[Term, slice] = {}
        kinds: list[bool] = []
        for x, shape in self.shapes.items():
            self.places[x] = slice(len(kinds), len(kinds) + prod(shape))
            kinds += [x.op in (REAL, ARRAY)] * prod(shape)
        self.is_real = np.array(kinds, dtype=bool)
        equations = (p for p in extent.assumed_parts if p.op == "fact" and p.signs == ZERO)
        self._noise = (
            _NOISE if any(x.op in (REAL, ARRAY) for p in equations for x in p.free) else 0.0
        )

    def part(self, points: Array, x: Term) -> Array:
        return np.reshape(points[self.places[x]], (*self.shapes[x], -1))

    def runs(self, points: Array) -> dict[Term, Array]:
        """Of each size at which some entries are alike."""
        fixed = {s: np.array(runs)[:, None] for s, runs in self._fixed.items() if max(runs) > 1}
        return fixed | {size: self.part(points, size) for size in self.caps}

    def tidied(self, points: Array) -> Array:
        """With whole numbers where they are needed, each within its bounds."""
        points = np.nan_to_num(points).clip(-_LARGEST_REAL, _LARGEST_REAL)
        whole = np.clip(points[~self.is_real], -_LARGEST_INTEGER, _LARGEST_INTEGER)
        points[~self.is_real] = np.round(whole)
        for k in self.extent.counters:
            points[self.places[k]] = np.clip(points[self.places[k]], -self._reach, self._reach)
        for size, cap in self.caps.items():
            extra = np.maximum(points[self.places[size]] - 1, 0)
            share = np.minimum(1, (cap - len(extra)) / np.maximum(extra.sum(axis=0), 1))
            points[self.places[size]] = 1 + np.floor(extra * share + 1e-9)
        for i in self.extent.indices:
            size, place = i.sizes[0], self.places[i].start
            points[place] = np.clip(points[place], 0, self.choices(size) - 1)
            if size in self.caps:  # an index has a run to itself
                run = self.places[size].start + points[place].astype(int)
                points[run, range(points.shape[1])] = 1
        return points

    def choices(self, size: Term) -> int:
        """How many values the coordinate of an index takes. With varying runs it numbers a run."""
        if size in self.caps:
            return self.shapes[size][0]
        fixed = self._fixed[size]
        return fixed.count(1) if self.extent.is_exchangeable else sum(fixed)

    def _batch(self, points: Array) -> Batch:
        runs = self.runs(points)
        values = {x: np.full(points.shape[1], float(n)) for x, n in self._sizes.items()}
        values |= {x: self.part(points, x) for x in self.shapes}
        values |= {size: runs[size].sum(axis=0) for size in self.caps}
        for i in self.extent.indices:
            if i.sizes[0] in self.caps and not self.extent.is_exchangeable:
                starts = np.cumsum(runs[i.sizes[0]], axis=0) - runs[i.sizes[0]]
                values[i] = starts[values[i].astype(int), range(points.shape[1])]
        return Batch(self._binders, values, runs, self.extent.is_exchangeable, self._noise)

    def rows(self, points: Array) -> Row:
        batch = self._batch(points)
        rows = batch.rows(self.extent.wholes[0])
        self.search.tick(batch.steps + rows.value.size // 7000)
        return rows

    def safety(self, points: Array, scales: Array) -> Array:
        """A row for each statement to show. With none, every point will do."""
        batch = self._batch(points)
        rows = [batch.safety(shown, scales) for shown in self.extent.shown]
        self.search.tick(batch.steps + len(rows))
        return np.array(rows or [np.full(points.shape[1], -1.0)])

    def repaired(self, points: Array, margins: Array, movable: Array) -> tuple[Array, Array]:
        """The points, moved by Newton's method to meet the assumptions, and by how much they miss.

        A point that breaks an inequality aims inside it, by its margin times the distance.
        """
        if not self.extent.assumed:
            return points, np.zeros(points.shape[1])
        points, rows = points.copy(), self.rows(points)
        misses, aims = _misses(rows), np.zeros(rows.value.shape)
        pending = np.flatnonzero(misses)
        for _ in range(_NEWTON_STEPS if movable.any() else 0):
            if not len(pending):
                break
            rows, slopes = self._linearised(points[:, pending], movable)
            misses[pending] = _misses(rows)
            if len(aims) != len(rows.value):  # the ranges have another length in these points
                aims = np.zeros((len(rows.value), points.shape[1]))
            step, aims[:, pending] = _newton_step(rows, slopes, aims[:, pending], margins[pending])
            self.search.tick(3 + slopes.size * len(step) // 100_000 + len(pending) // 12)
            moving = (misses[pending] > 0) & np.isfinite(step).all(axis=0) & step.any(axis=0)
            place = np.ix_(movable, pending := pending[moving])
            points[place] += step[:, moving] * _units(points[place])
        if len(pending):
            misses[pending] = _misses(self.rows(points[:, pending]))
        return points, misses

    def _linearised(self, points: Array, movable: Array) -> tuple[Row, Array]:
        """The rows, and their slopes by point, row and coordinate."""
        probes = nudged(points, movable, 1e-7 * _units(points))
        rows = Row(*(a.reshape(len(a), -1, points.shape[1]) for a in self.rows(probes)))
        slopes = (rows.value[:, 1:] - rows.value[:, :1]) / 1e-7
        return Row(*(a[:, 0] for a in rows)), slopes.transpose(2, 0, 1)

    def exactly(self, point: Array) -> tuple[Layout, dict[Term, fmpq]]:
        """The point's layout, and the values of the unknowns in it."""
        runs = {size: tuple(map(int, point[self.places[size]])) for size in self.caps}
        whole = self._sizes | {size: sum(lengths) for size, lengths in runs.items()}
        runs |= self._fixed
        values: dict[Term, fmpq] = {}
        for x, shape in self.shapes.items():
            entries = point[self.places[x]]
            if x.op in (REAL, ARRAY):
                for place, entry in zip(np.ndindex(*shape), entries, strict=True):
                    exact = fmpq(*float(entry).as_integer_ratio())
                    name = x.name + "".join(f"[{k}]" for k in place)
                    values[variable(name)] = simple_near(exact, abs(exact) / 10**14)
            elif x.op == INDEX and x.sizes[0] in self.caps:
                whole[x] = sum(runs[x.sizes[0]][: int(entries[0])])
            elif x.op != SIZE:
                whole[x] = int(entries[0])
        return Layout(whole, runs), values


def nudged(points: Array, movable: Array, steps: Array) -> Array:
    """The points, then copies of them with each movable coordinate moved in turn."""
    directions = np.hstack([np.zeros((len(points), 1)), np.eye(len(points))[:, movable]])
    probes: Array = points[:, None, :] + directions[:, :, None] * steps[:, None, :]
    return probes.reshape(len(points), -1)


def _units(points: Array) -> Array:
    return np.abs(points) + 0.1


def _misses(rows: Row) -> Array:
    """0 just where every condition is met."""
    found: Array = np.where(rows.slack < 0, 1e-30 + np.log1p(np.abs(rows.slack)), 0).sum(axis=0)
    return found


def _newton_step(rows: Row, slopes: Array, aims: Array, margins: Array) -> tuple[Array, Array]:
    is_equation = rows.kind == EQUAL
    is_new = (rows.slack < 0) & (aims == 0) & ~is_equation & (np.abs(rows.value) < HUGE)
    aims = np.where(is_new, margins * (np.abs(rows.value) + 1e-6), aims)
    lengths = np.sqrt((slopes**2).sum(axis=2)).T
    active = (is_equation | (rows.value < 2 * aims)) & (lengths > 0) & np.isfinite(lengths)
    wanted = np.where(active, (aims - rows.value) / lengths, 0).T[:, :, None]
    slopes = np.where(active.T[:, :, None], slopes / lengths.T[:, :, None], 0)
    transposed = slopes.transpose(0, 2, 1)
    square = transposed @ slopes + 1e-10 * np.eye(slopes.shape[2])
    return np.linalg.solve(square, transposed @ wanted)[:, :, 0].T, aims
