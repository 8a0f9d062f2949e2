"""Replacing a maximum, or an extreme of a quadratic form, by its value somewhere."""

from functools import partial

from symattn.kernel.axioms import quadratic
from symattn.kernel.claims import meaning
from symattn.kernel.operators import (
    NONNEGATIVE,
    ZERO,
    has_sign,
)
from symattn.kernel.rules import Theorem, attaining, derive
from symattn.kernel.terms import (
    Term,
    bind,
    ends,
    num,
    opened,
    over,
    replace,
)
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.congruence import same
from symattn.prover.indexed.forms import (
    aggregates,
    opaque_parts,
    operators_in,
    outer_parts,
)
from symattn.prover.indexed.logic import (
    attained,
)
from symattn.prover.indexed.quadratic import at_the_top
from symattn.prover.indexed.setting import Goal, Setting, assume
from symattn.prover.indexed.tactics.structure import hurts


def by_plain_choice(goal: Goal) -> Theorem | None:
    """With nothing but maxima of plain entries to bound, no chain of bounds is wanted."""
    harmful = [p for p in aggregates(goal.term) if hurts(goal.setting, goal.term, p)]
    plain = all(p.op == "greatest" and not operators_in(p) & {"sum", "exp"} for p in harmful)
    return by_choice(goal) if plain else None


def by_choice(goal: Goal) -> Theorem | None:
    """A maximum that must be bounded from above is its value at some place."""
    setting = goal.setting
    for whole in aggregates(goal.term) if goal.effort.depth else ():
        if whole.op in ("greatest", "top") and hurts(setting, goal.term, whole):
            if whole.op == "top":
                return at_the_top(setting, whole, goal.fact, partial(_with_form, goal, whole))

            def there(inner: Setting, whole: Term = whole) -> Theorem:
                value = opened(whole, inner.indices[-1])
                found = inner.show(replace(goal.fact, {whole: value}), goal.effort)
                return derive("rewrite", goal.fact, [inner.known[-1], found], whole, value)

            return attained(setting, whole, goal.fact, there)
    return None


def _with_form(goal: Goal, top: Term, inner: Setting, u: Term) -> Theorem:
    old, new = top, quadratic(top, meaning(u))[0]
    equation = assume(attaining(top, u)[1])
    if (length := _image_length(top, u)) is not None:
        old = next((p for p in outer_parts(goal.term) if p.op == "abs" and p.args[0] is top), top)
        premises = [equation, same(inner, new, length), inner.evidently(length, NONNEGATIVE)]
        equation, new = abstractly(inner, has_sign(old - length, ZERO), premises), length
    found = inner.show(replace(goal.fact, {old: new}), goal.effort)
    return derive("rewrite", goal.fact, [equation, found], old, new)


def _image_length(top: Term, u: Term) -> Term | None:
    """|A u|^2, if the form is that of the transpose of A times A."""
    (gram,) = top.args

    def cell(j: Term, k: Term) -> Term:
        return opened(opened(gram, j), k)

    probe = cell(num(0), num(0))
    if probe.op != "sum" or probe.args[2].op != "mul" or len(set(probe.args[2].args)) != 1:
        return None

    def image(r: Term) -> Term:
        return over(
            "sum",
            num(0),
            u.shape[0],
            lambda k: opened(cell(k, k), r).args[0] * opened(meaning(u), k),
        )

    return over("sum", *ends(probe), lambda r: image(r) ** 2)


def by_monotone_maxima(goal: Goal) -> Theorem | None:
    """The greatest value of a monotone function of an entry is at the greatest or least entry."""
    setting = goal.setting
    if goal.effort.depth < 3 or "monotone" in setting.inside_of:
        return None
    pairs = [(old, new) for old in aggregates(goal.term) for new in _moved_inside(setting, old)]
    fact, steps = goal.fact, []
    inner = setting.marked("monotone")
    for old, new in pairs:
        steps.append((fact, inner.show(has_sign(old - new, ZERO), goal.effort), old, new))
        fact = replace(fact, {old: new})
    if not steps:
        return None
    found = setting.show(fact, goal.effort)
    for before, equation, old, new in reversed(steps):
        found = derive("rewrite", before, [equation, found], old, new)
    return found


def _moved_inside(setting: Setting, whole: Term) -> list[Term]:
    if whole.op != "greatest" or whole.args[2] is not num(1):
        return []
    j = setting.inside(*ends(whole))[0]
    body = opened(whole, j)
    moving = [part for part in opaque_parts(body) if j in part.free]
    if len(moving) != 1 or body in (moving[0], -moving[0]):
        return []
    ways = (
        replace(body, {moving[0]: extreme})
        for extreme in (
            bind("greatest", j, *ends(whole), num(1), moving[0]),
            -bind("greatest", j, *ends(whole), num(1), -moving[0]),
        )
    )
    fitting = (new for new in ways if j not in new.free)
    return [new for new in fitting if setting.samples.allows(has_sign(whole - new, ZERO))][:1]
