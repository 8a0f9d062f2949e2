"""Rows that contradict a learner's guarantee, each as a small target file and a command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from symattn.models.io.storage import load, save
from symattn.processes import Lost, run_all
from symattn.stress.families import make_target
from symattn.stress.running import Row, repeat_command
from symattn.stress.shrinking import shrink
from symattn.stress.trials import Trial


def save_findings(
    trials: Sequence[Trial], rows: dict[str, Row], out: Path, seconds: float, workers: int | None
) -> list[Row]:
    """Shrink each finding that has no file yet, for up to `seconds`, and describe them all."""
    found = [
        (replace(trial, oracle=row["oracle"]), row, out / "findings" / f"{trial.id}.json")
        for trial in trials
        if (row := rows[trial.id])["finding"]
    ]
    new = [(trial, row, path) for trial, row, path in found if not path.exists()]
    jobs = [(trial, row["finding"], seconds) for trial, row, _ in new]
    # The last candidate may start just before the time is up.
    for index, small in run_all(shrink, jobs, seconds=2 * seconds, workers=workers):
        trial, _, path = new[index]
        save(make_target(trial) if isinstance(small, Lost) else small, path)
    return [
        {
            "id": row["id"],
            "finding": row["finding"],
            "target": str(path),
            "command": repeat_command(trial, load(path), str(path)),
        }
        for trial, row, path in found
    ]
