"""Settling one claim: proof and refutation take turns until the kernel has a verdict."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Protocol

from flint import ctx

from symattn.certificates.tables import in_order
from symattn.kernel.claims import Claim, formula
from symattn.kernel.errors import Unable
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import INTEGER, Formula
from symattn.kernel.verdicts import Verdict, check_theorems
from symattn.prover.budget import OutOfTime, Search, keeping_terms
from symattn.prover.counterexamples.hunt import Hunt
from symattn.prover.examples import round_example
from symattn.prover.hints import NO_HINTS, Hints
from symattn.prover.numeric import BITS
from symattn.prover.outcomes import Options, Outcome, Unknown
from symattn.prover.scalar import ROUNDS, ScalarProving, is_scalar
from symattn.prover.small_sizes import proved_up_to
from symattn.syntax.folding import folded
from symattn.syntax.printing import formula_text

SCALAR, INDEXED, HUNT, SIZES = "scalar", "indexed", "hunt", "sizes"
Stage = tuple[str, int]
_HUNT_AFTER = {0: 0, 1: 1, 4: 2, 5: 3}  # rounds of the scalar prover, and levels of the hunt
_FOR_SUMS: tuple[Stage, ...] = (
    *((HUNT, 0), (INDEXED, 0), (INDEXED, 1), (HUNT, 1), (INDEXED, 2)),
    *((HUNT, 2), (SIZES, 0), (INDEXED, 3), (HUNT, 3)),
)
_LONGEST_SUBGOAL = 160
_SECONDS_FOR_ALL_ROUNDS = 10  # each doubling of this in the timeout buys one more round


class Proving(Protocol):
    def prove(self, goal: Formula, round: int) -> Theorem | None: ...

    def contradiction(self, round: int) -> Theorem | None: ...

    @property
    def looks_empty(self) -> bool: ...


class ProvingWithSteps(Proving, Protocol):
    @property
    def looks_false(self) -> bool: ...

    @property
    def unmet_assumption(self) -> Formula | None: ...


def settle(
    claim: Claim,
    seconds: float,
    options: Options = Options(),  # noqa: B008
    hints: Hints = NO_HINTS,
) -> Outcome:
    with ctx.workprec(BITS), keeping_terms():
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
        self._is_scalar = all(map(is_scalar, [*self._goals, *(t.fact for t in self._given)]))
        self._theorems: dict[Formula, Theorem] = {}
        self._proved_up_to = 0

    def _new_search(self) -> Search:
        return Search(set(self._names), self._end)

    @cached_property
    def _scalar(self) -> ScalarProving:
        return ScalarProving(self._given, self._search, self._hints.scalar)

    @cached_property
    def _indexed(self) -> ProvingWithSteps:
        from symattn.prover.indexed.proving import IndexedProving  # it loads NumPy

        return IndexedProving(self._given, self._goals, self._search, self._hints)

    def _stages(self) -> Iterator[Stage]:
        if (
            not self._is_scalar
            or self._hints.lemmas
            or self._hints.segment
            or self._hints.induction
        ):
            yield from self._stages_for_sums()
            return
        counts = any(x.op == INTEGER for x in self._claim.variables)
        for n in range(len(ROUNDS)):
            yield SCALAR, n
            if n in _HUNT_AFTER:
                yield HUNT, _HUNT_AFTER[n]
            if counts and n in (1, 4):  # for an induction
                yield INDEXED, 1 if n == 1 else 3
        for doubling in range(int(self._seconds / _SECONDS_FOR_ALL_ROUNDS).bit_length() - 1):
            yield SCALAR, len(ROUNDS) + doubling

    def _stages_for_sums(self) -> Iterator[Stage]:
        first, second, *later = _FOR_SUMS
        if self._hints.lemmas:  # a step put together from others is seldom false, and often long
            yield from (second, first, *later)
            return
        yield first
        early = [(HUNT, 1)] if self._options.prove and self._indexed.looks_false else []
        yield from dict.fromkeys([*early, second, *later])

    def run(self) -> Outcome:
        verdict: Verdict | Unknown | None = None
        with suppress(OutOfTime, RecursionError):
            for kind, level in self._stages():
                with suppress(RecursionError), self._search.surviving_faults():
                    if verdict := self._stage(kind, level):
                        break
        verdict = verdict or self._unknown()
        theorems = verdict.theorems if isinstance(verdict, Verdict) else ()
        remarks = self._search.remarks
        outline = dict.fromkeys(remarks[t] for t in in_order(theorems) if t in remarks)
        return Outcome(
            verdict, tuple(outline), tuple(self._search.trace or ()), len(self._search.faults)
        )

    def _stage(self, kind: str, level: int) -> Verdict | Unknown | None:
        if kind == HUNT:
            if not self._options.refute or level >= self._options.levels:
                return None
            self._search.tried(f"the hunt for a counterexample, at level {level}")
            point = self._counterexamples.find(level)
            return None if point is None else Verdict("refuted", self._claim, (), point)
        if not self._options.prove:
            return None
        if kind == SIZES:
            if self._options.refute and self._hints is NO_HINTS:
                self._proved_up_to = proved_up_to(self._given, self._goals, self._new_search())
            return None
        self._search.tried(f"round {level} of the search for a proof")
        proving = self._scalar if kind == SCALAR else self._indexed
        for goal in self._goals:
            if goal not in self._theorems and (found := proving.prove(goal, level)):
                self._theorems[goal] = found
            if goal not in self._theorems:
                absurd = proving.contradiction(level) if proving.looks_empty else None
                return Verdict("vacuous", self._claim, (absurd,), {}) if absurd else None
        return self._with_example(proving)

    def _with_example(self, proving: Proving) -> Verdict | Unknown:
        theorems = tuple(self._theorems[goal] for goal in self._goals)
        examples = Hunt(self._claim, self._new_search(), refuting=False)
        rounds = (0, 3, 4, 5) if proving is self.__dict__.get("_scalar") else range(4)
        with suppress(OutOfTime):
            is_step = self._hints is not NO_HINTS and self._claim.assume
            if is_step and (point := round_example(self._claim, self._new_search())) is not None:
                return Verdict("proved", self._claim, theorems, point)
            if proving.looks_empty and (absurd := proving.contradiction(0)):
                return Verdict("vacuous", self._claim, (absurd,), {})
            for level, round in enumerate(rounds):
                if (point := examples.find(level)) is not None:
                    return Verdict("proved", self._claim, theorems, point)
                if absurd := proving.contradiction(round):
                    return Verdict("vacuous", self._claim, (absurd,), {})
        check_theorems(self._claim, theorems, self._goals)
        return Unknown(
            "the implication holds, but no point was found that satisfies the assumptions, so they "
            "may be contradictory",
            implication_holds=True,
        )

    def _unknown(self) -> Unknown:
        if "_indexed" in self.__dict__ and (needed := self._indexed.unmet_assumption):
            with suppress(Unable):
                written = formula_text(folded(needed))
                return Unknown(f"a step that it uses needs {written}, which was not shown")
        why = "the time ran out" if time.monotonic() > self._end else "no proof was found"
        left = next((goal for goal in self._goals if goal not in self._theorems), None)
        where = ""
        if self._is_scalar and "_scalar" in self.__dict__ and self._scalar.left_open:
            fact, cases = self._scalar.left_open
            with suppress(Unable):
                where = f" at the subgoal {formula_text(fact)}"
                where += f" in the case {' and '.join(map(formula_text, cases))}" if cases else ""
        elif left and len(self._goals) > 1:
            where = f" for part {self._goals.index(left) + 1} of what is to be shown"
        where = where if len(where) <= _LONGEST_SUBGOAL else ""
        reason = f"no counterexample was found, and {why}{where}. What might help: "
        reason += "a longer --timeout, or " if time.monotonic() > self._end else ""
        reason += "a proof script that gives a step in between, or a hint"
        has_sizes = any(x.op == "size" for x in self._claim.variables)
        sizes = (self._proved_up_to, self._counterexamples.searched_up_to) if has_sizes else None
        return Unknown(reason, sizes=sizes)
