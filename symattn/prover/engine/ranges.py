"""The ranges of the bounded functions, as inequalities between polynomials."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symattn.kernel.normal import equal, normal
from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, POSITIVE
from symattn.kernel.polynomials import ONE, REDUCED, Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.signs import times
from symattn.kernel.terms import Term, make, num
from symattn.prover.engine import steps
from symattn.prover.engine.inequalities import Nonnegative, one_sided

if TYPE_CHECKING:
    from symattn.prover.engine.context import Context

BOUNDED = ("cos", "sin", "erf", "floor", "if")


def ranges(context: Context, atom: Term) -> list[Nonnegative]:
    if atom.op not in BOUNDED or not atom.free:
        return []
    if atom not in context.ranges:
        context.ranges[atom] = []
        context.ranges[atom] = [
            fact
            for bound in _bounds(context, atom)
            for poly, theorem in _cleared(context, steps.normalised(bound))
            for fact in one_sided(poly, theorem.fact.signs, theorem)
        ]
    return context.ranges[atom]


def _bounds(context: Context, atom: Term) -> list[Theorem]:
    x, one = atom.args[0], num(1)
    support = context.support(atom)
    match atom.op:
        case "floor":
            return [steps.axiom(name, [x], *support) for name in ("floor-below", "floor-above")]
        case "erf":
            return [steps.axiom("erf-below-one", [y], *support) for y in (x, -x)]
        case "if" if atom in REDUCED:  # an indicator, which is its own square
            return [context.algebra(y, NONNEGATIVE, y**2) for y in (atom, one - atom)]
        case "cos" | "sin":
            other = make("sin" if atom.op == "cos" else "cos", x)
            gaps = [(gap, (gap**2 + other**2) / 2) for gap in (one - atom, one + atom)]
            return [context.algebra(gap, NONNEGATIVE, w) for gap, w in gaps if equal(gap, w)]
    return []


def _cleared(context: Context, theorem: Theorem) -> list[tuple[Poly, Theorem]]:
    """The fact times its divisor, if the sign of that is known."""
    ratio, signs = normal(theorem.fact.term), theorem.fact.signs
    if ratio.bottom is ONE:
        return [(ratio.top, theorem)]
    divisor = context.signs(ratio.bottom)
    if divisor.fact.signs not in (POSITIVE, NEGATIVE):
        return []
    signs, witness = times(signs, divisor.fact.signs), ratio.term * ratio.bottom.term
    return [(ratio.top, context.algebra(ratio.top.term, signs, witness, theorem, divisor))]
