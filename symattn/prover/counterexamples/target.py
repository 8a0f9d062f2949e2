"""A claim written out in one layout, and the test of a candidate point against it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from flint import arb, ctx, fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, ZERO
from symattn.kernel.points import TRUE, Point, Value, constant, holds, written_out
from symattn.kernel.terms import INTEGER, Formula, Term, num
from symattn.prover.budget import Search
from symattn.prover.bulk import small_normal
from symattn.prover.counterexamples.cases import plain, with_conditions
from symattn.prover.counterexamples.layouts import MOST_WORK, Extent, Layout
from symattn.prover.numeric import Values, seen_signs, value_of
from symattn.prover.shapes import all_parts

Assignment = dict[Term, Term]  # a constant for each unknown
# Values for some unknowns, and what gives the others from them, as an equation does.
Proposal = tuple[Assignment, Callable[[Assignment], Assignment]]
VISIBLE = 1e-4  # a gap between two sides, relative to them, that shows in a few digits


def leaves(value: Value) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    else:
        for part in dict.fromkeys(value):
            yield from leaves(part)


def is_wanted(assumed: Formula, shown: Formula | None, point: Point) -> bool:
    """The kernel's word on whether the point meets the assumptions, and breaks what is shown."""
    with suppress(Unable):
        return holds(assumed, point) and not (shown is not None and holds(shown, point))
    return False


