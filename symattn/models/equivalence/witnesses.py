"""Short, simple sequences on which two models differ. Each is confirmed in exact arithmetic."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from random import Random
from typing import TypeVar

from flint import fmpq

from symattn.errors import Undecided
from symattn.models.base import Model
from symattn.models.network import Network
from symattn.numbers.arithmetic import EXACT, Balls
from symattn.numbers.exact import FEW_QUOTIENTS
from symattn.numbers.matrices import Matrix, Vector, dot, unit_vector
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ONE, ZERO, power_of_two
from symattn.numbers.tokens import Token

Found = TypeVar("Found")

_SIMPLE_ENTRIES = (*map(fmpq, (0, 1, -1, 2, -2)), fmpq(1, 2), fmpq(-1, 2))
_SIMPLE_TRIES = 32
_RANDOM_TRIES = 48


class Search:
    """Looks for inputs that separate two models, once their canonical forms say that some do."""

    def __init__(self, first: Model, second: Model) -> None:
        self._dim = first.dim
        self._exact = first.forward(EXACT), second.forward(EXACT)
        self._rough = first.forward(Balls(64)), second.forward(Balls(64))
        self._bits = 256
        self._random = Random("witness")

    def on_one_token(self, gap: Network) -> Matrix:
        """From the difference of the two networks, which is not zero."""
        return self._simplest([(self._nonzero_point(gap),)], length=1)

    def between_heads(self, length: int, norm_exponent: int) -> Matrix:
        """The difference is analytic and not zero, so almost every input of this length will do."""

        def candidates() -> Iterator[Matrix]:
            for attempt in range(_RANDOM_TRIES):
                *keys, query = (self._vector(2 << attempt // 2) for _ in range(length))
                yield (*keys, query)
                # Large scores can push the difference below any precision.
                shrink = power_of_two(-norm_exponent - attempt)
                yield (*keys, tuple(entry * shrink for entry in query))
                self._bits = 256 << min(attempt // 2, 14)

        return self._simplest(candidates(), length)

    def between_scores(self, network: Network) -> Matrix:
        """For transformers with one network g != 0 and different W.

        Near the ray through a point with g != 0, g rises or falls strictly from x to 2x. So
        different attention weights give different outputs.
        """
        point = self._nonzero_point(network)

        def near(times: int, attempt: int) -> Vector:
            blur = power_of_two(1 - (1 << attempt // 2))
            noise = self._vector(2 + attempt)
            return tuple(times * x + blur * y for x, y in zip(point, noise, strict=True))

        return self._simplest(((near(2, n), near(1, n)) for n in range(_RANDOM_TRIES)), length=2)

    def _vector(self, size: int) -> Vector:
        return tuple(fmpq(self._random.randint(-size, size)) for _ in range(self._dim))

    def _nonzero_point(self, network: Network) -> Vector:
        """Exact even if the network is zero outside a cone too thin for any sampling."""

        def points() -> Iterator[Vector]:
            # g(x) - g(-x) is twice the linear part.
            for index in [i for i, entry in enumerate(network.linear) if entry][:1]:
                yield from (unit_vector(index, self._dim, sign) for sign in (ONE, -ONE))
            # A line that meets the kinks one at a time bends at each, so it is not zero on all.
            for attempt in range(_RANDOM_TRIES):
                start, way = self._vector(2 << attempt), self._vector(2 << attempt)
                met = (normal for normal in network.kinks if dot(normal, way))
                bends = [-dot(normal, start) / dot(normal, way) for normal in met] or [ZERO]
                for t in (fmpq(min(bends).floor() - 1), fmpq(max(bends).ceil() + 1), *bends):
                    line = zip(start, way, strict=True)
                    yield tuple((x + t * y) * t.q for x, y in line)

        return _first(points(), lambda x: bool(network.at(x)))

    def _separates(self, X: Matrix) -> bool:
        """True only for certain."""
        tokens = [Token.dense(row) for row in X]
        with working_precision(64):
            rough = self._rough[0](tokens) - self._rough[1](tokens)
            if rough > 0 or rough < 0:
                return True
        gap = self._exact[0](tokens) - self._exact[1](tokens)
        if len(gap.quotients) <= FEW_QUOTIENTS:
            return bool(gap.expanded()[0])
        ball = gap.ball(self._bits)
        return bool(ball > 0 or ball < 0)

    def _simplest(self, candidates: Iterable[Matrix], length: int) -> Matrix:
        def tried() -> Iterator[Matrix]:
            axes = [unit_vector(index, self._dim) for index in range(min(self._dim, 3))]
            simple = [*axes, (ZERO,) * self._dim, *(tuple(-x for x in axis) for axis in axes)]
            yield from islice(product(simple, repeat=length), _SIMPLE_TRIES)
            yield from candidates

        return self._shrunk(_first(tried(), self._separates))

    def _shrunk(self, X: Matrix) -> Matrix:
        """Zero as many entries as can be, in ever smaller runs, then simplify the others."""
        entries = {(j, i): x for i, row in enumerate(X) for j, x in enumerate(row) if x}

        def rows(chosen: dict[tuple[int, int], fmpq]) -> Matrix:
            return tuple(
                tuple(chosen.get((j, i), ZERO) for j in range(self._dim)) for i in range(len(X))
            )

        run = len(entries)
        while run > 1:
            run = (run + 1) // 2
            places = sorted(entries, reverse=True)
            for start in range(0, len(places), run):
                dropped = set(places[start : start + run])
                trial = {place: x for place, x in entries.items() if place not in dropped}
                if self._separates(rows(trial)):
                    entries = trial
        for place in sorted(entries):
            for simple in _SIMPLE_ENTRIES:
                if simple == entries[place] or self._separates(rows({**entries, place: simple})):
                    entries[place] = simple
                    break
        return rows(entries)


def _first(candidates: Iterable[Found], accepts: Callable[[Found], bool]) -> Found:
    for candidate in candidates:
        if accepts(candidate):
            return candidate
    raise Undecided("the canonical forms differ, but no input was confirmed to separate the models")
