"""How the result of a sweep is shown."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from symattn.cli.output import say, say_json
from symattn.stress.results import CSV, JSON, REPORT
from symattn.stress.running import Row
from symattn.stress.summaries import Table, summaries


def show_sweep(
    rows: Sequence[Row], findings: Sequence[Row], skipped: int, out: Path, as_json: bool
) -> None:
    if as_json:
        statuses = Counter(row["status"] for row in rows)
        counts = {"trials": len(rows), "skipped": skipped, "statuses": statuses}
        say_json({"out": str(out), **counts, "findings": findings, "rows": rows})
        return
    for table in summaries(rows):
        _show_table(table)
    for finding in findings:
        say(f"FINDING, {finding['finding']}: {finding['command']}")
    for cause, count in Counter(r["reason"] for r in rows if r["status"] == "crashed").items():
        say(f"crashed ({count:,}): {cause}")
    if any(row["status"] == "timeout" for row in rows):
        say("a longer --timeout runs the trials that timed out again")
    if skipped:
        say(f"skipped {skipped:,} whose method, oracle and target do not go together")
    say(f"trials: {len(rows):,}, findings: {len(findings):,}")
    say(f"wrote {out / CSV}, {JSON} and {REPORT}")


def _show_table(table: Table) -> None:
    lines = [[cell.replace("_", " ") for cell in table.header], *table.lines]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    say(table.title)
    for first, *rest in lines:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        say("  ".join(["", first.ljust(widths[0]), *cells]).rstrip())
    say()
