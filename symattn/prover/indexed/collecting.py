"""Rewriting a term, without changing its value, into the form in which lemmas are stated.

Differences are factored, as in A x - A y = A (x - y), and constants leave sums and norms.
"""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from symattn.kernel.operators import HALF, NONZERO, ZERO, exp, is_within
from symattn.kernel.signs import signs_by_form
from symattn.kernel.terms import (
    SIZE,
    Term,
    bind,
    ends,
    generic,
    is_whole_range,
    num,
    opened,
    over,
    product,
    remembered,
    replace,
    total,
    variable,
)
from symattn.prover.indexed.forms import (
    OPAQUE,
    absolute,
    everywhere,
    is_negated,
    is_root,
    negated,
    operators_in,
    sides,
    summands,
    unique,
)

HOLE = variable("#hole")
_MOST_SUMMANDS = 10


def collected(term: Term) -> Term:
    return _COLLECTED(term)


@remembered
def telescoped(term: Term) -> list[Term]:
    """Other forms: with a b - c d = a (b - d) + (a - c) d either way round, or bracketed anew."""
    plain = collected(term)
    found = unique([*(change(plain) for change in _OTHER_FORMS), _AS_SOFTMAX(term)])
    return [
        way
        for way in unique(collected(way) for way in found if way is not plain)
        if way is not plain
    ]


def _to_the_right(term: Term) -> Term:
    """(A B) x as A (B x)."""
    if term.op != "sum" or not is_whole_range(*ends(term)):
        return term
    if "exp" in operators_in(term):  # the normal form may not see that this is the same
        return term
    k = generic(term)
    inner, *others = units(opened(term, k)) or [term]
    if inner.op != "sum" or not others or not is_whole_range(*ends(inner)) or k not in inner.free:
        return term
    j = generic(inner, term, k)
    parts = units(opened(inner, j))
    left, right = ([part for part in parts if (k in part.free) == side] for side in (False, True))
    if not left:
        return term
    image = _to_the_right(bind("sum", k, *ends(term), product([*right, *others])))
    return _to_the_right(bind("sum", j, *ends(inner), product([*left, image])))


def _weights_in(term: Term) -> tuple[Term, Term] | None:
    """(j, w) for a sum over j that has softmax weights w."""
    whole = negated(term) if is_negated(term) else term
    parts = units(opened(whole, j := generic(term))) if whole.op == "sum" else []
    return next(((j, part) for part in parts if is_weight(part) and j in part.args[0].free), None)


def _as_softmax(term: Term) -> Term:
    """Beside softmax weights, 1/n is the softmax of 0, and a mean is a sum with those weights."""
    parts = summands(term) if term.op == "add" else []
    weighted = [p for part in parts for p in units(part) if is_weight(p) or _weights_in(p)]
    if not weighted:
        return term
    size = (weighted[0].args[1].args[0] if is_weight(weighted[0]) else weighted[0]).args[1]
    even = exp(num(0)) / over("sum", num(0), size, lambda j: exp(num(0)))

    def changed(part: Term) -> Term:
        match [p for p in units(part) if p is not num(-1)]:
            case [share] if share is size**-1:
                new = even
            case [whole, share] if share is size**-1 and whole.op == "sum":
                new = over("sum", *ends(whole), lambda j: even * opened(whole, j))
            case _:
                return part
        return -new if units(part).count(num(-1)) % 2 else new

    new = list(map(changed, parts))
    return term if new == parts else total(new)


def _centred(term: Term) -> Term:
    """A weighted mean less c is the weighted mean of the differences from c."""
    parts = summands(term) if term.op == "add" else []
    means = [part for part in parts if _weights_in(part)]
    if len(means) != 1 or len(parts) != 2 or is_negated(parts[0]) == is_negated(parts[1]):
        return term
    (mean,), (other,) = means, [part for part in parts if part is not means[0]]
    whole, j = negated(mean) if is_negated(mean) else mean, generic(term)
    factors = units(opened(whole, j))
    share = next(part for part in factors if is_weight(part))
    value = product(part for part in factors if part is not share)
    return bind(
        "sum", j, *ends(whole), share * (other - value if is_negated(mean) else value + other)
    )


