"""A sequence in which each head attends to a token of its own, and to nothing else.

Long tokens make attention hard. Stretching token i by a tiny t_i then moves the answer by the sum
of t_i M_h x_i over the heads and the tokens that they watch. So a combination of such moves
vanishes just when the same combination of the t vanishes at every watched token.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy

from symattn.errors import counted
from symattn.learners.core.result import Failed
from symattn.learners.methods.layer.algebra import floats
from symattn.learners.methods.layer.bench import Bench, on_grid, rank_above
from symattn.numbers.arrays import Array

# The query is far shorter than the keys, so that it never attends to itself.
KEY_LENGTH, _QUERY_LENGTH = 2.0**40, 2.0**20
_SPARE_PATTERNS = 3
_LEAST_POOL, _MOST_POOL = 64, 1000
_WIDEST_STEP, _GOOD_STEP, _LEAST_STEP = 2.0**-4, 2.0**-7, 2.0**-14
# So many draws that go wrong are no bad luck.
_MOST_BLURRED = 4
_MOST_DRAWS, _MOST_STALE = 18, 6
_SPARE_DRAWS = 3  # in search of a wider step, once every head has had a token of its own
_KEPT = 0.85  # the share of a watched token in its variants


class Watched(NamedTuple):
    X: Array
    places: list[int]  # of the watched tokens; the other keys are zero
    answer: Array
    step: float  # the share of its length by which a token can move and stay watched

    def moved(self, places: list[int], nudge: Array) -> Array:
        X = self.X.copy()
        X[places] += nudge
        return X


class _Draw(NamedTuple):
    X: Array
    places: list[int]
    answer: Array


def find_watched(bench: Bench, heads: int, rotary: bool) -> Watched | None:
    """The best of a few draws. None if no token moves the answer."""
    good = _WIDEST_STEP if bench.coarse else _GOOD_STEP
    complete: list[Watched] = []
    partial: list[_Draw] = []
    parent: _Draw | None = None
    blurred = stale = 0
    spare = _SPARE_DRAWS
    for number in range(_MOST_DRAWS + heads // 2):
        X = _fresh(bench, heads) if parent is None else _bred(bench, parent)
        [answer] = bench.ask([X])
        try:
            draw = _Draw(X, _watched_places(bench, X, answer, heads), answer)
            if not draw.places:
                return None
            if len(draw.places) < heads:
                partial.append(draw)
            else:
                complete.append(_isolated(bench, *draw, rotary))
        except Failed:
            blurred += 1
            if blurred >= _MOST_BLURRED and 2 * blurred > number:
                raise
            continue
        best = max(complete, key=lambda each: each.step, default=None)
        if best:
            spare -= 1
            if best.step >= good or (spare < 0 and best.step >= good / 8):
                break
        stale = stale + 1 if parent and len(draw.places) <= len(parent.places) else 0
        if parent is None or len(draw.places) >= len(parent.places):
            parent = draw
        if stale == _MOST_STALE:
            parent = None
    if complete:
        return max(complete, key=lambda each: each.step)
    # There may be fewer heads than were promised.
    return _isolated(bench, *max(partial, key=lambda each: len(each.places)), rotary)


def _fresh(bench: Bench, heads: int) -> Array:
    pool = min(_MOST_POOL, max(_LEAST_POOL, 4 * heads**2))
    return numpy.vstack([KEY_LENGTH * bench.tokens(pool), _QUERY_LENGTH * bench.tokens(1)])


def _bred(bench: Bench, parent: _Draw) -> Array:
    """Variants of the watched tokens. Heads that were apart stay so, and the others may part.

    Real heads are often so alike that a fresh draw parts them all only one time in four.
    """
    X, winners = parent.X.copy(), parent.X[parent.places]
    ancestors = numpy.resize(winners, X[:-1].shape) / KEY_LENGTH
    variants = _KEPT * ancestors + (1 - _KEPT**2) ** 0.5 * bench.tokens(len(ancestors))
    X[:-1] = KEY_LENGTH * on_grid(variants)
    X[parent.places] = winners
    return X


def _watched_places(bench: Bench, X: Array, answer: Array, heads: int) -> list[int]:
    count = heads + _SPARE_PATTERNS * (2 if bench.coarse else 1)
    tiny = 2.0**-10 if bench.coarse else 2.0**-16
    patterns = bench.random.integers(-(2**10), 2**10, (count, len(X))) / 2**10
    patterns[:, -1] = 0
    moves = floats(bench.ask(X * (1 + tiny * pattern[:, None]) for pattern in patterns) - answer)
    combinations, sizes, _ = numpy.linalg.svd(moves, full_matrices=count > bench.outputs)
    seen = rank_above(sizes, bench.noise(answer) * count**0.5)
    if seen > heads:
        raise Failed(
            f"among very long tokens, more than {counted(heads, 'token')} moved the answer. So "
            f"--heads {heads} is too low, or attention does not settle on one token a head"
        )
    if not seen and not _vanishes(bench, answer, answer):
        raise Failed("the answer does not grow with the length of the tokens")
    if not seen:
        return []
    misses = numpy.linalg.norm(combinations[:, seen:].T @ patterns[:, :-1], axis=0)
    return sorted(numpy.argsort(misses)[:seen].tolist())


def _isolated(bench: Bench, X: Array, places: list[int], whole: Array, rotary: bool) -> Watched:
    """Without the other keys. Zero tokens keep the positions where those matter."""
    if rotary:
        kept = numpy.zeros_like(X)
        kept[[*places, -1]] = X[[*places, -1]]
        X, places = kept[places[0] :], [place - places[0] for place in places]
    else:
        X, places = X[[*places, -1]], list(range(len(places)))
    [answer] = bench.ask([X])
    if not _vanishes(bench, answer - whole, answer):
        moved = "" if rotary else ", or the tokens' positions matter"
        raise Failed(
            f"the {counted(len(places), 'token')} that moved the answer among very long ones do "
            f"not give it alone. So attention does not settle on one token a head{moved}"
        )
    step = _WIDEST_STEP
    while not all(
        _vanishes(bench, bench.ask([X + change, X - change]).sum(axis=0) - 2 * answer, answer)
        for change in _contests(X, places, step)
    ):
        step /= 2
        if step < _LEAST_STEP:
            raise Failed("the answer is not linear in the very long tokens that the heads watch")
    return Watched(X, places, answer, step)


def _contests(X: Array, places: list[int], step: float) -> Iterator[Array]:
    """Changes among which, for any two watched tokens, one grows as the other shrinks."""
    for bit in range(max(1, (len(places) - 1).bit_length())):
        change = numpy.zeros_like(X)
        for number, place in enumerate(places):
            change[place] = X[place] * (step if number >> bit & 1 else -step)
        yield change


def _vanishes(bench: Bench, difference: Array, answer: Array) -> bool:
    return bool(numpy.linalg.norm(floats(difference)) <= 8 * bench.noise(answer))
