"""Balls for queries that repeat: k copies of one key before one query, for one k after another."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq

from symattn.numbers.arithmetic import Balls, Scored
from symattn.numbers.forms import Factored
from symattn.numbers.matrices import Matrix, Vector
from symattn.numbers.tokens import Token

_MOST_KEPT = 1024


class RememberingBalls(Balls):
    """Keeps the last few tokens' scores and values, and the exponential of each pair of scores."""

    def __init__(self, bits: int) -> None:
        super().__init__(bits)
        self._pairs: dict[int, tuple[Any, ...]] = {}

    def linear(self, v: Vector) -> Callable[[Token], fmpq]:
        return lru_cache(maxsize=8)(super().linear(v))

    def bilinear(
        self, W: Matrix, factors: Factored | None = None
    ) -> Callable[[Token, Token], fmpq]:
        return lru_cache(maxsize=8)(super().bilinear(W, factors))

    def average(self, tokens: Sequence[Scored]) -> arb:
        copies = len(tokens) - 1
        if not copies or tokens[0] is not tokens[-2] or tokens[:-1].count(tokens[0]) < copies:
            return super().average(tokens)
        (score, value), (own_score, own_value) = tokens[0], tokens[-1]
        # Hashing a rational is slow. Its id only finds a candidate, which is then compared.
        known = self._pairs.get(id(score), ())
        if known[:5] != (ctx.prec, score, value, own_score, own_value):
            odds = arb(own_score - score).exp()
            if not odds.is_finite():
                return super().average(tokens)
            if len(self._pairs) > _MOST_KEPT:
                self._pairs.clear()
            known = (
                ctx.prec,
                score,
                value,
                own_score,
                own_value,
                arb(value),
                odds * (own_value - value),
                odds,
            )
            self._pairs[id(score)] = known
        key_value, rise, odds = known[5:]
        return key_value + rise / (odds + copies)  # type: ignore[no-any-return]
