"""`--coq DIR`: writing a command's verdicts as a Coq project, and saying what became of each."""

from collections.abc import Sequence
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from symattn.cli.output import progress_bar, say
from symattn.cli.verdicts import one_line

if TYPE_CHECKING:
    from symattn.coq.projects import Export
    from symattn.prover.results import CheckResult

CoqOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write each verdict here as a Coq theorem.")
]
Named = Sequence[tuple[str, "CheckResult | None"]]


def prepare(folder: Path | None) -> None:
    if folder is not None:
        from symattn.coq.projects import refuse_foreign

        refuse_foreign(folder)


def exported(folder: Path, results: Named) -> list["Export"]:
    from symattn.coq.projects import write_project

    certificates = [(name, None if r is None else r.certificate) for name, r in results]
    with progress_bar("Coq files") as progress:
        return write_project(folder, certificates, progress)


def show_exports(folder: Path, names: Sequence[str], exports: Sequence["Export"]) -> None:
    for name, export in zip(names, exports, strict=True):
        if export.path is None:
            say(one_line(f"{name}: not written for Coq: {export.reason}"))
    if written := sum(export.path is not None for export in exports):
        command = f"make -C {quote(str(folder))}"
        say(one_line(f"wrote {written} of {len(exports)} for Coq; check with `{command}`"))
