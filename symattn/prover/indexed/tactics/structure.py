"""Taking a goal apart: into cases, sides or factors, or into unknown numbers."""

from contextlib import suppress
from functools import partial

import numpy as np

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
    has_sign,
    is_integer,
)
from symattn.kernel.polynomials import factors, rational
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import (
    SIZE,
    Term,
    num,
    product,
    replace,
)
from symattn.prover.indexed.abstraction import abstractly, axiom
from symattn.prover.indexed.closing import closed, contradiction, normal_form, unknowns
from symattn.prover.indexed.collecting import units
from symattn.prover.indexed.congruence import part_by_part
from symattn.prover.indexed.forms import (
    aggregates,
    negated,
    outer_parts,
    sides,
    summands,
    weight,
)
from symattn.prover.indexed.grounding import ground, places_for
from symattn.prover.indexed.logic import (
    by_alternatives,
    from_falsity,
    is_open,
    with_witnesses,
)
from symattn.prover.indexed.setting import LIGHT, Goal, Setting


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
            test = has_sign(part.args[0], part.signs)
            return goal.setting.either_way(goal.fact, test, goal.effort)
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


def _is_about(options: Theorem, goal: Goal, own: set[Term]) -> bool:
    return any(x.shape for x in options.fact.free & own) and any(
        j in options.fact.free for j in goal.setting.indices if j in own
    )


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
