"""The learner `full` (thm-4.1): any head with v != 0, in d + d^2 queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flint import fmpq

from symattn.learners.checking import conclude, confirm
from symattn.learners.methods import Method
from symattn.learners.probes import Saturated, measure_score, shrink_for
from symattn.learners.promises import Promises
from symattn.learners.reading import Ask, reading
from symattn.learners.result import Failed, Result
from symattn.learners.settling import Settler
from symattn.models.attention import Attention
from symattn.models.multi_head import MultiHead
from symattn.numbers.arithmetic import Arithmetic, Number
from symattn.numbers.matrices import Vector
from symattn.numbers.rationals import ONE, ceil_log2
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Oracle


def learn(oracle: Oracle, promises: Promises, scaled: bool = True) -> Result:
    """With `scaled` off, inexact answers get the paper's unit probes, which large scores ruin."""
    oracle.expect(oracle.dim + oracle.dim**2)
    K, ask = reading(oracle)
    axes = [Token.unit(index) for index in range(oracle.dim)]
    v_settler = Settler("v", promises.max_denominator)
    W_settler = Settler("W", promises.max_denominator)
    shrink = shrink_for(promises.norm_bound) if scaled and oracle.answers.error else ONE
    with K.working():
        values = measure_values(ask, axes, v_settler)
        v = v_settler.settle(values)
        if not v_settler.error and not any(v):
            return zero_function(oracle, promises)
        try:
            rows = measure_rows(K, ask, axes, values, shrink)
            W = {index: W_settler.settle(row) for index, row in rows}
        except Saturated as error:
            raise _too_coarse(str(error), oracle, promises, v, scaled) from None
    model = Attention([W[index] for index in range(oracle.dim)], v)
    result = conclude(oracle, promises, model, W_settler.error, v_settler.error)
    if result.status == "exact":
        return result
    if W_settler.missing_bits is None or v_settler.missing_bits is None:
        return replace(result, reason="exact entries need a bound on them: give --max-denominator")
    reason = "the answers leave room for more than one fraction"
    if oracle.answers.bits is None:
        return replace(result, reason=reason)
    bits = oracle.answers.bits + max(W_settler.missing_bits, v_settler.missing_bits)
    return replace(result, reason=f"{reason}; about {bits:,} bits would do", bits_needed=bits)


def measure_values(ask: Ask, basis: Sequence[Token], settler: Settler) -> list[Number]:
    """u.v for each u in the basis, as a rational wherever that is certain."""
    values = []
    for token in basis:
        answer = ask([token])
        rational = settler.certain(answer)
        values.append(answer if rational is None else rational)
    return values


def measure_rows(
    K: Arithmetic, ask: Ask, basis: Sequence[Token], values: Sequence[Number], shrink: fmpq = ONE
) -> Iterator[tuple[int, list[Number]]]:
    """(i, the u_i^T W u_j for all j), at one query an entry, given the u_i.v, not all zero.

    The probes are a = u_i and b = shrink u_j. A small u_i.v would drown in the answer's error, so
    there the pivot, the u_p with the largest |u_p.v|, is mixed into a and its row taken off again.
    """
    sizes = [abs(K.ball(value).mid()) for value in values]
    pivot = max(range(len(basis)), key=lambda index: sizes[index].mid())
    pivot_sign = K.sign(values[pivot])
    if not pivot_sign:
        raise Saturated("the answers are too coarse to tell v from 0")
    queries = [(token * shrink, value * shrink) for token, value in zip(basis, values, strict=True)]

    def row(a: Token, a_value: Number) -> list[Number]:
        return [measure_score(K, ask, a, b, a_value, b_value) / shrink for b, b_value in queries]

    pivot_row = row(basis[pivot], values[pivot])
    yield pivot, pivot_row
    for index, (token, value) in enumerate(zip(basis, values, strict=True)):
        if index == pivot:
            continue
        if 2 * sizes[index] >= sizes[pivot]:
            yield index, row(token, value)
        else:
            sign = -1 if K.sign(value) == -pivot_sign else 1
            mixed = row(token + basis[pivot] * sign, value + values[pivot] * sign)
            yield (
                index,
                [x - y if sign > 0 else x + y for x, y in zip(mixed, pivot_row, strict=True)],
            )


def zero_function(oracle: Oracle, promises: Promises) -> Result:
    """The result when one-token answers show v = 0. Heads whose v cancel fail its checks."""
    confirm(oracle, promises, MultiHead([], oracle.dim))
    reason = "v = 0, so the output is 0 on every input and says nothing about W"
    return Result("unidentifiable", reason=reason)


def _too_coarse(cause: str, oracle: Oracle, promises: Promises, v: Vector, scaled: bool) -> Failed:
    if not scaled:
        return Failed(f"{cause}; unscaled probes need about 1.44 more bits for each unit of score")
    if promises.norm_bound is None:
        return Failed(f"{cause}; give --norm-bound, so that the probes can be scaled")
    if oracle.answers.bits is None or promises.max_denominator is None:
        return Failed(f"{cause}; use more precise answers, or check --norm-bound")
    # A nonzero v has an entry of at least 1/D, and W is wanted to within 1/D^2.
    D = fmpq(promises.max_denominator)
    signal = min(ONE, max(1 / D, *(abs(entry) / 2 for entry in v)))
    if signal <= fmpq(1, 1 << oracle.answers.bits):
        signal = 1 / D
    bits = ceil_log2(max(ONE, promises.norm_bound) * D * D / signal) + 8
    if bits <= oracle.answers.bits:
        return Failed(f"{cause}, although the bits should do; is --norm-bound too low?")
    return Failed(f"{cause}; about {bits:,} bits would do", bits)


METHOD = Method(learn, options=("scaled",))
