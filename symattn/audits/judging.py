"""Set an answer beside the truth. float64 finds the suspects, and only balls accuse one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from flint import arb

from symattn.audits.bounds import Estimate
from symattn.audits.exact import working_bits
from symattn.audits.kinds import KINDS
from symattn.audits.precision import Array
from symattn.audits.task import Case, Task, landmarks, largest, length, row_count
from symattn.numbers.precision import working_precision

_MOST_SCORES = 2**17  # beyond these, some of an answer's rows stand for the rest
_CHUNK = 2**19  # numbers in the largest array of one estimate
_HUGE = 1e300  # stands for any larger ratio
# An error is plain to see when it is this many bounds, and this much of the values or of 1.
_PLAIN_SHARE, _PLAIN_ERROR = 16, 0.1


@dataclass(frozen=True)
class Judgement:
    """What one call showed. `place` and the fields up to `share` are of its worst entry."""

    case: Case
    fault: str = ""  # the kind of finding, if this is one
    message: str = ""  # if there is no answer
    answer: Array | None = None
    place: tuple[int, int] = (0, 0)
    expected: float = 0.0
    got: float = 0.0
    bound: float = 0.0
    ulp: float = 0.0
    share: float = 0.0  # error over bound
    severity: float = 0.0  # of a finding: up to 1, which is plain to see
    size: float = 0.0  # of the largest score in the worst row
    ulps: float | None = None  # the worst finite error, if it was worked out exactly
    fatal: bool = False


def judge(
    task: Task, case: Case, answer: Array, is_record: Callable[[float, float], bool]
) -> Judgement:
    """`is_record(ulps, size)` says whether an error within the bound is worth working out."""
    rows = _rows_to_check(task, case, answer)
    if not len(rows):
        return Judgement(case, answer=answer)
    with np.errstate(all="ignore"):
        value, bound, scale, sizes = estimate(task, case, rows)
        got, limit = answer[rows], task.precision.limit
        # Code may write the least float for -inf.
        errors = np.where((value == -np.inf) & (got <= -limit), 0, abs(got - value))
        must_be_finite = (abs(value) + bound <= 4 * limit) | (value == -np.inf)
        broken = ~np.isfinite(got) & (errors != 0) & must_be_finite
        errors[~np.isfinite(got)] = 0
        # Where no digit is assured, a sound answer can be any multiple of the true one.
        scale = np.fmax(scale, np.minimum(abs(got), np.where(bound < np.inf, bound, 0)))
        ulp = np.maximum(task.precision.ulp(scale), task.precision.underflow)

        i, j = _worst(broken if broken.any() else _ratio(errors, bound))
        finite_ulps = _ratio(np.where(value == -np.inf, 0, errors), ulp)
        k, _ = _worst(finite_ulps)
        # In float64 the estimate is no better than the answer, so it cannot clear one.
        coarse = task.precision.bits > 24 and length(case) <= 256
        wanted = coarse or is_record(float(finite_ulps.max()), float(sizes[i]))
        suspect = broken.any() or errors[i, j] > bound[i, j] / 2
        exact_rows = ([i] if suspect or coarse else []) + ([k] if wanted else [])
        for row in set(exact_rows):
            value[row], errors[row] = _exact_errors(task, case, rows[row], got[row], sizes[row])
        ulps = _ratio(np.where(value == -np.inf, 0, errors), ulp)[exact_rows]
        if not broken.any():
            j = int(_ratio(errors[i], bound[i]).argmax())
        share = _HUGE if broken.any() else float(_ratio(errors[i, j], bound[i, j]))
    fault, severity = "", 0.0
    if broken.any():
        fault, severity = "non-finite", 1.0
    elif errors[i, j] > bound[i, j] and i in exact_rows:
        fault = "error"
        visible = errors[i, j] / _yardstick(task, case, rows[i], value[i])
        severity = min(1.0, share / _PLAIN_SHARE, float(visible) / _PLAIN_ERROR)
    return Judgement(
        case,
        fault,
        answer=answer,
        place=(int(rows[i]), j),
        expected=float(value[i, j]),
        got=float(got[i, j]),
        bound=float(bound[i, j]),
        ulp=float(ulp[i, j]),
        share=share,
        severity=severity,
        size=float(sizes[i]),
        ulps=float(ulps.max()) if exact_rows else None,
    )


def estimate(task: Task, case: Case, rows: Array) -> Estimate:
    """For rows that see a key. The memory that it takes does not grow with their number."""
    width = length(case) * (case["V"].shape[1] if "V" in case else 1)
    step = max(1, _CHUNK // width)
    chunks = [rows[start : start + step] for start in range(0, len(rows), step)]
    with np.errstate(all="ignore"):
        parts = [KINDS[task.kind].estimate(task, case, chunk) for chunk in chunks]
    return Estimate(*map(np.concatenate, zip(*parts, strict=True)))


def exact_row(task: Task, case: Case, row: int, size: float) -> list[arb]:
    with working_precision(working_bits(size)):
        return KINDS[task.kind].exact(task, case, row)


def _rows_to_check(task: Task, case: Case, answer: Array) -> Array:
    seeing = np.flatnonzero(~task.blind_rows(case))
    if len(seeing) * length(case) <= _MOST_SCORES:
        return seeing
    broken = seeing[~np.isfinite(answer[seeing]).all(axis=1)][:2]
    spaced = np.linspace(0, row_count(case) - 1, 24).astype(int)
    return np.intersect1d(seeing, np.concatenate([landmarks(row_count(case)), broken, spaced]))


def _exact_errors(task: Task, case: Case, row: int, got: Array, size: float) -> tuple[Array, Array]:
    """The row's true entries, and for each finite answer a number that its error is not below."""
    balls = exact_row(task, case, row, size)
    errors = np.zeros(len(balls))
    with working_precision(64):
        for j, (ball, number) in enumerate(zip(balls, got.tolist(), strict=True)):
            if ball.is_finite():
                errors[j] = float((ball - number).abs_lower())
            elif ball < 0 and number > -task.precision.limit:
                errors[j] = np.inf
    return np.array([float(ball) for ball in balls]), np.where(np.isfinite(got), errors, 0)


def _yardstick(task: Task, case: Case, row: int, values: Array) -> float:
    """What a reader would set an error against."""
    if "V" in case:
        values = case["V"][task.visible(case, np.array([row]))[0]]
    return max(1.0, largest(values))


def _ratio(errors: Array, sizes: Array) -> Array:
    """0 where it is undefined."""
    ratio: Array = np.minimum(np.fmax(errors / sizes, 0), _HUGE)
    return ratio


def _worst(numbers: Array) -> tuple[int, int]:
    i, j = divmod(int(numbers.argmax()), numbers.shape[1])
    return i, j
