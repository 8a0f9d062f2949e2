"""An audit's settings, read from flags or keywords."""

from collections.abc import Collection
from dataclasses import astuple, dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from symattn.audits.kinds import KINDS
from symattn.audits.precision import Precision
from symattn.audits.task import MASKS, Task
from symattn.errors import InputError, suggestion
from symattn.files.documents import blaming
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.rationals import (
    positive_rational,
    shorten,
    to_fraction,
    to_rational,
    whole_number,
)

_DEFAULT_CALLS = 2500
_DEFAULT_EPS = 1e-5
_LONGEST_TIMEOUT = Fraction(10**6)
_ALIASES = {
    **{f"{short}{bits}": f"float{bits}" for short in ("f", "fp") for bits in (16, 32, 64)},
    "bf16": "bfloat16",
    "half": "float16",
    "double": "float64",
    "logsoftmax": "log-softmax",
    "layer-norm": "layernorm",
    "rms-norm": "rmsnorm",
    "bool": "boolean",
}


@dataclass(frozen=True)
class Settings:
    task: Task
    seed: int
    budget: int | None  # None is the default, which also goes by the clock
    timeout: float
    max_length: int

    @property
    def calls(self) -> int:
        return self.budget or _DEFAULT_CALLS


def read_task(kind: Any, dtype: Any, mask: Any, eps: Any, torch: bool) -> Task:
    kind, mask = _word(kind, "--kind", KINDS), _word(mask or "none", "--mask", MASKS)
    if isinstance(dtype, type):
        dtype = np.dtype(dtype)
    float_type = FLOAT_TYPES[_word(str(dtype).removeprefix("torch."), "--dtype", FLOAT_TYPES)]
    if mask != "none" and KINDS[kind].takes != "tokens":
        raise InputError(f"--mask is for attention, not {kind}")
    if eps is not None and KINDS[kind].takes != "features":
        raise InputError(f"--eps is for layernorm and rmsnorm, not {kind}")
    return Task(kind, Precision(*astuple(float_type)), mask, _eps(eps), bool(torch))


def read_settings(task: Task, seed: Any, budget: Any, timeout: Any, max_length: Any) -> Settings:
    return Settings(
        task,
        whole_number(seed, "--seed", 0),
        None if budget is None else whole_number(budget, "--budget", 1, 10**9),
        float(min(to_fraction(positive_rational(timeout, "--timeout")), _LONGEST_TIMEOUT)),
        whole_number(max_length, "--max-length", 1, 2**20),
    )


def _word(value: Any, flag: str, known: Collection[str]) -> str:
    word = str(value).strip().lower().replace("_", "-")
    if _ALIASES.get(word, word) not in known:
        raise InputError(f"{flag}: {shorten(word)!r} is unknown; {suggestion(word, known)}")
    return _ALIASES.get(word, word)


def _eps(value: Any) -> float:
    if value is None:
        return _DEFAULT_EPS
    with blaming("--eps"):
        if not to_rational(value):
            return 0.0
    eps = to_fraction(positive_rational(value, "--eps"))
    if eps > 1000:
        raise InputError(f"--eps must be at most 1,000, not {shorten(str(value))}")
    return float(eps)
