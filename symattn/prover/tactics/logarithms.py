"""Comparing two sides through their logarithms, or through their exponentials."""

from collections.abc import Iterator
from functools import reduce
from itertools import permutations

from flint import fmpq

from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, NONNEGATIVE, NONZERO, POSITIVE, exp, log
from symattn.kernel.polynomials import Poly, raised
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, total
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal
from symattn.prover.engine.lemmas import tangent_at
from symattn.prover.shapes import (
    grouped,
    in_order,
    linear_in,
    monomial_poly,
    parts_named,
    powers_of,
    transcendental_in,
    unit_of_logs,
    varying_atoms,
)
from symattn.prover.tactics.positivity import for_algebra


def _sides(goal: Goal) -> Iterator[Poly]:
    """Candidates for P in goal = P - Q, where P and Q are both positive."""
    poly = goal.poly
    for atom in poly.atoms:
        powers = powers_of(poly, atom)
        if atom.op == "exp" and atom.free and len(powers) == 2:
            for e, coefficient in powers.items():
                yield coefficient * Poly.of({atom: e})
    if any(atom.op == "exp" and atom.free for atom in poly.atoms):
        plus = Poly(item for item in poly.terms.items() if item[1] > 0)
        if 1 in (len(plus.terms), len(poly.terms) - len(plus.terms)):
            yield plus


def by_exponents(goal: Goal) -> Theorem | None:
    """Take logarithms, where that is sure to help or leaves only algebra."""
    groups = grouped(goal.poly, lambda atom: atom.op == "exp" and bool(atom.free))
    powers = any(parts_named(atom, "log") for atom in goal.poly.atoms if atom.op == "exp")
    if len(groups) == 2 and (powers or len(goal.poly.terms) == 2):
        return by_logarithms(goal)  # no exponential is left, so this is plainly simpler
    if not set(transcendental_in(goal.term)).isdisjoint(goal.poly.atoms):
        return None  # x would stand beside log(x), which takes calculus
    return by_logarithms(goal.using(depth=0, cuts=0, boxes=0))


def by_logarithms(goal: Goal) -> Theorem | None:
    """P - Q has the sign of log(P/Q)."""
    context, prover = goal.context, goal.prover.using(logs=False)
    if not goal.effort.logs or any(atom.op == "log" and atom.free for atom in goal.poly.atoms):
        return None
    if parts_named(goal.term, "sin", "cos", "erf", "atan", "asin") and len(goal.poly.terms) > 2:
        return None
    candidates = [
        (larger, smaller)
        for larger in dict.fromkeys(_sides(goal))
        if (smaller := larger - goal.poly).terms
        and all(context.observed(side) <= POSITIVE for side in (larger, smaller))
    ]
    candidates.sort(key=lambda pair: sum(len(side.terms) for side in pair))
    for larger, smaller in candidates[:2]:
        above = prover.using(depth=0).poly(larger, POSITIVE)
        if above and (below := prover.using(depth=0).poly(smaller, POSITIVE)):
            quotient = larger.term / smaller.term
            defined = steps.evidently(log(quotient), ANY, above, below)
            if found := prover.prove_defined(defined, goal.signs):
                excess = steps.without_logarithm(found)
                return goal.since(smaller.term * excess.fact.term, excess, below)
    return None


def by_exponentials(goal: Goal) -> Theorem | None:
    """A sum u of logs with small rational weights, and other terms, has the sign of e^u - 1."""
    unit = unit_of_logs(goal.poly)
    if not (goal.effort.logs and unit):
        return None
    power = exp(goal.term / num(unit))
    nested = any(atom.op == "exp" and atom.free for atom in goal.poly.atoms)
    # Differentiating suits logs better than it suits what they become.
    prover = goal.prover.using(
        logs=False, depth=0, cuts=0, boxes=0, z3=0 if nested else goal.effort.z3
    )
    excess = prover.prove(power - 1, goal.signs)
    return excess and goal.since(log(power) * num(unit), excess)


def by_tangents(goal: Goal) -> Theorem | None:
    """Put a tangent in the place of each logarithm or of the one exponential, if that suffices."""
    context, atoms = goal.context, varying_atoms(goal.poly)
    kinds = {atom.op for atom in atoms if atom.args and atom.op != "pow"}
    if not (goal.is_inequality and kinds in ({"log"}, {"exp"})):
        return None
    if not (goal.effort.logs or goal.effort.depth):
        return None
    parts = _tangents_to_logs(goal) if kinds == {"log"} else _tangent_to_exp(goal)
    if not parts:
        return None
    context.search.tick(5 + goal.term.size // 3)
    rest = goal.term - total(weight.term * (exp(u) - 1 - u) for weight, u in parts)
    if -1 in context.observed(normal(rest)):
        return None
    prover = for_algebra(goal.prover)
    premises = [prover.poly(weight, NONNEGATIVE) for weight, _ in parts]
    if not all(premises) or (remainder := prover.prove(rest, NONNEGATIVE)) is None:
        return None
    if goal.signs == POSITIVE:
        remainder = prover.prove(rest, POSITIVE) or remainder
    gaps = [context.defined(u) for _, u in parts]
    if not remainder.fact.signs <= goal.signs:
        weight, u = parts[0]
        apart, positive = prover.prove(exp(u) - 1, NONZERO), prover.poly(weight, POSITIVE)
        if not (apart and positive):
            return None
        gaps[0], premises[0] = context.algebra(u, NONZERO, log(exp(u)), apart), positive
    gaps = [tangent_at(known) for known in gaps]
    witness = rest + total(w.term * gap.fact.term for (w, _), gap in zip(parts, gaps, strict=True))
    found = goal.since(witness, remainder, *gaps, *filter(None, premises))
    return context.remarked(found, "exp is above its tangent at 0, and log below that at 1")


def _tangents_to_logs(goal: Goal) -> list[tuple[Poly, Term]]:
    """Pairs (w, u) such that the goal is free of logs once each w*(e^u - 1 - u) is taken away."""
    sums: dict[Poly, list[tuple[fmpq, Term]]] = {}
    for atom in (atom for atom in goal.poly.atoms if atom.op == "log"):
        if (linear := linear_in(goal.poly, atom)) is None or parts_named(linear[0].term, "log"):
            return []
        scale, weight = linear[0].primitive()
        sums.setdefault(weight, []).append((scale, atom))
    parts = []
    for weight, logs in sums.items():
        unit, seen = reduce(fmpq.gcd, (c for c, _ in logs)), goal.context.observed(weight)
        if seen >= NONZERO or max(abs(c) for c, _ in logs) > 6 * unit:
            return []
        unit = -unit if -1 in seen else unit
        parts.append((weight.scaled(unit), total(num(-c / unit) * atom for c, atom in logs)))
    return parts


def _tangent_to_exp(goal: Goal) -> list[tuple[Poly, Term]]:
    groups = grouped(goal.poly, lambda atom: atom.op == "exp" and bool(atom.free))
    if len(groups) != 2 or len(goal.poly.terms) == 2:
        return []
    for (above, weight), (below, _) in permutations(groups.items()):
        if goal.context.observed(weight) == POSITIVE:
            sides = ((above, 1), (below, -1))
            u = total(raised(a, e).args[0] * side for m, side in sides for a, e in in_order(m))
            return [(weight * monomial_poly(below), u)]
    return []
