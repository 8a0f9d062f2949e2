"""The hints of a script's step that are about numbers, where the step also has sums or lemmas."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.operators import NEGATIVE, POSITIVE, ZERO, has_sign, is_within
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula, Term, ends, num
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.closing import normal_form, normalised
from symattn.prover.indexed.grounding import ground, places_for
from symattn.prover.indexed.setting import Goal, Setting, conjuncts
from symattn.prover.scalar import ScalarHints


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


def note_instances(setting: Setting) -> None:
    """Each "for all" at the named indices is what the assumption of a step often asks for."""
    pending = [theorem for theorem in setting.known if theorem.fact.op == "all"]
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
