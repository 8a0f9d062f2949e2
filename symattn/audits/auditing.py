"""One audit, from the first call to the shrunk findings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from symattn.audits import corners
from symattn.audits.bench import Bench, OutOfCalls, Worst
from symattn.audits.calling import Subject
from symattn.audits.findings import Finding, describe
from symattn.audits.search import Trail, search
from symattn.audits.settings import Settings
from symattn.audits.shrinking import shrink
from symattn.errors import counted
from symattn.numbers.rationals import shorten

_SECONDS_TO_SHRINK = 8  # for all findings together, with the default budget
_CALLS_TO_DESCRIBE = 2


@dataclass(frozen=True)
class Audit:
    function: str
    verdict: str  # failed, or passed, which means only that nothing was found
    calls: int
    worst_ulps: float  # of all finite answers
    findings: list[Finding]
    gaussian_ulps: float = field(repr=False)  # the worst on standard Gaussian inputs
    worst_share: float = field(repr=False)  # of the bound
    longest: int = field(repr=False)
    no_visible_key: str | None = field(repr=False)  # what such a row gives
    notes: list[str] = field(repr=False)
    interrupted: bool = field(repr=False)
    by_length: dict[int, Worst] = field(repr=False)
    by_size: dict[int, Worst] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        plotted = ("by_length", "by_size")
        fields = {name: value for name, value in vars(self).items() if name not in plotted}
        return fields | {"findings": list(map(asdict, self.findings))}


@np.errstate(all="ignore")
def run_audit(
    subject: Subject, label: str, settings: Settings, progress: Callable[[int, int], None]
) -> Audit:
    """Ctrl-C ends it early, with what was found so far."""
    task, budget = settings.task, settings.calls
    bench = Bench(subject, task, budget, settings.timeout, lambda done: progress(done, budget))
    trail, notes, no_key, interrupted = Trail(), list[str](), None, False
    random, hurried = np.random.default_rng(settings.seed), settings.budget is None
    failures = []
    try:
        # A few calls are kept for the corners, which come last since they may hang sound code.
        bench.budget = budget - (3 if budget >= 20 else 0)
        with suppress(OutOfCalls):
            search(bench, trail, settings.max_length, random, hurried)
        bench.budget = budget
        if not trail.failures.keys() & {"hang", "crash"}:
            with suppress(OutOfCalls):
                if seen := corners.with_no_key(bench):
                    no_key, others = seen
                    if others.fault:
                        trail.add(others)
                for note in corners.near_overflow(bench):
                    notes.append(note)
        failures = trail.best()
        for index, failure in enumerate(failures):
            calls = (budget - bench.calls) // (len(failures) - index) - _CALLS_TO_DESCRIBE
            seconds = _SECONDS_TO_SHRINK / len(failures) if hurried else np.inf
            failures[index] = shrink(bench, failure, calls, seconds)
    except KeyboardInterrupt:
        interrupted, bench.budget, failures = True, 0, failures or trail.best()
    # A leak can show both as an error and as a nan, and is one finding.
    described = [describe(bench, subject, failure) for failure in reversed(failures)]
    findings = list({finding.kind: finding for finding in described}.values())[::-1]
    worst = bench.by_length.values()
    return Audit(
        label,
        "failed" if findings else "passed",
        bench.calls,
        max((each.ulps or 0.0 for each in worst), default=0.0),
        findings,
        trail.gaussian_ulps,
        max((each.share for each in worst), default=0.0),
        max(bench.by_length, default=0),
        no_key,
        notes + _remarks(bench, trail, interrupted),
        interrupted,
        dict(sorted(bench.by_length.items())),
        dict(sorted(bench.by_size.items())),
    )


def _remarks(bench: Bench, trail: Trail, interrupted: bool) -> list[str]:
    remarks = []
    if bench.printed:
        line = shorten(bench.printed, 60)
        remarks.append(f"what the function wrote to stdout was dropped; it began {line!r}")
    if trail.skipped:
        cases = counted(trail.skipped, "planned case")
        remarks.append(f"the function is slow, so the audit left out {cases}; --budget runs all")
    if trail.fatal_lengths:
        remarks.append("the search was cut short, since the function hung or its process died")
    if interrupted:
        remarks.append("the audit was interrupted")
    return remarks
