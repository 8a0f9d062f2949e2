"""How far sound code may stray. docs/error-bounds.md derives each term, under the same letters."""

from typing import NamedTuple

import numpy as np

from symattn.audits.precision import Array, Precision
from symattn.audits.task import Case, Task, largest

# The scores here are float64 numbers, so their own rounding counts as well.
_OWN_UNIT = 2.0**-53
# Far past any useful bound, and far from overflow.
_LARGEST_EXPONENT = 200.0


class Estimate(NamedTuple):
    """Some rows of the answer in float64. `value` only picks the rows to work out exactly."""

    value: Array
    bound: Array
    scale: Array  # the size whose ulp measures an error
    size: Array  # of each row's largest score or entry


class _Weights(NamedTuple):
    """The softmax of each row. Those of `drift` and after have one column."""

    log: Array
    delta: Array  # how far each log weight may move against the top key's
    moved: Array  # how far each weight may move, before the last division
    drift: Array  # how far those moves take the log of the total
    rho: Array  # how far adding up takes it
    one_step: Array  # how far any one addition does
    top: Array
    log_total: Array


def attention(task: Task, case: Case, rows: Array) -> Estimate:
    precision, Q, K, V = task.precision, case["Q"][rows], case["K"], case["V"]
    u, seen, root = precision.unit, task.visible(case, rows), np.sqrt(K.shape[1])
    in_Q, in_K = (Q != 0) * 1.0, (K != 0) * 1.0
    terms, sizes = in_Q @ in_K.T, abs(Q) @ abs(K).T / root
    score_errors = (terms + 3) * (u + _OWN_UNIT) * sizes
    score_errors += precision.underflow * (in_Q @ abs(K).T + abs(Q) @ in_K.T + terms)
    weights = _weights(np.where(seen, Q @ K.T / root, -np.inf), score_errors, precision)
    p = np.exp(weights.log)
    y = p @ V
    # From here on the axes are row, key and column.
    values = seen[:, :, None] * abs(V)
    shares = (p + weights.moved)[:, :, None] * values
    mass = shares.sum(axis=1)
    adding = np.minimum(3 * u * mass[:, None], _light_cost(len(K), u) * shares).sum(axis=1)
    # A running mean, y += w (v - y), subtracts one value from another however light they are.
    blends = task.running_means & (seen.sum(axis=1, keepdims=True) > 1)
    blending = np.where(blends, (6 * u + np.expm1(weights.one_step)) * values.max(axis=1), 0)
    bound = (
        (weights.moved[:, :, None] * abs(V - y[:, None])).sum(axis=1)
        + mass * np.expm1(weights.rho + _last_steps(precision))
        + adding * np.exp(weights.rho)
        + blending
        + precision.underflow * (values.sum(axis=1) + 2 * len(K))
    )
    return Estimate(y, bound, p @ abs(V), np.where(seen, sizes, 0).max(axis=1))


def softmax(task: Task, case: Case, rows: Array) -> Estimate:
    weights = _weights_of(case["x"], task.precision)
    p = np.exp(weights.log)
    dividing = (p + weights.moved) * np.expm1(weights.rho + _last_steps(task.precision))
    return Estimate(p, weights.moved + dividing + 2 * task.precision.underflow, p, _size(case))


def log_softmax(task: Task, case: Case, rows: Array) -> Estimate:
    weights = _weights_of(case["x"], task.precision)
    sizes = np.where(weights.log > -np.inf, -weights.log, 0)
    bound = weights.delta + _log_error(weights, task.precision) + 2 * task.precision.unit * sizes
    return Estimate(weights.log, bound, np.maximum(sizes, 1), _size(case))


def logsumexp(task: Task, case: Case, rows: Array) -> Estimate:
    weights = _weights_of(case["x"], task.precision)
    y = weights.top + weights.log_total
    return Estimate(y, _log_error(weights, task.precision), np.maximum(abs(y), 1), _size(case))


def layernorm(task: Task, case: Case, rows: Array) -> Estimate:
    x, n, u = case["x"], len(case["x"]), task.precision.unit
    shifted = x - x[0]
    d = shifted - shifted.mean()
    sigma = np.sqrt(np.mean(d * d))
    summed = max(abs(x).mean(), abs(shifted).mean())
    M = (n + 1) * u * summed + 2 * u * sigma + n * task.precision.underflow
    # Welford's method is first order in M. The last term is for one pass over x - x[0].
    E = 2.25 * M * sigma + M * M + 3 * (n + 1) * u * d[0] ** 2
    y, bound = _normalised(task, d, M + 2 * u * abs(x.mean()), E)
    return Estimate(y, bound, np.maximum(abs(y), np.sqrt(np.mean(y * y))), _size(case))


