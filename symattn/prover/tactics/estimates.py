"""Standard bounds on the circular functions and erf, which also give their limits at infinity."""

from collections.abc import Iterator

from symattn.kernel.normal import equal
from symattn.kernel.operators import NONNEGATIVE, PI, POSITIVE
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, make, num
from symattn.prover.engine import steps
from symattn.prover.engine.consequences import polynomial_facts
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.lemmas import instance
from symattn.prover.engine.quick import term_signs
from symattn.prover.engine.ranges import BOUNDED, ranges
from symattn.prover.numeric import midpoint
from symattn.prover.shapes import varying_atoms
from symattn.prover.tactics.bounds import Reduction, by_best_reduction, expansions
from symattn.prover.tactics.circular import X, atan_range, atan_tail, lemma, sine_on_its_arch
from symattn.prover.tactics.witnesses.facts import as_facts


def by_the_quadrant(goal: Goal) -> Theorem | None:
    """The sign of a sine or a cosine, whose angle stays within one arch."""
    if len(goal.poly.terms) != 1:
        return None
    context, (c, unit) = goal.context, goal.poly.primitive()
    if (atom := unit.term).op not in ("sin", "cos") or not (goal.is_inequality and atom.free):
        return None
    angle = atom.args[0] + (PI / 2 if atom.op == "cos" else num(0))
    turns = [sample.value(angle / PI) for sample in context.samples]
    arches = {int(midpoint(value).floor()) for value in turns if value is not None}
    if len(arches) != 1 or not (goal.effort.depth and goal.effort.fuel):
        return None
    rest, light = angle - PI * min(arches), goal.prover.using(depth=0, cuts=0)
    if not equal(atom, witness := make("sin", rest) * (1 if c > 0 else -1)):
        return None
    above = light.prove(rest, goal.signs)
    if not (above and (below := light.prove(PI - rest, goal.signs))):
        return None
    found = instance(sine_on_its_arch(goal.signs, goal.prover.tactics), {X: rest}, above, below)
    return goal.since(witness * num(c), found)


def _bounds(prover: Prover, atom: Term) -> Iterator[Theorem]:
    x, tactics = atom.args[0], prover.tactics
    known = term_signs(prover.context, x)
    if atom.op == "cos":
        yield instance(lemma("cosine above its parabola", tactics), {X: x}, known)
    for y in (x, -x):
        signed = steps.evidently(y, steps.oriented(known.fact.signs, y is x), known)
        if atom.op == "atan":
            yield instance(atan_range(tactics), {X: y}, signed)
        if atom.op == "sin" and signed.fact.signs <= NONNEGATIVE:
            weak = steps.weakened(signed, NONNEGATIVE)
            yield instance(lemma("sine below its tangent", tactics), {X: y}, weak)
        if atom.op == "atan" and signed.fact.signs == POSITIVE:
            yield instance(atan_tail(tactics), {X: y}, signed)
        if atom.op == "erf" and signed.fact.signs == POSITIVE:
            yield steps.axiom("erf-tail", [y], signed)


def by_estimates_alone(goal: Goal) -> Theorem | None:
    return _estimated(goal, depth=0, boxes=0)


def by_estimates(goal: Goal) -> Theorem | None:
    return _estimated(goal, depth=min(2, goal.effort.depth), boxes=0)


def _estimated(goal: Goal, **effort_for_the_rest: int) -> Theorem | None:
    """Put a bound in the place of a function."""
    context, effort = goal.context, goal.effort
    atoms = [a for a in varying_atoms(goal.poly) if a.op in (*BOUNDED, "atan")]
    if not (atoms and goal.is_inequality and effort.witnesses and effort.fuel):
        return None
    options: list[Reduction] = []
    for atom in atoms:
        if (atom, "estimates") not in context.notes:
            bounds = [context.simplified(bound)[0] for bound in _bounds(goal.prover, atom)]
            cleared = [polynomial_facts(context, bound)[-1][1] for bound in bounds]
            context.notes[atom, "estimates"] = ranges(context, atom) + as_facts(cleared)
        for fact in context.notes[atom, "estimates"]:
            options += expansions(goal, fact, [atom])
    prover = goal.prover.using(fuel=effort.fuel - 1, cuts=0, renames=False, **effort_for_the_rest)
    found = by_best_reduction(goal, prover, options)
    return found and context.remarked(found, "put a standard bound in the place of a function")
