"""The steps of `layer` in their order, and the status that they earn."""

from dataclasses import replace
from typing import Any

import numpy

from symattn.errors import InputError, counted
from symattn.learners.core.check_queries import confirm
from symattn.learners.core.promises import Promises, required
from symattn.learners.core.result import Failed, Result, TooCoarse
from symattn.learners.core.settler import NO_DENOMINATOR_BOUND, Settler, shortfall
from symattn.learners.methods.layer.algebra import Algebra, BallMatrices, Doubles, floats
from symattn.learners.methods.layer.bench import Bench
from symattn.learners.methods.layer.checks import checked_estimate
from symattn.learners.methods.layer.scores import measure_scores
from symattn.learners.methods.layer.values import TooWide, Values, measure_values
from symattn.learners.methods.layer.watching import find_watched
from symattn.learners.methods.layer.weights import Scorer
from symattn.models.layer import Layer
from symattn.numbers.arrays import Array
from symattn.numbers.rationals import ZERO, to_fraction
from symattn.oracles.protocol import Answers, Oracle, Unanswered

_LEAST_BITS = 24
_MOST_HEADS = 128
_WIDEST_IF_EXACT, _WIDEST_IN_BALLS = 64, 256
_ATTEMPTS = 3
# Exact answers can do without --max-denominator, since their check queries must agree exactly.
_GUESSED_DENOMINATOR = 2**192

_RANDOM = (
    "exact rests on random probes and checks: balls enclose every entry if attention was hard "
    "among the long tokens and each head showed its whole rank"
)


def recover(oracle: Oracle, promises: Promises, rotary: bool) -> Result:
    heads = required(promises.heads, "heads")
    rank = min(oracle.dim, required(promises.rank, "rank"))
    _require_suitable(oracle, heads, rank, rotary)
    bound = promises.max_denominator
    if oracle.answers.kind == "exact":
        bound = bound or _GUESSED_DENOMINATOR
    A = _algebra(oracle.answers, bound, rotary)
    oracle.expect(6 * oracle.dim)
    with A.working(), numpy.errstate(all="ignore"):
        bench = Bench(oracle, A, promises.seed)
        try:
            values = _find_values(bench, heads, rank, rotary)
            if values is None:
                reason = "no token moves the output: every M is 0, or too small for the answers"
                return Result("unidentifiable", reason=reason)
            scorer = Scorer(bench, values, rotary)
            scores = measure_scores(bench, scorer, rank, rotary)
        except numpy.linalg.LinAlgError:
            raise Failed("the answers leave a linear system without a solution") from None
        tables = [own | value._asdict() for own, value in zip(scores.heads, values, strict=True)]
        centres = [{name: A.centres(x) for name, x in table.items()} for table in tables]
        model = Layer(centres, A.centres(bench.c))
        result = checked_estimate(bench, model, scorer, scores.noise, rank, rotary)
        if len(values) < heads:
            result = replace(
                result, notes=(f"only {counted(len(values), 'head')} showed", *result.notes)
            )
        if not A.encloses:
            reason = "a rotary embedding is measured in float64" if rotary else ""
            return replace(result, reason=result.reason or reason or "the errors are not bounded")
        if bound is None:
            return replace(result, reason=NO_DENOMINATOR_BOUND)
        try:
            return _settle(bench, promises, result, tables, Settler("the layer", bound))
        except Failed:
            if promises.max_denominator:
                raise
            return replace(result, reason=NO_DENOMINATOR_BOUND)


def _require_suitable(oracle: Oracle, heads: int, rank: int, rotary: bool) -> None:
    answers, least = oracle.answers, heads * (2 if rotary else 1)
    if heads > _MOST_HEADS:
        raise InputError(f"the method layer takes at most {_MOST_HEADS} heads, not {heads:,}")
    if (oracle.outputs or 1) < least:
        raise InputError(
            f"the method layer needs at least {counted(least, 'output')} for "
            f"{counted(heads, 'head')}, and has {oracle.outputs or 1}; for one output use "
            "--method multi-head"
        )
    widest = _WIDEST_IF_EXACT if answers.kind == "exact" else _WIDEST_IN_BALLS
    if not answers.token_type and oracle.dim > widest:
        raise InputError(
            f"from {answers.name} answers the method layer is practical up to d = {widest}, not "
            f"{oracle.dim:,}; use --oracle float64"
        )
    if rank < (2 if rotary else 1):
        raise InputError(f"the heads of this layer need a --rank of at least {2 if rotary else 1}")
    if (answers.bits or _LEAST_BITS) < _LEAST_BITS:
        raise TooCoarse(
            f"{answers.name} answers are too coarse for a whole layer; use float32 or better"
        )


def _algebra(answers: Answers, bound: int | None, rotary: bool) -> Algebra:
    if rotary or answers.token_type:
        return Doubles()
    return BallMatrices(answers, answers.bits or 256 + 2 * (bound or 1).bit_length())


def _find_values(bench: Bench, heads: int, rank: int, rotary: bool) -> list[Values] | None:
    """A nudge that turns a head to another token looks like too high a rank, so try smaller."""
    for attempt in range(_ATTEMPTS):
        try:
            watched = find_watched(bench, heads, rotary)
        except Unanswered as error:
            raise Unanswered(
                f"{error}. The method layer asks very long tokens, so a softmax must subtract "
                "its largest score"
            ) from error
        if watched is None:
            return None
        # A turned head would spoil an exact result, where there are digits to spare.
        caution = 8**attempt * (16 if bench.precision < 2.0**-64 else 1)
        try:
            return measure_values(bench, watched, rank, watched.step / caution)
        except TooWide as failure:
            cause = failure
    raise cause


def _settle(
    bench: Bench,
    promises: Promises,
    estimate: Result,
    tables: list[dict[str, Any]],
    settler: Settler,
) -> Result:
    def product(left: Array, right: Array) -> list[Any]:
        return [settler.settle(row) for row in bench.A.product(left, right).tolist()]

    heads = [
        {
            "W": product(table["K"].T, table["Q"]),
            "q": product(table["b_Q"][None], table["K"])[0],
            "M": product(table["O"], table["V"]),
        }
        for table in tables
    ]
    c = settler.settle(bench.c.tolist())
    if settler.error:
        reason, bits = shortfall(bench.oracle.answers.bits, settler)
        return replace(estimate, reason=reason, bits_needed=bits)
    model = Layer(heads, c)
    largest = max(numpy.linalg.norm(floats(head.Q)) for head in model.heads)
    confirm(bench.oracle, promises, model, exponent=-int(numpy.frexp(largest)[1]))
    if len(heads) < (promises.heads or 0) and bench.oracle.answers.error:
        reason = (
            f"the layer fits the answers, but --heads {promises.heads} leaves room for heads too "
            f"close together to show; give --heads {len(heads)} if there are no more"
        )
        return Result("estimate", model, reason=reason)
    return Result("exact", model, to_fraction(ZERO), to_fraction(ZERO), notes=(_RANDOM,))
