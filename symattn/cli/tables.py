"""Tables for the terminal."""

from collections.abc import Sequence

from symattn.cli.output import say


def say_table(lines: Sequence[Sequence[str]]) -> None:
    """Indented, with the first column set left and the others right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        say("  ".join(["", first.ljust(widths[0]), *cells]).rstrip())
