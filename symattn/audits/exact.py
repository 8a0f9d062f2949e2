"""The true answers, as balls. Each function gives one row of the answer."""

from collections.abc import Sequence

import numpy as np
from flint import arb, arb_mat

from symattn.audits.precision import Array
from symattn.audits.task import Case, Task

_SPARE_BITS = 160


def working_bits(size: float) -> int:
    """Enough for the difference of two numbers of this size to keep its digits after the point."""
    return _SPARE_BITS + max(0, int(np.frexp(size)[1]))


def attention(task: Task, case: Case, row: int) -> list[arb]:
    seen = task.visible(case, np.array([row]))[0]
    used = case["Q"][row] != 0
    products = _matrix(case["K"][seen][:, used]) * _matrix(case["Q"][row][used][:, None])
    root = arb(len(used)).sqrt()
    weights = [(gap / root).exp() for gap in _below_the_top(products.entries())[1]]
    total = _sum(weights)
    sums = arb_mat(1, len(weights), weights) * _matrix(case["V"][seen])
    return [entry / total for entry in sums.entries()]


def softmax(task: Task, case: Case, row: int) -> list[arb]:
    weights = [gap.exp() for gap in _gaps(case)[1]]
    total = _sum(weights)
    return _spread(case, [weight / total for weight in weights], arb(0))


def log_softmax(task: Task, case: Case, row: int) -> list[arb]:
    gaps = _gaps(case)[1]
    log_total = _sum([gap.exp() for gap in gaps]).log()
    return _spread(case, [gap - log_total for gap in gaps], arb("-inf"))


def logsumexp(task: Task, case: Case, row: int) -> list[arb]:
    top, gaps = _gaps(case)
    return [top + _sum([gap.exp() for gap in gaps]).log()]


def layernorm(task: Task, case: Case, row: int) -> list[arb]:
    x = _balls(case["x"])
    mean = _sum(x) / len(x)
    return _normalised([entry - mean for entry in x], task.eps)


def rmsnorm(task: Task, case: Case, row: int) -> list[arb]:
    return _normalised(_balls(case["x"]), task.eps)


def _normalised(x: list[arb], eps: float) -> list[arb]:
    root = (_sum([entry * entry for entry in x]) / len(x) + arb(eps)).sqrt()
    return [entry / root for entry in x]


def _gaps(case: Case) -> tuple[arb, list[arb]]:
    return _below_the_top(_balls(case["x"][case["x"] > -np.inf]))


def _below_the_top(scores: list[arb]) -> tuple[arb, list[arb]]:
    top = max(score.mid() for score in scores)
    return top, [score - top for score in scores]


def _spread(case: Case, values: list[arb], hidden: arb) -> list[arb]:
    supply = iter(values)
    return [next(supply) if seen else hidden for seen in (case["x"] > -np.inf).tolist()]


def _sum(balls: Sequence[arb]) -> arb:
    return sum(balls, arb(0))


def _balls(numbers: Array) -> list[arb]:
    return [arb(number) for number in numbers.ravel().tolist()]


def _matrix(numbers: Array) -> arb_mat:
    return arb_mat(len(numbers), numbers.shape[1], numbers.ravel().tolist())
