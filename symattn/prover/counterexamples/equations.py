"""Cases of the assumptions in which points are easy to draw."""

from collections.abc import Iterator
from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, NONPOSITIVE, ZERO
from symattn.kernel.polynomials import Poly, factors
from symattn.kernel.signs import times
from symattn.kernel.terms import REAL, Term
from symattn.prover.engine.context import Context
from symattn.prover.engine.roots import roots
from symattn.prover.numeric import value_of
from symattn.prover.shapes import linear_in, parts_named, unknowns


def _caps(context: Context, poly: Poly, fold: Term) -> bool:
    """Whether the fact bounds an abs from above, which the context has already written out."""
    if (linear := linear_in(poly, fold)) is None:
        return False
    return times(context.signs(linear[0]).fact.signs, context.known[poly].fact.signs) <= NONPOSITIVE


def _may_be_defined(term: Term) -> bool:
    return bool(term.free) or value_of(term, {}) is not None


def solved_cases(context: Context, depth: int = 4) -> Iterator[Context]:
    """Cases of the context with its equations solved in closed form, and its gaps split apart."""
    equation = next((p for p, t in context.known.items() if t.fact.signs == ZERO), None)
    if context.absurd:
        return
    if equation:
        needed = list(parts_named(equation.term, "abs"))
    else:
        folds = [part for poly in context.known for part in parts_named(poly.term, "abs")]
        needed = [p for p in folds if not any(_caps(context, poly, p) for poly in context.known)]
    if needed and depth:
        inside = min(needed, key=lambda part: part.size).args[0]
        for signs in (NONNEGATIVE, NEGATIVE):
            yield from solved_cases(context.case(inside, signs), depth - 1)
        return
    options = [
        x - root
        for factor in (factors(equation)[1] if equation and depth else ())
        for x in unknowns(factor.term)
        if x.op == REAL
        for root in roots(factor, x)
        if _may_be_defined(root)
    ]
    for option in sorted(options, key=lambda option: option.size):
        with suppress(Unable):
            yield from solved_cases(context.case(option, ZERO), depth - 1)
    yield context
