"""A claim about a size such as 768, proved for every size up to it.

Samples and lemmas guide the search only where a size can be small.
"""

from collections.abc import Iterable, Sequence

from symattn.kernel.claims import meaning
from symattn.kernel.operators import NONNEGATIVE, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import SIZE, Formula, Term, build, num, variable
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.hints import NO_HINTS
from symattn.prover.indexed.proving import IndexedProving
from symattn.prover.indexed.samples import WIDTH
from symattn.prover.shapes import ordered


def long_sizes(formulas: Iterable[Formula]) -> tuple[Term, ...]:
    sizes = (size for formula in formulas for x in formula.free for size in x.sizes)
    return ordered(size for size in sizes if size.op == "num" and size.number >= WIDTH)


class AtNamedSizes:
    def __init__(self, given: Sequence[Theorem], goals: Sequence[Formula], search: Search) -> None:
        self._given, self._search = given, search
        self._sizes = long_sizes([*goals, *(theorem.fact for theorem in given)])
        self._named = {size: variable(search.unused_name("ndm"), SIZE) for size in self._sizes}
        bounds = [has_sign(size - n, NONNEGATIVE) for size, n in self._named.items()]
        assumed = [*(self._general(theorem.fact) for theorem in given), *bounds]
        self._proving = IndexedProving(
            [derive("assume", fact) for fact in assumed],
            list(map(self._general, goals)),
            search,
            NO_HINTS,
        )

    def _general(self, term: Term) -> Term:
        if term not in self._named:
            args, sizes = (tuple(map(self._general, parts)) for parts in (term.args, term.sizes))
            self._named[term] = build(term.op, args, term.data, sizes)
        return self._named[term]

    def prove(self, goal: Formula, round: int) -> Theorem | None:
        if self._proving.looks_false:  # at smaller sizes
            return None
        if (general := self._proving.prove(self._general(goal), round)) is None:
            return None
        changed = [(new, old) for old, new in self._named.items() if new is not old]
        pairs = [term for new, old in changed if not old.args for term in (new, meaning(old))]
        met = [steps.evidently(size + num(-1) * size, NONNEGATIVE) for size in self._sizes]
        found = derive("instantiate", goal, [general, *self._given, *met], *pairs)
        names = [term for size in self._sizes for term in (self._named[size], size)]
        words = " and ".join("{} is {}" for _ in self._sizes)
        return self._search.remarked(found, f"here {words}", *names)
