from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from symattn.cli.box_options import (
    BatchOption,
    BoxOption,
    DimOption,
    OutputsOption,
    require_one_source,
)
from symattn.cli.options import OracleOption, SeedOption
from symattn.cli.output import JsonFlag, say, say_json


def command(
    target: Annotated[
        Path | None,
        typer.Argument(metavar="[TARGET]", help="A target file: JSON or .npz.", readable=False),
    ] = None,
    black_box: BoxOption = None,
    dim: DimOption = None,
    spec: OracleOption = "exact",
    outputs: OutputsOption = None,
    batch: BatchOption = None,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
) -> None:
    """Name what a function does: several heads, a norm, positions, a window, a cap, and more."""
    from symattn.cli.user_code import running_user_code
    from symattn.diagnosis.api import diagnose
    from symattn.models.io.storage import load
    from symattn.oracles.api import oracle
    from symattn.oracles.box_files import load_box

    require_one_source(target, black_box, dim, outputs, batch)
    with nullcontext() if black_box is None else running_user_code():
        if target is not None:
            source = oracle(load(target), spec, seed=seed)
        else:
            source = load_box(black_box or "", dim or 0, spec, outputs, batch)
        found = diagnose(source, seed)
    if as_json:
        say_json(asdict(found))
        return
    lines = [
        ("features", ", ".join(found.features) or "none found: it behaves like one plain head"),
        *((name, evidence["reason"]) for name, evidence in found.evidence.items()),
        ("queries", f"{found.queries:,}"),
        *(("note", note) for note in found.notes),
    ]
    for label, text in lines:
        say(f"{label + ':':<15}{text}")
