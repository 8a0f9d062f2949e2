"""Showing that one partial part of a term is defined, given that those inside it are."""

from contextlib import suppress

from symattn.kernel.axioms import selected_sum
from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, POSITIVE, ZERO, domain, has_sign, partial_parts
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Formula, Term, ends, num, opened
from symattn.prover.indexed.abstraction import axiom
from symattn.prover.indexed.closing import closed, contradiction
from symattn.prover.indexed.grounding import may_be_within
from symattn.prover.indexed.hinted import note_instances
from symattn.prover.indexed.setting import Effort, Setting

_FOR_A_DOMAIN = Effort(3, 1, 12)
_SHORT = 40


def define(setting: Setting, part: Term) -> Theorem:
    """A theorem from which it is evident that the part is defined."""
    if needed := domain(part):
        return _like_a_known_part(setting, part, needed) or setting.show(needed, _FOR_A_DOMAIN)
    if part.op == "vector":
        return _whole(setting, part)
    goal = has_sign(part, ANY)
    match part.op:
        case "if":
            cases = (part.signs, ANY - part.signs)
            return setting.by_cases(goal, part.args[0], cases, lambda case: _branch(case, part))
        case "diff":
            return axiom(setting, "derivative", part)
        case "power":
            return closed(setting, goal, last_round=1)
        case "greatest" if part.args[2] is not num(1):
            return _selected(setting, part)
        case "sum" | "prod" | "greatest":
            each = _each(setting, part)
            low, high = ends(part)
            some = [setting.show(has_sign(high - low, POSITIVE))] if part.op == "greatest" else []
            return derive("algebra", goal, [each, *some], part)
    raise Unable(f"{part.op} is not shown to be defined")


def _like_a_known_part(setting: Setting, part: Term, needed: Formula) -> Theorem | None:
    """A long part is often one that is known to be defined, written in another way."""
    for other, theorem in list(setting.parts.items()) if part.size > _SHORT else ():
        if (other.op, other.data, other.free) == (part.op, part.data, part.free):
            met = domain(other)
            if met and setting.samples.allows(has_sign(needed.term - met.term, ZERO)):
                with suppress(Unable):
                    return setting.since(needed.term, needed.signs, met.term, theorem)
    return None


def _whole(setting: Setting, term: Term) -> Theorem:
    if term.shape:
        return _each(setting, term)
    return setting.defined(term)


def _each(setting: Setting, binder: Term) -> Theorem:
    """What is known of every place may already show that a long body is defined there."""
    general = [t for t in setting.known if t.fact.op == "all" and ends(t.fact) == ends(binder)]
    general = [t for t in general if _SHORT < t.fact.size < 2 * binder.size]

    def at(j: Term, inner: Setting) -> Theorem:
        here = inner.knowing(inner.specialised(t, j) for t in general) if general else inner
        note_instances(here, here.known[len(inner.known) :])
        return _whole(here, opened(binder, j))

    return setting.for_all(*ends(binder), at)


def _branch(case: Setting, part: Term) -> Theorem:
    test = case.known[-1]
    taken = part.args[1 if test.fact.signs == part.signs else 2]
    try:
        support = case.support(part.args[0], taken)
    except Unable:
        return contradiction(case)
    return derive("algebra", has_sign(part, ANY), [test, *support], part)


def _selected(setting: Setting, greatest: Term, splits: int = 1) -> Theorem:
    """A maximum over some places needs one of them: an end, or a named index."""
    low, high = ends(greatest)
    setting.support(selected_sum(greatest))
    for j in (*setting.indices, low, high - 1, low + 1):
        test: Formula = has_sign(opened(greatest, j, 2), POSITIVE)
        with suppress(Unable):
            if may_be_within(setting, j, low, high) and setting.samples.allows(test):
                bound = axiom(setting, "greatest-bound", greatest, j)
                return derive("algebra", has_sign(greatest, ANY), [bound], greatest)
    if not splits or partial_parts(first := opened(greatest, low, 2)):
        raise Unable("no place is shown to be selected")
    return setting.by_cases(
        has_sign(greatest, ANY),
        first,
        (POSITIVE, ANY - POSITIVE),
        lambda case: _selected(case, greatest, splits - 1),
    )
