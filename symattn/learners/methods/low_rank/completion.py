"""W = (W R)(L W R)^-1 (L W), on pivots of the core L W R if that is singular."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import arb, arb_mat, fmpq

from symattn.learners.core.settler import Settler
from symattn.numbers.arithmetic import Number
from symattn.numbers.matrices import to_flint, transpose
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ceil_log2
from symattn.numbers.sums import rising_precisions

Rows = Sequence[Sequence[Number]]

# Products of this many rows at a time, since the unreduced entries of W are very long.
_ROWS_AT_ONCE = 128
_GUARD_BITS = 64
# A random core hides a part of W 2^n times better than is typical about once in 2^n draws.
_LUCK = 2**20


class Completion(NamedTuple):
    rank: int  # of the core: exactly, or with balls as far as is certain
    rows: Iterator[list[Number]]


def complete_exactly(
    left: Rows, core: Rows, right: Rows, max_denominator: int | None
) -> Completion:
    """From the rationals W R, L W R and L W."""
    columns, rows = _pivots(core), _pivots(transpose(core))
    dim = len(left)
    if not rows:
        return Completion(0, ([fmpq(0)] * dim for _ in range(dim)))
    factors = _part(left, range(dim), columns), _part(core, rows, columns), [right[i] for i in rows]
    if max_denominator is None:
        return Completion(len(rows), _rational_product(*factors))
    return Completion(len(rows), _narrow_product(*factors, max_denominator))


def _rational_product(left: Rows, core: Rows, right: Rows) -> Iterator[list[Number]]:
    integers, denominator = to_flint(core).solve(to_flint(right)).numer_denom()
    for start in range(0, len(left), _ROWS_AT_ONCE):
        block, own = to_flint(left[start : start + _ROWS_AT_ONCE]).numer_denom()
        common = own * denominator
        for row in (block * integers).tolist():
            yield [fmpq(entry, common) for entry in row]


def _narrow_product(left: Rows, core: Rows, right: Rows, bound: int) -> Iterator[list[Number]]:
    """The same, through balls that hold one fraction each: far shorter than the core's inverse."""
    settler, radius = Settler("W", bound), fmpq(1, 4 * bound**2)
    done, limit = 0, arb(radius)
    precisions = rising_precisions(_GUARD_BITS - ceil_log2(radius))
    solved = None
    while done < len(left):
        if solved is None:
            bits = next(precisions)
        with working_precision(bits):
            if solved is None:
                solved = arb_mat(core).solve(arb_mat(right), nonstop=True, algorithm="precond")
            block = (arb_mat(left[done : done + _ROWS_AT_ONCE]) * solved).tolist()
            if not all(entry.is_finite() and entry.rad() < limit for row in block for entry in row):
                solved = None
                continue
            rows = [list(settler.settle(row)) for row in block]
        yield from rows
        done += len(rows)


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


def complete_in_floats(left: Rows, core: Rows, right: Rows) -> Completion:
    """Around floats the radii only gauge the noise. So do these, by a trial with that noise."""
    import numpy

    random, parts = numpy.random.default_rng(0), (left, core, right)
    centres = [numpy.array(part, "float64") for part in parts]
    radii = [numpy.array([[x.rad() for x in row] for row in part], "float64") for part in parts]
    rank = int(numpy.sum(numpy.linalg.svd(centres[1])[1] > numpy.linalg.norm(radii[1], 2)))

    def product(left: Any, core: Any, right: Any) -> Any:
        U, sizes, Vt = numpy.linalg.svd(core)
        return (left @ Vt[:rank].T / sizes[:rank]) @ (U[:, :rank].T @ right)

    W = product(*centres)
    pairs = zip(centres, radii, strict=True)
    moved = product(*(x + r * random.choice([-1, 1], x.shape) for x, r in pairs))
    noise = 2 * float(numpy.linalg.norm(moved - W)) / len(W)
    return Completion(rank, ([arb(x, noise) for x in row] for row in W.tolist()))


def _part(matrix: Rows, rows: Sequence[int], columns: Sequence[int]) -> list[list[Any]]:
    return [[matrix[i][j] for j in columns] for i in rows]


def _pivots(matrix: Rows) -> list[int]:
    echelon, rank = to_flint(matrix).rref()
    return [next(j for j, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]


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
