"""Taking a goal apart: case splits on abs, and factors."""

from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident, constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    has_sign,
)
from symattn.kernel.polynomials import ONE, Poly, Ratio, factors, rational
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Signs, Term, num, product, replace
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Abandoned, Goal, Prover
from symattn.prover.engine.quick import term_signs
from symattn.prover.shapes import (
    BY_CASES,
    all_parts,
    linear_in,
    parts_named,
    transcendental_in,
    unknowns,
)
from symattn.prover.tactics.leaves import by_z3, contradiction
from symattn.prover.tactics.moves import anchors
from symattn.prover.tactics.witnesses.products import by_products

THREE_WAYS = (POSITIVE, NEGATIVE, ZERO)


def give_up_if_false(goal: Goal) -> Theorem | None:
    """Drop a goal that fails at a sample. Where no sample is found, the case may be empty."""
    context = goal.context
    if not goal.term.free and not constant_signs(goal.term) & goal.signs and context.samples:
        raise Abandoned
    if not context.observed(goal.ratio) <= goal.signs:
        raise Abandoned
    if context.search.use_samples and not context.samples:
        context.absurd = contradiction(goal.prover)
    return None


def observed_sign(prover: Prover, poly: Poly, strict: bool) -> Theorem | None:
    """That the polynomial keeps one sign, trying the side that the samples suggest."""
    seen = prover.context.observed(poly)
    for signs in (POSITIVE, NEGATIVE) if strict else (NONNEGATIVE, NONPOSITIVE):
        if seen <= signs and (found := prover.poly(poly, signs)):
            return found
    return None


def sign_changer(goal: Goal, poly: Poly) -> Poly | None:
    """A difference x - anchor that has the polynomial's sign at all samples, or the opposite."""
    context = goal.context
    for x in transcendental_in(poly.term) if goal.effort.depth else ():
        for anchor in anchors(goal, x):
            with suppress(Unable):
                offset = normal(x - anchor).top
                if context.observed(offset) >= NONZERO and context.observed(
                    offset.term * poly.term
                ) in (POSITIVE, NEGATIVE):
                    return offset
    return None


def by_unfolding(goal: Goal) -> Theorem | None:
    """Remove an innermost abs, power or conditional, by its argument's sign or by cases on it."""
    context = goal.context
    parts = parts_named(goal.term, *BY_CASES)
    if not parts:
        return None
    innermost = [p for p in parts if not parts_named(p.args[0], *BY_CASES)]
    part = min(innermost, key=lambda part: (_only_hurts(goal, part), part.size))
    inside = normal(part.args[0])
    worthwhile = len(unknowns(part)) <= 2 or not _only_hurts(goal, part)
    if worthwhile and part not in context.rewrites and inside.bottom is ONE and part.op != "if":
        with context.search.allowing(context.search.share_of_rest(0.3)):
            observed_sign(goal.prover, inside.top, strict=part.op == "power")
    defined = context.defined(goal.term)
    if context.simplified(defined)[0].fact.term is not goal.term:
        found = goal.prover.prove_defined(defined, goal.signs)
    elif _only_hurts(goal, part):
        found = _both_ways(goal, part)
    else:
        found = by_cases_on(goal, part)
    return found or _as_a_whole(goal)


def _as_a_whole(goal: Goal) -> Theorem:
    """What is known may be about the goal itself, and not about its parts. Nothing else is left."""
    found = by_products(goal) if goal.ratio.bottom is ONE else None
    if (found := found or by_z3(goal)) is None:
        raise Abandoned
    return found


def by_cases_on(goal: Goal, part: Term, **changes: int) -> Theorem | None:
    split, cases = term_signs(goal.context, part.args[0]), list(THREE_WAYS)
    if part.op != "power":
        first = NONNEGATIVE if part.op == "abs" else part.signs
        cases = [first, ANY - first]
    elif split.fact.signs == ZERO:
        split = term_signs(goal.context, part.args[1])
    if any(split.fact.signs <= case for case in cases):
        return None
    return goal.split(split, cases, **changes)


