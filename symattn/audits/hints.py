"""One sentence on what a shrunk failure suggests. These are guesses, and decide nothing."""

from collections.abc import Iterator
from dataclasses import replace
from math import log, log2, sqrt

import numpy as np

from symattn.audits.judging import Judgement, estimate
from symattn.audits.kinds import KINDS
from symattn.audits.precision import Array
from symattn.audits.task import Case, Task, largest, length, row_count

_SHORT = 8  # a failure that shrinks no further than this has to do with its length
_NARROWER = (("bfloat16", 8), ("float16", 11), ("float32", 24))


def hint(task: Task, failure: Judgement, kind: str) -> str:
    with np.errstate(all="ignore"):
        if failure.answer is None:
            return _of_no_answer(failure)
        guesses = _of_norms if KINDS[task.kind].takes == "features" else _of_scores
        return next(guesses(task, failure, kind), None) or _of_accuracy(task, failure)


def _of_no_answer(failure: Judgement) -> str:
    n = length(failure.case)
    if failure.fault == "hang":
        return "A loop may never end on this input; if the function is only slow, raise --timeout."
    if failure.fault == "wrong-shape":
        return "An axis may be squeezed, padded or left out, or more returned than the answer."
    if any((array == -np.inf).any() for array in failure.case.values()):
        return "The code may not expect a score of -inf."
    if n > _SHORT:
        return f"It took a length of {n:,}, so a block size or a buffer may not allow for it."
    return "The code may assume sizes or values that this input lacks."


