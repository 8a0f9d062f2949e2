"""A condition such as ab + bc + ca = 1 only fixes a scale, so a goal free of scale can drop it."""

from dataclasses import dataclass

from flint import fmpq

from symattn.kernel.normal import equal, normal
from symattn.kernel.operators import NONZERO, POSITIVE, ZERO
from symattn.kernel.polynomials import Monomial, Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import REAL, Formula, Term, num, replace
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Prover
from symattn.prover.shapes import parts_named, transcendental_in


@dataclass(frozen=True)
class Scale:
    """A given fact that compares `ratio`, which is homogeneous of this degree, with 1."""

    theorem: Theorem
    ratio: Term
    degree: int


def scale_in(theorem: Theorem, goal: Formula) -> Scale | None:
    poly = normal(theorem.fact.term).top
    if len(poly.atoms) < 2 or set(poly.atoms) != goal.free or transcendental_in(goal.term):
        return None
    parts: dict[int, list[tuple[Monomial, fmpq]]] = {}
    for monomial, c in poly.terms.items():
        parts.setdefault(int(sum(e for _, e in monomial)), []).append((monomial, c))
    if len(parts) != 2 or any(x.op != REAL for x in poly.atoms):
        return None
    low, high = sorted(parts)
    upper, lower = Poly(parts[high]), Poly(parts[low]).negated
    if upper.primitive()[0] < 0:
        upper, lower = upper.negated, lower.negated
    # The context solves a linear equation, which serves as well unless that goes under a root.
    roots = any(part.number.q != 1 for part in parts_named(goal.term, "pow"))
    if not roots and high == 1:
        return None
    return Scale(theorem, upper.term / lower.term, high - low)


def by_homogenising(whole: Prover, without: Prover, scale: Scale, goal: Formula) -> Theorem | None:
    """Prove the goal at x/ratio^(1/degree) without the fact, and compare it with the goal at x."""
    ratio, one = scale.ratio, num(1)
    if not (without.prove(ratio, POSITIVE) and (defined := whole.defined(goal.term))):
        return None
    scaled = replace(goal.term, {x: x * ratio ** fmpq(-1, scale.degree) for x in goal.free})
    if scale.theorem.fact.signs == ZERO:
        equation = whole.prove(ratio - one, ZERO)
        found = equation and without.prove(scaled, goal.signs)
        if not (equation and found):
            return None
        found = steps.rewritten(found, replace(scaled, {ratio: one}), equation, ratio, one)
        witness, premises = found.fact.term, [found]
        if not equal(witness, goal.term):  # the ratio is in the goal itself too
            return None
    else:
        excess = whole.prove(goal.term - scaled, goal.signs | ZERO)
        found = excess and without.prove(scaled, goal.signs)
        if not (excess and found and goal.signs != NONZERO):
            return None
        witness, premises = excess.fact.term + scaled, [excess, found]
    found = steps.algebra(goal.term, goal.signs, witness, [defined, *premises])
    return whole.context.remarked(found, "scale the variables so that {} is 1", ratio)
