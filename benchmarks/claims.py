"""Score symattn, SymPy and cvc5 on claim files whose claims have an `expect` note.

python benchmarks/claims.py FILE_OR_FOLDER ... [--timeout SECONDS] [--alone] [--replay]
"""

import argparse
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import provers

import symattn
from symattn.processes import Lost, run_all
from symattn.syntax.claim_files import read_claims


def answers(name, entries, seconds):
    jobs = [(name, entry.claim, seconds) for entry in entries]
    found = dict(run_all(provers.answer, jobs, seconds=provers.PATIENCE * seconds + 5))
    rows = []
    for n, entry in enumerate(entries):
        verdict, *rest = ("unknown", seconds, None) if isinstance(found[n], Lost) else found[n]
        if name != "symattn" and entry.notes["expect"] == "vacuous":
            # A rival is not asked whether the assumptions can hold, so it cannot be wrong here.
            verdict = "vacuous" if verdict == "proved" else "unknown"
        rows.append((verdict, *rest))
    return rows


def share(part, whole):
    return f"{part:3} of {whole} ({part / max(whole, 1):4.0%})"


def score(path, seconds, alone=False, replay=False):
    """Print a file's scores, and return the counts that add up over files."""
    entries = [entry for entry in read_claims(path) if "expect" in entry.notes]
    expected = [entry.notes["expect"] for entry in entries]
    runs = {"symattn": answers("symattn", entries, seconds)}
    for name in () if alone else ("SymPy", "cvc5"):
        if find_spec(name.lower()):
            runs[name] = answers(name, entries, seconds)
        else:
            print(f"{name} is not installed; the extra `benchmarks` has it")
    right = {
        name: {n for n, (verdict, *_) in enumerate(run) if verdict == expected[n]}
        for name, run in runs.items()
    }
    print(f"{path}: {len(entries)} claims, {seconds:g} s of CPU time each")
    for name, run in runs.items():
        unknown = sum(verdict == "unknown" for verdict, *_ in run)
        wrong = len(run) - len(right[name]) - unknown
        line = f"  {name:8} settled {share(len(right[name]), len(run))}  wrong {wrong}"
        if shared := right[name] & right["symattn"]:
            theirs, ours = (median(runs[who][n][1] for n in shared) for who in (name, "symattn"))
            line += f"  median {1000 * theirs:6.1f} ms"
            if name != "symattn":
                line += f" (symattn on those: {1000 * ours:.1f} ms)"
        print(line)
    for entry, wanted, (verdict, *_) in zip(entries, expected, runs["symattn"], strict=True):
        if verdict != wanted:
            print(f"  symattn: {entry.name} is {verdict}, expected {wanted}")
    certified = [result for verdict, _, result in runs["symattn"] if verdict != "unknown"]
    if certified:
        searched = [taken for verdict, taken, _ in runs["symattn"] if verdict != "unknown"]
        print(f"  search {sum(searched):.1f} s in all, and at most {max(searched):.1f} s")
    if certified and replay:
        replayed = sum(symattn.replay(result.certificate).seconds for result in certified)
        print(f"  replay {replayed:.1f} s in all")
    trusting = sum("z3" in result.trusts for result in certified)
    print(f"  verdicts that trust z3: {share(trusting, len(certified))}")
    counts = {name: len(settled) for name, settled in right.items()}
    return Counter(counts, claims=len(entries), verdicts=len(certified), z3=trusting)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--alone", action="store_true", help="leave out SymPy and cvc5")
    parser.add_argument("--replay", action="store_true", help="time the certificates too")
    arguments = parser.parse_args()
    paths = [Path(name) for name in arguments.files]
    files = [file for p in paths for file in (sorted(p.glob("*.toml")) if p.is_dir() else [p])]
    totals = sum(
        (score(file, arguments.timeout, arguments.alone, arguments.replay) for file in files),
        Counter(),
    )
    if len(files) > 1:
        print("In all")
        for name in ("symattn",) if arguments.alone else ("symattn", "SymPy", "cvc5"):
            print(f"  {name:8} settled {share(totals[name], totals['claims'])}")
        print(f"  verdicts that trust z3: {share(totals['z3'], totals['verdicts'])}")
