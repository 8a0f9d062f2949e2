"""`symattn verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symattn.cli.output import JsonFlag, finish, progress_bar, say, say_json
from symattn.cli.rechecking import CoqOption, exported, prepare, show_exports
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
    coq: CoqOption = None,
    report: ReportOption = None,
    latex: LatexOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Run the bundled proof scripts, or your own."""
    from symattn.prover.scripts.verifying import verify

    refuse_clashes([report, latex], scripts or [])
    prepare(coq)
    with progress_bar("scripts") as progress:
        results = verify(*scripts or (), timeout=timeout, progress=progress)
    rows = [result.as_json() for result in results]
    if not as_json:
        for result in results:
            if show or result.verdict == "failed":
                _derivation(result, everything=show)
        _table(results)
    if coq is not None:
        _write_for_coq(coq, results, rows, quietly=as_json)
    if as_json:
        say_json({"results": rows})
    if certificates is not None:
        steps = [(r.id, n, step) for r in results for n, step in enumerate(r.steps, 1)]
        checks = [(f"{script}-{number}", step.check) for script, number, step in steps]
        save_certificates(checks, certificates, scripts or [])
    if report or latex:
        from symattn.reports.verdicts import sections_of_scripts, write_reports

        write_reports("Verified results", sections_of_scripts(results), report, latex)
    finish(status_of(result.verdict) for result in results)


def _write_for_coq(
    folder: Path, results: list["ScriptResult"], rows: list[dict[str, Any]], quietly: bool
) -> None:
    """Each step that is a claim gets a theorem, and each script a file that lists its steps'."""
    from symattn.coq.projects import Export, write_scripts

    places = [
        (k, n, step.check)
        for k, result in enumerate(results)
        for n, step in enumerate(result.steps, 1)
        if step.evidence not in ("instance", "cited")
    ]
    named = [(f"{results[k].id}-{n}", check) for k, n, check in places]
    exports, steps = exported(folder, named), [dict[int, Export]() for _ in results]
    for (k, n, _), export in zip(places, exports, strict=True):
        steps[k][n] = export
    wholes = write_scripts(folder, [(r.id, own) for r, own in zip(results, steps, strict=True)])
    for row, own, whole in zip(rows, steps, wholes, strict=True):
        row.update(whole.as_json())
        for n, step in enumerate(row["steps"], 1):
            step.update(own.get(n, Export(None, "the step is no claim")).as_json())
    if not quietly:
        show_exports(folder, [name for name, _ in named], exports)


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
