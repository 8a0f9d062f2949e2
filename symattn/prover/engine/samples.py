"""Random points that satisfy some facts. They show which subgoals are worth trying."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from random import Random

from flint import arb, ctx

from symattn.kernel.polynomials import Monomial, Poly, Ratio, raised
from symattn.kernel.terms import INDEX, REAL, SIZE, Signs, Term
from symattn.prover.numeric import BITS, Values, seen_signs, tame, value_of
from symattn.prover.shapes import in_order, linear_in, unknowns

_NOTHING, _UNIT = arb(0), arb(1)
Constraint = tuple[Poly, Signs]
Style = Callable[[Random, arb | None, arb | None, Sequence[arb]], arb]


@cache
def _powers(monomial: Monomial) -> list[Term]:
    return [raised(atom, e) for atom, e in in_order(monomial)]


@lru_cache(maxsize=4096)
def _rows(poly: Poly) -> list[tuple[Monomial, arb]]:
    with ctx.workprec(BITS):
        return [(monomial, arb(c)) for monomial, c in poly.terms.items()]


class Sample:
    """Values for the unknowns. One that has none yet is unconstrained, and is drawn when needed."""

    def __init__(self, rng: Random, chosen: Values | None = None) -> None:
        self._rng = rng
        self.chosen: Values = chosen or {}
        self._values = dict(self.chosen)
        self._sums: dict[Poly, arb] = {}
        self._products: dict[Monomial, arb | None] = {}

    def moved(self, changes: Values) -> "Sample":
        return Sample(self._rng, self.chosen | changes)

    def choose(self, x: Term, value: arb) -> None:
        self.chosen[x] = self._values[x] = value

    def value(self, term: Term | Poly | Ratio) -> arb | None:
        if isinstance(term, Poly):
            return self._sum(term)
        if isinstance(term, Ratio):
            top, bottom = self._sum(term.top), self._sum(term.bottom)
            return top / bottom if top is not None and bottom is not None and bottom != 0 else None
        if term in self._values:
            return self._values[term]
        for x in unknowns(term):
            if x not in self.chosen:
                low = {SIZE: arb(1), INDEX: arb(0)}.get(x.op)
                drawn = draw(self._rng, low, None, list(self.chosen.values()))
                self.choose(x, drawn if x.op == REAL else whole(drawn, low, None))
        return value_of(term, self._values)

    def _sum(self, poly: Poly) -> arb | None:
        if poly not in self._sums:
            result, products = _NOTHING, self._products
            for monomial, c in _rows(poly):
                if (value := products.get(monomial)) is None:
                    value = products[monomial] = self._product(monomial)
                    if value is None:
                        return None
                result += value * c
            self._sums[poly] = result
        return self._sums[poly]

    def _product(self, monomial: Monomial) -> arb | None:
        result = _UNIT
        for power in _powers(monomial):
            if (value := self._values.get(power)) is None and (value := self.value(power)) is None:
                return None
            result *= value
        return result

    def signs(self, term: Term | Poly | Ratio) -> Signs:
        return seen_signs(self.value(term))

    def meets(self, constraints: Iterable[Constraint]) -> bool:
        return all(self.signs(poly) <= signs for poly, signs in constraints)


def whole(value: arb, low: arb | None, high: arb | None) -> arb:
    """An integer near the value, and in the interval if that has one."""
    nearest = (value + 0.5).mid().floor()
    if low is not None and nearest < low:
        nearest += 1
    return nearest - 1 if high is not None and nearest > high else nearest


def far_out(rng: Random, low: arb | None, high: arb | None, others: Sequence[arb]) -> arb:
    return draw(rng, low, high, others, rng.choice((1, 6, 20, 130)))


def at_a_corner(rng: Random, low: arb | None, high: arb | None, others: Sequence[arb]) -> arb:
    """A hair inside an end of the interval, or else a small integer away from one."""
    step = arb(2) ** -300 if rng.random() < 0.7 else arb(rng.choice((1, 1, 2, 10)))
    if low is not None and high is not None:
        return (low + (high - low) * rng.choice((arb(2) ** -300, 1 - arb(2) ** -300))).mid()
    if low is not None:
        return (low + (arb(1) if low.is_zero() else step)).mid()
    return arb(rng.choice((0, 1, -1, 2))) if high is None else -at_a_corner(rng, -high, None, ())


def draw(
    rng: Random, low: arb | None, high: arb | None, others: Sequence[arb], decades: int = 0
) -> arb:
    """A value in the interval: anywhere, near an end, or near another unknown's value."""
    decades = decades or rng.choice((1, 1, 1, 6))
    offset, kind = arb(10.0 ** rng.uniform(-decades, 0.7 * decades)), rng.random()
    near = (rng.choice(others) if others and kind < 0.15 else arb(0)) + rng.choice((1, -1)) * offset
    inside = (low is None or near > low) and (high is None or near < high)
    if inside and (kind < 0.3 or (low is None and high is None)):
        return near.mid()
    if low is not None and high is not None:
        share = arb(rng.random()) if kind < 0.65 else (offset.min(1 / offset) / 2) ** 2
        start, end = (low, high) if rng.random() < 0.5 else (high, low)
        return (start + (end - start) * share).mid()
    if low is not None:
        return (low + offset * abs(low).max(arb(1))).mid()
    return near.mid() if high is None else (high - offset * abs(high).max(arb(1))).mid()


