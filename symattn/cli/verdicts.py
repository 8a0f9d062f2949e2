"""What `check`, `replay` and `verify` share: showing a verdict, and saving its evidence."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symattn.cli.output import Exit, say
from symattn.errors import InputError
from symattn.files.writing import refuse_to_replace_inputs, write_text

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
    for line in result.trace:
        say(f"  trace: {line}")


def refuse_clashes(outputs: Sequence[Path | None], inputs: Sequence[str | Path]) -> None:
    """Before the work starts: no file to be written may be an input, or another of them."""
    refuse_to_replace_inputs(outputs, inputs)
    files = [os.path.realpath(path) for path in outputs if path and not path.is_char_device()]
    if clash := next((path for path, n in Counter(files).items() if n > 1), None):
        raise InputError(f"{clash}: two outputs would be written to it; name another file")


def certificate_paths(names: Iterable[str], folder: Path | None) -> list[Path]:
    if folder is None:
        return []
    paths: dict[str, Path] = {}
    for name in names:
        stem = re.sub(r"[^\w.-]+", "-", name)[:60].strip(".-") or "claim"
        stems = chain([stem], (f"{stem}-{n}" for n in count(2)))
        stem = next(stem for stem in stems if stem.lower() not in paths)
        paths[stem.lower()] = folder / f"{stem}.json"
    return list(paths.values())


def save_certificates(
    results: Sequence[tuple[str, "CheckResult | None"]], folder: Path, inputs: Sequence[str | Path]
) -> None:
    """Save each under its name. A name with no verdict now loses the certificate it had."""
    from symattn.certificates.documents import certificate_text

    paths = certificate_paths((name for name, _ in results), folder)
    refuse_to_replace_inputs(paths, inputs)
    for (_, result), path in zip(results, paths, strict=True):
        if result is not None and result.certificate is not None:
            write_text(path, certificate_text(result.certificate))
        elif _is_certificate(path):
            try:
                path.unlink()
            except OSError as error:
                raise InputError(f"{path}: cannot remove it: {error.strerror}") from None


def _is_certificate(path: Path) -> bool:
    from symattn.prover.replaying import load_certificate

    with suppress(InputError):
        return path.is_file() and bool(load_certificate(path))
    return False
