"""`symattn.stress`: run a sweep or carry it on, and write its files."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from symattn.errors import InputError, counted
from symattn.files.writing import refuse_to_replace_inputs
from symattn.numbers.rationals import whole_number
from symattn.reports.sweeps import write_report
from symattn.sweeps.executors import run_locally, run_on_dask
from symattn.sweeps.findings import save_findings
from symattn.sweeps.grids import all_grids, from_keywords
from symattn.sweeps.journal import JOURNAL, Journal, open_journal, sweep_digest
from symattn.sweeps.own_inputs import OwnInputs
from symattn.sweeps.planning import Sweep, plan
from symattn.sweeps.results import CSV, JSON, REPORT, write_results
from symattn.sweeps.running import Row
from symattn.sweeps.trials import Trial


@dataclass(frozen=True)
class Swept:
    """It also unpacks as `rows, findings`."""

    rows: list[Row]
    findings: list[Row]
    skipped: list[Row]

    def __iter__(self) -> Iterator[list[Row]]:
        return iter((self.rows, self.findings))

    def __repr__(self) -> str:
        rows, findings = counted(len(self.rows), "row"), counted(len(self.findings), "finding")
        return f"<sweep of {rows}, with {findings}>"


@dataclass(frozen=True)
class Means:
    """How a sweep is run. Only the time limit can change a row."""

    timeout: float
    workers: int | None
    scheduler: str | None
    tell: Callable[[str], None] = field(repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.timeout, int | float) and 0 < self.timeout < float("inf")):
            raise InputError(f"--timeout must be a positive number of seconds, not {self.timeout}")
        if self.workers is not None:
            whole_number(self.workers, "--workers", 1, 1024)


def stress(
    file: str | Path | None = None,
    *,
    out: str | Path | None = None,
    timeout: float = 60,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **axes: Any,
) -> Swept:
    """Run every combination of the axes, each one value or several, against exact targets.

    A `method` may be a function from an oracle to a model, and a `target` a model or its file.
    Without `out` nothing is kept but the targets of findings, in a temporary folder.
    """
    means = Means(timeout, workers, scheduler, logging.getLogger("symattn").warning)
    own, path = OwnInputs(), None if file is None else Path(file)
    sweep = plan(all_grids(path, from_keywords(axes, own), own), own)
    report = progress or (lambda done, total: None)
    if out is not None:
        given = ({"file": file} if file else {}) | axes
        call = f"symattn.stress({', '.join(f'{k}={_shown(v)}' for k, v in given.items())})"
        return run_sweep(sweep, Path(out), means, report, call)
    folder, swept = Path(tempfile.mkdtemp(prefix="symattn-")), None
    try:
        swept = run_sweep(sweep, folder, means, report, None)
        return swept
    finally:
        if swept is None or not swept.findings:
            shutil.rmtree(folder)


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return getattr(value, "__name__", None) or repr(value)


def run_sweep(
    sweep: Sweep, out: Path, means: Means, progress: Callable[[int, int], None], command: str | None
) -> Swept:
    """The report is headed by the command, and there is none without one."""
    trials, own, seconds = sweep.trials, sweep.own, means.timeout
    refuse_to_replace_inputs([out / name for name in (JOURNAL, CSV, JSON, REPORT)], own.files)
    if sweep.idle_axes:
        means.tell(f"warning: no trial of this sweep uses {', '.join(sweep.idle_axes)}")
    with open_journal(out, trials) as journal:
        waiting = _waiting(sweep, journal, out, means)
        if means.scheduler is not None and waiting:
            running = run_on_dask(waiting, own, seconds, means.scheduler, means.tell)
        else:
            running = run_locally(waiting, own, seconds, means.workers)
        done, digests = len(trials) - len(waiting), {t.id: own.digest(t) for t in waiting}
        try:
            with closing(running):
                progress(done, len(trials))
                for row in running:
                    journal.add(row | {"digest": digests[row["id"]]}, seconds)
                    done += 1
                    progress(done, len(trials))
            findings = save_findings(trials, journal.rows, own, out, seconds, means.workers)
        except KeyboardInterrupt:
            if command is not None:
                saved = f"{done:,} of {len(trials):,} rows saved in {out}"
                means.tell(f"stopped with {saved}; the same command carries on")
            raise
        rows = [journal.rows[trial.id] for trial in trials]
        write_results(out, sweep_digest(trials), rows, findings, sweep.skipped)
        if command is not None:
            write_report(out / REPORT, rows, findings, sweep.skipped, command)
    return Swept(rows, findings, sweep.skipped)


def _waiting(sweep: Sweep, journal: Journal, out: Path, means: Means) -> list[Trial]:
    stored = {t: journal.rows[t.id]["digest"] for t in sweep.trials if t.id in journal.rows}
    stale = {trial: old for trial, old in stored.items() if old != sweep.own.digest(trial)}
    changed = dict.fromkeys(
        label for trial, old in stale.items() for label in sweep.own.changed(trial, old)
    )
    if changed:
        again = counted(len(stale), "trial")
        means.tell(f"{', '.join(changed)} changed since the last run; running {again} again")
    waiting = [t for t in sweep.trials if t in stale or journal.lacks(t, means.timeout)]
    if done := len(sweep.trials) - len(waiting):
        means.tell(f"{done:,} of {len(sweep.trials):,} trials are in {out} already")
    return waiting