def size_of(term: Term) -> Term:
    if term.op == "num":
        return num(abs(term.number))
    return absolute(term) if -1 in signs_by_form(term) else term


def is_weight(term: Term) -> bool:
    """Whether it is an entry of a softmax, which stays in one piece."""
    if term.op != "mul" or len(term.args) != 2 or term.args[0].op != "exp":
        return False
    divisor = term.args[1]
    whole = divisor.args[0] if divisor.op == "pow" and divisor.number == -1 else divisor
    return whole is not divisor and whole.op == "sum" and whole.args[2].op == "exp"


def units(term: Term) -> list[Term]:
    if term.op == "mul" and not is_weight(term):
        return [part for arg in term.args for part in units(arg)]
    return [] if term is num(1) else [term]


def _is_square(term: Term) -> bool:
    return bool(term.op == "pow" and term.number == 2)


def _collect(term: Term, style: int) -> Term:
    match term.op:
        case "add":
            return _merged(term, style)
        case "mul" if len(term.args) == 2 and term.args[0] is term.args[1]:
            return term.args[0] ** 2
        case "abs" if -1 not in signs_by_form(term.args[0]):
            return term.args[0]
        case "pow" if _is_square(term) and term.args[0].op == "abs":
            return term.args[0].args[0] ** 2
        case "pow" if is_root(term) and all(map(_is_square, parts := units(term.args[0]))):
            return product(size_of(part.args[0]) for part in parts)
        case "sum" if is_whole_range(*ends(term)):
            return _sum(term)
    return term


def _sum(term: Term) -> Term:
    j = generic(term)
    body = opened(term, j)
    if is_weight(body) and bind("sum", j, *ends(term), body.args[0]) is body.args[1].args[0]:
        return num(1)
    if (simpler := _but_for_one(term, j) or _diagonal_apart(term, j)) is not None:
        return simpler
    wrapped = _is_square(body) or body.op == "abs"
    parts = units(body.args[0] if wrapped else body)
    outside = [p for p in parts if j not in p.free and not (is_weight(p) and not p.args[0].free)]
    inside = product(part for part in parts if part not in outside)
    if j not in body.free:
        return term if body.op == "exp" and not body.free else term.args[1] * body
    if _is_square(body):
        length = bind("sum", j, *ends(term), inside**2) ** HALF
        return product(part**2 for part in (*outside, length))
    if wrapped:
        return product([*map(size_of, outside), bind("sum", j, *ends(term), size_of(inside))])
    return product([*outside, _sum(bind("sum", j, *ends(term), inside))]) if outside else term


def _compared_with(test: Term, j: Term) -> Term | None:
    """The place i, if this is a conditional on whether j is i."""
    if test.op != "if" or test.signs not in (ZERO, NONZERO):
        return None
    left, right = sides(test.args[0])
    other = right if left is j else left if right is j else j
    return None if j in other.free else other


def _diagonal_apart(whole: Term, j: Term) -> Term | None:
    """(c I + A) x as c x + A x."""
    parts = units(opened(whole, j))
    for n, part in enumerate(parts if len(parts) > 1 else ()):
        if len(terms := summands(part)) < 2:
            continue
        for term, test in ((t, unit) for t in terms[:3] for unit in units(t)):
            i = _compared_with(test, j)
            if i and test.signs == ZERO and test.args[2] is num(0) and is_within(i, whole.args[1]):
                others = parts[:n] + parts[n + 1 :]
                scale = [p for p in units(term) if p is not test]
                own = replace(product([*scale, *units(test.args[1]), *others]), {j: i})
                rest = product([total(t for t in terms if t is not term), *others])
                return own + _sum(bind("sum", j, *ends(whole), rest))
    return None


