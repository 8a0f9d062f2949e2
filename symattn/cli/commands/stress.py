import shlex
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from symattn.cli.output import Exit, JsonFlag, finish, progress_bar, warn
from symattn.errors import InputError

_INTERRUPTED = 130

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
    method: Annotated[Axis, _axis("Learners, or all. The default suits the oracle.")] = None,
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
    heads: Annotated[Axis, _axis("Heads, for multi-head and subspaces. Default 2.")] = None,
    rank: Annotated[Axis, _axis("Ranks, for low-rank and nuclear. Default 1.")] = None,
    hidden: Annotated[Axis, _axis("Hidden units, for transformer. Default 4.")] = None,
    epsilon: Annotated[Axis, _axis("Accuracies, for the methods that take one.")] = None,
    noise_pattern: Annotated[Axis, _axis("random, constant, rounding or hostile.")] = None,
    probes: Annotated[Axis, _axis("scaled or unscaled, for full.")] = None,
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
    from symattn.reports.sweeps import write_report
    from symattn.stress.executors import run_locally, run_on_dask
    from symattn.stress.findings import save_findings
    from symattn.stress.journal import open_journal, sweep_digest
    from symattn.stress.results import REPORT, write_results
    from symattn.stress.sweeps import plan

    if not 0 < timeout < float("inf"):
        raise InputError(f"--timeout must be a positive number of seconds, not {timeout:g}")
    if workers is not None and not 1 <= workers <= 1024:
        raise InputError(f"--workers must be from 1 to 1,024, not {workers}")
    axes = {"method": method, "oracle": oracle, "family": family, "dim": dim, "scale": scale}
    axes |= {"margin": margin, "heads": heads, "rank": rank, "hidden": hidden, "seed": seed}
    axes |= {"epsilon": epsilon, "noise_pattern": noise_pattern, "probes": probes}
    sweep = plan(file, axes, find_bits)
    trials, digest = sweep.trials, sweep_digest(sweep.trials)
    if sweep.idle_axes:
        warn(f"warning: no method or oracle of this sweep uses {', '.join(sweep.idle_axes)}")

    with open_journal(out, trials) as journal:
        waiting = [trial for trial in trials if journal.lacks(trial, timeout)]
        done = len(trials) - len(waiting)
        if done:
            warn(f"{done:,} of {len(trials):,} trials are in {out} already")
        if scheduler is not None and waiting:
            running = run_on_dask(waiting, timeout, scheduler)
        else:
            running = run_locally(waiting, timeout, workers)
        try:
            with progress_bar("trials") as report, closing(running):
                report(done, len(trials))
                for count, row in enumerate(running, start=done + 1):
                    journal.add(row, timeout)
                    report(count, len(trials))
            findings = save_findings(trials, journal.rows, out, timeout, workers)
        except KeyboardInterrupt:
            warn(
                f"stopped with {len(journal.rows):,} of {len(trials):,} rows saved in {out}; "
                "the same command carries on"
            )
            raise typer.Exit(_INTERRUPTED) from None
        rows = [journal.rows[trial.id] for trial in trials]
        write_results(out, digest, rows, findings)
        write_report(out / REPORT, rows, findings, shlex.join(["symattn", *sys.argv[1:]]))
    show_sweep(rows, findings, sweep.skipped, out, as_json)
    unfinished = any(row["status"] in ("timeout", "crashed") for row in rows)
    finish([Exit.FAILS] * bool(findings) + [Exit.UNDECIDED] * unfinished)
