import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from symattn.cli.output import Exit, JsonFlag, finish, progress_bar, warn

Axis = list[str] | None


def _axis(meaning: str, *names: str) -> Any:
    panel = "Axes (each takes a list such as 2,4,8)"
    return typer.Option(*names, metavar="LIST", help=meaning, rich_help_panel=panel)


def command(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[SWEEP.toml]", help="A sweep file. Flags replace its axes."),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the results. A sweep resumes there.")
    ] = Path("stress-results"),
    method: Annotated[
        Axis, _axis("Learners, all, or your own FILE.py:FUNCTION. The default suits the oracle.")
    ] = None,
    target: Annotated[
        Axis,
        typer.Option(metavar="FILE", help="Your own target, not random ones. Repeat for more."),
    ] = None,
    oracle: Annotated[Axis, _axis("Oracles, such as exact,bits:64,noise:1e-9,float32.")] = None,
    family: Annotated[
        Axis,
        _axis(
            "random (the default), saturated, tiny-v, uneven-v, sparse-v, huge-denominators, "
            "nearly-equal-heads, nearly-low-rank, or all."
        ),
    ] = None,
    dim: Annotated[Axis, _axis("Dimensions. Default 4.")] = None,
    scale: Annotated[Axis, _axis("Score sizes: the largest |W_ij|. Default 1.")] = None,
    margin: Annotated[Axis, _axis("The least nonzero |v_i|.")] = None,
    heads: Annotated[Axis, _axis("Heads, for methods that take several. Default 2.")] = None,
    rank: Annotated[Axis, _axis("Ranks, for methods that use one. Default 1.")] = None,
    hidden: Annotated[Axis, _axis("Hidden units, for transformer. Default 4.")] = None,
    epsilon: Annotated[Axis, _axis("Accuracies, for the methods that take one.")] = None,
    noise_pattern: Annotated[Axis, _axis("random, constant, rounding or hostile.")] = None,
    probes: Annotated[Axis, _axis("scaled or unscaled, for full.")] = None,
    rotary: Annotated[Axis, _axis("true or false, for layer.")] = None,
    seed: Annotated[Axis, _axis("Seeds, such as 7 or 0..9. Default 0..2.")] = None,
    find_bits: Annotated[
        bool, typer.Option("--find-bits", help="Find the least precision that gives exact.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time limit of each trial.")
    ] = 60,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Processes to use. Default: all cores.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the trials on this Dask cluster.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Sweep methods, oracles and hard targets, and test every guarantee against the truth."""
    from symattn.cli.sweeps import show_sweep
    from symattn.drivers.stress import Means, run_sweep
    from symattn.sweeps.grids import all_grids, from_flags
    from symattn.sweeps.own_inputs import OwnInputs
    from symattn.sweeps.planning import plan

    means, own = Means(timeout, workers, scheduler, warn), OwnInputs()
    axes = {"method": method, "oracle": oracle, "family": family, "dim": dim, "scale": scale}
    axes |= {"margin": margin, "heads": heads, "rank": rank, "hidden": hidden, "seed": seed}
    axes |= {"epsilon": epsilon, "noise_pattern": noise_pattern, "probes": probes}
    given = from_flags(axes | {"rotary": rotary, "target": target}, own)
    sweep = plan(all_grids(file, given | ({"find_bits": True} if find_bits else {}), own), own)
    with progress_bar("trials") as report:
        swept = run_sweep(sweep, out, means, report, shlex.join(["symattn", *sys.argv[1:]]))
    show_sweep(swept, out, as_json)
    statuses = [Exit.UNDECIDED for row in swept.rows if row["status"] in ("timeout", "crashed")]
    finish([*statuses, *(Exit.FAILS for _ in swept.findings)])
