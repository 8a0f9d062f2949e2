"""Search for proofs of false claims, with nothing but the kernel in the way. None may be found.

python benchmarks/mutants.py [--count N] [--seconds S] [--seed N] [--kinds KIND ...]

A mutant is a claim of the tests with one or two small changes. It is kept if the kernel accepts a
counterexample. The search then runs without the refutation and the samples that would stop it.
"""

import argparse
import gc
import re
import sys
import time
import traceback
from collections import Counter
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from random import Random
from unittest.mock import patch

from symattn.errors import InputError
from symattn.files.toml import read_toml
from symattn.kernel.claims import Claim, formula
from symattn.kernel.errors import Unable
from symattn.kernel.points import holds
from symattn.kernel.verdicts import Verdict
from symattn.processes import GC_THRESHOLDS
from symattn.prover.budget import Search
from symattn.prover.counterexamples.hunt import Hunt
from symattn.prover.outcomes import Options
from symattn.prover.settling import settle
from symattn.syntax.scopes import KEYS, declare
from symattn.syntax.statements import as_list, make_claim

CLAIMS = Path(__file__).parents[1] / "tests" / "prover" / "claims"
UNGUARDED = Options(refute=False, prune=False)
_MOST_MISSES = 5000
_ALIKE = (
    "sum mean max min prod",
    "sum norm logsumexp entropy",
    "all any",
    "softmax exp sigmoid",
    "exp log sqrt abs",
    "sigmoid tanh softplus relu gelu silu erf",
    "sin cos tan asin acos atan",
    "sinh cosh tanh",
    "floor ceil sign abs",
    "log log2 log10",
    "norm opnorm trace",
    "layernorm rmsnorm",
)
_WRAPPERS = "abs sqrt floor ceil sign sin cos tan asin acos atan erf gelu silu log2 log10 relu"
_NAME = r"(?<![\w.])(?<!for )[A-Za-z]\b(?![(\[])"
_SIMPLE = r"(?:[^(),]|\([^()]*\))+"
# For each kind of change: patterns, with what may take their place.
CHANGES = {
    "constant": {
        r"(?<![\w.])\d+(\.\d+)?(?![\w.])": [
            *(r"(\g<0> + 1)", r"(\g<0> - 1)", r"(\g<0>/2)", r"(2*\g<0>)", r"(-\g<0>)"),
            *(r"(\g<0> + 1/1000)", r"(\g<0> - 1/1000)", "0"),
        ]
    },
    "comparison": {
        "<=": ["<", "<", "==", ">="],
        ">=": [">", ">", "==", "<="],
        "<(?!=)": ["<=", ">", "!="],
        ">(?!=)": [">=", "<", "!="],
        "==": ["<=", ">=", "<", "!="],
        "!=": ["==", "<", ">"],
    },
    "range": {
        rf"range\(({_SIMPLE})\)": [
            *(r"range(\1 - 1)", r"range(\1 + 1)", r"range(1, \1)", r"range(-1, \1)"),
            *(r"range(\1, 0)", r"range(\1 - 2)", r"range(2, \1)", r"range(2*\1)", "range(1)"),
        ],
        rf"range\(({_SIMPLE}),({_SIMPLE})\)": [
            *(r"range(\1 - 1,\2)", r"range(\1 + 1,\2)", r"range(\1,\2 - 1)", r"range(\1,\2 + 1)")
        ],
        r"\[([ijk])\]": [r"[\1 + 1]", r"[\1 - 1]", "[0]", "[-1]"],
        r" if \w != \w": [""],
        rf"\b(sum|max|min|prod)\(({_SIMPLE})\)": [
            rf"\1((\2)[place] for place in range({span}))"
            for span in ("n - 1", "1, n", "n + 1", "1", "2")
        ],
    },
    "operator": {
        r" \+ ": [" - "],
        " - ": [" + "],
        r"(?<!\*)\*(?!\*)": ["/", " + "],
        "/": ["*"],
        " and ": [" or "],
        " or ": [" and "],
        r"\.T\b": [""],
        r", (1|inf)\)": [")", ", 1)", ", inf)"],
        r"\bn\b": ["(n - 1)", "(n + 1)", "1"],
    },
    "function": {
        rf"\b({'|'.join(names.split())})\(": [f"{name}(" for name in names.split()]
        for names in _ALIKE
    },
    "wrapped": {_NAME: [rf"{name}(\g<0>)" for name in _WRAPPERS.split()]},
    # These leave the value alone almost everywhere, so the old proof nearly works.
    "hole": {
        _NAME: [
            *(r"(\g<0>**2/\g<0>)", r"exp(log(\g<0>))", r"(sqrt(\g<0>)**2)", r"sqrt(\g<0>**2)"),
            *(r"(\g<0> if \g<0> != 1 else 0)", r"(\g<0>*diff(abs(\g<0>), \g<0>)**2)"),
        ]
    },
}
KINDS = (*CHANGES, "assumption")