def _of_scores(task: Task, failure: Judgement, kind: str) -> Iterator[str]:
    case, (row, _), n = failure.case, failure.place, length(failure.case)
    seen = task.visible(case, np.array([row]))[0]
    every = case["x"] if "x" in case else case["K"] @ case["Q"][row] / sqrt(case["K"].shape[1])
    scores, broken = every[seen], failure.fault == "non-finite"
    top, gap = scores.max(), np.ptp(scores)
    if kind == "masked-key":
        if broken:
            yield "A hidden key may enter the maximum or exp before the mask is applied."
        if largest(every) > 50:
            yield "The mask may be a finite number that scores can outweigh, where -inf is needed."
        yield "A hidden key gets weight: the mask may be shifted, skipped or applied too late."
    if broken and not seen.all():
        yield "A block of hidden keys may give -inf - (-inf), or 0 * inf."
    if not broken:
        for sentence, other in _other_functions(case):
            if _explains(task, other, failure):
                yield sentence
    if n > _SHORT:
        if np.sum(scores > top - 5) == 1 and _is_the_top_alone(failure, seen, scores):
            yield f"Light keys may be dropped, which shows when there are {n:,} of them."
        if top > np.max(scores[: n // 2 + 1], initial=-np.inf):
            yield f"It took {n:,} keys and a late maximum: a block may be lost or not rescaled."
        yield f"It took {n:,} keys: a block may be lost, padded or merged wrongly, or a sum stall."
    if row_count(case) > _SHORT:
        yield f"It took {row_count(case):,} queries: the last block of them may be lost."
    if row_count(case) > 1 and task.mask != "causal" and len(np.unique(case["Q"], axis=0)) > 1:
        yield "It took several queries: rows may share one maximum or one sum."
    if "V" in case and (case["K"].shape[1] > _SHORT or case["V"].shape[1] > _SHORT):
        yield "It took wide keys or values: the last block of features may be lost."
    if "V" in case and max(largest(case[name]) for name in "QKV") > 65_504 > largest(every):
        yield "The inputs may pass through float16, which cannot hold them."
    overflows = min(log(task.precision.limit), 80)
    if top > overflows and broken:
        yield "exp may overflow: subtract each row's own maximum first."
    if abs(top) >= 20 and gap and not broken and (top > 0 or failure.severity > 0.2):
        yield "Scores far from 0 may be clipped, capped, left unshifted or rounded coarsely."
    if top < -8 and gap < -top:
        yield "All scores are low: the maximum may start at 0 or be skipped, or padding may count."
    if broken and gap > 10:
        yield "A weight may vanish before its log is taken, or the shift may not be the maximum."
    if top > 10 and gap:
        yield "Large scores may be clipped, capped or rounded to a narrower type."
    if gap >= 5 and (abs(failure.got - failure.expected) > abs(failure.expected) / 2):
        yield "Light keys may be dropped or given a floor, or a small constant added."
    if len(scores) > 1 and np.sum(scores == top) > 1 and failure.severity > 0.1:
        yield "Keys that tie for the maximum may be counted once, or a key lost."


def _is_the_top_alone(failure: Judgement, seen: Array, scores: Array) -> bool:
    """Whether the answer is the top key's value, though most other values differ from that."""
    if "V" not in failure.case:
        return False
    values = failure.case["V"][seen, failure.place[1]]
    return bool(failure.got == values[scores.argmax()] and np.mean(values != failure.got) > 0.5)


def _other_functions(case: Case) -> Iterator[tuple[str, Case]]:
    """Inputs whose true answer a familiar slip would give."""
    name = "x" if "x" in case else "Q"
    if name == "Q":
        r, e = case["K"].shape[1], case["V"].shape[1]
        yield "The scale 1/sqrt(r) may be missing.", case | {"Q": case["Q"] * sqrt(r)}
        yield "The scale may be 1/r, not 1/sqrt(r).", case | {"Q": case["Q"] / sqrt(r)}
        yield "The scale may use the width of V.", case | {"Q": case["Q"] * sqrt(r / e)}
    yield "exp2 may be used without the factor log2(e).", case | {name: case[name] * log(2)}


def _explains(task: Task, other: Case, failure: Judgement) -> bool:
    row, column = failure.place
    value = estimate(task, other, np.array([row])).value[0, column]
    return bool(abs(value - failure.got) < abs(failure.expected - failure.got) / 50)


def _of_norms(task: Task, failure: Judgement, kind: str) -> Iterator[str]:
    x, n = failure.case["x"], length(failure.case)
    d: Array = x - x.mean() if task.kind == "layernorm" else x
    variance, entry = np.mean(d * d), d[failure.place[1]]
    cancels = n > 1 and largest(x) > 1 and (variance > 0 or failure.fault == "non-finite")
    if task.kind == "layernorm" and abs(x.mean()) > 8 * sqrt(variance) and cancels:
        yield "A large mean hides the spread: the variance may be E[x²] - E[x]², which cancels."
    if n > _SHORT:
        yield f"It took {n:,} entries: a block may be lost or padded, or a sum may overflow."
    if largest(x) > 100 and (failure.got == 0 or failure.fault == "non-finite"):
        yield "The squares may overflow: work them out in float32."
    if failure.fault == "non-finite":
        yield "eps may be missing, too small for the type, or added after the root."
        return

    def gives(root: float) -> bool:
        return bool(abs(entry / root - failure.got) < abs(failure.expected - failure.got) / 20)

    if n > 1 and gives(sqrt(variance * n / (n - 1) + task.eps)):
        yield "The variance may be divided by n - 1, not by n."
    if gives(sqrt(variance * n + task.eps)):
        yield "The squares may be summed but not divided by n."
    if variance < 100 * task.eps and (gives(sqrt(variance) + task.eps) or gives(sqrt(variance))):
        yield "eps may be added after the root, or be missing or far smaller than --eps."
    other = "rmsnorm" if task.kind == "layernorm" else "layernorm"
    if _explains(replace(task, kind=other), failure.case, failure):
        yield f"The answer is that of {other}."
    eps = (entry / failure.got) ** 2 - variance if failure.got else 0
    if eps > 0 and variance < 100 * max(eps, task.eps) and eps < 0.02:
        yield f"The answer fits eps = {eps:.1g}; if that is meant, give it as --eps."


def _of_accuracy(task: Task, failure: Judgement) -> str:
    if failure.fault == "non-finite":
        return "Some step may overflow, or divide 0 by 0."
    relative = abs(failure.got - failure.expected) / max(abs(failure.expected), abs(failure.got))
    if relative > 2.0**-5 or not np.isfinite(relative):
        return "The formula itself may differ: the error is far beyond rounding."
    narrower = [
        name
        for name, bits in _NARROWER
        if bits < task.precision.bits and -4 < log2(relative) + bits < 1
    ]
    culprit = f"a step in {narrower[-1]}" if narrower else "an inexact step"
    return (
        f"The relative error is {relative:.1g}: look for {culprit}, a fast exp or a small constant."
    )
