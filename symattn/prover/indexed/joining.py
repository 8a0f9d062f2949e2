"""Joining a script's steps: each is matched to the goal, and their shared parts are atoms."""

from collections.abc import Iterator
from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.operators import NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Formula, Term, product, replace
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.congruence import in_plain_form
from symattn.prover.indexed.forms import absolute, is_root, outer_parts, sides, unique
from symattn.prover.indexed.instances import pattern_of
from symattn.prover.indexed.matching import matches
from symattn.prover.indexed.setting import Goal, Setting

_STEPS, _MOST_INSTANCES, _LONGEST = 1500, 6, 600


def by_joining(goal: Goal) -> Theorem | None:
    setting = goal.setting
    if not (goal.is_inequality and goal.effort.bounds and goal.term.size < _LONGEST):
        return None
    if not any(not lemma.title for lemma in setting.shared.lemmas) or not _sizes(goal.term):
        return None
    with setting.search.allowing(_STEPS * (1 + goal.effort.round)):
        return _joined(setting, goal.fact, 1 + goal.effort.round)
    return None


def _sizes(term: Term) -> list[Term]:
    """The absolute values and the roots."""
    return [part for part in outer_parts(term) if part.op == "abs" or is_root(part)]


def _joined(setting: Setting, goal: Formula, last_round: int) -> Theorem:
    for size in _sizes(goal.term):
        parts = size.args[0].args if size.op == "abs" and size.args[0].op == "mul" else ()
        if sum(bool(part.free) for part in parts) > 1:
            apart = product(map(absolute, parts))
            equation = abstractly(setting, has_sign(size - apart, ZERO), [], parts)
            found = _joined(setting, replace(goal, {size: apart}), last_round)
            return derive("rewrite", goal, [equation, found], size, apart)
    known = [t for t in setting.known if t.fact.op == "fact" and t.fact.size < _LONGEST]
    facts = [*(in_plain_form(setting, t) for t in known), *_instances(setting, goal.term)]
    atoms = unique(size for fact in (goal, *(t.fact for t in facts)) for size in _sizes(fact.term))
    signs = [setting.evidently(atom, NONNEGATIVE) for atom in atoms]
    return abstractly(setting, goal, [*facts, *signs], atoms, last_round)


def _instances(setting: Setting, term: Term) -> Iterator[Theorem]:
    """The steps that have a side like a part of the goal, or of another such step."""
    steps = [x for x in setting.shared.lemmas if not x.title and x.conclusion.op == "fact"]
    pending, found = _sizes(term), set[Formula]()
    for part in pending:
        for pattern in map(pattern_of, steps) if len(found) < _MOST_INSTANCES else ():
            alike = [side for side in sides(pattern.conclusion.term) if side.op == part.op]
            for values in (m for side in alike for m in matches(side, part, setting.indices)[:1]):
                with suppress(Unable):
                    complete = pattern.completed(setting, values)
                    if complete is not None and pattern.may_hold(setting, complete):
                        theorem = pattern.instance(setting, complete)
                        if theorem.fact not in found:
                            found.add(theorem.fact)
                            pending += [x for x in _sizes(theorem.fact.term) if x not in pending]
                            yield theorem
