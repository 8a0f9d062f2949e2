"""`multi-head` from floats: least squares on random sequences of four tokens.

Poles from one float output lose their digits with each head. A fit of all parameters at once does
not, but it can stall, and then it drops its weakest head and draws another, at no further query.
"""

from typing import NamedTuple

import numpy
from flint import fmpq

from symattn.errors import InputError, counted
from symattn.learners.core.check_queries import Slack
from symattn.learners.core.estimating import check_fit, no_bound
from symattn.learners.core.result import Failed, Result
from symattn.models.multi_head import MultiHead
from symattn.numbers.arrays import Array
from symattn.numbers.float_types import FloatType
from symattn.numbers.matrices import dot
from symattn.numbers.rationals import to_rational
from symattn.numbers.tokens import Tokens, to_tokens
from symattn.oracles.protocol import Oracle

# The Jacobian is dense, with a column for each parameter.
_MOST_PARAMETERS = 2500
_LENGTH = 4
_CHECK_LENGTHS = (1, 3, 5, 9, 17)
_ROUNDS, _MOST_STEPS = 8, 200
_MOST_SCALE_BITS = 48


class _Heads(NamedTuple):
    W: Array
    v: Array
    misfit: float = numpy.inf  # the root mean square of the residual


def fit_heads(oracle: Oracle, kind: FloatType, most: int, seed: int) -> Result:
    dim, random = oracle.dim, numpy.random.default_rng(seed)
    parameters = most * (dim * dim + dim)
    if parameters > _MOST_PARAMETERS:
        raise InputError(
            f"from floats, multi-head fits at most {_MOST_PARAMETERS:,} parameters, and "
            f"{counted(most, 'head')} at d = {dim} have {parameters:,}; use bits:N, or return "
            "all the outputs and use --method layer"
        )

    def tokens(*shape: int) -> Array:
        """Which the type holds, at any scale that is a power of two."""
        steps = 2 ** min(kind.bits - 3, 10)
        entries = random.standard_normal((*shape, dim)).clip(-4, 4)
        return numpy.asarray(numpy.round(entries * steps) / steps + 0.0)

    with numpy.errstate(all="ignore"):
        exponent = _find_scale(oracle, kind, tokens(6), tokens(6))
        # Where scores are about 2, the heads differ most and no softmax saturates.
        size, stretch = 2.0 ** (exponent // 2), numpy.ones((_LENGTH, 1))
        stretch[-1] = 2 ** (exponent % 2)
        X = tokens(min(8 * parameters, 3 * parameters + 2500) + 32, _LENGTH) * stretch
        oracle.expect(oracle.queries + len(X))
        answers = oracle.ask_arrays(size * X)[:, 0]
        if not (spread := float(numpy.sqrt(numpy.mean(answers**2)))):
            return Result("unidentifiable", reason="every answer was 0, which says nothing about W")
        noise = 2.0**-kind.bits * (4 + dim**0.5) + float(kind.least) / spread
        found = _search(X, answers / spread, most, noise, random)
        if not found.misfit <= noise:
            raise Failed(
                f"the best fit with {counted(most, 'head')} misses the answers by "
                f"{found.misfit:.1g} of their size, where rounding explains {noise:.1g}. Is "
                f"--heads {most} too low? If not, try another --seed"
            )
    model = MultiHead(list(zip(found.W / size**2, found.v * spread / size, strict=True)))
    checks = [to_tokens(size * tokens(length), dim) for length in _CHECK_LENGTHS]
    note = check_fit(oracle, kind, model, checks, _share_of_values(model, min(noise**0.5, 0.25)))
    notes = f"canonical heads: {len(model.heads)}", note
    return Result("estimate", model, reason=no_bound(oracle), notes=notes)


def _share_of_values(model: MultiHead, share: float) -> Slack:
    def slack(X: Tokens) -> fmpq:
        values = (dot(x.row(model.dim), head.value_vector) for x in X for head in model.heads)
        return to_rational(share) * max(map(abs, values))

    return slack


def _find_scale(oracle: Oracle, kind: FloatType, keys: Array, queries: Array) -> int:
    """About the k at which tokens with sizes of product 2^k have scores of about 2.

    What the keys x and -x add to an answer doubles with the scores, until those pass 1.
    """
    effects: dict[int, float] = {}

    def effect(exponent: int) -> float:
        if exponent not in effects:
            size = 2.0 ** (exponent // 2 + 2)
            rows = zip(size * keys, 2.0**exponent / size * queries, strict=True)
            asked = [numpy.array([s * x, -s * x, b]) + 0.0 for x, b in rows for s in (1, 0)]
            answers = oracle.ask_arrays(asked)[:, 0]
            moved = float(numpy.linalg.norm(answers[::2] - answers[1::2]))
            seen = moved > 2.0 ** (3 - kind.bits) * numpy.linalg.norm(answers)
            effects[exponent] = moved / size if seen else 0
        return effects[exponent]

    limit = min(_MOST_SCALE_BITS, kind.top - 3)
    low, high, exponent, stride = -limit, limit, -3, 2
    while high - low > 1:
        before, after = effect(exponent), effect(exponent + 1)
        # An effect that is lost in rounding comes from scores that are too small.
        if not before or after > 1.5 * before:
            low, exponent = exponent, exponent + stride
        else:
            high, exponent = exponent, exponent - stride
        stride *= 2
        if not low < exponent < high:
            exponent = (low + high) // 2
    return 0 if high == limit or low == -limit else high


def _weights_and_values(X: Array, W: Array, v: Array) -> tuple[Array, Array]:
    """What the misfit and its Jacobian are made of. Each is sequences x tokens x heads."""
    heads, dim = v.shape
    asked = (X[..., -1, :] @ W.reshape(-1, dim).T).reshape(*X.shape[:-2], heads, dim)
    scores = X @ asked.swapaxes(-1, -2)
    weights = numpy.exp(scores - scores.max(axis=-2, keepdims=True))
    return weights / weights.sum(axis=-2, keepdims=True), X @ v.T


def _search(
    X: Array, answers: Array, most: int, noise: float, random: numpy.random.Generator
) -> _Heads:
    """The fewest heads that were found to fit to within the noise, or else the best fit."""
    dim = X.shape[-1]

    def filled(heads: _Heads) -> _Heads:
        new = most - len(heads.v)
        W = numpy.concatenate([heads.W, random.standard_normal((new, dim, dim)) / (4 * dim)])
        v = numpy.concatenate([heads.v, random.standard_normal((new, dim)) / (16 * dim)])
        return _descend(X, answers, W, v, noise)

    nothing = _Heads(numpy.zeros((0, dim, dim)), numpy.zeros((0, dim)))
    heads, best = nothing, nothing
    for number in range(_ROUNDS):
        heads = filled(nothing if number % 4 == 0 else heads)
        # A spare head slows the descent, and is not determined by the answers.
        while len(heads.v) > 1:
            fewer = _without_weakest(X, answers, heads)
            if heads.misfit <= noise and fewer.misfit > noise**0.25:
                return heads
            fewer = _descend(X, answers, fewer.W, fewer.v, noise)
            if fewer.misfit > max(noise, 1.01 * heads.misfit):
                break
            heads = fewer
        best = min(best, heads, key=lambda each: each.misfit)
        if best.misfit <= noise:
            break
        if len(heads.v) == most:
            heads = fewer if most > 1 else nothing
    return best


def _without_weakest(X: Array, answers: Array, heads: _Heads) -> _Heads:
    """Without the head that the others' v can best make up for."""
    averages = _weights_and_values(X, heads.W, heads.v)[0].swapaxes(1, 2) @ X

    def without(head: int) -> _Heads:
        columns = numpy.delete(averages, head, axis=1).reshape(len(X), -1)
        v = numpy.linalg.lstsq(columns, answers, rcond=1e-9)[0]
        misfit = float(numpy.sqrt(numpy.mean((columns @ v - answers) ** 2)))
        return _Heads(numpy.delete(heads.W, head, axis=0), v.reshape(-1, X.shape[-1]), misfit)

    return min(map(without, range(len(heads.v))), key=lambda each: each.misfit)


def _descend(X: Array, answers: Array, W: Array, v: Array, noise: float) -> _Heads:
    """Levenberg-Marquardt, until the misfit stops falling."""

    def misfit_of(W: Array, v: Array) -> float:
        weights, values = _weights_and_values(X, W, v)
        return float(numpy.sqrt(numpy.mean(((weights * values).sum(axis=(1, 2)) - answers) ** 2)))

    damping, misfits = 0.1, [misfit_of(W, v)]
    while len(misfits) < _MOST_STEPS:
        weights, values = _weights_and_values(X, W, v)
        outputs = (weights * values).sum(axis=1, keepdims=True)
        by_v = weights.swapaxes(1, 2) @ X
        by_W = ((weights * (values - outputs)).swapaxes(1, 2) @ X)[..., None] * X[:, None, -1:]
        jacobian = numpy.hstack([by_W.reshape(len(X), -1), by_v.reshape(len(X), -1)])
        gram, slope = jacobian.T @ jacobian, jacobian.T @ (answers - outputs.sum(axis=(1, 2)))
        ridge = numpy.trace(gram) / len(gram) * numpy.eye(len(gram))
        while True:
            step = numpy.linalg.solve(gram + damping * ridge, slope)
            moved = W + step[: W.size].reshape(W.shape), v + step[W.size :].reshape(v.shape)
            if (misfit := misfit_of(*moved)) < misfits[-1]:
                break
            if (damping := 8 * damping) > 1e4:
                return _Heads(W, v, misfits[-1])
        (W, v), damping = moved, max(damping / 4, 1e-15)
        misfits.append(misfit)
        settled = misfit <= noise and misfit > 0.9 * misfits[-2]
        if settled or (len(misfits) > 10 and misfit > 0.99 * misfits[-9]):
            break
    return _Heads(W, v, misfits[-1])
