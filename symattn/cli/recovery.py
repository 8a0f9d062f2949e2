"""How the result of a learner is shown."""

from fractions import Fraction
from pathlib import Path
from typing import Any

from symattn.cli.output import Exit, say, say_json
from symattn.learners.core.promises import as_flag
from symattn.learners.core.result import Result
from symattn.numbers.rationals import scientific, shorten, to_rational

_EXITS = {
    "exact": Exit.HOLDS,
    "bounded": Exit.HOLDS,
    "estimate": Exit.HOLDS,
    "failed": Exit.FAILS,
    "unidentifiable": Exit.UNDECIDED,
}

_BLAME = "; is a promise false?"
_COUNTS = ("rank", "heads", "hidden")


def exit_status(result: Result) -> Exit:
    """A guarantee that the target contradicts is a failure, whatever the learner believed."""
    if result.status in ("exact", "bounded") and result.matches_target is False:
        return Exit.FAILS
    return _EXITS[result.status]


def show_result(result: Result, oracle: str, out: Path | None, as_json: bool) -> None:
    if as_json:
        say_json(_fields(result, oracle, out))
        return
    promises = (as_flag(name, value) for name, value in result.worked_out.items())
    lines = [
        ("method", f"{result.method}, from {shorten(oracle, 60)} answers"),
        ("worked out", ", ".join(promises)),
        ("status", result.status),
        ("reason", result.reason),
        ("queries", f"{result.queries:,}, and {result.check_queries:,} to check"),
        ("error in W", _at_most(result.error_bound) if result.status == "bounded" else ""),
        ("error in v", _at_most(result.v_error_bound) if result.status == "bounded" else ""),
        ("target", _verdict(result)),
        *(("note", note) for note in result.notes),
        ("wrote", str(out or "")),
    ]
    for label, text in lines:
        if text:
            say(f"{label + ':':<12}{text}")


def _at_most(bound: Fraction | None) -> str:
    if bound is None:
        return ""
    return f"at most {scientific(to_rational(bound))}" if bound else "none"


def _verdict(result: Result) -> str:
    if result.matches_target is None or result.model is None:
        return ""
    scale = ", up to the scale of v" if result.v_up_to_scale else ""
    if result.status == "estimate" and not result.matches_target:
        return "not equal, as an estimate need not be"
    if result.status == "bounded":
        return f"within the bound{scale}" if result.matches_target else f"OUTSIDE the bound{_BLAME}"
    return f"equal to the recovered model{scale}" if result.matches_target else f"NOT equal{_BLAME}"


def _fields(result: Result, oracle: str, out: Path | None) -> dict[str, object]:
    return {
        "status": result.status,
        "queries": result.queries,
        "check_queries": result.check_queries,
        "error_bound": _exact(result.error_bound),
        "matches_target": result.matches_target,
        "v_error_bound": _exact(result.v_error_bound),
        "v_up_to_scale": result.v_up_to_scale,
        "method": result.method,
        "oracle": oracle,
        "reason": result.reason or None,
        "notes": list(result.notes),
        "features": list(result.features),
        "bits_needed": result.bits_needed,
        "worked_out": {
            name: value if name in _COUNTS else _exact(value)
            for name, value in result.worked_out.items()
        },
        "out": out and str(out),
    }


def _exact(value: Any) -> Any:
    if isinstance(value, list):
        return [_exact(item) for item in value]
    return None if value is None else str(to_rational(value))
