"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

TargetArgument = Annotated[
    Path, typer.Argument(metavar="TARGET", help="A target file: JSON or .npz.", readable=False)
]
OutOption = Annotated[Path, typer.Option(metavar="FILE", help="The target file to write.")]
SeedOption = Annotated[int, typer.Option(help="The seed of all random choices.")]
ORACLES = "exact, bits:N, noise:TAU, label, float64, float32, float16 or bfloat16."
OracleOption = Annotated[str, typer.Option("--oracle", metavar="ORACLE", help=ORACLES)]
NoisePatternOption = Annotated[
    str | None, typer.Option(metavar="PATTERN", help="The kind of noise, for --oracle noise.")
]
