"""The learner `full` (thm-4.1): any head with v != 0, in d + d^2 queries."""

from collections.abc import Sequence
from dataclasses import replace

from flint import fmpq

from symattn.errors import InputError
from symattn.learners.core.answers import Ask, reading
from symattn.learners.core.check_queries import conclude, confirm
from symattn.learners.core.estimating import estimate
from symattn.learners.core.measuring import Prober, find_pivot, measure_values, rows_by
from symattn.learners.core.method import Method
from symattn.learners.core.probes import Saturated, shrink_for
from symattn.learners.core.promises import Promises
from symattn.learners.core.result import Failed, Result
from symattn.learners.core.scaling import ZERO_TOKEN, AdaptiveProber
from symattn.learners.core.settler import Settler, explain_bounded
from symattn.models.attention import Attention
from symattn.models.biased import Biased
from symattn.models.multi_head import MultiHead
from symattn.numbers.arithmetic import Arithmetic, Number
from symattn.numbers.float_types import FloatType
from symattn.numbers.matrices import Vector
from symattn.numbers.rationals import ONE, ZERO, brief, ceil_log2, power_of_two
from symattn.numbers.tokens import Token, Tokens, unit_tokens
from symattn.oracles.protocol import Answers, Oracle

_PADDED = "the model has one more coordinate, which tokens set to 1: W ends in the column q, v in c"


def learn(
    oracle: Oracle, promises: Promises, unscaled: bool = False, affine: bool = False
) -> Result:
    """With `unscaled`, inexact answers get the paper's unit probes, which large scores ruin.

    With `affine`, the score is x_i.(W x_N + q) and c is added to the output: d + 1 more queries.
    """
    if affine and unscaled:
        raise InputError("the paper's unscaled probes know no biases; leave out one of the two")
    dim, answers = oracle.dim, oracle.answers
    earlier, expected = oracle.queries, dim + dim**2 + (dim + 1) * bool(affine)
    oracle.expect(expected)
    K, ask = reading(oracle)
    axes = unit_tokens(dim)
    floats = answers.token_type if answers.kind == "float" else None
    max_denominator = None if floats else promises.max_denominator
    v_settler, W_settler = Settler("v", max_denominator), Settler("W", max_denominator)
    with K.working():
        constant = None
        if affine:
            ask, constant, values = _measure_biased_values(ask, axes, v_settler, floats)
        else:
            values = measure_values(ask, axes, v_settler)
        v = v_settler.settle(values)
        if floats and not any(K.sign(value) for value in values):
            flat = _flat_head(dim, constant)
            estimate(oracle, floats, promises.seed, flat, ZERO, v_settler.error)
            reason = f"no token moves the output: v is 0, or too small for {floats.name}"
            return Result("unidentifiable", reason=reason)
        if not v_settler.error and not any(v):
            return zero_function(oracle, promises, constant)
        try:
            find_pivot(K, values)
            prober = _prober(K, ask, axes, values, answers, promises, unscaled, affine)
            W = {index: W_settler.settle(row) for index, row in rows_by(prober)}
        except Saturated as error:
            raise _too_coarse(str(error), oracle, promises, v, unscaled) from None
    rows = [W[index] for index in range(dim)]
    head = Attention(rows, v) if constant is None else Biased(rows, v, constant)
    if floats:
        result = estimate(oracle, floats, promises.seed, head, W_settler.error, v_settler.error)
    else:
        result = conclude(oracle, promises, head, W_settler.error, v_settler.error)
        result = explain_bounded(result, answers.bits, W_settler, v_settler)
    if isinstance(prober, AdaptiveProber) and (extra := oracle.queries - earlier - expected):
        note = f"finding the scale of the probes took {extra:,} of the queries"
        result = replace(result, notes=(*result.notes, note))
    if isinstance(head, Biased):
        result = replace(result, model=head.padded, notes=(*result.notes, _PADDED))
    return result


def _measure_biased_values(
    ask: Ask, axes: Sequence[Token], settler: Settler, floats: FloatType | None
) -> tuple[Ask, fmpq, list[Number]]:
    """The oracle less its constant c = f([0]), then c, then v."""
    [constant] = measure_values(ask, [ZERO_TOKEN], settler)

    def centred(X: Tokens) -> Number:
        return ask(X) - constant

    # A float keeps the leading bits of c + v_i only, so long tokens lift v_i above c.
    length = power_of_two(min(floats.bits, floats.top // 16)) if floats else ONE
    values = measure_values(lambda X: centred([X[0] * length]) / length, axes, settler)
    return centred, settler.settle([constant])[0], values


def _prober(
    K: Arithmetic,
    ask: Ask,
    axes: Sequence[Token],
    values: Sequence[Number],
    answers: Answers,
    promises: Promises,
    unscaled: bool,
    affine: bool,
) -> Prober:
    if unscaled or (answers.kind == "exact" and not affine):
        return Prober(K, ask, axes, values)
    if promises.norm_bound and not affine and not answers.token_type:
        return Prober(K, ask, axes, values, shrink_for(promises.norm_bound))
    prober = AdaptiveProber(K, ask, axes, values, answers, affine)
    if promises.norm_bound:
        prober.scale_by(promises.norm_bound)
    elif answers.kind == "float":
        prober.find_scale(promises.seed)
    return prober


def zero_function(oracle: Oracle, promises: Promises, constant: fmpq | None = None) -> Result:
    """The result when one-token answers show v = 0. Heads whose v cancel fail its checks."""
    flat = _flat_head(oracle.dim, constant) if constant else MultiHead([], oracle.dim)
    confirm(oracle, promises, flat)
    output = brief(constant or ZERO)
    reason = f"v = 0, so the output is {output} on every input and says nothing about W"
    return Result("unidentifiable", reason=reason)


def _flat_head(dim: int, constant: fmpq | None) -> Attention:
    zeros = (ZERO,) * dim
    return Biased([(*zeros, ZERO)] * dim, zeros, constant or ZERO)


def _too_coarse(
    cause: str, oracle: Oracle, promises: Promises, v: Vector, unscaled: bool
) -> Failed:
    if unscaled:
        return Failed(f"{cause}; unscaled probes need about 1.44 more bits for each unit of score")
    if oracle.answers.kind == "float":
        return Failed(f"{cause}, at every scale tried; use a wider type")
    if promises.norm_bound is None:
        return Failed(f"{cause}, at every scale tried; use more precise answers or --norm-bound")
    if oracle.answers.bits is None or promises.max_denominator is None:
        return Failed(f"{cause}; use more precise answers, or check --norm-bound")
    # A nonzero v has an entry of at least 1/D, and W is wanted to within 1/D^2.
    D = fmpq(promises.max_denominator)
    signal = min(ONE, max(1 / D, *(abs(entry) / 2 for entry in v)))
    if signal <= fmpq(1, 1 << oracle.answers.bits):
        signal = 1 / D
    # The error is relative, so a large v takes bits of its own.
    size = max(max(ONE, promises.norm_bound) / signal, *map(abs, v))
    bits = ceil_log2(size * D * D) + 8
    if bits <= oracle.answers.bits:
        return Failed(f"{cause}, although the bits should do; is --norm-bound too low?")
    return Failed(f"{cause}; about {bits:,} bits would do", bits)


METHOD = Method(learn, ("exact", "bounded", "float"), options=("unscaled", "affine"))
