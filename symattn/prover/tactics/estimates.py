"""Standard bounds on the circular functions and erf, which also give their limits at infinity."""

from collections.abc import Iterator
from functools import cache

from symattn.kernel.operators import NONNEGATIVE, NONPOSITIVE, PI, POSITIVE, ZERO
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, make, variable
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.engine.consequences import polynomial_facts
from symattn.prover.engine.context import Context
from symattn.prover.engine.effort import Effort
from symattn.prover.engine.goals import Goal, Prover, Tactic
from symattn.prover.engine.lemmas import instance
from symattn.prover.engine.quick import term_signs
from symattn.prover.engine.ranges import ranges
from symattn.prover.shapes import varying_atoms
from symattn.prover.tactics.positivity import by_best_reduction, expansions
from symattn.prover.tactics.witnesses.facts import as_facts

_X = variable("#x")
_SIN, _COS, _ATAN = (make(name, _X) for name in ("sin", "cos", "atan"))


@cache
def _lemma(name: str, tactics: tuple[Tactic, ...]) -> Theorem:
    """Proved by the search itself, at no cost to the budget of the claim that first needs it."""
    inverse, given = _X**-1, steps.assume(_X, POSITIVE if "atan-" in name else NONNEGATIVE)
    if name == "atan-tail":
        near = instance(
            _lemma("atan-below", tactics), {_X: inverse}, steps.evidently(inverse, POSITIVE, given)
        )
        same = _lemma("atan-inverse", tactics)
        witness = near.fact.term + same.fact.term
        return steps.algebra(_ATAN - PI / 2 + inverse, POSITIVE, witness, [near, same])
    if name == "arc":
        same, other = _lemma("atan-inverse", tactics), steps.assume(_X, NONPOSITIVE)
        above = steps.algebra(
            PI / 2 - _ATAN,
            POSITIVE,
            make("atan", inverse) - same.fact.term,
            [same, steps.assume(_X, POSITIVE)],
        )
        below = steps.evidently(above.fact.term, POSITIVE, other)
        cases = [(POSITIVE, above), (NONPOSITIVE, below)]
        return steps.by_cases(above.fact, steps.total_term(_X), cases)
    term, signs = {
        "atan-inverse": (_ATAN + make("atan", inverse) - PI / 2, ZERO),
        "atan-below": (_X - _ATAN, POSITIVE),
        "sine": (_X - _SIN, NONNEGATIVE),
        "cosine": (_COS - 1 + _X**2 / 2, NONNEGATIVE),
    }[name]
    context = Context(Search({_X.name}))
    if name != "cosine":
        context.add(given)
    found = Prover(context, Effort(fuel=2, depth=2), tactics).prove(term, signs)
    if found is None:
        raise LookupError(f"the search no longer proves its own lemma {name}")
    return found


def _bounds(prover: Prover, atom: Term) -> Iterator[Theorem]:
    context, x = prover.context, atom.args[0]
    known = term_signs(context, x)
    if atom.op == "cos":
        yield instance(_lemma("cosine", prover.tactics), {_X: x}, known)
    for y in (x, -x):
        signed = steps.evidently(y, steps.oriented(known.fact.signs, y is x), known)
        if atom.op == "atan":
            yield instance(_lemma("arc", prover.tactics), {_X: y}, signed)
        if atom.op == "sin" and signed.fact.signs <= NONNEGATIVE:
            yield instance(
                _lemma("sine", prover.tactics), {_X: y}, steps.weakened(signed, NONNEGATIVE)
            )
        if atom.op == "atan" and signed.fact.signs == POSITIVE:
            yield instance(_lemma("atan-tail", prover.tactics), {_X: y}, signed)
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
