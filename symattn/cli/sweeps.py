"""How the result of a sweep is shown."""

from collections import Counter
from pathlib import Path

from symattn.cli.output import say, say_json
from symattn.cli.tables import say_table
from symattn.drivers.stress import Swept
from symattn.sweeps.results import CSV, JSON, REPORT
from symattn.sweeps.summaries import skipped_table, summaries

_MOST_REASONS = 5  # for skipping; the report has them all


def show_sweep(swept: Swept, out: Path, as_json: bool) -> None:
    rows, findings = swept
    skipped = sum(entry["trials"] for entry in swept.skipped)
    if as_json:
        statuses = Counter(row["status"] for row in rows)
        counts = {"trials": len(rows), "skipped": skipped, "statuses": statuses}
        lists = {"skipped_because": swept.skipped, "findings": findings, "rows": rows}
        say_json({"out": str(out), **counts, **lists})
        return
    for table in summaries(rows):
        say(table.title)
        say_table([[cell.replace("_", " ") for cell in table.header], *table.lines])
        say()
    for finding in findings:
        say(f"FINDING, {finding['finding']}: {finding['command']}")
    for cause, count in Counter(r["reason"] for r in rows if r["status"] == "crashed").items():
        say(f"crashed ({count:,}): {cause}")
    if any(row["status"] == "timeout" for row in rows):
        say("a longer --timeout runs the trials that timed out again")
    if len(reasons := skipped_table(swept.skipped).lines) > _MOST_REASONS:
        say(f"skipped {skipped:,} that cannot run; the report says which")
    else:
        for trials, methods, reason in reasons:
            say(f"skipped {trials} of {methods}: {reason}")
    say(f"trials: {len(rows):,}, findings: {len(findings):,}")
    say(f"wrote {out / CSV}, {JSON} and {REPORT}")