def rmsnorm(task: Task, case: Case, rows: Array) -> Estimate:
    y, bound = _normalised(task, case["x"], 0, 0)
    return Estimate(y, bound, abs(y), _size(case))


def _normalised(task: Task, d: Array, d_error: float, E: float) -> tuple[Array, Array]:
    """d / sqrt(mean(d^2) + eps), and its bound if d and that mean have these errors."""
    precision, n, u = task.precision, len(d), task.precision.unit
    variance = np.mean(d * d)
    total, lost = variance + task.eps, (n + 3) * precision.underflow
    y = d[None] / np.sqrt(total)
    down, up = (min(E, variance) + lost) / total, (E + lost) / total
    if down >= 1:
        return y, np.full_like(y, np.inf)
    L = np.log1p((n + 6) * u) / 2 + precision.function_error + 4 * u
    grown, shrunk = np.expm1(L - np.log1p(-down) / 2), -np.expm1(-L - np.log1p(up) / 2)
    shift = (d_error + precision.underflow) / np.sqrt(total) * (1 + grown)
    return y, abs(y) * max(grown, shrunk) + shift + 2 * precision.underflow


def _weights_of(x: Array, precision: Precision) -> _Weights:
    return _weights(x[None], 2 * precision.unit * abs(x[None]), precision)


def _weights(scores: Array, score_errors: Array, precision: Precision) -> _Weights:
    u, n, seen = precision.unit, scores.shape[1], scores > -np.inf
    top = scores.max(axis=1, keepdims=True)
    is_top = np.arange(n) == scores.argmax(axis=1)[:, None]
    gaps = scores - top
    log_total = np.log1p(np.where(is_top, 0, np.exp(gaps)).sum(axis=1, keepdims=True))
    log = gaps - log_total
    # An online softmax rescales a weight each time that the running maximum rises.
    rescaling = (_levels_above(scores) + 1) * (precision.function_error + u)
    own = np.where(seen, score_errors - 6 * u * gaps + rescaling, 0)
    delta = np.where(seen & ~is_top, own + own[is_top][:, None], 0)

    p = np.exp(log)
    g = -np.exp(np.minimum(log + delta, _LARGEST_EXPONENT)) * np.expm1(-delta)
    G = g.sum(axis=1, keepdims=True)
    moved = np.minimum(g * (1 - p + (G - g)) + p * (G - g), 1)
    drift = np.where(G < 1e50, np.log1p(G), delta.max(axis=1, keepdims=True))

    # The total may be kept as its logarithm, which each step rounds at the size of the scores.
    step = precision.function_error + u * (2 + abs(top) + np.log(n))
    largest = np.exp(np.minimum(gaps + delta, 0))
    costs = np.where(is_top, 0, np.minimum(step, _light_cost(n, u) * largest))
    rho = costs.sum(axis=1, keepdims=True) + n * precision.underflow
    rho = np.minimum(rho, 1 + np.log(n))
    one_step = np.minimum(step + u * abs(top), 2 * rho)
    return _Weights(log, delta, moved, drift, rho, one_step, top, log_total)


def _levels_above(scores: Array) -> Array:
    """For each score, how many different ones in its row are higher."""
    order = np.argsort(-scores, axis=1)
    falling = np.take_along_axis(scores, order, axis=1)
    levels = np.zeros(scores.shape)
    np.put_along_axis(levels, order[:, 1:], (falling[:, 1:] < falling[:, :-1]).cumsum(1), axis=1)
    return levels


def _light_cost(n: int, u: float) -> float:
    """An addition errs by no more than its smaller operand, so a term costs this many of itself."""
    return 2 + 2 * n * u


def _last_steps(precision: Precision) -> float:
    return 3 * precision.unit + 4 * precision.library_unit


def _log_error(weights: _Weights, precision: Precision) -> Array:
    logging = (precision.function_error + 3 * precision.unit) * weights.log_total
    adding_back = 4 * precision.unit * abs(weights.top)
    error: Array = weights.drift + weights.rho + logging + adding_back + _last_steps(precision)
    return error


def _size(case: Case) -> Array:
    return np.array([largest(case["x"])])
