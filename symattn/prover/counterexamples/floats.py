"""Core formulas at many points at once, in floats. They propose points, and decide nothing.

The last axis of each array runs over the points, and each bound variable has an axis before it. A
value comes with a first-order bound on its error, or a search would home in on rounding.
"""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, FUNCTIONS, NONZERO, ZERO, is_integer
from symattn.kernel.terms import INTEGER, Formula, Signs, Term, ends, num, opened, variable
from symattn.prover.counterexamples.cases import worked_out
from symattn.prover.counterexamples.layouts import RANGES
from symattn.prover.in_floats import in_floats

Array = NDArray[Any]
EPS, TINY, HUGE = 2.0**-52, 1e-290, 1e100
EQUAL, AT_LEAST, ABOVE = range(3)  # what a row asks of its value, against 0
BY_SIDES, ABSOLUTE, _ = SCALES = range(3)  # what a gap is measured against; the last is its error
_MOST_ELEMENTS = 2_000_000
# A cheap bound on a function's slope, from the argument and the value. Others are differenced.
_SLOPES: dict[str, Callable[[Array, Array], Any]] = {
    "exp": lambda x, y: y,
    "log": lambda x, y: 1 / x,
    "abs": lambda x, y: 1.0,
    "floor": lambda x, y: 0.0,
    "sin": lambda x, y: 1.0,
    "cos": lambda x, y: np.minimum(np.abs(x), 1),
    "asin": lambda x, y: (1 - x * x + EPS) ** -0.5,
    "erf": lambda x, y: 2 * np.exp(-x * x),
}


class Estimate(NamedTuple):
    value: Array  # NaN where it is undefined, or after an overflow
    error: Array


class Row(NamedTuple):
    """One condition. Its slack is negative where it is unmet."""

    value: Array
    kind: Array
    slack: Array


class Binders:
    """Binders opened at one variable for each axis and range, so that equal parts are shared."""

    def __init__(self) -> None:
        self.axes: dict[Term, int] = {}
        self._variables: dict[tuple[Term, Term, int], Term] = {}
        self._opened: dict[tuple[Term, int], tuple[Term, list[Term]]] = {}

    def entered(self, binder: Term, avoid: int) -> tuple[Term, list[Term]]:
        if (binder, avoid) not in self._opened:
            taken = {avoid, *(self.axes[x] for x in binder.free if x in self.axes)}
            axis = next(axis for axis in range(-2, -60, -1) if axis not in taken)
            new = variable(f"#axis{len(self._variables)}", INTEGER)
            j = self._variables.setdefault((*ends(binder), axis), new)
            self.axes[j] = axis
            first = 1 if binder.op == "vector" else 2
            parts = [opened(binder, j, n) for n in range(first, len(binder.args))]
            self._opened[binder, avoid] = j, parts
        return self._opened[binder, avoid]


