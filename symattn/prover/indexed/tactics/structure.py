"""Taking a goal apart: cases, the place of a maximum, and an outer log, root or abs."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

import numpy as np

from symattn.kernel.axioms import quadratic
from symattn.kernel.claims import meaning
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    HALF,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    exp,
    has_sign,
    is_integer,
    log,
)
from symattn.kernel.polynomials import factors, rational
from symattn.kernel.rules import Theorem, attaining, derive
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    SIZE,
    Term,
    ends,
    num,
    opened,
    over,
    product,
    replace,
)
from symattn.prover.indexed.abstraction import Abstraction, abstractly, axiom
from symattn.prover.indexed.closing import closed, contradiction, normal_form, unknowns
from symattn.prover.indexed.collecting import units
from symattn.prover.indexed.congruence import part_by_part, same
from symattn.prover.indexed.forms import (
    aggregates,
    is_root,
    negated,
    operators_in,
    outer_parts,
    sides,
    summands,
    weight,
    whole_parts,
)
from symattn.prover.indexed.grounding import ground, places_for
from symattn.prover.indexed.logic import (
    attained,
    by_alternatives,
    chosen,
    from_falsity,
    is_open,
    with_witnesses,
)
from symattn.prover.indexed.one_entry import with_entry_apart
from symattn.prover.indexed.quadratic import at_the_top
from symattn.prover.indexed.setting import LIGHT, Goal, Setting, assume
from symattn.prover.shapes import linear_in


def hurts(setting: Setting, term: Term, part: Term) -> bool:
    """Whether the term falls, at some sample, when this part grows."""

    def falls() -> bool:
        raised = replace(term, {part: part + num(HALF) ** 10})
        with np.errstate(all="ignore"):
            return bool((setting.samples.of(raised) < setting.samples.of(term) - 1e-8).any())

    return setting.noted(("hurts", term, part), falls)


def by_emptiness(goal: Goal) -> Theorem | None:
    if goal.setting.samples.count:
        return None
    return from_falsity(contradiction(goal.setting, goal.effort.round), goal.fact)


def by_equal_indices(goal: Goal) -> Theorem | None:
    """Where two indices are known to be equal, write one for the other."""
    setting = goal.setting
    for known in setting.known:
        if known.fact.op == "fact" and known.fact.signs == ZERO and is_integer(known.fact.term):
            for j in reversed(setting.indices):
                for value in (normal(j + known.fact.term * side).term for side in (1, -1)):
                    later = setting.indices[setting.indices.index(j) :]
                    if (
                        j in goal.term.free
                        and value.free.isdisjoint(later)
                        and j.op in (INDEX, INTEGER)
                    ):
                        equation = setting.since(
                            j - value, ZERO, num(0) + _multiple(known, j, value), known
                        )
                        found = setting.show(replace(goal.fact, {j: value}), goal.effort)
                        return derive("rewrite", goal.fact, [equation, found], j, value)
    return None


def _multiple(known: Theorem, j: Term, value: Term) -> Term:
    same_way = normal(j - value) == normal(known.fact.term)
    return known.fact.term if same_way else -known.fact.term


def by_settled_tests(goal: Goal) -> Theorem | None:
    """A conditional whose test is decided here is its branch."""
    setting = goal.setting
    for part in outer_parts(goal.term):
        for name, branch in (("if-then", 1), ("if-else", 2)) if part.op == "if" else ():
            test = has_sign(part.args[0], part.signs if branch == 1 else ANY - part.signs)
            if test in setting.proved or (
                setting.samples.count
                and setting.samples.truth(test).all()
                and setting.attempt(test, LIGHT)
            ):
                equation, value = axiom(setting, name, part), part.args[branch]
                found = setting.show(replace(goal.fact, {part: value}), goal.effort)
                return derive("rewrite", goal.fact, [equation, found], part, value)
    return None


def _in_the_case(goal: Goal, case: Setting) -> Theorem:
    return with_witnesses(case, goal.fact, lambda inner: inner.show(goal.fact, goal.effort))


def by_tests_on_places(goal: Goal) -> Theorem | None:
    """Cases on whether two indices in a conditional are the same."""
    setting = goal.setting
    for test in outer_parts(goal.term):
        on_places = test.op == "if" and is_integer(test.args[0]) and test.signs in (ZERO, NONZERO)
        if on_places and setting.samples.signs(test.args[0]) > ZERO:
            cases = (ZERO, NONZERO)
            return setting.by_cases(goal.fact, test.args[0], cases, partial(_in_the_case, goal))
    return None


def by_known_cases(goal: Goal) -> Theorem | None:
    """Cases on a disjunction that is known."""
    setting, again = goal.setting, partial(_in_the_case, goal)
    own = {x for x in goal.term.free if x.op != SIZE}
    for options in ground(setting, places_for(setting, goal.term)):
        undecided = options.fact.op == "or" and is_open(setting, options.fact)
        if undecided and (options in setting.known or _is_about(options, goal, own)):
            return by_alternatives(setting, options, goal.fact, again)
    return None


def by_tests(goal: Goal) -> Theorem | None:
    """Cases on the test of a conditional around a sum."""
    for part in outer_parts(goal.term):
        if part.op == "if" and aggregates(part):
            cases = (part.signs, ANY - part.signs)
            return goal.setting.by_cases(
                goal.fact, part.args[0], cases, lambda case: case.show(goal.fact, goal.effort)
            )
    return None


def _again(goal: Goal, tactic: str, inner: Setting) -> Theorem:
    """The same goal, where this tactic has added a place and is not to add another."""
    inner.inside_of |= {tactic}
    return inner.show(goal.fact, goal.effort)


def by_naming_a_place(goal: Goal) -> Theorem | None:
    """A maximum in an assumption, or inside a sum, is attained somewhere too."""
    setting, outer = goal.setting, aggregates(goal.term)
    if goal.effort.depth < 2 or "place" in setting.inside_of:
        return None
    for source in (goal.fact, *(t.fact for t in setting.known)):
        for whole in whole_parts(source):
            related = any(x.shape for x in whole.free & goal.term.free)
            if whole.op == "greatest" and whole not in outer and related:
                return attained(setting, whole, goal.fact, partial(_again, goal, "place"))
    return None


def by_another_place(goal: Goal) -> Theorem | None:
    """With two entries or more, some place differs from a named one. Strict bounds need that."""
    setting = goal.setting
    if 0 in goal.signs or "another" in setting.inside_of or not aggregates(goal.term):
        return None
    named = [i for i in setting.indices if i.sizes and i in goal.term.free]
    i = next(
        (i for i in named if setting.samples.allows(has_sign(i.sizes[0] - 2, NONNEGATIVE))), None
    )
    if i is None:
        return None
    some = over("any", num(0), i.sizes[0], lambda j: has_sign(j - i, NONZERO))

    def exhibited(case: Setting) -> Theorem:
        j = num(int(case.known[-1].fact.signs == ZERO))
        premises = [case.show(opened(some, j), LIGHT), *case.within(j, *ends(some))]
        return derive("exhibit", some, premises, j)

    found = setting.by_cases(some, i, (ZERO, NONZERO), exhibited)
    return chosen(setting, found, goal.fact, partial(_again, goal, "another"))


def by_one_entry_apart(goal: Goal) -> Theorem | None:
    setting = goal.setting
    if goal.effort.depth < 2 or "apart" in setting.inside_of:
        return None
    for i in reversed([i for i in setting.indices if i.sizes]):
        fact, steps = goal.fact, []
        for whole in sorted(aggregates(goal.term), key=lambda part: -part.size):
            with suppress(Unable):
                new, equation = with_entry_apart(setting, whole, i)
                steps.append((fact, equation, whole, new))
                fact = replace(fact, {whole: new})
        if steps:
            inner = setting.noted("apart", setting.apart)
            inner.inside_of |= {"apart"}
            found = inner.show(fact, goal.effort)
            for before, equation, whole, new in reversed(steps):
                found = derive("rewrite", before, [equation(), found], whole, new)
            return setting.search.remarked(found, "with the entry {} taken apart, {}", i, fact)
    return None


def by_congruence(goal: Goal) -> Theorem | None:
    left, right = sides(goal.term)
    if (
        goal.signs != ZERO
        or goal.effort.depth < 2
        or left.op != right.op
        or goal.term is not left - right
    ):
        return None
    return part_by_part(goal.setting, left, right)


def by_coincidence(goal: Goal) -> Theorem | None:
    """Two places in the goal are the same, or they differ."""
    setting = goal.setting
    for j, k in combinations([i for i in setting.indices if i in goal.term.free], 2):
        if goal.effort.depth > 1 and j.sizes == k.sizes and setting.samples.signs(k - j) > ZERO:
            return setting.by_cases(
                goal.fact, k - j, (ZERO, NONZERO), lambda case: case.show(goal.fact, goal.effort)
            )
    return None


def _is_about(options: Theorem, goal: Goal, own: set[Term]) -> bool:
    return any(x.shape for x in options.fact.free & own) and any(
        j in options.fact.free for j in goal.setting.indices if j in own
    )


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

            found = attained(setting, whole, goal.fact, there)
            j = setting.inside(*ends(whole))[0]
            return setting.search.remarked(found, "here {} is where {} is attained", j, whole)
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


def by_sides(goal: Goal) -> Theorem | None:
    """== 0 from both inequalities, and != 0 from a strict one or by contradiction."""
    setting, term = goal.setting, goal.term
    if goal.signs == ZERO and goal.effort.depth:
        both = [
            setting.show(has_sign(t, NONNEGATIVE), goal.effort.less())
            for t in (term, negated(term))
        ]
        return abstractly(setting, goal.fact, both, summands(term))
    if goal.signs == NONZERO and (seen := setting.samples.signs(term)) in (POSITIVE, NEGATIVE):
        return setting.evidently(term, NONZERO, setting.show(has_sign(term, seen), goal.effort))
    return None


def by_factors(goal: Goal) -> Theorem | None:
    """A product has a sign because each factor has one."""
    setting, parts = goal.setting, units(goal.term)
    if goal.term.op in ("pow", "abs") and goal.signs != ZERO:
        parts = [goal.term.args[0]]
    elif len(parts) < 2:
        return None
    seen = [has_sign(part, setting.samples.signs(part)) for part in parts if part.free]
    if any(fact.signs >= NONZERO for fact in seen):
        return None
    wanted = [has_sign(f.term, f.signs | goal.signs & ZERO) for f in seen]
    return setting.evidently(goal.term, goal.signs, *(setting.show(f, goal.effort) for f in wanted))


def by_isolation(goal: Goal) -> Theorem | None:
    """Solve for a log, a root or an abs that holds a sum, and undo it."""
    if not (goal.is_inequality and goal.effort.depth):
        return None
    setting = goal.setting
    wrappers = [
        part
        for part in outer_parts(goal.term)
        if (part.op in ("log", "abs", "exp") or is_root(part)) and aggregates(part)
    ]
    wrappers.sort(key=lambda part: not hurts(setting, goal.term, part))
    tried = 0
    for wrapper in wrappers:
        for slope, level in _solved_for(goal, wrapper) if tried < 2 else ():
            tried += 1
            with suppress(Unable):
                return _undone(goal, wrapper, slope, level)
    return None


def _solved_for(goal: Goal, part: Term) -> Iterator[tuple[Term, Term]]:
    """(a, r) with goal = a (part - r)."""
    others = [p for p in outer_parts(goal.term) if p.op == "abs" and part not in outer_parts(p)]
    abstract = Abstraction(goal.setting, [part, *others])
    ratio, x = normal(abstract(goal.term)), abstract(part)
    if x not in ratio.bottom.term.free and (linear := linear_in(ratio.top, x)):
        slope = normal(linear[0].term / ratio.bottom.term).term
        level = normal(-linear[1].term / linear[0].term).term
        yield replace(slope, abstract.values), replace(level, abstract.values)


def _undone(goal: Goal, wrapper: Term, slope: Term, level: Term) -> Theorem:
    setting, (inside,), effort = goal.setting, wrapper.args, goal.effort.less()
    seen = setting.samples.signs(slope)
    if seen not in (POSITIVE, NEGATIVE):
        raise Unable("the factor changes sign")
    side = sum(seen)
    if wrapper.op == "abs":
        sides = [level - inside, level + inside] if side < 0 else [inside - level, -inside - level]
        needed = [has_sign(term, goal.signs) for term in sides]
        needed = (
            needed if side < 0 else [fact for fact in needed if setting.samples.allows(fact)][:1]
        )
    else:
        limit = level**2 if is_root(wrapper) else exp(level) if wrapper.op == "log" else log(level)
        needed = [has_sign(inside - limit if side > 0 else limit - inside, goal.signs)]
        needed += [has_sign(level, NONNEGATIVE)] if is_root(wrapper) and side < 0 else []
    if not needed or not all(map(setting.allows, needed)):
        raise Unable("the undone goal fails")
    premises = [setting.show(has_sign(slope, seen)), setting.defined(wrapper)]
    premises += [setting.show(fact, effort) for fact in reversed(needed)]
    gap = wrapper - level if side > 0 else level - wrapper
    bound = abstractly(setting, has_sign(gap, goal.signs), premises[1:], [inside, level], 1)
    with suppress(Unable):
        return setting.since(goal.term, goal.signs, gap * slope * side, bound, premises[0])
    return closed(setting, goal.fact, [bound, premises[0]])


def by_unknowns(goal: Goal) -> Theorem | None:
    """Each sum is an unknown number: first as it is written, then in its normal form."""
    setting, has_sums = goal.setting, bool(aggregates(goal.term))
    last_round = min(goal.effort.round, 1) if has_sums else goal.effort.round
    with suppress(Unable):
        return closed(setting, goal.fact, last_round=last_round)
    stated = any(aggregates(t.fact) for t in setting.known if t.fact.op == "fact")
    if goal.signs != ANY and (has_sums or (stated and any(x.args for x in unknowns(goal.term)))):
        return closed(setting, goal.fact, last_round=last_round, expand=True)
    return None


def by_simplifying(goal: Goal) -> Theorem | None:
    """Much of the goal cancels, as in a derivative."""
    return _by_normal_factors(goal, 0.5)


def by_clearing(goal: Goal) -> Theorem | None:
    """Without the divisors, a sum may be in the goal just once."""
    return _by_normal_factors(goal, 1)


def _by_normal_factors(goal: Goal, share: float) -> Theorem | None:
    setting = goal.setting
    if goal.effort.depth < 2 or not goal.is_inequality or not aggregates(goal.term):
        return None
    ratio = normal(normal_form(setting, goal.term))
    (above, upper), (below, lower) = factors(ratio.top), factors(ratio.bottom)
    powers = [f.term ** rational(k) if k != 1 else f.term for f, k in upper.items()]
    powers += [f.term ** -rational(k) for f, k in lower.items()]
    seen = [has_sign(part, setting.samples.signs(part) | goal.signs & ZERO) for part in powers]
    is_simpler = max(map(weight, powers), default=0) <= share * weight(goal.term)
    if len(powers) < 2 or not is_simpler or any(fact.signs >= NONZERO for fact in seen):
        return None
    premises = [setting.show(fact, goal.effort) for fact in sorted(seen, key=lambda f: f.size)]
    return setting.since(goal.term, goal.signs, product([num(above / below), *powers]), *premises)


def by_long_calculation(goal: Goal) -> Theorem | None:
    if goal.effort.round < 2 or not aggregates(goal.term):
        return None
    return closed(goal.setting, goal.fact, last_round=goal.effort.round, expand=True)
