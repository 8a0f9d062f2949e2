"""Cases that are too important to leave to chance."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from symattn.audits.cases import admit, sizes_of
from symattn.audits.kinds import KINDS
from symattn.audits.precision import Array
from symattn.audits.task import Case, Task

_TAILS = 16


def smallest_cases(task: Task) -> list[Case]:
    """One or two numbers, at every size."""
    make = {"tokens": _tokens, "scores": _scores, "features": _features}[KINDS[task.kind].takes]
    return [case for each in make(task) if (case := admit(task, each))]


def _pairs(task: Task) -> Iterator[list[float]]:
    for size in sizes_of(task):
        for top in (0.99 * size, -0.99 * size):
            yield from ([top], [top / 2, top], [top, top], [top, top - 1], [0, top], [top, -top])


def _scores(task: Task) -> Iterator[Case]:
    for pair in _pairs(task):
        yield {"x": np.array(pair, dtype=float)}
        if len(pair) == 1:
            yield from ({"x": np.array(x)} for x in ([-np.inf, *pair], [*pair, -np.inf]))


def _tokens(task: Task) -> Iterator[Case]:
    for pair in _pairs(task):
        n = len(pair)
        # The second query turns the scores round, which sets the two rows far apart.
        Q = np.array([[1.0], [-1.0]] * (2 if task.mask == "boolean" else 1))
        case = {"Q": Q[:n] if n == 1 else Q, "K": np.array(pair)[:, None], "V": np.eye(n)}
        # Two rows see both keys, and two see one each.
        seen = np.array([[1, 1], [1, 1], [1, 0], [0, 1]], dtype=bool)
        yield case | {"mask": seen[: len(case["Q"]), :n]} if task.mask == "boolean" else case


def _features(task: Task) -> Iterator[Case]:
    for size in (0, *sizes_of(task)):
        for shape in ([1], [-1, 1], [1, 1, 1], [0, -1]):
            yield {"x": 0.99 * size * np.array(shape)}
    # A variance from raw moments dies once the mean has half the digits to itself.
    for digits in range(2, task.precision.bits + 1):
        for mean in (sqrt(2) * 2 ** (digits - 1), 2**digits - 2):
            yield {"x": np.round(mean) + np.array([-1, 1])}
            yield {"x": np.round(mean) + np.array([0, 0, 1])}


def long_tails(task: Task, n: int) -> Case | None:
    """Rows in which one key tops all the others, each by its own gap, and only those have value."""
    if KINDS[task.kind].takes != "tokens":
        return None
    gaps = np.linspace(3, task.precision.bits * np.log(2) + np.log(n), _TAILS)
    tail: Array = (np.arange(n) > 0)[:, None] * 1.0
    Q = -np.resize(gaps, n if task.mask == "causal" else _TAILS)[:, None]
    mask = {"mask": np.ones((_TAILS, n), dtype=bool)} if task.mask == "boolean" else {}
    return admit(task, {"Q": Q, "K": tail, "V": tail} | mask)


def light_keys(task: Task) -> Iterator[tuple[Case, Case]]:
    """Two keys, of which only the light one has a value: first in one order, then in the other."""
    if KINDS[task.kind].takes != "tokens":
        return
    mask = {"mask": np.ones((2, 2), dtype=bool)} if task.mask == "boolean" else {}
    for gap in (5, 8, 10, 12, 15, 20, 25, 32, 40, 60):
        if gap > task.precision.top * np.log(2):  # a sigmoid would overflow on the way
            return
        K, V = np.array([[0.0], [-gap]]), np.array([[0.0], [1000.0]])
        first, second = ({"Q": np.ones((2, 1)), "K": K[::way], "V": V[::way]} for way in (1, -1))
        yield first | mask, second | mask
