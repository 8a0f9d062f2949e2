"""An example in round numbers: for a script's step, with its many assumptions, or long arrays."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from math import prod

from flint import fmpq

from symattn.kernel.claims import Claim, formula
from symattn.kernel.errors import Unable
from symattn.kernel.points import Point, Value, holds
from symattn.kernel.terms import INDEX, INTEGER, SIZE, Formula, Term, num
from symattn.prover.budget import Search
from symattn.prover.shapes import all_parts

_WHOLE = [num(n) for n in (1, 0, 2, -1, 32, 2**24)]
_ROUND = [*_WHOLE[:3], num(fmpq(1, 64)), *_WHOLE[3:], num(fmpq(1, 2))]
_STEPS, _MANY_ENTRIES, _MOST_ENTRIES = 3000, 60, 5 * 10**6


def _entries(variables: Iterable[Term]) -> int:
    lengths = ([int(n.number) for n in x.shape if n.op == "num"] for x in variables)
    return sum(prod(shape) for shape in lengths if shape)


def has_long_arrays(claim: Claim) -> bool:
    return _entries(claim.variables) > _MANY_ENTRIES


def round_example(claim: Claim, search: Search) -> Point | None:
    """Each size is 1, and the other variables are set one by one, going back at a conflict."""
    if _entries(claim.variables) > _MOST_ENTRIES:
        return None
    assumed = sorted(map(formula, claim.assume), key=lambda f: (len(f.free), f.size))
    point: dict[Term, Value] = {x: _filled(x, num(int(x.op == SIZE))) for x in claim.variables}
    order = list(dict.fromkeys(x for f in assumed for x in _open(f.free)))

    @cache
    def met(assumption: Formula, *values: Value) -> bool:
        search.tick(2 + assumption.size // 100 + _entries(assumption.free) // 100)
        if _entries(assumption.free) > _MANY_ENTRIES and _has_top(assumption):
            return False  # the kernel would take minutes
        with suppress(Unable):
            return holds(assumption, point)
        return False

    def broken(last: Term | None) -> Formula | None:
        for f in assumed:
            own = _open(f.free)
            is_due = max(own, key=order.index, default=None) is last
            if is_due and not met(f, *(point[x] for x in own)):
                return f
        return None

    def to_blame(n: int) -> set[Term] | None:
        """None if the variables from the nth on could be set."""
        if n == len(order):
            return None
        x, blamed = order[n], set[Term]()
        for number in _WHOLE if x.op == INTEGER else _ROUND:
            point[x] = _filled(x, number)
            conflict = set(f.free) if (f := broken(x)) else to_blame(n + 1)
            if conflict is None or x not in conflict:
                return conflict
            blamed |= conflict
        return blamed - {x}

    with search.allowing(_STEPS):
        return point if not broken(None) and to_blame(0) is None else None
    return None


def _has_top(assumption: Formula) -> bool:
    return any(part.op == "top" for part in all_parts(assumption))


def _open(variables: Iterable[Term]) -> list[Term]:
    return sorted((x for x in variables if x.op not in (SIZE, INDEX)), key=lambda x: x.name)


def _filled(x: Term, number: Term) -> Value:
    value: Value = number
    for size in reversed(x.shape):
        value = (value,) * (int(size.number) if size.op == "num" else 1)
    return value
