"""Check claim files, export each verdict to Coq, and time `coqc` on each file alone.

python benchmarks/coq.py FILE_OR_FOLDER ... [--timeout SECONDS] [--folder DIR]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from symattn.coq.projects import write_project
from symattn.prover.checking import check_all
from symattn.syntax.claim_files import read_claims

PATIENCE = 300  # seconds for one file


def made(folder, target):
    """Make one target anew. The result is the CPU time, and Coq's complaint if it has one."""
    (folder / target).unlink(missing_ok=True)
    command = ["make", "-s", "-j1", "-C", folder, f"COQC=timeout {PATIENCE} coqc", target]
    before = sum(os.times()[2:4])
    run = subprocess.run(command, capture_output=True, text=True)
    return sum(os.times()[2:4]) - before, " ".join(run.stderr.split()) if run.returncode else None


def outcome(folder, result):
    """One verdict at a time is exported, so that no file gains by steps that another shares."""
    (export,) = write_project(folder, [(result.name, result.certificate)])
    if export.path is None:
        return "no file", None, export.reason
    seconds, complaint = made(folder, f"claims/{export.path.stem}.vo")
    return "failed" if complaint else "accepted", seconds, complaint


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--timeout", type=float, default=10, help="for each claim's search")
    parser.add_argument("--folder", type=Path, default=Path("build/coq-benchmark"))
    options = parser.parse_args()
    write_project(options.folder, [])
    subprocess.run(["make", "-s", "-C", options.folder, "Symattn/Kernel.vo"], check=True)
    rows = []
    for path in (x for p in options.paths for x in (sorted(p.glob("*.toml")) or [p])):
        claims = [(f"{path.stem}-{entry.name}", entry.claim) for entry in read_claims(str(path))]
        for result in check_all(claims, options.timeout):
            if result.certificate is not None:
                rows.append(row := outcome(options.folder, result))
                time = "" if row[1] is None else f"{row[1]:.1f} s"
                print(f"{row[0]:8} {time:>7} {result.name} {(row[2] or '')[:300]}", flush=True)
    kinds = [kind for kind, _, _ in rows]
    times = [seconds for kind, seconds, _ in rows if kind == "accepted"] or [0]
    print(
        f"{len(rows)} verdicts: {kinds.count('accepted')} accepted, {kinds.count('no file')} with "
        f"no file, {kinds.count('failed')} failed\n"
        f"CPU time of an accepted file: median {median(times):.1f} s, most {max(times):.1f} s"
    )
    return int("failed" in kinds)


if __name__ == "__main__":
    sys.exit(main())
