"""Derivatives and continuity in one real variable."""

from collections.abc import Callable

from symattn.kernel.operators import (
    FUNCTIONS,
    UNDEFINED,
    ZERO,
    conditional,
    given,
    is_integer,
    log,
    partial_parts,
)
from symattn.kernel.terms import Term, bind, ends, generic, num, opened, product, total


def derivative(term: Term, t: Term, at_kink: Callable[[Term], Term] | None = None) -> Term:
    """Where the term and this are both defined, the term is smooth in t, and this is its slope.

    It may be undefined where a derivative exists. `at_kink` gives a one-sided slope of abs(u),
    where u is 0, from the slope of u.
    """
    done: dict[Term, Term] = {}

    def slope(part: Term) -> Term:
        if t not in part.free or part is t:
            return num(int(part is t))
        if part not in done:
            done[part] = rule(part, part.args)
        return done[part]

    def rule(part: Term, args: tuple[Term, ...]) -> Term:
        moving = [i for i, arg in enumerate(args) if t in arg.free]
        x = args[0]
        match part.op:
            case "add":
                return total(slope(args[i]) for i in moving)
            case "mul":
                return total(product([*args[:i], slope(args[i]), *args[i + 1 :]]) for i in moving)
            case "pow" if part.number.q == 1 and part.number > 0:
                return product([num(part.number), x ** (part.number - 1), slope(x)])
            case "pow":
                return part * num(part.number) * slope(x) / x
            case "power" if moving == [0] and is_integer(args[1]):
                return part * args[1] * slope(x) / x
            case "power":
                return part * (slope(args[1]) * log(x) + args[1] * slope(x) / x)
            case "given":
                return given(*map(slope, args))
            case "if":
                inside = conditional(x, part.signs, slope(args[1]), slope(args[2]))
                return given(inside, x**-1, slope(x)) if 0 in moving else inside
            case "sum" if moving == [2]:
                j = generic(part)
                return bind("sum", j, *ends(part), slope(opened(part, j)))
            case "diff" if not at_kink and is_plain_diff(part, t):  # they agree near a smooth point
                return given(slope(formula := formula_for(part)), formula)
            case "abs" if at_kink:
                return conditional(x, ZERO, at_kink(slope(x)), part / x * slope(x))
            case name if name in FUNCTIONS:
                return FUNCTIONS[name].slope(x) * slope(x)
        return UNDEFINED

    return slope(term)


def is_plain_diff(diff: Term, t: Term) -> bool:
    """Whether its place is t or free of t. Its formula may not show where another is undefined."""
    return diff.args[0] is t or t not in diff.args[0].free


def is_continuous(term: Term, t: Term) -> bool:
    """Whether, by its form, the term is continuous in t on the set where it is defined."""
    seen, pending = {t}, [term]
    while pending:
        part = pending.pop()
        if t in part.free and part not in seen:
            seen.add(part)
            fixed = {"if": part.args[:1], "sum": part.args[:2], "power": part.args[1:]}
            function = FUNCTIONS.get(part.op)
            plain = part.op in ("add", "mul", "pow", "given", *fixed)
            if not (function.is_continuous if function else plain):
                return False
            if any(t in arg.free for arg in fixed.get(part.op, ())):
                return False
            pending += part.args
    return True


def formula_for(diff: Term) -> Term:
    """A term that equals this `diff` wherever it is itself defined."""
    t = generic(diff)
    body = opened(diff, t)
    slope = given(derivative(body, t), *([body] if partial_parts(body) else []))
    return opened(bind("diff", t, diff.args[0], slope), diff.args[0])
