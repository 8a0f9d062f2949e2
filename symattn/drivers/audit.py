"""`symattn.audit`: test float kernels against the exact answer, and write what was found."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from symattn.audits.auditing import Audit, run_audit
from symattn.audits.calling import InChildProcess, InThisProcess, Subject
from symattn.audits.settings import Settings, read_settings, read_task
from symattn.errors import InputError
from symattn.files.writing import refuse_to_replace_inputs, write_text
from symattn.reports.audits import audit_page, json_text

REPORT, RESULTS, TESTS = "report.html", "audit.json", "test_findings.py"
_TESTS_HEADER = "# Written by symattn audit: one test for each finding."

Function = Callable[..., Any] | str


def audit(
    function: Function | Sequence[Function],
    kind: str = "attention",
    dtype: Any = "float32",
    *,
    mask: str | None = None,
    eps: Any = None,
    torch: bool = False,
    seed: int = 0,
    budget: int | None = None,
    timeout: float = 10,
    max_length: int = 4097,
    out: str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Audit | list[Audit]:
    """Search for inputs on which a function strays further than any sound one would.

    A function runs in this process, and "FILE.py:FUNCTION" in a child process. A list gives a list
    of audits, on the same seed. `progress` is called with the calls so far and their limit.
    """
    task = read_task(kind, dtype, mask, eps, torch)
    settings = read_settings(task, seed, budget, timeout, max_length)
    several = isinstance(function, list | tuple)
    functions: list[Any] = list(function) if isinstance(function, list | tuple) else [function]
    folder = None if out is None else Path(out)
    audits = audit_all(functions, settings, folder, progress)
    if folder is not None:
        write_audits(folder, audits, settings)
    if audits[-1].interrupted:
        raise KeyboardInterrupt
    return audits if several else audits[0]


def audit_all(
    functions: Sequence[Function],
    settings: Settings,
    out: Path | None,
    progress: Callable[[int, int], None] | None,
) -> list[Audit]:
    """After Ctrl-C the last audit is `interrupted`. `out` is only made ready."""
    if not functions:
        raise InputError("there is no function to audit")
    audits: list[Audit] = []

    def report(done: int, total: int) -> None:
        if progress:
            progress(len(audits) * total + done, len(functions) * total)

    with ExitStack() as stack:
        subjects = [stack.enter_context(closing(_subject(each, settings))) for each in functions]
        if out is not None:
            _prepare(out, subjects)
        for function, subject in zip(functions, subjects, strict=True):
            label = function if isinstance(function, str) else subject.name
            audits.append(run_audit(subject, label, settings, report))
            subject.close()
            if audits[-1].interrupted:
                break
    return audits


def write_audits(out: Path, audits: Sequence[Audit], settings: Settings) -> None:
    tests = [finding.test for each in audits for finding in each.findings]
    write_text(out / RESULTS, json_text(audits, settings) + "\n")
    write_text(out / TESTS, "\n\n".join([_TESTS_HEADER, *tests]))
    write_text(out / REPORT, audit_page(audits, settings))


def _subject(function: Function, settings: Settings) -> Subject:
    if isinstance(function, str):
        return InChildProcess(function, settings.task)
    return InThisProcess(function, settings.task)


def _prepare(out: Path, subjects: Sequence[Subject]) -> None:
    """Refuse a folder before the work, and not after it."""
    files = [subject.file for subject in subjects]
    refuse_to_replace_inputs([out / name for name in (REPORT, RESULTS, TESTS)], files)
    for name, mark in ((TESTS, _TESTS_HEADER), (REPORT, "<title>symattn audit report")):
        if (out / name).is_file() and mark.encode() not in (out / name).read_bytes():
            raise InputError(f"{out / name}: no audit wrote it, so it is kept; name another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out}: cannot use it as a folder: {error.strerror}") from None
