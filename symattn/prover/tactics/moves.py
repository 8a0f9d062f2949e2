"""Choosing how to use the mean value theorem: which unknown, which anchor, which divisor."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

from flint import arb, fmpq

from symattn.kernel.derivatives import is_continuous
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NEGATIVE, NONZERO, PI
from symattn.kernel.polynomials import ONE, Exponent, Poly, Ratio, factors, rational
from symattn.kernel.terms import Term, num, product, replace
from symattn.prover.engine.goals import Goal
from symattn.prover.engine.roots import landmarks, roots, slope_of
from symattn.prover.engine.samples import Sample
from symattn.prover.shapes import (
    grouped,
    monomial_poly,
    parts_named,
    powers_of,
    transcendental_in,
    unknowns,
)

_CLOSELY_WATCHED = 12  # samples
_WITH_SIMPLER_SLOPES = ("log", "atan", "asin", "erf")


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
    logs = [atom for atom in moving if atom.op in _WITH_SIMPLER_SLOPES]
    exps = [atom for atom in moving if atom.op == "exp"]
    found = []
    for atom in [*logs, x] if x in moving and exps else logs:
        powers = powers_of(poly, atom)
        found.append(powers[max(powers)])
    found.append(ONE)
    groups = grouped(poly, lambda atom: atom in exps)
    if len(groups) <= 4:
        found += map(monomial_poly, groups)
    if len(groups) == 2:
        found += [c * monomial_poly(monomial) for monomial, c in groups.items()]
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
    if any(x in part.free for part in parts_named(goal.term, "sin", "cos")):
        found += [normal(PI * num(fmpq(k, 2))).term for k in (1, -1, 2, -2)]
    return found + [z for y in unknowns(goal.term) if y is not x for z in (y, -y)]


def quotients(goal: Goal, x: Term) -> Iterator[tuple[Poly, Term]]:
    """Each divisor that looks positive, with the goal divided by it."""
    for divisor in divisors(goal.poly, x):
        seen = goal.context.observed(divisor)
        if not (0 in seen or seen >= NONZERO):
            divisor = divisor.negated if -1 in seen else divisor
            quotient = Ratio.of(goal.poly, divisor).term
            if is_continuous(quotient, x):
                yield divisor, quotient


def moves(goal: Goal) -> list[Move]:
    """The moves that no sample speaks against, the most promising first."""
    notes = goal.context.notes
    if (goal.term, "moves") not in notes:
        found = [move for x in transcendental_in(goal.term) for move in _moves_in(goal, x)]
        notes[goal.term, "moves"] = sorted(found, key=lambda move: move.cost)
    return list(notes[goal.term, "moves"])


def _moves_in(goal: Goal, x: Term) -> Iterator[Move]:
    search, hinted = goal.context.search, goal.context.shared.anchors
    usual = [hinted.get(x, num(0)), *anchors(goal, x)]
    for divisor, quotient in quotients(goal, x):
        with suppress(Unable):
            slope = slope_of(quotient, x)
            search.tick(3 + 2 * len(slope.top.terms) + quotient.size // 3)
            worse = x in slope.top.atoms and _exponentials(slope.top) > _exponentials(goal.poly)
            for anchor in dict.fromkeys([*usual, *roots(slope.top, x)]):
                search.tick(2 + len(slope.top.terms) // 4)
                if x in anchor.free or not _suits(goal, normal(quotient), slope, x, anchor):
                    continue
                search.tick(8 + 2 * len(slope.top.terms))
                with suppress(Unable):
                    start = normal(replace(quotient, {x: anchor})).top
                    hard = _hardness(slope.top) + _hardness(start)
                    size = slope.top.term.size + start.term.size + anchor.size
                    foreign = not anchor.free <= goal.term.free
                    cost = (hinted.get(x) is not anchor, foreign, worse, hard, size)
                    yield Move(x, anchor, divisor, quotient, cost)


def between_two_points(goal: Goal) -> Move | None:
    """From y to x, if the goal is 0 at x = y and its first or second derivative has no y."""
    moving = transcendental_in(goal.term)
    for x, y in permutations(moving, 2) if len(moving) <= 4 else ():
        if any({x, y} <= part.term.free for part in factors(goal.ratio.bottom)[1]):
            continue
        if not (is_continuous(goal.term, x) and vanishes(goal, {x: y})):
            continue
        slope = slope_of(goal.term, x)
        goal.context.search.tick(3 + 2 * len(goal.poly.terms))
        is_apart = y not in slope.term.free or y not in slope_of(slope.term, x).term.free
        if is_apart and _suits(goal, goal.ratio, slope, x, y):
            return Move(x, y, ONE, goal.term, ())
    return None


def vanishes(goal: Goal, pairing: dict[Term, Term]) -> bool:
    """Whether the goal is 0 with these values for some unknowns."""
    for sample in goal.context.samples[:2]:
        goal.context.search.tick(1 + len(goal.poly.terms) // 10)
        values = {x: value for x, y in pairing.items() if (value := sample.value(y)) is not None}
        if 0 not in sample.moved(values).signs(goal.poly):
            return False
    goal.context.search.tick(goal.term.size // 4)
    with suppress(Unable):
        return not normal(replace(goal.term, pairing)).top.terms
    return False


def _exponentials(poly: Poly) -> int:
    return len(grouped(poly, lambda atom: atom.op == "exp" and bool(atom.free)))


def _hardness(poly: Poly) -> int:
    """Roughly, how many more derivatives it takes to leave only algebra."""
    hardness = 0
    for part in factors(poly)[1] if poly.terms else ():
        inside = transcendental_in(part.term)
        logs = [atom for atom in part.atoms if atom.op in _WITH_SIMPLER_SLOPES and atom.free]
        bare = [atom for atom in part.atoms if atom in inside]
        nested = [a for a in part.atoms if a.op == "exp" and a.free and a.args[0] not in inside]
        if len(part.terms) > 1:
            hardness += len(logs) + len(nested) + sum(int(max(powers_of(part, a))) for a in bare)
    return hardness


def _suits(goal: Goal, quotient: Ratio, slope: Ratio, x: Term, anchor: Term) -> bool:
    """Whether, at each sample, the quotient starts >= 0 at the anchor and grows towards x."""
    ends = []
    for sample in goal.context.samples:
        start, end = sample.value(anchor), sample.value(x)
        if start is None or end is None or _falls(sample, slope, end - start):
            return False
        ends.append((sample, start, end))
    for n, (sample, start, end) in enumerate(ends[:_CLOSELY_WATCHED]):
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


def _falls(sample: Sample, slope: Ratio, step: arb) -> bool:
    value = sample.value(slope)
    return value is not None and value * step < 0
