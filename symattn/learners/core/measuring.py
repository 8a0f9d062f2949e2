"""The measurements of thm-4.1, in any basis: v from one token, and W from two."""

from collections.abc import Callable, Iterator, Sequence
from operator import add, sub
from typing import Any

from flint import fmpq

from symattn.learners.core.answers import Ask, Reading
from symattn.learners.core.probes import Saturated, measure_score
from symattn.learners.core.settler import Settler
from symattn.numbers.arithmetic import EXACT, Arithmetic, Number
from symattn.numbers.rationals import ONE
from symattn.numbers.tokens import Token

# A vector, and its product with v.
Probe = tuple[Token, Number]


class Prober:
    """Measures a^T W u_j for each u_j of a basis, with the fixed probes b = shrink u_j."""

    def __init__(
        self,
        reading: Reading,
        basis: Sequence[Token],
        values: Sequence[Number],
        shrink: fmpq = ONE,
    ) -> None:
        self.K, self.ask, self._prepare = reading
        self.basis, self.values, self._shrink = basis, values, shrink
        self._columns = [(u * shrink, x * shrink) for u, x in zip(basis, values, strict=True)]

    def row(self, a: Token, a_value: Number, width: int | None = None) -> list[Number]:
        """For the first `width` vectors of the basis, or for all."""
        K, ask, columns = self.K, self.ask, self._columns[:width]
        self._prepare([a + b, b] for b, _ in columns)
        scores = [measure_score(K, ask, a, b, a_value, x) for b, x in columns]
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


def measure_rows(prober: Prober) -> Iterator[tuple[int, list[Number]]]:
    """(i, the u_i^T W u_j for all j), at one query an entry, given the u_i.v, not all zero.

    Where u_i.v is 0, or would drown in the answer's error, the u_p with the largest |u_p.v| is
    mixed in.
    """
    K, values = prober.K, prober.values
    sizes = [abs(K.ball(value).mid()) for value in values]
    pivot = largest([size.mid() for size in sizes])
    pivot_sign = sign_of_pivot(K, values[pivot])

    def share(index: int) -> int:
        if values[index] if K is EXACT else 2 * sizes[index] >= sizes[pivot]:
            return 0
        return -1 if K.sign(values[index]) == -pivot_sign else 1

    keys = list(zip(prober.basis, values, strict=True))
    return rows_with_pivot(lambda _, key: prober.row(*key), keys, pivot, share)


def largest(entries: Sequence[Any]) -> int:
    """The pivot: the first index of an entry of the largest size."""
    return max(range(len(entries)), key=lambda index: abs(entries[index]))


def sign_of_pivot(K: Arithmetic, value: Number) -> int:
    if not (sign := K.sign(value)):
        raise Saturated("the answers are too coarse to tell v from 0")
    return sign


def rows_with_pivot(
    row: Callable[[int, Probe], list[Number]],
    keys: Sequence[Probe],
    pivot: int,
    share: Callable[[int], int],
) -> Iterator[tuple[int, list[Number]]]:
    """Each key's row, the pivot's first. A key's value is the signal that its row is read from.

    So `share(index)` times the pivot, -1, 0 or 1, is added to a key and taken off its row again.
    """
    pivot_token, pivot_value = keys[pivot]
    pivot_row = row(pivot, keys[pivot])
    yield pivot, pivot_row
    for index, (token, value) in enumerate(keys):
        if index == pivot:
            continue
        if sign := share(index):
            mixed = row(index, (token + pivot_token * sign, value + pivot_value * sign))
            yield index, list(map(sub if sign > 0 else add, mixed, pivot_row))
        else:
            yield index, row(index, (token, value))
