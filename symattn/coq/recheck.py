"""`python -m symattn.coq.recheck DIR` exports the bundled results and the library, or fails."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from symattn.coq.projects import keep_only

Row = dict[str, Any]
NO_CLAIMS = ("instance", "cited")


def _report(command: str, folder: Path) -> Row:
    print(f"symattn {command} --coq {folder}", flush=True)
    arguments = [sys.executable, "-m", "symattn", command, "--coq", str(folder), "--json"]
    run = subprocess.run(arguments, stdout=subprocess.PIPE)
    if not run.stdout:
        sys.exit(run.returncode or 1)
    report: Row = json.loads(run.stdout)
    return report


def claims(scripts: Sequence[Row], lemmas: Sequence[Row]) -> dict[str, Row]:
    """All that needs a file, by name. A step that failed is among them, and has none."""
    steps = {
        f"{script['id']}-{n}": step
        for script in scripts
        for n, step in enumerate(script["steps"], 1)
        if step["evidence"] not in NO_CLAIMS
    }
    return steps | {f"lemma-{lemma['name']}": lemma for lemma in lemmas}


def finish(folder: Path, scripts: Sequence[Row], lemmas: Sequence[Row]) -> None:
    rows = claims(scripts, lemmas)
    keep_only(folder, {Path(row["coq"]) for row in [*rows.values(), *scripts] if row["coq"]})
    faults = [
        f"{name}: no file: {row['coq_reason']}" for name, row in rows.items() if not row["coq"]
    ]
    faults += [f"{script['id']}: it failed" for script in scripts if script["verdict"] == "failed"]
    if faults:
        sys.exit("\n".join(faults))
    print(f"wrote all {len(rows) - len(lemmas)} steps and {len(lemmas)} lemmas for Coq")


if __name__ == "__main__":
    target = Path(sys.argv[1])
    finish(target, _report("verify", target)["results"], _report("lemmas", target)["lemmas"])
