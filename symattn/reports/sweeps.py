"""report.html for a sweep."""

from collections.abc import Sequence
from pathlib import Path

from symattn.files.writing import write_text
from symattn.numbers.rationals import shorten
from symattn.reports.pages import render
from symattn.reports.plots import plots
from symattn.sweeps.running import Row
from symattn.sweeps.summaries import SETTINGS, grouped, skipped_table, summaries, varying

_MOST_ROWS = 5000
_MEASURES = ("queries", "least_bits", "relative_error", "error", "error_bound", "theorem_bound")


def write_report(
    path: Path, rows: Sequence[Row], findings: Sequence[Row], skipped: Sequence[Row], command: str
) -> None:
    sections = [
        _section(name, group)
        for name, group in grouped(rows[:_MOST_ROWS], lambda row: str(row["name"] or "")).items()
    ]
    page = render(
        "stress.html.jinja",
        command=command,
        count=len(rows),
        unfinished=sum(row["status"] in ("timeout", "crashed") for row in rows),
        findings=findings,
        skipped=skipped_table(skipped),
        skipped_count=sum(entry["trials"] for entry in skipped),
        tables=summaries(rows),
        plots=list(plots(rows)),
        sections=sections,
        left_out=max(0, len(rows) - _MOST_ROWS),
    )
    write_text(path, page)


def _section(name: str, rows: list[Row]) -> dict[str, object]:
    settings = ("method", "oracle", *SETTINGS[1:], "seed")
    columns = varying(rows, settings)
    shared = {
        column: value
        for column in settings
        if column not in columns
        for value in {row[column] for row in rows} - {None}
    }
    measures = [column for column in _MEASURES if any(row[column] is not None for row in rows)]
    return {
        "name": name,
        "shared": ", ".join(f"{key} {shorten(str(value))}" for key, value in shared.items()),
        "settings": columns,
        "measures": measures,
        "rows": rows,
    }
