"""`symattn verify`."""

from typing import TYPE_CHECKING, Annotated

import typer

from symattn.cli.output import JsonFlag, finish, progress_bar, say, say_json
from symattn.cli.verdicts import (
    CertificatesOption,
    LatexOption,
    ReportOption,
    one_line,
    refuse_clashes,
    save_certificates,
    status_of,
)

if TYPE_CHECKING:
    from symattn.prover.scripts.verifying import ScriptResult


def command(
    scripts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID or SCRIPT.py]...", help="All bundled results by default."),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print each derivation.")] = False,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For each step.")] = 60,
    certificates: CertificatesOption = None,
    report: ReportOption = None,
    latex: LatexOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Run the bundled proof scripts, or your own."""
    from symattn.prover.scripts.verifying import verify

    refuse_clashes([report, latex], scripts or [])
    with progress_bar("scripts") as progress:
        results = verify(*scripts or (), timeout=timeout, progress=progress)
    if as_json:
        say_json({"results": [result.as_json() for result in results]})
    else:
        for result in results:
            if show or result.verdict == "failed":
                _derivation(result, everything=show)
        _table(results)
    if certificates is not None:
        steps = [(r.id, n, step) for r in results for n, step in enumerate(r.steps, 1)]
        checks = [(f"{script}-{number}", step.check) for script, number, step in steps]
        save_certificates(checks, certificates, scripts or [])
    if report or latex:
        from symattn.reports.verdicts import sections_of_scripts, write_reports

        write_reports("Verified results", sections_of_scripts(results), report, latex)
    finish(status_of(result.verdict) for result in results)


def _derivation(result: "ScriptResult", everything: bool) -> None:
    say(one_line(": ".join(filter(None, (f"{result.id} ({result.origin})", result.title)))))
    for word, definition, _ in result.definitions:
        say(f"  {word} {definition}")
    for number, step in enumerate(result.steps, 1):
        if everything or step.evidence == "failed":
            origin = f" ({step.origin})" if step.origin not in (result.origin, "variant") else ""
            say(one_line(f"  {number}. [{step.evidence}]{origin} {step.statement}"))
            uses = f"uses {', '.join(map(str, step.uses))}" if step.uses else ""
            for line in filter(None, (step.because, uses, *step.details)):
                say(one_line(f"       {line}"))
    say()


def _table(results: list["ScriptResult"]) -> None:
    rows = [("result", "origin", "verdict", "trusts", "steps")]
    rows += [(one_line(r.id), r.origin, r.verdict, ", ".join(r.trusts), r.tally) for r in results]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
