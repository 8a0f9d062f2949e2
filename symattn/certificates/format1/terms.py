"""Terms. Building one never simplifies it, so no undefined part can be lost.

A point gives all vectors one dimension d >= 1, all matrices the shape d x d, and each sequence a
length of at least 1. `sum(X, body)` adds the body over the rows `token(X)` of a sequence variable.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

from flint import fmpq

from symattn.errors import SymattnError

SORTS = REAL, VECTOR, MATRIX, SEQUENCE = "real", "vector", "matrix", "sequence"
_ON_REALS = ("pow", "exp", "log", "sigmoid", "logit", "tanh", "sinh", "cosh", "softplus")
_SIGNATURES: dict[tuple[str, ...], str] = {
    ("num",): REAL,
    **{(sort,): sort for sort in SORTS},  # a variable's operator is its sort
    **{(op, REAL): REAL for op in _ON_REALS},
    **{(op, sort): sort for op in ("abs", "relu") for sort in (REAL, VECTOR)},
    **{("sum", SEQUENCE, sort): sort for sort in (REAL, VECTOR)},
    **{("norm", sort): REAL for sort in (VECTOR, MATRIX)},
    **{(op, SEQUENCE): VECTOR for op in ("token", "last")},
    ("power", REAL, REAL): REAL,
    ("clip", REAL, REAL, REAL): REAL,
    ("transpose", MATRIX): MATRIX,
    ("matmul", VECTOR, VECTOR): REAL,
    ("matmul", MATRIX, VECTOR): VECTOR,
    ("matmul", VECTOR, MATRIX): VECTOR,
    ("matmul", MATRIX, MATRIX): MATRIX,
    ("frobenius", MATRIX, MATRIX): REAL,
    ("attn", MATRIX, VECTOR, SEQUENCE): REAL,
}
_DATA = {"num": fmpq, "pow": fmpq, "softmax": int, **dict.fromkeys(SORTS, str)}


class RuleError(SymattnError):
    """The kernel declines a term or a step. This says nothing about whether a claim is true."""


class Term:
    """An operator, its arguments, and its data: a name, a number, an exponent or an index."""

    __slots__ = ("args", "data", "free", "op", "order", "size", "sort")

    def __init__(self, op: str, args: tuple[Term, ...], data: Any) -> None:
        self.op, self.args, self.data, self.sort = op, args, data, _sort(op, args)
        self.size: int = 1 + sum(arg.size for arg in args)
        self.order: tuple[Any, ...] = (self.size, op, data, *(arg.order for arg in args))
        self.free: frozenset[Term] = frozenset().union(*(arg.free for arg in args))
        if op in SORTS or op == "token":
            self.free |= {self}
        if op == "sum":
            self.free -= {make("token", args[0])}
        if op in ("sum", "token", "last") and args[0].op != SEQUENCE:
            raise RuleError("only a sequence variable can be indexed or summed over")
        if op == "softmax" and not 0 <= data < len(args):
            raise RuleError(f"the index must be from 0 to {len(args) - 1}")
        if is_partial(self) and has_token(self):
            raise RuleError("inside a sum, no divisor, root or logarithm may depend on the row")

    def __reduce__(self) -> tuple[Any, ...]:
        return build, (self.op, self.args, self.data)

    def __add__(self, other: Term | int) -> Term:
        return make("add", self, _term(other))

    def __sub__(self, other: Term | int) -> Term:
        return self + -_term(other)

    def __neg__(self) -> Term:
        return num(-self.data) if self.op == "num" else make("mul", num(-1), self)

    def __mul__(self, other: Term | int) -> Term:
        return make("mul", self, _term(other))

    def __truediv__(self, other: Term | int) -> Term:
        return self * _term(other) ** -1

    def __pow__(self, exponent: fmpq | int) -> Term:
        return build("pow", (self,), fmpq(exponent))

    def __matmul__(self, other: Term) -> Term:
        return make("matmul", self, other)


_TERMS: dict[tuple[Any, ...], Term] = {}


def build(op: str, args: tuple[Term, ...] = (), data: Any = None) -> Term:
    """The one object for this term, so that `is` compares structure."""
    if type(data) is not _DATA.get(op, type(None)):
        raise RuleError(f"{op} cannot carry the data {data!r}")
    key = (op, args, (int(data.p), int(data.q)) if type(data) is fmpq else data)
    return _TERMS.get(key) or _TERMS.setdefault(key, Term(op, args, data))


def _sort(op: str, args: tuple[Term, ...]) -> str:
    sorts = [arg.sort for arg in args]
    shaped = [sort for sort in sorts if sort != REAL]
    if op == "add" and len(args) > 1 and len(set(sorts)) == 1 and sorts[0] != SEQUENCE:
        return sorts[0]
    if op == "mul" and len(args) > 1 and len(shaped) <= 1:
        return shaped[0] if shaped else REAL
    if op in ("min", "max", "softmax", "logsumexp") and args and not shaped:
        return REAL
    if op == "list" and set(sorts) == {VECTOR}:
        return SEQUENCE
    if (op, *sorts) not in _SIGNATURES:
        raise RuleError(f"{op} does not apply to ({', '.join(sorts)})")
    return _SIGNATURES[op, *sorts]


def make(op: str, *args: Term) -> Term:
    return build(op, args)


def variable(name: str, sort: str = REAL) -> Term:
    return build(sort, (), name)


def num(value: fmpq | int) -> Term:
    return _integer(value) if isinstance(value, int) else build("num", (), value)


@lru_cache(maxsize=256)
def _integer(value: int) -> Term:
    return num(fmpq(value))


def _term(value: Term | int) -> Term:
    return value if isinstance(value, Term) else num(value)


def total(terms: Iterable[Term]) -> Term:
    parts = tuple(terms) or (num(0),)
    return build("add", parts) if len(parts) > 1 else parts[0]


def product(terms: Iterable[Term]) -> Term:
    parts = tuple(terms) or (num(1),)
    return build("mul", parts) if len(parts) > 1 else parts[0]


def inner(left: Term, right: Term) -> Term:
    """The Euclidean product of two vectors, or of two matrices."""
    return make("frobenius" if left.sort == MATRIX else "matmul", left, right)


def has_token(term: Term) -> bool:
    return any(part.op == "token" for part in term.free)


def is_partial(term: Term) -> bool:
    if term.op == "pow":
        return bool(term.data < 0 or term.data.q != 1)
    return term.op in ("log", "power")


@cache
def partial_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that can be undefined although their arguments are defined, inner ones first."""
    inside = dict.fromkeys(part for arg in term.args for part in partial_parts(arg))
    return (*inside, term) if is_partial(term) else tuple(inside)


def replace(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace subterms, all at once. Rows and sequences are barred, so a sum captures nothing."""
    for old, new in changes.items():
        if old.sort != new.sort or old.sort == SEQUENCE or has_token(old) or has_token(new):
            raise RuleError("a replacement must keep the sort, and touch no sequence or row")
    done = dict(changes)

    def visit(part: Term) -> Term:
        if part.args and part not in done:
            done[part] = build(part.op, tuple(map(visit, part.args)), part.data)
        return done.get(part, part)

    return visit(term)
