"""What every command shares: results on stdout, progress and errors on stderr, exit statuses."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Annotated, NoReturn, TextIO

import typer

from symattn.errors import InputError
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
    _result(printable(text))


def say_json(result: dict[str, object]) -> None:
    _result(json.dumps(result, indent=2, allow_nan=False))


def _result(text: str) -> None:
    try:
        _write(text, sys.stdout)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. The files and the status are still wanted.
        discard(sys.stdout)
    except OSError as error:
        raise InputError(f"cannot write the result: {error.strerror}") from None


def warn(text: str) -> None:
    try:
        _write(printable(text), sys.stderr)
    except OSError:
        discard(sys.stderr)


def _write(text: str, stream: TextIO | None) -> None:
    """At once, so that a failure shows here. What the stream cannot encode is spelt out."""
    if stream is not None:
        encoding = stream.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def discard(stream: TextIO) -> None:
    """Send a broken stream to nowhere, or Python would fail on it again as it exits."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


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