class Sampler:
    """Draws each unknown in turn, from the interval that the constraints linear in it leave."""

    def __init__(self, rng: Random, constraints: Sequence[Constraint]) -> None:
        self._rng, self.constraints = rng, constraints
        smallest_first = sorted(constraints, key=lambda c: len(unknowns(c[0].term)))
        self.unknowns = list(dict.fromkeys(x for p, _ in smallest_first for x in unknowns(p.term)))
        self._bounds = {
            x: [
                (*linear, 1 in signs, set(unknowns(poly.term)) - {x})
                for poly, signs in constraints
                if (1 in signs) != (-1 in signs) and (linear := linear_in(poly, x))
            ]
            for x in self.unknowns
        }

    def interval(self, sample: Sample, x: Term) -> tuple[arb | None, arb | None]:
        low: arb | None = None
        high: arb | None = None
        for slope, rest, above, needed in self._bounds.get(x, ()):
            if needed <= sample.chosen.keys():
                a, b = sample.value(slope), sample.value(rest)
                if a is None or b is None or not (a > 0 or a < 0) or not tame(end := -b / a):
                    continue
                if (a > 0) == above:
                    low = end if low is None else low.max(end)
                else:
                    high = end if high is None else high.min(end)
        return low, high

    def _drawn(self, sample: Sample, x: Term, style: Style) -> arb:
        low, high = self.interval(sample, x)
        value = style(self._rng, low, high, list(sample.chosen.values()))
        return value if x.op == REAL else whole(value, low, high)

    def fresh(self, style: Style = draw) -> Sample | None:
        sample, order = Sample(self._rng), self.unknowns
        if self._rng.random() < 0.4:
            order = self._rng.sample(order, len(order))
        for x in sorted(order, key=lambda x: x.op == REAL):
            if x not in sample.chosen:
                sample.choose(x, self._drawn(sample, x, style))
        return sample if sample.meets(self.constraints) else None

    def beside(self, start: Sample, style: Style = draw) -> Sample | None:
        """Another point, with one or two unknowns of a good one drawn again."""
        sample = start
        for x in self._rng.sample(self.unknowns, min(len(self.unknowns), 2)):
            value = self._drawn(sample, x, style)
            if (moved := sample.moved({x: value})).meets(self.constraints):
                sample = moved
        return None if sample is start else sample

    def more(self, found: list[Sample], wanted: int, tries: int, style: Style = draw) -> None:
        for attempt in range(tries):
            if len(found) >= wanted:
                return
            walk = found and self.unknowns and attempt % 3 == 2
            sample = self.beside(self._rng.choice(found), style) if walk else self.fresh(style)
            if sample is not None:
                found.append(sample)
