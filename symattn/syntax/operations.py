"""What each operator of the language builds, or why it does not apply. No text is seen here."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from symattn.kernel.claims import Statement, compare, meaning
from symattn.kernel.errors import TermError
from symattn.kernel.notation import add_up
from symattn.kernel.operators import is_integer
from symattn.kernel.signs import is_total
from symattn.kernel.terms import (
    INTEGER,
    OPERATORS,
    REAL,
    Term,
    bind,
    ends,
    is_size,
    make,
    num,
    opened,
    rebuilt,
    running,
    vector,
)
from symattn.syntax.constants import Constants
from symattn.syntax.shapes import UndeclaredSize, described, mismatch

MAX_MATRIX_POWER = 8
MATRIX_ORDER = (
    "matrices have no one order: write psd(A - B), or all(A >= B) for the order of each entry"
)


def value(term: Term) -> Term:
    if term.kind not in "rvm":
        raise TermError("a statement is no number; write (1 if CONDITION else 0) to count it")
    return term


def fitted(verb: str, left: Term, right: Term) -> Term:
    """Of two operands that meet entry by entry, one that has the shape of the result."""
    if value(left).shape and value(right).shape and left.shape != right.shape:
        hint = "" if left.kind == right.kind else "; write it by rows, [... for j in range(n)]"
        raise mismatch(verb, left, right, hint)
    shaped, other = (left, value(right)) if left.shape else (value(right), left)
    if shaped.shape and verb in ("add", "compare") and _is_total_of_matrix(other):
        raise TermError(
            "is the sum or mean of the matrix over its rows or over all its entries? "
            "Write sum(X, axis=0), or sum(sum(X, axis=1))"
        )
    return shaped


def _is_total_of_matrix(term: Term) -> bool:
    if term.op == "mul" and not term.shape:
        return any(map(_is_total_of_matrix, term.args))
    return term.op in ("sum-of", "mean") and term.args[0].kind == "m"


def matrix_product(left: Term, right: Term) -> Term:
    if not (value(left).shape and value(right).shape):
        hint = " with @; declare names with --vectors or --matrices"
        raise mismatch("multiply", left, right, hint)
    if left.shape[-1] is not right.shape[0]:
        raise mismatch("multiply", left, right, " with @")
    return left @ right


def inner_product(left: Term, right: Term) -> Term:
    if not value(left).shape or left.shape != value(right).shape:
        raise mismatch("take the inner product of", left, right)
    return left @ right if left.kind == "v" else make("sum-of", left * right)


def power(base: Term, exponent: Term, constants: Constants) -> Term:
    if "m" not in (base.kind, exponent.kind):
        fitted("take a power of", base, exponent)
        return constants.power(base, exponent)
    if base.kind != "m" or exponent not in map(num, range(1, MAX_MATRIX_POWER + 1)):
        raise TermError(
            f"on a matrix, ** is the matrix power, with an exponent from 1 to {MAX_MATRIX_POWER}; "
            "entry by entry, write A*A, 1/A, sqrt(A) or exp(A)"
        )
    if base.shape[0] is not base.shape[1]:
        raise TermError(f"shape mismatch: {described(base)} has no matrix power; did you mean A*A?")
    return reduce(Term.__matmul__, [base] * int(exponent.number))


def listed(items: Sequence[Term]) -> Term:
    for item in items:
        if value(item).kind == "m":
            raise TermError("a list holds real numbers or vectors, but no matrices")
        if item.shape != items[0].shape:
            raise mismatch("list", items[0], item)
    return make("list", *items)


# Integers, subscripts and ranges.


def integer(term: Term, role: str) -> Term:
    if term.kind == "r" and is_integer(meaning(term)):
        return term
    reals = sorted(x.name for x in term.free if x.op == REAL)
    if term.kind != "r":
        cause = f"this is {described(term)}"
    elif reals:
        cause = f"{reals[0]} is a real number; declare it with --indices or --integers"
    else:
        cause = "this may be none; write a quotient as n // 2, or use floor(...)"
    raise TermError(f"{role} must be an integer, and {cause}")


def as_size(term: Term) -> Term:
    """The term as the length of a vector."""
    if term.op in (REAL, INTEGER) and not term.name.startswith("#"):
        raise UndeclaredSize(term.name)
    size = _ordered(term)
    if not is_size(size):
        raise TermError(
            "a vector is never empty, so its length is a size, such as 3, n or n + 1; over any "
            "other range, write sum(... for j in range(...)), or the same with max, min or all"
        )
    return size


def _ordered(length: Term) -> Term:
    """So that 1 + len(x) and n + 1 are one size."""
    if length.op == "len" and is_total(add_up(meaning(length.args[0]))):
        return length.args[0].shape[0]
    if length.op not in ("add", "mul"):
        return length
    parts = sorted(map(_ordered, length.args), key=lambda part: part.order)
    return rebuilt(length, sorted(parts, key=lambda p: (p.op == "num") == (length.op == "add")))


def subscriptable(array: Term) -> Term:
    if array.kind not in "vm":
        name = array.name if array.op == REAL else "this"
        hint = "; declare it with --vectors or --matrices" if array.op == REAL else ""
        hint = f"; write {name}(...)" if name in OPERATORS else hint
        raise TermError(f"{name} is {described(array)}, and takes no subscript{hint}")
    return array


def item(array: Term, subscript: Term) -> Term:
    if integer(subscript, "a subscript") is num(-1):
        raise TermError("only a written -1 means the last; write x[-1] or x[n - 1]")
    written = array.args[0] if array.op == "softmax" else array
    if written.op == "list" and subscript.op == "num" and subscript.number >= len(written.args):
        raise TermError(f"the index must be from 0 to {len(written.args) - 1}")
    return make("item", array, subscript)


def runner(low: Term, high: Term) -> Term:
    """A new variable for `for j in range(low, high)`."""
    for end in (low, high):
        if not is_total(meaning(integer(end, "the end of a range"))):
            raise TermError("the end of a range must be defined everywhere")
    return running(meaning(low), meaning(high))


def for_each(low: Term, high: Term, body: Callable[[Term], Term]) -> Term:
    j = runner(low, high)
    return bind("each", j, low, high, body(j))


def by_rows(matrix: Term, body: Callable[[Term], Term]) -> Term:
    return vector(matrix.shape[0], lambda j: body(make("item", matrix, j)))


def comprehension(generator: Term) -> Term:
    """[BODY for j in range(n)]"""
    low, high, body = generator.args
    if body.kind not in "rv":
        raise TermError(
            "a list has one 'for', no 'if' and numbers or vectors as its items; "
            "write a matrix as [[... for k in range(m)] for j in range(n)]"
        )
    if low is num(0):
        return vector(as_size(high), lambda j: opened(generator, j))
    length = high - low
    if low.op == high.op == "num":
        length = num(high.number - low.number)
    elif high.op == "add" and len(high.args) == 2 and low in high.args:
        length = high.args[high.args[0] is low]
    return vector(as_size(length), lambda j: opened(generator, j + low))


# Statements.


def statement(term: Term) -> Statement:
    if term.kind != "s":
        raise TermError(f"expected a comparison such as <= or ==, but this is {described(term)}")
    return term


def parts_of(op: str, term: Statement) -> tuple[Statement, ...]:
    return term.args if term.op == op else (term,)


def connected(op: str, statements: Iterable[Statement]) -> Statement:
    parts = [part for whole in statements for part in parts_of(op, whole)]
    return make(op, *parts) if len(parts) > 1 else parts[0]


def comparison(left: Term, sign: str, right: Term) -> Statement:
    if fitted("compare", left, right).kind == "m" and sign not in ("==", "!="):
        raise TermError(MATRIX_ORDER)
    return compare(left, sign, right)


def of_each_entry(links: Sequence[tuple[Term, str, Term]]) -> Term:
    """A chain of comparisons between arrays, as a generator of those between their entries."""
    sides = [side for left, _, right in links for side in (left, right)]
    shape = reduce(lambda a, b: fitted("compare", a, b), sides).shape
    if not shape:
        return connected("both", (compare(*link) for link in links))

    def at(j: Term) -> Term:
        entry = {side: make("item", side, j) if side.shape else side for side in sides}
        return of_each_entry([(entry[left], sign, entry[right]) for left, sign, right in links])

    return for_each(num(0), shape[0], at)


def condition(test: Statement) -> Statement:
    """A statement as the test of a value. The kernel takes comparisons, so all and any count."""
    if test.op in ("both", "either", "not"):
        return rebuilt(test, map(condition, test.args))
    if test.op == "psd":
        raise TermError("psd(A) cannot choose between values; state the two cases with 'or'")
    if test.op == "compare":
        return test
    count = make("sum-of", _counting(test.args[0], failures=test.op == "every"))
    if not is_total(meaning(count)):
        raise TermError("all(...) or any(...) can choose a value only if it is defined everywhere")
    return compare(count, "==" if test.op == "every" else ">", num(0))


def _counting(source: Term, failures: bool) -> Term:
    if source.op == "each":
        return for_each(*ends(source), lambda j: _counting(opened(source, j), failures))
    if source.op == "only":
        return make("only", condition(source.args[0]), _counting(source.args[1], failures))
    return make("only", condition(make("not", source) if failures else source), num(1))


def with_value_conditions(source: Term) -> Term:
    """A generator of numbers, with each `if` as the kernel takes it."""
    if source.op == "each" and _has_quantified_test(source):
        return for_each(*ends(source), lambda j: with_value_conditions(opened(source, j)))
    if source.op == "only":
        return make("only", condition(source.args[0]), with_value_conditions(source.args[1]))
    return source


def _has_quantified_test(term: Term) -> bool:
    if term.op in ("each", "only", "both", "either", "not"):
        return any(map(_has_quantified_test, term.args))
    return term.op in ("every", "some", "psd")


def chosen(test: Statement, then: Term, otherwise: Term) -> Term:
    """then if test else otherwise"""
    if then.kind == otherwise.kind == "s":
        return connected(
            "either",
            [connected("both", [test, then]), connected("both", [make("not", test), otherwise])],
        )
    if "s" in (then.kind, otherwise.kind):
        raise TermError("'if' binds more loosely than a comparison; write (A if COND else B) <= C")
    shape = fitted("choose between", then, otherwise).shape
    if _orders_vectors(test):
        raise TermError(
            "does the condition hold for the whole vector, or choose each entry? "
            "Write all(x > 0), or [... if x[j] > 0 else ... for j in range(n)]"
        )
    return make("where", condition(test), _spread(then, shape), _spread(otherwise, shape))


def _orders_vectors(test: Statement) -> bool:
    if test.op == "compare":
        return test.name not in ("==", "!=") and any(side.shape for side in test.args)
    return test.op in ("both", "either", "not") and any(map(_orders_vectors, test.args))


def _spread(term: Term, shape: tuple[Term, ...]) -> Term:
    if term.shape == shape:
        return term
    ones = [make("ones", size) for size in shape]
    return term * (make("outer", *ones) if len(ones) == 2 else ones[0])
