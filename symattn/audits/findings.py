"""A shrunk failure, as its reader gets it."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from symattn.audits.bench import Bench, OutOfCalls
from symattn.audits.calling import Subject
from symattn.audits.hints import hint
from symattn.audits.judging import Judgement, estimate, exact_row
from symattn.audits.kinds import KINDS
from symattn.audits.precision import Array
from symattn.audits.repeating import pytest_source
from symattn.audits.task import Task, length, row_count

_MOST_EXACT_SCORES = 2**16


@dataclass(frozen=True)
class Finding:
    kind: str  # error, non-finite, masked-key, crash, hang or wrong-shape
    message: str
    suggests: str
    input: dict[str, Any] = field(repr=False)
    expected: Any = field(repr=False)
    got: Any = field(repr=False)  # None if there is no answer
    index: tuple[int, ...] | None = field(repr=False)  # of the entry at fault
    bound: float | None = field(repr=False)  # on that entry's error
    test: str = field(repr=False)


def describe(bench: Bench, subject: Subject, failure: Judgement) -> Finding:
    task, answer = bench.task, failure.answer
    kind = "masked-key" if answer is not None and _leaks(bench, failure) else failure.fault
    shape = KINDS[task.kind].shape(failure.case)
    index = failure.place[2 - len(shape) :]
    return Finding(
        kind,
        failure.message or _message(task, failure, index),
        hint(task, failure, kind),
        {name: array.tolist() for name, array in failure.case.items()},
        _expected(task, failure).reshape(shape).tolist(),
        None if answer is None else answer.reshape(shape).tolist(),
        None if answer is None else index,
        None if answer is None else failure.bound,
        pytest_source(task, subject, failure, kind),
    )


def _leaks(bench: Bench, failure: Judgement) -> bool:
    """Whether the wrong entry changes with keys that its row does not see."""
    case, (row, column) = failure.case, failure.place
    hidden = ~bench.task.visible(case, np.array([row]))[0]
    if "x" in case:
        one_each = not KINDS[bench.task.kind].one_number
        return bool(one_each and hidden[column] and failure.fault == "error")
    if not hidden.any():
        return False
    top = case["K"][~hidden][(case["K"][~hidden] @ case["Q"][row]).argmax()]
    changes = {"V": np.where(case["V"] == 0, 1.0, 0.0), "K": top}
    with suppress(OutOfCalls):
        for name, other in changes.items():
            answer = bench.call(case | {name: np.where(hidden[:, None], other, case[name])}).answer
            if answer is not None:
                got = float(answer[row, column])
                if np.isfinite(got) != np.isfinite(failure.got):
                    return True
                if abs(got - failure.got) > failure.bound:
                    return True
    return False


def _message(task: Task, failure: Judgement, index: tuple[int, ...]) -> str:
    entry = f"entry {list(index)}" if index else "the answer"
    error = abs(failure.got - failure.expected)
    digits = 6
    while digits < 17 and error < abs(failure.expected) * 10.0 ** (2 - digits):
        digits += 1
    sentence = f"{entry} is {failure.got:.{digits}g}, and should be {failure.expected:.{digits}g}"
    if not np.isfinite(error):
        return sentence
    ulps = f"{in_ulps(error / failure.ulp)}, where sound code stays within"
    return f"{sentence}: off by {ulps} {in_ulps(failure.bound / failure.ulp)}"


def in_ulps(ulps: float) -> str:
    return f"{ulps:,.0f} ulps" if 100 <= ulps < 1e6 else f"{ulps:.2g} ulps"


def _expected(task: Task, failure: Judgement) -> Array:
    """nan in a row that sees no key. Of a very large answer, only the row at fault is exact."""
    case = failure.case
    rows = np.flatnonzero(~task.blind_rows(case))
    if len(rows) * length(case) <= _MOST_EXACT_SCORES or "x" in case:
        values, _, _, sizes = estimate(task, case, rows)
        exact = dict(zip(rows.tolist(), sizes.tolist(), strict=True))
    else:
        values = np.concatenate([_plain(task, failure, part) for part in np.array_split(rows, 64)])
        exact = {failure.place[0]: failure.size}
    expected = np.full((row_count(case), values.shape[1]), np.nan)
    expected[rows] = values
    for row, size in exact.items():
        expected[row] = [float(ball) for ball in exact_row(task, case, row, size)]
    return expected


def _plain(task: Task, failure: Judgement, rows: Array) -> Array:
    """Attention in float64, without the cost of its bound."""
    Q, K, V = (failure.case[name] for name in "QKV")
    scores = np.where(task.visible(failure.case, rows), Q[rows] @ K.T / K.shape[1] ** 0.5, -np.inf)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    answer: Array = weights @ V / weights.sum(axis=1, keepdims=True)
    return answer
