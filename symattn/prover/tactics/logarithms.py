"""Comparing two sides through their logarithms, or through their exponentials."""

from collections.abc import Iterator

from symattn.kernel.operators import ANY, POSITIVE, exp, log
from symattn.kernel.polynomials import Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import num
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal
from symattn.prover.shapes import grouped, parts_named, powers_of, unit_of_logs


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
    shallow = goal.prover.using(depth=0, cuts=0, boxes=0)
    return by_logarithms(Goal(shallow, goal.ratio, goal.signs))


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
