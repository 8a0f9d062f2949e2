"""Facts about single functions, derived once from the rules and then instantiated."""

from collections.abc import Mapping
from functools import cache

from symattn.kernel.derivatives import derivative
from symattn.kernel.operators import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    exp,
    has_sign,
    log,
)
from symattn.kernel.rules import Theorem, derive, substituted
from symattn.kernel.terms import Term, num, replace, variable
from symattn.prover.engine import steps

_X, _T = variable("#x"), variable("#t")


def instance(lemma: Theorem, values: Mapping[Term, Term], *support: Theorem) -> Theorem:
    pairs = [term for pair in values.items() for term in pair]
    return derive("instantiate", substituted(lemma.fact, values), [lemma, *support], *pairs)


@cache
def _tangent(strict: bool) -> Theorem:
    """e^x >= 1 + x, strictly if x != 0, as the slope e^t - 1 has the sign of t."""
    gap, zero, branches = exp(_X) - 1 - _X, num(0), []
    path, signs = replace(gap, {_X: _T}), POSITIVE if strict else NONNEGATIVE
    for side, (low, high) in ((POSITIVE, (zero, _X)), (NEGATIVE, (_X, zero))):
        inside = steps.assume(_T - zero if side == POSITIVE else zero - _T, POSITIVE)
        logarithm = steps.algebra(log(exp(_T)), side, inside.fact.term * max(side), [inside])
        excess = steps.without_logarithm(logarithm)
        slope = steps.algebra(derivative(path, _T), side, excess.fact.term, [excess])
        apart = steps.algebra(high - low, POSITIVE, _X * max(side), [steps.assume(_X, side)])
        change = replace(path, {_T: high}) - replace(path, {_T: low})
        premises = [apart, steps.total_term(change), steps.total_term(path), slope]
        moved = derive("mean-value", has_sign(change, side), premises, path, _T, low, high)
        branches.append((side, steps.algebra(gap, signs, change * max(side), [moved])))
    if strict:
        return steps.by_cases(has_sign(gap, signs), steps.assume(_X, NONZERO), branches)
    at_zero = steps.algebra(_X - zero, ZERO, _X, [steps.assume(_X, ZERO)])
    start = steps.evidently(replace(gap, {_X: zero}), signs)
    branches.append((ZERO, steps.rewritten(start, gap, at_zero, _X, zero)))
    return steps.by_cases(has_sign(gap, signs), steps.total_term(_X), branches)


def tangent_at(known: Theorem) -> Theorem:
    """e^u >= 1 + u for the theorem's term u, and strictly so if that is not zero."""
    strict = 0 not in known.fact.signs
    support = steps.weakened(known, NONZERO) if strict else known
    return instance(_tangent(strict), {_X: known.fact.term}, support)
