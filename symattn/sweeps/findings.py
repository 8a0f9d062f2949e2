"""Rows that contradict a learner's guarantee, each as a small target file and a command."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from symattn.learners.core.promises import flag
from symattn.models.base import Model
from symattn.models.io.storage import load, save
from symattn.processes import Lost, run_all
from symattn.sweeps.own_inputs import Own, OwnInputs
from symattn.sweeps.running import Row, learner_options, target_of
from symattn.sweeps.shrinking import shrink
from symattn.sweeps.trials import Trial


def finding_path(out: Path, trial: Trial, digest: str | None) -> Path:
    """A changed learner or target gets a file of its own."""
    return out / "findings" / f"{'-'.join(filter(None, (trial.id, digest)))}.json"


def save_findings(
    trials: Sequence[Trial],
    rows: dict[str, Row],
    own: OwnInputs,
    out: Path,
    seconds: float,
    workers: int | None,
) -> list[Row]:
    """Shrink each finding that has no file yet, for up to `seconds`, and describe them all."""
    found = [
        (replace(trial, oracle=row["oracle"]), row, finding_path(out, trial, row["digest"]))
        for trial in trials
        if (row := rows[trial.id])["finding"]
    ]
    new = [(trial, row, path) for trial, row, path in found if not path.exists()]
    jobs = [(trial, own.of(trial), row["finding"], seconds) for trial, row, _ in new]
    # The last candidate may start just before the time is up.
    for index, small in run_all(shrink, jobs, seconds=2 * seconds, workers=workers):
        trial, _, path = new[index]
        save(target_of(trial, own.of(trial)) if isinstance(small, Lost) else small, path)
    return [
        {
            "id": row["id"],
            "finding": row["finding"],
            "target": str(path),
            "command": _command(trial, own.of(trial), load(path), path),
        }
        for trial, row, path in found
    ]


def _command(trial: Trial, own: Own, target: Model, path: Path) -> str:
    """What repeats the trial on the target that is saved at the path."""
    file = f"./{path}" if str(path).startswith("-") else str(path)
    settings = {"oracle": trial.oracle, "seed": trial.seed, "noise_pattern": trial.noise_pattern}
    if own.learner is None:
        words = ["symattn", "learn", file, "--method", trial.method]
        settings |= learner_options(trial, target)
    elif isinstance(own.learner.source, str):
        words = ["symattn", "stress", "--target", file, "--method", own.learner.source]
        settings |= {"epsilon": trial.epsilon, "out": file.removesuffix(".json")}
    else:
        settings |= {"epsilon": trial.epsilon, "target": file}
        keywords = (f"{key}={value!r}" for key, value in settings.items() if value is not None)
        return f"symattn.stress(method={trial.method}, {', '.join(keywords)})"
    for name, value in settings.items():
        if value is True:
            words.append(flag(name))
        elif value is not None:
            words += [flag(name), str(value)]
    return shlex.join(words)
