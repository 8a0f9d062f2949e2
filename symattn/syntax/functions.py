"""The functions that a claim may call. A new record in the kernel is one, with no change here."""

import re
from collections.abc import Callable, Sequence

from flint import fmpq

from symattn.errors import suggestion
from symattn.kernel.errors import TermError
from symattn.kernel.operators import FUNCTIONS, HALF
from symattn.kernel.terms import (
    OPERATORS,
    REAL,
    SizeMismatch,
    Term,
    bind,
    make,
    num,
    rebuilt,
    remembered,
    vector,
)
from symattn.syntax.constants import MAX_EXPONENT, Constants
from symattn.syntax.operations import (
    as_size,
    by_rows,
    for_each,
    integer,
    matrix_product,
    power,
    value,
    with_value_conditions,
)
from symattn.syntax.shapes import SHARED, described, is_sequence, size_text

MAX_ARGUMENTS = 32
MAX_ORDER = 8
OVER_RANGES = {"sum": "sum-of", "prod": "prod-of", "max": "max-of", "min": "min-of"}
QUANTIFIERS = {"all": "every", "any": "some"}
# Notation that is written with signs, or as a variant of another function.
_NOT_CALLED = {
    *("list", "item", "last", "matmul", "norm1", "norminf", "compare", "not", "both", "either"),
    *("where", "each", "only", *OVER_RANGES.values(), *QUANTIFIERS.values()),
}
_ALIASES = {
    **{"ln": "log", "σ": "sigmoid", "π": "pi", "sgn": "sign", "tr": "trace", "ceiling": "ceil"},
    **{"arcsin": "asin", "arccos": "acos", "arctan": "atan", "maximum": "max", "minimum": "min"},
}
_USAGE = {
    "pi": "no arguments, as in pi()",
    "log": "one argument; for another base b, write log(x)/log(b)",
    "min": "a vector, two or more arguments, or a generator",
    "max": "a vector, two or more arguments, or a generator",
    "sum": "a vector, a generator as in sum(x[j] for j in range(n)), or a sequence and a summand",
    "prod": "a vector, or a generator as in prod(x[j] for j in range(n))",
    "clip": "three arguments, as in clip(x, lo, hi)",
    "softmax": "a vector or a matrix, as in softmax(x)[i] or softmax([a, b])[0]",
    "logsumexp": "a vector, as in logsumexp(x) or logsumexp([a, b])",
    "norm": "a vector or a matrix, as in norm(x) or norm(x, 1)",
    "attn": "a matrix, a vector, and a sequence or a list of vectors, as in attn(W, v, [a, b])",
    "layernorm": "a vector and a real number, as in layernorm(x, eps)",
    "rmsnorm": "a vector and a real number, as in rmsnorm(x, eps)",
    "ones": "a size, as in ones(n)",
    "zeros": "a size, as in zeros(n)",
    "eye": "a size, as in eye(n)",
    "basis": "a size and an index, as in basis(n, i)",
    "diff": "a term and a real variable, as in diff(exp(t), t)",
    "dot": "two vectors or matrices",
    "pow": "a base and an exponent",
    "dim": "no arguments",
}
_KINDS = {
    "[rvm]": "one argument",
    "[vm]": "one vector or matrix",
    "v": "one vector",
    "m": "one matrix",
    "vv": "two vectors",
}


@remembered
def _without_squared_norms(term: Term) -> Term:
    """A norm's kink at 0 would hide from the rules of calculus that its square has none."""
    term = rebuilt(term, map(_without_squared_norms, term.args)) if term.args else term
    is_square = term.op == "pow" and term.number == 2 and term.args[0].op == "norm"
    if not is_square or is_sequence(inside := term.args[0].args[0]):
        return term
    return make("sum-of", inside**2 if inside.kind == "v" else inside * inside)


def _derivative(body: Term, t: Term, order: Term | None = None) -> Term:
    if t.op != REAL:
        raise TermError(
            "diff is taken in a real variable; along a vector v, write diff(f(x + t*v), t)"
        )
    if order and order not in map(num, range(1, MAX_ORDER + 1)):
        raise TermError(f"the order of a derivative is a number from 1 to {MAX_ORDER}")
    body = _without_squared_norms(body)
    for _ in range(int(order.number) if order else 1):
        body = bind("diff", t, t, body)
    return body


# Functions that are written out as they are read, each with the kinds that it takes.
_WRITTEN_OUT: dict[str, tuple[str, Callable[..., Term]]] = {
    "sqrt": ("[rvm]", lambda x: x**HALF),
    "log1p": ("[rvm]", lambda x: make("log", num(1) + x)),
    "expm1": ("[rvm]", lambda x: make("exp", x) - 1),
    "pow": ("[rv]{2}", lambda x, y: power(x, y, Constants())),
    "dot": ("[vm]{2}", matrix_product),
    "zeros": ("r", lambda size: num(0) * make("ones", as_size(size))),
    "dim": ("", lambda: SHARED),
    "diff": ("[rvm]{2}r?", _derivative),
}


def function_names() -> list[str]:
    notation = [op for op, record in OPERATORS.items() if record.unfold and op not in _NOT_CALLED]
    return sorted({*FUNCTIONS, *notation, *_WRITTEN_OUT, *OVER_RANGES, *QUANTIFIERS, "pi"})


