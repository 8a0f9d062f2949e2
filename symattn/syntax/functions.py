"""The functions that a claim may call, and what each takes."""

from flint import fmpq

from symattn.errors import suggestion
from symattn.kernel.terms import MATRIX, REAL, SEQUENCE, VECTOR, RuleError, Term, build, make

MAX_ARGUMENTS = 32
_ALIASES = {"ln": "log", "σ": "sigmoid"}
_ON_ONE_REAL = ("exp", "log", "sqrt", "sigmoid", "logit", "tanh", "sinh", "cosh", "softplus")
_USAGE = {
    **{name: f"one real number, as in {name}(x)" for name in _ON_ONE_REAL},
    "relu": "one real number or vector",
    "abs": "one real number or vector; for a length, use norm",
    "min": "two or more real numbers",
    "max": "two or more real numbers",
    "clip": "three real numbers, as in clip(x, lo, hi)",
    "softmax": "a list of real numbers and an index, as in softmax([a, b])[0]",
    "logsumexp": "a list of real numbers, as in logsumexp([a, b])",
    "norm": "one vector or matrix; declare them with --vectors or --matrices",
    "attn": "a matrix, a vector, and a sequence or a list of vectors, as in attn(W, v, [a, b]); "
    "declare them with --matrices, --vectors and --sequences",
    "sum": "a sequence and a summand, as in sum(X, X[i] @ v)",
}
Argument = Term | tuple[Term, ...]  # a tuple is a list of real numbers


def function_named(name: str) -> str:
    standard = _ALIASES.get(name, name)
    if standard in _USAGE:
        return standard
    if len(name) == 1:
        raise RuleError(f"unknown function {name!r}; for a product, write {name}*(...)")
    raise RuleError(f"unknown function {name!r}; {suggestion(name, _USAGE)}")


def call(name: str, arguments: list[Argument], index: int | None = None) -> Term:
    misuse = RuleError(f"{name} takes {_USAGE[name]}")
    listed = len(arguments) == 1 and isinstance(arguments[0], tuple)
    terms = tuple(t for a in arguments for t in (a if isinstance(a, tuple) else (a,)))
    sorts = [term.sort for term in terms]
    if name in ("softmax", "logsumexp", "min", "max"):
        fits = listed or (name in ("min", "max") and len(terms) == len(arguments) > 1)
        if not fits or set(sorts) != {REAL} or (name == "softmax" and index is None):
            raise misuse
        return build(name, terms, index)
    allowed = {
        "relu": [[REAL], [VECTOR]],
        "abs": [[REAL], [VECTOR]],
        "clip": [[REAL] * 3],
        "norm": [[VECTOR], [MATRIX]],
        "attn": [[MATRIX, VECTOR, SEQUENCE]],
        "sum": [[SEQUENCE, REAL], [SEQUENCE, VECTOR]],
    }.get(name, [[REAL]])
    if any(isinstance(argument, tuple) for argument in arguments) or sorts not in allowed:
        raise misuse
    return terms[0] ** fmpq(1, 2) if name == "sqrt" else make(name, *terms)
