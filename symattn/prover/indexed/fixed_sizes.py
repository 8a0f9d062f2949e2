"""A claim about a size such as 768, proved for every size up to it.

Samples and lemmas guide the search only where a size can be small.
"""

from collections.abc import Iterable, Iterator, Sequence

from symattn.kernel.claims import meaning
from symattn.kernel.operators import NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import SIZE, Formula, Term, build, make, num, replace, variable
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.hints import NO_HINTS
from symattn.prover.indexed.proving import IndexedProving
from symattn.prover.indexed.samples import WIDTH
from symattn.prover.shapes import all_parts, ordered


def long_sizes(formulas: Iterable[Formula]) -> tuple[Term, ...]:
    sizes = (size for formula in formulas for x in formula.free for size in x.sizes)
    return ordered(size for size in sizes if size.op == "num" and size.number >= WIDTH)


def _relatives(size: Term) -> Iterator[tuple[Term, Term]]:
    """Constants such as 767, each with the term in the size that it may stand for."""
    n = size.number
    for value, way in ((n, size), (n - 1, size - 1), (n + 1, size + 1), (n * n, size**2)):
        yield from ((num(value), way), (num(-value), make("mul", num(-1), way)))


class AtNamedSizes:
    def __init__(self, given: Sequence[Theorem], goals: Sequence[Formula], search: Search) -> None:
        formulas = [*goals, *(theorem.fact for theorem in given)]
        self._search, self._sizes = search, long_sizes(formulas)
        self._named = {size: variable(search.unused_name("ndm"), SIZE) for size in self._sizes}
        present = {part for formula in formulas for part in all_parts(formula)} - {*self._sizes}
        related = {c: way for size in self._sizes for c, way in _relatives(size) if c in present}
        self._start(given, goals, related)
        if related and self._proving.looks_false:
            self._start(given, goals, {})

    def _start(
        self, given: Sequence[Theorem], goals: Sequence[Formula], constants: dict[Term, Term]
    ) -> None:
        self._constants = constants
        self._given = [self._respelt(theorem, self._spellings(theorem.fact)) for theorem in given]
        bounds = [has_sign(size - self._named[size], NONNEGATIVE) for size in self._sizes]
        assumed = [*(self._general(theorem.fact) for theorem in self._given), *bounds]
        self._proving = IndexedProving(
            [derive("assume", fact) for fact in assumed],
            [self._general(self._spellings(goal)[-1]) for goal in goals],
            self._search,
            NO_HINTS,
        )

    def _spellings(self, formula: Formula) -> list[Formula]:
        """The formula, and then with one more constant at a time written by its size."""
        found = [formula]
        for constant, way in self._constants.items():
            found.append(replace(found[-1], {constant: way}))
        return found

    def _respelt(self, theorem: Theorem, spellings: list[Formula]) -> Theorem:
        """From one end of the spellings to the other."""
        changes = list(zip(self._constants.items(), spellings, spellings[1:], strict=False))
        is_forwards = theorem.fact is spellings[0]
        for (constant, way), before, after in changes if is_forwards else reversed(changes):
            equation = steps.algebra(constant - way, ZERO, num(0), [])
            fact = after if is_forwards else before
            theorem = derive("rewrite", fact, [equation, theorem], constant, way)
        return theorem

    def _general(self, term: Term) -> Term:
        if term not in self._named:
            args, sizes = (tuple(map(self._general, parts)) for parts in (term.args, term.sizes))
            self._named[term] = build(term.op, args, term.data, sizes)
        return self._named[term]

    def prove(self, goal: Formula, round: int) -> Theorem | None:
        if self._proving.looks_false:  # at smaller sizes
            return None
        spellings = self._spellings(goal)
        if (general := self._proving.prove(self._general(spellings[-1]), round)) is None:
            return None
        changed = [(new, old) for old, new in self._named.items() if new is not old]
        pairs = [term for new, old in changed if not old.args for term in (new, meaning(old))]
        met = [steps.evidently(size + num(-1) * size, NONNEGATIVE) for size in self._sizes]
        found = derive("instantiate", spellings[-1], [general, *self._given, *met], *pairs)
        names = [term for size in self._sizes for term in (self._named[size], size)]
        words = " and ".join("{} is {}" for _ in self._sizes)
        return self._search.remarked(self._respelt(found, spellings), f"here {words}", *names)
