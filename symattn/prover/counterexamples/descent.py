"""Compass search with a step for each direction, which can follow a gap into a narrow window."""

from collections.abc import Callable
from itertools import permutations

from flint import arb

from symattn.kernel.terms import REAL, Term
from symattn.prover.budget import Search
from symattn.prover.numeric import Values, tame

Objective = Callable[[Values], arb | None]  # None outside the domain
Direction = Callable[[Values, arb], Values]


def _directions(xs: list[Term]) -> list[Direction]:
    def shift(moved: list[Term]) -> Direction:
        return lambda at, step: {x: at[x] + step for x in moved}

    def stretch(moved: list[Term]) -> Direction:
        return lambda at, step: {x: at[x] * step.min(arb(60)).max(arb(-60)).exp() for x in moved}

    def approach(x: Term, y: Term) -> Direction:
        return lambda at, step: {x: at[y] + stretch([x])({x: at[x] - at[y]}, step)[x]}

    groups = [[x] for x in xs] + ([xs] if len(xs) > 1 else [])
    pairs = list(permutations(xs, 2)) if len(xs) <= 4 else []
    groups += [[x, y] for x, y in pairs if x.order < y.order and len(xs) > 2]
    return [*map(shift, groups), *map(stretch, groups), *(approach(x, y) for x, y in pairs)]


def descend(objective: Objective, start: Values, sweeps: int, search: Search) -> Values:
    """A point where the objective is lower; the first that is found below zero."""
    at, best = start, objective(dict(start))
    directions = _directions([x for x in start if x.op == REAL])
    steps = [arb(1) / 4 for _ in directions]
    for _ in range(sweeps):
        for n, direction in enumerate(directions):
            if best is None or best < 0:
                return at
            for step in (steps[n], -steps[n]):
                moved = {x: value.mid() for x, value in direction(at, step).items()}
                value = objective(at | moved) if all(map(tame, moved.values())) else None
                if value is not None and value < best:
                    at, best, steps[n] = at | moved, value, (2 * step).mid()
                    break
            else:
                # A step that has died away starts again, as the point may have moved since.
                steps[n] = steps[n] / 4 if abs(steps[n]) > 1e-60 else arb(search.rng.random())
    return at
