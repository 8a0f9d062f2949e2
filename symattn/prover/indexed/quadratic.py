"""Facts about the greatest value of a quadratic form, which `psd` and `opnorm` come down to."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations

from symattn.kernel.claims import meaning
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, ZERO, conditional, has_sign, is_within
from symattn.kernel.rules import Theorem, attaining, derive
from symattn.kernel.terms import (
    ARRAY,
    Formula,
    Term,
    bind,
    ends,
    num,
    opened,
    product,
    running,
    variable,
    vector,
)
from symattn.prover.indexed.abstraction import abstractly, axiom
from symattn.prover.indexed.collecting import units
from symattn.prover.indexed.forms import (
    aggregates,
    opaque_parts,
    opened_all,
    repeated_factors,
    unique,
    whole_parts,
)
from symattn.prover.indexed.setting import Setting, assume
from symattn.prover.shapes import by_name

_MOST_VECTORS = 8


def vectors_in(setting: Setting, term: Term, size: Term) -> list[Term]:
    """The vectors of this size that the term adds up or multiplies, its variables, and the axes."""
    found = [meaning(x) for x in sorted(term.free, key=by_name) if x.shape == (size,)]
    j = running(num(0), size)
    for whole in whole_parts(term):
        if whole.op == "sum" and ends(whole) == (num(0), size):
            for part in units(opened(whole, j)):
                entry = part.args[0] if part.op == "pow" and part.number == 2 else part
                found += [bind("vector", j, size, entry)] if j in entry.free else []
    named = [i for i in setting.indices if is_within(i, size)]
    axes = {i: conditional(j - i, ZERO, num(1), num(0)) for i in named}
    found += [bind("vector", j, size, axis) for axis in axes.values()]
    for i, k in islice(combinations([i for i in named if i in term.free], 2), 1):
        found += [bind("vector", j, size, axes[i] + axes[k] * side) for side in (1, -1)]
    return unique([*found, vector(size, lambda j: num(1))])[:_MOST_VECTORS]


def _in_forms(term: Term, matrices: Collection[Term]) -> Iterator[Term]:
    """The vectors u for which the term, multiplied out, has u.Av with one of the matrices."""
    for whole in aggregates(normal(term).term):
        indices, body = opened_all(whole)
        parts = repeated_factors(body)
        for n, part in enumerate(parts):
            places = part.args[1:] if part.op == "entry" and part.args[0] in matrices else ()
            for j, k in permutations(places, 2) if set(places) <= set(indices) else ():
                linked, side = {j}, list[Term]()
                for _ in parts:
                    side = [p for p in parts[:n] + parts[n + 1 :] if p.free & linked]
                    linked |= {x for p in side for x in p.free if x in indices}
                if side and k not in linked:
                    entry = product(side)
                    for x in (x for x in indices if x in linked and x is not j):
                        entry = bind("sum", x, num(0), x.sizes[0], entry)
                    yield bind("vector", j, j.sizes[0], entry)


def forms_below(setting: Setting, top: Term, term: Term) -> Iterator[Theorem]:
    """u.Au <= top(A) u.u, for the vectors u of the term."""
    size, inner = top.args[0].shape[0], list[Term]()
    with suppress(Unable):
        inner = [u for u in _in_forms(term, top.free) if u.shape == (size,)]
    for u in unique([*unique(inner)[:_MOST_VECTORS], *vectors_in(setting, term, size)]):
        with suppress(Unable):
            yield axiom(setting, "top-bound", top, u)


def semidefinite_forms(setting: Setting, term: Term) -> list[Theorem]:
    """u.Au >= 0, for each A that is known to be semidefinite."""

    def forms() -> Iterator[Theorem]:
        for known in setting.known:
            tops = opaque_parts(known.fact) if known.fact.op == "fact" else ()
            if len(tops) == 1 and tops[0] is known.fact.args[0] and tops[0].op == "top":
                for bound in (
                    forms_below(setting, tops[0], term) if 1 not in known.fact.signs else ()
                ):
                    (_, length), negated_form = (
                        bound.fact.term.args[0].args,
                        bound.fact.term.args[1],
                    )
                    premises = [known, bound, setting.evidently(length, NONNEGATIVE)]
                    yield abstractly(setting, has_sign(negated_form, NONNEGATIVE), premises)

    return setting.noted(("semidefinite", term), lambda: list(forms()))


def at_the_top(
    setting: Setting, top: Term, goal: Formula, then: Callable[[Setting, Term], Theorem]
) -> Theorem:
    """The goal, given a new unit vector at which top(A) is attained."""

    def made() -> tuple[Term, Setting]:
        u = variable(setting.new_name("uwz"), ARRAY, top.args[0].shape[0])
        samples = setting.samples.having(u, setting.samples.eigenvector(top))
        return u, setting.knowing([assume(attaining(top, u)[0])], samples)

    u, inner = setting.noted(("top", top), made)
    found = derive("eigenvector", goal, [then(inner, u), *setting.support(top)], top, u)
    return setting.search.remarked(found, "with {} for the unit vector at the extreme, {}", u, goal)
