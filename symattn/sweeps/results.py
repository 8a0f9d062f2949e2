"""results.json and results.csv."""

import csv
import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.documents import MAX_FILE_BYTES, blaming, parse_json, require_format
from symattn.files.plain import printable
from symattn.files.reading import read_text
from symattn.files.writing import atomic_writer, write_text
from symattn.sweeps.running import MEASURES, Row
from symattn.sweeps.trials import Trial

FORMAT = 1
JSON, CSV, REPORT = "results.json", "results.csv", "report.html"
# These come last, so that each older column keeps its place in the CSV.
_NEWER = ("rotary", "target")
_SETTINGS = [field.name for field in fields(Trial) if field.name not in _NEWER]
_COLUMNS = ("id", *_SETTINGS, "find_bits", *MEASURES, *_NEWER)


def write_results(
    out: Path, digest: str, rows: Sequence[Row], findings: Sequence[Row], skipped: Sequence[Row]
) -> None:
    document = {
        "format": FORMAT,
        "kind": "sweep-results",
        "sweep": digest,
        "findings": findings,
        "skipped": skipped,
        "rows": rows,
    }
    write_text(out / JSON, json.dumps(document, indent=1) + "\n")
    with atomic_writer(out / CSV) as stream:
        writer = csv.writer(stream)
        writer.writerow(_COLUMNS)
        writer.writerows([_cell(row[column]) for column in _COLUMNS] for row in rows)


def read_results(path: Path) -> dict[str, Any]:
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    with blaming(path):
        document = parse_json(text, verbatim=True)
        if isinstance(document, dict):
            require_format(document, FORMAT)
        if not (isinstance(document, dict) and isinstance(document.get("rows"), list)):
            raise InputError("it holds no results of a sweep, and is kept; name another --out")
        return {"sweep": None, **document, "rows": list(map(whole_row, document["rows"]))}


def whole_row(stored: Any) -> Row:
    """A stored row, with None in any column that is newer than it."""
    if not (isinstance(stored, dict) and all(stored.get(key) for key in ("id", "status", "dim"))):
        raise InputError("not a row of a sweep")
    return {**dict.fromkeys(_COLUMNS), **stored}


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = str(value).lower() if isinstance(value, bool) else printable(str(value))
    # A spreadsheet would run text that starts like a formula. No number here is negative.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
