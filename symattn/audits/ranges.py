"""Whether an input is well in range: no sound order of the operations overflows on it."""

import numpy as np

from symattn.audits.task import Case, Task


def attention(task: Task, case: Case) -> bool:
    Q, K, V = (abs(case[name]) for name in "QKV")
    # Q K^T may come before the scale, and the sum of values before the division.
    sizes = (Q.max(), K.max(), (Q @ K.max(axis=0)).max(), V.sum(axis=0).max())
    return all(size <= task.precision.limit for size in sizes)


def scores(task: Task, case: Case) -> bool:
    x = case["x"]
    return bool(np.all((abs(x) <= task.precision.limit) | (x == -np.inf)))


def layernorm(task: Task, case: Case) -> bool:
    x = case["x"]
    sums_fit = abs(x).sum() <= task.precision.limit
    return bool(sums_fit and rmsnorm(task, case) and _has_a_root(task, np.var(x - x[0])))


def rmsnorm(task: Task, case: Case) -> bool:
    x, precision = case["x"], task.precision
    size = abs(x).max()
    fits = size <= precision.limit and (len(x) * size) ** 2 <= precision.square_limit
    return bool(fits and _has_a_root(task, np.mean(x * x)))


def _has_a_root(task: Task, variance: float | np.floating) -> bool:
    """With eps = 0, the squares must not vanish either."""
    return bool(variance + task.eps >= 2**16 / task.precision.square_limit)