class Target:
    """Wants a point that satisfies the assumptions and, if `refuting`, breaks the claim."""

    def __init__(self, extent: Extent, layout: Layout, search: Search) -> None:
        self.layout, self.refuting, self._search = layout, bool(extent.shown), search
        self.work = extent.work(layout)
        if self.work > MOST_WORK:
            raise Unable("the claim is too long to write out at this size")
        if search.spent + self.work // 10 > search.limit:
            raise Unable("the claim is too long to write out in the steps that are left")
        search.tick(2 + self.work // 10)
        self._shape = {x: layout.generic(x) for x in extent.variables}
        entries = (entry for value in self._shape.values() for entry in leaves(value))
        self.variables = [entry for entry in entries if entry.free]
        self.rows = [list(leaves(row)) for value in self._shape.values() for row in _rows(value)]
        self._wholes = extent.wholes
        self._written: tuple[Formula, ...] = ()
        with suppress(Unable):  # then what is read depends on the values, and the kernel tests each
            self._written = tuple(written_out(whole, self._shape) for whole in self._wholes)
        self.assumed, self.shown = map(plain, self._written or (TRUE, TRUE))
        parts = all_parts(self.assumed) + all_parts(self.shown)
        self.is_slow = bool(_eigenvalues(parts)) or not self._written
        self.cost = 1 + len(parts) // 25  # in steps, for one test in balls without eigenvalues
        self._rejected: set[tuple[Term, ...]] = set()

    def point(self, assignment: Assignment) -> Point:
        def filled(value: Value) -> Value:
            if isinstance(value, Term):
                return assignment.get(value, value)
            parts = {part: filled(part) for part in dict.fromkeys(value)}
            return tuple(parts[part] for part in value)

        return {x: filled(value) for x, value in self._shape.items()}

    def patterns(self) -> Iterator[Assignment]:
        """All arrays at once as zeros, ones, uniform distributions, and rows of the identity."""
        entries = [
            (x, j == k, fmpq(1, len(row)))
            for value in self._shape.values()
            for j, row in enumerate(_rows(value))
            for k, x in enumerate(leaves(row))
        ]
        if entries:
            yield from ({x: num(n) for x, _, _ in entries} for n in (0, 1))
            yield {x: num(share) for x, _, share in entries}
            yield {x: num(int(is_diagonal)) for x, is_diagonal, _ in entries}

    @cached_property
    def _conditions(self) -> dict[Formula, list[Formula]]:
        parts = all_parts(self.assumed) + all_parts(self.shown)
        return {part: with_conditions(part) for part in parts if part.op == "fact"}

    def _may(self, formula: Formula, outcome: bool, values: Values) -> bool:
        """False only if ball arithmetic shows that the formula does not have this outcome."""
        if formula.op != "fact":
            combine = all if (formula.op == "and") == outcome else any
            return combine(self._may(part, outcome, values) for part in formula.args)
        if self.is_slow:
            self._search.tick(3 * _eigenvalues(all_parts(formula)))
        seen = ((seen_signs(value_of(f.term, values)), f.signs) for f in self._conditions[formula])
        if outcome:
            return all(signs & wanted for signs, wanted in seen)
        return any(signs == ANY or signs - wanted for signs, wanted in seen)

    def _looks_right(self, values: Values) -> bool:
        with ctx.workprec(48 if self.is_slow else ctx.prec):
            must_fail = self.refuting and bool(self._written)
            return self._may(self.assumed, True, values) and (
                not must_fail or self._may(self.shown, False, values)
            )

    def accepts(self, assignment: Assignment) -> bool:
        key = tuple(assignment[x] for x in self.variables)
        if key in self._rejected:
            return False
        self._search.tick(self.cost)
        values = values_of(assignment)
        if values is not None and self._looks_right(values):
            self._search.tick(3 * self.cost if self._written else self.work // 5)
            if not self._is_affordable(assignment):
                self._rejected.add(key)
                return False
            assumed, shown = self._written or self._wholes
            point = assignment if self._written else self.point(assignment)
            if is_wanted(assumed, shown if self.refuting else None, point):
                return True
        self._rejected.add(key)
        return False

    def _is_affordable(self, assignment: Assignment) -> bool:
        """What 64 bits do not decide, the kernel multiplies out."""
        with ctx.workprec(60):
            values = values_of(assignment) or {}
            facts = {f.term: None for facts in self._conditions.values() for f in facts}
            close = [term for term in facts if seen_signs(value_of(term, values)) == ANY]
        try:
            for term in close:
                self._search.tick(1 + 10 * _eigenvalues(all_parts(term)))
                if value := constant(written_out(term, assignment)):
                    small_normal(value, self._search.tick)
        except Unable:
            return False
        return True

    def is_faint(self, assignment: Assignment) -> bool:
        """Whether the claim fails only by a gap that does not show in the first digits."""
        values = values_of(assignment) or {}

        def clearly_fails(formula: Formula) -> bool:
            if formula.op != "fact":
                return (any if formula.op == "and" else all)(map(clearly_fails, formula.args))
            gap, sides = value_of(formula.term, values), magnitude(formula.term, values)
            if gap is None or 0 in seen_signs(gap):
                return seen_signs(gap) != ZERO or 0 not in formula.signs
            return not seen_signs(gap) & formula.signs and not abs(gap) < VISIBLE * sides

        self._search.tick(self.cost)
        with ctx.workprec(48 if self.is_slow else ctx.prec):
            return self.refuting and bool(self._written) and not clearly_fails(self.shown)


Found = tuple[Target, Proposal]


def first_accepted(target: Target, proposals: Iterable[Proposal]) -> Found | None:
    for free, complete in proposals:
        with suppress(Unable):
            if target.accepts(complete(free)):
                return target, (free, complete)
    return None


def _eigenvalues(parts: Iterable[Term]) -> int:
    """How many entries their matrices have."""
    return sum(len(part.args) for part in parts if part.op == "eigenvalue")


def _rows(value: Value) -> list[tuple[Value, ...]]:
    if isinstance(value, Term):
        return []
    return [row for row in dict.fromkeys(value) if isinstance(row, tuple)] or [value]


def values_of(assignment: Assignment) -> Values | None:
    """None unless each is a defined constant of its unknown's kind."""
    values: Values = {}
    for x, term in assignment.items():
        if term.op == "num":
            value = arb(term.number) if x.op != INTEGER or term.number.q == 1 else None
        else:
            value = value_of(term, {}) if x.op != INTEGER and _is_defined(term) else None
        if value is None:
            return None
        values[x] = value
    return values


def _is_defined(term: Term) -> bool:
    with suppress(Unable):
        return not term.free and constant(term) is not None
    return False


def magnitude(difference: Term, values: Values) -> arb:
    """The sizes of the two sides of a comparison, added."""
    sides = difference.args if difference.op == "add" else (difference,)
    return sum((abs(value_of(side, values) or arb(0)) for side in sides), arb(0))
