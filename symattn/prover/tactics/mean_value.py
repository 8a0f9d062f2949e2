"""The mean value theorem: a sign at an anchor, and the derivative's sign on the way from there."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice, permutations

from flint import arb, fmpq

from symattn.kernel.claims import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Fact, Signs
from symattn.kernel.normal import normal
from symattn.kernel.polynomials import ONE, Exponent, Poly, Ratio, factors, rational
from symattn.kernel.rules import Theorem, derivative, derive
from symattn.kernel.terms import RuleError, Term, num, product, replace
from symattn.prover.search import steps
from symattn.prover.search.context import Context
from symattn.prover.search.goals import Goal, Prover
from symattn.prover.search.roots import landmarks, roots, slope_of
from symattn.prover.search.samples import Sample
from symattn.prover.shapes import (
    all_parts,
    grouped,
    monomial_poly,
    powers_of,
    transcendental_in,
    unknowns,
)
from symattn.prover.tactics.leaves import contradiction
from symattn.prover.tactics.structure import THREE_WAYS, observed_sign

_MOVES_TRIED, _LARGEST = 3, 1500


@dataclass(frozen=True)
class Move:
    """Divide the goal by `divisor`, and follow the quotient from the anchor to x."""

    x: Term
    anchor: Term
    divisor: Poly
    quotient: Term
    cost: tuple[int, ...]


def divisors(poly: Poly, x: Term) -> list[Poly]:
    """What to divide by, so that differentiating in x removes a log or a whole exponential."""
    moving = [atom for atom in poly.atoms if x in unknowns(atom)]
    logs, exps = ([atom for atom in moving if atom.op == op] for op in ("log", "exp"))
    found = []
    for atom in logs + [x] * (x in moving and bool(exps)):
        powers = powers_of(poly, atom)
        found.append(powers[max(powers)])
    found.append(ONE)
    groups = grouped(poly, lambda atom: atom in exps)
    found += [monomial_poly(monomial) for monomial in groups] * (len(groups) <= 4)
    varying = [
        [part for part in factors(divisor)[1].items() if x in unknowns(part[0].term)]
        for divisor in found
    ]
    return list(dict.fromkeys(_multiplied(parts) for parts in varying))


def _multiplied(parts: list[tuple[Poly, Exponent]]) -> Poly:
    return normal(product(f.term ** rational(k) for f, k in parts)).top


def anchors(goal: Goal, x: Term) -> list[Term]:
    found = [root for poly in goal.context.known for root in roots(poly, x)]
    found += [*landmarks(goal.term, x), num(0), num(1), num(fmpq(1, 2))]
    return found + [z for y in unknowns(goal.term) if y is not x for z in (y, -y)]


def moves(goal: Goal) -> list[Move]:
    """The moves that no sample speaks against, the most promising first."""
    context, found = goal.context, []
    hinted = context.search.anchors
    for x in transcendental_in(goal.term):
        usual = [hinted.get(x, num(0)), *anchors(goal, x)]
        for divisor in divisors(goal.poly, x):
            seen = context.observed(divisor.term)
            if 0 in seen or seen >= NONZERO:
                continue
            divisor = divisor.scaled(-1) if -1 in seen else divisor
            with suppress(RuleError):
                quotient = Ratio.of(goal.poly, divisor).term
                slope = slope_of(quotient, x)
                for anchor in dict.fromkeys([*usual, *roots(slope.top, x)]):
                    context.search.tick()
                    if x in all_parts(anchor) or not _suits(goal, quotient, slope.term, x, anchor):
                        continue
                    with suppress(RuleError):
                        start = normal(replace(quotient, {x: anchor})).top
                        hard = _hardness(slope.top) + _hardness(start)
                        size = slope.top.term.size + start.term.size + anchor.size
                        cost = (hinted.get(x) is not anchor, hard, size)
                        found.append(Move(x, anchor, divisor, quotient, cost))
    return sorted(found, key=lambda move: move.cost)


def _hardness(poly: Poly) -> int:
    """Roughly, how many more derivatives it takes to leave only algebra."""
    hardness = 0
    for part in factors(poly)[1] if poly.terms else ():
        inside = transcendental_in(part.term)
        logs = [atom for atom in part.atoms if atom.op == "log" and atom.free]
        bare = [atom for atom in part.atoms if atom in inside]
        nested = [a for a in part.atoms if a.op == "exp" and a.free and a.args[0] not in inside]
        if len(part.terms) > 1:
            hardness += len(logs) + len(nested) + sum(int(max(powers_of(part, a))) for a in bare)
    return hardness


def _suits(goal: Goal, quotient: Term, slope: Term, x: Term, anchor: Term) -> bool:
    """Whether, at each sample, the quotient starts >= 0 at the anchor and grows towards x."""
    ends = []
    for sample in goal.context.samples:
        start, end = sample.value(anchor), sample.value(x)
        if start is None or end is None or _falls(sample, slope, end - start):
            return False
        ends.append((sample, start, end))
    for n, (sample, start, end) in enumerate(ends):
        there = sample.moved({x: start})
        # A rounded anchor can leave a domain that the exact one is on the edge of.
        if there.signs(quotient) == NEGATIVE or (
            there.value(quotient) is None and start.is_exact()
        ):
            return False
        between = (start + (end - start) * arb(0.5 if n % 2 else 0.03)).mid()
        if _falls(sample.moved({x: between}), slope, end - start):
            return False
    return True


def _falls(sample: Sample, slope: Term, step: arb) -> bool:
    value = sample.value(slope)
    return value is not None and value * step < 0


def by_mean_value(goal: Goal) -> Theorem | None:
    if not (goal.effort.depth and goal.is_inequality) or goal.term.size > _LARGEST:
        return None
    context = goal.context
    if (goal.term, "moves") not in context.notes:
        context.notes[goal.term, "moves"] = moves(goal)
    for move in context.notes[goal.term, "moves"][: _MOVES_TRIED if context.samples else None]:
        with suppress(RuleError):
            if found := _follow(goal, move):
                return found
    return _by_signs_of_divisors(goal)


def _by_signs_of_divisors(goal: Goal) -> Theorem | None:
    """Split on a divisor that changes sign, so that each case can use it."""
    for x in transcendental_in(goal.term) if goal.effort.cuts else ():
        for part in factors(divisors(goal.poly, x)[0])[1]:
            known = goal.context.signs(part)
            if len(known.fact.signs) > 1 and not observed_sign(goal.prover, part, strict=True):
                return goal.split(known, THREE_WAYS, cuts=goal.effort.cuts - 1)
    return None


def _follow(goal: Goal, move: Move) -> Theorem | None:
    context, x, anchor = goal.context, move.x, move.anchor
    prover = goal.prover.using(logs=True)
    positive = prover.using(depth=0).poly(move.divisor, POSITIVE)
    defined = positive and prover.using(depth=0).defined(move.quotient)
    distance = defined and prover.using(depth=0).defined(x - anchor)
    if not (positive and defined and distance):
        return None
    at_anchor = replace(move.quotient, {x: anchor})
    start = prover.prove(at_anchor, goal.signs) or prover.prove(at_anchor, NONNEGATIVE)
    if start is None:
        return None
    growth = NONNEGATIVE if start.fact.signs == goal.signs else POSITIVE
    branches = []
    for side in THREE_WAYS:
        if side == ZERO and growth == NONNEGATIVE:
            branch = steps.rewritten(
                start, move.quotient, steps.assume(x - anchor, ZERO), x, anchor
            )
        else:
            inner = prover.inside(context.case(x - anchor, side))
            empty = inner.context.absurd or (not inner.context.samples and contradiction(inner))
            if empty:
                branches.append((side, empty))
                continue
            if side == ZERO:
                found = inner.prove_defined(defined, goal.signs)
            else:
                found = _one_side(inner, move, side, defined, start, growth, goal.signs)
            if found is None:
                return None
            branch = found
        branches.append((side, branch))
    quotient = steps.by_cases(Fact(move.quotient, goal.signs), distance, branches)
    return goal.since(move.quotient * move.divisor.term, quotient, positive)


def _one_side(
    prover: Prover,
    move: Move,
    side: Signs,
    defined: Theorem,
    start: Theorem,
    growth: Signs,
    signs: Signs,
) -> Theorem | None:
    x, above = move.x, side == POSITIVE
    low, high = (move.anchor, x) if above else (x, move.anchor)
    case = steps.assume(x - move.anchor, side)
    ordered = steps.algebra(high - low, POSITIVE, case.fact.term * max(side), [case])
    t, between = _between(prover, x, low, high)
    path = replace(move.quotient, {x: t})
    change = _change(
        prover.inside(between),
        path,
        t,
        ordered,
        [defined, start],
        steps.oriented(growth, above),
        low,
        high,
    )
    if change is None:
        return None
    witness = start.fact.term + change.fact.term * max(side)
    return steps.algebra(move.quotient, signs, witness, [start, change])


def _change(
    prover: Prover,
    path: Term,
    t: Term,
    ordered: Theorem,
    ends: list[Theorem],
    signs: Signs,
    low: Term,
    high: Term,
) -> Theorem | None:
    """The sign of path(high) - path(low), from a prover that knows low < t < high."""
    prover = prover.using(depth=prover.effort.depth - 1)
    defined = prover.defined(path)
    slope = defined and prover.prove(derivative(path, t), signs)
    if not (defined and slope):
        return None
    change = replace(path, {t: high}) - replace(path, {t: low})
    premises = [ordered, steps.evidently(change, ANY, *ends), defined, slope]
    return derive("mean-value", Fact(change, signs), premises, path, t, low, high)


def _open_segment(context: Context, t: Term, low: Term, high: Term) -> Context:
    rng, samples = context.search.rng, []
    for sample in context.samples:
        start, end = sample.value(low), sample.value(high)
        if start is not None and end is not None:
            samples.append(sample.moved({t: (start + (end - start) * arb(rng.random())).mid()}))
    segment = context.branch(samples)
    segment.add(steps.assume(t - low, POSITIVE))
    segment.add(steps.assume(high - t, POSITIVE))
    return segment


def _between(prover: Prover, x: Term, low: Term, high: Term) -> tuple[Term, Context]:
    """A new t with low < t < high, and a context where what is known of x has passed to t."""
    context = prover.context
    if (x, low, high) not in context.notes:
        t = context.search.fresh("t")
        segment = _open_segment(context, t, low, high)
        light, carried = prover.inside(segment).using(depth=0, cuts=0, boxes=0), []
        for poly, theorem in list(context.known.items()):
            signs = theorem.fact.signs
            if x in unknowns(poly.term) and signs != ZERO:
                moved = replace(poly.term, {x: t})
                carried.append(light.prove(moved, signs - ZERO) or light.prove(moved, signs))
        between = segment.keeping(lambda poly: x not in unknowns(poly.term), segment.samples)
        for theorem in filter(None, carried):
            between.add(theorem)
        context.notes[x, low, high] = (t, between)
    found: tuple[Term, Context] = context.notes[x, low, high]
    return found


def _pairings(goal: Goal) -> Iterator[dict[Term, Term]]:
    """Ways to move several unknowns at once onto others, or onto 0, at which the goal vanishes."""
    moving = transcendental_in(goal.term)
    for size in (2, 3):
        for movers in combinations(moving, size) if len(moving) <= 6 else ():
            others = [y for y in moving if y not in movers]
            for targets in [*permutations(others, size), (num(0),) * size]:
                pairing = dict(zip(movers, targets, strict=True))
                with suppress(RuleError):
                    if not normal(replace(goal.term, pairing)).top.terms:
                        yield pairing


def by_segment_between_points(goal: Goal) -> Theorem | None:
    """A goal in many unknowns often compares two points, so the segment comes first."""
    return _along_a_segment(goal, 1) if len(transcendental_in(goal.term)) >= 4 else None


def by_segment(goal: Goal) -> Theorem | None:
    return _along_a_segment(goal, 2) if goal.effort.cuts else None


def _along_a_segment(goal: Goal, depth: int) -> Theorem | None:
    """Move several unknowns together, along the straight line from where the goal vanishes."""
    if not (goal.effort.depth and goal.signs == NONNEGATIVE):
        return None
    context, prover = goal.context, goal.prover.using(cuts=0, depth=depth)
    zero, one = num(0), num(1)
    for pairing in islice(_pairings(goal), 2):
        divisor = max((divisors(goal.poly, x)[0] for x in pairing), key=lambda d: len(d.terms))
        for x in pairing:  # the whole coefficient of a bare unknown is the cleared denominator
            powers = powers_of(goal.poly, x)
            divisor = powers[1].primitive()[1] if powers.keys() == {0, 1} else divisor
        positive = prover.poly(divisor, POSITIVE)
        if positive is None:
            continue
        quotient, t = Ratio.of(goal.poly, divisor).term, context.search.fresh("t")
        path = replace(quotient, {x: y + t * (x - y) for x, y in pairing.items()})
        start = prover.prove(replace(path, {t: zero}), ZERO)
        end = prover.defined(replace(path, {t: one}))
        if start and end:
            ordered = steps.evidently(one - zero, POSITIVE)
            inner = prover.inside(_open_segment(context, t, zero, one))
            if change := _change(inner, path, t, ordered, [start, end], NONNEGATIVE, zero, one):
                witness = (start.fact.term + change.fact.term) * divisor.term
                return goal.since(witness, start, change, positive)
    return None
