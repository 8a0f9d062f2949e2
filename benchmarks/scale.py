"""Time and memory of whole commands, at a usual size and at ten times that.

python benchmarks/scale.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from papers import paper_text

KERNEL = """import numpy as np

def attention(q, k, v):
    scores = q @ k.T / np.sqrt(q.shape[-1]).astype(q.dtype)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ v
"""


def added(form, count):
    return " + ".join(form.format(n) for n in range(count))


def numbers(count, folder):
    return ["check", f"{added('exp(x{})', count)} >= {count} + {added('x{}', count)}"]


def false_numbers(count, folder):
    return ["check", f"{added('exp(x{})', count)} >= {count} + {added('2*x{}', count)}"]


def vectors(count, folder):
    claim = f"norm({added('x{}', count)}) <= {added('norm(x{})', count)}"
    return ["check", claim, "--vectors", " ".join(f"x{n}[n]" for n in range(count))]


def paper(count, folder):
    (folder / "paper.tex").write_text(paper_text(range(1, count + 1)))
    return ["check", "paper.tex"]


def audit(count, folder):
    (folder / "kernel.py").write_text(KERNEL)
    flags = ["--kind", "attention", "--dtype", "float32", "--max-length", str(count)]
    return ["audit", "kernel.py:attention", *flags]


INPUTS = (
    ("terms in a true claim about numbers", numbers, 10),
    ("terms in a false one", false_numbers, 10),
    ("vectors in a triangle inequality", vectors, 3),
    ("displays of two links in a paper", paper, 20),
    ("tokens in an audit", audit, 4096),
)


def measured(arguments, folder):
    """The memory is that of the largest process."""
    began = time.monotonic()
    words = [sys.executable, "-m", "symattn", *arguments]
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, code = time.monotonic() - began, os.waitstatus_to_exitcode(status)
    return f"{seconds:.1f} s, {usage.ru_maxrss // 1024} MiB, exit {code}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for words, command, usual in INPUTS:
            for count in (usual, 10 * usual):
                print(f"{count} {words}: {measured(command(count, Path(name)), name)}", flush=True)
