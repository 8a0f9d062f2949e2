"""Sequences on which two layers differ. Each is confirmed with balls."""

from collections.abc import Iterator
from random import Random

from flint import arb, fmpq

from symattn.errors import Undecided
from symattn.models.layer import Layer
from symattn.numbers.arithmetic import Balls
from symattn.numbers.matrices import Matrix, unit_vector
from symattn.numbers.notation import decimal
from symattn.numbers.rationals import ZERO, power_of_two
from symattn.numbers.tokens import Token

_PRECISIONS = (256, 4096)
_LONGEST = 6


class _Gaps:
    """The first layer minus the second."""

    def __init__(self, first: Layer, second: Layer) -> None:
        # Each call works at the precision of its moment.
        self._passes = [layer.forward(Balls(_PRECISIONS[0])) for layer in (first, second)]

    def largest(self, X: Matrix, bits: int) -> tuple[int, arb] | None:
        """The coordinate of the largest gap that is certain, and that gap."""
        tokens = [Token.dense(row) for row in X]
        with Balls(bits).working():
            ours, theirs = (run(tokens) for run in self._passes)
            gaps = enumerate(x - y for x, y in zip(ours, theirs, strict=True))
            certain = [(index, gap) for index, gap in gaps if gap.rel_accuracy_bits() > 32]
            nonzero = [(index, gap) for index, gap in certain if gap > 0 or gap < 0]
            return max(nonzero, key=lambda found: abs(found[1].mid()), default=None)


def longer_witness(first: Layer, second: Layer, max_length: int | None) -> Matrix:
    """For layers that agree on one token, though their forms differ."""
    gaps, longest = _Gaps(first, second), min(max_length or _LONGEST, _LONGEST)
    for length in range(2, longest + 1):
        for bits in _PRECISIONS:
            for X in _candidates(first.dim, length):
                if gaps.largest(X, bits):
                    return X
    raise Undecided(
        f"the layers' heads differ, but no input of at most {longest} tokens was confirmed to "
        "separate them"
    )


def _candidates(dim: int, length: int) -> Iterator[Matrix]:
    zeros = ((ZERO,) * dim,) * (length - 1)
    for index in range(min(dim, 2)):
        yield (*zeros, unit_vector(index, dim))
    random = Random(length)
    # Large scores can push the difference below any precision, so the tokens also shrink.
    for halvings in (0, 0, 8, 64):
        size = power_of_two(-halvings)
        yield tuple(
            tuple(fmpq(random.randint(-3, 3)) * size for _ in range(dim)) for _ in range(length)
        )


def gap_on(first: Layer, second: Layer, witness: Matrix) -> tuple[int, str]:
    """A coordinate in which the outputs differ, and the leading digits of their difference."""
    if len(witness) == 1:
        gaps = [x - y for x, y in zip(first(witness), second(witness), strict=True)]
        coordinate = max(range(len(gaps)), key=lambda index: abs(gaps[index].rational()))
        return coordinate, gaps[coordinate].leading_digits()
    found = _Gaps(first, second)
    coordinate, gap = next(filter(None, (found.largest(witness, bits) for bits in _PRECISIONS)))
    return coordinate, decimal(gap, 6)
