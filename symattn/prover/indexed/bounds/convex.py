"""Jensen's inequality for any function, by its tangent at the mean."""

from collections.abc import Iterator

from symattn.kernel.derivatives import derivative
from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, NONZERO, ZERO, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, bind, ends, is_whole_range, num, opened, product, replace
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.bounds.base import Bound, Wanted
from symattn.prover.indexed.closing import closed
from symattn.prover.indexed.collecting import HOLE, collected, units
from symattn.prover.indexed.forms import OPAQUE, operators_in, plain, unique
from symattn.prover.indexed.setting import Setting

_FOR_A_TANGENT = 3  # the last round of the scalar prover


def by_convexity(wanted: Wanted) -> Iterator[Bound]:
    """The sum of w f(u) against W f(m), for the total weight W and the mean m of u."""
    whole, setting = wanted.term, wanted.setting
    if not is_whole_range(*ends(whole)):
        return
    j, inner = setting.inside(*ends(whole))
    parts = units(opened(whole, j))
    splits = [(num(1), product(parts))]
    splits += [
        (w, product(parts[:n] + parts[n + 1 :])) for n, w in enumerate(parts) if len(parts) > 1
    ]
    for weight, value in splits:
        if -1 in inner.samples.signs(weight):
            continue
        ways = [(u, f) for u in _parts(value, j) if j not in (f := replace(value, {u: HOLE})).free]
        curved = [
            (u, f) for u, f in ways if HOLE in plain(derivative(f, HOLE)).free and f is not HOLE
        ]
        for u, curve in dict.fromkeys(curved[:1] + curved[-1:]):
            bend = normal(plain(derivative(derivative(curve, HOLE), HOLE))).constant
            if not operators_in(curve) & {"abs", "floor"} and (
                bend is None or (bend and weight is not num(1))
            ):
                yield from _tangent(wanted, j, inner, weight, u, curve)


def _parts(term: Term, j: Term) -> list[Term]:
    inside = [] if term.op in OPAQUE else [p for arg in term.args for p in _parts(arg, j)]
    return unique([*inside, term]) if j in term.free else []


def _tangent(
    wanted: Wanted, j: Term, inner: Setting, weight: Term, u: Term, curve: Term
) -> Iterator[Bound]:
    setting, limits = wanted.setting, ends(wanted.term)
    mass = collected(bind("sum", j, *limits, weight))
    moment = bind("sum", j, *limits, u if weight is num(1) else weight * u)
    is_unit = mass is num(1) or setting.samples.allows(has_sign(mass - 1, ZERO))
    mean = moment if is_unit else moment / (limits[1] if weight is num(1) else mass)
    at_mean = replace(curve, {HOLE: mean})
    new = at_mean if is_unit else (limits[1] if weight is num(1) else mass) * at_mean
    slope = replace(plain(derivative(curve, HOLE)), {HOLE: mean})
    excess = (replace(curve, {HOLE: u}) - at_mean - slope * (u - mean)) * (
        -1 if wanted.upper else 1
    )
    if not inner.allows(has_sign(excess, NONNEGATIVE)):
        return

    def each(_: Term, inner: Setting) -> Theorem:
        seen = [has_sign(x, inner.samples.signs(x)) for x in (u, mean)]
        signs = [t for fact in seen if not fact.signs >= NONZERO and (t := inner.attempt(fact))]
        above = has_sign(excess, NONNEGATIVE)
        tangent = abstractly(
            inner, above, [*signs, inner.defined(excess)], [u, mean], _FOR_A_TANGENT
        )
        premises = [tangent, inner.show(has_sign(weight, NONNEGATIVE))]
        return inner.evidently(weight * excess, NONNEGATIVE, *premises)

    def prove() -> Theorem:
        setting.support(new)
        summed = bind("sum", j, *limits, weight * excess)
        added = setting.evidently(summed, NONNEGATIVE, setting.for_all(*limits, each))
        found = closed(setting, wanted.fact(new), [added], expand=True)
        return setting.search.remarked(found, "by Jensen's inequality, {}", found.fact)

    yield Bound(new, prove, 1.3, (wanted.term, new))
