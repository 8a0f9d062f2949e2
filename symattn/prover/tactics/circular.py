"""Lemmas on the circular functions, each proved once in a process and then instantiated."""

from functools import cache

from symattn.kernel.operators import NONNEGATIVE, NONPOSITIVE, PI, POSITIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Signs, make, num, variable
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.effort import Effort
from symattn.prover.engine.goals import Prover, Tactic
from symattn.prover.engine.lemmas import instance

X = variable("#x")
_SIN, _COS, _ATAN = (make(name, X) for name in ("sin", "cos", "atan"))


_ABOVE, _FROM_ZERO = has_sign(X, POSITIVE), has_sign(X, NONNEGATIVE)
_BELOW_PI, _UP_TO_PI = has_sign(PI - X, POSITIVE), has_sign(PI - X, NONNEGATIVE)
_INVERSE = make("atan", X**-1)
_STATEMENTS = {  # what each lemma says, and then what it assumes
    "atan of the inverse": (has_sign(_ATAN + _INVERSE - PI / 2, ZERO), _ABOVE),
    "atan below its tangent": (has_sign(X - _ATAN, POSITIVE), _ABOVE),
    "sine below its tangent": (has_sign(X - _SIN, NONNEGATIVE), _FROM_ZERO),
    "cosine above its parabola": (has_sign(_COS - 1 + X**2 / 2, NONNEGATIVE),),
    "sine at first": (has_sign(_SIN, POSITIVE), _ABOVE, has_sign(num(2) - X, POSITIVE)),
}
Tactics = tuple[Tactic, ...]


@cache
def lemma(name: str, tactics: Tactics) -> Theorem:
    """Proved by the search itself, at no cost to the budget of the claim that first needs it."""
    goal, *conditions = _STATEMENTS[name]
    context = Context(Search({X.name}))
    for condition in conditions:
        context.add(derive("assume", condition))
    effort = Effort(depth=2, boxes=40, cuts=2)  # with no fuel, no step asks for a lemma in turn
    if (found := Prover(context, effort, tactics).prove(goal.term, goal.signs)) is None:
        raise LookupError(f"the search no longer proves its own lemma: {name}")
    return found


@cache
def atan_tail(tactics: Tactics) -> Theorem:
    inverse = steps.evidently(X**-1, POSITIVE, derive("assume", _ABOVE))
    near = instance(lemma("atan below its tangent", tactics), {X: X**-1}, inverse)
    same = lemma("atan of the inverse", tactics)
    witness = near.fact.term + same.fact.term
    return steps.algebra(_ATAN - PI / 2 + X**-1, POSITIVE, witness, [near, same])


@cache
def atan_range(tactics: Tactics) -> Theorem:
    gap, same = PI / 2 - _ATAN, lemma("atan of the inverse", tactics)
    above = steps.algebra(
        gap, POSITIVE, _INVERSE - same.fact.term, [same, derive("assume", _ABOVE)]
    )
    below = steps.evidently(gap, POSITIVE, steps.assume(X, NONPOSITIVE))
    return steps.by_cases(
        above.fact, steps.total_term(X), [(POSITIVE, above), (NONPOSITIVE, below)]
    )


@cache
def sine_on_its_arch(signs: Signs, tactics: Tactics) -> Theorem:
    """The sine is positive between 0 and pi, by its symmetry, and is 0 at the ends."""
    goal = has_sign(_SIN, signs)
    if signs == POSITIVE:
        first, late = lemma("sine at first", tactics), steps.assume(num(2) - X, NONPOSITIVE)
        early = steps.algebra(num(2) - (PI - X), POSITIVE, num(4) - PI - late.fact.term, [late])
        mirror = instance(first, {X: PI - X}, early)
        second = steps.algebra(_SIN, POSITIVE, mirror.fact.term, [mirror])
        cases = [(POSITIVE, first), (NONPOSITIVE, second)]
        return steps.by_cases(goal, steps.total_term(num(2) - X), cases)
    found = sine_on_its_arch(POSITIVE, tactics)
    for bound, end, side in ((_FROM_ZERO, num(0), 1), (_UP_TO_PI, PI, -1)):
        there = steps.algebra(X - end, ZERO, bound.term * side, [steps.assume(bound.term, ZERO)])
        at_end = steps.rewritten(steps.evidently(make("sin", end), signs), _SIN, there, X, end)
        found = steps.by_cases(goal, derive("assume", bound), [(POSITIVE, found), (ZERO, at_end)])
    return found
