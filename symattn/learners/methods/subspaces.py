"""The learner `subspaces` (app-c): heads in known orthogonal subspaces, each by thm-4.1."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from flint import arb_mat, fmpq, fmpq_mat

from symattn.errors import InputError
from symattn.learners.core.answers import Reading, reading
from symattn.learners.core.check_queries import conclude
from symattn.learners.core.measuring import Prober, measure_rows, measure_values
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import zero_function
from symattn.learners.core.probes import shrink_for
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Result
from symattn.learners.core.settler import Settler, explain_bounded
from symattn.models.attention import Attention
from symattn.models.multi_head import MultiHead
from symattn.numbers.arithmetic import Number
from symattn.numbers.matrices import Matrix, Vector, combined, dot, to_flint
from symattn.numbers.rationals import ONE, ZERO, ceil_log2, power_of_two
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Oracle


class _Found(NamedTuple):
    head: Attention
    W: Settler
    v: Settler


def learn(oracle: Oracle, promises: Promises) -> Result:
    bases = _orthogonal_bases(required(promises.subspaces, "subspaces"))
    oracle.expect(sum(len(basis) + len(basis) ** 2 for basis in bases))
    read = reading(oracle)
    shrink = shrink_for(promises.norm_bound) if oracle.answers.error else ONE
    with read.K.working():
        results = [_learn_head(read, basis, shrink, promises.max_denominator) for basis in bases]
    found = [result for result in results if result is not None]
    if not found:
        return zero_function(oracle, promises)
    notes = tuple(
        f"v = 0 in subspaces[{index}], so that head adds nothing and its W is unidentifiable"
        for index, result in enumerate(results)
        if result is None
    )
    heads, W_settlers, v_settlers = zip(*found, strict=True)
    W_error, v_error = (max(each.error for each in part) for part in (W_settlers, v_settlers))
    result = conclude(oracle, promises, MultiHead(heads), W_error, v_error, notes)
    return explain_bounded(result, oracle.answers.bits, *W_settlers, *v_settlers)


def _orthogonal_bases(spanning_sets: Sequence[Matrix]) -> list[list[Vector]]:
    for (i, first), (j, second) in combinations(enumerate(spanning_sets), 2):
        if any((to_flint(first) * to_flint(second).transpose()).entries()):
            raise InputError(
                f"subspaces[{i}] and subspaces[{j}] are not orthogonal; "
                "--method multi-head needs no subspaces"
            )
    bases = [_gram_schmidt(vectors) for vectors in spanning_sets]
    if [] in bases:
        raise InputError(f"subspaces[{bases.index([])}]: all its vectors are zero")
    return bases


def _gram_schmidt(vectors: Matrix) -> list[Vector]:
    """Orthogonal vectors with lengths in (1/2, 1], so that a skew basis magnifies no error."""
    basis: list[Vector] = []
    for vector in vectors:
        for earlier in basis:
            share = dot(vector, earlier) / dot(earlier, earlier)
            vector = combined(vector, earlier, -share)
        if any(vector):
            scale = power_of_two(-ceil_log2(dot(vector, vector)) // 2)
            basis.append(tuple(entry * scale for entry in vector))
    return basis


def _learn_head(
    read: Reading, basis: list[Vector], shrink: fmpq, max_denominator: int | None
) -> _Found | None:
    """The head in one subspace, whose tokens silence all the others. None if its v is 0."""
    tokens = [Token.dense(vector) for vector in basis]
    dual = to_flint([entry / dot(vector, vector) for entry in vector] for vector in basis)
    W_settler, v_settler = Settler("W", max_denominator), Settler("v", max_denominator)

    # The denominator bound is for entries on the axes, so products with the basis cannot use it.
    values = measure_values(read.ask, tokens, Settler("v", None))
    v = v_settler.settle(_times([values], dual)[0])
    if v_settler.error == ZERO:
        if not any(v):
            return None
        values = [dot(vector, v) for vector in basis]
    rows = dict(measure_rows(Prober(read, tokens, values, shrink)))
    half_done = _times([rows[index] for index in range(len(basis))], dual)
    columns = _times(list(zip(*half_done, strict=True)), dual)
    W = [W_settler.settle(row) for row in zip(*columns, strict=True)]
    return _Found(Attention(W, v), W_settler, v_settler)


def _times(rows: Sequence[Sequence[Number]], matrix: fmpq_mat) -> list[list[Number]]:
    """Rows of rationals or balls, times a rational matrix."""
    if all(type(entry) is fmpq for row in rows for entry in row):
        return (to_flint(rows) * matrix).tolist()
    return (arb_mat([list(row) for row in rows]) * arb_mat(matrix)).tolist()


METHOD = Method(learn, needs=("subspaces",), kind="multi-head")
