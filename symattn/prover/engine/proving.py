"""The search for a proof of one claim, in rounds of growing effort."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symattn.kernel.claims import Fact
from symattn.kernel.normal import equal
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import REAL, RuleError, Term
from symattn.prover.engine import steps, vectors
from symattn.prover.engine.budget import Effort, OutOfTime, Search
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Prover
from symattn.prover.tactics import TACTICS
from symattn.prover.tactics.domains import with_new_variable
from symattn.prover.tactics.indirect import refute_a_fact
from symattn.prover.tactics.leaves import contradiction
from symattn.prover.tactics.structure import THREE_WAYS

ROUNDS = (
    Effort(fuel=4, logs=True),
    Effort(fuel=4, logs=True, depth=2, boxes=40),
    Effort(fuel=6, logs=True, z3=0.1, depth=1, boxes=200),
    Effort(fuel=6, logs=True, z3=0.1, depth=3, boxes=200),
    Effort(fuel=6, logs=True, z3=0.2, depth=4, boxes=600, cuts=3, renames=True),
    Effort(fuel=8, logs=True, z3=1.5, depth=8, boxes=4000, cuts=4, renames=True),
    Effort(fuel=10, logs=True, z3=30, depth=12, boxes=100_000, cuts=6, renames=True),
)


@dataclass(frozen=True)
class Hints:
    """What a proof script adds to a claim."""

    lemmas: Sequence[tuple[Theorem, dict[Term, Term]]] = ()  # each with values for its variables
    splits: Sequence[Term] = ()
    anchors: dict[Term, Term] = field(default_factory=dict)
    substitution: tuple[Term, Term, Term, Term] | None = None  # x, u, x in u, u in x

    @property
    def terms(self) -> list[Term]:
        lemmas = [t for lemma, values in self.lemmas for t in (lemma.fact.term, *values.values())]
        return [*lemmas, *self.splits, *self.anchors.values(), *(self.substitution or ())]


class Proving:
    def __init__(
        self, given: list[Theorem], goals: list[Fact], search: Search, hints: Hints
    ) -> None:
        self._given, self._goals, self._search, self._hints = given, goals, search, hints
        self._terms = [theorem.fact.term for theorem in given] + [goal.term for goal in goals]
        self._contexts: list[Context] = []  # each knows more than the one before
        self._prepared = False
        self.theorems: list[Theorem] = []

    def attempt(self, effort: Effort) -> bool:
        """Try the goals that are still open. True once all are proved."""
        search = self._search
        search.round = effort
        if not self._contexts and (self._each_goal(self.restated) or self._prepare()):
            return True
        deadline = search.deadline
        for context in self._contexts[:-1]:
            with suppress(OutOfTime):
                search.allow(search.seconds_left / 2)
                if self._attempt(Prover(context, effort, TACTICS)):
                    return True
            search.deadline = deadline
        return self._attempt(Prover(self._contexts[-1], effort, TACTICS))

    def _prepare(self, stop_if_proved: bool = True) -> bool:
        """Build the contexts. True if that proves the goals, as it does for most identities."""
        plain = _filled(Context(self._search), self._given)
        self._contexts = [plain]
        self._prepared = all(x.sort == REAL for term in self._terms for x in term.free)
        if self._prepared:
            return False
        with self._search.whatever_the_stage(), suppress(RuleError):
            prover = Prover(plain, ROUNDS[0], TACTICS)
            if stop_if_proved and self._attempt(Prover(plain, Effort(), TACTICS)):
                return True
            context, given = Context(self._search), self._terms[: len(self._given)]
            vectors.use_equations(context, vectors.word_rules(prover, given), self._terms)
            self._contexts = [_filled(context, self._given)]
            if stop_if_proved and self._attempt(Prover(context, Effort(logs=True), TACTICS)):
                return True
            self._prepared = True
            for term in self._terms:
                prover.inside(context).defined(term)
            # Facts that bring in new products can only be of use in longer arguments.
            direct, further = vectors.inequalities(context, self._terms)
            _filled(context, direct)
            self._contexts += [_filled(context.branch(), further)] * bool(further)
        return False

    def _each_goal(self, prove: Callable[[Fact], Theorem | None]) -> bool:
        for goal in self._goals[len(self.theorems) :]:
            found = None
            with suppress(RuleError):
                found = prove(goal)
            if found is None:
                return False
            self.theorems.append(found)
        return True

    def restated(self, goal: Fact) -> Theorem | None:
        """The goal, if it is evident from the given facts or is one of them in another form."""
        witnesses = [goal.term, *(theorem.fact.term for theorem in reversed(self._given))]
        for witness in witnesses if self._hints.lemmas else witnesses[:1]:
            with suppress(RuleError):
                if witness is goal.term or equal(witness, goal.term):
                    return steps.algebra(goal.term, goal.signs, witness, self._given)
        return None

    def _attempt(self, prover: Prover) -> bool:
        return self._each_goal(lambda goal: self._hinted(prover, goal, list(self._hints.splits)))

    def _hinted(self, prover: Prover, goal: Fact, splits: list[Term]) -> Theorem | None:
        if not splits:
            if self._hints.substitution is None:
                return prover.prove(goal.term, goal.signs)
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

    @property
    def looks_empty(self) -> bool:
        return bool(self._contexts) and not self._contexts[-1].samples

    @property
    def known_contradiction(self) -> Theorem | None:
        absurd = next((context.absurd for context in self._contexts if context.absurd), None)
        return absurd and steps.falsity(absurd)

    def contradiction(self, effort: Effort) -> Theorem | None:
        """Falsity from the assumptions alone."""
        if not self._prepared:
            self._prepare(stop_if_proved=False)
        prover = Prover(self._contexts[-1], effort, TACTICS)
        with suppress(RuleError):
            prover.context.absurd = (
                prover.context.absurd or contradiction(prover) or refute_a_fact(prover)
            )
        return self.known_contradiction


def _filled(context: Context, facts: list[Theorem]) -> Context:
    # Simple facts first, as they give the signs of the factors of the others.
    for theorem in sorted(facts, key=lambda theorem: theorem.fact.term.size):
        with suppress(RuleError):  # a fact that is too large to use is left out
            context.add(theorem)
    return context
