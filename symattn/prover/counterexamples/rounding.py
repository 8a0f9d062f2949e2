"""Exact points from those that the search in floats finds."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import arb, ctx, fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.operators import ZERO
from symattn.kernel.terms import Formula, Term, num
from symattn.prover.budget import Search
from symattn.prover.counterexamples.evolution import Evolution
from symattn.prover.counterexamples.simplest import roundings
from symattn.prover.counterexamples.solving import INTERVAL_DIGITS, Landing
from symattn.prover.counterexamples.target import Found, Proposal, Target, first_accepted, magnitude
from symattn.prover.numeric import Values, value_of
from symattn.prover.shapes import all_parts

_MOST_TRIES = 3  # of each kind. Floats that mislead so often will go on doing so
_ROUNDING, _SIMPLIFYING = 400, 12_000  # steps


def evolved(evolution: Evolution, search: Search) -> Found | None:
    """Work on a hit is not held to the stage's allowance, as it should end the hunt."""
    space, tries = evolution.space, {True: 0, False: 0}
    facts = [part for shown in space.extent.shown for part in all_parts(shown) if part.op == "fact"]
    ties_count = any(0 not in fact.signs for fact in facts)
    for point, is_tie in evolution.candidates():
        tries[is_tie] += 1
        if not is_tie and tries[is_tie] > _MOST_TRIES:
            break
        if is_tie and (not ties_count or tries[is_tie] > _MOST_TRIES):
            continue
        points, caps = [point], dict(space.caps)
        if not is_tie:
            with search.uninterrupted(), search.allowing(_SIMPLIFYING):
                points.insert(0, evolution.simplified(point))
            space.caps = caps
        for layout, values in map(space.exactly, points):
            with search.uninterrupted(), suppress(Unable):
                target = Target(space.extent, layout, search)
                with search.allowing(
                    _ROUNDING
                    + (1000 if target.is_slow else 0)
                    + 12 * target.cost
                    + target.work // 5
                ):
                    if found := first_accepted(target, _near(target, values, is_tie, search)):
                        return found
    return None


def _near(
    target: Target, values: Mapping[Term, fmpq], is_tie: bool, search: Search
) -> Iterator[Proposal]:
    """The point, then the point with its equations solved, then with all that is tight solved."""
    itself = {x: num(value) for x, value in values.items()}
    rounded = list(roundings(dict(values)))[:14]
    points = rounded if is_tie else [itself, *rounded[4::3]]
    yield from ((point, dict) for point in points)
    balls: Values = {x: arb(value) for x, value in values.items()}
    with ctx.workprec(64 if target.is_slow else ctx.prec):
        tight = _tight(target.assumed, balls)
        ties = _tight(target.shown, balls) if is_tie else []
    equations = [fact.term for fact in tight if fact.signs == ZERO]
    bounds = [fact.term for fact in tight if fact.signs - ZERO and 0 in fact.signs]
    equations += [fact.term for fact in ties if 0 not in fact.signs][:1]
    for system in filter(None, [equations, equations + bounds] if bounds else [equations]):
        for point in rounded[:6:2] if is_tie else [itself, rounded[4]]:
            for digits in INTERVAL_DIGITS:
                landing = Landing(system, values, search, digits)
                yield {x: value for x, value in point.items() if x not in landing.solved}, landing
                if not landing.has_isolated:
                    break


def _tight(formula: Formula, values: Values) -> list[Formula]:
    """The facts whose two sides are all but equal."""
    if formula.op != "fact":
        return [fact for part in formula.args for fact in _tight(part, values)]
    gap = value_of(formula.term, values)
    is_solvable = not any(part.op == "eigenvalue" for part in all_parts(formula))
    if gap is None or not formula.free or not is_solvable:
        return []
    return [formula] if abs(gap) < 1e-6 * (magnitude(formula.term, values) + 1e-2) else []
