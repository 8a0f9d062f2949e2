"""The measurements of thm-4.1, in any basis: v from one token, and W from two."""

from collections.abc import Iterator, Sequence
from operator import add, sub

from flint import fmpq

from symattn.learners.core.answers import Ask
from symattn.learners.core.probes import Saturated, measure_score
from symattn.learners.core.settler import Settler
from symattn.numbers.arithmetic import EXACT, Arithmetic, Number
from symattn.numbers.rationals import ONE
from symattn.numbers.tokens import Token


class Prober:
    """Measures a^T W u_j for each u_j of a basis, with the fixed probes b = shrink u_j."""

    def __init__(
        self,
        K: Arithmetic,
        ask: Ask,
        basis: Sequence[Token],
        values: Sequence[Number],
        shrink: fmpq = ONE,
    ) -> None:
        self.K, self.ask, self.basis, self.values = K, ask, basis, values
        self._shrink = shrink
        self._columns = [(u * shrink, x * shrink) for u, x in zip(basis, values, strict=True)]

    def row(self, a: Token, a_value: Number) -> list[Number]:
        K, ask = self.K, self.ask
        scores = [measure_score(K, ask, a, b, a_value, x) for b, x in self._columns]
        if self._shrink == 1:
            return scores
        stretch = K.number(1 / self._shrink)
        return [score * stretch for score in scores]


def measure_values(ask: Ask, basis: Sequence[Token], settler: Settler) -> list[Number]:
    """u.v for each u in the basis, as a rational wherever that is certain."""
    values = []
    for token in basis:
        answer = ask([token])
        rational = settler.certain(answer)
        values.append(answer if rational is None else rational)
    return values


def measure_rows(
    K: Arithmetic, ask: Ask, basis: Sequence[Token], values: Sequence[Number], shrink: fmpq = ONE
) -> Iterator[tuple[int, list[Number]]]:
    """(i, the u_i^T W u_j for all j), at one query an entry, given the u_i.v, not all zero.

    The probes are a = u_i and b = shrink u_j. Where u_i.v is 0, or would drown in the answer's
    error, the u_p with the largest |u_p.v| is mixed into a, and its row taken off again.
    """
    return rows_by(Prober(K, ask, basis, values, shrink))


def find_pivot(K: Arithmetic, values: Sequence[Number]) -> int:
    pivot = max(range(len(values)), key=lambda index: abs(K.ball(values[index]).mid()).mid())
    if not K.sign(values[pivot]):
        raise Saturated("the answers are too coarse to tell v from 0")
    return pivot


def rows_by(prober: Prober) -> Iterator[tuple[int, list[Number]]]:
    K, basis, values, row = prober.K, prober.basis, prober.values, prober.row
    sizes = [abs(K.ball(value).mid()) for value in values]
    pivot = find_pivot(K, values)
    pivot_sign = K.sign(values[pivot])
    pivot_row = row(basis[pivot], values[pivot])
    yield pivot, pivot_row
    for index, (token, value) in enumerate(zip(basis, values, strict=True)):
        if index == pivot:
            continue
        if value if K is EXACT else 2 * sizes[index] >= sizes[pivot]:
            yield index, row(token, value)
        else:
            sign = -1 if pivot_sign and K.sign(value) == -pivot_sign else 1
            mixed = row(token + basis[pivot] * sign, value + values[pivot] * sign)
            yield index, list(map(sub if sign > 0 else add, mixed, pivot_row))
