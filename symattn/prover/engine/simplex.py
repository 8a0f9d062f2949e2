"""Exact linear programming, just enough to find a vanishing nonnegative combination."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from flint import fmpq

Key = TypeVar("Key", bound=Hashable)
_RIGHT = -1  # the column of right-hand sides
_MAX_PIVOTS, _MOST_EXACT = 400, 70


def vanishing_combination(
    columns: Sequence[Mapping[Key, fmpq]], marked: Sequence[bool], tick: Callable[[int], None]
) -> dict[int, fmpq] | None:
    """Weights >= 0 under which the columns add up to zero and the marked weights add up to one."""
    usable = _usable(columns)
    tick(1 + len(columns) // 12)
    if len(usable) > _MOST_EXACT and any(marked[j] for j in usable):
        usable = _suggested(columns, marked, usable, tick)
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
        tick(1 + len(rows) * len(rows[leaving]) // 150)
        scale = rows[leaving][entering]
        pivot = rows[leaving] = {j: value / scale for j, value in rows[leaving].items()}
        basis[leaving] = entering
        for row in (*rows, cost):
            if row is not pivot and entering in row:
                _add_multiple(row, pivot, -row[entering])
    return None


def _suggested(
    columns: Sequence[Mapping[Key, fmpq]],
    marked: Sequence[bool],
    usable: list[int],
    tick: Callable[[int], None],
) -> list[int]:
    """The few columns that the same method ends with in floating point, if it succeeds."""
    import numpy as np

    keys = {key: i for i, key in enumerate(dict.fromkeys(k for j in usable for k in columns[j]))}
    table = np.zeros((len(keys) + 2, len(usable) + 1))
    for n, j in enumerate(usable):
        largest = max(map(abs, columns[j].values()), default=1)
        for key, value in columns[j].items():
            table[keys[key], n] = float(value / largest)
        table[-2, n] = marked[j]
    # A slightly uneven right-hand side keeps the method from stalling.
    table[:-1, -1] = [*(1e-9 * (1 + i * 0.618 % 1) for i in range(len(keys))), 1]
    table[-1], basis = table[:-1].sum(axis=0), {}
    for _ in range(_MAX_PIVOTS):
        tick(1 + table.size // 20_000)
        entering = int(np.argmax(table[-1, :-1]))
        candidates = np.flatnonzero(table[:-1, entering] > 1e-9)
        if table[-1, entering] < 1e-9 or not len(candidates):
            break
        leaving = candidates[np.argmin(table[candidates, -1] / table[candidates, entering])]
        pivot, touched = (
            table[leaving] / table[leaving, entering],
            np.flatnonzero(table[:, entering]),
        )
        table[touched] -= np.outer(table[touched, entering], pivot)
        table[leaving], basis[leaving] = pivot, usable[entering]
    return sorted(basis.values()) if table[-1, -1] < 1e-4 else []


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
