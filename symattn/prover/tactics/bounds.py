"""Putting a known bound in the place of an atom."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from flint import fmpq

from symattn.kernel.normal import normal
from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from symattn.kernel.polynomials import ONE, Monomial, Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, replace
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.inequalities import Nonnegative, one_sided
from symattn.prover.engine.quick import signs_by_factors
from symattn.prover.engine.ranges import ranges
from symattn.prover.shapes import (
    is_increasing,
    is_unknown,
    linear_in,
    powers_of,
    transcendental_in,
    unknowns,
    varying_atoms,
)
from symattn.prover.tactics.boxes import interval
from symattn.prover.tactics.positivity import as_a_sum, for_a_smaller_goal, plausible
from symattn.prover.tactics.structure import observed_sign
from symattn.prover.tactics.witnesses.facts import looks_algebraic, stated_facts

_BRANCHES, _MOST_STEPS = 3, 2500


def _expansion(poly: Poly, atom: Term, slope: Poly, rest: Poly) -> list[Poly]:
    """c_k with slope^n * poly = sum c_k (slope*atom + rest)^k, by Horner's rule."""
    powers = powers_of(poly, atom)
    degree, result = int(max(powers)), list[Poly]()
    for k in range(degree, -1, -1):
        low = [c * rest.scaled(-1) for c in result] + [Poly()]
        result = [a + b for a, b in zip([Poly(), *result], low, strict=True)]
        result[0] += powers.get(k, Poly()) * slope ** (degree - k)
    return result


@dataclass(frozen=True)
class Reduction:
    """scale * goal = the sum of pieces[k] * fact^k."""

    fact: Nonnegative
    pieces: list[Poly]
    scale: Term | None = None
    premises: tuple[Theorem, ...] = ()


