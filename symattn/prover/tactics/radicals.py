"""Removing roots, by raising both sides to a power or by naming the root."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from math import comb, lcm

from flint import arb, fmpq

from symattn.kernel.operators import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from symattn.kernel.polynomials import SQUARES, Poly
from symattn.kernel.rules import Theorem, substituted
from symattn.kernel.terms import Signs, Term, num, total, variable
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal
from symattn.prover.engine.lemmas import instance
from symattn.prover.numeric import midpoint, simple_near, value_of
from symattn.prover.shapes import (
    grouped,
    linear_in,
    monomial_poly,
    ordered,
    parts_named,
    powers_of,
    unknowns,
)
from symattn.prover.tactics.positivity import for_a_smaller_goal
from symattn.prover.tactics.variables import renamed
from symattn.prover.tactics.witnesses.facts import looks_algebraic

_LARGEST = 400  # terms of a side's power
_P, _G = variable("#p"), variable("#g")


def _radicals(poly: Poly) -> list[Term]:
    """The roots of what varies, or else the roots of constants."""
    roots = [atom for atom in poly.atoms if atom.op == "pow" and atom in SQUARES]
    return [atom for atom in roots if atom.free] or roots


def _burden(poly: Poly) -> tuple[bool, int, int]:
    roots = _radicals(poly)
    nested = {part for atom in roots for part in parts_named(atom, "pow") if part.number.q != 1}
    return any(atom.free for atom in roots), len(nested), len(grouped(poly, roots.__contains__))


def _sides(poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Ways to write the polynomial as a difference, with some roots on a side of their own."""
    plus = Poly(item for item in poly.terms.items() if item[1] > 0)
    yield plus, plus - poly
    for atom in _radicals(poly):
        if len(powers := powers_of(poly, atom)) == 2 and 0 in powers:
            yield powers[0], powers[0] - poly
            yield poly - powers[0], powers[0].negated


def by_squaring_few_roots(goal: Goal) -> Theorem | None:
    roots = _radicals(goal.poly)
    if not roots or (goal.term.free and not roots[0].free):
        return None
    return by_squaring(goal) if len(roots) <= 2 or len(goal.poly.terms) <= 3 else None


