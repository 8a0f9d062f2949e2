"""Standard bounds on the circular functions and erf, which also give their limits at infinity."""

from collections.abc import Iterator
from functools import cache

from symattn.kernel.normal import equal
from symattn.kernel.operators import NONNEGATIVE, NONPOSITIVE, PI, POSITIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Signs, Term, make, num, variable
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.engine.consequences import polynomial_facts
from symattn.prover.engine.context import Context
from symattn.prover.engine.effort import Effort
from symattn.prover.engine.goals import Goal, Prover, Tactic
from symattn.prover.engine.lemmas import instance
from symattn.prover.engine.quick import term_signs
from symattn.prover.engine.ranges import ranges
from symattn.prover.numeric import midpoint
from symattn.prover.shapes import varying_atoms
from symattn.prover.tactics.positivity import by_best_reduction, expansions
from symattn.prover.tactics.witnesses.facts import as_facts

_X = variable("#x")
_SIN, _COS, _ATAN = (make(name, _X) for name in ("sin", "cos", "atan"))


_ABOVE, _FROM_ZERO = has_sign(_X, POSITIVE), has_sign(_X, NONNEGATIVE)
_BELOW_PI, _UP_TO_PI = has_sign(PI - _X, POSITIVE), has_sign(PI - _X, NONNEGATIVE)
_INVERSE = make("atan", _X**-1)
_STATEMENTS = {  # what each lemma says, and then what it assumes
    "atan of the inverse": (has_sign(_ATAN + _INVERSE - PI / 2, ZERO), _ABOVE),
    "atan below its tangent": (has_sign(_X - _ATAN, POSITIVE), _ABOVE),
    "sine below its tangent": (has_sign(_X - _SIN, NONNEGATIVE), _FROM_ZERO),
    "cosine above its parabola": (has_sign(_COS - 1 + _X**2 / 2, NONNEGATIVE),),
    "sine at first": (has_sign(_SIN, POSITIVE), _ABOVE, has_sign(num(2) - _X, POSITIVE)),
}
Tactics = tuple[Tactic, ...]


@cache
def _lemma(name: str, tactics: Tactics) -> Theorem:
    """Proved by the search itself, at no cost to the budget of the claim that first needs it."""
    goal, *conditions = _STATEMENTS[name]
    context = Context(Search({_X.name}))
    for condition in conditions:
        context.add(derive("assume", condition))
    effort = Effort(fuel=2, depth=2, boxes=40, cuts=2 if name == "sine at first" else 0)
    others = tuple(tactic for tactic in tactics if tactic is not by_the_quadrant)
    if (found := Prover(context, effort, others).prove(goal.term, goal.signs)) is None:
        raise LookupError(f"the search no longer proves its own lemma: {name}")
    return found


@cache
def _atan_tail(tactics: Tactics) -> Theorem:
    inverse = steps.evidently(_X**-1, POSITIVE, derive("assume", _ABOVE))
    near = instance(_lemma("atan below its tangent", tactics), {_X: _X**-1}, inverse)
    same = _lemma("atan of the inverse", tactics)
    witness = near.fact.term + same.fact.term
    return steps.algebra(_ATAN - PI / 2 + _X**-1, POSITIVE, witness, [near, same])


@cache
def _atan_range(tactics: Tactics) -> Theorem:
    gap, same = PI / 2 - _ATAN, _lemma("atan of the inverse", tactics)
    above = steps.algebra(
        gap, POSITIVE, _INVERSE - same.fact.term, [same, derive("assume", _ABOVE)]
    )
    below = steps.evidently(gap, POSITIVE, steps.assume(_X, NONPOSITIVE))
    return steps.by_cases(
        above.fact, steps.total_term(_X), [(POSITIVE, above), (NONPOSITIVE, below)]
    )


@cache
def _sine_on_its_arch(signs: Signs, tactics: Tactics) -> Theorem:
    """The sine is positive between 0 and pi, by its symmetry, and is 0 at the ends."""
    goal = has_sign(_SIN, signs)
    if signs == POSITIVE:
        first, late = _lemma("sine at first", tactics), steps.assume(num(2) - _X, NONPOSITIVE)
        early = steps.algebra(num(2) - (PI - _X), POSITIVE, num(4) - PI - late.fact.term, [late])
        mirror = instance(first, {_X: PI - _X}, early)
        second = steps.algebra(_SIN, POSITIVE, mirror.fact.term, [mirror])
        cases = [(POSITIVE, first), (NONPOSITIVE, second)]
        return steps.by_cases(goal, steps.total_term(num(2) - _X), cases)
    found = _sine_on_its_arch(POSITIVE, tactics)
    for bound, end, side in ((_FROM_ZERO, num(0), 1), (_UP_TO_PI, PI, -1)):
        there = steps.algebra(_X - end, ZERO, bound.term * side, [steps.assume(bound.term, ZERO)])
        at_end = steps.rewritten(steps.evidently(make("sin", end), signs), _SIN, there, _X, end)
        found = steps.by_cases(goal, derive("assume", bound), [(POSITIVE, found), (ZERO, at_end)])
    return found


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
    found = instance(_sine_on_its_arch(goal.signs, goal.prover.tactics), {_X: rest}, above, below)
    return goal.since(witness * num(c), found)


def _bounds(prover: Prover, atom: Term) -> Iterator[Theorem]:
    x, tactics = atom.args[0], prover.tactics
    known = term_signs(prover.context, x)
    if atom.op == "cos":
        yield instance(_lemma("cosine above its parabola", tactics), {_X: x}, known)
    for y in (x, -x):
        signed = steps.evidently(y, steps.oriented(known.fact.signs, y is x), known)
        if atom.op == "atan":
            yield instance(_atan_range(tactics), {_X: y}, signed)
        if atom.op == "sin" and signed.fact.signs <= NONNEGATIVE:
            weak = steps.weakened(signed, NONNEGATIVE)
            yield instance(_lemma("sine below its tangent", tactics), {_X: y}, weak)
        if atom.op == "atan" and signed.fact.signs == POSITIVE:
            yield instance(_atan_tail(tactics), {_X: y}, signed)
        if atom.op == "erf" and signed.fact.signs == POSITIVE:
            yield steps.axiom("erf-tail", [y], signed)


def by_estimates_alone(goal: Goal) -> Theorem | None:
    return _estimated(goal, depth=0, boxes=0)


def by_estimates(goal: Goal) -> Theorem | None:
    return _estimated(goal, depth=min(2, goal.effort.depth), boxes=0)


def _estimated(goal: Goal, **effort_for_the_rest: int) -> Theorem | None:
    """Put a bound in the place of a function."""
    context, effort = goal.context, goal.effort
    atoms = [a for a in varying_atoms(goal.poly) if a.op in ("sin", "cos", "atan", "erf")]
    if not (atoms and goal.is_inequality and effort.witnesses and effort.fuel):
        return None
    options = []
    for atom in atoms:
        if (atom, "estimates") not in context.notes:
            bounds = [context.simplified(bound)[0] for bound in _bounds(goal.prover, atom)]
            cleared = [polynomial_facts(context, bound)[-1][1] for bound in bounds]
            context.notes[atom, "estimates"] = ranges(context, atom) + as_facts(cleared)
        for fact in context.notes[atom, "estimates"]:
            options += expansions(goal, fact, [atom])
    prover = goal.prover.using(fuel=effort.fuel - 1, cuts=0, renames=False, **effort_for_the_rest)
    return by_best_reduction(goal, prover, options)