def _but_for_one(whole: Term, j: Term) -> Term | None:
    """A sum over all places but one, of a constant or of a multiple of softmax weights."""
    body, size = opened(whole, j), whole.args[1]
    if (i := _compared_with(body, j)) is None:
        return None
    skipped, kept = body.args[1:] if body.signs == ZERO else body.args[:0:-1]
    inside = [part for part in units(kept) if j in part.free]
    if skipped is not num(0) or not is_within(i, size):
        return None
    outside = [part for part in units(kept) if j not in part.free]
    if not inside:
        return product([size - 1, *outside])
    if _sum(bind("sum", j, *ends(whole), product(inside))) is num(1):
        return product([num(1) - replace(product(inside), {j: i}), *outside])
    return None


def _merged(term: Term, style: int) -> Term:
    """Each summand is merged with at most one that is taken from it."""
    parts = summands(term)
    merged: list[Term | None] = list(parts)
    for m, n in permutations(range(len(parts) if len(parts) <= _MOST_SUMMANDS else 0), 2):
        a, b = parts[m], parts[n]
        fits = merged[m] is a and merged[n] is b and is_negated(b) and not is_negated(a)
        if fits and (both := _difference(a, negated(b), style)):
            merged[m], merged[n] = both, None
    return (
        term
        if merged == parts and all(map(summands, term.args))
        else total(p for p in merged if p and p is not num(0))
    )


def _difference(a: Term, b: Term, style: int) -> Term | None:
    """a - b, if what the two have in common can be taken out."""

    def minus(x: Term, y: Term) -> Term:
        return _merged(x - y, style) if "add" in (x.op, y.op) else _difference(x, y, style) or x - y

    if a is b:
        return num(0)
    if a.op == b.op == "sum" and ends(a) == ends(b):
        j = generic(a, b)
        body = _difference(opened(a, j), opened(b, j), style)
        parts = body.args if body and style and body.op == "add" else [body] if body else []
        sums = [_collect(bind("sum", j, *ends(a), part), style) for part in parts]
        return total(sums) if sums else None
    if "mul" not in (a.op, b.op) or any(is_closed(context) for context, _, _ in contexts(a, b)):
        return None
    left, right, common = units(a), units(b), []
    for part in list(left):
        if part in right:
            common.append(left.pop(left.index(part)))
            right.remove(part)
    if any(part.free for part in common) or (common and len(left) == len(right) == 1):
        return product([*common, minus(product(left), product(right))])
    if style and len(left) == len(right) > 1:
        (x, *xs), (y, *ys) = left, right
        u, v = product(xs), product(ys)
        first, second = (x, v) if style == 1 else (y, u)
        return product([*common, first * minus(u, v) + minus(x, y) * second])
    return None


def is_closed(context: Term) -> bool:
    """Whether it is a curve in the hole alone, such as tanh."""
    curved = operators_in(context) - {"add", "mul", "num", "real", "pow"}
    return context.free == {HOLE} and bool(curved)


def contexts(a: Term, b: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Triples (f, p, q) with a = f(p) and b = f(q), for ever smaller p and q."""
    p, q = a, b
    while (p.op, p.data, len(p.args)) == (q.op, q.data, len(q.args)) and p.op not in OPAQUE:
        differing = [(x, y) for x, y in zip(p.args, q.args, strict=True) if x is not y]
        if not differing or not (differing[0][0].free and differing[0][1].free):
            return
        p, q = differing[0]
        if SIZE in (p.op, q.op):  # it may be the length of a vector too
            return
        if (context := replace(a, {p: HOLE})) is replace(b, {q: HOLE}):
            yield context, p, q


_COLLECTED = everywhere(partial(_collect, style=0), "top")
_AS_SOFTMAX = everywhere(_as_softmax, "top")
_OTHER_FORMS = [
    everywhere(change, "top")
    for change in (partial(_collect, style=1), partial(_collect, style=2), _to_the_right, _centred)
]
