"""The hints of a script's step that are about numbers, where the step also has sums or lemmas."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.operators import NEGATIVE, POSITIVE, ZERO, has_sign, is_within
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Formula, Term, ends, num, replace
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.closing import normal_form, normalised
from symattn.prover.indexed.congruence import in_plain_form
from symattn.prover.indexed.forms import sides
from symattn.prover.indexed.grounding import ground, places_for
from symattn.prover.indexed.setting import Goal, Setting, conjuncts
from symattn.prover.scalar import ScalarHints

_SHORT = 30


def by_restating(goal: Goal) -> Theorem | None:
    """The goal is something known, written in another way."""
    setting, term = goal.setting, goal.term
    for known in reversed(setting.known):
        if known.fact.op == "fact" and known.fact.term.free == term.free:
            for side in (1, -1):
                fits = {side * sign for sign in known.fact.signs} <= goal.signs
                if fits and _agree(setting, term, known.fact.term * side):
                    with suppress(Unable):
                        return setting.since(term, goal.signs, known.fact.term * side, known)
    return None


def _agree(setting: Setting, a: Term, b: Term) -> bool:
    return setting.samples.allows(has_sign(a - b, ZERO))


def by_shortening(goal: Goal) -> Theorem | None:
    """A long part of the goal that is known to equal something shorter is replaced by that."""
    setting = goal.setting
    for known in setting.known:
        is_long = known.fact.op == "fact" and known.fact.signs == ZERO and known.fact.size > _SHORT
        if is_long and goal.term.size > _SHORT and known.fact.term.free & goal.term.free:
            equation = in_plain_form(setting, known)
            old, new = sides(equation.fact.term)
            helps = equation.fact.term is old - new and old.size > new.size + _SHORT
            if helps and (shorter := replace(goal.fact, {old: new})) is not goal.fact:
                rest = setting.knowing([])
                rest.known.remove(known)  # or a chain of bounds would undo this
                found = rest.show(shorter, goal.effort)
                return derive("rewrite", goal.fact, [equation, found], old, new)
    return None


def note_instances(setting: Setting, known: Sequence[Theorem]) -> None:
    """Each "for all" at the named indices is what the assumption of a step often asks for."""
    pending = [theorem for theorem in known if theorem.fact.op == "all"]
    for general in pending:
        low, high = ends(general.fact)
        for j in (j for j in setting.indices if low is num(0) and is_within(j, high)):
            for theorem in conjuncts(setting.specialised(general, j)):
                setting.proved.setdefault(theorem.fact, theorem)
                setting.note_defined(theorem)
                pending += [theorem] if theorem.fact.op == "all" else []


def by_splits(
    setting: Setting, goal: Formula, splits: Sequence[Term], then: Callable[[Setting], Theorem]
) -> Theorem:
    if not splits:
        return then(setting)
    return setting.by_cases(
        goal,
        splits[0],
        (POSITIVE, NEGATIVE, ZERO),
        lambda case: by_splits(case, goal, splits[1:], then),
    )


def as_numbers(setting: Setting, goal: Formula, hints: ScalarHints, last_round: int) -> Theorem:
    """The goal by the scalar prover alone, from every fact that is known."""
    known = ground(setting, places_for(setting, goal.term))
    facts = [normalised(setting, theorem) for theorem in known if theorem.fact.op == "fact"]
    term = normal_form(setting, goal.term)
    wanted = has_sign(term, goal.signs)
    found = abstractly(setting, wanted, facts, last_round=last_round, hints=hints)
    return setting.since(goal.term, goal.signs, term, found)
