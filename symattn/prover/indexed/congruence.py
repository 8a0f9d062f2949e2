"""Equal parts make equal wholes, also under a binder."""

from contextlib import suppress
from functools import partial

from symattn.kernel.derivatives import formula_for
from symattn.kernel.errors import Unable
from symattn.kernel.normal import equal
from symattn.kernel.operators import ANY, ZERO, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import OPERATORS, Signs, Term, ends, opened
from symattn.prover.indexed.abstraction import abstractly, axiom
from symattn.prover.indexed.forms import operators_in, plain
from symattn.prover.indexed.generic import equal_in_general
from symattn.prover.indexed.setting import Effort, Setting

_SHORT, _LONGEST_REWRITTEN = 150, 1500


def same(setting: Setting, a: Term, b: Term) -> Theorem:
    """That a - b == 0, for terms that differ only in parts that are plainly equal here."""
    goal = has_sign(a - b, ZERO)
    if a is b:
        return abstractly(setting, goal, hidden=[a])
    if a.op == "diff":
        return _chained(setting, a, axiom(setting, "derivative", a), formula_for(a), b)
    if "diff" not in operators_in(a):
        ways = [_by_normal_forms, equal_in_general]
        for way in ways if a.size <= _SHORT else ways[::-1]:
            with suppress(Unable):
                return way(setting, a, b)
    if a.op == "given":
        return _chained(setting, a, setting.since(a - a.args[0], ZERO, a * 0), a.args[0], b)
    if a.op == b.op:
        with suppress(Unable):
            return part_by_part(setting, a, b)
    if plain(a) is plain(b):  # the search would only ask for this again
        raise Unable("the marks of definedness could not be taken off")
    return setting.show(goal, Effort(1))


def _by_normal_forms(setting: Setting, a: Term, b: Term) -> Theorem:
    if not equal(a, b):
        raise Unable("the normal forms differ")
    return setting.since(a - b, ZERO, a * 0)


def _chained(setting: Setting, a: Term, first: Theorem, middle: Term, b: Term) -> Theorem:
    if middle is b:
        return first
    links = [first, same(setting, middle, b)]
    return abstractly(setting, has_sign(a - b, ZERO), links, [a, middle, b])


def part_by_part(setting: Setting, a: Term, b: Term) -> Theorem:
    goal = has_sign(a - b, ZERO)
    if (a.data, len(a.args)) != (b.data, len(b.args)) or a.op in ("entry", "top") or not a.args:
        raise Unable("the parts do not correspond")
    if a.op == "if" and a.args[0] is b.args[0]:
        cases = (a.signs, ANY - a.signs)
        return setting.by_cases(goal, a.args[0], cases, partial(_in_a_branch, a, b))
    if OPERATORS[a.op].binds_from is None:
        pairs = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x is not y]
        premises = [setting.defined(a), *(same(setting, x, y) for x, y in pairs)]
        return abstractly(setting, goal, premises, [*a.args, *b.args])
    if a.args[:-1] != b.args[:-1]:
        raise Unable("the ranges differ")
    alike = setting.for_all(*ends(a), lambda j, inner: same(inner, opened(a, j), opened(b, j)))
    return derive("same-terms", goal, [alike, *setting.support(a)], a, b)


def _in_a_branch(a: Term, b: Term, case: Setting) -> Theorem:
    name, n = ("if-then", 1) if case.known[-1].fact.signs == a.signs else ("if-else", 2)
    links = [axiom(case, name, a), axiom(case, name, b), same(case, a.args[n], b.args[n])]
    return abstractly(case, has_sign(a - b, ZERO), links, [a, b, a.args[n], b.args[n]])


def transported(
    setting: Setting, theorem: Theorem, term: Term, signs: Signs | None = None
) -> Theorem:
    """The theorem's fact, about an equal term."""
    source, signs = theorem.fact.term, signs or theorem.fact.signs
    if term is source and signs == theorem.fact.signs:
        return theorem
    setting.note_defined(theorem)
    if "diff" not in operators_in(term) | operators_in(source) and equal(term, source):
        return setting.since(term, signs, source, theorem)
    pair = (source, term) if "diff" in operators_in(source) else (term, source)
    return abstractly(setting, has_sign(term, signs), [theorem, same(setting, *pair)], pair)


def in_plain_form(setting: Setting, theorem: Theorem) -> Theorem:
    with suppress(Unable):
        if theorem.fact.op == "fact" and theorem.fact.size <= _LONGEST_REWRITTEN:
            return transported(setting, theorem, plain(theorem.fact.term))
    return theorem
