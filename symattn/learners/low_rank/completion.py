"""W = (W R)(L W R)^-1 (L W), on pivots of the core L W R if that is singular."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

from symattn.numbers.arithmetic import Number

Rows = Sequence[Sequence[Number]]

# Products of this many rows at a time, since the unreduced entries of W are very long.
_ROWS_AT_ONCE = 64
# A random core hides a part of W 2^n times better than is typical about once in 2^n draws.
_LUCK = 2**20


class Completion(NamedTuple):
    rank: int  # of the core: exactly, or with balls as far as is certain
    rows: Iterator[list[Number]]


def complete_exactly(left: Rows, core: Rows, right: Rows) -> Completion:
    """From the rationals W R, L W R and L W."""
    columns, rows = _pivots(fmpq_mat(core)), _pivots(fmpq_mat(core).transpose())
    dim = len(left)
    if not rows:
        return Completion(0, ([fmpq(0)] * dim for _ in range(dim)))
    # The echelon form of W's row space has far shorter entries than core^-1 L W.
    spanning = fmpq_mat([right[i] for i in rows])
    echelon, _ = spanning.rref()
    leading = _leading(echelon)
    solved = fmpq_mat(_part(core, rows, columns)).solve(fmpq_mat(_part(right, rows, leading)))
    own_columns = (fmpq_mat(_part(left, range(dim), columns)) * solved).tolist()
    integers, denominator = echelon.numer_denom()

    def multiplied() -> Iterator[list[Number]]:
        for start in range(0, dim, _ROWS_AT_ONCE):
            block, own = fmpq_mat(own_columns[start : start + _ROWS_AT_ONCE]).numer_denom()
            common = own * denominator
            for row in (block * integers).tolist():
                yield [fmpq(entry, common) for entry in row]

    return Completion(len(rows), multiplied())


def complete_in_balls(left: Rows, core: Rows, right: Rows) -> Completion:
    """The balls hold W if the core has W's rank. They allow for a higher rank only by chance."""
    dim, size = len(left), len(core)
    rows, columns = _largest_pivots(core)
    for rank in range(len(rows), 0, -1):
        pivots = arb_mat(_part(core, rows[:rank], columns[:rank]))
        try:
            solved = pivots.solve(arb_mat([right[i] for i in rows[:rank]]), algorithm="precond")
            in_core = pivots.solve(arb_mat([core[i] for i in rows[:rank]]), algorithm="precond")
        except ZeroDivisionError:
            continue
        W = arb_mat(_part(left, range(dim), columns[:rank])) * solved
        rest = arb_mat(core) - arb_mat(_part(core, range(size), columns[:rank])) * in_core
        break
    else:
        rank, W, rest = 0, arb_mat(dim, dim), arb_mat(core)
    if rank == size:
        return Completion(rank, iter(W.tolist()))
    unseen = arb(0, _LUCK * max(entry.abs_upper() for entry in rest.entries()))
    return Completion(rank, ([entry + unseen for entry in row] for row in W.tolist()))


def _part(matrix: Rows, rows: Sequence[int], columns: Sequence[int]) -> list[list[Any]]:
    return [[matrix[i][j] for j in columns] for i in rows]


def _pivots(matrix: fmpq_mat) -> list[int]:
    return _leading(matrix.rref()[0])


def _leading(echelon: fmpq_mat) -> list[int]:
    width = range(echelon.ncols())
    firsts = (next((j for j in width if echelon[i, j]), None) for i in range(echelon.nrows()))
    return [j for j in firsts if j is not None]


def _largest_pivots(core: Rows) -> tuple[list[int], list[int]]:
    """Rows and columns in the order of elimination with complete pivoting, on midpoints."""
    rest = {(i, j): x.mid() for i, row in enumerate(core) for j, x in enumerate(row)}
    rows, columns = [], []
    while rest:
        p, q = max(rest, key=lambda place: abs(rest[place]).mid())
        if rest[p, q] == 0:
            break
        rows.append(p)
        columns.append(q)
        rest = {
            (i, j): (x - rest[i, q] * rest[p, j] / rest[p, q]).mid()
            for (i, j), x in rest.items()
            if i != p and j != q
        }
    return rows, columns
