"""The options that name a black box, for `learn` and `diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

from symattn.errors import InputError

BoxOption = Annotated[
    str | None,
    typer.Option(
        metavar="FILE.py:FUNCTION",
        help="Query your own function in place of TARGET. --oracle says how it answers.",
    ),
]
DimOption = Annotated[
    int | None, typer.Option(metavar="D", help="The length of the black box's tokens.")
]
OutputsOption = Annotated[
    int | None, typer.Option(metavar="E", help="The black box returns this many numbers.")
]
BatchOption = Annotated[
    int | None,
    typer.Option(metavar="B", help="The black box takes up to this many sequences, stacked."),
]


def require_one_source(
    target: Path | None, box: str | None, dim: int | None, outputs: int | None, batch: int | None
) -> None:
    if (target is None) == (box is None):
        raise InputError("give either a TARGET or --black-box FILE.py:FUNCTION with --dim")
    if (dim is None) != (box is None):
        raise InputError("--black-box and --dim go together; a TARGET has its own dimension")
    if box is None and (outputs, batch) != (None, None):
        raise InputError("--outputs and --batch are for a --black-box")
