"""The learner `nuclear` (thm-5.1): a W of low rank from Gaussian rank-one measurements."""

from random import Random
from typing import Any

from flint import fmpq

from symattn.errors import InputError
from symattn.learners.core.check_queries import conclude
from symattn.learners.core.measuring import measure_values
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import zero_function
from symattn.learners.core.probes import measure_score
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Result
from symattn.learners.core.settler import Settler
from symattn.models.attention import Attention
from symattn.numbers.arithmetic import EXACT
from symattn.numbers.matrices import Vector, dot
from symattn.numbers.rationals import whole_number
from symattn.numbers.tokens import Token, unit_tokens
from symattn.oracles.protocol import Oracle

# The convex program has a dense constraint matrix, with d^2 columns and a row for each measurement.
_MOST_DIM = 64
_MOST_MEASUREMENTS = 1536

_MEASUREMENTS_PER_RD = 6
_GAUSSIAN_GRID = 1 << 20


def learn(oracle: Oracle, promises: Promises, measurements: Any = None) -> Result:
    from symattn.learners.methods.nuclear.recovery import Measurements, recover

    dim = oracle.dim
    rank = min(dim, required(promises.rank, "rank"))
    count = _count(dim, rank, measurements)
    oracle.expect(dim + count)
    axes = unit_tokens(dim)
    settler = Settler("v", None)
    v = settler.settle(measure_values(oracle.ask, axes, settler))
    if not any(v):
        return zero_function(oracle, promises)

    random = Random(f"nuclear {promises.seed}")
    left = [_gaussian(random, v) for _ in range(count)]
    right = [_gaussian(random, v) for _ in range(count)]
    scores = [
        measure_score(EXACT, oracle.ask, Token.dense(a), Token.dense(b), dot(a, v), dot(b, v))
        for a, b in zip(left, right, strict=True)
    ]
    W, convex_rank = recover(Measurements(left, right, scores), dim, rank)
    notes = [
        f"W has rank at most {rank} and fits all {count:,} measurements exactly; "
        "that no other matrix does rests on the random probes and check queries"
    ]
    if convex_rank > rank:
        notes.append(
            f"the convex program alone missed W: its solution has numerical rank {convex_rank}, "
            "and W came from refining the leading factors"
        )
    return conclude(oracle, promises, Attention(W, v), notes=tuple(notes))


def _count(dim: int, rank: int, measurements: Any) -> int:
    if measurements is None:
        count = min(_MEASUREMENTS_PER_RD * rank * dim, dim * dim)
    else:
        count = whole_number(measurements, "measurements", 0)
    if dim > _MOST_DIM or count > _MOST_MEASUREMENTS:
        raise InputError(
            f"the convex program is practical up to d = {_MOST_DIM} and {_MOST_MEASUREMENTS:,} "
            f"measurements, but this needs d = {dim:,} and {count:,}; "
            "--method low-rank takes fewer queries and has no such limit"
        )
    return count


def _gaussian(random: Random, v: Vector) -> Vector:
    """A standard Gaussian vector, rounded to rationals, that is not orthogonal to v."""
    while True:
        vector = tuple(fmpq(round(random.gauss() * _GAUSSIAN_GRID), _GAUSSIAN_GRID) for _ in v)
        if dot(vector, v):
            return vector


METHOD = Method(learn, answers=("exact",), needs=("rank",), options=("measurements",))
