"""Run one trial, and measure the result against the exact target."""

from dataclasses import asdict, replace
from math import isfinite
from typing import Any

from flint import fmpq

from symattn.errors import InputError, Undecided
from symattn.learners.api import learn
from symattn.learners.core.result import Result
from symattn.models.base import Model
from symattn.models.bounds import LEAST_NORM_BOUND
from symattn.models.equivalence.canonical import same_function
from symattn.models.equivalence.distance import distance
from symattn.models.equivalence.head_errors import head_errors
from symattn.models.families import parts_of
from symattn.models.multi_head import MultiHead
from symattn.numbers.matrices import squared_norm
from symattn.numbers.rationals import ONE, round_up, scientific, sqrt_above, to_rational
from symattn.oracles.api import oracle
from symattn.sweeps.own_inputs import Own
from symattn.sweeps.own_learners import Crashed, run_own
from symattn.sweeps.targets import make_target
from symattn.sweeps.trials import Trial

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
    "relative_bound",
    "digest",
)


def blank_row(trial: Trial, status: str, reason: str) -> Row:
    settings = {"id": trial.id, **asdict(trial), "find_bits": trial.oracle is None}
    return settings | dict.fromkeys(MEASURES) | {"status": status, "reason": reason or None}


def target_of(trial: Trial, own: Own) -> Model:
    return make_target(trial) if own.target is None else own.target


def run_trial(trial: Trial, own: Own) -> Row:
    try:
        target = target_of(trial, own)
    except InputError as error:
        return blank_row(trial, "refused", str(error))
    return _find_bits(trial, own, target) if trial.oracle is None else measure(trial, own, target)


def measure(trial: Trial, own: Own, target: Model) -> Row:
    options = learner_options(trial, target)
    sizes: Any = {name: options.get(name) for name in ("epsilon", "norm_bound", "margin")}
    try:
        source = oracle(
            target, str(trial.oracle), noise_pattern=trial.noise_pattern, seed=trial.seed, **sizes
        )
        if own.learner is None:
            result = learn(source, trial.method, seed=trial.seed, **options)
        else:
            result = run_own(own.learner, source, target)
    except (InputError, Undecided) as error:
        return blank_row(trial, "refused", str(error))
    except Crashed as error:
        return blank_row(trial, "crashed", str(error))
    answers, theorem = source.answers, trial.record.theorem_bound
    tau = answers.error.absolute if answers.error and answers.bits is None else None
    row = blank_row(trial, result.status, result.reason) | {
        "finding": _finding(result, target, floats=answers.kind == "float"),
        "queries": result.queries,
        "check_queries": result.check_queries,
        "bits": answers.bits,
        "tau": _decimal(tau),
        "score_size": _decimal(_score_size(target)),
        "error_bound": _decimal(result.error_bound),
        "v_error_bound": _decimal(result.v_error_bound),
    }
    # The theorem assumes |v| <= 1, which a user's target need not keep to.
    if theorem and tau is not None and squared_norm([v for _, v in parts_of(target)]) <= 1:
        row["theorem_bound"] = _decimal(
            theorem(target.dim, tau, sizes["norm_bound"], sizes["margin"])
        )
    return row | _errors(result, target)


def learner_options(trial: Trial, target: Model) -> dict[str, Any]:
    """Keywords of `learn`: options, and the promises that differ from those it works out."""
    method, layer = trial.record, target.as_layer()
    options: dict[str, Any] = {} if trial.epsilon is None else {"epsilon": trial.epsilon}
    if method.theorem_bound is not None:
        # Tight promises, so that the gap to the theorem's bound is the theorem's own.
        W, v = parts_of(target)[0]
        options["norm_bound"] = max(LEAST_NORM_BOUND, round_up(sqrt_above(squared_norm(W))))
        options["margin"] = min((abs(x) for x in v if x), default=ONE)
    if trial.family == "nearly-low-rank" and method.uses("rank") and trial.oracle == "exact":
        # A false promise, which exact answers must expose.
        options["rank"] = trial.rank
    if trial.probes == "unscaled":
        options["unscaled"] = True
    if layer and layer.rotary and "rotary" in method.options:
        options["rotary"] = True
    return options


def _score_size(target: Model) -> Any:
    if layer := target.as_layer():
        size = max(float(abs(head.score_form(0)[:-1, :-1]).max()) for head in layer.heads)
        return size if isfinite(size) else None
    return max((abs(x) for W, _ in parts_of(target) for row in W for x in row), default=None)


def _errors(result: Result, target: Model) -> Row:
    if result.model is None:
        return {}
    if target.as_layer():
        relative = distance(result.model, target)
        return {"relative_error": _decimal(relative)} if isfinite(relative) else {}
    apart = head_errors(result.model, target, result.v_up_to_scale)
    if apart is None:
        return {}

    def relative_to_W(squared: fmpq | None) -> str | None:
        if squared is None or not apart.target_W:
            return None
        return _decimal(sqrt_above(squared / apart.target_W))

    bound = result.error_bound
    return {
        "error": _decimal(sqrt_above(apart.W)),
        "v_error": None if apart.v is None else _decimal(sqrt_above(apart.v)),
        "relative_error": relative_to_W(apart.W),
        "relative_bound": relative_to_W(None if bound is None else to_rational(bound) ** 2),
    }


def _finding(result: Result, target: Model, floats: bool) -> str | None:
    if result.status in ("exact", "bounded") and not result.matches_target:
        return "wrong exact" if result.status == "exact" else "broken bound"
    # In floats, that status says only that v is too small for the type.
    if result.status == "unidentifiable" and not floats and not target.as_layer():
        return None if same_function(target, MultiHead([], target.dim)) else "wrong unidentifiable"
    return None


def _decimal(number: Any) -> str | None:
    """Three digits, rounded up. Text, because errors run far below the smallest float."""
    if number is None:
        return None
    return scientific(to_rational(number)) if number else "0"


def _find_bits(trial: Trial, own: Own, target: Model) -> Row:
    """The row of the least precision that gives `exact`, of a finding, or of the most precision."""
    rows: dict[int, Row] = {}

    def settles(bits: int) -> bool:
        if bits not in rows:
            rows[bits] = measure(replace(trial, oracle=f"bits:{bits}"), own, target)
        return rows[bits]["status"] in ("exact", "crashed") or bool(rows[bits]["finding"])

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
