"""The facts that a setting holds about particular entries, sums and maxima."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident
from symattn.kernel.operators import (
    ANY,
    FALSE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    conditional,
    has_sign,
    is_within,
    range_facts,
)
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.signs import signs_by_form
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    SIZE,
    Signs,
    Term,
    bind,
    ends,
    is_whole_range,
    num,
    opened,
    over,
    rebuilt,
    variable,
)
from symattn.prover.indexed.abstraction import abstractly, axiom
from symattn.prover.indexed.congruence import in_plain_form
from symattn.prover.indexed.forms import operators_in, subscripts, unique
from symattn.prover.indexed.setting import LIGHT, Effort, Setting, assume, conjuncts

_MOST_PLACES, _MOST_INSTANCES = 6, 80


def places_for(setting: Setting, *terms: Term) -> tuple[Term, ...]:
    written = [j for term in terms for j in subscripts(term)]
    return tuple(unique([*reversed(setting.indices), *written])[:_MOST_PLACES])


def may_be_within(setting: Setting, j: Term, low: Term, high: Term) -> bool:
    if low is num(0) and is_within(j, high):
        return True
    if j.op == INDEX and is_whole_range(low, high) and j.sizes[0].op == high.op == SIZE:
        return False
    return all(map(setting.samples.allows, range_facts(j, low, high)))


def ground(setting: Setting, places: tuple[Term, ...]) -> list[Theorem]:
    """The known facts and disjunctions, with each "for all" used at these places."""

    def instances(theorem: Theorem) -> Iterator[Theorem]:
        if theorem.fact.op != "all":
            home = setting.home(theorem.fact)
            while home.parent and theorem.fact in home.parent.proved:
                home = home.parent
            yield home.once(("plain", theorem), lambda: in_plain_form(home, theorem), theorem)
            return
        for j in places:
            home = setting.home(theorem.fact, j)
            for part in home.once(
                ("at", theorem, j), partial(at, home, theorem, j), list[Theorem]()
            ):
                yield from instances(part)

    def at(setting: Setting, general: Theorem, j: Term) -> list[Theorem]:
        with suppress(Unable):
            if may_be_within(setting, j, *ends(general.fact)):
                return list(conjuncts(setting.specialised(general, j)))
        return []

    def gathered() -> list[Theorem]:
        found = {t.fact: t for theorem in setting.known for t in instances(theorem)}
        for options in [theorem for theorem in found.values() if theorem.fact.op == "or"]:
            if only := setting.once(
                ("only", options), partial(_only_option, setting, options), None
            ):
                del found[options.fact]
                found |= {t.fact: t for part in conjuncts(only) for t in instances(part)}
        for theorem in found.values():
            setting.note_defined(theorem)
        return list(found.values())[-_MOST_INSTANCES:]

    return setting.noted(("ground", places), gathered)


def _only_option(setting: Setting, options: Theorem) -> Theorem | None:
    """The last part of a disjunction, if the facts that are known deny the others."""
    *others, last = options.fact.args
    if any(part.op != "fact" or setting.samples.truth(part).any() for part in others):
        return None
    known = [t for t in setting.known if t.fact.op == "fact"]
    with suppress(Unable):
        denied = [
            abstractly(
                setting.apart(),
                FALSE,
                [assume(part), *(t for t in known if t.fact.free <= part.free)],
            )
            for part in others
        ]
        return derive("alternatives", last, [options, *denied, assume(last)])
    return None


def sign_of(setting: Setting, term: Term) -> Theorem | None:
    """The sign that a sum, a product or a maximum has because each of its terms has it."""

    setting = setting.home(term)

    def found() -> Theorem | None:
        evident, seen = signs_by_form(term), setting.samples.signs(term)
        with suppress(Unable):
            if not seen >= NONZERO and not evident <= seen and term.op != "top":
                j, inner = setting.inside(*ends(term))
                each = inner.samples.signs(opened(term, j))
                stated = any(
                    _is_strict(t.fact) and t.fact.free & term.free - {term.args[1]}
                    for t in setting.known
                )
                wanted = dict.fromkeys([each, each | ZERO] if stated else [each | ZERO])
                for signs in () if each >= NONZERO else (s for s in wanted if not evident <= s):
                    with suppress(Unable):
                        general = setting.for_all(*ends(term), partial(_each_term, term, signs))
                        premises = [general, *nonempty(setting, *ends(term))]
                        signs = Evident(t.fact for t in premises).if_defined(term)
                        return setting.evidently(term, signs, *premises)
            return setting.evidently(term, evident) if evident != ANY else None
        return None

    return setting.helpful(("sign", term), found)


def nonempty(setting: Setting, low: Term, high: Term) -> list[Theorem]:
    """That the range has a place, if that needs saying and is quickly shown."""
    some = has_sign(high - low, POSITIVE)
    return [] if is_whole_range(low, high) else list(filter(None, [setting.attempt(some, LIGHT)]))


def _each_term(whole: Term, signs: Signs, j: Term, inner: Setting) -> Theorem:
    return inner.show(has_sign(opened(whole, j), signs), LIGHT)


def _is_strict(formula: Term) -> bool:
    if formula.op == "fact":
        return 0 not in formula.signs or any(
            p.op == "num" and p is not num(0) for p in formula.term.args
        )
    return any(_is_strict(part) for part in formula.args if part.kind == "f")


def bounds_on_terms(setting: Setting, whole: Term, places: tuple[Term, ...]) -> list[Theorem]:
    """That a maximum, or a sum with no negative term, is at least its term at each place."""

    def bound(setting: Setting, j: Term) -> Theorem | None:
        with suppress(Unable):
            if whole.op == "greatest" and may_be_within(setting, j, *ends(whole)):
                selected = setting.samples.allows(has_sign(opened(whole, j, 2), POSITIVE))
                return axiom(setting, "greatest-bound", whole, j) if selected else None
            if (
                whole.op == "sum"
                and "entry" in operators_in(whole)
                and may_be_within(setting, j, *ends(whole))
            ):
                return term_below_sum(setting, whole, j)
        return None

    homes = ((setting.home(whole, j), j) for j in places)
    found = (home.helpful(("term", whole, j), partial(bound, home, j)) for home, j in homes)
    bounds = [theorem for theorem in found if theorem]
    inside = [j for j in places[:3] if whole.op == "sum" and is_within(j, whole.args[1])]
    for i, k in combinations(inside if len(bounds) > 1 else [], 2):
        differ = any(has_sign(gap, NONZERO) in setting.proved for gap in (i - k, k - i))
        if differ or (setting.samples.count and 0 not in setting.samples.signs(i - k)):
            key, work = ("terms", whole, i, k), partial(_two_below_sum, setting, whole, i, k)
            bounds += filter(None, [setting.helpful(key, work)])
    return bounds


def _two_below_sum(setting: Setting, whole: Term, i: Term, k: Term) -> Theorem | None:
    """Take one term out of the sum, and another out of what is left."""
    with suppress(Unable):
        rest = _without(whole, i)
        first, second = (
            setting.since(whole - opened(whole, i) - rest, ZERO, num(0)),
            term_below_sum(setting, rest, k),
        )
        premises = [first, second, setting.show(has_sign(k - i, NONZERO), LIGHT)]
        own = [opened(whole, i), opened(whole, k)]
        return abstractly(setting, has_sign(whole - own[0] - own[1], NONNEGATIVE), premises, own)
    return None


def _without(whole: Term, i: Term) -> Term:
    return over(
        "sum", *ends(whole), lambda j: opened(whole, j) * conditional(j - i, ZERO, num(0), num(1))
    )


def term_below_sum(setting: Setting, whole: Term, i: Term, effort: Effort = LIGHT) -> Theorem:
    """Take the term at i out of the sum, and see that what is left is not negative."""
    limits, own = ends(whole), opened(whole, i)
    if not (limits[0] is num(0) and is_within(i, limits[1])):
        return _term_below_partial_sum(setting, whole, i)
    j, inner = setting.inside(*limits)
    if not inner.samples.allows(has_sign(opened(whole, j), NONNEGATIVE)):
        raise Unable("a term may be negative")

    rest = _without(whole, i)

    def each(j: Term, inner: Setting) -> Theorem:
        term = inner.show(has_sign(opened(whole, j), NONNEGATIVE), effort)
        return abstractly(inner, has_sign(opened(rest, j), NONNEGATIVE), [term], [term.fact.term])

    return setting.since(whole - own, NONNEGATIVE, rest, setting.for_all(*limits, each))


def _term_below_partial_sum(setting: Setting, whole: Term, i: Term) -> Theorem:
    """By induction on where the range ends, from just past i."""
    (low, high), own = ends(whole), opened(whole, i)
    if not setting.inside(low, high)[1].samples.allows(
        has_sign(opened(whole, setting.inside(low, high)[0]), NONNEGATIVE)
    ):
        raise Unable("a term may be negative")
    m = variable(setting.new_name("m"), INTEGER)
    claim = has_sign(rebuilt(whole, [low, m, whole.args[2]]) - own, NONNEGATIVE)
    general, inner = bind("all", m, i + 1, high + 1, claim), setting.inside(i + 1, high + 1, m)[1]
    shorter, last = rebuilt(whole, [low, m - 1, whole.args[2]]), opened(whole, m - 1)

    def step(case: Setting) -> Theorem:
        peeled = axiom(case, "last-term", claim.term.args[0])
        if case.known[-1].fact.signs == POSITIVE:
            before = case.specialised(assume(rebuilt(general, [i + 1, m, general.args[2]])), m - 1)
            facts = [before, case.show(has_sign(last, NONNEGATIVE), LIGHT)]
        else:
            same = case.show(has_sign(m - 1 - i, ZERO), LIGHT)
            trivial = abstractly(case, has_sign(own - own, ZERO), hidden=[own])
            equal = derive("rewrite", has_sign(last - own, ZERO), [same, trivial], m - 1, i)
            facts = [equal, *filter(None, [sign_of(case, shorter)])]
        return abstractly(case.apart(), claim, [peeled, *facts], [own, last])

    each = inner.by_cases(claim, m - 1 - i, (POSITIVE, ANY - POSITIVE), step)
    return setting.specialised(derive("induction", general, [each], m), high)
