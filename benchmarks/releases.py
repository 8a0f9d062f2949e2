"""Time this checkout beside a released commit, in one run.

    python benchmarks/releases.py [--against COMMIT] [--only WORD] [--repeats N]

Both versions are installed into temporary folders, and share this environment's dependencies. Each
run is a fresh process, the versions take turns, and the least CPU time of each counts.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
RELEASE = "f4259e3"


@dataclass(frozen=True)
class Workload:
    """Code that runs in the checkout's folder under both versions."""

    name: str
    aim: float  # how many times as fast this checkout should be
    setup: str
    timed: str  # it may add CPU seconds that should not count to `excluded`
    correct: str  # an expression, since the time of a wrong answer means nothing


_EXACT = "result.status == 'exact' and result.matches_target"
_LOW_RANK_BOX = """
import numpy
random = numpy.random.default_rng(0)
K, Q = random.integers(-8, 9, (2, 8, 384)) / 256
v = random.integers(1, 9, 384) / 8

def head(X):
    global excluded
    began = time.process_time()
    weights = numpy.exp(X @ (K.T @ (Q @ X[-1])))
    output = weights @ X @ v / weights.sum()
    excluded += time.process_time() - began
    return output

box = symattn.black_box(head, 384, "noise:1e-12")
"""
# `check` would search in a child process, by the wall clock. This searches here, by CPU time.
_CLAIMS = """
import gc
from symattn import processes
from symattn.prover.settling import settle
try:
    from symattn.syntax.claim_files import read_claims
except ImportError:
    from symattn.claims.claim_files import read_claims
time.monotonic = time.process_time
sys.setrecursionlimit(5000)
gc.set_threshold(*getattr(processes, "GC_THRESHOLDS", [100_000]))  # as in each one's workers
names = ("activations", "classical", "false", "vectors")
entries = [entry for name in names for entry in read_claims(f"tests/prover/claims/{name}.toml")]

def is_lost(entry):
    outcome = settle(entry.claim, 10)
    verdict = getattr(getattr(outcome, "verdict", outcome), "kind", "unknown")
    if verdict != entry.notes["expect"]:
        print(f"{entry.name} is {verdict} under {symattn.__file__}", file=sys.stderr)
    return verdict != entry.notes["expect"]
"""

WORKLOADS = (
    Workload(
        "the search on the release's 178 claims, with each verdict as expected",
        1.5,
        _CLAIMS,
        "lost = list(filter(is_lost, entries))",
        "len(entries) == 178 and not lost",
    ),
    Workload(
        "multi-head, d = 48, H = 8, bits:600",
        3,
        "oracle = symattn.oracle(symattn.random_target(48, 1, heads=8), 'bits:600')",
        "result = symattn.learn(oracle, 'multi-head')",
        _EXACT,
    ),
    Workload(
        "full, d = 512, exact",
        1.5,
        "oracle = symattn.oracle(symattn.random_target(512, 1), 'exact')",
        "result = symattn.learn(oracle, 'full')",
        _EXACT,
    ),
    Workload(
        "low-rank, d = 384, r = 8, a NumPy box, without the box's own time",
        5,
        _LOW_RANK_BOX,
        "result = symattn.learn(box, 'low-rank', rank=8, norm_bound=2)",
        "result.status == 'bounded' and result.error_bound < 1e-2",
    ),
)

_PROGRAM = """
import os, sys, time
sys.path.insert(0, {site!r})
import symattn
if not symattn.__file__.startswith({site!r}):
    sys.exit("another copy of symattn was imported: " + symattn.__file__)
excluded = 0
{workload.setup}
start = sum(os.times()[:4])
{workload.timed}
seconds = sum(os.times()[:4]) - start - excluded
if not ({workload.correct}):
    sys.exit("the answer is wrong")
print(seconds)
"""


def install(source, site):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    return str(site)


def install_commit(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "released", filter="data")
    return install(folder / "released", folder / "released-site")


def install_checkout(folder):
    """From a copy, since building leaves files behind."""
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info")
    shutil.copytree(ROOT, folder / "checkout", ignore=leftovers)
    return install(folder / "checkout", folder / "checkout-site")


def seconds(workload, site):
    program = _PROGRAM.format(site=site, workload=workload)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": site}
    words = [sys.executable, "-P", "-c", program]
    run = subprocess.run(words, cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=True)
    return float(run.stdout.split()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--against", default=RELEASE, metavar="COMMIT")
    parser.add_argument("--only", default="", metavar="WORD", help="the workloads with this word")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sites = install_commit(arguments.against, Path(folder)), install_checkout(Path(folder))
        print(f"| Work | {arguments.against} | Now | Ratio | Aim |\n|---|---|---|---|---|")
        for workload in (each for each in WORKLOADS if arguments.only in each.name):
            runs = [[seconds(workload, site) for site in sites] for _ in range(arguments.repeats)]
            old, new = map(min, zip(*runs, strict=True))
            cells = f"{old:.1f} s | {new:.1f} s | {old / new:.1f} | {workload.aim}"
            print(f"| {workload.name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
