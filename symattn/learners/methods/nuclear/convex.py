"""The convex program of thm-5.1, in floats. What it returns is only ever a starting point."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Both are for a goal of length 1. An inaccurate solution is refined, and checked exactly.
_TOLERANCE, _SHRINKAGE = 1e-6, 0.1
_MOST_ITERATIONS = 5000


def least_nuclear_norm(a: Array, b: Array, scores: Array, free: Array) -> Array:
    """The Z of least nuclear norm with a_k^T Z b_k = scores_k, up to the columns of `free`."""
    count, dim = a.shape
    constraints = (a[:, :, None] * b[:, None, :]).reshape(count, dim * dim)
    if free.size:
        span, sizes, _ = np.linalg.svd(free)
        rest = span[:, _rank(sizes) :].T
        constraints, scores = rest @ constraints, rest @ scores
    if not scores.any():
        return np.zeros((dim, dim))
    # The same constraints with orthonormal rows, so that projecting on them is a product.
    mixing, sizes, rows = np.linalg.svd(constraints, full_matrices=False)
    kept = _rank(sizes)
    goal = (mixing.T @ scores)[:kept] / sizes[:kept]
    scale = np.linalg.norm(goal)

    return float(scale) * _split_descent(rows[:kept], goal / scale, dim)


def _split_descent(rows: Array, goal: Array, dim: int) -> Array:
    """Douglas-Rachford splitting: project on the constraints, then shrink the singular values."""
    point = np.zeros((dim, dim))
    for _ in range(_MOST_ITERATIONS):
        feasible = point + (rows.T @ (goal - rows @ point.ravel())).reshape(dim, dim)
        U, sizes, Vt = np.linalg.svd(2 * feasible - point)
        shrunk = (U * np.maximum(sizes - _SHRINKAGE, 0)) @ Vt
        point += shrunk - feasible
        if np.linalg.norm(shrunk - feasible) < _TOLERANCE:
            break
    return np.asarray(feasible)


def _rank(singular_values: Array) -> int:
    return int(np.sum(singular_values > 1e-10 * singular_values[0]))
