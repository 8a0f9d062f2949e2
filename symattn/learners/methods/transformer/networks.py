"""ReLU networks in canonical form, and the oracle's network g(x) = T([x])."""

from random import Random

from flint import fmpq, fmpz_mat

from symattn.learners.core.probes import describe
from symattn.learners.core.result import Failed
from symattn.models.network import Network
from symattn.numbers.exact import Exact
from symattn.numbers.matrices import Matrix, Vector, combined, to_flint, transpose
from symattn.numbers.rationals import ONE, ZERO, shorten
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Oracle

_POINT_BITS = 40
_MOST_UNITS_TO_ORIENT = 64


class OneToken:
    """g, which asks for no point twice, and a seeded source of generic points."""

    def __init__(self, oracle: Oracle, seed: int) -> None:
        self.dim, self._ask = oracle.dim, oracle.ask
        self._random = Random(f"network {seed}")
        self._known: dict[str, fmpq] = {}

    def __call__(self, x: Vector) -> fmpq:
        key = str(x)  # faster to hash than the rationals
        if key not in self._known:
            X = [Token.dense(x)]
            answer = Exact.of(self._ask(X))
            value = answer.rational()
            if value is None:
                raise Failed(
                    f"the answer to {describe(X)} is {shorten(str(answer))}, "
                    "but a rational network gives a rational on one token"
                )
            self._known[key] = value
        return self._known[key]

    def random_point(self) -> Vector:
        half = 1 << (_POINT_BITS - 1)
        return tuple(
            fmpq(2 * self._random.randrange(-half, half) + 1, 2 * half) for _ in range(self.dim)
        )


def to_units(network: Network) -> tuple[Matrix, Vector]:
    """(A, w_o) with a unit for each kink, and two more if those leave a linear part over."""
    kinks = sorted(network.kinks.items())
    columns, weights, left_over = [], [], network.linear
    for (n, c), sign in zip(kinks, _orientations(kinks, network.linear), strict=True):
        columns.append(tuple(sign * entry for entry in n))
        weights.append(2 * c)
        left_over = combined(left_over, n, -sign * c)
    if any(left_over):
        columns += [left_over, tuple(-entry for entry in left_over)]
        weights += [ONE, -ONE]
    return transpose(columns), tuple(weights)


def _orientations(kinks: list[tuple[Vector, fmpq]], linear: Vector) -> list[int]:
    """Signs with sum(sign c n) = linear, if lattice reduction solves this subset sum."""
    count = len(kinks)
    if 0 < count <= _MOST_UNITS_TO_ORIENT:
        terms = [tuple(c * entry for entry in n) for n, c in kinks]
        # With y = (1 + sign)/2, the y-weighted rows less the last are (signs, -1, 0, ..., 0).
        goal = [entry + sum(column, ZERO) for entry, *column in zip(linear, *terms, strict=True)]
        sums, _ = to_flint([*([2 * entry for entry in term] for term in terms), goal]).numer_denom()
        heads = [[2 * (i == j) for j in range(count + 1)] for i in range(count)]
        heads.append([1] * (count + 1))
        tails = (sums * (1 << count)).tolist()
        for row in fmpz_mat([a + b for a, b in zip(heads, tails, strict=True)]).lll().tolist():
            if all(abs(entry) == 1 for entry in row[: count + 1]) and not any(row[count + 1 :]):
                return [int(-entry * row[count]) for entry in row[:count]]
    return [1] * count
