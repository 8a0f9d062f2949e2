"""Proposing points, from the simplest to the most contrived."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from flint import arb, fmpq, fmpz

from symattn.kernel.claims import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, ZERO, Claim, Fact
from symattn.kernel.normal import normal
from symattn.kernel.points import Point
from symattn.kernel.polynomials import Poly, factors, rational
from symattn.kernel.signs import times
from symattn.kernel.smt import Problem
from symattn.kernel.terms import REAL, SEQUENCE, RuleError, Term, num, replace
from symattn.prover.numeric import Values, midpoint, seen_signs, value_of
from symattn.prover.search import steps
from symattn.prover.search.budget import OutOfTime, Search
from symattn.prover.search.context import Context
from symattn.prover.search.roots import landmarks, roots, slope_of
from symattn.prover.search.samples import Sample, Sampler, at_a_corner, draw, far_out
from symattn.prover.shapes import linear_in, parts_named, unknowns
from symattn.prover.tactics.leaves import constant_bounds
from symattn.prover.witnesses.descent import Objective, descend
from symattn.prover.witnesses.simplest import grid, roundings, shrink
from symattn.prover.witnesses.target import Assignment, Target

_SIZES = ((1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 3), (3, 2), (3, 3), (4, 4))
_SHRINKING_SECONDS = 1.0


class Hunt:
    """The search for one point. Each call of `find` may try harder than the one before."""

    def __init__(self, claim: Claim, search: Search, refuting: bool) -> None:
        self._claim, self._search, self._refuting = claim, search, refuting
        sorts = {x.sort for x in claim.variables}
        sizes = [(d if sorts - {REAL} else 1, n if SEQUENCE in sorts else 1) for d, n in _SIZES]
        self._sizes = list(dict.fromkeys(sizes))
        self._hunts: dict[tuple[int, int], _AtOneSize] = {}

    def find(self, level: int, seconds: float) -> Point | None:
        end = time.monotonic() + seconds
        sizes = self._sizes if level else [size for size in self._sizes if size[0] < 4]
        plan = [(size, _AtOneSize.simple) for size in sizes]
        plan += [(size, _AtOneSize.contrived) for size in sizes[: 2 + 3 * level]]
        for n, (size, way) in enumerate(plan):
            # No size may use up the time of those after it, as it may hold no point at all.
            share = min(1, 2 / (len(plan) - n)) if len(sizes) > 1 else 1
            self._search.allow(share * (end - time.monotonic()))
            if (found := self._first(size, way, level)) is not None:
                self._search.allow(_SHRINKING_SECONDS / 2)
                smaller = sizes[: sizes.index(size)] if way is _AtOneSize.simple else []
                harder = (self._first(other, _AtOneSize.contrived, 0) for other in smaller)
                return next(filter(None, harder), found)
        return None

    def _first(self, size: tuple[int, int], way: "Way", level: int) -> Point | None:
        with suppress(RuleError, OutOfTime):
            self._search.tick()
            if size not in self._hunts:
                self._hunts[size] = _AtOneSize(
                    Target(self._claim, *size, self._refuting), self._search
                )
            hunt = self._hunts[size]
            for free, context in way(hunt, level):
                self._search.tick()
                if hunt.accepts(free, context):
                    return hunt.simplest(free, context)
        return None


Proposal = tuple[Assignment, Context | None]  # the context's equations give the other entries


class _AtOneSize:
    def __init__(self, target: Target, search: Search) -> None:
        self._target, self._search = target, search
        self._base: Context | None = None

    def _completed(self, free: Assignment, context: Context | None) -> Assignment:
        values = {x: free.get(x, num(0)) for x in self._target.variables}
        for x, (value, _) in reversed(context.rewrites.items()) if context else ():
            if x in values:
                values[x] = replace(value, values)
                # Only a defined constant may be simplified, and the kernel checks the result.
                values[x] = normal(values[x]).term
        return values

    def accepts(self, free: Assignment, context: Context | None) -> bool:
        with suppress(RuleError):
            return self._target.accepts(self._completed(free, context))
        return False

    def simplest(self, free: Assignment, context: Context | None) -> Point:
        search = self._search
        search.allow(_SHRINKING_SECONDS)

        def acceptable(solved: Context | None) -> Callable[[Assignment], bool]:
            return lambda candidate: search.seconds_left > 0 and self.accepts(candidate, solved)

        if context and context.rewrites:
            shrink(free, acceptable(context))
        best = self._completed(free, context)
        shrink(best, acceptable(None))
        return self._target.point(best)

    def simple(self, level: int) -> Iterator[Proposal]:
        return ((point, None) for point in self._grid(level))

    def _grid(self, level: int) -> Iterator[Assignment]:
        target = self._target
        return islice(grid(target.variables, self._search.rng, target.rows), 40 * 4**level)

    def contrived(self, level: int) -> Iterator[Proposal]:
        if self._base is None:
            base = Context(self._search)
            for fact in self._target.assumed:
                base.add(steps.assume(fact.term, fact.signs))
            self._base = base
        bases = list(islice(_solved(self._base), 4 + 4 * level))
        if not self._target.refuting:
            for base in bases:
                yield from self._sampled(base, level)
            yield from self._from_z3(self._base, level)
        for failure in self._target.failures if self._target.rows else ():
            with suppress(RuleError):
                yield from self._from_the_grid(self._base, failure, level)
        for way in (self._where_it_fails, self._by_descent, self._on_the_edge, self._by_z3):
            for failure in self._target.failures:
                for base in bases:
                    with suppress(RuleError):
                        yield from way(base, failure, level)

    def _sampler(self, context: Context) -> Sampler:
        facts = [(p, t.fact.signs) for p, t in context.known.items() if t.fact.signs != ZERO]
        return Sampler(self._search.rng, facts)

    def _samples(self, context: Context, wanted: int, tries: int) -> list[Sample]:
        found: list[Sample] = []
        sampler = self._sampler(context)
        for style in (at_a_corner, draw, far_out):
            self._search.tick()
            sampler.more(found, len(found) + wanted, tries, style)
        return found

    def _free(self, context: Context) -> list[Term]:
        return [x for x in self._target.variables if x not in context.rewrites]

    def _near(self, sample: Sample, context: Context) -> Iterator[Proposal]:
        values = {x: midpoint(sample.value(x) or arb(0)) for x in self._free(context)}
        return ((point, context) for point in roundings(values))

    def _sampled(self, context: Context, level: int) -> Iterator[Proposal]:
        if context.absurd is None:
            if context.rewrites:
                for point in islice(grid(self._free(context), self._search.rng), 12):
                    yield point, context
            for sample in self._samples(context, 1 + level, 30 * 4**level):
                yield from self._near(sample, context)

    def _where_it_fails(self, base: Context, failure: Fact, level: int) -> Iterator[Proposal]:
        if failure.signs & NONZERO:
            yield from self._sampled(base.case(failure.term, failure.signs & NONZERO), level)
        if 0 in failure.signs:
            for context in islice(_solved(base.case(failure.term, ZERO)), 6):
                yield from self._sampled(context, level)

    def _on_the_edge(self, base: Context, failure: Fact, level: int) -> Iterator[Proposal]:
        """Pin one unknown to an end of its range or a critical point, which may be irrational."""
        term = normal(_in_free_terms(failure.term, base))
        for x in unknowns(term.term) if level and len(unknowns(term.term)) <= 4 else ():
            places = [root for poly in base.known for root in roots(poly, x)]
            places += landmarks(term.term, x)
            with suppress(RuleError):
                places += roots(slope_of(term.term, x).top, x)
            for place in dict.fromkeys(places):
                with suppress(RuleError):
                    pinned = base.case(x - place, ZERO)
                    yield from self._sampled(pinned.case(failure.term, failure.signs), 0)

    def _from_the_grid(self, base: Context, failure: Fact, level: int) -> Iterator[Proposal]:
        """Random vectors seldom meet assumptions on norms and angles, so descend from axes."""
        starts = [{x: arb(point[x].data) for x in self._free(base)} for point in self._grid(level)]
        return self._descents(base, failure, starts, level)

    def _by_descent(self, base: Context, failure: Fact, level: int) -> Iterator[Proposal]:
        if failure.signs != NONZERO and not base.case(failure.term, failure.signs).absurd:
            samples, free = self._samples(base, 20 * 3**level, 40 * 3**level), self._free(base)
            starts = [{x: (s.value(x) or arb(0)).mid() for x in free} for s in samples]
            yield from self._descents(base, failure, starts, level)

    def _descents(
        self, base: Context, failure: Fact, starts: list[Values], level: int
    ) -> Iterator[Proposal]:
        for relative in (True, False) if failure.signs != NONZERO else ():
            objective = self._objective(base, failure, relative)
            scored = [
                (v.mid(), n) for n, s in enumerate(starts) if (v := objective(dict(s))) is not None
            ]
            best = [n for _, n in sorted(scored)[: 1 + level]]
            for n in best + [n for _, n in scored[: 1 + 2 * level]]:
                end = descend(objective, starts[n], 12 * 4 ** min(level, 2), self._search)
                lowest = objective(dict(end))
                if lowest is not None and (lowest < 0 or (0 in failure.signs and lowest < 1e-6)):
                    yield from self._near(Sample(self._search.rng, end), base)

    def _objective(self, base: Context, failure: Fact, relative: bool) -> Objective:
        """How far the claim is from failing; below zero where it does fail."""
        term = _in_free_terms(failure.term, base)
        sides = [_in_free_terms(s, base) for s in self._target.sides.get(failure.term, ())]
        constraints = base.sampler.constraints

        def objective(values: Values) -> arb | None:
            for poly, signs in constraints:
                slack = value_of(poly.term, values)
                if slack is None or not seen_signs(slack) & signs:
                    return None
            if (value := value_of(term, values)) is None:
                return None
            gap = abs(value) if failure.signs == ZERO else -value if 1 in failure.signs else value
            if relative and sides:
                gap /= sum((abs(value_of(side, values) or arb(0)) for side in sides), arb(0))
            return gap if gap.is_finite() and gap.rel_accuracy_bits() > 20 else None

        return objective

    def _by_z3(self, base: Context, failure: Fact, level: int) -> Iterator[Proposal]:
        if level:
            yield from self._from_z3(base.case(failure.term, failure.signs), level)

    def _from_z3(self, context: Context, level: int) -> Iterator[Proposal]:
        """z3 treats exp and log as unknowns, so its model is only a place to look."""
        facts = list(context.known.values())
        if context.absurd or not facts:
            return
        problem = Problem(t.fact for t in [*facts, *constant_bounds(context, facts)])
        solver = problem.solver(min(0.1 * 3**level, self._search.seconds_left))
        if str(solver.check()) != "sat":
            return
        model = solver.model()
        found = {str(name): model[name] for name in model.decls() if name.arity() == 0}
        values: dict[Term, fmpq] = {}
        for (atom, unit), name in problem.names.items():
            if (value := found.get(name.strip("|"))) is not None:
                near = _rational(value)
                if atom.op == REAL:
                    values[atom] = near
                elif atom.op == "exp" and atom.args[0].op == REAL and near > 0:
                    values.setdefault(atom.args[0], midpoint(arb(near).log()) / rational(unit))
        yield {x: num(value) for x, value in values.items()}, context
        yield from ((point, context) for point in roundings(values))


def _rational(value: Any) -> fmpq:
    near = value.approx(60) if hasattr(value, "approx") else value
    return fmpq(fmpz(near.numerator().as_string()), fmpz(near.denominator().as_string()))


def _in_free_terms(term: Term, context: Context) -> Term:
    for old, (new, _) in context.rewrites.items():
        term = replace(term, {old: new}) if old.op == REAL else term
    return term


def _caps(context: Context, poly: Poly, fold: Term) -> bool:
    """Whether the fact bounds an abs from above, which the context has already written out."""
    if (linear := linear_in(poly, fold)) is None:
        return False
    return times(context.signs(linear[0]).fact.signs, context.known[poly].fact.signs) <= NONPOSITIVE


def _solved(context: Context, depth: int = 3) -> Iterator[Context]:
    """Cases of the context with its equations solved in closed form, and its gaps split apart."""
    equation = next((p for p, t in context.known.items() if t.fact.signs == ZERO), None)
    if context.absurd:
        return
    folds = [part for poly in context.known for part in parts_named(poly.term, "abs")]
    needed = [p for p in folds if not any(_caps(context, poly, p) for poly in context.known)]
    if needed and depth and equation is None:
        inside = min(needed, key=lambda part: part.size).args[0]
        for signs in (NONNEGATIVE, NEGATIVE):
            yield from _solved(context.case(inside, signs), depth - 1)
        return
    options = [
        x - root
        for factor in (factors(equation)[1] if equation and depth else ())
        for x in unknowns(factor.term)
        for root in roots(factor, x)
    ]
    for option in sorted(options, key=lambda option: option.size):
        with suppress(RuleError):
            yield from _solved(context.case(option, ZERO), depth - 1)
    yield context


Way = Callable[[_AtOneSize, int], Iterator[Proposal]]
