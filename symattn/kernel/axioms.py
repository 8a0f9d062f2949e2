"""The axioms. Each maps defined terms to some conditions and a conclusion."""

from collections.abc import Callable

from symattn.kernel.derivatives import formula_for
from symattn.kernel.errors import require
from symattn.kernel.operators import (
    ANY,
    HALF,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    PI,
    POSITIVE,
    ZERO,
    conditional,
    exp,
    has_sign,
    is_integer,
    log,
    range_facts,
)
from symattn.kernel.terms import (
    INDEX,
    Formula,
    Term,
    bind,
    ends,
    generic,
    make,
    num,
    opened,
    over,
    rebuilt,
)

Instance = tuple[list[Term], list[Formula], Formula]  # what must be defined, what must hold, and so
AXIOMS: dict[str, Callable[..., Instance]] = {}


def _axiom(schema: Callable[..., Instance]) -> Callable[..., Instance]:
    AXIOMS[schema.__name__.replace("_", "-")] = schema
    return schema


def _same(left: Term, right: Term) -> Formula:
    return has_sign(left - right, ZERO)


def _a(term: Term, *ops: str) -> Term:
    require(term.op in ops, f"this axiom is about {' or '.join(ops)}")
    return term


def _integers(*terms: Term) -> None:
    require(all(map(is_integer, terms)), "this axiom is about integers")


@_axiom
def abs_above(x: Term) -> Instance:
    return [], [has_sign(x, NONNEGATIVE)], _same(make("abs", x), x)


@_axiom
def abs_below(x: Term) -> Instance:
    return [], [has_sign(x, NONPOSITIVE)], _same(make("abs", x), -x)


@_axiom
def if_then(term: Term) -> Instance:
    return [_a(term, "if")], [has_sign(term.args[0], term.signs)], _same(term, term.args[1])


@_axiom
def if_else(term: Term) -> Instance:
    return [_a(term, "if")], [has_sign(term.args[0], ANY - term.signs)], _same(term, term.args[2])


@_axiom
def power_above(x: Term, y: Term) -> Instance:
    return [y], [has_sign(x, POSITIVE)], _same(make("power", x, y), exp(y * log(x)))


@_axiom
def power_at_zero(x: Term, y: Term) -> Instance:
    return [], [has_sign(x, ZERO), has_sign(y, POSITIVE)], _same(make("power", x, y), num(0))


@_axiom
def power_below(x: Term, k: Term) -> Instance:
    _integers(k)
    value = make("cos", PI * k) * exp(k * log(-x))
    return [k], [has_sign(x, NEGATIVE)], _same(make("power", x, k), value)


@_axiom
def floor_below(x: Term) -> Instance:
    return [x], [], has_sign(x - make("floor", x), NONNEGATIVE)


@_axiom
def floor_above(x: Term) -> Instance:
    return [x], [], has_sign(make("floor", x) + 1 - x, POSITIVE)


@_axiom
def integer_gap(k: Term) -> Instance:
    _integers(k)
    return [], [has_sign(k, POSITIVE)], has_sign(k - 1, NONNEGATIVE)


@_axiom
def index_range(j: Term) -> Instance:
    return [], [], has_sign(_a(j, INDEX).sizes[0] - j, POSITIVE)


# These two say that erf tends to 1, which no derivative can.
@_axiom
def erf_below_one(x: Term) -> Instance:
    return [x], [], has_sign(num(1) - make("erf", x), POSITIVE)


@_axiom
def erf_tail(x: Term) -> Instance:
    bound = exp(-(x**2)) / (x * PI**HALF)
    return [], [has_sign(x, POSITIVE)], has_sign(bound - 1 + make("erf", x), POSITIVE)


@_axiom
def derivative(term: Term) -> Instance:
    slope = formula_for(_a(term, "diff"))
    return [term.args[0], slope], [], _same(term, slope)


@_axiom
def empty_range(binder: Term) -> Instance:
    low, high = ends(_a(binder, "sum", "prod"))
    return [], [has_sign(high - low, NONPOSITIVE)], _same(binder, num(int(binder.op == "prod")))


@_axiom
def last_term(binder: Term) -> Instance:
    low, high = ends(_a(binder, "sum", "prod"))
    _integers(low, high)
    rest, last = rebuilt(binder, [low, high - 1, binder.args[2]]), opened(binder, high - 1)
    value = rest + last if binder.op == "sum" else rest * last
    return [binder], [has_sign(high - low, POSITIVE)], _same(binder, value)


@_axiom
def each_defined(binder: Term) -> Instance:
    limits = ends(_a(binder, "sum", "prod"))
    return [binder], [], over("all", *limits, lambda j: has_sign(opened(binder, j), ANY))


@_axiom
def same_terms(left: Term, right: Term) -> Instance:
    _a(left, "sum", "prod", "greatest")
    require(left.op == right.op and left.args[:-1] == right.args[:-1], "the binders differ")
    alike = over("all", *ends(left), lambda j: _same(opened(left, j), opened(right, j)))
    return [left], [alike], _same(left, right)


def selected_sum(greatest: Term) -> Term:
    """Defined exactly where each test of a `greatest`, and each value that it selects, is."""
    j = generic(greatest)
    body = conditional(opened(greatest, j, 2), POSITIVE, opened(greatest, j), num(0))
    return bind("sum", j, *ends(greatest), body)


@_axiom
def greatest_bound(binder: Term, j: Term) -> Instance:
    _integers(j)
    limits, test = ends(_a(binder, "greatest")), opened(binder, j, 2)
    conditions = [*range_facts(j, *limits), has_sign(test, POSITIVE)]
    return [selected_sum(binder)], conditions, has_sign(binder - opened(binder, j), NONNEGATIVE)


@_axiom
def greatest_attained(binder: Term) -> Instance:
    def attained(j: Term) -> Formula:
        selected = has_sign(opened(binder, j, 2), POSITIVE)
        return make("and", selected, _same(binder, opened(binder, j)))

    somewhere = over("any", *ends(_a(binder, "greatest")), attained)
    return [binder], [], make("and", somewhere, has_sign(selected_sum(binder), ANY))


def quadratic(top: Term, u: Term) -> tuple[Term, Term]:
    """u.Au and u.u, for top(A) and a `vector` u."""
    (A,), limits = _a(top, "top").args, ends(_a(u, "vector"))
    require(u.shape == A.shape[:1], "the vector does not fit the matrix")

    def row(j: Term) -> Term:
        return over("sum", *limits, lambda k: opened(opened(A, j), k) * opened(u, k))

    form = over("sum", *limits, lambda j: opened(u, j) * row(j))
    return form, over("sum", *limits, lambda j: opened(u, j) ** 2)


@_axiom
def top_bound(top: Term, u: Term) -> Instance:
    form, length = quadratic(top, u)
    return [top, u], [], has_sign(top * length - form, NONNEGATIVE)
