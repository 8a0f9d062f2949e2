"""Equations that hold whatever some parts are, such as a sum moved past a tanh.

The normal form multiplies such parts out, which is slow, and can hide that two sums are the same.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import permutations

from symattn.kernel.errors import Unable
from symattn.kernel.normal import equal
from symattn.kernel.operators import ZERO, domain, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.signs import is_total
from symattn.kernel.terms import (
    ARRAY,
    OPERATORS,
    REAL,
    Term,
    bind,
    ends,
    generic,
    is_whole_range,
    make,
    num,
    opened,
    rebuilt,
    variable,
)
from symattn.prover.indexed.forms import opaque_parts
from symattn.prover.indexed.setting import Setting

Places = tuple[Term, ...]  # the indices of the sums above a part


def equal_in_general(setting: Setting, a: Term, b: Term) -> Theorem:
    """That a - b == 0, with a new array for each part of both that is no polynomial."""
    own, other = _curved_parts(a), _curved_parts(b)
    with suppress(Unable):
        return _equal_whatever(setting, a, b, {*own} & {*other})
    # The normal form sees into a conditional only if its branches are defined everywhere.
    return _equal_whatever(setting, a, b, {x for x in (*own, *other) if _is_plain_divisor(x)})


def _equal_whatever(setting: Setting, a: Term, b: Term, values: set[Term]) -> Theorem:
    names: dict[Term, Term] = {}

    def named(part: Term, places: Places) -> Term | None:
        ways = [(value, order) for value, order in _as_arrays(part, places) if value in values]
        if not ways:
            return None
        value, order = min(ways, key=lambda way: way[0] not in names)
        new = variable(f"#g{len(names)}", ARRAY if order else REAL, *value.shape)
        x = names.setdefault(value, new)
        return make("entry", x, *order) if order else x

    gap = _changed(a - b, (), named)
    setting.search.tick(4 + min(gap.size, 4000) // 20)
    if not (names and is_total(gap) and equal(gap, num(0))):
        raise Unable("they are not equal in general")
    pairs = [term for value, x in names.items() for term in (x, value)]
    premises = [derive("algebra", has_sign(gap, ZERO), [], num(0)), *setting.support(*names)]
    return derive("instantiate", has_sign(a - b, ZERO), premises, *pairs)


def _is_plain_divisor(part: Term) -> bool:
    return not opaque_parts(part) and not part.shape and domain(part) is not None


def _curved_parts(term: Term) -> list[Term]:
    found: list[Term] = []
    _changed(term, (), lambda part, places: found.extend(v for v, _ in _as_arrays(part, places)))
    return found


def _as_arrays(part: Term, places: Places) -> list[tuple[Term, Places]]:
    """A part that is no polynomial, as an array over the indices in it, in each order."""
    is_natural = part.op == "pow" and part.number.q == 1 and part.number >= 0
    is_polynomial = part.op in ("add", "mul", "sum", "entry") or is_natural
    own = [j for j in places if j in part.free]
    if is_polynomial or not (part.args and part.free) or len(own) > 2:
        return []
    found = []
    for order in permutations(own):
        value = part
        for j in reversed(order):
            value = bind("vector", j, j.sizes[0], value)
        found.append((value, order))
    return found


def _changed(term: Term, places: Places, change: Callable[[Term, Places], Term | None]) -> Term:
    """With the outermost parts for which `change` has something, also inside whole sums."""
    if (new := change(term, places)) is not None:
        return new
    if term.op == "sum" and is_whole_range(*ends(term)):
        j = generic(term, *places)
        return bind("sum", j, *ends(term), _changed(opened(term, j), (*places, j), change))
    if term.op == "entry" or OPERATORS[term.op].binds_from is not None:
        return term
    return rebuilt(term, (_changed(arg, places, change) for arg in term.args))
