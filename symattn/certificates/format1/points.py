"""Whether a fact holds at one point, decided exactly."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from symattn.certificates.format1.claims import Fact
from symattn.certificates.format1.definitions import exp, log, meaning
from symattn.certificates.format1.normal import normal
from symattn.certificates.format1.signs import Evident, domain
from symattn.certificates.format1.terms import (
    MATRIX,
    REAL,
    VECTOR,
    RuleError,
    Term,
    build,
    is_partial,
    make,
    product,
    total,
)

# A real is a term, a vector a tuple of terms, and a matrix or a sequence a tuple of rows.
Point = Mapping[Term, Any]


def check_point(point: Point, variables: list[Term]) -> None:
    """Require a value of the right shape, made of defined constants, for each variable."""
    if set(point) != set(variables):
        raise RuleError("a point must give a value to each variable of the claim, and no other")
    sizes = set()
    for variable, value in point.items():
        rows = (
            ((value,),) if variable.sort == REAL else (value,) if variable.sort == VECTOR else value
        )
        if type(rows) is not tuple or not rows or not all(type(r) is tuple and r for r in rows):
            raise RuleError(f"{variable.data} does not have the shape of a {variable.sort}")
        sizes |= {len(row) for row in rows if variable.sort != REAL}
        sizes |= {len(rows)} if variable.sort == MATRIX else set()
        for entry in (entry for row in rows for entry in row):
            if type(entry) is not Term or entry.free or meaning(entry) is not entry:
                raise RuleError(f"an entry of {variable.data} is not a plain constant")
            if constant(entry) is None:
                raise RuleError(f"an entry of {variable.data} is undefined")
    if len(sizes) > 1:
        raise RuleError("the vectors, matrices and sequences of a point differ in dimension")


def entries(term: Term, point: Point) -> Any:
    """The term written out entry by entry, with the point's values for its variables."""
    done = dict(point)

    def visit(part: Term) -> Any:
        if part not in done:
            if part.op == "sum":
                sequence, body = part.args
                row = make("token", sequence)
                done[part] = _each(
                    total, *(entries(body, {**point, row: x}) for x in point[sequence])
                )
            else:
                done[part] = _apply(part, [visit(arg) for arg in part.args])
        return done[part]

    return visit(term)


def _each(combine: Any, *values: Any) -> Any:
    """Combine the values entry by entry. A real goes with every entry of the others."""
    size = next((len(value) for value in values if isinstance(value, tuple)), None)
    if size is None:
        return combine(values)
    return tuple(
        _each(combine, *(v[i] if isinstance(v, tuple) else v for v in values)) for i in range(size)
    )


def _dot(u: Any, v: Any) -> Term:
    return total(_each(product, u, v))


def _apply(term: Term, args: list[Any]) -> Any:
    match term.op, [arg.sort for arg in term.args]:
        case "last", _:
            return args[0][-1]
        case "transpose", _:
            return tuple(zip(*args[0], strict=True))
        case "frobenius", _:
            return total(map(_dot, *args))
        case "matmul", ["vector", "vector"]:
            return _dot(*args)
        case "matmul", ["matrix", "vector"]:
            return tuple(_dot(row, args[1]) for row in args[0])
        case "matmul", [left, "matrix"]:
            columns = list(zip(*args[1], strict=True))
            rows = args[0] if left == MATRIX else [args[0]]
            result = tuple(tuple(_dot(row, column) for column in columns) for row in rows)
            return result if left == MATRIX else result[0]
    return _each(lambda parts: build(term.op, parts, term.data), *args)


def _within(term: Term, fact: Fact) -> bool:
    signs = Evident(()).signs(term)
    if signs & fact.signs and signs - fact.signs:
        raise RuleError("the sign of a constant could not be decided")
    return signs <= fact.signs


@cache
def constant(term: Term) -> Term | None:
    """An equal term without `power`, or None if it is undefined. RuleError if that is undecided."""
    args = [value for arg in term.args if (value := constant(arg)) is not None]
    if len(args) < len(term.args):
        return None
    term = build(term.op, tuple(args), term.data)
    if term.op == "power":
        if (exponent := normal(args[1]).constant) is not None:
            term = args[0] ** exponent
        elif (logarithm := constant(log(args[0]))) is not None:
            return exp(args[1] * logarithm)
        else:
            raise RuleError("a power with a base <= 0 has an exponent that may be rational")
    return None if is_partial(term) and not _within(args[0], domain(term)) else term


def holds(fact: Fact, point: Point) -> bool:
    """Whether the fact is defined and true at the point. RuleError if that is undecided."""
    value = constant(entries(fact.term, point))
    return value is not None and _within(value, fact)
