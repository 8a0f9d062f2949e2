"""What each named function means, in terms of + * @, powers, exp, log, abs and sums.

Every definition mentions all its arguments, so it is undefined wherever one of them is.
"""

from collections.abc import Callable
from functools import cache, reduce

from flint import fmpq

from symattn.certificates.format1.terms import (
    SEQUENCE,
    RuleError,
    Term,
    build,
    inner,
    make,
    num,
    product,
    total,
)


def exp(x: Term) -> Term:
    return make("exp", x)


def log(x: Term) -> Term:
    return make("log", x)


def norm(x: Term) -> Term:
    return inner(x, x) ** fmpq(1, 2)


def _larger(x: Term, y: Term) -> Term:
    return (x + y + make("abs", x - y)) / 2


def _smaller(x: Term, y: Term) -> Term:
    return (x + y - make("abs", x - y)) / 2


def _attention(W: Term, v: Term, X: Term) -> Term:
    """sum_i softmax_i(x_i . W x_N) (x_i . v), where x_N is the last row."""
    scales = []
    while X.op == "mul":
        scales += [arg for arg in X.args if arg.sort != SEQUENCE]
        X = next(arg for arg in X.args if arg.sort == SEQUENCE)
    if X.op != "list" and any(make("token", X) in arg.free for arg in (W, v, *scales)):
        raise RuleError("attn over a sequence cannot use that sequence's current row")
    rows = X.args if X.op == "list" else (make("token", X),)
    query = product([*scales, X.args[-1] if X.op == "list" else make("last", X)])

    def add_up(summand: Callable[[Term], Term]) -> Term:
        written_out = total(summand(product([*scales, row])) for row in rows)
        return written_out if X.op == "list" else make("sum", X, written_out)

    weights = add_up(lambda x: exp(x @ (W @ query)))
    return add_up(lambda x: exp(x @ (W @ query)) * (x @ v)) / weights


_DEFINITIONS: dict[str, Callable[..., Term]] = {
    "sigmoid": lambda x: num(1) / (exp(-x) + 1),
    "logit": lambda p: log(p / (num(1) - p)),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: (exp(x) - exp(-x)) / (exp(x) + exp(-x)),
    "softplus": lambda x: log(exp(x) + 1),
    "relu": lambda x: (x + make("abs", x)) / 2,
    "min": lambda *xs: reduce(_smaller, xs),
    "max": lambda *xs: reduce(_larger, xs),
    "clip": lambda x, low, high: _smaller(_larger(x, low), high),
    "logsumexp": lambda *xs: log(total(map(exp, xs))),
    "norm": norm,
    "attn": _attention,
}


@cache
def meaning(term: Term) -> Term:
    """The term with every named function unfolded."""
    args = tuple(map(meaning, term.args))
    if term.op == "softmax":
        return exp(args[term.data]) / total(map(exp, args))
    if term.op in _DEFINITIONS:
        return _DEFINITIONS[term.op](*args)
    return build(term.op, args, term.data)
