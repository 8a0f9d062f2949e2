"""Points for programs, whole, and for people, in brief."""

from itertools import groupby
from typing import Any

from symattn.kernel.points import Point, Value
from symattn.kernel.terms import Term
from symattn.syntax.printing import text
from symattn.syntax.shapes import is_hidden

_LONGEST_WHOLE, _MOST_RUNS = 8, 16


def written(value: Term) -> str:
    return str(value.number) if value.op == "num" else text(value)


def written_point(point: Point) -> dict[str, Any]:
    """Each value as a string, in lists for vectors and matrices."""

    def nested(value: Value) -> Any:
        if isinstance(value, Term):
            return written(value)
        if isinstance(value[0], Term):  # a long row has few distinct entries
            return list(map({part: nested(part) for part in set(value)}.get, value))
        return list(map(nested, value))

    visible = sorted((x for x in point if not is_hidden(x)), key=lambda x: x.name)
    return {x.name: nested(point[x]) for x in visible}


def _runs(entries: list[str]) -> list[tuple[str, int]]:
    """Each entry with how often it repeats. A short list stays whole."""
    if len(entries) <= _LONGEST_WHOLE:
        return [(entry, 1) for entry in entries]
    runs = [(entry, len(list(group))) for entry, group in groupby(entries)]
    return [run for entry, n in runs for run in ([(entry, n)] if n > 2 else [(entry, 1)] * n)]


def in_brief(entries: list[str]) -> str:
    """A list as Python would write it, such as [1] + [0]*20."""
    runs, parts = _runs(entries), list[str]()
    for is_single, group in groupby(runs[:_MOST_RUNS], key=lambda run: run[1] == 1):
        if is_single:
            parts.append(f"[{', '.join(entry for entry, _ in group)}]")
        else:
            parts += [f"[{entry}]*{n}" for entry, n in group]
    if omitted := sum(n for _, n in runs[_MOST_RUNS:]):
        parts.append(f"({omitted:,} more)")
    return " + ".join(parts)


def point_text(point: dict[str, Any]) -> str:
    def plain(value: Any) -> str:
        return value if isinstance(value, str) else in_brief(list(map(plain, value)))

    return ", ".join(f"{name} = {plain(value)}" for name, value in point.items())
