"""Proposing points in one layout, in ball arithmetic, from the simplest to the most contrived."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from flint import arb

from symattn.kernel.derivatives import derivative
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NONZERO, ZERO
from symattn.kernel.smt import Problem
from symattn.kernel.terms import REAL, Formula, Term, num, replace
from symattn.prover.budget import Search
from symattn.prover.bulk import small_normal
from symattn.prover.counterexamples.cases import Facts, ways_to_fail, ways_to_hold
from symattn.prover.counterexamples.descent import Objective, descend
from symattn.prover.counterexamples.equations import solved_cases
from symattn.prover.counterexamples.simplest import grid, roundings
from symattn.prover.counterexamples.solving import INTERVAL_DIGITS, solution_near
from symattn.prover.counterexamples.target import Assignment, Proposal, Target, magnitude
from symattn.prover.counterexamples.z3_models import points_from_z3
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.roots import landmarks, roots
from symattn.prover.engine.samples import Sample, Sampler, at_a_corner, draw, far_out
from symattn.prover.numeric import Values, midpoint, seen_signs, value_of
from symattn.prover.shapes import transcendental_in, unknowns
from symattn.prover.tactics.witnesses.facts import constant_bounds

_Way = Callable[[Context, Formula, int], Iterator[Proposal]]
_Z3_WORK_A_STEP = 200


class Proposals:
    def __init__(self, target: Target, search: Search) -> None:
        self.target, self._search = target, search
        self._bases: dict[Facts, Context] = {}

    def _completed(self, context: Context, free: Assignment) -> Assignment:
        values = {x: free.get(x, num(0)) for x in self.target.variables}
        for x, (value, _) in reversed(context.rewrites.items()):
            if x in values:
                self._search.tick(1 + value.size // 10)
                # Only a defined constant may be simplified, and the kernel checks the result.
                values[x] = small_normal(replace(value, values), self._search.tick).term
        return values

    def _proposal(self, free: Assignment, context: Context) -> Proposal:
        return free, partial(self._completed, context)

    def simple(self, level: int) -> Iterator[Proposal]:
        target, rng = self.target, self._search.rng
        patterns = list(target.patterns()) if level or not target.refuting else []
        others = [x for x in target.variables if patterns and x not in patterns[0]]
        for point in islice(grid(others, rng), 4 + 28 * min(level, 1)):
            yield from ((pattern | point, dict) for pattern in patterns)
        for point in islice(grid(target.variables, rng, target.rows), 40 * 4**level):
            yield point, dict

    def contrived(self, level: int) -> Iterator[Proposal]:
        """Each way for the assumptions to hold, with each way for the claim to fail."""
        if self.target.is_slow:
            return
        failures: dict[Facts, list[Formula]] = {} if self.target.refuting else {(): []}
        for way in ways_to_fail(self.target.shown):
            failures.setdefault(way[:-1], []).append(way[-1])
        for assumed in ways_to_hold(self.target.assumed):
            for others, group in failures.items():
                with suppress(Unable):
                    yield from self._within(assumed + others, group, level)

    def _within(self, facts: Facts, failures: list[Formula], level: int) -> Iterator[Proposal]:
        if facts not in self._bases:
            context = Context(self._search)
            for fact in facts:
                small_normal(fact.term, self._search.tick)
                context.add(steps.assume(fact.term, fact.signs))
            self._bases[facts] = context
        base = self._bases[facts]
        cases = list(islice(solved_cases(base), 4 + 4 * level))
        if not self.target.refuting:
            for case in cases:
                yield from self._sampled(case, level)
            yield from self._from_z3(base, level)
        algebraic = not any(transcendental_in(fact.term) for fact in (*facts, *failures))
        for way, contexts in self._plan(base, cases, algebraic and not self.target.rows):
            for failure in failures:
                for context in contexts:
                    with suppress(Unable):
                        if way != self._by_descent:
                            small_normal(_in_free_terms(failure.term, context), self._search.tick)
                        yield from way(context, failure, level)

    def _plan(
        self, unsolved: Context, cases: list[Context], algebraic: bool
    ) -> list[tuple[_Way, list[Context]]]:
        """The ways to break the claim in order, each with the contexts to try it in."""
        # z3 finds a point of contact at once, where sampling would use up the steps.
        z3_first = [unsolved] if algebraic else []
        # An equation solved alone can leave roots, where it and a second one together leave none.
        with_unsolved = [*cases, unsolved] if cases and unsolved not in cases else cases
        return [
            (self._by_z3, z3_first),
            (self._where_it_fails, with_unsolved),
            (self._on_the_edge, cases),
            (self._by_descent, cases),
            (self._by_z3, [case for case in cases if case not in z3_first]),
        ]

    def _samples(self, context: Context, wanted: int, tries: int) -> list[Sample]:
        """Points that meet the context's facts, but for its unsolved equations."""
        facts = [(p, t.fact.signs) for p, t in context.known.items() if t.fact.signs != ZERO]
        sampler, found = Sampler(self._search.rng, facts), list[Sample]()
        cost = 1 + sum(min(poly.term.size, 200) for poly, _ in facts) // 30
        for style in (at_a_corner, draw, far_out):
            enough = len(found) + wanted
            for _ in range(0, tries, 6):
                if len(found) < enough:
                    self._search.tick(6 * cost)
                    sampler.more(found, enough, 6, style)
        return found

    def _free(self, context: Context) -> list[Term]:
        return [x for x in self.target.variables if x not in context.rewrites]

    def _near(self, sample: Sample, context: Context) -> Iterator[Assignment]:
        values = {x: midpoint(sample.value(x) or arb(0)) for x in self._free(context)}
        for point in roundings(values):
            self._search.tick()
            yield point

    def _sampled(self, context: Context, level: int) -> Iterator[Proposal]:
        if context.absurd is not None:
            return
        if context.rewrites:
            for point in islice(grid(self._free(context), self._search.rng), 12):
                yield self._proposal(point, context)
        equations = [p.term for p, t in context.known.items() if t.fact.signs == ZERO]
        for sample in self._samples(context, 1 + level, 30 * 4**level):
            if equations:  # the others may follow from the shortest
                yield from self._solved(min(equations, key=lambda t: t.order), sample, context)
            else:
                yield from (self._proposal(p, context) for p in self._near(sample, context))

    def _solved(self, equation: Term, sample: Sample, context: Context) -> Iterator[Proposal]:
        """Solve for one unknown, from near the sample, with the others rounded."""

        def completed(x: Term, start: arb, digits: int, free: Assignment) -> Assignment:
            value = solution_near(replace(equation, free), x, start, self._search, digits)
            return self._completed(context, free | {x: value})

        for point in islice(self._near(sample, context), 0, 6 if len(equation.free) > 1 else 1, 4):
            yield self._proposal(point, context)
            for x in [x for x in unknowns(equation) if x.op == REAL][-2:]:
                free = {y: value for y, value in point.items() if y is not x}
                with suppress(Unable):
                    for digits in INTERVAL_DIGITS:
                        complete = partial(completed, x, sample.value(x) or arb(0), digits)
                        yield free, complete
                        if complete(free)[x].op != "root":
                            break

    def _where_it_fails(self, base: Context, failure: Formula, level: int) -> Iterator[Proposal]:
        if failure.signs & NONZERO:
            yield from self._sampled(base.case(failure.term, failure.signs & NONZERO), level)
        if 0 in failure.signs:
            for context in islice(solved_cases(base.case(failure.term, ZERO)), 6):
                yield from self._sampled(context, level if failure.signs == ZERO else 0)

    def _on_the_edge(self, base: Context, failure: Formula, level: int) -> Iterator[Proposal]:
        """Pin one unknown to an end of its range or a critical point, which may be irrational."""
        term = normal(_in_free_terms(failure.term, base))
        for x in unknowns(term.term) if level and len(unknowns(term.term)) <= 4 else ():
            places = [root for poly in base.known for root in roots(poly, x)]
            places += landmarks(term.term, x)
            with suppress(Unable):
                slope = small_normal(derivative(term.term, x), self._search.tick)
                places += roots(slope.top, x)
            for place in dict.fromkeys(places):
                with suppress(Unable):
                    pinned = base.case(x - place, ZERO)
                    yield from self._sampled(pinned.case(failure.term, failure.signs), 0)

    def _by_descent(self, base: Context, failure: Formula, level: int) -> Iterator[Proposal]:
        if failure.signs == NONZERO or self._is_impossible(failure, base):
            return
        samples, free = self._samples(base, 8 * 2**level, 18 * 2**level), self._free(base)
        starts = [{x: (s.value(x) or arb(0)).mid() for x in free} for s in samples]
        for relative in (True, False):
            objective = self._objective(base, failure, relative)
            scored = [
                (v.mid(), n) for n, s in enumerate(starts) if (v := objective(dict(s))) is not None
            ]
            best = [n for _, n in sorted(scored)[: 1 + level]]
            for n in best + [n for _, n in scored[: 1 + 2 * level]]:
                end = descend(objective, starts[n], 12 * 4 ** min(level, 2), self._search)
                lowest = objective(dict(end))
                if lowest is not None and (lowest < 0 or (0 in failure.signs and lowest < 1e-6)):
                    near = self._near(Sample(self._search.rng, end), base)
                    yield from (self._proposal(point, base) for point in near)

    def _is_impossible(self, failure: Formula, base: Context) -> bool:
        with suppress(Unable):
            small_normal(_in_free_terms(failure.term, base), self._search.tick)
            return base.case(failure.term, failure.signs).absurd is not None
        return False

    def _objective(self, base: Context, failure: Formula, relative: bool) -> Objective:
        """How far the claim is from failing; below zero where it does fail."""
        term, constraints = _in_free_terms(failure.term, base), base.sampler.constraints

        def objective(values: Values) -> arb | None:
            self._search.tick(self.target.cost)
            for poly, signs in constraints:
                slack = value_of(poly.term, values)
                if slack is None or not seen_signs(slack) & signs:
                    return None
            if (value := value_of(term, values)) is None:
                return None
            gap = abs(value) if failure.signs == ZERO else -value if 1 in failure.signs else value
            if relative:
                gap /= magnitude(term, values)
            return gap if gap.is_finite() and gap.rel_accuracy_bits() > 20 else None

        return objective

    def _by_z3(self, base: Context, failure: Formula, level: int) -> Iterator[Proposal]:
        if level:
            yield from self._from_z3(base.case(failure.term, failure.signs), level)

    def _from_z3(self, context: Context, level: int) -> Iterator[Proposal]:
        facts, search = list(context.known.values()), self._search
        if context.absurd or not facts:
            return
        problem = Problem(t.fact for t in [*facts, *constant_bounds(context, list(context.known))])
        allowed = int(min(300 * 3**level, (search.limit - search.spent) / 2))
        seconds = min(0.002 * allowed, search.end - time.monotonic())  # a last stop only
        search.tick(100 + allowed // 4)
        for point in points_from_z3(problem, seconds, max(1, allowed) * _Z3_WORK_A_STEP):
            yield self._proposal(point, context)


def _in_free_terms(term: Term, context: Context) -> Term:
    for old, (new, _) in context.rewrites.items():
        term = replace(term, {old: new}) if old.op == REAL else term
    return term
