"""Rows of scores: the inputs of the softmax kinds, and the raw material of attention's."""

from collections.abc import Iterator

import numpy as np

from symattn.audit.inputs.draws import Draws, Inputs, rungs
from symattn.audit.precision import Array
from symattn.audit.task import Case, Task

# So far below the top that even 16-bit sums of the rest are accurate, and the bound stays tight.
_FAR = 64.0


def pairs(limit: float) -> Iterator[list[float]]:
    for size in rungs(limit):
        for top in (size, -size):
            yield from ([top], [top / 2, top], [top, top / 2], [top, top], [top - 1, top], [0, top])


def telling_rows(draws: Draws, n: int) -> list[Array]:
    """Rows that few keys decide, so that one lost, doubled or invented key shows in any type."""
    low, ends, late = np.full((3, n), -_FAR)
    low[-1] = -8
    ends[0], ends[-1] = 0, 0.5
    late[0], late[draws.place(n)] = 0, 2
    return [low, ends, late, _stairs(draws, n), _long_tail(draws, n), draws.normal(n)]


def drawn_row(draws: Draws, n: int, limit: float) -> Array:
    row = draws.one_of(_PATTERNS)(draws, n)
    if draws.chance(0.45):
        return row
    offset = draws.sign() * draws.size(limit / 2)
    if draws.chance(0.7):
        return row + offset
    # Gaps in proportion, which rounding at that size does not close.
    stretched: Array = offset + row / max(abs(row).max(), 1) * abs(offset) / 2
    return stretched


def drawn_mask(draws: Draws, n: int) -> Array:
    """Which keys one row sees. It sees one at least."""
    keys, edge, block = np.arange(n), draws.place(n), 2 ** draws.random.integers(1, 8)
    seen: Array = draws.one_of(
        (
            draws.random.random(n) < draws.one_of((0.1, 0.5, 0.9)),
            keys <= edge,
            keys >= edge,
            keys == edge,
            keys != edge,
            abs(keys - edge) < block,
            (draws.random.random(n) < 0.5)[keys // block],
        )
    )
    seen[edge] |= not seen.any()
    return seen


def _gaussian(draws: Draws, n: int) -> Array:
    return draws.normal(n) * draws.between(0.01, 30)


def _ties(draws: Draws, n: int) -> Array:
    return draws.random.integers(draws.one_of((1, 2, 3)), size=n) * -draws.between(0.1, _FAR)


def _few_heavy(draws: Draws, n: int) -> Array:
    row = np.full(n, -_FAR)
    step = draws.one_of((0, 1, draws.between(0.01, 16)))
    for _ in range(draws.one_of((1, 2, 2, 3))):
        row[draws.place(n)] = step * draws.one_of((-1, 0, 1))
    return row


def _long_tail(draws: Draws, n: int) -> Array:
    row = np.full(n, -draws.random.uniform(2, 6 + draws.precision.bits * 0.7))
    row[draws.one_of((0, draws.place(n)))] = 0
    return row


def _late_maximum(draws: Draws, n: int) -> Array:
    row = draws.normal(n)
    row[draws.place(n)] += draws.between(1, 2000)
    return row


def _ramp(draws: Draws, n: int) -> Array:
    return np.linspace(0, draws.sign() * draws.between(0.1, 2000), n)


def _stairs(draws: Draws, n: int) -> Array:
    """A new and far higher maximum at each of several places."""
    row = np.full(n, -_FAR)
    places = np.unique([draws.place(n) for _ in range(12)])
    row[places] = _FAR * 1.3 ** np.arange(len(places))
    return row


_PATTERNS = (_gaussian, _ties, _few_heavy, _few_heavy, _long_tail, _late_maximum, _ramp, _stairs)


def _ladder(task: Task) -> Iterator[Case]:
    for row in pairs(task.precision.limit):
        yield {"x": np.array(row)}
        if len(row) == 1:
            yield from ({"x": np.array(x)} for x in ([-np.inf, *row], [*row, -np.inf]))


def _at_length(task: Task, draws: Draws, n: int) -> Iterator[Case]:
    rows = telling_rows(draws, n)
    yield from ({"x": row} for row in rows)
    for place in (n - 1, 0):
        yield {"x": np.where(np.arange(n) == place, rows[-1], -np.inf)}


def _drawn(task: Task, draws: Draws, longest: int) -> Case:
    n = draws.length(longest)
    row = drawn_row(draws, n, task.precision.limit)
    return {"x": np.where(drawn_mask(draws, n), row, -np.inf) if draws.chance(0.2) else row}


INPUTS = Inputs(_ladder, _at_length, _drawn)
