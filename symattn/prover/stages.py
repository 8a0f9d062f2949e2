"""The order in which rounds of proof and levels of the hunt take turns."""

from collections.abc import Iterator

from symattn.prover.scalar import ROUNDS

SCALAR, INDEXED, NAMED, HUNT, SIZES = "scalar", "indexed", "named sizes", "hunt", "small sizes"
Stage = tuple[str, int]
_HUNT_AFTER = {0: 0, 1: 1, 4: 2, 5: 3}  # rounds of the scalar prover, and levels of the hunt
_INDUCTION_AFTER = {1: 1, 4: 3}  # and rounds of the prover for sums
_SECONDS_FOR_ALL_ROUNDS = 9  # each doubling of this in the timeout buys one more round
_FOR_SUMS: tuple[Stage, ...] = (
    *((HUNT, 0), (NAMED, 0), (INDEXED, 0), (NAMED, 1), (INDEXED, 1), (HUNT, 1)),
    *((NAMED, 2), (INDEXED, 2), (HUNT, 2), (SIZES, 0), (NAMED, 3), (INDEXED, 3), (HUNT, 3)),
)


def for_numbers(has_integers: bool, seconds: float) -> Iterator[Stage]:
    for n in range(len(ROUNDS)):
        yield SCALAR, n
        if n in _HUNT_AFTER:
            yield HUNT, _HUNT_AFTER[n]
        if has_integers and n in _INDUCTION_AFTER:
            yield INDEXED, _INDUCTION_AFTER[n]
    yield from ((SCALAR, len(ROUNDS) + n) for n in _doublings(seconds))


def for_sums(joins_steps: bool, seconds: float) -> Iterator[Stage]:
    # A step that is put together from others is seldom false, and often long.
    yield from dict.fromkeys([(INDEXED, 0), *_FOR_SUMS]) if joins_steps else _FOR_SUMS
    yield from ((kind, 4 + n) for n in _doublings(seconds) for kind in (NAMED, INDEXED))


def _doublings(seconds: float) -> range:
    return range(int(seconds / _SECONDS_FOR_ALL_ROUNDS).bit_length() - 1)
