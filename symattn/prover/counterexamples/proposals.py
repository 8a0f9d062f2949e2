"""Proposing points of one size, from the simplest to the most contrived."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from flint import arb

from symattn.kernel.claims import NONZERO, ZERO, Fact
from symattn.kernel.normal import normal
from symattn.kernel.points import Point
from symattn.kernel.smt import Problem
from symattn.kernel.terms import REAL, RuleError, Term, num, replace
from symattn.prover.numeric import Values, midpoint, seen_signs, value_of
from symattn.prover.engine import steps
from symattn.prover.engine.budget import Search
from symattn.prover.engine.context import Context
from symattn.prover.engine.roots import landmarks, roots, slope_of
from symattn.prover.engine.samples import Sample, Sampler, at_a_corner, draw, far_out
from symattn.prover.shapes import transcendental_in, unknowns
from symattn.prover.tactics.leaves import constant_bounds
from symattn.prover.counterexamples.descent import Objective, descend
from symattn.prover.counterexamples.equations import solved_cases
from symattn.prover.counterexamples.simplest import grid, roundings, shrink
from symattn.prover.counterexamples.target import Assignment, Target
from symattn.prover.counterexamples.z3_models import points_from_z3

SHRINKING_SECONDS = 1.0
Proposal = tuple[Assignment, Context | None]  # the context's equations give the other entries
_Way = Callable[[Context, Fact, int], Iterator[Proposal]]


class Proposals:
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
        search.allow(SHRINKING_SECONDS)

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
        bases = list(islice(solved_cases(self._base), 4 + 4 * level))
        if not self._target.refuting:
            for base in bases:
                yield from self._sampled(base, level)
            yield from self._from_z3(self._base, level)
        for way, contexts in self._plan(self._base, bases):
            for failure in self._target.failures:
                for context in contexts:
                    with suppress(RuleError):
                        yield from way(context, failure, level)

    def _plan(self, unsolved: Context, cases: list[Context]) -> list[tuple[_Way, list[Context]]]:
        """The ways to break the claim in order, each with the contexts to try it in."""
        target = self._target
        facts = target.assumed + target.failures
        algebraic = not target.rows and not any(transcendental_in(f.term) for f in facts)
        # z3 finds a point of contact at once, where sampling would use up the time.
        z3_first = [unsolved] if algebraic else []
        # An equation solved alone can leave roots, where it and a second one together leave none.
        with_unsolved = [*cases, unsolved] if cases and unsolved not in cases else cases
        return [
            (self._from_the_grid, [unsolved] if target.rows else []),
            (self._by_z3, z3_first),
            (self._where_it_fails, with_unsolved),
            (self._by_descent, cases),
            (self._on_the_edge, cases),
            (self._by_z3, [case for case in cases if case not in z3_first]),
        ]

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
            for context in islice(solved_cases(base.case(failure.term, ZERO)), 6):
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
        facts = list(context.known.values())
        if context.absurd or not facts:
            return
        problem = Problem(t.fact for t in [*facts, *constant_bounds(context, facts)])
        seconds = min(0.1 * 3**level, self._search.seconds_left)
        yield from ((point, context) for point in points_from_z3(problem, seconds))


def _in_free_terms(term: Term, context: Context) -> Term:
    for old, (new, _) in context.rewrites.items():
        term = replace(term, {old: new}) if old.op == REAL else term
    return term
