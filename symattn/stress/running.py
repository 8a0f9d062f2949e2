"""Run one trial, and measure the result against the exact target."""

import shlex
from dataclasses import asdict, replace
from typing import Any

from flint import fmpq

from symattn.errors import InputError, Undecided
from symattn.learners.api import learn
from symattn.learners.core.promises import flag
from symattn.learners.core.result import Result
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.bounds import LEAST_NORM_BOUND, noise_tolerance
from symattn.models.equivalence.canonical import same_function
from symattn.models.equivalence.head_errors import head_errors
from symattn.models.multi_head import MultiHead
from symattn.numbers.matrices import squared_norm
from symattn.numbers.rationals import ONE, round_up, scientific, sqrt_above, to_rational
from symattn.oracles.api import oracle
from symattn.stress.families import RANKED_METHODS, make_target, parts_of
from symattn.stress.trials import Trial

_LEAST_BITS, MOST_BITS = 8, 100_000
# Rounding can be lucky, so this many precisions in a row must fail below the least one.
_FAILURES_BELOW = 3

Row = dict[str, Any]

MEASURES = (
    "status",
    "finding",
    "queries",
    "check_queries",
    "bits",
    "least_bits",
    "tau",
    "score_size",
    "error",
    "error_bound",
    "theorem_bound",
    "relative_error",
    "v_error",
    "v_error_bound",
    "reason",
)


def blank_row(trial: Trial, status: str, reason: str) -> Row:
    settings = {"id": trial.id, **asdict(trial), "find_bits": trial.oracle is None}
    return settings | dict.fromkeys(MEASURES) | {"status": status, "reason": reason or None}


def run_trial(trial: Trial) -> Row:
    try:
        target = make_target(trial)
    except InputError as error:
        return blank_row(trial, "refused", str(error))
    return _find_bits(trial, target) if trial.oracle is None else measure(trial, target)


def measure(trial: Trial, target: Model) -> Row:
    promises = _promises(trial, target)
    sizes: Any = {name: promises.get(name) for name in ("epsilon", "norm_bound", "margin")}
    try:
        source = oracle(
            target, str(trial.oracle), noise_pattern=trial.noise_pattern, seed=trial.seed, **sizes
        )
        unscaled = trial.probes == "unscaled"
        result = learn(source, trial.method, seed=trial.seed, unscaled=unscaled, **promises)
    except (InputError, Undecided) as error:
        return blank_row(trial, "refused", str(error))
    answers = source.answers
    tau = answers.error.absolute if answers.error and answers.bits is None else None
    row = blank_row(trial, result.status, result.reason) | {
        "finding": _finding(result, target, floats=answers.kind == "float"),
        "queries": result.queries,
        "check_queries": result.check_queries,
        "bits": answers.bits,
        "tau": _decimal(tau),
        "score_size": _decimal(max(abs(x) for W, _ in parts_of(target) for r in W for x in r)),
        "error_bound": _decimal(result.error_bound),
        "v_error_bound": _decimal(result.v_error_bound),
    }
    if trial.method == "noisy" and tau is not None:
        row["theorem_bound"] = _decimal(_theorem_bound(target.dim, tau, promises))
    if result.model is not None and (
        apart := head_errors(result.model, target, result.v_up_to_scale)
    ):
        row["error"] = _decimal(sqrt_above(apart.W))
        row["v_error"] = None if apart.v is None else _decimal(sqrt_above(apart.v))
        if apart.target_W:
            row["relative_error"] = _decimal(sqrt_above(apart.W / apart.target_W))
    return row


def repeat_command(trial: Trial, target: Model, path: str) -> str:
    """The `symattn learn` that does what `measure` does, for a target saved at the path."""
    words = ["symattn", "learn", f"./{path}" if path.startswith("-") else path]
    words += ["--method", trial.method, "--oracle", str(trial.oracle), "--seed", str(trial.seed)]
    for name, value in {**_promises(trial, target), "noise_pattern": trial.noise_pattern}.items():
        words += [] if value is None else [flag(name), str(value)]
    return shlex.join(words + ["--unscaled"] * (trial.probes == "unscaled"))


def _promises(trial: Trial, target: Model) -> dict[str, Any]:
    """Those that differ from the loose ones which `learn` works out."""
    promises: dict[str, Any] = {} if trial.epsilon is None else {"epsilon": trial.epsilon}
    if trial.method == "noisy" and isinstance(target, Attention):
        # Tight promises, so that the gap to the theorem's bound is the theorem's own.
        norm = round_up(sqrt_above(squared_norm(target.score_matrix)))
        promises["norm_bound"] = max(LEAST_NORM_BOUND, norm)
        promises["margin"] = min((abs(x) for x in target.value_vector if x), default=ONE)
    lower_rank = trial.family == "nearly-low-rank" and trial.method in RANKED_METHODS
    if lower_rank and trial.oracle == "exact":
        # A false promise, which exact answers must expose.
        promises["rank"] = trial.rank
    return promises


def _theorem_bound(dim: int, tau: fmpq, promises: dict[str, Any]) -> fmpq | None:
    """The least eps_W for which thm-6.1 allows this tau."""
    B, margin = promises["norm_bound"], promises["margin"]
    if tau > margin / 4:
        return None
    # For so small an epsilon the tolerance is proportional to it.
    small = min(ONE, margin)
    return tau * small / noise_tolerance(dim, B, margin, small)


def _finding(result: Result, target: Model, floats: bool) -> str | None:
    if result.status in ("exact", "bounded") and not result.matches_target:
        return "wrong exact" if result.status == "exact" else "broken bound"
    # In floats, that status says only that v is too small for the type.
    if result.status == "unidentifiable" and not floats:
        return None if same_function(target, MultiHead([], target.dim)) else "wrong unidentifiable"
    return None


def _decimal(number: Any) -> str | None:
    """Three digits, rounded up. Text, because errors run far below the smallest float."""
    if number is None:
        return None
    return scientific(to_rational(number)) if number else "0"


def _find_bits(trial: Trial, target: Model) -> Row:
    """The row of the least precision that gives `exact`, of a finding, or of the most precision."""
    rows: dict[int, Row] = {}

    def settles(bits: int) -> bool:
        if bits not in rows:
            rows[bits] = measure(replace(trial, oracle=f"bits:{bits}"), target)
        return rows[bits]["status"] == "exact" or bool(rows[bits]["finding"])

    low, high = _LEAST_BITS - 1, _LEAST_BITS
    while not settles(high) and high < MOST_BITS:
        low, high = high, min(2 * high, MOST_BITS)
    if settles(high):
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if settles(middle) else (middle, high)
        while lower := list(filter(settles, range(max(_LEAST_BITS, high - _FAILURES_BELOW), high))):
            high = lower[0]
    row = next((row for row in rows.values() if row["finding"]), rows[high])
    found = row["status"] == "exact" and not row["finding"]
    return row | {"id": trial.id, "find_bits": True, "least_bits": high if found else None}
