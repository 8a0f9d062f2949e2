"""The learner `low-rank` (optimal-low-rank): a head of rank at most r in d + r(2d - r) queries.

Choose r of the axes. Each row of L, and each column of R, is one of them plus a random vector
along the other d - r. With those others they make two bases, in which the learner measures the
first r rows and the first r columns of W.
"""

from dataclasses import replace
from random import Random

from flint import arb_mat, fmpq, fmpq_mat

from symattn.learners.core.measuring import Probe, Prober, largest, rows_with_pivot, sign_of_pivot
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import OneHead
from symattn.learners.core.probes import shrink_for
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Failed, Result
from symattn.learners.core.scaling import AdaptiveProber
from symattn.learners.methods.low_rank.completion import (
    Completion,
    Rows,
    complete_exactly,
    complete_in_balls,
    complete_in_floats,
)
from symattn.numbers.arithmetic import EXACT, Arithmetic, Number
from symattn.numbers.matrices import transpose
from symattn.numbers.rationals import ONE, ZERO, sqrt_above
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Answers, Oracle

_ENTRY_BITS = 28


def learn(oracle: Oracle, promises: Promises, affine: bool = False) -> Result:
    """With `affine`, the score is x_i.(W x_N + q) and c is added to the output, as for `full`."""
    dim = oracle.dim
    rank = min(dim, required(promises.rank, "rank"))
    oracle.expect(dim + rank * (2 * dim - rank) + (dim + 1 if affine else 0))
    head = OneHead(oracle, promises, affine)
    if result := head.without_signal():
        return result
    with head.reading.K.working():
        q, completion = _measure(head, oracle.answers, promises, rank, affine)
    try:
        with head.reading.K.working():
            rows = [head.settle([*q[i : i + 1], *row]) for i, row in enumerate(completion.rows)]
        result = head.conclude(rows)
    except Failed as failure:
        advice = f"is its rank above {rank}?"
        if completion.rank < rank:
            advice = f"the probes showed rank {completion.rank} only, so try another --seed too"
        raise Failed(f"{failure}; {advice}") from None
    if completion.rank == rank:
        return result
    seen = f"the random probes show rank {completion.rank}, below the bound {rank}"
    if result.status == "exact":
        return replace(result, notes=(*result.notes, f"{seen}, so exact rests on random checks"))
    reason = f"{seen}, and the answers' error may hide the rest; {result.reason}"
    return replace(result, status="estimate", error_bound=None, v_error_bound=None, reason=reason)


def _measure(
    head: OneHead, answers: Answers, promises: Promises, rank: int, affine: bool
) -> tuple[list[Number], Completion]:
    """q, which is empty without `affine`, and W."""
    K, v, dim = head.reading.K, head.v, len(head.v)
    nothing = Completion(0, ([ZERO] * dim for _ in range(dim)))
    if rank == 0 and not affine:
        return [], nothing
    # The first axis has the largest |v_i|, and the first row of L only adds to that.
    pivot = largest(v)
    order = [pivot, *(index for index in range(dim) if index != pivot)]
    chosen, others = order[:rank], order[rank:]
    random = Random(f"low-rank {promises.seed}")
    L_tails, R_tails = (_random_rows(random, rank, dim - rank) for _ in range(2))
    for tail in L_tails[:1]:
        signs = (1 if v[index] * v[pivot] > 0 else -1 for index in others)
        tail[:] = [abs(entry) * sign for entry, sign in zip(tail, signs, strict=True)]

    def basis(tails: list[list[fmpq]], size: fmpq) -> list[Probe]:
        """`size` is for the dense vectors only."""
        vectors = [
            {axis: size, **{index: size * x for index, x in zip(others, tail, strict=True)}}
            for axis, tail in zip(chosen, tails, strict=True)
        ]
        return [
            (Token.sparse(vector), sum(head.values[i] * x for i, x in vector.items()))
            for vector in [*vectors, *({index: ONE} for index in others)]
        ]

    # Floats lose the digits of small scores, so there all columns get about one length.
    size = shrink_for(sqrt_above(fmpq(dim - rank + 3, 3))) if answers.float_type else ONE
    prober = _prober(head, basis(R_tails, size), answers, promises, affine)
    scores = _measure_cross(prober, basis(L_tails, ONE), rank)
    offsets = [[row.pop(0)] for row in scores if affine]
    q = [x for [x] in _on_axes(K, offsets[:rank], offsets[rank:], L_tails, order)] if affine else []
    if rank == 0:
        return q, nothing
    dense = [[score / size for score in row[:rank]] for row in scores]
    core, below, beside = dense[:rank], dense[rank:], [row[rank:] for row in scores[:rank]]
    right = transpose(_on_axes(K, transpose(core), transpose(beside), R_tails, order))
    left = _on_axes(K, core, below, L_tails, order)
    if K is EXACT:
        return q, complete_exactly(left, core, right, promises.max_denominator)
    return q, (complete_in_floats if answers.float_type else complete_in_balls)(left, core, right)


def _prober(
    head: OneHead, columns: list[Probe], answers: Answers, promises: Promises, affine: bool
) -> Prober:
    tokens, values = zip(*columns, strict=True)
    bound = promises.norm_bound and promises.norm_bound * sqrt_above(fmpq(len(columns)))
    if not affine and not answers.float_type:
        return Prober(head.reading, tokens, values, shrink_for(bound) if answers.error else ONE)
    prober = AdaptiveProber(head.reading, tokens, values, answers, affine)
    if answers.float_type:
        prober.find_scale(promises.seed)
    elif bound:
        prober.scale_by(bound)
    return prober


def _random_rows(random: Random, rows: int, columns: int) -> list[list[fmpq]]:
    whole = 1 << _ENTRY_BITS
    return [
        [fmpq(random.randrange(-whole, whole), whole) for _ in range(columns)] for _ in range(rows)
    ]


def _measure_cross(prober: Prober, keys: list[Probe], rank: int) -> list[list[Number]]:
    """a^T W b for the first `rank` keys a with every b, and for the others with the first b."""
    K, first_value = prober.K, keys[0][1]
    sign_of_pivot(K, first_value)
    least = ZERO if K is EXACT else abs(first_value) / 16

    def row(index: int, key: Probe) -> list[Number]:
        return prober.row(*key, None if index < rank else rank)

    def share(index: int) -> int:
        return 0 if K.sign(abs(keys[index][1]) - least) == 1 else 1

    return [scores for _, scores in rows_with_pivot(row, keys, 0, share)]


def _on_axes(K: Arithmetic, dense: Rows, rest: Rows, tails: Rows, order: list[int]) -> Rows:
    """The rows e_i^T M, from those for the random vectors and those for the other axes."""
    if dense and rest:
        matrix = fmpq_mat if K is EXACT else arb_mat
        dense = (matrix(dense) - matrix(tails) * matrix(rest)).tolist()
    by_axis = dict(zip(order, [*dense, *rest], strict=True))
    return [by_axis[index] for index in range(len(order))]


METHOD = Method(
    learn,
    answers=("exact", "bounded", "float"),
    needs=("rank", "max_denominator"),
    needs_if_inexact=("norm_bound",),
    options=("affine",),
)
