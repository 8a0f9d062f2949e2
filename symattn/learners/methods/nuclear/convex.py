"""The convex program of thm-5.1, in floats. What it returns is only ever a starting point."""

import warnings

import cvxpy
import numpy as np
from numpy.typing import NDArray

from symattn.learners.core.result import Failed

Array = NDArray[np.float64]

_TOLERANCE = 1e-4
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
    # The same constraints with orthonormal rows, on which SCS needs far fewer iterations.
    mixing, sizes, rows = np.linalg.svd(constraints, full_matrices=False)
    kept = _rank(sizes)
    goal = (mixing.T @ scores)[:kept] / sizes[:kept]
    scale = np.linalg.norm(goal)

    Z = cvxpy.Variable((dim, dim))
    fits = rows[:kept] @ cvxpy.vec(Z, order="C") == goal / scale
    problem = cvxpy.Problem(cvxpy.Minimize(cvxpy.normNuc(Z)), [fits])
    try:
        with warnings.catch_warnings():
            # An inaccurate solution can still be refined, and is checked exactly in any case.
            warnings.simplefilter("ignore", UserWarning)
            problem.solve(solver=cvxpy.SCS, eps=_TOLERANCE, max_iters=_MOST_ITERATIONS)
    except cvxpy.SolverError as error:
        raise Failed(f"SCS could not solve the convex program: {error}") from None
    if Z.value is None:
        raise Failed(f"SCS ended the convex program with the status {problem.status}")
    return np.asarray(Z.value * scale)


def _rank(singular_values: Array) -> int:
    return int(np.sum(singular_values > 1e-10 * singular_values[0]))
