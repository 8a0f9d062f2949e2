from pathlib import Path
from typing import Annotated

import typer

from symattn.cli.options import SeedOption
from symattn.cli.output import Exit, JsonFlag, finish, say, warn


def command(
    functions: Annotated[
        list[str],
        typer.Argument(metavar="FILE.py:FUNCTION...", help="Several are set side by side."),
    ],
    kind: Annotated[
        str,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="attention, softmax, log-softmax, logsumexp, layernorm or rmsnorm.",
        ),
    ] = "attention",
    dtype: Annotated[
        str, typer.Option(metavar="TYPE", help="float64, float32, float16 or bfloat16.")
    ] = "float32",
    mask: Annotated[
        str | None,
        typer.Option(
            "--mask", metavar="MASK", help="causal, or boolean, which passes a fourth array."
        ),
    ] = None,
    eps: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="The norm's constant. Default 1e-5.")
    ] = None,
    torch: Annotated[bool, typer.Option("--torch", help="Pass tensors, not arrays.")] = False,
    seed: SeedOption = 0,
    budget: Annotated[
        int | None,
        typer.Option(metavar="CALLS", help="The most calls. Default 2,500, or fewer if slow."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="When one call counts as a hang.")
    ] = 10,
    max_length: Annotated[int, typer.Option(metavar="N", help="The most keys or entries.")] = 4097,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the report and the tests.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Test your own float kernel against the exact answer."""
    from symattn.audits.settings import read_settings, read_task
    from symattn.cli.audits import calls_shown, show_audits
    from symattn.drivers.audit import REPORT, RESULTS, TESTS, audit_all, write_audits
    from symattn.reports.audits import json_text, notes

    task = read_task(kind, dtype, mask, eps, torch)
    settings = read_settings(task, seed, budget, timeout, max_length)
    with calls_shown() as progress:
        audits = audit_all(functions, settings, out, progress)
    # First, so that a folder that cannot be written loses no finding.
    if as_json:
        say(json_text(audits, settings))
        for note in (f"{audit.function}: {note}" for audit in audits for note in notes(audit)):
            warn(f"note: {note}")
    else:
        show_audits(audits, task)
    if out is not None:
        write_audits(out, audits, settings)
        (warn if as_json else say)(f"wrote {out / REPORT}, {RESULTS} and {TESTS}")
    if audits[-1].interrupted:
        raise KeyboardInterrupt  # which ends the program with status 130
    finish(Exit.FAILS for audit in audits if audit.findings)
