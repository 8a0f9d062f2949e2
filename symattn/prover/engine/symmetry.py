"""Where a goal is symmetric, one case of a split is the mirror image of another."""

from symattn.kernel.normal import equal
from symattn.kernel.operators import has_sign, partial_parts
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import REAL, Signs, Term, replace
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.lemmas import instance
from symattn.prover.shapes import unknowns


def mirrored(
    context: Context, on: Term, case: Signs, done: list[tuple[Signs, Theorem]]
) -> Theorem | None:
    """The goal in this case on a term, from an earlier case with unknowns swapped or negated."""
    xs = unknowns(on)
    if not done or len(xs) > 2 or any(x.op != REAL for x in xs) or not xs:
        return None
    mirror = {xs[0]: -xs[0]} if len(xs) == 1 else {xs[0]: xs[1], xs[1]: xs[0]}
    (earlier, proved), image = done[0], replace(on, mirror)
    if not (proved.fact.signs and steps.flipped(case) <= earlier and equal(image, -on)):
        return None
    goal, own = proved.fact, has_sign(on, earlier)
    moved = (h for h in proved.hypotheses - {own} if not h.free.isdisjoint(xs))
    if not all(h.op == "fact" and replace(h, mirror) in context.assumed for h in moved):
        return None
    if partial_parts(on) or not equal(replace(goal.term, mirror), goal.term):
        return None
    there = steps.algebra(image, earlier, -on, [steps.assume(on, case)])
    found = instance(proved, mirror, there)
    return context.algebra(goal.term, goal.signs, found.fact.term, found)
