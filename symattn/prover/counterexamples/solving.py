"""Exact solutions of equations, near an approximate one."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from flint import arb, fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.polynomials import Poly, factors
from symattn.kernel.terms import REAL, Term, bind, num, replace
from symattn.prover.budget import Search
from symattn.prover.bulk import small_normal
from symattn.prover.counterexamples.simplest import complexity, recognised
from symattn.prover.counterexamples.target import Assignment
from symattn.prover.engine.roots import roots
from symattn.prover.numeric import Values, midpoint, simple_near, tame, value_of
from symattn.prover.shapes import all_parts, linear_in, unknowns

_NEWTON_STEPS = 40
_NUDGE, _SETTLED = arb(2) ** -120, arb(2) ** -150
INTERVAL_DIGITS = (12, 40)


def zero_near(term: Term, x: Term, start: arb, search: Search) -> arb | None:
    """Newton's method on term/slope, which is as quick at a zero that only touches."""
    at, step, cost = start.mid(), arb(0), 1 + len(all_parts(term)) // 8
    for _ in range(_NEWTON_STEPS):
        search.tick(cost)
        h = _NUDGE * (1 + abs(at))
        below, here, above = (value_of(term, {x: (at + k * h).mid()}) for k in (-1, 0, 1))
        if below is None or here is None or above is None:  # outside the domain: go half back
            if step.is_zero():
                return None
            step /= 2
            at = (at + step).mid()
            continue
        if not (here > 0 or here < 0):
            return at
        slope, bend = (above - below) / (2 * h), (above - 2 * here + below) / h**2
        is_close = abs(here / slope) < 1e-2 * (1 + abs(at))
        step = (here / (slope - here * bend / slope if is_close else slope)).mid()
        if not step.is_finite() or not tame(at - step):
            return None
        step = step.min(4 + 4 * abs(at)).max(-4 - 4 * abs(at)).mid()
        at = (at - step).mid()
        if abs(step) < _SETTLED * (1 + abs(at)):
            return at if abs(here) < 1e-20 * (1 + abs(slope)) else None
    return None


def solution_near(term: Term, x: Term, start: arb, search: Search, digits: int) -> Term:
    """A zero of a term in x alone: in closed form, or else in an interval of so many digits."""
    poly = small_normal(term).top
    if linear := linear_in(poly, x):
        return small_normal(-linear[1].term / linear[0].term).term
    closed = _by_distance(roots(poly, x), {}, start)
    zero = zero_near(term, x, start, search)
    if zero is None and not closed:
        raise Unable("no zero was found")
    if zero is None:
        return closed[0]
    exact = [recognised(midpoint(zero), fmpq(1, 10**30)), *_by_distance(closed, {}, zero)[:1]]
    for value in sorted(filter(None, exact), key=complexity):
        if abs((value_of(value, {}) or arb(0)) - zero) < 1e-25 * (1 + abs(zero)):
            return value
    return _isolated(poly, x, zero, digits)


def _by_distance(candidates: Sequence[Term], values: Values, place: arb) -> list[Term]:
    found = {c: abs(v - place).mid() for c in candidates if (v := value_of(c, values)) is not None}
    return sorted(found, key=found.__getitem__)


def _isolated(poly: Poly, x: Term, zero: arb, digits: int) -> Term:
    centre = midpoint(zero)
    for places in (digits, digits + 3, digits + 10, digits + 30):
        unit = fmpq(1, 10**places)
        low = (centre / unit).floor() * unit
        for factor in factors(poly)[1]:
            root = bind("root", x, num(low), num(low + unit), factor.term)
            if x in factor.term.free and value_of(root, {}) is not None:
                return root
    raise Unable("the equation does not change sign at its solution")


