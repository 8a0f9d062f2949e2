"""The search for proofs of facts about numbers, in rounds of growing effort."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import ctx

from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident
from symattn.kernel.operators import FUNCTIONS
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula, Term, remembered
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.effort import Effort, Round, Shared
from symattn.prover.engine.goals import Prover
from symattn.prover.numeric import BITS
from symattn.prover.shapes import is_unknown
from symattn.prover.tactics import TACTICS
from symattn.prover.tactics.homogeneous import by_homogenising, scale_in
from symattn.prover.tactics.indirect import refute_a_fact
from symattn.prover.tactics.leaves import contradiction
from symattn.prover.tactics.long_powers import without_long_powers
from symattn.prover.tactics.structure import THREE_WAYS
from symattn.prover.tactics.variables import with_new_variable

ROUNDS = (
    Round(Effort(fuel=4, logs=True), 1500),
    Round(Effort(fuel=4, logs=True, depth=2, boxes=40), 5000),
    Round(Effort(fuel=6, logs=True, witnesses=1, depth=1, boxes=200), 5000),
    Round(Effort(fuel=6, logs=True, witnesses=1, depth=3, boxes=200), 8000),
    Round(Effort(6, 2, depth=4, boxes=600, cuts=3, renames=True, logs=True), 18_000),
    Round(Effort(8, 4, depth=8, boxes=4000, cuts=5, renames=True, logs=True), 45_000),
    Round(Effort(8, 2, z3=4000, depth=4, boxes=600, cuts=3, renames=True, logs=True), 12_000),
)
_OPERATORS = {"num", "pi", "add", "mul", "pow", "power", "if", "given", *FUNCTIONS}


@dataclass(frozen=True)
class ScalarHints:
    """What a proof script adds to a goal."""

    splits: Sequence[Term] = ()
    anchors: dict[Term, Term] = field(default_factory=dict)
    substitution: tuple[Term, Term, Term, Term] | None = None  # x, u, x in u, u in x


def is_scalar(formula: Formula) -> bool:
    """Whether this is a plain fact about numbers, with no array, binder or derivative in it."""
    return formula.op == "fact" and _is_plain(formula.term)


@remembered
def _is_plain(term: Term) -> bool:
    return is_unknown(term) or (term.op in _OPERATORS and all(map(_is_plain, term.args)))


class ScalarProving:
    """Proves facts from some given ones, and keeps its work from one call to the next."""

    def __init__(
        self,
        given: Sequence[Theorem],
        search: Search,
        hints: ScalarHints = ScalarHints(),
    ) -> None:
        self._given, self._search, self._hints = list(given), search, hints
        self._shared = Shared(hints.anchors)
        self._evident = Evident(theorem.fact for theorem in given)
        self._contexts: dict[tuple[Theorem, ...], Context] = {}
        self._proved: dict[Formula, Theorem] = {}

    def prove(self, goal: Formula, round: int) -> Theorem | None:
        """The goal, if it can be proved with the effort and the steps of this round.

        Each round past the last has the greatest effort, and twice the steps of the one before.
        """
        if goal not in self._proved:
            splits = list(self._hints.splits)
            found = self._restated(goal) or self._in_round(
                round, lambda prover: self._hinted(prover, goal, splits)
            )
            if found is None:
                return None
            self._proved[goal] = found
        return self._proved[goal]

    def contradiction(self, round: int) -> Theorem | None:
        """Falsity from the given facts alone."""
        absurd = self._in_round(
            round, lambda p: p.context.absurd or contradiction(p) or refute_a_fact(p)
        )
        self._context.absurd = self._context.absurd or absurd
        return absurd and steps.falsity(absurd)

    @property
    def looks_empty(self) -> bool:
        """Whether no point was found that satisfies the given facts."""
        with ctx.workprec(BITS), self._search.uninterrupted():
            return not self._context.samples

    @property
    def left_open(self) -> tuple[Formula, tuple[Formula, ...]] | None:
        """The subgoal at which the last failure stopped, and the cases that it is in."""
        return self._shared.left_open

    @property
    def _context(self) -> Context:
        return self._knowing(tuple(self._given))

    def _knowing(self, given: tuple[Theorem, ...]) -> Context:
        if given not in self._contexts:
            context = Context(self._search, self._shared)
            with ctx.workprec(BITS), self._search.uninterrupted():
                # Simple facts first, as they give the signs of the factors of the others.
                for theorem in sorted(given, key=lambda theorem: theorem.fact.size):
                    with suppress(Unable):  # a fact that is too large to use is left out
                        context.introduce(theorem.fact.term)
                        context.add(theorem)
            self._contexts[given] = context
        return self._contexts[given]

    def _in_round(self, round: int, work: Callable[[Prover], Theorem | None]) -> Theorem | None:
        extra = max(0, round - len(ROUNDS) + 1)
        plan = ROUNDS[-2 if extra else round]
        effort = self._shared.effort = plan.effort
        prover = Prover(self._context, effort, TACTICS)
        with ctx.workprec(BITS), self._search.allowing(plan.steps << extra), suppress(Unable):
            return work(prover)
        return None

    def _restated(self, goal: Formula) -> Theorem | None:
        """The goal, if it is given, or is evident from what is."""
        if stated := next((theorem for theorem in self._given if theorem.fact is goal), None):
            return stated
        if not self._evident.shows(goal):
            return None
        near = [t for t in self._given if t.fact.free & goal.free]
        enough = next(
            used for used in ([], near, self._given) if Evident(t.fact for t in used).shows(goal)
        )
        return steps.evidently(goal.term, goal.signs, *enough)

    def _free_of_scale(self, prover: Prover, goal: Formula) -> Theorem | None:
        for theorem in self._given if prover.effort.renames and not prover.context.cases else ():
            with suppress(Unable), self._search.allowing(self._search.share_of_rest(0.6)):
                if scale := scale_in(theorem, goal):
                    others = self._knowing(tuple(t for t in self._given if t is not theorem))
                    if found := by_homogenising(prover, prover.inside(others), scale, goal):
                        return found
        return None

    def _hinted(self, prover: Prover, goal: Formula, splits: list[Term]) -> Theorem | None:
        with self._search.uninterrupted():
            prover.context.introduce(goal.term)
        if not splits:
            if self._hints.substitution is None:
                return self._free_of_scale(prover, goal) or without_long_powers(
                    prover, goal, lambda inner, short: inner.prove(short.term, short.signs)
                )
            return with_new_variable(
                prover, *self._hints.substitution, lambda p: p.prove(goal.term, goal.signs)
            )
        on, branches = prover.defined(splits[0]), []
        for case in THREE_WAYS if on else ():
            inner = prover.inside(prover.context.case(splits[0], case))
            if (branch := self._hinted(inner, goal, splits[1:])) is None:
                return None
            branches.append((case, branch))
        return on and steps.by_cases(goal, on, branches)
