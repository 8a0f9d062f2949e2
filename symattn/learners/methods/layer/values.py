"""Each M_h = O_h V_h, from nudges of the tokens that the heads watch.

Nudging head h's token by e moves the answer by M_h e, so a few more nudges than its rank give its
range. Heads with independent ranges are then measured together, in d queries for all of them.
"""

from typing import NamedTuple

import numpy
from scipy.sparse.linalg import LinearOperator, cg

from symattn.learners.core.result import Failed, TooCoarse
from symattn.learners.methods.layer.algebra import floats
from symattn.learners.methods.layer.bench import Bench, rank_above
from symattn.learners.methods.layer.watching import KEY_LENGTH, Watched
from symattn.numbers.arrays import Array

# The least singular value of a group's ranges, side by side, from fine and from coarse answers.
_LEAST_APART, _LEAST_APART_IF_COARSE = 1e-7, 0.2
_POLISHING_STEPS = 80


class TooWide(Failed):
    """One token moved the answer in more directions than a head has."""


class Values(NamedTuple):
    O: Array  # noqa: E741  (E x k, with nearly orthonormal columns)
    V: Array  # k x d


class _Range(NamedTuple):
    basis: Array
    nudges: Array  # a row for each
    moves: Array  # M_h times each nudge, as columns


def measure_values(bench: Bench, watched: Watched, rank: int, step: float) -> list[Values]:
    """`step` is the size of the nudges, as a share of the tokens' length."""
    count = rank + (rank + 4 if bench.coarse else 2 + rank // 12)
    nudges = numpy.split(bench.spread_tokens(count * len(watched.places)), len(watched.places))
    ranges = [
        _measure_range(bench, watched, place, rows, rank, step)
        for place, rows in zip(watched.places, nudges, strict=True)
    ]
    groups, values = _independent_groups(bench, ranges), []
    for group in groups:
        tokens = bench.spread_tokens(bench.dim)
        if len(groups) == 1:
            moves = bench.ask(KEY_LENGTH * token[None] for token in tokens) / KEY_LENGTH
        else:
            moves = _moves(bench, watched, [watched.places[h] for h in group], tokens, step)
        values += _split(bench, bench.A.solve(tokens, moves).T, [ranges[h] for h in group])
    return values


def _moves(bench: Bench, watched: Watched, places: list[int], nudges: Array, step: float) -> Array:
    size = step * KEY_LENGTH
    answers = bench.ask(watched.moved(places, size * nudge) for nudge in nudges)
    return numpy.asarray((answers - watched.answer) / size)


def _measure_range(
    bench: Bench, watched: Watched, place: int, nudges: Array, rank: int, step: float
) -> _Range:
    moves = _moves(bench, watched, [place], nudges, step).T
    _, sizes, mixes = numpy.linalg.svd(floats(moves), full_matrices=False)
    # All the moves share the error of the answer that they start from.
    noise = bench.noise(watched.answer) * len(nudges) ** 0.5 / (step * KEY_LENGTH)
    if rank_above(sizes, 4 * noise) > rank:
        raise TooWide(
            f"nudging one token moved the answer in more than {rank} directions. So --rank {rank} "
            "is too low, or two heads watch the same tokens"
        )
    seen = min(rank, rank_above(sizes, noise / 4))
    if not seen:
        raise TooCoarse("the answers are too coarse to show a head's values")
    return _Range(bench.A.product(moves, mixes[:seen].T / sizes[:seen]), nudges, moves)


def _independent_groups(bench: Bench, ranges: list[_Range]) -> list[list[int]]:
    least = _LEAST_APART_IF_COARSE if bench.coarse else _LEAST_APART

    def apart(group: list[int]) -> bool:
        bases = numpy.hstack([floats(ranges[h].basis) for h in group])
        if bases.shape[1] > bench.outputs:
            return False
        return bool(numpy.linalg.svd(bases, compute_uv=False)[-1] > least)

    if apart(everyone := list(range(len(ranges)))):
        return [everyone]
    groups = [[0]]
    for h in everyone[1:]:
        if apart([*groups[-1], h]):
            groups[-1].append(h)
        else:
            groups.append([h])
    return groups


def _split(bench: Bench, total: Array, ranges: list[_Range]) -> list[Values]:
    """The heads' parts of the sum of their M."""
    bases = numpy.hstack([each.basis for each in ranges])
    V = bench.A.solve(bases, total)
    cuts = numpy.cumsum([each.basis.shape[1] for each in ranges])[:-1]
    if not bench.A.encloses:
        V += _polish(bases, V, cuts, ranges)
    parts = numpy.split(V, cuts)
    return [Values(each.basis, part) for each, part in zip(ranges, parts, strict=True)]


def _polish(bases: Array, V: Array, cuts: Array, ranges: list[_Range]) -> Array:
    """The change to V that fits the nudges as well as the sum, by least squares.

    Ranges that fill the space come close to dependent, and the sum leaves V loose in those few
    directions. Each head had nudges of its own, which pin them down at no further query.
    """
    gram, dim = bases.T @ bases, V.shape[1]

    def pulled(stacked: Array, goals: list[Array | int]) -> Array:
        parts = zip(numpy.split(stacked, cuts), ranges, goals, strict=True)
        return numpy.vstack([(x @ r.nudges.T - goal) @ r.nudges / dim for x, r, goal in parts])

    def normal(flat: Array) -> Array:
        change = flat.reshape(V.shape)
        return numpy.asarray(gram @ change + pulled(change, [0] * len(ranges))).ravel()

    misfit = pulled(V, [numpy.linalg.pinv(each.basis) @ each.moves for each in ranges])
    operator = LinearOperator((V.size, V.size), normal, dtype="float64")
    change, _ = cg(operator, -misfit.ravel(), rtol=1e-6, maxiter=_POLISHING_STEPS)
    return numpy.asarray(change).reshape(V.shape)
