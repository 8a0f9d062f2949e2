"""Vectors, matrices and named functions, as notation for core terms. Each is one record.

A vector means a `vector` binder or a `list` of core terms, and a matrix a vector of its rows. No
vector is empty, so a term that mentions every entry is undefined wherever one of them is.
"""

from collections.abc import Callable
from functools import reduce

from symattn.kernel.errors import TermError
from symattn.kernel.operators import (
    HALF,
    NEGATIVE,
    NONNEGATIVE,
    PI,
    POSITIVE,
    UNDEFINED,
    ZERO,
    conditional,
    exp,
    given,
    is_integer,
    is_within,
    log,
    square,
)
from symattn.kernel.signs import is_total
from symattn.kernel.terms import (
    Operator,
    Shape,
    SizeMismatch,
    Term,
    common_shape,
    define,
    is_size,
    make,
    num,
    opened,
    over,
    product,
    scalar,
    total,
    vector,
)

Body = Callable[..., Term]


def at(value: Term, j: Term) -> Term:
    """An entry or a row, for a j in range. A real number stands for all of them."""
    if value.op != "list":
        return opened(value, j) if value.shape else value
    if j.op == "num" and is_within(j, value.shape[0]):
        return value.args[int(j.number)]
    result = value.args[-1]
    for k, item in list(enumerate(value.args))[-2::-1]:
        result = entrywise(lambda a, b, k=k: conditional(j - k, ZERO, a, b), item, result)
    return result


def across(body: Body, *values: Term) -> Term:
    """The vector of body(entries at j) for each j. Lists stay written out."""
    size = next(value.shape[0] for value in values if value.shape)

    def one(j: Term) -> Term:
        return body(*(at(value, j) for value in values))

    if any(value.op == "list" for value in values):
        return make("list", *(one(num(j)) for j in range(int(size.number))))
    return vector(size, one)


def entrywise(body: Body, *values: Term) -> Term:
    if not any(value.shape for value in values):
        return body(*values)
    return across(lambda *entries: entrywise(body, *entries), *values)


def _folded(op: str, written: Callable[[tuple[Term, ...]], Term]) -> Body:
    def fold(value: Term) -> Term:
        if not value.shape:
            return value
        if value.op == "list":
            return written(tuple(map(fold, value.args)))
        return over(op, num(0), value.shape[0], lambda j: fold(at(value, j)))

    return fold


def larger(x: Term, y: Term) -> Term:
    if is_integer(x) and is_integer(y):  # so that it can end a range
        return conditional(x - y, NONNEGATIVE, x, y)
    return (x + y + make("abs", x - y)) / 2


def smaller(x: Term, y: Term) -> Term:
    if is_integer(x) and is_integer(y):
        return conditional(x - y, NONNEGATIVE, y, x)
    return (x + y - make("abs", x - y)) / 2


add_up, multiply_up = _folded("sum", total), _folded("prod", product)
greatest = _folded("greatest", lambda items: reduce(larger, items))


def least(x: Term) -> Term:
    if x.op == "list" and x.kind == "v":
        return reduce(smaller, x.args)
    return -greatest(entrywise(Term.__neg__, x))


def _sum_of(body: Body, *values: Term) -> Term:
    return add_up(entrywise(body, *values))


def if_whole(value: Term, whole: Term, *others: Term) -> Term:
    """A value that reads only a part of `whole`, and yet is defined only where all of it is."""
    needed = [add_up(whole)] if not is_total(add_up(whole)) else []
    return entrywise(lambda x: given(x, *needed, *others), value)


def _item(value: Term, j: Term) -> Term:
    if not is_integer(j):
        raise TermError("a subscript must be an integer")
    size = value.shape[0]
    if is_within(j, size):
        return if_whole(at(value, j), value)
    outside = j.op == "num" and (j.number < 0 or size.op == "num")
    guards = [UNDEFINED] if outside else [j**HALF, (size - 1 - j) ** HALF]
    return if_whole(at(value, num(0) if outside else j), value, *guards)


def _last(value: Term) -> Term:
    size = value.shape[0]
    return _item(value, num(size.number - 1) if size.op == "num" else size - 1)


def _transpose(matrix: Term) -> Term:
    first = at(matrix, num(0))
    places = vector(matrix.shape[1], lambda k: k)
    return across(lambda k, _: across(lambda row: at(row, k), matrix), places, first)


def _matmul(left: Term, right: Term) -> Term:
    if left.kind == "m":
        return across(lambda row: _matmul(row, right), left)
    if right.kind == "m":
        return across(lambda column: _matmul(left, column), _transpose(right))
    return _sum_of(Term.__mul__, left, right)


def _product_shape(left: Term, right: Term) -> Shape:
    if left.shape[-1] is not right.shape[0]:
        raise SizeMismatch(left.shape[-1:], right.shape[:1])
    return left.shape[:-1] + right.shape[1:]


def _softmax(x: Term) -> Term:
    if x.kind == "m":
        return across(_softmax, x)
    weights = _sum_of(exp, x)
    return across(lambda score: exp(score) / weights, x)


def _attention(W: Term, v: Term, X: Term) -> Term:
    return _matmul(_softmax(_matmul(X, _matmul(W, _last(X)))), _matmul(X, v))


def _attention_shape(W: Term, v: Term, X: Term) -> Shape:
    for size in (*W.shape, *v.shape):
        if size is not X.shape[1]:
            raise SizeMismatch((size,), X.shape[1:])
    return ()


def _rmsnorm(x: Term, eps: Term) -> Term:
    scale = (_sum_of(lambda a: a**2, x) / x.shape[0] + eps) ** HALF
    return across(lambda a: a / scale, x)


