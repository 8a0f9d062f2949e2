"""Written-out formulas as lists of facts: the ways in which one can hold, or fail."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from symattn.kernel.claims import joined
from symattn.kernel.derivatives import formula_for
from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, FALSE, HALF, ZERO, domain, has_sign, partial_parts
from symattn.kernel.points import TRUE, holds
from symattn.kernel.terms import OPERATORS, Formula, Term, bind, generic, make, num, opened, rebuilt
from symattn.prover.shapes import all_parts

Facts = tuple[Formula, ...]
_MOST_WAYS = 16


def plain(whole: Formula) -> Formula:
    """The formula with what is constant decided, and derivatives worked out. It guides a search."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = apply(part)
        return done[part]

    def apply(part: Term) -> Term:
        if part.op == "diff":
            return visit(worked_out(part))
        if part.op in ("and", "or"):
            neutral, decisive = (TRUE, FALSE) if part.op == "and" else (FALSE, TRUE)
            args = [arg for arg in dict.fromkeys(map(visit, part.args)) if arg is not neutral]
            args.sort(key=lambda arg: arg.size)  # so that a point fails on a cheap part first
            return decisive if decisive in args else joined(part.op, *args) if args else neutral
        if part.op in ("fact", "if") and not part.args[0].free:
            with suppress(Unable):
                is_true = holds(has_sign(part.args[0], part.signs), {})
                if part.op == "if":
                    return visit(part.args[1 if is_true else 2])
                return TRUE if is_true else FALSE
        return rebuilt(part, map(visit, part.args)) if part.args and part.op != "root" else part

    return visit(whole)


def worked_out(term: Term) -> Term:
    """With formulas for derivatives, inner ones first."""
    if term.op == "diff":
        t = generic(term)
        return formula_for(bind("diff", t, worked_out(term.args[0]), worked_out(opened(term, t))))
    if OPERATORS[term.op].binds_from or not any(part.op == "diff" for part in all_parts(term)):
        return term
    return rebuilt(term, map(worked_out, term.args))


def with_conditions(fact: Formula) -> list[Formula]:
    """The fact, after those that make it defined."""
    return [*(needed for part in partial_parts(fact.term) if (needed := domain(part))), fact]


def _combined(ways: list[list[Facts]]) -> Iterator[Facts]:
    for choice in islice(product(*ways), _MOST_WAYS):
        yield tuple(dict.fromkeys(fact for facts in choice for fact in facts))


def ways_to_hold(formula: Formula) -> list[Facts]:
    if formula.op == "fact":
        return [] if formula is FALSE else [()] if formula is TRUE else [(formula,)]
    ways = [ways_to_hold(part) for part in formula.args]
    if formula.op == "and":
        return list(_combined(ways))
    return [facts for way in ways for facts in way]


def ways_to_fail(formula: Formula) -> list[Facts]:
    """Each ends in a fact that denies a part or its domain, or that marks a jump in it."""
    if formula is TRUE:
        return []
    if formula.op == "fact":
        denied = [has_sign(f.term, ANY - f.signs) for f in with_conditions(formula)[::-1]]
        return [(fact,) for fact in denied + _jumps(formula.term) if fact.signs and fact.term.free]
    ways = [ways_to_fail(part) for part in formula.args]
    if formula.op == "or":
        return list(_combined(ways))
    return list(dict.fromkeys(facts for way in ways for facts in way))


def _jumps(term: Term) -> list[Formula]:
    places = [part.args[0] for part in all_parts(term) if part.op == "if"]
    steps = [part.args[0] for part in all_parts(term) if part.op == "floor"]
    places += [x - k for x in steps for k in (num(0), num(1), make("floor", x + num(HALF)))]
    return [has_sign(place, ZERO) for place in places]
