"""`symattn replay`."""

from pathlib import Path
from typing import Annotated

import typer

from symattn.cli.output import Exit, JsonFlag, finish, say, say_json, warn
from symattn.cli.rechecking import CoqOption, exported, prepare, show_exports
from symattn.cli.verdicts import one_line, show_result, status_of
from symattn.errors import InputError, Undecided


def command(
    certificates: Annotated[
        list[Path], typer.Argument(metavar="CERTIFICATE...", help="Files, or folders of them.")
    ],
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For each certificate.")] = 60,
    coq: CoqOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Check certificates again with the kernel alone, and print what each establishes."""
    from symattn.prover.limits import time_limit
    from symattn.prover.replaying import BadCertificate, replay
    from symattn.prover.results import CheckResult

    seconds, rows, statuses = time_limit(timeout), list[dict[str, object]](), []
    named: list[tuple[str, CheckResult | None]] = []
    prepare(coq)
    for path in _files(certificates):
        try:
            result = replay(path, timeout=seconds)
        except InputError as error:
            warn(f"error: {error}")
            statuses.append(Exit.BAD_INPUT)
        except (BadCertificate, Undecided) as error:
            verdict = "rejected" if isinstance(error, BadCertificate) else "unknown"
            rows.append(
                {"file": str(path), "valid": False, "verdict": verdict, "reason": str(error)}
            )
            named.append((path.stem, None))
            statuses.append(status_of(verdict))
            if not as_json:
                say(one_line(f"{path}: {verdict}: {error}"))
        else:
            rows.append({"file": str(path), "valid": True, **result.as_json()})
            named.append((path.stem, result))
            if not as_json:
                show_result(result, f"{path}: valid")
    if coq is not None and rows:
        exports = exported(coq, named)
        rows = [row | export.as_json() for row, export in zip(rows, exports, strict=True)]
        if not as_json:
            show_exports(coq, [name for name, _ in named], exports)
    if as_json and rows:
        say_json({"results": rows})
    finish(statuses)


def _files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        inside = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"{path}: the folder holds no .json file")
        files += inside
    return files
