"""The learner `low-rank` (optimal-low-rank): a head of rank at most r in d + r(2d - r) queries.

Choose r of the axes. Each row of L, and each column of R, is one of them plus a random vector
along the other d - r. With those others they make two bases, in which the learner measures the
first r rows and the first r columns of W.
"""

from dataclasses import replace
from random import Random

from flint import arb_mat, fmpq, fmpq_mat

from symattn.learners.core.answers import Ask, reading
from symattn.learners.core.check_queries import conclude
from symattn.learners.core.measuring import measure_values
from symattn.learners.core.method import Method
from symattn.learners.core.probes import Saturated, measure_score, shrink_for
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Failed, Result
from symattn.learners.core.settler import Settler, explain_bounded
from symattn.learners.methods.full import zero_function
from symattn.learners.methods.low_rank.completion import (
    Completion,
    Rows,
    complete_exactly,
    complete_in_balls,
)
from symattn.models.attention import Attention
from symattn.numbers.arithmetic import EXACT, Arithmetic, Number
from symattn.numbers.matrices import transpose
from symattn.numbers.rationals import ONE, ZERO, sqrt_above
from symattn.numbers.tokens import Token, unit_tokens
from symattn.oracles.protocol import Oracle

_ENTRY_BITS = 28

Probe = tuple[Token, Number]  # a vector, and its product with v


def learn(oracle: Oracle, promises: Promises) -> Result:
    dim = oracle.dim
    rank = min(dim, required(promises.rank, "rank"))
    oracle.expect(dim + rank * (2 * dim - rank))
    K, ask = reading(oracle)
    v_settler = Settler("v", promises.max_denominator)
    W_settler = Settler("W", promises.max_denominator)
    with K.working():
        values = measure_values(ask, unit_tokens(dim), v_settler)
        v = v_settler.settle(values)
        if not v_settler.error and not any(v):
            return zero_function(oracle, promises)
        completion = _measure(K, ask, promises, rank, values, v)
    try:
        with K.working():
            model = Attention([W_settler.settle(row) for row in completion.rows], v)
        result = conclude(oracle, promises, model, W_settler.error, v_settler.error)
    except Failed as failure:
        advice = f"is its rank above {rank}?"
        if completion.rank < rank:
            advice = f"the probes showed rank {completion.rank} only, so try another --seed too"
        raise Failed(f"{failure}; {advice}") from None
    result = explain_bounded(result, oracle.answers.bits, W_settler, v_settler)
    if completion.rank == rank:
        return result
    seen = f"the random probes show rank {completion.rank}, below the bound {rank}"
    if result.status == "exact":
        return replace(result, notes=(f"{seen}, so exact rests on random checks",))
    reason = f"{seen}, and the answers' error may hide the rest; {result.reason}"
    return Result("estimate", model, reason=reason, bits_needed=result.bits_needed)


def _measure(
    K: Arithmetic,
    ask: Ask,
    promises: Promises,
    rank: int,
    values: list[Number],
    v: tuple[fmpq, ...],
) -> Completion:
    dim = len(v)
    if rank == 0:
        return Completion(0, ([ZERO] * dim for _ in range(dim)))
    # The first axis has the largest |v_i|, and the first row of L only adds to that.
    pivot = max(range(dim), key=lambda index: abs(v[index]))
    order = [pivot, *(index for index in range(dim) if index != pivot)]
    chosen, others = order[:rank], order[rank:]
    random = Random(f"low-rank {promises.seed}")
    L_tails, R_tails = (_random_rows(random, rank, dim - rank) for _ in range(2))
    L_tails[0] = [
        abs(entry) if v[index] * v[pivot] > 0 else -abs(entry)
        for index, entry in zip(others, L_tails[0], strict=True)
    ]
    shrink = ONE
    if K is not EXACT and promises.norm_bound:
        shrink = shrink_for(promises.norm_bound * sqrt_above(fmpq(dim)))

    def basis(tails: list[list[fmpq]], size: fmpq) -> list[Probe]:
        vectors = [
            {axis: ONE, **dict(zip(others, tail, strict=True))}
            for axis, tail in zip(chosen, tails, strict=True)
        ]
        return [
            (Token.sparse(vector) * size, sum(values[i] * x for i, x in vector.items()) * size)
            for vector in [*vectors, *({index: ONE} for index in others)]
        ]

    scores = _measure_cross(K, ask, basis(L_tails, ONE), basis(R_tails, shrink), rank)
    scores = [[score / shrink for score in row] for row in scores]
    core = [row[:rank] for row in scores[:rank]]
    beside, below = [row[rank:] for row in scores[:rank]], scores[rank:]
    right = transpose(_on_axes(K, transpose(core), transpose(beside), R_tails, order))
    left = _on_axes(K, core, below, L_tails, order)
    if K is EXACT:
        return complete_exactly(left, core, right, promises.max_denominator)
    return complete_in_balls(left, core, right)


def _random_rows(random: Random, rows: int, columns: int) -> list[list[fmpq]]:
    whole = 1 << _ENTRY_BITS
    return [
        [fmpq(random.randrange(-whole, whole), whole) for _ in range(columns)] for _ in range(rows)
    ]


def _measure_cross(
    K: Arithmetic, ask: Ask, keys: list[Probe], queries: list[Probe], rank: int
) -> list[list[Number]]:
    """a^T W b for the first `rank` keys a with every b, and for the others with the first b.

    A key whose a.v would be 0, or would drown in the answers' error, has the first key mixed in.
    """

    def row(a: Token, a_value: Number, width: int) -> list[Number]:
        return [measure_score(K, ask, a, b, a_value, b_value) for b, b_value in queries[:width]]

    first, first_value = keys[0]
    first_sign = K.sign(first_value)
    if not first_sign:
        raise Saturated("the answers are too coarse to tell v from 0")
    least = ZERO if K is EXACT else abs(first_value) / 16
    rows = [row(first, first_value, len(queries))]
    for index, (a, value) in enumerate(keys[1:], start=1):
        width = len(queries) if index < rank else rank
        if K.sign(abs(value) - least) == 1:
            rows.append(row(a, value, width))
        else:
            mixed = row(a + first, value + first_value, width)
            rows.append([x - y for x, y in zip(mixed, rows[0], strict=False)])
    return rows


def _on_axes(K: Arithmetic, dense: Rows, rest: Rows, tails: Rows, order: list[int]) -> Rows:
    """The rows e_i^T M, from those for the random vectors and those for the other axes."""
    if rest:
        matrix = fmpq_mat if K is EXACT else arb_mat
        dense = (matrix(dense) - matrix(tails) * matrix(rest)).tolist()
    by_axis = dict(zip(order, [*dense, *rest], strict=True))
    return [by_axis[index] for index in range(len(order))]


METHOD = Method(learn, needs=("rank", "max_denominator"), needs_if_inexact=("norm_bound",))