def _layernorm(x: Term, eps: Term) -> Term:
    mean = add_up(x) / x.shape[0]
    return _rmsnorm(across(lambda a: a - mean, x), eps)


def _relative(p: Term, q: Term) -> Term:
    return given(conditional(p, ZERO, num(0), p * log(p / q)), log(q))


def _basis(size: Term, i: Term) -> Term:
    return vector(size, lambda j: conditional(j - i, ZERO, num(1), num(0)))


def _eye(size: Term) -> Term:
    return vector(size, lambda j: _basis(size, j))


def _diag(x: Term) -> Term:
    return across(lambda a, row: across(lambda b: b * a, row), x, _eye(x.shape[0]))


def _trace(A: Term) -> Term:
    places = vector(A.shape[0], lambda j: j)
    return if_whole(add_up(across(at, A, places)), A)


def top(A: Term) -> Term:
    size = A.shape[0]
    return make("top", vector(size, lambda j: vector(size, lambda k: at(at(A, j), k))))


def _sized(copies: int) -> Callable[..., Shape]:
    def shape(size: Term, *others: Term) -> Shape:
        if not is_size(size):
            raise TermError("a length is a declared size or a positive integer")
        return (size,) * copies

    return shape


def _list_shape(*items: Term) -> Shape:
    return (num(len(items)), *common_shape(*items))


def _real(name: str, body: Body, takes: str = "[rvm]") -> Operator:
    return Operator(name, takes, unfold=lambda *args: entrywise(body, *args))


def _sigmoid(x: Term) -> Term:
    return num(1) / (exp(-x) + 1)


def _sign(x: Term) -> Term:
    return conditional(x, POSITIVE, num(1), conditional(x, NEGATIVE, num(-1), num(0)))


define(
    _real("sigmoid", _sigmoid),
    _real("logit", lambda p: log(p / (num(1) - p))),
    _real("sinh", lambda x: (exp(x) - exp(-x)) / 2),
    _real("cosh", lambda x: (exp(x) + exp(-x)) / 2),
    _real("tanh", lambda x: (exp(x) - exp(-x)) / (exp(x) + exp(-x))),
    _real("softplus", lambda x: log(exp(x) + 1)),
    _real("relu", lambda x: (x + make("abs", x)) / 2),
    _real("silu", lambda x: x * _sigmoid(x)),
    _real("gelu", lambda x: x * (make("erf", x / num(2) ** HALF) + 1) / 2),
    _real("tan", lambda x: make("sin", x) / make("cos", x)),
    _real("acos", lambda x: PI / 2 - make("asin", x)),
    _real("sign", _sign),
    _real("ceil", lambda x: -make("floor", -x)),
    _real("log2", lambda x: log(x) / log(num(2))),
    _real("log10", lambda x: log(x) / log(num(10))),
    _real("min", lambda *xs: reduce(smaller, xs), "[rvm]{2,}"),
    _real("max", lambda *xs: reduce(larger, xs), "[rvm]{2,}"),
    _real("clip", lambda x, low, high: smaller(larger(x, low), high), "[rvm]{3}"),
    Operator("list", "r+|v+", _list_shape, unfold=lambda *items: make("list", *items)),
    Operator("item", "[vm]r", lambda x, j: x.shape[1:], unfold=_item),
    Operator("last", "[vm]", lambda x: x.shape[1:], unfold=_last),
    Operator("len", "[vm]", scalar, unfold=lambda x: if_whole(x.shape[0], x)),
    Operator("mean", "[vm]", scalar, unfold=lambda x: add_up(x) / product(x.shape)),
    Operator("ones", "r", _sized(1), unfold=lambda size: vector(size, lambda j: num(1))),
    Operator("basis", "rr", _sized(1), unfold=lambda size, i: _item(_eye(size), i)),
    Operator("eye", "r", _sized(2), unfold=_eye),
    Operator("diag", "v", lambda x: x.shape * 2, unfold=_diag),
    Operator(
        "outer",
        "vv",
        lambda x, y: x.shape + y.shape,
        unfold=lambda x, y: across(lambda a: across(lambda b: a * b, y), x),
    ),
    Operator("transpose", "m", lambda A: A.shape[::-1], unfold=_transpose),
    Operator("matmul", "[vm]{2}", _product_shape, unfold=_matmul),
    Operator("trace", "m", square, unfold=_trace),
    Operator("norm", "[vm]", scalar, unfold=lambda x: _sum_of(lambda a: a**2, x) ** HALF),
    Operator("norm1", "v", scalar, unfold=lambda x: _sum_of(lambda a: make("abs", a), x)),
    Operator(
        "norminf", "v", scalar, unfold=lambda x: greatest(across(lambda a: make("abs", a), x))
    ),
    # The abs changes nothing, and makes it evident that the root is defined.
    Operator(
        "opnorm", "m", scalar, unfold=lambda A: make("abs", top(_matmul(_transpose(A), A))) ** HALF
    ),
    Operator("softmax", "[vm]", unfold=_softmax),
    Operator("logsumexp", "v", scalar, unfold=lambda x: log(_sum_of(exp, x))),
    Operator(
        "entropy",
        "v",
        scalar,
        unfold=lambda x: -_sum_of(lambda p: conditional(p, ZERO, num(0), p * log(p)), x),
    ),
    Operator(
        "kl", "vv", lambda p, q: common_shape(p, q)[:0], unfold=lambda *pq: _sum_of(_relative, *pq)
    ),
    Operator("rmsnorm", "vr", unfold=_rmsnorm),
    Operator("layernorm", "vr", unfold=_layernorm),
    Operator("attn", "mvm", _attention_shape, unfold=_attention),
)
