"""Tables that sum up a sweep's rows, for the terminal and the report."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import log10
from statistics import median
from typing import NamedTuple, TypeVar

from symattn.numbers.rationals import shorten
from symattn.sweeps.running import MOST_BITS, Row

Key = TypeVar("Key", bound=Hashable)

_STATUSES = (
    "exact",
    "bounded",
    "estimate",
    "unidentifiable",
    "failed",
    "refused",
    "timeout",
    "crashed",
)
# What tells one line of a table or plot from another. Seeds are pooled.
SETTINGS = (
    "method",
    "family",
    "dim",
    "heads",
    "rank",
    "hidden",
    "scale",
    "margin",
    "epsilon",
    "noise_pattern",
    "rotary",
    "target",
    "probes",
)


class Table(NamedTuple):
    title: str
    header: list[str]
    lines: list[list[str]]


def summaries(rows: Sequence[Row]) -> list[Table]:
    return [
        table for table in (_statuses(rows), _least_bits(rows), _looseness(rows)) if table.lines
    ]


def skipped_table(skipped: Sequence[Row]) -> Table:
    lines = []
    for reason, group in grouped(skipped, lambda entry: str(entry["reason"])).items():
        count = sum(entry["trials"] for entry in group)
        lines.append([f"{count:,}", ", ".join(entry["method"] for entry in group), reason])
    return Table("Skipped", ["trials", "method", "reason"], lines)


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def varying(rows: Sequence[Row], columns: Iterable[str]) -> list[str]:
    """None is no value, but for the settings where it means "off" or "a random one"."""

    def values(column: str) -> set[object]:
        found = {row[column] for row in rows}
        return found if column in ("rotary", "target") else found - {None}

    return [column for column in columns if len(values(column)) > 1]


def magnitude(decimal: str) -> float:
    """log10 of a row's positive number, which may be far outside the range of floats."""
    digits, _, exponent = decimal.partition("e")
    return log10(float(digits)) + int(exponent or 0)


def _cells(row: Row, columns: Iterable[str]) -> tuple[str, ...]:
    return tuple("" if row[column] is None else shorten(str(row[column]), 24) for column in columns)


def _statuses(rows: Sequence[Row]) -> Table:
    seen = [status for status in _STATUSES if any(row["status"] == status for row in rows)]
    lines = []
    for method, group in grouped(rows, lambda row: str(row["method"])).items():
        counts = Counter(row["status"] for row in group)
        findings = sum(bool(row["finding"]) for row in group)
        lines.append([method, *(str(counts[status]) for status in seen), str(findings)])
    return Table("Trials", ["method", *seen, "findings"], lines)


def _least_bits(rows: Sequence[Row]) -> Table:
    rows = [row for row in rows if row["find_bits"]]
    columns = varying(rows, SETTINGS[:-1]) or ["method"]
    probes = list(dict.fromkeys(row["probes"] or "scaled" for row in rows))
    lines = []
    for cells, group in grouped(rows, lambda row: _cells(row, columns)).items():
        by_probes = grouped(group, lambda row: row["probes"] or "scaled")
        lines.append([*cells, *(_span(by_probes.get(kind, [])) for kind in probes)])
    header = probes if any(row["probes"] for row in rows) else ["bits"]
    return Table("Least bits for exact, over the seeds", [*columns, *header], lines)


def _span(rows: Sequence[Row]) -> str:
    bits = sorted({row["least_bits"] for row in rows} - {None})
    parts = [" to ".join(dict.fromkeys(map(str, bits[:1] + bits[-1:])))] if bits else []
    for row in rows:
        if row["least_bits"] is None:
            too_few = row["bits"] == MOST_BITS and not row["finding"]
            parts.append(f"over {MOST_BITS}" if too_few else row["finding"] or row["status"])
    return ", ".join(dict.fromkeys(parts))


def _looseness(rows: Sequence[Row]) -> Table:
    rows = [row for row in rows if row["theorem_bound"] and row["error"] not in (None, "0")]
    columns = varying(rows, ("dim", "noise_pattern")) or ["dim"]
    lines = []
    for cells, group in grouped(rows, lambda row: _cells(row, columns)).items():
        figures = []
        for bound in ("theorem_bound", "error_bound"):
            gaps = [magnitude(row[bound]) - magnitude(row["error"]) for row in group]
            figures += [_power(min(gaps)), _power(median(gaps))]
        lines.append([*cells, str(len(group)), *figures])
    header = ["trials", "thm-6.1: least", "median", "claimed: least", "median"]
    return Table("Bound over true error, for noisy", [*columns, *header], lines)


def _power(exponent: float) -> str:
    return f"{float(f'{10**exponent:.2g}'):g}" if abs(exponent) < 300 else f"1e{exponent:.0f}"
