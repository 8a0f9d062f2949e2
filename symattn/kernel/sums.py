"""The normal form of sums, valid for every size.

A sum is linear, and what is free of its index comes out. Sums over whole ranges also merge and
commute, so each atom is one nest of sums over a product, in an order that its structure decides.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from flint import fmpq

from symattn.kernel.operators import ZERO, is_integer, is_within
from symattn.kernel.polynomials import ONE, Poly, Ratio, factors, raised, rational
from symattn.kernel.signs import is_total, signs_by_form
from symattn.kernel.terms import (
    INDEX,
    Term,
    bind,
    ends,
    generic,
    is_whole_range,
    num,
    opened,
    product,
    replace,
    running,
    unused_names,
)

Normal = Callable[[Term], Ratio]
MAX_WRITTEN, MAX_WRITTEN_CONSTANTS, MAX_MERGED, MAX_ORDERS = 4, 2000, 16, 24


def few_terms(binder: Term) -> list[Term] | None:
    """The terms of a sum or product whose range is short and given in numbers."""
    low, high = ends(binder)
    most = MAX_WRITTEN if binder.free else MAX_WRITTEN_CONSTANTS
    if low.op == high.op == "num" and high.number - low.number <= most:
        places = range(int(low.number.ceil()), int(high.number.ceil()))
        return [opened(binder, num(j)) for j in places]
    return None


def normal_sum(binder: Term, normal: Normal) -> Ratio:
    low, high = (normal(end).term for end in ends(binder))
    j = running(low, high, generic(binder).name)
    return Ratio.sum(
        outside * _atom(j, low, high, inside, normal)
        for summand in summands(opened(binder, j), j)
        for outside, inside in _separated(normal(summand), j)
    )


def summands(term: Term, j: Term) -> list[Term]:
    """Terms that add up to this one as it is written, so that each keeps its own divisor."""
    moving = [n for n, arg in enumerate(term.args) if j in arg.free]
    if term.op == "add":
        return [part for arg in term.args for part in summands(arg, j)]
    if term.op == "mul" and len(moving) == 1:
        before, (own, *after) = term.args[: moving[0]], term.args[moving[0] :]
        return [product([*before, part, *after]) for part in summands(own, j)]
    return summands(term.args[0], j) if term.op == "given" else [term]


def _separated(body: Ratio, j: Term) -> Iterator[tuple[Ratio, Ratio]]:
    """Pairs (a, b) with body = sum a b, where each a may stand outside the sum over j."""

    def may_leave(factor: Term) -> bool:
        # A range that may be empty hides whether its body is defined.
        return j not in factor.free and (j.op == INDEX or is_total(factor))

    scale, parts = factors(body.bottom)
    outer, inner = ONE.scaled(scale), ONE
    for part, k in parts.items():
        power = Poly.of({part.term: k}) if part.term in part.atoms else part ** int(k)
        if may_leave(part.term ** -rational(k)):
            outer *= power
        else:
            inner *= power
    for monomial, c in body.top.terms.items():
        outside = Poly.of({atom: e for atom, e in monomial if may_leave(atom)}, c)
        inside = Poly.of({atom: e for atom, e in monomial if not may_leave(atom)})
        yield Ratio.of(outside, outer), Ratio.of(inside, inner)


def _atom(j: Term, low: Term, high: Term, body: Ratio, normal: Normal) -> Ratio:
    if j.op != INDEX:
        counts = body.constant is not None and is_integer(low) and is_integer(high)
        if counts and -1 not in signs_by_form(normal(high - low).term):
            return body * normal(high - low)
        return _nest([(j, low, high)], body.term, normal)
    if j not in body.term.free:
        return body * normal(high)
    if len(body.top.terms) > 1:
        return _nest([(j, low, high)], body.term, normal)
    ((monomial, c),) = body.top.terms.items()
    for atom in body.top.atoms:
        if atom.op == "if" and atom.signs == ZERO and atom.args[1:] == (num(1), num(0)):
            for place in (normal(j + atom.args[0] * side).term for side in (1, -1)):
                if j not in place.free and is_within(place, high):
                    return normal(replace(body.term, {j: place}))
    indices, parts = [j], [num(c), body.bottom.term**-1]
    for atom, e in sorted(monomial, key=lambda item: item[0].order):
        merges = atom.op == "sum" and is_whole_range(*ends(atom)) and len(indices) + e < MAX_MERGED
        for part in [atom] * int(e) if merges else [raised(atom, e)]:
            while merges and part.op == "sum" and is_whole_range(*ends(part)):
                indices.append(generic(part, body.term, *indices))
                part = opened(part, indices[-1])
            parts.append(part)
    whole = normal(product(parts)).term
    orders = islice(_orders(whole, [], indices), MAX_ORDERS)
    best = min(orders, key=lambda order: _outline(whole, {x: n for n, x in enumerate(order)}))
    return _nest([(x, num(0), x.sizes[0]) for x in best], whole, normal)


def _nest(ranges: list[tuple[Term, Term, Term]], body: Term, normal: Normal) -> Ratio:
    """The sums, outermost first, with their indices under standard names."""
    bound = {j for j, _, _ in ranges}
    limits = [end for _, low, high in ranges for end in (low, high)]
    names = unused_names(*(body.free - bound), *limits)
    renamed = {j: running(low, high, n) for (j, low, high), n in zip(ranges, names, strict=False)}
    ratio, parts = normal(replace(body, renamed)), []
    for monomial, c in ratio.top.terms.items():
        atom = Ratio(Poly([(monomial, fmpq(1))]), ratio.bottom).term
        for j, low, high in reversed(ranges):
            atom = bind("sum", renamed[j], low, high, atom)
        parts.append(Ratio.atom(atom).scaled(c))
    return Ratio.sum(parts)


def _outline(term: Term, labels: dict[Term, int]) -> str:
    """The term's structure, whatever the names of the labelled indices."""
    if term in labels or not term.args:
        return f"{labels.get(term, term.data)}{'@' if term in labels else ''}"
    parts = [_outline(arg, labels) for arg in term.args]
    data = sorted(term.signs) if term.op == "if" else term.data
    return f"{term.op}{data}({','.join(sorted(parts) if term.op in ('add', 'mul') else parts)})"


def _orders(body: Term, chosen: list[Term], rest: list[Term]) -> Iterator[list[Term]]:
    """Orders of the indices that depend on structure alone. Any order at all would be sound."""
    if len(rest) < 2:
        yield chosen + rest
        return
    parts = [f for p in (body.args if body.op == "mul" else [body]) for f in _factors_of(p)]
    labels = dict.fromkeys(rest, -1) | {x: n for n, x in enumerate(chosen)}

    def rank(x: Term) -> tuple[bool, str, list[str]]:
        own = [part for part in parts if x in part.free]
        apart = all(part.free.isdisjoint(chosen) for part in own)
        marked = labels | {x: -2}
        return apart, _outline(x.sizes[0], {}), sorted(_outline(part, marked) for part in own)

    ranks = {x: rank(x) for x in rest}
    for x in rest:
        if ranks[x] == min(ranks.values()):
            yield from _orders(body, [*chosen, x], [y for y in rest if y is not x])


def _factors_of(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)
