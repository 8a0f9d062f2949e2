"""What every command shares: results on stdout, progress and errors on stderr, exit statuses."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Annotated, NoReturn

import typer

from symattn.files.plain import printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


class Exit(IntEnum):
    HOLDS = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3


def finish(statuses: Iterable[Exit]) -> NoReturn:
    """Exit with the gravest status: a failure wins over an undecided result."""
    seen = set(statuses)
    gravest_first = (Exit.BAD_INPUT, Exit.FAILS, Exit.UNDECIDED)
    raise typer.Exit(next((status for status in gravest_first if status in seen), Exit.HOLDS))


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say_json(result: dict[str, object]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yield `report(done, total)`. The bar shows only on a terminal, and vanishes at the end."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(escape(printable(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
