"""Taylor's theorem, as a chain of uses of the mean value theorem with no search between them."""

from contextlib import suppress
from dataclasses import dataclass

from symattn.kernel.derivatives import derivative, is_continuous
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, POSITIVE, ZERO, has_sign
from symattn.kernel.polynomials import UNIT
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Signs, Term, replace, total
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Prover
from symattn.prover.engine.lemmas import instance
from symattn.prover.engine.quick import term_signs
from symattn.prover.engine.roots import slope_of
from symattn.prover.shapes import grouped, transcendental_in
from symattn.prover.tactics.boxes import interval

_HIGH, _HIGHEST, _LARGEST = 3, 60, 900


@dataclass(frozen=True)
class Side:
    """The points t between an anchor and x, of which the prover knows no more than that."""

    prover: Prover
    t: Term
    anchor: Term
    x: Term
    above: bool  # whether x is above the anchor

    def ends(self, point: Term) -> tuple[Term, Term]:
        return (self.anchor, point) if self.above else (point, self.anchor)

    def next_signs(self, signs: Signs) -> Signs:
        return steps.oriented(signs, self.above)


def by_taylor(side: Side, slope: Term, signs: Signs, least: int) -> Theorem | None:
    """The slope's sign, from a later derivative's, if those before start on the right side of 0."""
    prover, t = side.prover, side.t
    if (defined := prover.defined(slope)) is None:
        return None
    simplest, back = prover.context.simplified(defined)
    levels: list[tuple[Term, Signs, Theorem]] = []
    function = simplest.fact.term
    bounded = function.free == {t} and None not in interval(prover.context, t)
    while len(levels) < _HIGHEST and _is_worth_differentiating(side, function, signs):
        if not bounded and _never_shrinks(function, t):
            break
        start = _at_the_anchor(side, function, signs)
        if start and 0 not in start.fact.signs and bounded and len(levels) >= _HIGH:
            break  # the contact is resolved, and boxes can do the rest
        following = slope_of(function, t)
        wanted = side.next_signs(signs if not start or 0 in start.fact.signs else signs | ZERO)
        if not (start and prover.context.observed(following) <= wanted):
            break
        if prover.using(depth=0, cuts=0).defined(following.term) is None:
            break
        levels.append((function, signs, start))
        function, signs = following.term, wanted
        if 0 not in start.fact.signs and normal(function).bottom.term.free:
            break
    found = None
    while len(levels) >= least and (found := prover.prove(function, signs)) is None:
        if prover.context.observed(normal(function)) <= signs:
            return None
        function, signs, _ = levels.pop()  # the attempt has shown that to be false
    if found is None:
        return None
    words = f"derivative {len(levels) + 1} keeps one sign, and the lower ones start right at {{}}"
    prover.context.remarked(found, words, side.anchor)
    for function, signs, start in reversed(levels):
        if (earlier := _integrated(side, function, signs, start, found)) is None:
            return None
        found = earlier
    return back(found)


def _is_worth_differentiating(side: Side, function: Term, signs: Signs) -> bool:
    context = side.prover.context
    context.search.tick(10 + function.size // 2)
    atoms = [atom for atom in normal(function).top.atoms if side.t in atom.free]
    if function.size > _LARGEST or len(atoms) < 2 or not transcendental_in(function):
        return False
    return is_continuous(function, side.t) and not term_signs(context, function).fact.signs <= signs


def _never_shrinks(function: Term, t: Term) -> bool:
    """Whether every term has an exponential, so that only a new divisor can remove one."""
    return UNIT not in grouped(normal(function).top, lambda a: a.op == "exp" and t in a.free)


def _at_the_anchor(side: Side, function: Term, signs: Signs) -> Theorem | None:
    value = replace(function, {side.t: side.anchor})
    light = side.prover.using(depth=0, cuts=0, boxes=0, witnesses=0, z3=0)
    with suppress(Unable):
        if found := _strict_or_weak(light, value, signs):
            return found if side.t not in {x for h in found.hypotheses for x in h.free} else None
    return None


def _strict_or_weak(prover: Prover, value: Term, signs: Signs) -> Theorem | None:
    strict = prover.prove(value, signs - ZERO) if normal(value).top.terms else None
    return strict or prover.prove(value, signs | ZERO)


def _integrated(
    side: Side, function: Term, signs: Signs, start: Theorem, slope: Theorem
) -> Theorem | None:
    """The function's sign at t, from its sign at the anchor and that of its slope at every t."""
    prover, t, s = side.prover, side.t, side.prover.context.search.fresh("s")
    defined = prover.defined(function)
    formula = defined and prover.defined(derivative(function, t))
    if not (defined and formula):
        return None
    slope = steps.algebra(formula.fact.term, slope.fact.signs, slope.fact.term, [formula, slope])
    # What holds at t holds at each s between the anchor and t, as that is before x too.
    outer, inner = side.ends(side.x), side.ends(t)
    gaps = (outer[1] - t, t - s) if side.above else (t - outer[0], s - t)
    reach = replace(gaps[0], {t: s})
    near = steps.algebra(reach, POSITIVE, total(gaps), [steps.assume(g, POSITIVE) for g in gaps])
    defined_at_s, slope_at_s = (instance(found, {t: s}, near) for found in (defined, slope))
    path = defined_at_s.fact.term
    change = replace(path, {s: inner[1]}) - replace(path, {s: inner[0]})
    ordered = steps.assume(inner[1] - inner[0], POSITIVE)
    premises = [ordered, steps.evidently(change, ANY, defined, start), defined_at_s, slope_at_s]
    moved = derive("mean-value", has_sign(change, slope.fact.signs), premises, path, s, *inner)
    witness = start.fact.term + change * (1 if side.above else -1)
    return prover.context.algebra(function, signs, witness, start, moved)
