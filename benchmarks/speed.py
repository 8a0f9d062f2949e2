"""Time symattn beside what a researcher would write by hand, in one run.

    python benchmarks/speed.py [--checkpoint distilbert/distilgpt2] [--claims FILE.toml]

Each time covers the oracle and the learner together. The hand-written loops get their best: they
touch only a probe's nonzero entries, make no checks, and have their inputs converted beforehand.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import mpmath
import sympy
from claims import score

import symattn

REPEATS = 3


def best_of(run):
    """The least time a query, where `run` returns its number of queries."""
    times = []
    for _ in range(REPEATS):
        sympy.core.cache.clear_cache()
        began = time.process_time()
        queries = run()
        times.append((time.process_time() - began) / queries)
    return min(times)


def with_symattn(dim, spec):
    target = symattn.random_target(dim)

    def run():
        result = symattn.learn(symattn.oracle(target, spec), method="full")
        require(result.status == "exact" and result.matches_target)
        return result.queries

    return best_of(run)


def require(correct):
    if not correct:
        raise SystemExit("a run gave the wrong answer, so its time means nothing")


def head(W, v, rows, exp):
    """The output on sparse rows, each a list of (index, entry)."""
    weights = [exp(sum(a * W[i][j] * b for i, a in x for j, b in rows[-1])) for x in rows]
    values = [sum(a * v[i] for i, a in x) for x in rows]
    return sum(w * value for w, value in zip(weights, values, strict=True)) / sum(weights)


def by_hand(dim, entries, number, exp, solve):
    target = symattn.random_target(dim)
    exact = [[Fraction(int(x.p), int(x.q)) for x in row] for row in target.W.tolist()]
    W = [[number(x) for x in row] for row in exact]
    v = [number(Fraction(int(x.p), int(x.q))) for x in target.v]
    pairs = [(i, j) for i in range(dim) if v[i] for j in range(dim) if i != j]
    pairs = pairs[:: max(1, len(pairs) // entries)]

    def run():
        for i, j in pairs:
            y = head(W, v, [[(i, 1), (j, 1)], [(j, 1)]], exp)
            require(solve((y - v[j]) / v[i]) == exact[i][j])
        return len(pairs)

    return best_of(run)


def with_sympy(dim):
    def solve(weight):
        top, bottom = sympy.fraction(sympy.together(weight))
        odds = sympy.expand(top) / sympy.expand(bottom - top)
        found = sympy.expand_log(sympy.log(odds), force=True)
        return Fraction(int(found.p), int(found.q))

    return by_hand(dim, 200, sympy.Rational, sympy.exp, solve)


def with_mpmath(dim, bits):
    def solve(weight):
        sign, mantissa, exponent, _ = mpmath.log(weight / (1 - weight))._mpf_
        top = int(-mantissa if sign else mantissa) << max(0, exponent)
        return Fraction(top, 1 << max(0, -exponent)).limit_denominator(16)

    with mpmath.workprec(bits):
        return by_hand(
            dim, 20_000, lambda x: mpmath.mpf(x.numerator) / x.denominator, mpmath.exp, solve
        )


def command(*words):
    """The output, the processor seconds and the peak MiB of one symattn command."""
    with subprocess.Popen([sys.executable, "-m", "symattn", *words], stdout=subprocess.PIPE) as run:
        output = run.stdout.read()
        usage = os.wait4(run.pid, 0)[2]
    mebibyte = 2**20 if sys.platform == "darwin" else 2**10
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / mebibyte


def real_head(checkpoint):
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "head.json"))
        command("import", checkpoint, "--layer", "0", "--head", "0", "--out", path)
        for method in ("full", "low-rank"):
            output, seconds, memory = command("learn", path, "--method", method, "--json")
            result = json.loads(output)
            require(result["status"] == "exact" and result["matches_target"])
            cost = f"{result['queries']:,} queries, {seconds:.1f} s, {memory:.0f} MiB"
            print(f"{checkpoint}, {method}: {cost}")


def heavy_imports_for_help():
    words = [sys.executable, "-X", "importtime", "-m", "symattn", "--help"]
    lines = subprocess.run(words, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    return sorted(loaded & {"sympy", "z3", "matplotlib"})


def compare(work, ours, rival, theirs):
    times = f"{1e6 * ours:.1f} us a query; {rival}: {1e6 * theirs:,.1f} us"
    print(f"{work}: {times}; ratio {theirs / ours:.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--checkpoint", help="also recover head 0 of layer 0 of this checkpoint")
    parser.add_argument("--claims", help="also time `check` and `replay` on this claim file")
    arguments = parser.parse_args()
    compare("full, exact, d = 256", with_symattn(256, "exact"), "SymPy", with_sympy(256))
    compare(
        "full, bits:256, d = 256", with_symattn(256, "bits:256"), "mpmath", with_mpmath(256, 256)
    )
    for spec in ("exact", "bits:256"):
        compare(f"full, {spec}, d = 64", with_symattn(64, spec), "d = 640", with_symattn(640, spec))
    print(f"heavy imports for --help: {', '.join(heavy_imports_for_help()) or 'none'}")
    if arguments.checkpoint:
        real_head(arguments.checkpoint)
    if arguments.claims:
        score(arguments.claims, 10)


if __name__ == "__main__":
    main()
