"""Exact linear programming, just enough to find a vanishing nonnegative combination."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from flint import fmpq

Key = TypeVar("Key", bound=Hashable)
_RIGHT = -1  # the column of right-hand sides
_MAX_PIVOTS = 400


def vanishing_combination(
    columns: Sequence[Mapping[Key, fmpq]], marked: Sequence[bool]
) -> dict[int, fmpq] | None:
    """Weights >= 0 under which the columns add up to zero and the marked weights add up to one."""
    usable = _usable(columns)
    table: dict[Key, dict[int, fmpq]] = {}
    for j in usable:
        for key, value in columns[j].items():
            table.setdefault(key, {})[j] = value
    marks = {j: fmpq(1) for j in usable if marked[j]}
    if not marks:
        return None
    rows = [*table.values(), {**marks, _RIGHT: fmpq(1)}]
    basis = [-2 - i for i in range(len(rows))]  # artificial variables, which leave first
    cost: dict[int, fmpq] = {}
    for row in rows:
        _add_multiple(cost, row, fmpq(1))
    for _ in range(_MAX_PIVOTS):
        if _RIGHT not in cost:
            pairs = zip(basis, rows, strict=True)
            return {j: row[_RIGHT] for j, row in pairs if j >= 0 and _RIGHT in row}
        entering = min((j for j, value in cost.items() if j >= 0 and value > 0), default=None)
        if entering is None:
            return None
        _, _, leaving = min(  # Bland's rule, which cannot cycle
            (row.get(_RIGHT, 0) / row[entering], basis[i], i)
            for i, row in enumerate(rows)
            if row.get(entering, 0) > 0
        )
        scale = rows[leaving][entering]
        pivot = rows[leaving] = {j: value / scale for j, value in rows[leaving].items()}
        basis[leaving] = entering
        for row in (*rows, cost):
            if row is not pivot and entering in row:
                _add_multiple(row, pivot, -row[entering])
    return None


def _usable(columns: Sequence[Mapping[Key, fmpq]]) -> list[int]:
    """Drop each column with an entry that no other can cancel."""
    entries = [[(key, value > 0) for key, value in column.items()] for column in columns]
    usable = list(range(len(columns)))
    while True:
        cancelled = {(key, not positive) for j in usable for key, positive in entries[j]}
        kept = [j for j in usable if cancelled.issuperset(entries[j])]
        if len(kept) == len(usable):
            return kept
        usable = kept


def _add_multiple(row: dict[int, fmpq], other: dict[int, fmpq], factor: fmpq) -> None:
    for j, value in other.items():
        if total := row.get(j, 0) + factor * value:
            row[j] = total
        else:
            del row[j]