def _only_hurts(goal: Goal, part: Term) -> bool:
    """Whether the goal is b - a|u| >= 0 with a >= 0, so that it needs no case on u."""
    linear = linear_in(goal.poly, part) if part.op == "abs" and goal.is_inequality else None
    if linear is None or part in all_parts(goal.ratio.bottom.term):
        return False
    if len(goal.term.free) == 1 and not transcendental_in(part):
        return False  # a case narrows the domain, which costs nothing
    if len(normal(part.args[0]).top.terms) == 2 and parts_named(part, "exp"):
        return False  # a case on e^x - e^y orders x and y, which the rest of the proof can use
    slope = Ratio.of(linear[0], goal.ratio.bottom)
    return goal.context.observed(slope) - ZERO == NEGATIVE


def _both_ways(goal: Goal, part: Term) -> Theorem | None:
    (u,), branches = part.args, []
    for name, signs, value in (("abs-above", NONNEGATIVE, u), ("abs-below", NONPOSITIVE, -u)):
        if (found := goal.prover.prove(replace(goal.term, {part: value}), goal.signs)) is None:
            return None
        equation = steps.axiom(name, [u], steps.assume(u, signs))
        branches.append((signs, steps.rewritten(found, goal.term, equation, part, value)))
    return steps.by_cases(has_sign(goal.term, goal.signs), goal.context.defined(u), branches)


def by_factors(goal: Goal) -> Theorem | None:
    """Settle the sign of each factor and divisor, the simplest first."""
    if not goal.poly.terms:
        return None
    (above, upper), (below, lower) = factors(goal.poly), factors(goal.ratio.bottom)
    parts = [(f, rational(k)) for f, k in upper.items()]
    parts += [(f, -rational(k)) for f, k in lower.items()]
    if not lower and [k for _, k in parts] == [1]:
        return None
    if max((len(f.terms) for f in upper), default=0) > 200 + 4 * len(goal.poly.terms):
        return None  # as with a difference of high powers
    witness = product([num(above / below), *(f.term**k for f, k in parts)])
    context, prover = goal.context, goal.prover
    nonzero = context.defined(goal.term)

    def signs_with(*extra: Theorem) -> tuple[Signs, list[Theorem]]:
        premises = [nonzero, *(context.signs(f) for f, _ in parts), *extra]
        return Evident(p.fact for p in premises).signs(witness), premises

    def finished() -> Theorem | None:
        signs, premises = signs_with()
        return goal.since(witness, *premises) if signs <= goal.signs else None

    strict = 0 not in goal.signs
    unsettled = [
        (f, k)
        for f, k in sorted(parts, key=lambda item: (item[1] > 0, item[0].term.size))
        if (k.p % 2 and goal.signs != NONZERO and context.signs(f).fact.signs >= NONZERO)
        or (0 in context.signs(f).fact.signs and k > 0 and (strict or goal.signs == ZERO))
    ]
    found = finished()
    if goal.signs == ZERO:
        found = found or next((finished() for f, _ in unsettled if prover.poly(f, ZERO)), None)
        unsettled = []
    for n, (factor, k) in enumerate(unsettled):
        if goal.signs == NONZERO or not k.p % 2 or k.q != 1:
            settled = prover.poly(factor, NONZERO)
        elif n < len(unsettled) - 1:
            settled = observed_sign(prover, factor, strict or k < 0)
        else:
            fitting = (
                s for s in ANY if signs_with(steps.assume(factor.term, Signs({s})))[0] <= goal.signs
            )
            wanted = Signs(fitting)
            settled = prover.poly(factor, wanted) if wanted else None
            if settled is None:  # the others may vanish where this one has the wrong sign
                vanishing = (f for f, k in parts if k > 0 and 0 in context.signs(f).fact.signs)
                factor = next((f for f in vanishing if f != factor), factor)
        if settled is None:
            if goal.is_inequality and (n < len(unsettled) - 1 or factor != unsettled[-1][0]):
                on = sign_changer(goal, factor) or factor
                found = goal.split(context.signs(on), THREE_WAYS)
            break
    return found or finished() or _as_a_whole(goal)
