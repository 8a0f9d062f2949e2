"""Goals, and the loop that hands each one to the tactics."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    domain,
    has_sign,
    is_integer,
    partial_parts,
)
from symattn.kernel.polynomials import ONE, Poly, Ratio
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula, Signs, Term
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context, domain_key
from symattn.prover.engine.effort import Effort
from symattn.prover.engine.quick import term_signs
from symattn.prover.engine.symmetry import mirrored


@dataclass(frozen=True)
class Prover:
    """Proves facts in one context with one effort. Every method gives None when it cannot."""

    context: Context
    effort: Effort
    tactics: tuple[Tactic, ...]

    def using(self, **changes: Any) -> Prover:
        return Prover(self.context, Effort(**vars(self.effort) | changes), self.tactics)

    def inside(self, context: Context) -> Prover:
        return Prover(context, self.effort, self.tactics)

    def prove(self, term: Term, signs: Signs) -> Theorem | None:
        """That the term is defined and has one of the signs."""
        defined = self.defined(term)
        if self.context.absurd:
            return self.context.anything(term, signs)
        return defined and (defined if signs == ANY else self.prove_defined(defined, signs))

    def defined(self, term: Term) -> Theorem | None:
        context = self.context
        for part in partial_parts(term):
            needed, found = domain(part), context.domains.get(domain_key(part))
            if found and (needed is None or found.fact.signs <= needed.signs):
                continue
            if needed:
                found = self._condition(needed)
            else:
                found = self._power_defined(part) if part.op == "power" else self._reached(part)
            if context.absurd:
                return context.anything(term, ANY)
            if found is None:
                return None
            key = domain_key(part)
            context.domains[key] = steps.both(found, context.domains.get(key, found))
        return context.defined(term)

    def _condition(self, needed: Formula) -> Theorem | None:
        support = self.context.support(needed.term)
        if Evident(t.fact for t in support).signs(needed.term) <= needed.signs:
            return steps.evidently(needed.term, needed.signs, *support)
        return self.prove_defined(self.context.defined(needed.term), needed.signs)

    def _power_defined(self, part: Term) -> Theorem | None:
        x, y = part.args
        if positive := self.prove(x, POSITIVE):
            return self.context.algebra(part, ANY, part, positive)
        if is_integer(y) and (shown := self.prove(y, NONNEGATIVE) or self.prove(x, NONZERO)):
            return self.context.algebra(part, ANY, part, shown)
        base = self.prove(x, NONNEGATIVE)
        exponent = base and self.prove(y, NONNEGATIVE)
        return base and exponent and self.context.algebra(part, ANY, part, base, exponent)

    def _reached(self, part: Term) -> Theorem | None:
        """That each branch of a conditional is defined where it is taken."""
        test, branches = self.context.defined(part.args[0]), []
        for signs, branch in zip((part.signs, ANY - part.signs), part.args[1:], strict=True):
            inner = self.context.case(part.args[0], signs)
            if (found := self.inside(inner).defined(branch)) is None:
                return None
            case = steps.assume(part.args[0], signs)
            branches.append((signs, inner.absurd or steps.evidently(part, ANY, case, found)))
        return steps.by_cases(has_sign(part, ANY), test, branches)

    def prove_defined(self, defined: Theorem, signs: Signs) -> Theorem | None:
        simplest, back = self.context.simplified(defined)
        found = None if self.context.absurd else self.ratio(normal(simplest.fact.term), signs)
        if self.context.absurd:
            return self.context.anything(defined.fact.term, signs)
        if found and found.fact.term is not simplest.fact.term:
            found = self.context.algebra(simplest.fact.term, signs, found.fact.term, found)
        return found and back(found)

    def poly(self, poly: Poly, signs: Signs) -> Theorem | None:
        return self.ratio(Ratio(poly), signs)

    def ratio(self, ratio: Ratio, signs: Signs) -> Theorem | None:
        """The sign of a normal form whose atoms and divisors are defined here."""
        context, term = self.context, ratio.term
        context.search.tick(2 + term.size // 10)
        known = context.signs(ratio.top) if ratio.bottom is ONE else term_signs(context, term)
        if context.absurd:
            return context.anything(term, signs)
        if known.fact.signs <= signs:
            return steps.weakened(known, signs)
        if -1 in signs and 1 not in signs:
            mirror = self.ratio(ratio.scaled(-1), steps.flipped(signs))
            return mirror and context.algebra(term, signs, -mirror.fact.term, mirror)
        if any(self.effort.within(tried) for tried in context.failed.get((term, signs), ())):
            return None
        shared, earlier = context.shared, context.shared.left_open
        if self.effort is shared.effort:
            context.search.tried("the subgoal {}", has_sign(term, signs))
            shared.left_open = (has_sign(term, signs), context.cases)
        found = shared.proved.get((term, signs))
        if not (found and found.hypotheses <= context.assumed):
            found = self._by_tactics(Goal(self, ratio, signs))
        if found and not context.absurd:
            shared.proved[term, signs] = found
        shared.left_open = earlier if found else shared.left_open
        if found is None:
            context.failed.setdefault((term, signs), []).append(self.effort)
        elif ratio.bottom is ONE and ratio.top.terms:
            context.remember(ratio.top, found)
        return found

    def _by_tactics(self, goal: Goal) -> Theorem | None:
        for tactic in self.tactics:
            try:
                found = tactic(goal)
            except Abandoned:
                return None
            except Unable:  # a term grew too large
                found = None
            if found and not found.fact.signs:
                self.context.absurd = found
            if self.context.absurd:
                return self.context.anything(goal.term, goal.signs)
            if found:
                return steps.weakened(found, goal.signs)
        return None

    def split(
        self, on: Theorem, cases: Iterable[Signs], goal: Theorem, signs: Signs
    ) -> Theorem | None:
        """The sign of a defined term, by cases on the sign of another."""
        branches: list[tuple[Signs, Theorem]] = []
        for case in (case & on.fact.signs for case in cases if case & on.fact.signs):
            branch = mirrored(self.context, on.fact.term, case, branches) or self.inside(
                self.context.case(on.fact.term, case)
            ).prove_defined(goal, signs)
            if branch is None:
                return None
            branches.append((case, branch))
        found = steps.by_cases(has_sign(goal.fact.term, signs), on, branches)
        return self.context.remarked(found, "cases on the sign of {}", on.fact.term)


@dataclass(frozen=True)
class Goal:
    """That a normal form is > 0, >= 0, == 0 or != 0."""

    prover: Prover
    ratio: Ratio
    signs: Signs

    @property
    def context(self) -> Context:
        return self.prover.context

    @property
    def effort(self) -> Effort:
        return self.prover.effort

    @property
    def poly(self) -> Poly:
        return self.ratio.top

    @property
    def term(self) -> Term:
        return self.ratio.term

    @property
    def is_inequality(self) -> bool:
        return self.signs in (POSITIVE, NONNEGATIVE)

    def using(self, **changes: Any) -> Goal:
        return Goal(self.prover.using(**changes), self.ratio, self.signs)

    def since(self, witness: Term, *premises: Theorem) -> Theorem:
        return self.context.algebra(self.term, self.signs, witness, *premises)

    def split(self, on: Theorem, cases: Iterable[Signs], **changes: Any) -> Theorem | None:
        prover = self.prover.using(**changes)
        return prover.split(on, cases, self.context.defined(self.term), self.signs)


class Abandoned(Exception):
    """A tactic's word that no later tactic should try this goal."""


Tactic = Callable[[Goal], Theorem | None]


def on_a_share(tactic: Tactic, share: float = 0.4) -> Tactic:
    """The tactic as a gamble, which leaves most of the steps to those that follow it."""

    def limited(goal: Goal) -> Theorem | None:
        search = goal.context.search
        with search.allowing(search.share_of_rest(share)):
            return tactic(goal)
        return None

    return limited
