"""Each head's keys and queries, from a few rows and a few columns of its table of scores.

A few keys against a basis of queries give the span of Q_h's rows. Then a few queries are enough to
place each other key in that span. Queries count as ending in 1, which brings in the bias.
"""

from typing import Any, NamedTuple

import numpy

from symattn.learners.methods.layer.algebra import floats
from symattn.learners.methods.layer.bench import Bench, on_grid, rank_above
from symattn.learners.methods.layer.rotation import find_rotation, turned_factors
from symattn.learners.methods.layer.weights import Scorer
from symattn.numbers.arrays import Array

# How far keys are moved back to show the rotation. Each gap settles the next one's whole turns.
_GAPS, _GAPS_IF_COARSE = (1, 701), (1, 23, 701)
# Keys beyond a basis, which show a key bias under a rotary embedding.
_SPARE_KEYS = 4


class Scores(NamedTuple):
    heads: list[dict[str, Any]]  # arguments of `LayerHead`
    noise: float  # what no head of the promised rank explains, as a share of what the query adds


def measure_scores(bench: Bench, scorer: Scorer, rank: int, rotary: bool) -> Scores:
    A, dim = bench.A, bench.dim
    needed = dim + _SPARE_KEYS if rotary else dim
    count = _ceiling(needed, scorer.most_keys)
    size = _ceiling(needed, count)
    spare = 4 + rank if bench.coarse else 3 + rank // 20
    # With a rotation, each set's mean is lost. The first sets must span the keys without it.
    first = _ceiling(rank + spare, size - 1 if rotary and size > 2 else size)
    first = first if rotary else min(first, count)
    keys = bench.spread_tokens(size * max(count, first))
    sets = numpy.split(keys, max(count, first))
    queries = bench.spread_tokens(dim)
    queries = numpy.vstack([on_grid(-queries.sum(axis=0) / dim**0.5), queries])
    few = queries[: rank + spare]
    gaps = (_GAPS_IF_COARSE if bench.coarse else _GAPS) if rotary else ()
    later = len(sets) - first + len(gaps) * first
    bench.oracle.expect(bench.oracle.queries + first * len(queries) + later * len(few))

    def table(some: list[Array], against: Array, gap: int = 0) -> Array:
        return numpy.concatenate([scorer.scores(each, against, gap) for each in some], axis=1)

    def place(scores: Array, span: Array) -> Array:
        """The C with C span = scores, in the columns that were asked."""
        return A.solve(span[:, : scores.shape[1]].T, scores.T).T

    rows = table(sets[:first], queries)
    spans, noises = zip(*(_row_span(bench, each, rank, rotary) for each in rows), strict=True)
    placed = list(map(place, rows, spans))
    if others := sets[first:]:
        rest = map(place, table(others, few), spans)
        placed = [numpy.vstack(parts) for parts in zip(placed, rest, strict=True)]

    ending_in_one = numpy.column_stack([scorer.query_size * queries, numpy.ones(dim + 1)])
    Qs = _solve_each(bench, ending_in_one, [span.T for span in spans])
    keys = scorer.key_size * keys
    if not rotary:
        Ks = _solve_each(bench, keys, placed)
        heads = [{"K": K, "Q": Q[:, :-1], "b_Q": Q[:, -1]} for K, Q in zip(Ks, Qs, strict=True)]
        return Scores(heads, max(noises))
    moved = {gap: list(map(place, table(sets[:first], few, gap), spans)) for gap in gaps}
    rotations = [
        find_rotation(C[: first * size], {gap: moved[gap][h] for gap in gaps}, size)
        for h, C in enumerate(placed)
    ]
    offsets = numpy.tile(numpy.arange(size + 1, 1, -1), len(sets))
    return Scores(turned_factors(keys, offsets, placed, Qs, rotations), max(noises))


def _ceiling(top: int, bottom: int) -> int:
    return -(-top // bottom)


def _row_span(bench: Bench, scores: Array, rank: int, rotary: bool) -> tuple[Array, float]:
    """Nearly orthonormal rows with the span of the table's, and the share that they leave out."""
    mixes, sizes, _ = numpy.linalg.svd(floats(scores), full_matrices=False)
    beyond = numpy.append(sizes, [0, 0])[min(rank, len(sizes)) :]
    # A bias q need not lie among the columns of W, and then takes one more row.
    most = rank + 1 if not rotary and beyond[0] > 100 * beyond[1] else rank
    seen = min(most, rank_above(sizes, 0))
    signal = numpy.linalg.norm(floats(scores) - floats(scores).mean(axis=1, keepdims=True))
    left_out = sizes[seen] / signal if seen < len(sizes) else 0
    return bench.A.product((mixes[:, :seen] / sizes[:seen]).T, scores), float(left_out)


def _solve_each(bench: Bench, matrix: Array, rights: list[Array]) -> list[Array]:
    """The transposed solutions, from one factoring of the matrix."""
    cuts = numpy.cumsum([right.shape[1] for right in rights])[:-1]
    return numpy.split(bench.A.solve(matrix, numpy.hstack(rights)).T, cuts)
