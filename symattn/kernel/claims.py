"""Claims, and the core formulas that they mean.

A statement is true, false or undefined. As in Python, a part need only be defined where it is
reached. So each has two formulas, for where it holds and where it fails, and neither has a "not".
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from symattn.kernel.errors import TermError
from symattn.kernel.notation import (
    across,
    add_up,
    at,
    entrywise,
    greatest,
    least,
    multiply_up,
    top,
)
from symattn.kernel.operators import (
    ANY,
    COMPARISONS,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    conditional,
    has_sign,
    is_integer,
    square,
)
from symattn.kernel.signs import is_total
from symattn.kernel.terms import (
    ARRAY,
    OPERATORS,
    Formula,
    Operator,
    Shape,
    Signs,
    Term,
    bind,
    build,
    common_shape,
    define,
    ends,
    generic,
    make,
    new_variable,
    num,
    opened,
    over,
    rebuilt,
    remembered,
    running,
    scalar,
    vector,
)

MAX_CLAIM_SIZE = 100_000
Statement = Term


def _by_meaning(*args: Term) -> Term:
    raise TermError("a statement or a generator has no value")


def _generated(source: Term) -> Shape:
    if source.op == "only":
        raise TermError("a generator starts with a `for`")
    return source.shape if source.kind == "g" else ()


_OF_ENTRIES = {"sum-of": add_up, "prod-of": multiply_up, "max-of": greatest, "min-of": least}
# These would print like notation and mean something else: an `entry` has no range to be outside of.
_CORE_ONLY = ("entry", "if", "given", "sum", "prod", "greatest", "top", "eigenvalue", "root")
_notation = partial(Operator, unfold=_by_meaning)
define(
    _notation("compare", "[rvm]{2}", lambda a, b: common_shape(a, b)[:0], gives="s", data=str),
    _notation("psd", "m", square, gives="s"),
    _notation("not", "s", scalar, gives="s"),
    *(_notation(op, "ss+", scalar, gives="s") for op in ("both", "either")),
    *(_notation(op, "h", scalar, gives="s") for op in ("every", "some")),
    # where(condition, a, b) is `a if condition else b`.
    _notation("where", "s(rr|vv|mm)"),
    # each(low, high, rest) and only(condition, rest) are a generator's `for` and `if`.
    _notation("each", "rr[rvmsgh]", gives="g", binds_from=2),
    _notation("only", "s[rvmsgh]", gives="g"),
    *(_notation(op, "[vmg]", _generated) for op in _OF_ENTRIES),
)


def compare(left: Term, comparison: str, right: Term) -> Statement:
    return build("compare", (left, right), comparison)


@remembered
def meaning(term: Term) -> Term:
    """The term with all notation unfolded."""
    args = term.args
    match term.op:
        case op if op == ARRAY:
            return _entries(term)
        case "where":
            return _chosen(args[0], meaning(args[1]), meaning(args[2]))
        case op if op in _OF_ENTRIES:
            if args[0].kind != "g":
                return _OF_ENTRIES[op](meaning(args[0]))
            if term.shape and op != "sum-of":
                raise TermError("only a sum runs over vectors or matrices")
            if op == "min-of":
                return -_greatest(args[0], Term.__neg__)[1]
            if op == "max-of":
                return _greatest(args[0], lambda x: x)[1]
            return _gathered(op.removesuffix("-of"), args[0])
        case "vector":
            return vector(args[0], lambda j: meaning(opened(term, j)))
        case "diff":
            t = new_variable()
            body, place = meaning(opened(term, t)), meaning(args[0])
            return entrywise(lambda entry: bind("diff", t, place, entry), body)
    if unfold := OPERATORS[term.op].unfold:
        return unfold(*map(meaning, args))
    if term.op == "entry" or OPERATORS[term.op].binds_from or term.op == "top":
        if not term.is_core:
            raise TermError(f"{term.op} is no part of the notation")
        return term
    return entrywise(lambda *entries: rebuilt(term, entries), *map(meaning, args))


def _entries(array: Term, *subscripts: Term) -> Term:
    if len(subscripts) == len(array.shape):
        return make("entry", array, *subscripts)
    return vector(array.shape[len(subscripts)], lambda j: _entries(array, *subscripts, j))


def _entered(generator: Term) -> tuple[Term, Term, Term, Term]:
    """A `for` as its variable, its two ends, and the rest of the generator."""
    low, high = map(meaning, ends(generator))
    if not all(is_integer(end) and is_total(end) for end in (low, high)):
        raise TermError("the ends of a range must be integers that are always defined")
    j = running(low, high)
    return j, low, high, opened(generator, j)


def _gathered(op: str, source: Term) -> Term:
    if source.op == "each":
        j, low, high, rest = _entered(source)
        return entrywise(lambda entry: bind(op, j, low, high, entry), _gathered(op, rest))
    if source.op == "only":
        return _chosen(source.args[0], _gathered(op, source.args[1]), num(int(op == "prod")))
    return meaning(source)


def _greatest(source: Term, change: Callable[[Term], Term]) -> tuple[Term, Term]:
    """How many values a generator gives, and the greatest of them if there is any."""
    if source.op == "each":
        j, low, high, rest = _entered(source)
        count, value = _greatest(rest, change)
        return bind("sum", j, low, high, count), bind("greatest", j, low, high, count, value)
    if source.op == "only":
        count, value = _greatest(source.args[1], change)
        return _chosen(source.args[0], count, num(0)), value
    return num(1), change(meaning(source))


def _chosen(condition: Statement, then: Term, otherwise: Term) -> Term:
    match condition.op, condition.args:
        case "not", (inner,):
            return _chosen(inner, otherwise, then)
        case "both" | "either", (first, *rest):
            others = rest[0] if len(rest) == 1 else make(condition.op, *rest)
            later = _chosen(others, then, otherwise)
            if condition.op == "both":
                return _chosen(first, later, otherwise)
            return _chosen(first, then, later)
        case "compare", _:
            test, signs = _difference(condition)
            if test.shape:
                wanted = ZERO if signs == NONZERO else signs
                misses = entrywise(lambda x: conditional(x, wanted, num(0), num(1)), test)
                test, signs = add_up(misses), POSITIVE if signs == NONZERO else ZERO
            return entrywise(lambda a, b: conditional(test, signs, a, b), then, otherwise)
    raise TermError("a condition is made of comparisons, with and, or and not")


def _difference(comparison: Statement) -> tuple[Term, Signs]:
    left, right = map(meaning, comparison.args)
    signs = COMPARISONS.get(comparison.name)
    if signs is None or ("m" in (left.kind, right.kind) and signs not in (ZERO, NONZERO)):
        raise TermError("matrices have no one order: write psd(A - B), or all(...) over entries")
    return entrywise(Term.__sub__, left, right), signs


def joined(op: str, *parts: Formula) -> Formula:
    return make(op, *parts) if len(parts) > 1 else parts[0]


def _of_entries(value: Term, signs: Signs, all_of_them: bool) -> Formula:
    if not value.shape:
        return has_sign(value, signs)
    if value.op == "list":
        parts = (_of_entries(item, signs, all_of_them) for item in value.args)
        return joined("and" if all_of_them else "or", *parts)
    op, size = "all" if all_of_them else "any", value.shape[0]
    return over(op, num(0), size, lambda j: _of_entries(at(value, j), signs, all_of_them))


def _in_each_entry(value: Term, signs: Signs) -> tuple[Formula, Formula]:
    some = _of_entries(value, ANY - signs, False)
    if value.shape and not is_total(add_up(value)):
        some = make("and", _of_entries(value, ANY, True), some)
    return _of_entries(value, signs, True), some


def _is_always_decided(formula: Formula) -> bool:
    if formula.op == "fact":
        return is_total(formula.term)
    parts = formula.args if formula.op in ("and", "or") else [opened(formula, generic(formula))]
    return all(map(_is_always_decided, parts))


def _in_turn(first: tuple[Formula, Formula], then: tuple[Formula, Formula]) -> tuple[Term, Term]:
    """`first and then`."""
    later = then[1] if _is_always_decided(first[0]) else make("and", first[0], then[1])
    return make("and", first[0], then[0]), make("or", first[1], later)


def _for_every(source: Term, negated: bool) -> tuple[Formula, Formula]:
    if source.op == "each":
        j, low, high, rest = _entered(source)
        yes, no = _for_every(rest, negated)
        if not _is_always_decided(yes):
            no = make("and", bind("all", j, low, j, make("or", yes, no)), no)
        return bind("all", j, low, high, yes), bind("any", j, low, high, no)
    if source.op == "only":
        return _in_turn(outcomes(source.args[0]), _for_every(source.args[1], negated)[::-1])[::-1]
    return outcomes(source)[::-1] if negated else outcomes(source)


@remembered
def outcomes(statement: Statement) -> tuple[Formula, Formula]:
    """Where the statement holds, and where it fails. Elsewhere it is undefined."""
    match statement.op, statement.args:
        case "compare", _:
            difference, signs = _difference(statement)
            if signs == NONZERO:
                return _in_each_entry(difference, ZERO)[::-1]
            return _in_each_entry(difference, signs)
        case "psd", (A,):
            symmetric = outcomes(compare(A, "==", make("transpose", A)))
            negated = across(lambda row: entrywise(Term.__neg__, row), meaning(A))
            return _in_turn(symmetric, _in_each_entry(top(negated), NONPOSITIVE))
        case "not", (inner,):
            return outcomes(inner)[::-1]
        case "both" | "either" as op, (first, *rest):
            later = outcomes(rest[0] if len(rest) == 1 else make(op, *rest))
            if op == "both":
                return _in_turn(outcomes(first), later)
            return _in_turn(outcomes(first)[::-1], later[::-1])[::-1]
        case "every", (source,):
            return _for_every(source, negated=False)
        case "some", (source,):
            return _for_every(source, negated=True)[::-1]
    raise TermError("expected a statement")


def formula(statement: Statement) -> Formula:
    return outcomes(statement)[0]


@remembered
def _is_notation(term: Term) -> bool:
    return term.op not in _CORE_ONLY and all(map(_is_notation, term.args))


@dataclass(frozen=True)
class Claim:
    """At every point where all of `assume` hold, all of `show` are defined and hold."""

    assume: tuple[Statement, ...]
    show: tuple[Statement, ...]

    def __post_init__(self) -> None:
        names = [x.name for x in self.variables]
        if not self.show or len(set(names)) < len(names):
            raise TermError("a claim needs something to show, and one meaning for each name")
        if any(name.startswith("#") for name in names):
            raise TermError("a name cannot start with #")
        if sum(statement.size for statement in self.assume + self.show) > MAX_CLAIM_SIZE:
            raise TermError(f"a claim may have at most {MAX_CLAIM_SIZE:,} symbols")
        statements = self.assume + self.show
        if not all(_is_notation(s) and not s.loose and formula(s).is_core for s in statements):
            raise TermError("a statement is not in the notation")

    @property
    def variables(self) -> list[Term]:
        found = {x for statement in self.assume + self.show for x in statement.free}
        return sorted(found, key=lambda x: x.name)
