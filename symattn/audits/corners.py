"""Inputs that have no one right answer. What the function gives is told, and is no finding."""

from collections.abc import Iterator

import numpy as np

from symattn.audits.bench import Bench
from symattn.audits.calling import Reply
from symattn.audits.judging import Judgement
from symattn.audits.kinds import KINDS
from symattn.audits.task import Case


def with_no_key(bench: Bench) -> tuple[str, Judgement] | None:
    """What a row that sees no key gives, and the judgement of the rows beside it."""
    if KINDS[bench.task.kind].takes == "scores":
        case = {"x": np.full(2, -np.inf)}
    elif bench.task.mask == "boolean":
        case = _tokens(np.ones((2, 1)), np.zeros((2, 1)), np.array([[1.0], [3.0]]))
        case["mask"] = np.array([[False, False], [True, False]])
    else:
        return None
    reply = bench.call(case)
    if reply.answer is None:
        return reply.message, Judgement(case)
    got = float(reply.answer[0, 0])
    told = "the mean of the values" if "V" in case and got == 2 else f"{got:g}"
    return f"it gives {told}", bench.judged(case, reply)


def near_overflow(bench: Bench) -> Iterator[str]:
    """float16 is narrow enough for real inputs to overflow a step that sound code may take."""
    task = bench.task
    if KINDS[task.kind].takes != "tokens" or task.precision.name != "float16":
        return
    wide, flat = np.full((8, 64), 40.0), np.zeros((8, 1))
    probes = {
        "scores of 12,800 at r = 64, where Q K^T overflows before it is scaled": _tokens(
            wide, wide, flat + 1
        ),
        "8 values of 10,000, whose sum overflows before it is divided": _tokens(
            flat, flat, flat + 10_000
        ),
    }
    for description, case in probes.items():
        if task.mask == "boolean":
            case["mask"] = np.ones((8, 8), dtype=bool)
        if _overflowed(bench.call(case)):
            yield f"the answer is not finite for {description}; float32 inside would avoid that"


def _tokens(*arrays: np.ndarray) -> Case:
    return dict(zip("QKV", arrays, strict=True))


def _overflowed(reply: Reply) -> bool:
    return reply.answer is not None and not np.isfinite(reply.answer).all()
