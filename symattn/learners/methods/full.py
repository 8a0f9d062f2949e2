"""The learner `full` (thm-4.1): any head with v != 0, in d + d^2 queries."""

from dataclasses import replace

from flint import fmpq

from symattn.errors import InputError
from symattn.learners.core.measuring import Prober, largest, measure_rows, sign_of_pivot
from symattn.learners.core.method import Method
from symattn.learners.core.one_head import OneHead
from symattn.learners.core.probes import Saturated, shrink_for
from symattn.learners.core.promises import Promises
from symattn.learners.core.result import Failed, Result
from symattn.learners.core.scaling import AdaptiveProber
from symattn.numbers.matrices import Vector
from symattn.numbers.rationals import ONE, ceil_log2
from symattn.oracles.protocol import Answers, Oracle


def learn(
    oracle: Oracle, promises: Promises, unscaled: bool = False, affine: bool = False
) -> Result:
    """With `unscaled`, inexact answers get the paper's unit probes, which large scores ruin.

    With `affine`, the score is x_i.(W x_N + q) and c is added to the output: d + 1 more queries.
    """
    if affine and unscaled:
        raise InputError("the paper's unscaled probes know no biases; leave out one of the two")
    dim, earlier = oracle.dim, oracle.queries
    expected = dim + dim**2 + (dim + 1 if affine else 0)
    oracle.expect(expected)
    head = OneHead(oracle, promises, affine)
    if result := head.without_signal():
        return result
    with head.reading.K.working():
        try:
            sign_of_pivot(head.reading.K, head.values[largest(head.v)])
            prober = _prober(head, oracle.answers, promises, unscaled, affine)
            W = {index: head.settle(row) for index, row in measure_rows(prober)}
        except Saturated as error:
            raise _too_coarse(str(error), oracle, promises, head.v, unscaled) from None
    result = head.conclude([W[index] for index in range(dim)])
    if extra := oracle.queries - earlier - expected:
        note = f"finding the scale of the probes took {extra:,} of the queries"
        return replace(result, notes=(*result.notes, note))
    return result


def _prober(
    head: OneHead, answers: Answers, promises: Promises, unscaled: bool, affine: bool
) -> Prober:
    probing = head.reading, head.axes, head.values
    if unscaled or (answers.kind == "exact" and not affine):
        return Prober(*probing)
    if promises.norm_bound and not affine and not answers.token_type:
        return Prober(*probing, shrink_for(promises.norm_bound))
    prober = AdaptiveProber(*probing, answers, affine)
    if promises.norm_bound:
        prober.scale_by(promises.norm_bound)
    elif answers.float_type:
        prober.find_scale(promises.seed)
    return prober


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
