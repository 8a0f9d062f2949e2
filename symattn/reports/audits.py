"""Audits as a page, as JSON, and as the lines that the page and the terminal share."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from symattn.audits.auditing import Audit
from symattn.audits.findings import Finding, in_ulps
from symattn.audits.kinds import KINDS
from symattn.audits.repeating import literal
from symattn.audits.settings import Settings
from symattn.audits.task import Task
from symattn.reports.audit_plots import audit_plots
from symattn.reports.pages import render

_FORMAT = 1
_MOST_SHOWN = 24  # numbers of one argument
# JSON has no infinity, but every reader of it rounds these to one.
_NOT_FINITE = {"Infinity": "1e999", "NaN": '"nan"'}
_STRING_OR_NOT_FINITE = re.compile(r'"(?:[^"\\]|\\.)*"|Infinity|NaN')


def json_text(audits: Sequence[Audit], settings: Settings) -> str:
    task = settings.task
    document: dict[str, Any] = {"format": _FORMAT, "kind": task.kind, "dtype": task.precision.name}
    document |= {"mask": task.mask, "eps": _eps(task), "seed": settings.seed}
    each = [audit.to_json() for audit in audits]
    findings = [{"function": one["function"], **x} for one in each for x in one["findings"]]
    document |= each[0] if len(each) == 1 else {"functions": each}
    document |= {
        "verdict": "failed" if findings else "passed",
        "calls": sum(audit.calls for audit in audits),
        "worst_ulps": max(audit.worst_ulps for audit in audits),
        "findings": findings,
    }
    return _STRING_OR_NOT_FINITE.sub(
        lambda match: _NOT_FINITE.get(match[0], match[0]), json.dumps(document)
    )


def audit_page(audits: Sequence[Audit], settings: Settings) -> str:
    return render(
        "audit.html.jinja",
        heading=f"{what_is_audited(settings.task)}, seed {settings.seed}",
        audits=audits,
        table=comparison(audits),
        plots=audit_plots(audits, settings.task),
        arguments=lambda finding: arguments(finding, settings.task),
        notes=notes,
    )


def what_is_audited(task: Task) -> str:
    words = f"{task.kind} in {task.precision.name}"
    if task.mask != "none":
        return f"{words}, with a {task.mask} mask"
    return words if _eps(task) is None else f"{words}, with eps = {task.eps:g}"


def outcome(audit: Audit) -> str:
    """The verdict, unless the audit was stopped before it had found anything."""
    return "stopped" if audit.interrupted and not audit.findings else audit.verdict


def comparison(audits: Sequence[Audit]) -> list[list[str]]:
    """A header, and a line for each function."""
    header = ["function", "verdict", "calls", "longest", "on Gaussians", "on any input", "findings"]
    lines = [
        [
            audit.function,
            outcome(audit),
            f"{audit.calls:,}",
            f"{audit.longest:,}",
            in_ulps(audit.gaussian_ulps),
            in_ulps(audit.worst_ulps),
            ", ".join(finding.kind for finding in audit.findings) or "none",
        ]
        for audit in audits
    ]
    return [header, *lines]


def arguments(finding: Finding, task: Task) -> list[str]:
    arrays = {name: np.array(numbers) for name, numbers in finding.input.items()}
    return [
        f"{name} = {literal(array, task.precision)}"
        if array.size <= _MOST_SHOWN
        else f"{name} has shape {array.shape}, as in the test"
        for name, array in arrays.items()
    ]


def notes(audit: Audit) -> list[str]:
    if audit.no_visible_key is None:
        return audit.notes
    return [f"a row with no visible key: {audit.no_visible_key}", *audit.notes]


def _eps(task: Task) -> float | None:
    return task.eps if KINDS[task.kind].takes == "features" else None