class Batch:
    """`runs` gives, for a size, the lengths of the runs of equal entries that an array's rows are.

    If `weighted`, a bound variable visits each run once, and an index is the number of a run.
    """

    def __init__(
        self,
        binders: Binders,
        values: Mapping[Term, Array],
        runs: Mapping[Term, Array],
        weighted: bool,
        noise: float,
    ) -> None:
        self._binders, self._values, self._runs = binders, values, runs
        self._weighted, self._noise = weighted, noise
        self._points = np.arange(max((v.shape[-1] for v in values.values()), default=1))
        self._known: dict[Term, Estimate] = {}
        self._outside = np.zeros(len(self._points), dtype=bool)  # certainly, of some domain
        self.elements = 0

    @property
    def steps(self) -> int:
        return 2 + len(self._known) // 6 + self.elements // 7000

    def estimate(self, term: Term) -> Estimate:
        if term not in self._known:
            self._known[term] = found = self._apply(term)
            self.elements += found.value.size
        return self._known[term]

    def _apply(self, term: Term) -> Estimate:
        match term.op:
            case "num" | "pi":
                value = np.array([math.pi if term.op == "pi" else _float(term)])
                return Estimate(value, np.abs(value) * (0 if is_integer(term) else EPS))
            case "entry":
                return self._entry(term)
            case "diff":
                return self.estimate(worked_out(term))
            case "top":
                return self._top(term.args[0])
            case op if op in RANGES:
                return self._gathered(term)
            case _ if term in self._values:
                value = self._values[term]
                return Estimate(value, np.abs(value) * (0 if is_integer(term) else self._noise))
        return self._combined(term, [self.estimate(arg) for arg in term.args])

    def _combined(self, term: Term, args: list[Estimate]) -> Estimate:
        (x, dx), *others = args
        match term.op:
            case "add":
                for y, dy in others:
                    x = x + y
                    dx = dx + dy + EPS * np.abs(x)
                return Estimate(x, dx)
            case "mul":
                for y, dy in others:
                    dx, x = np.abs(x) * dy + (np.abs(y) + dy) * dx, x * y
                return Estimate(x, dx + EPS * len(args) * np.abs(x))
            case "given":
                return Estimate(reduce(lambda a, b: a + 0 * b.value, others, x), dx)
            case "if":
                chosen = _has_sign(x, term.signs)
                value, error = (np.where(chosen, a, b) for a, b in zip(*others, strict=True))
                return Estimate(value + 0 * x, error)
            case "pow":
                return self._power(args[0], Estimate(np.array([_float(term)]), np.zeros(1)))
            case "power":
                return self._power(*args)
            case name if name in FUNCTIONS:
                function = in_floats(name)
                if name in ("log", "asin"):
                    self._note_outside(x + dx <= 0 if name == "log" else np.abs(x) - dx > 1)
                y = function(x)
                moved = _SLOPES[name](x, y) * dx if name in _SLOPES else function(x + 2 * dx) - y
                return Estimate(y, np.abs(moved) + EPS * np.abs(y) + TINY * (name == "exp"))
        raise Unable(f"{term.op} has no value in floats")

    def _power(self, base: Estimate, exponent: Estimate) -> Estimate:
        (x, dx), (y, dy) = base, exponent
        if y.size == 1 and y.item() == 2:
            return Estimate(x * x, (2 * np.abs(x) + dx) * dx + EPS * x * x + TINY * (x != 0))
        self._note_outside(((x + dx < 0) & (y % 1 != 0)) | ((x == 0) & (dx == 0) & (y < 0)))
        size = np.abs(x)
        value = np.where((size > 0) | (y >= 0), x**y + 0 * x, np.nan)
        # Not by the slope, which is infinite for a root of 0.
        moved = np.maximum(size + np.where(y < 0, -dx, dx), 0) ** y
        error = np.abs(moved - np.abs(value)) + (2 * EPS * np.abs(value) + TINY) * (size > 0)
        if dy.any():
            error = error + np.abs(value * np.log(size + TINY)) * dy
        return Estimate(value + 0 * y, error + np.abs(value * y) * dx / (size + dx + TINY))

    def _note_outside(self, outside: Array) -> None:
        self._outside |= outside.reshape(-1, outside.shape[-1]).any(axis=0)

    def _entry(self, term: Term) -> Estimate:
        array, places = self._values[term.args[0]], []
        for n, (size, subscript) in enumerate(zip(term.args[0].shape, term.args[1:], strict=True)):
            j = self.estimate(subscript).value
            if size in self._runs and not self._weighted:
                j = sum((j >= end for end in np.cumsum(self._runs[size], axis=0)[:-1]), 0 * j)
            places.append(np.fmin(np.fmax(j, 0), array.shape[n] - 1).astype(int))
        value = array[(*places, self._points)]
        return Estimate(value, np.abs(value) * self._noise)

    def _entered(self, binder: Term, avoid: int = 0) -> tuple[int, Array, list[Term]]:
        """The binder's axis, how often each place on it counts, and its parts."""
        j, parts = self._binders.entered(binder, avoid)
        axis, (low, high) = self._binders.axes[j], ends(binder)
        ones = (1,) * (-2 - axis)
        if self._weighted and high in self._runs:
            runs = self._runs[high]
            places, counts = np.arange(len(runs), dtype=float), runs.reshape(len(runs), *ones, -1)
            places = places.reshape(-1, *ones, 1)
        else:
            first, last = self.estimate(low).value, self.estimate(high).value
            outer = math.prod(
                self._known[x].value.size for x in binder.free & self._binders.axes.keys()
            )
            length = max(1.0, last.max() - first.min())
            if not length * outer * len(self._points) <= _MOST_ELEMENTS:
                raise Unable("a range is too long for a batch")
            places = (first.min() + np.arange(length)).reshape(-1, *ones, 1)
            counts = (places >= first) & (places < last)
        self._known[j] = Estimate(places, np.zeros(1))
        return axis, counts, parts

    def _gathered(self, binder: Term) -> Estimate:
        axis, counts, parts = self._entered(binder)
        x, dx = self.estimate(parts[-1])
        reached = counts > 0

        def along(how: Any, values: Array, neutral: float) -> Array:
            self.elements += values.size
            found: Array = how(np.where(reached, values, neutral), axis=axis, keepdims=True)
            return found

        if binder.op == "sum":
            return Estimate(
                along(np.sum, x * counts, 0), along(np.sum, (dx + 2 * EPS * np.abs(x)) * counts, 0)
            )
        if binder.op == "prod":
            value = along(np.prod, x**counts, 1)
            spread = along(np.prod, (np.abs(x) * (1 + 2 * EPS) + dx) ** counts, 1)
            return Estimate(value, spread - np.abs(value) + TINY)
        test = self.estimate(parts[0]).value
        reached = reached & ~(test <= 0)
        value = along(np.max, x + 0 * test, -np.inf)
        self._note_outside(value == -np.inf)
        return Estimate(np.where(value > -np.inf, value, np.nan), along(np.max, dx, 0))

    def _top(self, matrix: Term) -> Estimate:
        down, inside, (row,) = self._entered(matrix)
        across, beside, (entry,) = self._entered(row, avoid=down)
        x, dx = self.estimate(entry)
        mask = inside & beside
        x, dx, mask = (
            np.moveaxis(a, (down, across), (-2, -1)) for a in np.broadcast_arrays(x, dx, mask)
        )
        size = np.where(mask, np.abs(x), 0).sum(axis=(-2, -1))
        is_finite = np.isfinite(size)
        # A row beyond a point's own size must not hold the greatest eigenvalue.
        padding = -np.eye(x.shape[-1]) * size[..., None, None]
        square = np.where(is_finite[..., None, None], np.where(mask, x, padding), 0)
        value = np.linalg.eigvalsh((square + square.swapaxes(-1, -2)) / 2)[..., -1]
        self.elements += 12 * square.size
        error = np.where(mask, dx, 0).sum(axis=(-2, -1)) + 8 * EPS * size
        found = np.where(is_finite, value, np.nan), error
        return Estimate(*(np.expand_dims(part, (down, across)) for part in found))

    # Assumptions.

    def rows(self, formula: Formula) -> Row:
        """The conditions that all must hold, one to a row, with a column for each point."""
        width, tables = len(self._points), []
        for row in self._rows(formula):
            parts = np.broadcast_arrays(*row, self._points)[:3]
            tables.append([part.reshape(-1, width) for part in parts])
        return Row(*map(np.concatenate, zip(*tables, strict=True)))

    def _rows(self, formula: Formula) -> list[Row]:
        if formula.op == "and":
            return [row for part in formula.args for row in self._rows(part)]
        if formula.op != "all":
            return [self._deciding(formula, is_guard=False)]
        _, counts, (body,) = self._entered(formula)
        return [_chosen(counts > 0, row, _settled(True)) for row in self._rows(body)]

    def _deciding(self, formula: Formula, is_guard: bool) -> Row:
        """The worst of the conditions that all must hold, or the best of some alternatives."""
        is_best = formula.op in ("or", "any")
        if formula.op == "fact":
            row = self._row(formula)
            if is_guard and is_integer(formula.term):  # no small move changes it
                return _chosen(row.slack >= 0, _settled(True), _settled(False))
            return row
        if formula.op in ("and", "or"):
            rows = [self._deciding(part, is_guard or is_best) for part in formula.args]
            return reduce(lambda a, b: _chosen((a.slack >= b.slack) == is_best, a, b), rows)
        axis, counts, (body,) = self._entered(formula)
        row = _chosen(counts > 0, self._deciding(body, is_guard), _settled(not is_best))
        row = Row(*np.broadcast_arrays(*row))
        place = (np.argmax if is_best else np.argmin)(row.slack, axis=axis, keepdims=True)
        return Row(*(np.take_along_axis(part, place, axis) for part in row))

    def _row(self, fact: Formula) -> Row:
        x, dx = self.estimate(fact.term)
        x = _oriented(x, fact.signs)
        kind = EQUAL if fact.signs == ZERO else AT_LEAST if 0 in fact.signs else ABOVE
        slack = x - dx - TINY if kind == ABOVE else (-np.abs(x) if kind == EQUAL else x) + dx / 20
        return Row(x, np.array([kind]), np.where(np.isfinite(slack), slack, -HUGE))

    # What is to be shown.

    def safety(self, formula: Formula, scales: Array) -> Array:
        """How far from failing the formula is at each point. Below 0, rounding is not the cause."""
        return np.broadcast_to(self._safety(formula, scales, False).reshape(-1), self._points.shape)

    def _safety(self, formula: Formula, scales: Array, is_guard: bool) -> Array:
        is_best = formula.op in ("or", "any")
        if formula.op in ("and", "or"):
            parts = [self._safety(part, scales, is_guard or is_best) for part in formula.args]
            return reduce(np.maximum if is_best else np.minimum, parts)
        if formula.op != "fact":
            axis, counts, (body,) = self._entered(formula)
            each = np.where(
                counts > 0, self._safety(body, scales, is_guard), -HUGE if is_best else HUGE
            )
            found: Array = (np.max if is_best else np.min)(each, axis=axis, keepdims=True)
            return found
        x, dx = self.estimate(formula.term)
        if is_guard and is_integer(formula.term):
            return np.where(_has_sign(x, formula.signs), HUGE, -HUGE)
        gap = -np.abs(x) if formula.signs == ZERO else _oriented(x, formula.signs)
        mass, sides = dx / (EPS + self._noise), _sides(formula.term)
        both = sum(np.abs(self.estimate(side).value) for side in sides) if sides else mass
        gap = (gap + 3 * dx) / (np.choose(scales, [both, np.ones(1), mass]) + TINY)
        return np.where(np.isfinite(gap), gap, np.where(self._outside & np.isnan(x), -1, HUGE))


def _sides(difference: Term) -> list[Term]:
    """What is weighed against what. Against 0, that is the parts of the other side."""
    parts = [part for part in difference.args if part is not num(0) and difference.op == "add"]
    return _sides(parts[0]) if len(parts) == 1 else parts


def _float(term: Term) -> float:
    try:
        return int(term.number.p) / int(term.number.q)
    except OverflowError:
        raise Unable("a number is too large for floats") from None


def _has_sign(x: Array, signs: Signs) -> Array:
    return np.isin(np.sign(x), sorted(signs))


def _oriented(x: Array, signs: Signs) -> Array:
    """Larger is better, but for an equation."""
    if signs == ANY:
        return np.where(np.isnan(x), x, 1)
    return np.abs(x) if signs == NONZERO else -x if -1 in signs else x


def _settled(is_met: bool) -> Row:
    slack = np.array([HUGE if is_met else -HUGE])
    return Row(slack, np.array([AT_LEAST]), slack)


def _chosen(test: Array, then: Row, otherwise: Row) -> Row:
    return Row(*(np.where(test, a, b) for a, b in zip(then, otherwise, strict=True)))
