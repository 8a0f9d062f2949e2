"""Matching a lemma's terms against a goal's. A match is a guess, which the kernel then checks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from itertools import product as choices

from symattn.kernel.errors import Unable
from symattn.kernel.normal import equal
from symattn.kernel.operators import ZERO, is_integer, is_within
from symattn.kernel.rules import substituted
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    REAL,
    SIZE,
    Term,
    bind,
    generic,
    is_size,
    make,
    num,
    opened,
    product,
    total,
)
from symattn.prover.indexed.collecting import units
from symattn.prover.indexed.forms import (
    factors,
    is_negated,
    negated,
    operators_in,
    shareable,
    summands,
)

Values = dict[Term, Term]
_MOST_PARTS, _MOST_WAYS = 7, 6


def is_blank(x: Term) -> bool:
    """Whether this variable belongs to a pattern."""
    return x.name.startswith("?")


def matches(
    pattern: Term, term: Term, places: Sequence[Term] = (), values: Values | None = None
) -> list[Values]:
    if not _shapes_in(pattern) <= _shapes_in(term):
        return []
    return list(islice(_Matcher(places).match(pattern, term, values or {}, ()), _MOST_WAYS))


def _shapes_in(term: Term) -> frozenset[str]:
    return operators_in(term) & {"sum", "prod", "greatest", "top", "exp", "log", "abs"}


class _Matcher:
    def __init__(self, places: Sequence[Term]) -> None:
        self._places = places

    def match(
        self, pattern: Term, term: Term, values: Values, bound: tuple[Term, ...]
    ) -> Iterator[Values]:
        blanks = [x for x in pattern.free if is_blank(x) and x not in values]
        if not blanks:
            if _alike(substituted(pattern, values), term):
                yield values
        elif not pattern.args:
            fits = {
                REAL: True,
                INTEGER: is_integer(term),
                SIZE: is_size(term),
                INDEX: term.op == INDEX,
            }
            if fits[pattern.op] and term.free.isdisjoint(bound):
                sized = zip(pattern.sizes, term.sizes, strict=False)
                yield from self._each(list(sized), values | {pattern: term}, bound)
        elif pattern.op == "entry":
            yield from self._entry(pattern, term, values, bound)
        elif pattern.op in ("add", "mul"):
            yield from self._regrouped(pattern, term, values, bound)
        elif pattern.op == "if" and term.op != "if":
            if pattern.signs == ZERO and pattern.args[1] is num(0):  # 0 log 0, where it cannot be 0
                yield from self.match(pattern.args[2], term, values, bound)
        elif (pattern.op, pattern.data, len(pattern.args)) != (term.op, term.data, len(term.args)):
            return
        elif pattern.op in ("sum", "prod", "greatest", "vector", "all", "any"):
            j, first = generic(term, *bound, *values.values()), 1 if pattern.op == "vector" else 2
            outer = list(zip(pattern.args[:first], term.args, strict=False))
            inner = [
                (opened(pattern, j, n), opened(term, j, n)) for n in range(first, len(term.args))
            ]
            for found in self._each(outer, values, bound):
                yield from self._each(inner, found, (*bound, j))
        else:
            yield from self._each(list(zip(pattern.args, term.args, strict=True)), values, bound)

    def _each(
        self, pairs: list[tuple[Term, Term]], values: Values, bound: tuple[Term, ...]
    ) -> Iterator[Values]:
        if not pairs:
            yield values
            return
        for found in self.match(*pairs[0], values, bound):
            yield from self._each(pairs[1:], found, bound)

    def _entry(
        self, pattern: Term, term: Term, values: Values, bound: tuple[Term, ...]
    ) -> Iterator[Values]:
        array, *subscripts = pattern.args
        if array not in values and all(j in bound for j in subscripts):
            distinct = len(set(subscripts)) == len(subscripts) and all(j.sizes for j in subscripts)
            if distinct and all(j in subscripts or j not in term.free for j in bound):
                for j in reversed(subscripts):
                    term = bind("vector", j, j.sizes[0], term)
                sized = list(zip(array.shape, term.shape, strict=True))
                yield from self._each(sized, values | {array: term}, bound)
        elif array not in values:
            yield from self._at_a_named_place(pattern, term, values, bound)
        else:
            blanks = (j for j in subscripts if j.op == INDEX and is_blank(j) and j not in values)
            if i := next(blanks, None):
                for place in self._places:
                    if is_within(place, substituted(i.sizes[0], values)):
                        yield from self.match(pattern, term, values | {i: place}, bound)

    def _at_a_named_place(
        self, pattern: Term, term: Term, values: Values, bound: tuple[Term, ...]
    ) -> Iterator[Values]:
        """The term is an entry of the array that it makes as a place in it runs."""
        array, *subscripts = pattern.args
        blanks = [j for j in subscripts if j not in bound]
        if len(blanks) == 1 and blanks[0].op == INDEX and len(subscripts) == 2:
            for place in (i for i in self._places if i.op == INDEX and i in term.free):
                if values.get(blanks[0], place) is place:
                    there = make("entry", array, *(place if j in blanks else j for j in subscripts))
                    found = values | {blanks[0]: place}
                    yield from self._entry(there, term, found, (*bound, place))

    def _regrouped(
        self, pattern: Term, term: Term, values: Values, bound: tuple[Term, ...]
    ) -> Iterator[Values]:
        """Each rigid part of the pattern takes one part of the term, and blanks share the rest."""
        split, join = (summands, total) if pattern.op == "add" else (factors, product)
        if pattern.op == "mul" and all(map(_is_open, factors(pattern))):
            split = units  # blanks never share out the parts of a softmax weight
        wanted, parts = split(pattern), split(term)
        optional = [p for p in wanted if pattern.op == "mul" and p.op == REAL and p not in values]
        if pattern.op == "add" and all(map(_is_open, wanted)):
            parts = shareable(parts)
        if not len(wanted) - len(optional) <= len(parts) <= _MOST_PARTS:
            return
        signed = pattern.op == "add" and any(map(is_negated, wanted))

        def paired(own: Term, group: list[Term]) -> tuple[Term, Term] | None:
            if signed and any(is_negated(part) != is_negated(own) for part in group):
                return None
            if signed and is_negated(own):
                return negated(own), join(map(negated, group))
            return own, join(group)

        def go(wanted: list[Term], parts: list[Term], values: Values) -> Iterator[Values]:
            if wanted and not _is_open(wanted[0]):
                for n, part in enumerate(parts):
                    for found in (
                        self.match(*pair, values, bound)
                        if (pair := paired(wanted[0], [part]))
                        else ()
                    ):
                        yield from go(wanted[1:], parts[:n] + parts[n + 1 :], found)
                return
            for owners in choices(range(len(wanted)), repeat=len(parts)):
                groups = [
                    [p for p, o in zip(parts, owners, strict=True) if o == n]
                    for n in range(len(wanted))
                ]
                pairs = [
                    pair
                    for own, g in zip(wanted, groups, strict=True)
                    if (g or own in optional) and (pair := paired(own, g))
                ]
                if len(pairs) == len(wanted):
                    yield from self._each(pairs, values, bound)

        yield from go(sorted(wanted, key=lambda part: (_is_open(part), -part.size)), parts, values)


def _is_open(pattern: Term) -> bool:
    """Whether it is a bare blank, which can stand for several parts."""
    bare = negated(pattern) if is_negated(pattern) else pattern
    return (bare.op == "entry" and is_blank(bare.args[0])) or (bare.op == REAL and is_blank(bare))


def _alike(a: Term, b: Term) -> bool:
    if a is b or a.free != b.free or a.kind != "r":
        return a is b
    with suppress(Unable):
        return equal(a, b)
    return False