class Landing:
    """Completes a point: some unknowns are solved from the equations, and the others are free."""

    def __init__(
        self, equations: Sequence[Term], near: Mapping[Term, fmpq], search: Search, digits: int
    ) -> None:
        self._search, self._digits = search, digits
        self._near = {x: arb(value) for x, value in near.items()}
        self._equations: list[Term] = []
        self.solved: list[Term] = []
        self.has_isolated = False  # whether a solution has needed an interval
        reduced: list[dict[Term, arb]] = []
        for equation in sorted(equations, key=lambda term: (len(unknowns(term)), term.order)):
            row = self._slopes(equation)
            least = 1e-7 * max((abs(slope).mid() for slope in row.values()), default=arb(0))
            for x, other in zip(self.solved, reduced, strict=True):
                if x in row:
                    share = row[x] / other[x]
                    row = {y: row.get(y, 0) - share * other.get(y, 0) for y in row | other}
            row = {x: slope for x, slope in row.items() if abs(slope) > least + 1e-30}
            if row:  # else it follows from the others, or only rounding can meet it
                self.solved.append(max(row, key=lambda x: _fitness(equation, x, near[x], row[x])))
                self._equations.append(equation)
                reduced.append(row)

    def _slopes(self, equation: Term) -> dict[Term, arb]:
        reals = [x for x in unknowns(equation) if x.op == REAL]
        self._search.tick(1 + len(reals) * len(all_parts(equation)) // 20)
        here = value_of(equation, dict(self._near))
        moved = {x: value_of(equation, self._near | {x: self._near[x] + _NUDGE}) for x in reals}
        if here is None:
            return {}
        return {x: ((v - here) / _NUDGE).mid() for x, v in moved.items() if v is not None}

    def __call__(self, free: Assignment) -> Assignment:
        free = {x: value for x, value in free.items() if x not in self.solved}
        pending = [replace(equation, free) for equation in self._equations]
        found: Assignment = {}
        while pending := [term for term in pending if small_normal(term).top.term.free]:
            self._search.tick(sum(2 + len(all_parts(term)) // 2 for term in pending))
            pending = sorted(
                (small_normal(term).top.term for term in pending), key=lambda t: len(t.free)
            )
            used, x, value = next(self._steps(pending), (None, None, None))
            if x is None or value is None:
                raise Unable("the equations cannot be solved one at a time")
            self.has_isolated |= value.op == "root"
            found = {y: replace(old, {x: value}) for y, old in found.items()} | {x: value}
            pending = [replace(term, {x: value}) for term in pending if term is not used]
        rest = {x: _rounded(self._near[x]) for x in self.solved if x not in found}
        return (
            free | rest | {x: small_normal(replace(value, rest)).term for x, value in found.items()}
        )

    def _steps(self, pending: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
        """Ways to solve one equation for one unknown. Linear ones come first, and add no roots."""
        pairs = [(term, x) for term in pending for x in unknowns(term)]
        for term, x in pairs:
            linear = linear_in(small_normal(term).top, x)
            if linear and abs(value_of(linear[0].term, dict(self._near)) or arb(0)) > 1e-12:
                yield term, x, -linear[1].term / linear[0].term
        for term, x in pairs:
            with suppress(Unable):
                if len(term.free) == 1:
                    yield term, x, solution_near(term, x, self._near[x], self._search, self._digits)
                closed = _by_distance(
                    roots(small_normal(term).top, x), dict(self._near), self._near[x]
                )
                yield from ((term, x, value) for value in closed[:1])


def _fitness(equation: Term, x: Term, value: fmpq, slope: arb) -> tuple[bool, bool, arb]:
    """An unknown is best solved for if its value is not simple already, and if that is easy."""
    is_linear = False
    with suppress(Unable):
        is_linear = linear_in(small_normal(equation).top, x) is not None
    return value.height_bits() > 24, is_linear, (abs(slope) * (abs(value) + fmpq(1, 100))).mid()


def _rounded(value: arb) -> Term:
    return num(simple_near(midpoint(value), fmpq(1, 10**9)))
