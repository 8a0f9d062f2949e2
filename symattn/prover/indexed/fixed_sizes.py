"""A claim about a size such as 768, proved for every size up to it.

Samples and lemmas guide the search only where a size can be small.
"""

from collections.abc import Iterable, Iterator, Sequence

from symattn.kernel.claims import meaning
from symattn.kernel.operators import NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive, substituted
from symattn.kernel.terms import SIZE, Formula, Term, build, make, num, replace, variable
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.hints import NO_HINTS
from symattn.prover.indexed.forms import summands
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
        readings = [(related, 1), *([({}, 1)] if related else [])]
        scaled = self._in_proportion(given, goals)
        readings += [(related, 2), *([(related | scaled, 1)] if scaled else [])]
        for constants, least in readings:
            self._start(given, goals, constants, least)
            if not self._proving.looks_false:
                break

    def _in_proportion(
        self, given: Sequence[Theorem], goals: Sequence[Formula]
    ) -> dict[Term, Term]:
        """A constant that a sum must reach, as so much for each of its terms."""
        size, stated = self._sizes[0], {p for theorem in given for p in all_parts(theorem.fact)}
        parts = (p for goal in goals if goal.op == "fact" for p in summands(goal.term))
        own = (p for p in parts if p.op == "num" and abs(p.number) > 2 and p not in stated)
        return {c: num(c.number / size.number) * size for c in own if c is not size}

    def _start(
        self,
        given: Sequence[Theorem],
        goals: Sequence[Formula],
        constants: dict[Term, Term],
        least: int,
    ) -> None:
        self._constants = constants
        self._given = [self._respelt(theorem, self._spellings(theorem.fact)) for theorem in given]
        bounds = [has_sign(size - self._named[size], NONNEGATIVE) for size in self._sizes]
        bounds += [has_sign(self._named[n] - least, NONNEGATIVE) for n in self._sizes if least > 1]
        self._bounds = bounds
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
        values = {self._named[size]: size for size in self._sizes}
        met = [steps.evidently(substituted(b.term, values), NONNEGATIVE) for b in self._bounds]
        found = derive("instantiate", spellings[-1], [general, *self._given, *met], *pairs)
        names = [term for size in self._sizes for term in (self._named[size], size)]
        words = " and ".join("{} is {}" for _ in self._sizes)
        return self._search.remarked(self._respelt(found, spellings), f"here {words}", *names)