@dataclass(frozen=True)
class Mutant:
    name: str
    kind: str
    texts: dict  # as in a claim file
    claim: Claim  # with just one part to show, which is false


@dataclass
class Tally:
    kinds: Counter = field(default_factory=Counter)
    proved: list = field(default_factory=list)
    crashes: dict = field(default_factory=dict)  # the mutants, by the place of the error
    seconds: float = 0.0  # of CPU, in the search for proofs

    def search(self, mutant, seconds):
        self.kinds[mutant.kind] += 1
        began = time.process_time()
        try:
            # The search would go on after a wrong step, and forget where it was made.
            with patch.object(Search, "surviving_faults", nullcontext):
                verdict = settle(mutant.claim, seconds, UNGUARDED).verdict
            if isinstance(verdict, Verdict) or verdict.implication_holds:
                self.proved.append(mutant)
        except Exception as error:
            self.crashed(error, mutant)
        self.seconds += time.process_time() - began

    def crashed(self, error, mutant):
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if "kernel" not in Path(frame.filename).parts][-1]
        place = f"{type(error).__name__} in {Path(last.filename).name}, {last.name}: {error}"
        self.crashes.setdefault(place, []).append(mutant)


def changed(texts, kind, random):
    """The texts with one change of this kind, or as they are if there is no place for one."""
    if kind == "assumption":
        kept = random.sample(range(len(texts["assume"])), max(0, len(texts["assume"]) - 1))
        return texts | {"assume": [texts["assume"][n] for n in sorted(kept)]}
    places = [
        (key, n, found, choices)
        for key in ("show", "assume", "let")
        for n, text in enumerate(texts[key])
        for pattern, choices in CHANGES[kind].items()
        for found in re.finditer(pattern, text)
    ]
    if not places:
        return texts
    key, n, found, choices = random.choice(places)
    old = found.string
    new = old[: found.start()] + found.expand(random.choice(choices)) + old[found.end() :]
    return texts | {key: [*texts[key][:n], new, *texts[key][n + 1 :]]}


def false_part(texts):
    """The claim with only a part that fails at a counterexample, or None if none is found."""
    with suppress(InputError, Unable):
        scope = declare(**{key: texts[key] for key in KEYS})
        claim = make_claim(texts["show"], texts["assume"], scope)
        point = Hunt(claim, Search({x.name for x in claim.variables}), refuting=True).find(0)
        if point is not None:
            Verdict("refuted", claim, (), point)
            failing = next(part for part in claim.show if not holds(formula(part), point))
            return Claim(claim.assume, (failing,))
    return None


def false_mutants(seed, tally, among=KINDS):
    """All different, until new ones are rare. Claims about every size are drawn more often."""
    random, seen, misses = Random(seed), set(), 0
    tables = [t for path in sorted(CLAIMS.glob("*.toml")) for t in read_toml(path)["claim"]]
    weights = [3 if "family" in table else 1 for table in tables]
    while (misses := misses + 1) < _MOST_MISSES:
        (table,) = random.choices(tables, weights)
        texts = original = {key: as_list(table.get(key)) for key in ("show", "assume", *KEYS)}
        kinds = random.choices(among, k=random.choice([1, 1, 1, 2]))
        for kind in kinds:
            before, texts = texts, changed(texts, kind, random)
            if texts == before:
                texts = original
                break
        if texts == original or repr(texts) in seen:
            continue
        seen.add(repr(texts))
        written = {key: value for key, value in texts.items() if value}
        try:
            claim = false_part(texts)
        except Exception as error:
            tally.crashed(error, Mutant(table["name"], kinds[0], written, None))
            continue
        if claim and claim not in seen:
            seen.add(claim)
            misses = 0
            yield Mutant(table["name"], kinds[0], written, claim)


def report(tally):
    total, crashes = tally.kinds.total(), sum(map(len, tally.crashes.values()))
    print(f"{total} false mutants: {len(tally.proved)} proved, {crashes} crashes")
    print(f"  searched for {tally.seconds / max(total, 1):.2f} s of CPU each")
    print("  " + ", ".join(f"{kind} {n}" for kind, n in tally.kinds.most_common()))
    for mutant in tally.proved:
        print(f"  proved: {mutant.name} {mutant.texts}")
    for place, mutants in tally.crashes.items():
        print(f"  {len(mutants)} times {place}\n    first: {mutants[0].name} {mutants[0].texts}")
    sys.stdout.flush()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=0.3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    arguments = parser.parse_args()
    gc.set_threshold(*GC_THRESHOLDS)  # as in the workers, where the search normally runs
    found = Tally()
    mutants = false_mutants(arguments.seed, found, arguments.kinds)
    for number, mutant in enumerate(islice(mutants, arguments.count), 1):
        found.search(mutant, arguments.seconds)
        if number % 100 == 0 and number < arguments.count:
            report(found)
    report(found)
    sys.exit(1 if found.proved or found.crashes else 0)
