"""Cutting a cone into cones on which a form has no negative coefficient.

A form is a homogeneous polynomial in coordinates that are all >= 0. A cut compares two of them, and
puts their difference in the place of the greater. In two coordinates this is the continued fraction
method for real roots, and in more it is the method of successive ordered differences.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

from flint import fmpq, fmpq_mpoly

from symattn.prover.budget import Search

Item = TypeVar("Item")
Form = fmpq_mpoly
Point = tuple[fmpq, ...]
Powers = tuple[int, ...]
_MOST_SQUARES = 10


@dataclass(frozen=True)
class Square:
    """weight * y^common * (y^first - ratio * y^second)^2."""

    weight: fmpq
    common: Powers
    first: Powers
    ratio: fmpq
    second: Powers


@dataclass(frozen=True)
class Leaf:
    """The goal's form, or minus a fact's, as surplus + margin * (the form that equals 1)^degree.

    All of that is multiplied by `content`, a product of coordinates.
    """

    surplus: Form
    content: tuple[int, ...]
    margin: fmpq
    against: int | None  # the fact that fails on the whole cone
    squares: tuple[Square, ...] = ()  # which are added to it all


@dataclass(frozen=True)
class Cut:
    """Above, y[i] - ratio*y[j] > 0 replaces y[i]. Below, y[j] - y[i]/ratio >= 0 replaces y[j]."""

    i: int
    j: int
    ratio: fmpq
    above: Leaf | Cut
    below: Leaf | Cut


@dataclass(frozen=True)
class Cone:
    goal: Form
    facts: tuple[Form, ...]  # each is >= 0, and the first is the one that equals 1
    strict: tuple[bool, ...]  # of the coordinates
    zeros: tuple[Point, ...] = ()  # of the goal

    def above(self, i: int, j: int, ratio: fmpq, strict: bool = True) -> Cone:
        moved = (_with(z, i, z[i] - ratio * z[j]) for z in self.zeros)
        return Cone(
            _sheared(self.goal, i, j, ratio),
            tuple(_sheared(fact, i, j, ratio) for fact in self.facts),
            _with(self.strict, i, strict),
            tuple(z for z in moved if z[i] >= 0),
        )

    def below(self, i: int, j: int, ratio: fmpq) -> Cone:
        return self.above(j, i, 1 / ratio, strict=False)


def _with(row: tuple[Item, ...], i: int, value: Item) -> tuple[Item, ...]:
    return (*row[:i], value, *row[i + 1 :])


def _sheared(form: Form, i: int, j: int, ratio: fmpq) -> Form:
    y = form.context().gens()
    return form.compose(*_with(y, i, y[i] + y[j] * ratio))


def _negatives(form: Form) -> int:
    return sum(c < 0 for c in form.coeffs())


def _at_vertex(form: Form, i: int) -> fmpq:
    degree = max(form.total_degree(), 0)
    return form[tuple(degree * int(i == k) for k in range(form.context().nvars()))]


class Planner:
    def __init__(
        self, strict_goal: bool, strict_facts: Sequence[bool], cones: int, search: Search
    ) -> None:
        self._strict_goal, self._strict_facts = strict_goal, strict_facts
        self._left, self._search = cones, search

    def plan(self, cone: Cone, depth: int = 0) -> Leaf | Cut | None:
        self._left -= 1
        self._search.tick(2 + len(cone.goal) // 20)
        if leaf := self._leaf(cone):
            return leaf
        deepest = 90 if len(cone.strict) == 2 else 6 * len(cone.strict)
        if self._left < 0 or depth > deepest or self._fails_at_a_vertex(cone):
            return None
        if (cut := _along_a_fact(cone) or _through_a_zero(cone) or self._best_cut(cone)) is None:
            return None
        above = self.plan(cone.above(*cut), depth + 1)
        below = above and self.plan(cone.below(*cut), depth + 1)
        return above and below and Cut(*cut, above, below)

    def _leaf(self, cone: Cone) -> Leaf | None:
        for n, fact in enumerate(cone.facts):
            if leaf := _evident(cone, -fact, not self._strict_facts[n], n):
                return leaf
        form, squares = cone.goal, list[Square]()
        if len(cone.strict) > 2 and 0 < _negatives(form) <= _MOST_SQUARES:
            self._search.tick(1 + len(form) // 8)
            form, squares = _without_squares(form)
        leaf = _evident(cone, form, self._strict_goal, None)
        return leaf and Leaf(leaf.surplus, leaf.content, leaf.margin, None, tuple(squares))

    def _fails_at_a_vertex(self, cone: Cone) -> bool:
        linear = [fact for fact in cone.facts if fact.total_degree() == 1]
        curved = [fact for fact in cone.facts if fact.total_degree() > 1]
        return any(
            _at_vertex(cone.goal, i) < 0
            and all(_at_vertex(fact, i) >= 0 for fact in linear)
            and all(_at_vertex(fact, i) > 0 for fact in curved)
            for i in range(len(cone.strict))
        )

    def _best_cut(self, cone: Cone) -> tuple[int, int, fmpq] | None:
        mixed = (f for f in (cone.goal, *cone.facts) if 0 < _negatives(f) < len(f))
        if (form := next(mixed, None)) is None:
            return None
        if len(cone.strict) == 2:
            return 0, 1, _size_of_a_root(form)
        pairs = list(combinations([i for i, d in enumerate(form.degrees()) if d > 0], 2))
        self._search.tick(len(pairs) * (1 + len(form) // 15))

        def remaining(pair: tuple[int, int]) -> int:
            return sum(_negatives(_sheared(form, *way, fmpq(1))) for way in (pair, pair[::-1]))

        return (*min(pairs, key=remaining), fmpq(1)) if pairs else None


def _evident(cone: Cone, form: Form, strict: bool, against: int | None) -> Leaf | None:
    """The leaf, if the coefficients show that the form is >= 0, or > 0."""
    if any(c < 0 for c in form.coeffs()):
        return None
    none = (0,) * len(cone.strict)

    def is_positive(powers: Sequence[int]) -> bool:
        return all(known or not e for known, e in zip(cone.strict, powers, strict=True))

    if not strict or any(map(is_positive, form.monoms())):
        return Leaf(form, none, fmpq(0), against)
    if form.is_zero() or not is_positive(content := form.term_content().monoms()[0]):
        return None
    rest = form / form.context().from_dict({content: 1})
    one = cone.facts[0] ** int(rest.total_degree())
    margin = min((rest[powers] / c for powers, c in one.terms() if c > 0), default=fmpq(0))
    if margin > 0:
        return Leaf(rest - one * margin, tuple(map(int, content)), margin, against)
    return None


def _without_squares(form: Form) -> tuple[Form, list[Square]]:
    """Pay for each negative term with two positive ones of which it is the geometric mean."""
    left, squares = {tuple(map(int, e)): c for e, c in form.terms()}, []
    for middle, c in [(e, c) for e, c in left.items() if c < 0]:
        pairs = ((e, tuple(2 * m - k for m, k in zip(middle, e, strict=True))) for e in left)
        options = [
            (left[e] * left[f], e, f) for e, f in pairs if e < f and f in left and left[e] > 0
        ]
        room, e, f = max(options, default=(fmpq(0), middle, middle))
        if 4 * room < c * c:
            return form, []
        needed = c * c / (4 * room)  # the product of the shares taken from the two
        halvings = max(0, (needed.q.bit_length() - needed.p.bit_length() - 1) // 2)
        weight = (
            left[e] / 2**halvings
            if needed > fmpq(9, 10) or halvings
            else left[e] * (1 + needed) / 2
        )
        common = tuple(map(min, e, f))
        first, second = (
            tuple((k - m) // 2 for k, m in zip(g, common, strict=True)) for g in (e, f)
        )
        squares.append(Square(weight, common, first, -c / (2 * weight), second))
        left[e], left[f], left[middle] = left[e] - weight, left[f] - c * c / (4 * weight), fmpq(0)
    return form.context().from_dict(left), squares


def _along_a_fact(cone: Cone) -> tuple[int, int, fmpq] | None:
    for fact in cone.facts:
        if fact.total_degree() == 1:
            values = [_at_vertex(fact, i) for i in range(len(cone.strict))]
            if min(values) < 0 < max(values):
                i, j = values.index(min(values)), values.index(max(values))
                return i, j, -values[j] / values[i]
    return None


def _through_a_zero(cone: Cone) -> tuple[int, int, fmpq] | None:
    """Coefficients can only be all >= 0 once each zero has become a vertex."""
    for zero in cone.zeros:
        if len(support := [i for i, y in enumerate(zero) if y]) > 1:
            i, j = support[-2:]
            return i, j, zero[i] / zero[j]
    return None


def _size_of_a_root(form: Form) -> fmpq:
    """A power of two near y[0]/y[1] where a run of negative coefficients meets its neighbours."""
    rows = sorted((int(e[0]), c) for e, c in form.terms())
    changes = [n for n in range(1, len(rows)) if (rows[n][1] < 0) != (rows[n - 1][1] < 0)]
    (low, a), (high, b) = rows[changes[0] - 1], rows[changes[min(1, len(changes) - 1)]]
    size = abs(a / b)
    return fmpq(2) ** int((size.p.bit_length() - size.q.bit_length()) / (high - low))