def expansions(goal: Goal, fact: Nonnegative, atoms: Iterable[Term]) -> Iterator[Reduction]:
    """Ways to remove from the goal one of these atoms, in which the fact is linear."""
    for atom in atoms:
        degrees, linear = powers_of(goal.poly, atom).keys(), powers_of(fact.poly, atom)
        if not (1 in linear and linear.keys() <= {0, 1}):
            continue
        top, slope, rest = max(degrees), linear[1], linear.get(0, Poly())
        if min(degrees) < 0 or any(e.denominator != 1 for e in degrees):
            continue
        goal.context.search.tick(1 + len(goal.poly.terms) * min(int(top), 9) // 6)
        if top > 1 and slope.constant and len(rest.terms) < 2:
            yield Reduction(fact, _at_the_bound(goal.poly, atom, slope.constant, rest))
        sign = signs_by_factors(goal.context, slope)
        if top < 9 and sign.fact.signs in (POSITIVE, NEGATIVE):
            side = max(sign.fact.signs) ** int(top)
            pieces = _expansion(goal.poly.scaled(side), atom, slope, rest)
            yield Reduction(fact, pieces, slope.term ** int(top) * side, (sign,))


def _at_the_bound(poly: Poly, atom: Term, slope: fmpq, rest: Poly) -> list[Poly]:
    """[r, q] with poly = r + q*(slope*atom + rest), where r is free of the atom."""
    powers, bound = powers_of(poly, atom), rest.scaled(-1 / slope)
    value, quotient = Poly(), list[tuple[Monomial, fmpq]]()
    for k in range(int(max(powers)), -1, -1):
        quotient += (value * Poly.of({atom: k})).terms.items()
        value = value * bound + powers.get(k, Poly())
    return [value, Poly(quotient).scaled(1 / slope)]


def _reductions(goal: Goal, fact: Nonnegative) -> Iterator[Reduction]:
    shared = [atom for atom in varying_atoms(goal.poly) if atom in fact.poly.atoms]
    yield from expansions(goal, fact, shared)
    for lead, c in fact.poly.terms.items() if shared else ():
        multiple = Poly((m - lead, value / c) for m, value in goal.poly.terms.items() if lead <= m)
        if len(lead) > 1 and multiple.terms:
            yield Reduction(fact, [goal.poly - multiple * fact.poly, multiple])


def by_best_reduction(goal: Goal, prover: Prover, options: list[Reduction]) -> Theorem | None:
    options.sort(key=lambda option: sum(len(m) + 1 for p in option.pieces for m in p.terms))
    for option in islice((o for o in options if plausible(goal, o.pieces)), _BRANCHES):
        parts = [(option.fact.witness**k, p) for k, p in enumerate(option.pieces) if p.terms]
        premises = (*option.premises, *option.fact.premises)
        # A step that leaves one subgoal with fewer atoms is free, so a long product is no harder.
        rest = [piece for piece in option.pieces if not _is_plainly_positive(piece)]
        simpler = len(rest) == 1 and set(rest[0].atoms) < set(goal.poly.atoms)
        inner = prover.using(fuel=goal.effort.fuel) if simpler else prover
        if found := as_a_sum(goal, inner, parts, option.scale, *premises):
            return found
    return None


def _is_plainly_positive(poly: Poly) -> bool:
    return all(c > 0 for c in poly.terms.values())


def _usable_facts(goal: Goal) -> list[Nonnegative]:
    facts = [fact for fact in stated_facts(goal.context) if len(fact.poly.terms) < 12]
    return facts + [fact for atom in goal.poly.atoms for fact in ranges(goal.context, atom)]


def by_bounds(goal: Goal) -> Theorem | None:
    """Expand in powers of a known inequality, and show that each coefficient is >= 0."""
    if (prover := for_a_smaller_goal(goal)) is None or not looks_algebraic(goal, apart=False):
        return None
    search = goal.context.search
    with search.allowing(_MOST_STEPS):
        facts = _usable_facts(goal) + _comparisons(
            goal, prover.using(logs=True, depth=min(1, goal.effort.depth))
        )
        return by_best_reduction(goal, prover, [r for f in facts for r in _reductions(goal, f)])
    return None


def _comparisons(goal: Goal, prover: Prover) -> list[Nonnegative]:
    """The order of two values of an increasing function, or of the bases of high powers."""
    context, atoms, gaps = goal.context, varying_atoms(goal.poly), []
    if len(goal.poly.terms) > 2 or any(atom.op in ("atan", "erf") for atom in atoms):
        for atom in (atom for atom in atoms if atom.op == "pow" or is_increasing(atom.op)):
            others = [other for other in atoms if other.op == atom.op and other.order < atom.order]
            if is_unknown(x := atom.args[0]):
                ends = [end for end in interval(context, x) if end is not None]
                others += [
                    replace(atom, {x: num(end)}) for end in ends if end > 0 or atom.op == "exp"
                ]
            gaps += [atom - other for other in others if _are_in_order(context, atom, other)]
    if any(e > 8 for monomial in goal.poly.terms for _, e in monomial):
        gaps += [a - b for a, b in combinations([*atoms, num(1)], 2)]
    found = []
    for poly in (normal(gap).top for gap in gaps[:12]):
        if poly not in (goal.poly, goal.poly.negated) and (t := observed_sign(prover, poly, False)):
            found += one_sided(poly, t.fact.signs, t)
    return found


def _are_in_order(context: Context, first: Term, second: Term) -> bool:
    gap = normal(first.args[0] - second.args[0])
    return gap.bottom is ONE and not context.signs(gap.top).fact.signs >= NONZERO


def by_removing_a_parameter(goal: Goal) -> Theorem | None:
    """Put its bound in the place of an unknown that is in the goal to the first power only."""
    inside = transcendental_in(goal.term)
    if not (goal.is_inequality and goal.effort.depth and goal.effort.fuel and inside):
        return None
    outside = [x for x in unknowns(goal.term) if x not in inside and linear_in(goal.poly, x)]
    for x in outside:
        facts = [fact for fact in _usable_facts(goal) if x in fact.poly.atoms]
        options = [r for fact in facts for r in expansions(goal, fact, [x])]
        options = [r for r in options if plausible(goal, r.pieces)]
        if len(options) == 1:  # so nothing is lost
            prover = goal.prover.using(fuel=goal.effort.fuel - 1)
            return by_best_reduction(goal, prover, options)
    return None


def by_bounds_on_parameters(goal: Goal) -> Theorem | None:
    """Like `by_bounds`, for what stands outside every function, with calculus for the rest."""
    inside = set(transcendental_in(goal.term))
    if not (goal.is_inequality and goal.effort.cuts and inside):
        return None
    prover = goal.prover.using(cuts=goal.effort.cuts - 1, renames=False)
    outside = [x for x in unknowns(goal.term) if x not in inside]
    facts = [fact for fact in _usable_facts(goal) if not fact.poly.term.free.isdisjoint(outside)]
    found = by_best_reduction(goal, prover, [r for f in facts for r in _reductions(goal, f)])
    return found or _by_the_better_bound(goal, outside, facts)


def _by_the_better_bound(
    goal: Goal, parameters: list[Term], facts: list[Nonnegative]
) -> Theorem | None:
    """Cases on which of two bounds on one side of a parameter is the closer."""
    context = goal.context
    for x in parameters:
        bounds = [linear for fact in facts if (linear := linear_in(fact.poly, x))]
        bounds.sort(key=lambda linear: -len(linear[0].term.free | linear[1].term.free))
        for (a, b), (c, d) in combinations(bounds, 2):
            gap = a * d - b * c
            if context.observed((a * c).term) == POSITIVE and context.observed(gap.term) >= NONZERO:
                cases = (NONNEGATIVE, NEGATIVE)
                return goal.split(context.signs(gap), cases, cuts=goal.effort.cuts - 1)
    return None
