from pathlib import Path
from typing import Annotated

import typer

from symattn.cli.output import Exit, JsonFlag, finish, say, say_json

# Wider witnesses are written by their nonzero entries.
_WIDEST_ROW = 16


def command(
    first: Annotated[Path, typer.Argument(metavar="A", help="A target file.", readable=False)],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another.", readable=False)],
    max_length: Annotated[
        int | None, typer.Option(metavar="N", help="Ask only about inputs of at most N tokens.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Decide whether two models are the same function, and if not give an input that shows it."""
    from symattn.models.equivalence.comparison import compare
    from symattn.models.io.storage import load
    from symattn.numbers.rationals import to_rational

    result = compare(load(first), load(second), max_length=max_length)
    rows = [[str(to_rational(x)) for x in row] for row in result.witness or ()] or None
    coordinate = result.coordinate
    outputs = result.outputs and [
        str(output) if coordinate is None else list(map(str, output)) for output in result.outputs
    ]
    if as_json:
        say_json(
            {
                "equal": result.equal,
                "witness": rows,
                "outputs": outputs,
                "difference": result.difference,
                "reasons": list(result.reasons),
                "max_length": result.max_length,
                **({} if coordinate is None else {"coordinate": coordinate}),
            }
        )
    elif rows:
        say(f"different: {result.reasons[0]}")
        say(f"X     = {_written(rows)}")
        if coordinate is not None:
            say(f"in output {coordinate}:")
        for name, output in zip("AB", outputs or (), strict=False):
            say(f"{name}(X)  = {output if coordinate is None else output[coordinate]}")
        if result.difference:
            say(f"A - B is about {result.difference}")
    else:
        say(f"equal on all inputs{f' of length at most {max_length}' if max_length else ''}")
        for reason in result.reasons:
            say(f"  {reason}")
    finish([Exit.HOLDS if result.equal else Exit.FAILS])


def _written(rows: list[list[str]]) -> str:
    if len(rows[0]) <= _WIDEST_ROW:
        quoted = (", ".join(f'"{x}"' if "/" in x else x for x in row) for row in rows)
        return f"[[{'], ['.join(quoted)}]]"
    terms = ([f"{x} e{i}" for i, x in enumerate(row) if x != "0"] or ["0"] for row in rows)
    return f"[{'; '.join(map(' + '.join, terms))}], where e0 is the first axis"
