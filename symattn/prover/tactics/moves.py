"""Choosing how to use the mean value theorem: which unknown, which anchor, which divisor."""

from contextlib import suppress
from dataclasses import dataclass

from flint import arb, fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NEGATIVE, NONZERO
from symattn.kernel.polynomials import ONE, Exponent, Poly, Ratio, factors, rational
from symattn.kernel.terms import Term, num, product, replace
from symattn.prover.engine.goals import Goal
from symattn.prover.engine.roots import landmarks, roots, slope_of
from symattn.prover.engine.samples import Sample
from symattn.prover.shapes import (
    all_parts,
    grouped,
    monomial_poly,
    powers_of,
    transcendental_in,
    unknowns,
)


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
    hinted = context.shared.anchors
    for x in transcendental_in(goal.term):
        usual = [hinted.get(x, num(0)), *anchors(goal, x)]
        for divisor in divisors(goal.poly, x):
            seen = context.observed(divisor.term)
            if 0 in seen or seen >= NONZERO:
                continue
            divisor = divisor.scaled(-1) if -1 in seen else divisor
            with suppress(Unable):
                quotient = Ratio.of(goal.poly, divisor).term
                slope = slope_of(quotient, x)
                for anchor in dict.fromkeys([*usual, *roots(slope.top, x)]):
                    context.search.tick()
                    if x in all_parts(anchor) or not _suits(goal, quotient, slope.term, x, anchor):
                        continue
                    with suppress(Unable):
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
