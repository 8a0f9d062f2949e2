"""Rational vectors and matrices as tuples, which pickle and compare as flint's own do not."""

from collections.abc import Iterable, Set
from operator import mul
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from symattn.errors import InputError
from symattn.numbers.balls import endpoints
from symattn.numbers.limits import MAX_DIM, MAX_MATRIX_BITS
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, shorten, to_rational

Vector = tuple[fmpq, ...]
Matrix = tuple[Vector, ...]


def to_list(items: Any, name: str, what: str, most: int = MAX_DIM) -> list[Any]:
    """The items of a list, tuple or array, at most `most` of them."""
    if hasattr(items, "tolist"):
        items = items.tolist()
    # Going through a dict or a table gives its keys, and a set has no order.
    is_no_list = isinstance(items, str | bytes | bytearray | Set) or hasattr(items, "keys")
    if is_no_list or not isinstance(items, Iterable):
        raise InputError(f"{name}: expected a list of {what}, found {shorten(repr(items))}")
    listed = list(items)
    if len(listed) > most:
        raise InputError(f"{name}: {len(listed):,} {what} are more than the limit of {most:,}")
    return listed


def to_vector(entries: Any, name: str) -> Vector:
    """A list of numbers. A matrix of one row or one column will do."""
    items = to_list(entries, name, "numbers")
    if items and all(isinstance(item, list | tuple) for item in items):
        if len(items) == 1:
            items = to_list(items[0], name, "numbers")
        elif all(len(item) == 1 for item in items):
            items = [item[0] for item in items]
    return _numbers(items, name)


def _numbers(items: list[Any], name: str) -> Vector:
    vector: list[fmpq] = []
    try:
        for item in items:
            vector.append(to_rational(item))
    except InputError as error:
        raise InputError(f"{name}[{len(vector)}]: {error}") from None
    return tuple(vector)


def to_matrix(rows: Any, name: str, most_rows: int = MAX_DIM) -> Matrix:
    """A list of at least one row, all of one length."""
    matrix: list[Vector] = []
    bits = 0
    for index, entries in enumerate(to_list(rows, name, "rows", most_rows)):
        place = f"{name}[{index}]"
        row = _numbers(to_list(entries, place, "numbers"), place)
        if matrix and len(row) != len(matrix[0]):
            raise InputError(
                f"{place}: this row has length {len(row)}, but the first has {len(matrix[0])}"
            )
        bits += sum(map(fmpq.height_bits, row))
        require_room(bits, place)
        matrix.append(row)
    if not matrix:
        raise InputError(f"{name}: there are no rows")
    return tuple(matrix)


def to_square_matrix(rows: Any, name: str) -> Matrix:
    matrix = to_matrix(rows, name)
    if len(matrix) != len(matrix[0]):
        raise InputError(f"{name}: it is {len(matrix)} x {len(matrix[0])}, but must be square")
    return matrix


def require_room(bits: int, place: str) -> None:
    if bits > MAX_MATRIX_BITS:
        raise InputError(f"{place}: the entries pass the limit of {MAX_MATRIX_BITS:,} bits in all")


def to_flint(matrix: Iterable[Iterable[fmpq]]) -> fmpq_mat:
    return fmpq_mat([list(row) for row in matrix])


def from_flint(matrix: fmpq_mat) -> Matrix:
    return tuple(map(tuple, matrix.tolist()))


def transpose(matrix: Iterable[Iterable[fmpq]]) -> Matrix:
    return tuple(zip(*matrix, strict=True))


def unit_vector(index: int, dim: int, size: fmpq = ONE) -> Vector:
    return tuple(size if place == index else ZERO for place in range(dim))


def dot(left: Iterable[fmpq], right: Iterable[fmpq]) -> fmpq:
    return sum(map(mul, left, right), ZERO)


def combined(x: Vector, y: Vector, factor: fmpq) -> Vector:
    """x + factor y."""
    return tuple(p + factor * q for p, q in zip(x, y, strict=True))


def scaled(matrix: Iterable[Iterable[fmpq]], factor: fmpq) -> Matrix:
    return tuple(tuple(factor * entry for entry in row) for row in matrix)


def leading_entry(matrix: Matrix) -> fmpq:
    """The first nonzero entry, or 0."""
    return next((entry for row in matrix for entry in row if entry), ZERO)


def squared_norm(matrix: Iterable[Vector]) -> fmpq:
    """The square of the Frobenius norm."""
    return sum((dot(row, row) for row in matrix), ZERO)


def norm_exponent(matrix: Matrix) -> int:
    """A k >= 0 with Frobenius norm at most 2^k: the least, or one more.

    Balls serve here because an exact sum over unrelated denominators grows with every term.
    """
    with working_precision(64):
        total = arb(0)
        for row in matrix:
            balls = arb_mat(to_flint([row]))
            total += (balls * balls.transpose())[0, 0]
        largest = max(ONE, endpoints(total)[1])
    return -(-ceil_log2(largest) // 2)


def squared_distance(left: Iterable[Vector], right: Iterable[Vector]) -> fmpq:
    return squared_norm(
        tuple(x - y for x, y in zip(first, second, strict=True))
        for first, second in zip(left, right, strict=True)
    )
