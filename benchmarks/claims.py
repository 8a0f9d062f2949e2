"""Score symattn, SymPy and cvc5 on claim files whose claims have an `expect` note.

python benchmarks/claims.py FILE.toml ... [--timeout SECONDS] [--alone]
"""

import argparse
from importlib.util import find_spec
from statistics import median

import symattn
from symattn.syntax.claim_files import read_claims
from symattn.processes import Lost, run_all
from symattn.prover.checking import check_all


def rival(name, entries, seconds):
    import provers

    jobs = [(getattr(provers, f"with_{name.lower()}"), entry.claim, seconds) for entry in entries]
    answers = dict(run_all(provers.timed, jobs, seconds=seconds + 0.5))
    return [as_verdict(answers[n], entry, seconds) for n, entry in enumerate(entries)]


def as_verdict(answer, entry, seconds):
    if isinstance(answer, Lost):
        return "unknown", seconds
    verdict, taken = answer
    if entry.notes["expect"] == "vacuous":
        # A rival is not asked whether the assumptions can hold, so it cannot be wrong here.
        return "vacuous" if verdict == "proved" else "unknown", taken
    return verdict, taken


def score(path, seconds, alone=False):
    entries = [entry for entry in read_claims(path) if "expect" in entry.notes]
    expected = [entry.notes["expect"] for entry in entries]
    results = check_all([(entry.name, entry.claim) for entry in entries], seconds)
    runs = {"symattn": [(result.verdict, result.seconds) for result in results]}
    for name in () if alone else ("SymPy", "cvc5"):
        if find_spec(name.lower()):
            runs[name] = rival(name, entries, seconds)
        else:
            print(f"{name} is not installed; the extra `benchmarks` has it")
    right = {
        name: {n for n, (verdict, _) in enumerate(run) if verdict == expected[n]}
        for name, run in runs.items()
    }
    print(f"{path}: {len(entries)} claims, {seconds:g} s each")
    for name, run in runs.items():
        unknown = sum(verdict == "unknown" for verdict, _ in run)
        wrong = len(run) - len(right[name]) - unknown
        line = f"  {name:8} settled {len(right[name]):3}  wrong {wrong:2}  unknown {unknown:3}"
        if shared := right[name] & right["symattn"]:
            theirs, ours = (median(runs[who][n][1] for n in shared) for who in (name, "symattn"))
            line += f"  median {1000 * theirs:6.1f} ms"
            line += f" (symattn on those: {1000 * ours:.1f} ms)" * (name != "symattn")
        print(line)
    for n, entry in enumerate(entries):
        if n not in right["symattn"]:
            print(f"  symattn: {entry.name} is {results[n].verdict}, expected {expected[n]}")
    certified = [result for result in results if result.certificate]
    if certified:
        replayed = [symattn.replay(result.certificate).seconds for result in certified]
        searched = [result.seconds for result in certified]
        quicker = sum(a < b for a, b in zip(replayed, searched, strict=True))
        proofs = [result for result in certified if result.verdict == "proved"]
        print(f"  search {sum(searched):.1f} s in all, and at most {max(searched):.1f} s")
        print(f"  replay {sum(replayed):.1f} s in all; quicker for {quicker} of {len(certified)}")
        print(f"  {sum('z3' not in r.trusts for r in proofs)} of {len(proofs)} proofs need no z3")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--alone", action="store_true", help="leave out SymPy and cvc5")
    arguments = parser.parse_args()
    for file in arguments.files:
        score(file, arguments.timeout, arguments.alone)
