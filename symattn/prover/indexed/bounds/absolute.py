"""Bounds on an absolute value: its parts, and the slope of a curve."""

from collections.abc import Iterator
from itertools import product as choices

import numpy as np
from flint import fmpq

from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, product, replace, total
from symattn.prover.indexed.bounds.base import Bound, Wanted
from symattn.prover.indexed.collecting import HOLE, contexts, is_closed, size_of, units
from symattn.prover.indexed.forms import (
    OPAQUE,
    absolute,
    negated,
    shareable,
    sides,
    summands,
    unique,
)
from symattn.prover.indexed.samples import Array, Samples

_GRID = np.linspace(-30, 30, 12001) + 1e-4
_FOR_A_CURVE = 5  # the last round of the scalar prover


def of_absolute(wanted: Wanted) -> Iterator[Bound]:
    (inside,), setting = wanted.term.args, wanted.setting

    def bound(new: Term, hidden: list[Term], cost: float) -> Bound:
        return Bound(
            new,
            lambda: wanted.follows(new, [setting.defined(inside)], hidden),
            cost,
            (wanted.term, new),
        )

    if sign := wanted.signed(inside):
        new = negated(inside) if -1 in sign.signs else inside
        yield Bound(new, lambda: wanted.follows(new, [setting.show(sign)], [inside]), 0.3, sign)
    if len(parts := units(inside)) > 1:
        sizes = [
            size_of(p.args[0]) ** -1 if p.op == "pow" and p.number == -1 else size_of(p)
            for p in parts
        ]
        hidden = [p.args[0] if p.op == "pow" and p.number == -1 else p for p in parts]
        yield Bound(
            product(sizes), lambda: _of_product(wanted, product(sizes), hidden), 0.2, inside
        )
    if len(parts := shareable(summands(inside))) > 1:
        for owners in list(choices((0, 1), repeat=len(parts) - 1))[1:]:
            groups = [
                [p for p, o in zip(parts, (0, *owners), strict=True) if o == n] for n in (0, 1)
            ]
            a, b = (absolute(total(g) if len(g) > 1 else _unsigned(g[0])) for g in groups)
            for new in [a + b] if wanted.upper else [a - b, b - a]:
                yield bound(new, list(map(_unsigned, parts)), 1.0)
    if wanted.upper:
        yield from by_slope(wanted, inside)


def _unsigned(term: Term) -> Term:
    return min(term, negated(term), key=lambda way: way.size)


def _of_product(wanted: Wanted, new: Term, parts: list[Term]) -> Theorem:
    setting = wanted.setting
    signs = [setting.show(sign) for p in parts if size_of(p) is p and (sign := wanted.signed(p))]
    return wanted.follows(new, [setting.defined(wanted.term), *signs], parts)


def by_slope(wanted: Wanted, inside: Term) -> Iterator[Bound]:
    """|f(p) - f(q)| <= L |p - q|, and for one argument |f(p)| <= L |p| or |f(p)| <= L."""

    def bound(scale: float, size: Term, hidden: list[Term]) -> Iterator[Bound]:
        if np.isfinite(scale) and scale < 50:
            constant = fmpq(int(np.ceil(scale * 100 - 1e-4)), 100)
            new = size if constant == 1 else num(constant) * size

            def prove() -> Theorem:
                found = wanted.follows(new, [], hidden, _FOR_A_CURVE)
                return wanted.setting.search.remarked(
                    found, "by the function's slope, {}", found.fact
                )

            yield Bound(new, prove, 0.6, (wanted.term, new))

    shared = list(contexts(*sides(inside))) if len(summands(inside)) > 1 else []
    curves = [triple for triple in shared if is_closed(triple[0])]
    for curve, p, q in curves[-1:] or [t for t in shared[-1:] if t[0].size > 5]:
        slope = np.abs(np.diff(_on_grid(curve))).max() / (_GRID[1] - _GRID[0]) if curves else 1.0
        yield from bound(slope, absolute(p - q), [p, q])
    for p in [] if shared else _arguments(inside):
        if is_closed(curve := replace(inside, {p: HOLE})):
            values = np.abs(_on_grid(curve))
            yield from bound((values / np.abs(_GRID)).max(), absolute(p), [p])
            if values.max() < values[np.abs(_GRID) < 15].max() + 0.1:
                yield from bound(values.max(), num(1), [p])
            return


def _on_grid(curve: Term) -> Array:
    return Samples({HOLE: _GRID}, len(_GRID)).of(curve)


def _arguments(term: Term) -> list[Term]:
    """Parts of which the term may be a function, the innermost first."""
    inside = [] if term.op in OPAQUE else [p for arg in term.args for p in _arguments(arg)]
    return unique([*inside, term]) if term.free else []
