"""Floating-point suggestions for positive semidefinite matrices that satisfy linear equations."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_ITERATIONS = 45


def most_definite(equations: list[Array]) -> tuple[float, list[Array]] | None:
    """Blocks X of total trace 1 with the greatest least eigenvalue, and that eigenvalue.

    Equation i says that the sum over blocks k of <equations[k][i], X[k]> is 0.
    """
    sizes = [block.shape[1] for block in equations]
    n = sum(sizes)
    identity = np.concatenate([np.eye(size).ravel() for size in sizes])
    rows = np.hstack([block.reshape(len(block), -1) for block in equations])
    values, vectors = np.linalg.eigh(rows @ rows.T)
    kept = values > 1e-12 * values[-1]
    rows = (vectors[:, kept] / np.sqrt(values[kept])).T @ rows
    traces = rows @ identity
    if traces @ traces > n - 1e-7:  # the equations force the trace to be 0
        return None
    # With X = Y + tI the trace fixes t, and what is left is to minimise the trace of Y.
    try:
        found = _least_trace(rows - np.outer(traces, identity) / n, -traces / n, sizes)
    except np.linalg.LinAlgError:
        return None
    least = (1 - sum(float(np.trace(block)) for block in found)) / n
    return least, [block + least * np.eye(len(block)) for block in found]


def _least_trace(rows: Array, right: Array, sizes: list[int]) -> list[Array]:
    """A primal-dual interior point method, which ends in the middle of the optimal face."""
    ends = np.cumsum([size * size for size in sizes])[:-1]
    pieces = zip(np.split(rows, ends, axis=1), sizes, strict=True)
    A = [piece.reshape(-1, size, size) for piece, size in pieces]

    def blocks(flat: Array) -> list[Array]:
        return [part.reshape(s, s) for part, s in zip(np.split(flat, ends), sizes, strict=True)]

    def flat(parts: list[Array]) -> Array:
        return np.concatenate([part.ravel() for part in parts])

    identity = flat([np.eye(size) for size in sizes])
    x, z, y, centring = identity, identity, np.zeros(len(right)), 0.3
    for _ in range(_ITERATIONS):
        gap, missing = float(x @ z) / sum(sizes), right - rows @ x
        if gap < 1e-14 and np.abs(missing).max() < 1e-10:
            break
        X, Z, dual = blocks(x), blocks(z), identity - z - y @ rows
        try:
            W = [np.linalg.inv(block) for block in Z]
            triples = zip(X, A, W, strict=True)
            schur = rows @ np.hstack([(p @ a @ w).reshape(len(y), -1) for p, a, w in triples]).T
            aim = centring * gap * flat(W) - x
            drift = flat([p @ d @ w for p, d, w in zip(X, blocks(dual), W, strict=True)])
            dy = np.linalg.solve(schur, missing - rows @ (aim - drift))
            dz = dual - dy @ rows
            moved = flat([p @ d @ w for p, d, w in zip(X, blocks(dz), W, strict=True)])
            dX = [(block + block.T) / 2 for block in blocks(aim - moved)]
            primal_step, dual_step = _step(X, dX), _step(Z, blocks(dz))
        except np.linalg.LinAlgError:  # rounding has caught up with the gap
            break
        x, z, y = x + primal_step * flat(dX), z + dual_step * dz, y + dual_step * dy
        centring = 0.1 if min(primal_step, dual_step) > 0.7 else 0.4
    return blocks(x)


def _step(blocks: list[Array], changes: list[Array]) -> float:
    """How far to go, so as to stay well inside the cone."""
    worst = 0.9
    for block, change in zip(blocks, changes, strict=True):
        if len(block) == 1:
            worst = max(worst, -change[0, 0] / block[0, 0])
        else:
            root = np.linalg.inv(np.linalg.cholesky(block))
            worst = max(worst, -np.linalg.eigvalsh(root @ change @ root.T)[0])
    return float(0.9 / worst)


def spans(blocks: list[Array]) -> list[Array] | None:
    """For each block, the reduced echelon rows of its range, without the tiny eigenvalues."""
    spectra = [np.linalg.eigh(block) for block in blocks]
    values = np.sort(np.maximum(np.concatenate([s.eigenvalues for s in spectra]), 1e-11))
    jumps = [(high / low, low) for low, high in pairwise(values) if low < 1e-5]
    if not jumps:
        return None
    tiny = max(jumps)[1] * 1.01
    return [_echelon(s.eigenvectors[:, s.eigenvalues > tiny].T) for s in spectra]


def _echelon(rows: Array) -> Array:
    for i in range(len(rows)):
        below, j = divmod(int(np.argmax(np.abs(rows[i:]))), rows.shape[1])
        rows[[i, i + below]] = rows[[i + below, i]]
        pivot = rows[i] / rows[i, j]
        rows = rows - np.outer(rows[:, j], pivot)
        rows[i] = pivot
    return rows
