"""Bounds on the greatest eigenvalue of a matrix of rationals, by completing squares."""

from collections.abc import Iterator
from math import isqrt, lcm

from flint import fmpq

from symattn.coq.files import Code, File, Unsupported, node, rationals
from symattn.kernel.terms import Term

MAX_ROWS, _MOST_BITS = 12, 600
Row = list[fmpq]


def _squares(eigenvalue: Term, level: fmpq) -> Iterator[tuple[fmpq, Row]]:
    """Pairs (c, r) with level*u.u - u.Au = sum of c*(r.u)**2, as far as no c is negative."""
    n, entries = isqrt(len(eigenvalue.args)), [x.number for x in eigenvalue.args]
    rows = [
        [level * int(j == k) - (entries[j * n + k] + entries[k * n + j]) / 2 for k in range(n)]
        for j in range(n)
    ]
    for j in range(n):
        pivot = rows[j][j]
        edge = [x / pivot if pivot else fmpq(0) for x in rows[j]]
        yield pivot, edge
        rows = [[x - row[j] * y for x, y in zip(row, edge, strict=True)] for row in rows]


def _whole(row: Row) -> Row:
    """A multiple with no fractions, which `lra` would add up without ever cancelling."""
    scale = lcm(*(int(x.q) for x in row))
    if any((x * scale).height_bits() > _MOST_BITS for x in row):
        raise Unsupported("an eigenvalue's bound has too many digits for Coq")
    return [x * scale for x in row]


def at_most(file: File, eigenvalue: Term, level: fmpq) -> Code:
    sums = (
        " + ".join(f"{x} * u {k}%Z" for k, x in enumerate(_whole(edge)) if x)
        for pivot, edge in _squares(eigenvalue, level)
        if pivot
    )
    squares = "".join(f"generalize (pow2_ge_0 ({x})); " for x in sums)
    return _bound(file, eigenvalue, "LE", level, f"apply Eigenvalue_below; intro u; {squares}")


def at_least(file: File, eigenvalue: Term, level: fmpq) -> Code:
    """By a vector at which the squares before the first that is not positive all vanish."""
    edges = []
    for pivot, edge in _squares(eigenvalue, level):
        if pivot <= 0:
            break
        edges.append(edge)
    u = [fmpq(1)]
    for j, edge in reversed(list(enumerate(edges))):
        u.insert(0, -sum((x * y for x, y in zip(edge[j + 1 :], u, strict=False)), fmpq(0)))
    start = f"apply (Eigenvalue_above _ _ _ {rationals(_whole(u))}); "
    return _bound(file, eigenvalue, "GE", level, start)


def _bound(file: File, eigenvalue: Term, signs: str, level: fmpq, start: str) -> Code:
    matrix = file.by("Eigenvalue", *node(eigenvalue).before)
    statement = file.by("compares", matrix, signs, file.by("Num", level))
    return file.by_tactic(statement.text, f"{start}written_out; lra")
