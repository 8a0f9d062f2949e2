"""Proving the library's scripts in order, each step with only the lemmas before it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from symattn.kernel.verdicts import Verdict
from symattn.library.lemmas import Lemma
from symattn.library.storing import Entry
from symattn.prover.scripts.proof import Script

_SECONDS = 120


def proved_entries(
    scripts: Sequence[Script], bounds_below: Collection[str], combines: Collection[str]
) -> tuple[list[Entry], list[str]]:
    """The named steps that are proved without z3, and a line for each step that is not."""
    entries, lemmas, failures = list[Entry](), list[Lemma](), list[str]()
    for script in scripts:
        for line in script.written()._lines:
            line.hints = replace(line.hints, library=list(lemmas))
            verdict = line.settled(_SECONDS).verdict
            if (
                not isinstance(verdict, Verdict)
                or verdict.kind != "proved"
                or "z3" in verdict.trusts
            ):
                failures.append(f"{script.id}: not proved: {line.name or line.statement}")
            elif line.name:
                below, anywhere = line.name in bounds_below, line.name in combines
                entries.append(Entry(line.name, line.because, verdict, below, anywhere))
                lemmas += [
                    replace(
                        Lemma.of_step(t), title=line.because, bounds_below=below, combines=anywhere
                    )
                    for t in verdict.theorems
                ]
    return entries, failures
