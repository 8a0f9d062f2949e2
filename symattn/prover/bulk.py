"""Normal forms only where they stay small. One that does not can take minutes, uninterrupted."""

from collections.abc import Callable
from math import comb, prod

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.polynomials import SQUARES, Poly, Ratio
from symattn.kernel.terms import OPERATORS, Term

_MOST_PRODUCTS = 3000


def small_normal(term: Term, tick: Callable[[int], None] = lambda steps: None) -> Ratio:
    """The normal form, made from the inside out; Unable as soon as a part would be large."""
    seen: set[Term] = set()

    def visit(part: Term) -> Ratio:
        if part.args and part not in seen and not OPERATORS[part.op].binds_from:
            seen.add(part)
            reached = part.args[:1] if part.op == "given" else part.args
            if (products := _products(part, [visit(arg) for arg in reached])) > _MOST_PRODUCTS:
                raise Unable("a normal form is too large")
            tick(products // 8)
        return normal(part)

    return visit(term)


def _length(poly: Poly) -> int:
    """Its monomials, and those that multiplying out its radicals may bring."""
    return len(poly.terms) + sum(len(SQUARES[a].terms) - 1 for a in poly.atoms if a in SQUARES)


def _products(part: Term, args: list[Ratio]) -> int:
    tops, bottoms = [_length(x.top) for x in args], [_length(x.bottom) for x in args]
    if part.op == "add":
        return sum(tops) * prod(map(_length, {x.bottom for x in args}))
    if part.op == "mul":
        return prod(tops) + prod(bottoms)
    longest = max(tops + bottoms)
    if part.op == "pow" and longest > 1:
        half = min(int(abs(part.number).ceil() + 1) // 2, _MOST_PRODUCTS)
        return comb(longest + half - 1, half) ** 2 if abs(part.number) > 1 else 4 * longest
    return 4 * longest
