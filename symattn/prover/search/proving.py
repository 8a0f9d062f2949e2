"""The search for a proof of one claim, in rounds of growing effort."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symattn.kernel.claims import Fact
from symattn.kernel.normal import equal
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import REAL, RuleError, Term
from symattn.prover.search import steps, vectors
from symattn.prover.search.budget import Effort, Search
from symattn.prover.search.context import Context
from symattn.prover.search.goals import Prover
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
        facts = goals + [theorem.fact for theorem in given]
        self._has_vectors = any(x.sort != REAL for fact in facts for x in fact.term.free)
        self._contexts: list[Context] = []
        self.theorems: list[Theorem] = []

    def _context(self, with_vector_facts: bool) -> Context:
        if not self._contexts:
            self._contexts.append(self._filled(Context(self._search)))
        if with_vector_facts and self._has_vectors and len(self._contexts) == 1:
            self._contexts.append(self._vector_context())
        return self._contexts[-1]

    def _filled(self, context: Context) -> Context:
        # Simple facts first, as they give the signs of the factors of the others.
        for theorem in sorted(self._given, key=lambda theorem: theorem.fact.term.size):
            with suppress(RuleError):  # a fact that is too large to use is left out
                context.add(theorem)
        return context

    def _vector_context(self) -> Context:
        prover = Prover(self._contexts[0], ROUNDS[0], TACTICS)
        given = [theorem.fact.term for theorem in self._given]
        terms = given + [goal.term for goal in self._goals]
        context = Context(self._search)
        vectors.use_equations(context, vectors.word_rules(prover, given), terms)
        self._filled(context)
        inside = prover.inside(context)
        for term in terms:
            inside.defined(term)
        if not self._attempt(inside.using(fuel=0)):
            for theorem in vectors.inequalities(context, terms):
                context.add(theorem)
        return context

    def prover(self, effort: Effort) -> Prover:
        return Prover(self._context(with_vector_facts=True), effort, TACTICS)

    def attempt(self, effort: Effort) -> bool:
        """Try the goals that are still open. True once all are proved."""
        self._search.round = effort
        while len(self.theorems) < len(self._goals) and not self._contexts:
            if (found := self.restated(self._goals[len(self.theorems)])) is None:
                break
            self.theorems.append(found)
        if len(self.theorems) == len(self._goals):
            return True
        untried = self._has_vectors and not self._contexts
        if untried and self._attempt(Prover(self._context(False), Effort(), TACTICS)):
            return True
        return self._attempt(self.prover(effort))

    def restated(self, goal: Fact) -> Theorem | None:
        """The goal, if it is evident from the given facts or is one of them in another form."""
        witnesses = [goal.term, *(theorem.fact.term for theorem in reversed(self._given))]
        for witness in witnesses if self._hints.lemmas else witnesses[:1]:
            with suppress(RuleError):
                if witness is goal.term or equal(witness, goal.term):
                    return steps.algebra(goal.term, goal.signs, witness, self._given)
        return None

    def _attempt(self, prover: Prover) -> bool:
        for goal in self._goals[len(self.theorems) :]:
            found = None
            with suppress(RuleError):
                found = self._hinted(prover, goal, list(self._hints.splits))
            if found is None:
                return False
            self.theorems.append(found)
        return True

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

    def contradiction(self, effort: Effort) -> Theorem | None:
        """Falsity from the assumptions alone."""
        if effort == Effort():
            absurd = self._contexts[-1].absurd if self._contexts else None
            return absurd and steps.falsity(absurd)
        prover = self.prover(effort)
        absurd = prover.context.absurd
        with suppress(RuleError):
            absurd = absurd or contradiction(prover) or refute_a_fact(prover)
        return absurd and steps.falsity(absurd)
