"""Settling one claim: proof and refutation take turns until the kernel has a verdict."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING
from warnings import catch_warnings

from flint import ctx

from symattn.certificates.tables import in_order
from symattn.kernel.claims import Claim, formula
from symattn.kernel.errors import Unable
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import INTEGER, SIZE, Formula
from symattn.kernel.verdicts import Verdict, check_theorems
from symattn.prover import stages
from symattn.prover.budget import OutOfTime, Search, keeping_terms
from symattn.prover.counterexamples.hunt import Hunt
from symattn.prover.examples import has_long_arrays, round_example
from symattn.prover.hints import NO_HINTS, Hints
from symattn.prover.numeric import BITS
from symattn.prover.outcomes import Options, Outcome, Unknown
from symattn.prover.scalar import ScalarProving, is_scalar
from symattn.prover.small_sizes import proved_up_to
from symattn.prover.stages import HUNT, INDEXED, NAMED, SCALAR, SIZES, Stage
from symattn.syntax.folding import folded
from symattn.syntax.printing import formula_text

if TYPE_CHECKING:  # they load NumPy
    from symattn.prover.indexed.fixed_sizes import AtNamedSizes
    from symattn.prover.indexed.proving import IndexedProving

_LONGEST_SUBGOAL = 160


def settle(
    claim: Claim,
    seconds: float,
    options: Options = Options(),  # noqa: B008
    hints: Hints = NO_HINTS,
) -> Outcome:
    overflows = catch_warnings(action="ignore", category=RuntimeWarning)  # floats only guide
    with ctx.workprec(BITS), keeping_terms(), overflows:
        return _Settling(claim, seconds, options, hints).run()


class _Settling:
    def __init__(self, claim: Claim, seconds: float, options: Options, hints: Hints) -> None:
        self._claim, self._options, self._hints = claim, options, hints
        self._seconds = seconds
        self._given = [derive("assume", formula(statement)) for statement in claim.assume]
        self._goals = list(map(formula, claim.show))
        terms = [*claim.variables, *hints.terms]
        self._names, self._end = {x.name for t in terms for x in t.free}, time.monotonic() + seconds
        self._search = self._new_search()
        self._search.use_samples, self._search.trace = options.prune, [] if options.trace else None
        self._counterexamples = Hunt(claim, self._new_search(), refuting=True)
        self._hunted: set[int] = set()
        self._scalar: ScalarProving | None = None
        self._indexed: IndexedProving | None = None
        self._named: AtNamedSizes | None = None
        self._theorems: dict[Formula, Theorem] = {}
        self._proved_up_to = 0

    def _new_search(self) -> Search:
        return Search(set(self._names), self._end)

    def _stages(self) -> Iterable[Stage]:
        hints, facts = self._hints, [*self._goals, *(theorem.fact for theorem in self._given)]
        if hints.lemmas or hints.segment or hints.induction or not all(map(is_scalar, facts)):
            return stages.for_sums(bool(hints.lemmas), self._seconds)
        has_integers = any(x.op == INTEGER for x in self._claim.variables)
        return stages.for_numbers(has_integers, self._seconds)

    def run(self) -> Outcome:
        verdict: Verdict | Unknown | None = None
        with suppress(OutOfTime):
            for kind, level in self._stages():
                with suppress(RecursionError), self._search.surviving_faults():
                    if verdict := self._stage(kind, level):
                        break
        verdict = verdict or self._unknown()
        theorems = verdict.theorems if isinstance(verdict, Verdict) else ()
        outline = self._search.outline(in_order(theorems))
        return Outcome(verdict, outline, tuple(self._search.trace or ()), len(self._search.faults))

    def _stage(self, kind: str, level: int) -> Verdict | Unknown | None:
        if kind == HUNT:
            return self._refuted(level)
        if not self._options.prove:
            return None
        if kind == SIZES:
            if self._options.refute and self._hints is NO_HINTS:
                self._proved_up_to = proved_up_to(self._given, self._goals, self._new_search())
            return None
        if kind == NAMED:
            return self._proved_at_named_sizes(level)
        if kind == INDEXED and self._for_sums().looks_false and (refuted := self._refuted(1)):
            return refuted
        return self._proved(self._for_numbers() if kind == SCALAR else self._for_sums(), level)

    def _for_numbers(self) -> ScalarProving:
        self._scalar = self._scalar or ScalarProving(self._given, self._search, self._hints.scalar)
        return self._scalar

    def _for_sums(self) -> IndexedProving:
        from symattn.prover.indexed.proving import IndexedProving

        if self._indexed is None:
            self._indexed = IndexedProving(self._given, self._goals, self._search, self._hints)
        return self._indexed

    def _refuted(self, level: int) -> Verdict | None:
        if not self._options.refute or level >= self._options.levels or level in self._hunted:
            return None
        self._hunted.add(level)
        self._search.tried(f"the hunt for a counterexample, at level {level}")
        point = self._counterexamples.find(level)
        return None if point is None else Verdict("refuted", self._claim, (), point)

    def _proved(
        self, proving: ScalarProving | IndexedProving, round: int
    ) -> Verdict | Unknown | None:
        self._search.tried(f"round {round} of the search for a proof")
        if self._has_all(proving, round):
            return self._with_example(proving)
        absurd = proving.contradiction(round) if proving.looks_empty else None
        return Verdict("vacuous", self._claim, (absurd,), {}) if absurd else None

    def _proved_at_named_sizes(self, round: int) -> Verdict | Unknown | None:
        from symattn.prover.indexed.fixed_sizes import AtNamedSizes, long_sizes

        if self._hints is not NO_HINTS or not long_sizes(self._claim.variables):
            return None
        self._named = self._named or AtNamedSizes(self._given, self._goals, self._search)
        self._search.tried(f"round {round} of the search for a proof at all smaller sizes too")
        return self._with_example(self._for_sums()) if self._has_all(self._named, round) else None

    def _has_all(self, proving: ScalarProving | IndexedProving | AtNamedSizes, round: int) -> bool:
        for goal in self._goals:
            if (found := self._theorems.get(goal) or proving.prove(goal, round)) is None:
                return False
            self._theorems[goal] = found
        return True

    def _with_example(self, proving: ScalarProving | IndexedProving) -> Verdict | Unknown:
        claim, theorems = self._claim, tuple(self._theorems[goal] for goal in self._goals)
        examples = Hunt(claim, self._new_search(), refuting=False)
        is_step, is_long = self._hints is not NO_HINTS and claim.assume, has_long_arrays(claim)
        with suppress(OutOfTime):
            point = round_example(claim, self._new_search()) if is_step or is_long else None
            if point is not None:
                return Verdict("proved", claim, theorems, point)
            if proving.looks_empty and (absurd := proving.contradiction(0)):
                return Verdict("vacuous", claim, (absurd,), {})
            for level, round in enumerate((0, 3, 4, 5) if proving is self._scalar else range(4)):
                if (point := examples.find(level)) is not None:
                    return Verdict("proved", claim, theorems, point)
                if absurd := proving.contradiction(round):
                    return Verdict("vacuous", claim, (absurd,), {})
        check_theorems(claim, theorems, self._goals)
        why = "no point was found that satisfies the assumptions, so they may be contradictory"
        if is_long:
            why = "its arrays are too large to give an example. State it with a size such as n"
        return Unknown(f"the implication holds, but {why}", implication_holds=True)

    def _unknown(self) -> Unknown:
        is_late = time.monotonic() > self._end
        if self._indexed and (needed := self._indexed.unmet_assumption):
            with suppress(Unable):
                reason = f"a step that it uses needs {formula_text(folded(needed))}, which was "
                return Unknown(reason + ("not shown in the time" if is_late else "not shown"))
        why = "the time ran out" if is_late else "no proof was found"
        reason = f"no counterexample was found, and {why}{self._where()}. What might help: "
        reason += "a longer --timeout, or " if is_late else ""
        reason += "a proof script that gives a step in between, or a hint"
        has_sizes = any(x.op == SIZE for x in self._claim.variables)
        sizes = (self._proved_up_to, self._counterexamples.searched_up_to) if has_sizes else None
        return Unknown(reason, sizes=sizes)

    def _where(self) -> str:
        left, where = next((goal for goal in self._goals if goal not in self._theorems), None), ""
        if self._scalar and self._scalar.left_open:
            fact, cases = self._scalar.left_open
            with suppress(Unable):
                where = f" at the subgoal {formula_text(fact)}"
                where += f" in the case {' and '.join(map(formula_text, cases))}" if cases else ""
        elif left and len(self._goals) > 1:
            where = f" for part {self._goals.index(left) + 1} of what is to be shown"
        return where if len(where) <= _LONGEST_SUBGOAL else ""