_NAMES = frozenset(function_names())


def is_function(name: str) -> bool:
    return _ALIASES.get(name, name) in _NAMES


def function_named(name: str, defined: Sequence[str] = ()) -> str:
    if is_function(name):
        return _ALIASES.get(name, name)
    if len(name) == 1:
        advice = f"for a product, write {name}*(...), or define it with --let '{name}(z) = ...'"
    elif based := re.fullmatch(r"log_?([0-9]+)", name):
        advice = f"write log(x)/log({based[1]})"
    elif name == "range":
        advice = "it belongs after 'in', as in sum(j for j in range(n))"
    else:
        advice = suggestion(name, [*function_names(), *defined])
    raise TermError(f"unknown function {name!r}; {advice}")


def call(name: str, args: Sequence[Term]) -> Term:
    """The function, by its standard name, at terms."""
    kinds = "".join(value(arg).kind for arg in args)
    if name in ("min", "max") and kinds == "v" and args[0].op == "list" and args[0].args[1:]:
        return make(name, *args[0].args)
    op = name if name in ("min", "max") and len(args) > 1 else OVER_RANGES.get(name, name)
    takes = _WRITTEN_OUT[name][0] if name in _WRITTEN_OUT else OPERATORS[op].takes
    if name == "diag" and kinds == "m" and len(set(args[0].shape)) == 1:
        return vector(args[0].shape[0], lambda j: make("item", make("item", args[0], j), j))
    if not re.fullmatch(takes, kinds):
        raise _misuse(name, takes, args)
    if name in _WRITTEN_OUT:
        return _WRITTEN_OUT[name][1](*args)
    if (name in OVER_RANGES or name == "mean") and len(args) == 1 and is_sequence(args[0]):
        raise TermError(f"is {name} over the rows or over all entries? Write {name}(X, axis=0)")
    if name in ("ones", "eye", "basis"):
        args = [as_size(args[0]), *(integer(i, "an index") for i in args[1:])]
    try:
        return make(op, *args)
    except SizeMismatch as error:
        left, right = (" x ".join(map(size_text, shape)) for shape in (error.left, error.right))
        needs = f"{name} needs two sizes to be the same, and they are {left} and {right}"
        raise TermError(f"shape mismatch: {needs}") from None


def _misuse(name: str, takes: str, args: Sequence[Term]) -> TermError:
    usage = _USAGE.get(name) or _KINDS.get(takes, "other arguments")
    needs_array = "r" not in takes or name in ("layernorm", "rmsnorm")
    if takes and needs_array and args and not args[0].shape:
        usage += "; declare names with --vectors, --matrices or --sequences"
    return TermError(f"{name} takes {usage}")


def over_range(name: str, generator: Term) -> Term:
    """The function at `BODY for ...`."""
    if name in QUANTIFIERS:
        if generator.kind != "h":
            raise TermError(f"{name} takes comparisons, as in {name}(x[j] > 0 for j in range(n))")
        return make(QUANTIFIERS[name], generator)
    if generator.kind == "h":
        raise TermError("a statement is no number; to count, write sum(1 for ... if CONDITION)")
    if generator.shape and name != "sum":
        raise TermError(f"only sum runs over vectors or matrices; {name} takes real numbers")
    return make(OVER_RANGES[name], with_value_conditions(generator))


def along(name: str, args: Sequence[Term], axis: Term) -> Term:
    """The function with NumPy's `axis=`."""
    if name not in (*OVER_RANGES, "mean", "softmax", "logsumexp", "entropy", "norm"):
        raise TermError(f"{name} takes no axis")
    array, rank = value(args[0]), len(args[0].shape)
    if len(args) > 1 or axis not in map(num, range(-rank, rank)):
        raise TermError(f"{name} with an axis takes one array, and an axis that it has")
    if rank == 1:
        return call(name, args)
    by_column = int(axis.number) % 2 == 0
    rows = make("transpose", array) if by_column else array
    if name == "softmax":
        return make("transpose", make(name, rows)) if by_column else make(name, rows)
    return by_rows(rows, lambda row: call(name, [row]))


def norm(array: Term, order: str | fmpq) -> Term:
    """NumPy's norm(array, order)."""
    if not value(array).shape:
        raise _misuse("norm", "[vm]", [array])
    if array.kind == "m":
        if order in ("fro", "op", 2):
            return make("norm" if order == "fro" else "opnorm", array)
        if order not in (1, "inf"):
            raise TermError("the norm of a matrix has the order 'fro', 1, 2 or inf")
        rows = make("transpose", array) if order == 1 else array
        sums = for_each(num(0), rows.shape[0], lambda j: make("norm1", make("item", rows, j)))
        return make("max-of", sums)
    if order in (1, 2, "inf"):
        return make("norm" if order == 2 else f"norm{order}", array)
    if isinstance(order, str) or not 1 <= order <= MAX_EXPONENT:
        raise TermError(
            f"the norm of {described(array)} has the order inf, or a number from 1 to "
            f"{MAX_EXPONENT:,}; for any other p, write sum(abs(x)**p)**(1/p)"
        )
    return make("sum-of", make("abs", array) ** order) ** (1 / order)
