"""Reading the written form of core terms."""

from collections.abc import Callable, Iterable

from symattn.kernel.derivatives import formula_for
from symattn.kernel.operators import HALF
from symattn.kernel.terms import (
    OPERATORS,
    Term,
    bind,
    ends,
    generic,
    is_whole_range,
    make,
    num,
    opened,
    product,
    rebuilt,
    remembered,
    running,
    total,
)

AGGREGATES = ("sum", "prod", "greatest", "top")
OPAQUE = (*AGGREGATES, "entry", "diff")  # to the scalar prover
_MOST_SHARED = 5
Nest = tuple[list[Term], Term]  # the indices, outermost first, and the body


def unique(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(terms))


@remembered
def opaque_parts(term: Term) -> tuple[Term, ...]:
    """The outermost sums, maxima and entries."""
    if term.op in OPAQUE:
        return (term,)
    return tuple(unique(part for arg in term.args for part in opaque_parts(arg)))


@remembered
def outer_parts(term: Term) -> list[Term]:
    """The parts outside all sums, outer ones first."""
    inside = () if term.op in OPAQUE else (p for arg in term.args for p in outer_parts(arg))
    return unique([term, *inside])


def aggregates(term: Term) -> list[Term]:
    return [part for part in opaque_parts(term) if part.op in AGGREGATES]


@remembered
def whole_parts(term: Term) -> tuple[Term, ...]:
    """Every subterm that uses no variable bound outside it, inner ones first."""
    inside = unique(part for arg in term.args for part in whole_parts(arg))
    return tuple(inside if term.loose else [*inside, term])


@remembered
def operators_in(term: Term) -> frozenset[str]:
    return frozenset({term.op}).union(*map(operators_in, term.args))


@remembered
def weight(term: Term) -> float:
    """How much there is to take apart."""
    if term.op == "top":  # its matrix is in it twice
        return weight(term.args[0]) / 2
    own = (
        1
        if term.op == "entry"
        else 0.15
        if term.op in OPAQUE
        else 0.2 * (term.op in ("exp", "log"))
    )
    return own + sum(map(weight, dict.fromkeys(term.args)))


def negated(term: Term) -> Term:
    first, *rest = term.args if term.op == "mul" else (term,)
    return product(rest) if first is num(-1) and rest else -term


def is_negated(term: Term) -> bool:
    first = term.args[0] if term.op == "mul" else term
    return bool(first.op == "num" and first.number < 0)


def summands(term: Term) -> list[Term]:
    """The terms of a sum, through brackets and minus signs."""
    if term.op == "add":
        return [part for arg in term.args for part in summands(arg)]
    if term.op == "mul" and term.args[0] is num(-1):
        return [negated(part) for part in summands(negated(term))]
    return [] if term is num(0) else [term]


def shareable(parts: list[Term]) -> list[Term]:
    """Many summands as two halves, since all ways to share them out would be too many."""
    if len(parts) <= _MOST_SHARED:
        return parts
    return [total(parts[: len(parts) // 2]), total(parts[len(parts) // 2 :])]


def factors(term: Term) -> list[Term]:
    if term.op == "mul":
        return [part for arg in term.args for part in factors(arg)]
    return [] if term is num(1) else [term]


def absolute(term: Term) -> Term:
    return make("abs", term)


def is_root(term: Term) -> bool:
    return bool(term.op == "pow" and term.number == HALF)


def everywhere(change: Callable[[Term], Term], *whole: str) -> Callable[[Term], Term]:
    """`change` on each part of a term, inner ones first, but not inside these operators."""

    @remembered
    def visit(part: Term) -> Term:
        first = OPERATORS[part.op].binds_from
        if not part.args or part.op in ("diff", "root", *whole):
            return change(part)
        if first is None:
            return change(rebuilt(part, map(visit, part.args)))
        j = generic(part)
        under = [visit(opened(part, j, n)) for n in range(first, len(part.args))]
        return change(bind(part.op, j, *part.args[:first], *under))

    return visit


def plain(term: Term) -> Term:
    """The term without the marks that say where it is defined, and with derivatives worked out."""
    return _unmarked(term) if operators_in(term) & {"given", "diff"} else term


@everywhere
def _unmarked(part: Term) -> Term:
    if part.op == "diff":
        return plain(formula_for(part))
    return part.args[0] if part.op == "given" else part


def sides(term: Term) -> tuple[Term, Term]:
    """(a, b) with term = a - b, as a comparison was written."""
    if term.op == "add" and len(term.args) == 2:
        return term.args[0], negated(term.args[1])
    parts = summands(term)
    return (
        total(part for part in parts if not is_negated(part)),
        total(negated(part) for part in parts if is_negated(part)),
    )


@remembered
def subscripts(term: Term) -> list[Term]:
    own = [j for j in term.args[1:] if not j.loose] if term.op == "entry" else []
    return unique([*own, *(j for arg in term.args for j in subscripts(arg))])


def opened_all(whole: Term) -> Nest:
    indices, op = [], whole.op
    while whole.op == op and op in ("all", "sum") and is_whole_range(*ends(whole)):
        indices.append(running(*ends(whole)))
        whole = opened(whole, indices[-1])
    return indices, whole


def repeated_factors(body: Term) -> list[Term]:
    repeated = [(f.args[0], int(f.number)) if _is_repeated(f) else (f, 1) for f in factors(body)]
    return [part for part, times in repeated for _ in range(times)]


def _is_repeated(factor: Term) -> bool:
    return bool(factor.op == "pow" and factor.number.q == 1 and 1 < factor.number < 5)