def by_squaring(goal: Goal) -> Theorem | None:
    """P >= R follows from P >= 0 and P^n >= R^n."""
    context, options = goal.context, []
    if not (goal.is_inequality and goal.effort.fuel and (roots := _radicals(goal.poly))):
        return None
    if (
        not roots[0].free
        and goal.term.free
        and not (goal.effort.witnesses and looks_algebraic(goal))
    ):
        return None
    for larger, smaller in dict.fromkeys(_sides(goal.poly)):
        exponents = [e for m in goal.poly.terms for atom, e in m if atom in roots]
        for n in sorted({Fraction(e, 2).denominator for e in exponents}):
            longest = max(len(larger.terms), len(smaller.terms))
            if comb(longest + n - 1, n) <= _LARGEST and -1 not in context.observed(larger):
                context.search.tick(2 + longest**2 // 10)
                if _burden(power := larger**n - smaller**n) < _burden(goal.poly):
                    options.append((larger, smaller, n, power))
    options.sort(key=lambda option: (_burden(option[3]), option[3].term.size))
    for larger, smaller, n, power in options[:2]:
        if -1 in context.observed(power):  # only where the smaller side is negative
            if (known := context.signs(smaller)).fact.signs >= NONZERO and goal.effort.witnesses:
                return goal.split(known, (NONNEGATIVE, NEGATIVE), fuel=goal.effort.fuel - 1)
            continue
        above = goal.prover.poly(larger, NONNEGATIVE)
        if above and (raised := goal.prover.poly(power, goal.signs)):
            return _from_powers(goal, above, raised, n)
    return None


def by_squaring_to_meet_a_fact(goal: Goal) -> Theorem | None:
    """The same step with no root in sight, where the squares are what something is known about."""
    context, prover = goal.context, for_a_smaller_goal(goal)
    squared = [p for p in context.known if any(e == 2 for m in p.terms for _, e in m)]
    if not (prover and squared and len(goal.poly.terms) <= 12):
        return None
    larger, smaller = next(_sides(goal.poly))
    power = larger**2 - smaller**2
    new = power.terms.keys() - goal.poly.terms.keys()
    if not (larger.terms and smaller.terms and any(new & poly.terms.keys() for poly in squared)):
        return None
    if any(-1 in context.observed(poly) for poly in (larger, power)):
        return None
    prover = prover.using(fuel=min(1, prover.effort.fuel))
    raised = prover.poly(power, goal.signs)
    above = raised and prover.poly(larger, NONNEGATIVE)
    return raised and above and _from_powers(goal, above, raised, 2)


@cache
def _power_lemma(n: int, signs: Signs) -> Theorem:
    """With R = P - G: were G < 0, then P^n - R^n would be G times a sum of products of P and R."""
    smaller = _P - _G
    powers = steps.assume(_P**n - smaller**n, signs)
    witness = _G * total(_P**i * smaller ** (n - 1 - i) for i in range(n))
    premises = [steps.assume(_G, ANY - signs), steps.assume(_P, NONNEGATIVE), powers]
    absurd = steps.algebra(powers.fact.term, Signs(), witness, premises)
    return steps.by_contradiction(steps.total_term(_G), signs, absurd)


def _from_powers(goal: Goal, above: Theorem, raised: Theorem, n: int) -> Theorem:
    context, larger = goal.context, above.fact.term
    difference = larger**n - (larger - goal.term) ** n
    powers = context.algebra(difference, goal.signs, raised.fact.term, raised)
    found = instance(_power_lemma(n, goal.signs), {_P: larger, _G: goal.term}, above, powers)
    return context.remarked(found, f"raise both sides of {{}} to the power {n}", found.fact)


def by_power_means(goal: Goal) -> Theorem | None:
    """A weighted mean of n-th roots is at most the n-th root of the mean.

    The weights are the roots' values where all unknowns are equal, as that is where a symmetric
    goal is tight.
    """
    context, roots = goal.context, [atom for atom in _radicals(goal.poly) if atom.free]
    if not (goal.is_inequality and goal.effort.witnesses and len(roots) > 1):
        return None
    groups = grouped(goal.poly, lambda atom: atom.op == "pow")
    terms = [(c * monomial_poly(m)).negated for m, c in groups.items()]
    below = [term for term in terms if context.observed(term) == POSITIVE]
    larger = sum(below, goal.poly)
    if not 1 < len(below) <= 5 or len(terms) > len(below) + 1:
        return None
    n = lcm(*(Fraction(e, 2).denominator for m in groups for _, e in m))
    values = [value_of(term.term, dict.fromkeys(goal.term.free, arb(1))) for term in below]
    sizes = [midpoint(value) for value in values if value is not None and value > 0]
    if not 1 < n <= 4 or len(sizes) < len(below) or max(len(t.terms) for t in terms) > 30:
        return None
    weights = tuple(simple_near(size / min(sizes), fmpq(1, 100)) for size in sizes)
    lemma = _mean_lemma(n, weights, goal.signs)
    values_of = dict(zip([_P, *_summands(len(below))], [larger, *below], strict=True))
    needed = [
        substituted(h, {x: poly.term for x, poly in values_of.items()})
        for h in ordered(lemma.hypotheses)
    ]
    context.search.tick(sum(len(poly.terms) ** 2 for poly in terms))
    support = []
    for fact in needed:
        if (found := goal.prover.prove(fact.term, fact.signs)) is None:
            return None
        support.append(found)
    found = instance(lemma, {x: poly.term for x, poly in values_of.items()}, *support)
    context.remarked(found, "a mean of roots is at most the root of the mean")
    return goal.since(found.fact.term, found)


def _summands(count: int) -> list[Term]:
    return [variable(f"#t{i}") for i in range(count)]


@cache
def _mean_lemma(n: int, weights: tuple[fmpq, ...], signs: Signs) -> Theorem:
    """P >= sum(T), from P^n >= W^(n - 1) sum(w (T/w)^n), by the tangent to t^n at the mean."""
    summands, whole = _summands(len(weights)), num(sum(weights, fmpq(0)))
    mean, gap = total(summands) / whole, _P - total(summands)
    points = [(num(w), t / num(w)) for w, t in zip(weights, summands, strict=True)]
    bound = steps.assume(_P**n - whole ** (n - 1) * total(w * t**n for w, t in points), signs)
    excess = total(
        w * (t - mean) ** 2 * mean**k * t ** (n - 2 - k) * (k + 1)
        for w, t in points
        for k in range(n - 1)
    )
    premises = [bound, *(steps.assume(t, NONNEGATIVE) for t in summands)]
    witness = bound.fact.term + whole ** (n - 1) * excess
    powers = steps.algebra(_P**n - (_P - gap) ** n, signs, witness, premises)
    return instance(_power_lemma(n, signs), {_G: gap}, powers)


def by_naming_a_root(goal: Goal) -> Theorem | None:
    """The n-th root of something linear in x becomes a variable, in which x is a polynomial."""
    options = []
    if not (goal.is_inequality and goal.effort.fuel and goal.effort.depth):
        return None
    for atom in _radicals(goal.poly):
        for x in unknowns(atom):
            linear = linear_in(SQUARES[atom], x)
            plain = not any(x in part.free for part in parts_named(goal.term, "asin", "sin", "cos"))
            if plain and linear and linear[0].constant and not _radicals(SQUARES[atom]):
                options.append((atom, x, *linear))
    if not options or len(goal.poly.terms) > 150:
        return None
    options.sort(key=lambda option: option[0].size)
    changes = []
    for atom, x, slope, rest in [o for o in options if SQUARES[o[0]].term is o[1]] or options[:1]:
        n = lcm(*(Fraction(e, 2).denominator for e in powers_of(goal.poly, atom)))
        u = goal.context.search.fresh("u")
        changes.append((x, u, (u**n - rest.term) / slope.term, SQUARES[atom].term ** fmpq(1, n)))
    return renamed(goal, *changes)
