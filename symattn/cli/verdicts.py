"""What `check`, `replay` and `verify` share: showing a verdict, and saving its evidence."""

import re
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symattn.cli.output import Exit, say
from symattn.files.writing import write_text

if TYPE_CHECKING:
    from symattn.prover.results import CheckResult

CertificatesOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save a certificate of each verdict here.")
]
ReportOption = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Write the results as one web page.")
]
LatexOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the results as a LaTeX appendix.")
]


def status_of(verdict: str) -> Exit:
    if verdict in ("proved", "checked"):
        return Exit.HOLDS
    return Exit.FAILS if verdict in ("refuted", "failed", "rejected") else Exit.UNDECIDED


def one_line(text: str) -> str:
    """A user's label, which must not be able to pose as a line of ours."""
    return text.replace("\n", "\\n")


def show_result(result: "CheckResult", label: str = "", statement: bool = True) -> None:
    trusts = " (trusts z3)" if "z3" in result.trusts else ""
    say(f"{one_line(label)}{': ' if label else ''}{result.verdict}{trusts}")
    for line in (*(result.statement if statement else ()), *result.lines()):
        say(f"  {line}")


def save_certificates(results: Iterable["CheckResult"], folder: Path) -> None:
    from symattn.certificates.documents import certificate_text

    taken: set[str] = set()
    for result in results:
        if result.certificate is not None:
            stem = re.sub(r"[^\w.-]+", "-", result.name)[:60].strip(".-") or "claim"
            names = chain([stem], (f"{stem}-{n}" for n in count(2)))
            name = next(name for name in names if name.lower() not in taken)
            taken.add(name.lower())
            write_text(folder / f"{name}.json", certificate_text(result.certificate))
