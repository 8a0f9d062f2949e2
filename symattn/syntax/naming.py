"""Names for the bound variables of a term that is shown to people."""

from collections.abc import Iterable, Iterator
from itertools import count

from symattn.kernel.terms import ARRAY, INDEX, INTEGER, SIZE, Term, opened, variable
from symattn.syntax.shapes import SHARED, is_sequence, sequence

_INTEGERS, _REALS = "jklmpqrs", "tsuw"


class Names:
    """What the text and the LaTeX of some terms call the variables that have no readable name."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.free = sorted({x for term in terms for x in term.free}, key=lambda x: x.name)
        self._taken = {x.name for x in self.free}
        # A new j would make a real variable x_j look like an entry.
        self._taken |= {x.name.rpartition("_")[2] for x in self.free}
        self._made: dict[Term, str] = {}
        for x in self.free:
            if x.name.startswith("#"):
                self._made[x] = self._unused(x.op in (INDEX, INTEGER))
                self._taken.add(self._made[x])

    def of(self, x: Term) -> str:
        return self._made.get(x, x.name)

    def _unused(self, is_integer: bool) -> str:
        letters = _INTEGERS if is_integer else _REALS
        names: Iterator[str] = (f"{letter}{n or ''}" for n in count() for letter in letters)
        return next(name for name in names if name not in self._taken)

    def enter(self, binder: Term) -> Term:
        """A variable for the binder, whose name nothing else has until `leave`."""
        is_real = binder.op in ("diff", "root")
        name = self._unused(not is_real)
        self._taken.add(name)
        return variable(name) if is_real else variable(name, INTEGER)

    def leave(self, x: Term) -> None:
        self._taken.remove(x.name)

    def array_of_length(self, size: Term) -> Term | None:
        """An array whose length is this hidden size."""
        if size is not SHARED:
            return sequence(size.name[len("len(") : -1])
        return next((x for x in self.free if x.op == ARRAY and x.sizes[0] is size), None)

    def summed_sequence(self, each: Term, j: Term) -> Term | None:
        """The X, if a sum over this generator of j can be written sum(X, ... X[i] ...)."""
        low, high, body = each.args
        rows = high.args[0] if high.op == "len" else None
        if high.op == SIZE and high.name.startswith("len("):
            rows = self.array_of_length(high)
        if rows is None or not is_sequence(rows) or low.data != 0 or body.kind == "g":
            return None
        if any(x.name == "i" and x.op in (INDEX, INTEGER, SIZE) for x in self.free):
            return None
        return rows if _only_picks_rows(opened(each, j), rows, j) else None


def _only_picks_rows(term: Term, rows: Term, j: Term) -> bool:
    if j not in term.free or (term.op == "item" and term.args == (rows, j)):
        return True
    is_inner_sum = term.op == "each" and rows.sizes[0] in term.args[1].free
    if term is j or is_inner_sum:
        return False
    return all(_only_picks_rows(arg, rows, j) for arg in term.args)
