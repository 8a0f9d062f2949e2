"""Two-token probes at a scale that keeps the sigmoid out of saturation.

A probe is [s a + t b; t b], where s and t are powers of two. The scale s t comes from the norm
bound if there is one. Otherwise it is found by queries, and only ever falls once rows are measured.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache, reduce
from operator import add
from random import Random

from flint import fmpq

from symattn.learners.core.answers import Reading
from symattn.learners.core.measuring import Prober
from symattn.learners.core.probes import Saturated, measure_score
from symattn.learners.core.result import Failed
from symattn.numbers.arithmetic import Number
from symattn.numbers.balls import midpoint
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, power_of_two
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Answers

ZERO_TOKEN = Token({})

# Scores aim at 2 and may reach 3, where the sigmoid still has a sixth of its slope at 0.
_AIM, _WINDOW = fmpq(2), fmpq(3)
_LEAST_EXPONENT = -4096
_DENSE_ENTRIES = [fmpq(top, 8) for top in (-7, -6, -5, 5, 6, 7)]

# From the exponent of a scale to the score that it gives.
_Measure = Callable[[int], Number]


def _scaled(token: Token, exponent: int) -> Token:
    return token * power_of_two(exponent)


class AdaptiveProber(Prober):
    """Asks again at a smaller scale when a score is too large. With `affine`, a.q leads a row."""

    def __init__(
        self,
        reading: Reading,
        basis: Sequence[Token],
        values: Sequence[Number],
        answers: Answers,
        affine: bool,
    ) -> None:
        super().__init__(reading, basis, values)
        self._answers, self._affine, self._type = answers, affine, answers.token_type
        self._exponent = 0  # of s t; it stays within _least and _most
        self._least, self._most = _LEAST_EXPONENT, 0
        if self._type:
            self._least = self._type.bits + 4 - 2 * self._type.top
            total = sum((self._size(value) for value in values), ONE)
            self._most = min(128, self._type.top - 3 - ceil_log2(total))
        self._most_for_a = min(0, self._most) if affine else self._most
        # Bits that the entries of a + b need besides those between the sizes of a and b.
        self._spare_bits = 2
        # A dense token is costly to scale, and an oracle remembers it only as the same object.
        self._scaled = lru_cache(maxsize=2 * len(basis) + 8)(_scaled)

    def scale_by(self, norm_bound: fmpq) -> None:
        self._start(ceil_log2(_AIM) - ceil_log2(norm_bound))

    def find_scale(self, seed: int) -> None:
        """Floats lose small scores as well as large ones, so a dense probe gauges all of W."""
        K, random = self.K, Random(f"scale {seed}")

        def combined(weights: Sequence[fmpq]) -> tuple[Token, Number]:
            token = reduce(add, (u * w for u, w in zip(self.basis, weights, strict=True)))
            return token, sum(x * w for x, w in zip(self.values, weights, strict=True))

        a, a_value = combined([fmpq(3 * (K.sign(value) or 1), 4) for value in self.values])
        b, b_value = combined(random.choices(_DENSE_ENTRIES, k=len(self.basis)))
        scout, spread = copy(self), ceil_log2(fmpq(len(self.basis)))
        scout._spare_bits += 3
        scout._start(-spread - 2)
        measure = scout._entry(a, a_value, b, b_value, scout._offset(a, a_value, self._most))
        exponent, score = scout._fit(
            measure, scout._reached(scout._exponent), _WINDOW, scout._reached(self._most)
        )
        self._most_for_a = max(self._most_for_a, scout._most_for_a)
        # The dense score is about d times a typical entry. If none showed, W is 0 or nearly so.
        self._start(exponent + max(0, spread - 1) if K.sign(score) else min(exponent, 0))

    def row(self, a: Token, a_value: Number, width: int | None = None) -> list[Number]:
        offset = self._offset(a, a_value)
        self._exponent = self._reached(self._exponent)
        row, basis = [], self.basis[:width]
        self._prepare(self._pair(a, b, self._exponent) for b in basis)
        for b, b_value in zip(basis, self.values, strict=False):
            measure = self._entry(a, a_value, b, b_value, offset)
            self._exponent, score = self._fit(measure, self._exponent, _WINDOW)
            row.append(score / power_of_two(self._reached(self._exponent)))
        return [offset, *row] if self._affine else row

    def _start(self, exponent: int) -> None:
        self._exponent = max(self._least, min(exponent, self._most))

    def _offset(self, a: Token, a_value: Number, most: int | None = None) -> Number:
        """a.q, from [s a; 0]. It joins every score of the row, so it limits s from here on."""
        if not self._affine:
            return ZERO

        def measure(exponent: int) -> Number:
            s = power_of_two(exponent)
            return measure_score(self.K, self.ask, a * s, ZERO_TOKEN, a_value * s, ZERO)

        # A smaller s costs signal, so precise answers put up with a larger offset.
        window = fmpq(min(256, max(12, self._answers.bits or 0)), 8)
        start = self._split(self._exponent)[0]
        self._most_for_a, score = self._fit(measure, start, window, most)
        return score / power_of_two(self._most_for_a)

    def _entry(
        self, a: Token, a_value: Number, b: Token, b_value: Number, offset: Number
    ) -> _Measure:
        def measure(exponent: int) -> Number:
            s, t = map(power_of_two, self._split(exponent))
            key, query = map(self._scaled, (a, b), self._split(exponent))
            score = measure_score(self.K, self.ask, key, query, a_value * s, b_value * t)
            return score - offset * s

        return measure

    def _pair(self, a: Token, b: Token, exponent: int) -> list[Token]:
        key, query = map(self._scaled, (a, b), self._split(exponent))
        return [key + query, query]

    def _split(self, exponent: int) -> tuple[int, int]:
        """The exponents of s and t. A large s and a small t keep b.v from drowning a.v."""
        if self._type is None:
            s = min(max(exponent, 0), self._most_for_a)
            return s, exponent - s
        # The type must hold s + t, where a and b share a coordinate.
        gap = self._type.bits - self._spare_bits
        s = min(max(exponent, 0), (exponent + gap) // 2, self._most_for_a)
        return s, min(exponent - s, max(s, 0), s + gap)

    def _reached(self, exponent: int) -> int:
        """The exponent, or less where a bias or the type holds s and t back."""
        return sum(self._split(exponent))

    def _fit(
        self, measure: _Measure, exponent: int, window: fmpq, most: int | None = None
    ) -> tuple[int, Number]:
        """An exponent whose score is within the window, and that score.

        It rises above the given one only up to `most`, and only while the score is small.
        """
        if self._answers.kind == "exact":
            return exponent, measure(exponent)
        too_high = (exponent if most is None else most) + 1
        best: tuple[int, Number] | None = None
        first_failure: Failed | None = None
        stride = max(2, (self._answers.bits or 8) // 4)
        while True:
            try:
                score = measure(exponent)
            except Failed as failure:
                # Only a promised error makes a weight outside (0, 1) evidence of anything.
                if self._answers.error and not isinstance(failure, Saturated):
                    raise
                first_failure = first_failure or failure
                too_high, wanted, stride = exponent, exponent - stride, 2 * stride
            else:
                size = self._size(score)
                shift = 1 - ceil_log2(size) if self.K.sign(score) else None
                if size > window:
                    too_high, wanted = exponent, exponent + min(shift or -1, -1)
                elif shift is not None and shift <= 1:
                    return exponent, score
                else:
                    best = exponent, score
                    wanted = exponent + (shift or max(2, (self._answers.bits or 8) // 2))
            if best is None:
                if exponent <= self._least:
                    raise first_failure or Saturated("the scores are too large for any probe")
                exponent = max(wanted, self._least)
            elif too_high - best[0] <= 1:
                return best
            else:
                exponent = wanted if best[0] < wanted < too_high else (best[0] + too_high) // 2

    def _size(self, number: Number) -> fmpq:
        return abs(midpoint(self.K.ball(number)))
