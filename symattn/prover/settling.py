"""Settling one claim: proof and refutation take turns until the kernel has a verdict."""

import time
from contextlib import suppress
from dataclasses import dataclass

from flint import ctx

from symattn.syntax.printing import fact_text
from symattn.kernel.claims import ANY, Claim, Fact
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Term, replace
from symattn.kernel.verdicts import Verdict, check_theorems
from symattn.prover.numeric import BITS
from symattn.prover.engine import steps
from symattn.prover.engine.budget import Effort, OutOfTime, Search
from symattn.prover.engine.proving import ROUNDS, Hints, Proving
from symattn.prover.shapes import all_parts, transcendental_in
from symattn.prover.counterexamples.hunt import Hunt

# A round of proof search or a level of the hunt for a counterexample, and its share of the time.
_SCHEDULE: tuple[tuple[Effort | int, float], ...] = (
    (ROUNDS[0], 0.1),
    (0, 0.05),
    (ROUNDS[1], 0.2),
    (ROUNDS[2], 0.2),
    (1, 0.08),
    (ROUNDS[3], 0.2),
    (ROUNDS[4], 0.4),
    (2, 0.12),
    (ROUNDS[5], 0.4),
    (3, 0.12),
    (ROUNDS[6], 1.0),
)
_REMAINDER = "a longer --timeout, or a proof script with a case split, an anchor or a substitution"


@dataclass(frozen=True)
class Options:
    prove: bool = True
    refute: bool = True
    prune: bool = True  # by samples; soundness is tested with this off, as it hides bad steps
    levels: int = 4  # of the hunt


@dataclass(frozen=True)
class Unknown:
    reason: str
    implication_holds: bool = False


def settle(
    claim: Claim,
    seconds: float,
    options: Options = Options(),
    hints: Hints = Hints(),  # noqa: B008
) -> Verdict | Unknown:
    with ctx.workprec(BITS):
        return _Settling(claim, seconds, options, hints).run()


class _Settling:
    def __init__(self, claim: Claim, seconds: float, options: Options, hints: Hints) -> None:
        self._claim, self._seconds, self._options, self._hints = claim, seconds, options, hints
        terms = [r.fact.term for r in claim.assume + claim.show] + list(hints.terms)
        names = {x.data for term in terms for x in term.free}
        end = time.monotonic() + seconds
        self._search = Search(names, end, end, options.prune, hints.anchors)
        self._examples = Hunt(claim, Search(names, end, end), refuting=False)
        self._counterexamples = Hunt(claim, Search(names, end, end), refuting=True)
        self._given = [steps.assume(r.fact.term, r.fact.signs) for r in claim.assume]
        self._goals = [relation.fact for relation in claim.show]

    def run(self) -> Verdict | Unknown:
        for lemma, values in self._hints.lemmas:
            instance = self._instance(lemma, values)
            if isinstance(instance, Unknown):
                return instance
            self._given.append(instance)
        proving = Proving(self._given, self._goals, self._search, self._hints)
        for stage, share in _SCHEDULE:
            with suppress(OutOfTime, RecursionError):
                if isinstance(stage, int):
                    if self._options.refute and stage < self._options.levels:
                        point = self._counterexamples.find(stage, share * self._seconds)
                        if point is not None:
                            return Verdict("refuted", self._claim, (), point)
                elif self._options.prove:
                    self._search.allow(share * self._seconds)
                    if proving.attempt(stage):
                        return self._with_example(proving)
                    if proving.looks_empty and (absurd := proving.contradiction(stage)):
                        return Verdict("vacuous", self._claim, (absurd,), {})
        return Unknown(self._what_is_left())

    def _with_example(self, proving: Proving) -> Verdict | Unknown:
        theorems = tuple(proving.theorems)
        for level, effort in enumerate((ROUNDS[0], ROUNDS[3], ROUNDS[4], ROUNDS[5])):
            with suppress(OutOfTime):
                if level == 0 and (absurd := proving.known_contradiction):
                    return Verdict("vacuous", self._claim, (absurd,), {})
                if (point := self._examples.find(level, 0.2 * self._seconds)) is not None:
                    return Verdict("proved", self._claim, theorems, point)
            with suppress(OutOfTime):
                self._search.allow(0.2 * self._seconds)
                if absurd := proving.contradiction(effort):
                    return Verdict("vacuous", self._claim, (absurd,), {})
        check_theorems(self._claim, theorems, self._goals)
        return Unknown(
            "the implication holds, but no point was found that satisfies the assumptions, so they "
            "may be contradictory; an equation with no closed-form solution can cause this",
            implication_holds=True,
        )

    def _instance(self, lemma: Theorem, values: dict[Term, Term]) -> Theorem | Unknown:
        """The lemma at these values, with its assumptions proved from what is given so far."""
        needed = [Fact(value, ANY) for term in values.values() for value in _real_parts(term)]
        hypotheses = sorted(lemma.hypotheses, key=lambda fact: fact.term.order)
        needed += [Fact(replace(fact.term, values), fact.signs) for fact in hypotheses]
        stated = {theorem.fact: theorem for theorem in self._given}
        support = []
        for fact in needed:
            if (found := stated.get(fact) or self._shown(fact)) is None:
                return Unknown(f"a step that it uses needs {fact_text(fact)}, which was not shown")
            support.append(found)
        conclusion = Fact(replace(lemma.fact.term, values), lemma.fact.signs)
        pairs = [term for pair in values.items() for term in pair]
        return derive("instantiate", conclusion, [lemma, *support], *pairs)

    def _shown(self, fact: Fact) -> Theorem | None:
        """A lemma's assumption, from the claim's own assumptions or with the earlier lemmas."""
        hints = Hints(self._hints.lemmas)
        own = self._given[: len(self._claim.assume)]
        provings = [Proving(given, [fact], self._search, hints) for given in (own, self._given)]
        if found := provings[1].restated(fact):
            return found
        for effort, proving in ((e, p) for e in ROUNDS[:-1] for p in provings):
            with suppress(OutOfTime):
                self._search.allow(0.1 * self._seconds)
                if proving.attempt(effort):
                    return proving.theorems[0]
        return None

    def _what_is_left(self) -> str:
        search = self._search
        why = "the time ran out" if time.monotonic() > search.end else "no rule applies"
        fact, cases = search.left_open or (self._goals[0], ())
        where = f" in the case {' and '.join(map(fact_text, cases))}" if cases else ""
        advice = _REMAINDER
        if any(part.op == "sum" for part in all_parts(fact.term)):
            advice = (
                "stating it for a list of vectors, as sums over a sequence obey only identities"
            )
        elif len(transcendental_in(fact.term)) > 1:
            advice = f"rational bounds on the variables, {advice}"
        return (
            f"no counterexample was found, and {why} at the subgoal {fact_text(fact)}{where}. "
            f"What might help: {advice}"
        )


def _real_parts(term: Term) -> list[Term]:
    """The largest real subterms, which are defined exactly where the term is."""
    return [term] if term.sort == "real" else [p for arg in term.args for p in _real_parts(arg)]
