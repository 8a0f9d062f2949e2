"""Inputs of layernorm and rmsnorm."""

from collections.abc import Iterator

import numpy as np

from symattn.audit.inputs.draws import Draws, Inputs, rungs
from symattn.audit.precision import Array
from symattn.audit.task import Case, Task


def _largest(task: Task, n: int) -> float:
    return min(task.precision.limit / 2, float(np.sqrt(task.precision.square_limit / n)) / 2)


def _ladder(task: Task) -> Iterator[Case]:
    sizes = rungs(_largest(task, 2))
    for size in (*sizes, 0, *(np.sqrt(task.eps) * 2.0 ** np.arange(-4, 4)), *(1 / np.array(sizes))):
        for shape in ([-1, 1], [0, 1], [1, 1], [1]):
            yield {"x": size * np.array(shape)}
    # A variance from raw moments dies once the mean has half the digits to itself.
    for digits in range(2, task.precision.bits):
        for mean in (2**digits, 3 * 2 ** (digits - 1) - 1):
            yield {"x": np.array([mean - 1.0, mean + 1.0])}


def _at_length(task: Task, draws: Draws, n: int) -> Iterator[Case]:
    for place in (n - 1, draws.place(n), draws.place(n)):
        yield {"x": 64.0 * (np.arange(n) == place)}
    yield {"x": draws.normal(n)}
    yield {"x": draws.normal(n) / 4 + 1}
    yield {"x": np.linspace(0, 2, n)}


def _drawn(task: Task, draws: Draws, longest: int) -> Case:
    n, bits = draws.length(longest), task.precision.bits
    x = draws.one_of(_PATTERNS)(draws, n)
    if draws.chance(0.5):
        low, high = draws.one_of(((1, 2**bits), (2 ** (bits / 2 - 1), 2 ** (bits / 2 + 2))))
        x += draws.sign() * draws.between(low, high)
    room = max(_largest(task, n) / max(abs(x).max(), 1), 1)
    near_eps = np.sqrt(task.eps) * draws.between(0.03, 30)
    return {"x": x * draws.one_of((1, 1, near_eps, draws.size(room), 1 / draws.size(room)))}


def _outlier(draws: Draws, n: int) -> Array:
    x = draws.normal(n) * draws.one_of((0, 0.001, 0.1))
    x[draws.place(n)] = draws.sign()
    return x


_PATTERNS = (
    lambda draws, n: draws.normal(n),
    lambda draws, n: draws.normal(n),
    lambda draws, n: (-1.0) ** np.arange(n),
    lambda draws, n: np.linspace(-1, 1, n),
    lambda draws, n: (np.arange(n) >= draws.place(n)) * 1.0,
    lambda draws, n: draws.normal(n) * np.exp(3 * draws.normal(n)),
    _outlier,
)

INPUTS = Inputs(_ladder, _at_length, _drawn)
