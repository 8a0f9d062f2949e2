"""From the convex program's floats to the exact rational matrix.

The factors of W = L R^T are refined by Gauss-Newton steps, solved in floats against residuals of
rising precision. Floats and tolerances only steer the search: a matrix is accepted when it has the
promised rank and fits every measurement in exact arithmetic.
"""

from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, fmpq

from symattn.learners.core.result import Failed
from symattn.learners.methods.nuclear.convex import Array, least_nuclear_norm
from symattn.numbers.balls import midpoint
from symattn.numbers.matrices import Matrix, Vector, dot, to_flint
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ZERO, ceil_log2, power_of_two
from symattn.numbers.reconstruction import simplest_between

_MOST_BITS = 8192
# A singular value below this share of the largest may be the solver's noise. If it is real, it
# shows again in the residual once the larger ones are refined.
_VISIBLE = 1e-2
_STALLS = 3
_DIVERGED = 2**20  # the scores are scaled to at most 1


class Measurements(NamedTuple):
    """a_k^T W b_k = scores_k."""

    a: list[Vector]
    b: list[Vector]
    scores: list[fmpq]

    def fit(self, W: Matrix) -> bool:
        rows = (to_flint(self.a) * to_flint(W)).tolist()
        return all(dot(x, b) == y for x, b, y in zip(rows, self.b, self.scores, strict=True))


def recover(measurements: Measurements, dim: int, rank: int) -> tuple[Matrix, int]:
    """A matrix of at most this rank that fits every measurement exactly, or `Failed`.

    With it comes the numerical rank of the convex program's own solution.
    """
    if not any(measurements.scores):
        return ((ZERO,) * dim,) * dim, 0
    factors = _Factors(measurements, dim, rank)
    bits = 64
    while bits <= _MOST_BITS:
        with working_precision(bits + 64):
            while not factors.refine(bits):
                factors.grow()
            W = factors.nearest_rationals(bits - 24)
        if W is not None and measurements.fit(W) and to_flint(W).rank() <= rank:
            return W, factors.convex_rank
        bits *= 2
    raise Failed(
        f"no rational matrix of rank at most {rank} that fits the {len(measurements.scores):,} "
        f"measurements showed within {_MOST_BITS:,} bits: they are too few, or W's entries too long"
    )


class _Factors:
    """L and R, as lists of columns, with L R^T close to W/scale."""

    def __init__(self, measurements: Measurements, dim: int, rank: int) -> None:
        self._dim, self._rank = dim, rank
        self._scale = power_of_two(ceil_log2(max(map(abs, measurements.scores))))
        self._scores = [score / self._scale for score in measurements.scores]
        with working_precision(64):
            self._a, self._b = arb_mat(measurements.a), arb_mat(measurements.b)
        self._a_floats, self._b_floats = _floats(self._a), _floats(self._b)
        # The columns of L and R keep a length of about 1, and `sizes` holds their weights.
        self._L, self._R = arb_mat(dim, 0), arb_mat(dim, 0)
        self._sizes: list[arb] = []
        self.convex_rank = 0

    def refine(self, bits: int) -> bool:
        """Whether the residual can be brought below 2^-bits at the present rank."""
        best, stalls, steps = None, 0, 0
        while self._sizes:
            residual, size = self._residual()
            if size < power_of_two(-bits):
                return True
            if best is None or size < best / 2:
                best, stalls = size, 0
            else:
                stalls += 1
            if stalls == _STALLS or size > _DIVERGED:
                break
            # Once the factors hardly move, neither does the Jacobian.
            if steps == 0 or size > self._sizes[-1] * 2**-45:
                inverse = np.linalg.pinv(self._jacobian(), rcond=1e-10)
            self._step(inverse @ residual, size)
            steps += 1
        return False

    def grow(self) -> None:
        """Add the convex program's solution for what the factors so far cannot explain."""
        room = self._rank - len(self._sizes)
        residual, size = self._residual()
        if not room or size > _DIVERGED:
            raise self._no_fit()
        jacobian = self._jacobian()
        Z = least_nuclear_norm(self._a_floats, self._b_floats, residual, jacobian)
        U, singular, Vt = np.linalg.svd(Z)
        visible = int(np.sum(singular > _VISIBLE * singular[0]))
        if not visible:
            raise self._no_fit()
        self.convex_rank, new = self.convex_rank or visible, min(room, visible)
        if self._sizes:
            explained = np.sum(self._a_floats @ Z * self._b_floats, axis=1)
            self._step(np.linalg.pinv(jacobian, rcond=1e-10) @ (residual - explained), size)
        self._L, self._R = _beside(self._L, U[:, :new]), _beside(self._R, Vt[:new].T)
        self._sizes += [(size * float(value)).mid() for value in singular[:new]]

    def _no_fit(self) -> Failed:
        count = len(self._scores)
        found = (
            f"no matrix of rank at most {self._rank} was found to fit the {count:,} measurements"
        )
        if self.convex_rank > self._rank:
            found += f", and the one of least nuclear norm has numerical rank {self.convex_rank}"
        return Failed(f"{found}: either --rank is too low or the measurements are too few")

    def nearest_rationals(self, bits: int) -> Matrix | None:
        """The simplest fractions within 2^-bits of the entries, unless one is too long to trust."""
        reach = power_of_two(-bits) * self._scale
        longest = int((1 / reach).ceil().isqrt())
        rows = []
        for row in (self._L * _diagonal(self._sizes) * self._R.transpose()).tolist():
            entries = []
            for ball in row:
                entry = midpoint(ball) * self._scale
                fraction = simplest_between(entry - reach, entry + reach, longest)
                if fraction is None:
                    return None
                entries.append(fraction)
            rows.append(tuple(entries))
        return tuple(rows)

    def _residual(self) -> tuple[Array, arb]:
        """The residual as floats of size at most 1, and the factor taken out of it."""
        gaps = [arb(score) for score in self._scores]
        left, right = self._a * self._L, self._b * self._R
        for j, weight in enumerate(self._sizes):
            gaps = [gap - left[k, j] * right[k, j] * weight for k, gap in enumerate(gaps)]
        size = max(abs(gap).mid() for gap in gaps)
        return np.array([float(gap.mid() / size) if size > 0 else 0.0 for gap in gaps]), size

    def _jacobian(self) -> Array:
        """The measurements of X R^T + L Y^T, as a linear map of the entries of X and Y."""
        a, b = self._a_floats, self._b_floats
        by_X = a[:, :, None] * (b @ _floats(self._R))[:, None, :]
        by_Y = b[:, :, None] * (a @ _floats(self._L))[:, None, :]
        return np.hstack([by_X.reshape(len(a), -1), by_Y.reshape(len(a), -1)])

    def _step(self, solution: Array, size: arb) -> None:
        X, Y = solution.reshape(2, self._dim, len(self._sizes))
        shares = _diagonal([size / weight for weight in self._sizes])
        self._L = (self._L + arb_mat(X.tolist()) * shares).mid()
        self._R = (self._R + arb_mat(Y.tolist()) * shares).mid()


def _floats(matrix: arb_mat) -> Array:
    return np.array([float(x) for x in matrix.entries()]).reshape(matrix.nrows(), matrix.ncols())


def _diagonal(entries: list[arb]) -> arb_mat:
    return arb_mat(
        [[x if i == j else 0 for j in range(len(entries))] for i, x in enumerate(entries)]
    )


def _beside(matrix: arb_mat, columns: Array) -> arb_mat:
    rows = zip(matrix.tolist(), columns.tolist(), strict=True)
    return arb_mat([old + new for old, new in rows])
