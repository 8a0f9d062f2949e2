"""How audits are shown."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import indent

from symattn.audits.auditing import Audit
from symattn.audits.findings import in_ulps
from symattn.audits.task import Task
from symattn.cli.output import progress_bar, say, warn
from symattn.cli.tables import say_table
from symattn.errors import counted
from symattn.reports.audits import arguments, comparison, notes, outcome, what_is_audited

_SECONDS_BETWEEN_LINES = 5
_LONGEST_TEST = 3000  # characters


@contextmanager
def calls_shown() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        bar(done, total)
        if not sys.stderr.isatty() and time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            warn(f"{done:,} of up to {total:,} calls")

    with progress_bar("calls") as bar:
        yield report


def show_audits(audits: Sequence[Audit], task: Task) -> None:
    for audit in audits:
        _show(audit, task)
        if len(audits) > 1:
            say()
    if len(audits) > 1:
        say_table(comparison(audits))


def _show(audit: Audit, task: Task) -> None:
    say(f"{outcome(audit)}: {audit.function}, as {what_is_audited(task)}")
    found = counted(len(audit.findings), "finding") if audit.findings else "nothing found"
    say(f"  {found} in {counted(audit.calls, 'call')}, at lengths up to {audit.longest:,}")
    if any(worst.ulps is not None for worst in audit.by_length.values()):
        worst = f"{in_ulps(audit.gaussian_ulps)} on Gaussian inputs, {in_ulps(audit.worst_ulps)}"
        within = "" if audit.findings else f", at most {audit.worst_share:.0%} of the bound"
        say(f"  worst finite error: {worst} on any{within}")
    for note in notes(audit):
        say(f"  note: {note}")
    for finding in audit.findings:
        say(f"\n{finding.kind}: {finding.message}")
        for line in (*arguments(finding, task), finding.suggests):
            say(f"  {line}")
        short = len(finding.test) <= _LONGEST_TEST
        say()
        say(indent(finding.test.rstrip() if short else "# Its test is long; see --out.", "    "))
