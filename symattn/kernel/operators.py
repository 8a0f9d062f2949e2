"""The core operators, which are all that the rules see. Each real function is one record."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from flint import arb, arb_series, fmpq

from symattn.kernel.errors import TermError
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    OPERATORS,
    SIZE,
    VARIABLES,
    Formula,
    Operator,
    Shape,
    Signs,
    SizeMismatch,
    Term,
    build,
    define,
    generic,
    is_size,
    make,
    num,
    opened,
    remembered,
    scalar,
)

NEGATIVE, ZERO, POSITIVE = Signs({-1}), Signs({0}), Signs({1})
NONPOSITIVE, NONZERO, NONNEGATIVE = NEGATIVE | ZERO, NEGATIVE | POSITIVE, ZERO | POSITIVE
ANY = NONZERO | ZERO
COMPARISONS = {
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    "==": ZERO,
    "!=": NONZERO,
    ">=": NONNEGATIVE,
    ">": POSITIVE,
}
HALF = fmpq(1, 2)
Ball = arb | arb_series


def _stacked(size: Term, row: Term) -> Shape:
    if not is_size(size):
        raise TermError("the length of a vector is a size, which is at least 1")
    return (size, *row.shape)


def _of_variable(array: Term, *subscripts: Term) -> Shape:
    if array.op != ARRAY:
        raise TermError("only an array variable has entries")
    return ()


def square(matrix: Term) -> Shape:
    if matrix.shape[0] is not matrix.shape[1]:
        raise SizeMismatch(matrix.shape[:1], matrix.shape[1:])
    return ()


define(
    *(Operator(op, "", scalar, data=str) for op in VARIABLES),
    Operator("num", "", scalar, data=fmpq),
    Operator("bound", "", scalar, data=int),
    Operator("pi", "", scalar),
    Operator("entry", "vr|mrr", _of_variable),
    Operator("add", "[rvm]{2,}"),
    Operator("mul", "[rvm]{2,}"),
    Operator("pow", "[rvm]", data=fmpq),
    # Defined for x > 0, for x = 0 <= y, and for an integer y when x < 0.
    Operator("power", "[rvm]{2}"),
    # if(test, a, b) is a where the test has one of the signs, else b. The other may be undefined.
    Operator("if", "rrr", data=frozenset),
    # given(value, ...) is the value, and is defined only where the others are too.
    Operator("given", "rr+"),
    Operator("sum", "rrr", binds_from=2),
    Operator("prod", "rrr", binds_from=2),
    # greatest(low, high, test, body) runs over the j with a positive test. There must be one.
    Operator("greatest", "rrrr", binds_from=2),
    Operator("vector", "r[rv]", _stacked, binds_from=1),
    # top(A) is the greatest value of u.Au on unit vectors. Written out, it is `eigenvalue`.
    Operator("top", "m", square),
    Operator("eigenvalue", "r+"),
    # diff(at, body) is the derivative of the body, and is defined only where there is one.
    Operator("diff", "r[rvm]", binds_from=1),
    # root(low, high, body) is the least zero of a body that is continuous and changes sign there.
    Operator("root", "rrr", binds_from=2),
    # A fact holds where its term is defined and has one of the signs.
    Operator("fact", "r", gives="f", data=frozenset),
    *(Operator(op, "ff+", gives="f") for op in ("and", "or")),
    *(Operator(op, "rrf", gives="f", binds_from=2) for op in ("all", "any")),
)


def has_sign(term: Term, signs: Signs) -> Formula:
    fact: Formula = term.memo.get(signs) or term.memo.setdefault(
        signs, build("fact", (term,), signs)
    )
    return fact


def conditional(test: Term, signs: Signs, then: Term, otherwise: Term) -> Term:
    return build("if", (test, then, otherwise), signs)


def exp(x: Term) -> Term:
    return make("exp", x)


def log(x: Term) -> Term:
    return make("log", x)


def given(value: Term, *others: Term) -> Term:
    return make("given", value, *others) if others else value


PI = make("pi")
FALSE = has_sign(num(0), Signs())
UNDEFINED = num(0) ** -1


@dataclass(frozen=True)
class Function:
    """A function of one real number."""

    name: str
    slope: Callable[[Term], Term]  # undefined wherever the function is not smooth
    enclose: Callable[[Ball], Ball]  # on a ball or a power series, inside the domain
    signs: Callable[[Signs], Signs] = lambda signs: ANY
    domain: Callable[[Term], Formula] | None = None
    is_odd: bool = False
    is_continuous: bool = True  # on its domain
    has_series: bool = True
    values: Callable[[], dict[Term, Term]] = field(default=dict)  # in closed form, by argument


def _angles(inverse: Callable[[Term], Term], *parts: int) -> Callable[[], dict[Term, Term]]:
    return lambda: {inverse(PI / n): PI / n for n in parts}


_RECORDS = (
    Function("exp", exp, lambda x: x.exp(), lambda signs: POSITIVE),
    Function("log", lambda x: x**-1, lambda x: x.log(), domain=lambda x: has_sign(x, POSITIVE)),
    Function(
        "abs",
        lambda x: make("abs", x) / x,
        lambda x: abs(cast(arb, x)),
        lambda signs: Signs(map(abs, signs)),
        has_series=False,
    ),
    Function("sin", lambda x: make("cos", x), lambda x: x.sin()),
    Function("cos", lambda x: -make("sin", x), lambda x: x.cos()),
    Function(
        "atan",
        lambda x: (x**2 + 1) ** -1,
        lambda x: x.atan(),
        lambda signs: signs,
        is_odd=True,
        values=_angles(lambda a: make("sin", a) / make("cos", a), 3, 4, 6),
    ),
    Function(
        "asin",
        lambda x: (num(1) - x**2) ** -HALF,
        lambda x: x.asin(),
        lambda signs: signs,
        domain=lambda x: has_sign(num(1) - x**2, NONNEGATIVE),
        is_odd=True,
        values=_angles(lambda a: make("sin", a), 2, 3, 4, 6),
    ),
    Function(
        "erf",
        lambda x: exp(-(x**2)) * 2 / PI**HALF,
        lambda x: x.erf(),
        lambda signs: signs,
        is_odd=True,
    ),
    Function(
        "floor",
        lambda x: given(num(0), (x - make("floor", x)) ** -1),
        lambda x: cast(arb, x).floor(),
        lambda signs: signs | ZERO if 1 in signs else signs,
        is_continuous=False,
        has_series=False,
    ),
)
FUNCTIONS = {function.name: function for function in _RECORDS}
define(*(Operator(name, "[rvm]") for name in FUNCTIONS))


@remembered
def domain(part: Term) -> Formula | None:
    """The fact that holds exactly where a function or a `pow` of a defined term is defined."""
    if part.op == "pow" and (part.number < 0 or part.number.q != 1):
        signs = NONZERO if part.number.q == 1 else NONNEGATIVE if part.number > 0 else POSITIVE
        return has_sign(part.args[0], signs)
    needed = FUNCTIONS[part.op].domain if part.op in FUNCTIONS else None
    return needed(part.args[0]) if needed else None


@remembered
def partial_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that can be undefined, inner ones first. All are defined where the term is.

    What is in a branch or under a binder may never be reached, so the whole stands for it.
    """
    reached = 1 if term.op == "if" else OPERATORS[term.op].binds_from or len(term.args)
    inside = dict.fromkeys(part for arg in term.args[:reached] for part in partial_parts(arg))
    partial = term.op in ("power", "greatest", "diff", "root") or domain(term) is not None
    if partial or any(map(partial_parts, term.args[reached:])):
        return (*inside, term)
    return tuple(inside)


@remembered
def is_integer(term: Term) -> bool:
    """Whether the term is an integer by its form, wherever it is defined."""
    match term.op:
        case "num":
            return bool(term.number.q == 1)
        case "add" | "mul" | "abs":
            return all(map(is_integer, term.args))
        case "pow":
            return bool(term.number.q == 1 and term.number >= 0) and is_integer(term.args[0])
        case "if":
            return all(map(is_integer, term.args[1:]))
        case "given":
            return is_integer(term.args[0])
        case "sum" | "prod" | "greatest":
            return is_integer(opened(term, generic(term)))
    return term.op in (INTEGER, SIZE, INDEX, "floor")


def is_within(subscript: Term, size: Term) -> bool:
    """Whether the subscript is an integer in range(size) by its form."""
    if not is_size(size):  # the range may be empty
        return False
    if subscript.op == "num" and is_integer(subscript):
        return bool(0 <= subscript.number < (size.number if size.op == "num" else 1))
    return subscript is size - 1 or (subscript.op == INDEX and subscript.sizes[0] is size)


def range_facts(j: Term, low: Term, high: Term) -> tuple[Formula, Formula]:
    return has_sign(j - low, NONNEGATIVE), has_sign(high - j, POSITIVE)
