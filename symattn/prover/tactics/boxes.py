"""Covering a bounded domain with boxes, on each of which ball arithmetic shows the sign."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from flint import arb, fmpq

from symattn.kernel.balls import signs_on_box
from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, has_sign
from symattn.kernel.polynomials import Poly
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Signs, Term, num
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Abandoned, Goal
from symattn.prover.engine.roots import roots
from symattn.prover.numeric import rational_bounds, seen_signs, simple_near, value_of
from symattn.prover.shapes import linear_in, unknowns

Box = dict[Term, tuple[fmpq, fmpq]]
_DEEPEST = 48


def interval(context: Context, x: Term) -> tuple[fmpq | None, fmpq | None]:
    """The best rational bounds on x that are stated outright."""
    lows, highs = [], []
    for poly, theorem in context.known.items():
        if poly.atoms == [x] and (linear := linear_in(poly, x)):
            end = -(linear[1].constant or fmpq(0)) / (linear[0].constant or 1)
            if -1 not in theorem.fact.signs:  # a primitive slope is positive
                lows.append(end)
            if 1 not in theorem.fact.signs:
                highs.append(end)
    return max(lows, default=None), min(highs, default=None)


def _bound(goal: Goal, x: Term, signs: Signs) -> tuple[fmpq, Theorem] | None:
    """A rational c, and the theorem that x - c has these signs."""
    context, below = goal.context, signs == NONNEGATIVE
    stated = interval(context, x)[0 if below else 1]
    guesses = [] if stated is None else [stated]
    for poly in context.known if stated is None else ():
        for root in roots(poly, x):
            near = None if root.free else rational_bounds(root)
            if near:
                guesses.append(root.number if root.op == "num" else near[0 if below else 1])
    if stated is None:
        guesses = sorted(guesses, reverse=below) + [fmpq(-c if below else c) for c in (0, 1, 2, 8)]
    light = goal.prover.using(depth=0, boxes=0, cuts=0)
    return next(((c, t) for c in guesses if (t := light.prove(x - num(c), signs))), None)


@dataclass(frozen=True)
class Leaf:
    term: Term
    signs: Signs
    order: int
    against: Theorem | None  # the known fact that fails on the whole box, if it is empty


@dataclass(frozen=True)
class Cut:
    x: Term
    at: fmpq
    below: Leaf | Cut
    above: Leaf | Cut


class _Planner:
    def __init__(self, goal: Goal, whole: Box) -> None:
        self._goal, self._whole, self._left = goal, whole, goal.effort.boxes
        self._facts = [
            theorem
            for poly, theorem in goal.context.known.items()
            if set(unknowns(poly.term)) <= whole.keys() and not _is_bound(poly)
        ]

    def plan(self, box: Box, depth: int = 0) -> Leaf | Cut | None:
        self._goal.context.search.tick()
        self._left -= 1
        if self._left < 0 or depth > _DEEPEST * len(box):
            return None
        wanted: list[tuple[Term, Signs, Theorem | None]] = [(self._goal.term, POSITIVE, None)]
        wanted += [(t.fact.term, ANY - t.fact.signs, t) for t in self._facts]
        for term, signs, against in wanted:
            for order in (0, 7 if len(box) == 1 else 2):
                self._goal.context.search.tick(1 + term.size * (1 + order) * len(box) // 100)
                with suppress(Unable):
                    if signs_on_box(term, box, order) <= signs:
                        return Leaf(term, signs, order, against)
        self._look_at_the_centre(box)
        x = max(
            box, key=lambda x: (box[x][1] - box[x][0]) / (self._whole[x][1] - self._whole[x][0])
        )
        low, high = box[x]
        at = simple_near((low + high) / 2, (high - low) / 16)
        below = self.plan(box | {x: (low, at)}, depth + 1)
        above = below and self.plan(box | {x: (at, high)}, depth + 1)
        return below and above and Cut(x, at, below, above)

    def _look_at_the_centre(self, box: Box) -> None:
        """Stop if the goal is false there, and keep the point, as the samples have missed it."""
        context = self._goal.context
        centre = {x: arb((low + high) / 2).mid() for x, (low, high) in box.items()}
        if context.samples and seen_signs(value_of(self._goal.term, dict(centre))) == NEGATIVE:
            sample = context.samples[0].moved(centre)
            if sample.meets((poly, known.fact.signs) for poly, known in context.known.items()):
                context.samples.insert(0, sample)
                raise Abandoned

    def is_tight_at_a_corner(self) -> bool:
        for corner in product(*self._whole.values()):
            values = dict(zip(self._whole, map(arb, corner), strict=True))
            outside = any(
                not seen_signs(value_of(t.fact.term, values)) & t.fact.signs for t in self._facts
            )
            if not outside and seen_signs(value_of(self._goal.term, values)) != POSITIVE:
                return True
        return False


def _is_bound(poly: Poly) -> bool:
    return len(poly.atoms) == 1 and linear_in(poly, unknowns(poly.term)[0]) is not None


def by_intervals(goal: Goal) -> Theorem | None:
    return by_boxes(goal) if len(unknowns(goal.term)) == 1 else None


def by_boxes(goal: Goal) -> Theorem | None:
    xs = unknowns(goal.term)
    if not (goal.effort.boxes and goal.is_inequality and 0 < len(xs) <= 3):
        return None
    if goal.context.notes.get((goal.term, "boxes"), 0) >= goal.effort.boxes:
        return None
    goal.context.notes[goal.term, "boxes"] = goal.effort.boxes
    ends = {}
    for x, signs in product(xs, (NONNEGATIVE, NONPOSITIVE)):
        if (found := _bound(goal, x, signs)) is None:
            return None
        ends[x, signs] = found
    box = {x: (ends[x, NONNEGATIVE][0], ends[x, NONPOSITIVE][0]) for x in xs}
    planner = _Planner(goal, box)
    if any(low >= high for low, high in box.values()) or planner.is_tight_at_a_corner():
        return None
    plan = planner.plan(box)
    if plan is None:
        return None
    words = "ball arithmetic shows {} on boxes that cover the domain"
    covered = _carried_out(goal, plan, ends)
    return goal.context.remarked(covered, words, has_sign(goal.term, POSITIVE))


def _carried_out(
    goal: Goal, plan: Leaf | Cut, ends: dict[tuple[Term, Signs], tuple[fmpq, Theorem]]
) -> Theorem:
    if isinstance(plan, Leaf):
        xs = unknowns(goal.term)
        sides = [(x, ends[x, NONNEGATIVE][0], ends[x, NONPOSITIVE][0]) for x in xs]
        bounds = [term for x, low, high in sides for term in (x, num(low), num(high))]
        premises = [theorem for _, theorem in ends.values()]
        found = derive(
            "enclose", has_sign(plan.term, plan.signs), premises, num(plan.order), *bounds
        )
        return steps.both(found, plan.against) if plan.against else found
    offset, branches = plan.x - num(plan.at), []
    for signs, part in ((NONPOSITIVE, plan.below), (NONNEGATIVE, plan.above)):
        narrowed = ends | {(plan.x, signs): (plan.at, steps.assume(offset, signs))}
        branches.append((signs, _carried_out(goal, part, narrowed)))
    return steps.by_cases(has_sign(goal.term, POSITIVE), goal.context.defined(offset), branches)
