"""Terms and formulas. Building one never simplifies it, so no undefined part can be lost.

A bound variable is a de Bruijn number, so its name cannot matter and nothing can capture it. Code
never meets one: `bind` hides a variable in a binder, and `opened` puts a term in its place.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache, wraps
from itertools import count
from types import NoneType
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from flint import fmpq

from symattn.kernel.errors import TermError

Signs = frozenset[int]
Data = fmpq | int | str | Signs | None
Shape = tuple["Term", ...]
Result = TypeVar("Result")

# A size is any integer >= 1. An index is any integer from 0 up to, but without, its size. An array
# has a real value at every subscript; a claim's notation guards the range.
VARIABLES = REAL, INTEGER, SIZE, INDEX, ARRAY = "real", "integer", "size", "index", "array"


class SizeMismatch(TermError):
    def __init__(self, left: Shape, right: Shape) -> None:
        super().__init__("the sizes differ")
        self.left, self.right = left, right


def common_shape(*args: Term) -> Shape:
    """The shape of the arguments that have one. A real number goes with any shape."""
    shape: Shape = ()
    for arg in args:
        if shape and arg.shape and arg.shape != shape:
            raise SizeMismatch(shape, arg.shape)
        shape = shape or arg.shape
    return shape


@dataclass(frozen=True)
class Operator:
    """`takes` is a pattern over its arguments' kinds, and `gives` its own kind if not a number's.

    The kinds: r, v and m for a real, a vector and a matrix; f for a formula; s for a statement in
    a claim; g and h for generators of numbers and of statements.
    """

    name: str
    takes: str
    shape: Callable[..., Shape] = common_shape
    gives: str = ""
    data: type = NoneType
    binds_from: int | None = None  # the first argument that is under the bound variable
    unfold: Callable[..., Term] | None = None  # notation only: its meaning, from its arguments'


OPERATORS: dict[str, Operator] = {}


def define(*operators: Operator) -> None:
    OPERATORS.update((operator.name, operator) for operator in operators)


def scalar(*args: Term) -> Shape:
    return ()


@cache
def _fits(op: str, kinds: str, sizes: int) -> bool:
    counts = {INDEX: (1,), ARRAY: (1, 2)}.get(op, (0,))
    return sizes in counts and re.fullmatch(OPERATORS[op].takes, kinds) is not None


_NO_TERMS: frozenset[Term] = frozenset()


class Term:
    """An operator with its arguments and data. There is one object for each, so `is` compares."""

    __slots__ = (
        *("__weakref__", "args", "data", "free", "is_core", "kind", "loose", "memo", "name"),
        *("number", "op", "order", "shape", "size", "sizes"),
    )
    op: str
    number: fmpq  # the data, of a `num` or a `pow`
    name: str  # the data, of a variable

    def __init__(self, op: str, args: tuple[Term, ...], data: Data, sizes: Shape) -> None:
        operator, kinds, size, loose, free = OPERATORS[op], "", 1, 0, _NO_TERMS
        is_core, orders, under = operator.unfold is None, [], operator.binds_from
        for n, arg in enumerate(args + sizes):
            kinds += arg.kind
            size += arg.size
            loose |= arg.loose if under is None or n < under else arg.loose >> 1
            is_core = is_core and arg.is_core and (arg.op != ARRAY or op == "entry")
            if not arg.free <= free:
                free = arg.free if free <= arg.free else free | arg.free
            orders.append(arg.order)
        if not _fits(op, kinds[: len(args)], len(sizes)):
            raise TermError(f"{op} does not apply to these arguments")
        if sizes and not all(map(is_size, sizes)):
            raise TermError("a size is a name or a positive integer")
        self.op, self.args, self.sizes = op, args, sizes
        self.data = self.number = self.name = data  # type: ignore[assignment]
        self.shape: Shape = sizes if op == ARRAY else operator.shape(*args)
        if len(self.shape) > 2:
            raise TermError("nothing has more subscripts than a matrix")
        self.kind: str = operator.gives or "rvm"[len(self.shape)]
        if self.kind == "g" and kinds[-1] in "sh":
            self.kind = "h"
        self.size: int = size
        self.free: frozenset[Term] = free | {self} if op in VARIABLES else free
        self.loose: int = 1 << cast(int, data) if op == "bound" else loose  # a bit for each number
        self.is_core: bool = is_core and (not self.shape or op in (ARRAY, "vector"))
        rank = sorted(data) if isinstance(data, frozenset) else data
        self.order: tuple[object, ...] = (size, op, rank, *orders)
        self.memo: dict[object, Any] = {}

    @property
    def signs(self) -> Signs:
        """Of a fact, or of the test of a conditional."""
        if not isinstance(self.data, frozenset):
            raise TermError(f"expected a fact, found {self.op}")
        return self.data

    @property
    def term(self) -> Term:
        """What a fact is about."""
        if self.op != "fact":
            raise TermError(f"expected a fact, found {self.op}")
        return self.args[0]

    def __reduce__(self) -> tuple[object, ...]:
        return build, (self.op, self.args, self.data, self.sizes)

    def __add__(self, other: Term | int) -> Term:
        return make("add", self, _term(other))

    def __sub__(self, other: Term | int) -> Term:
        return self + -_term(other)

    def __neg__(self) -> Term:
        return num(-self.number) if self.op == "num" else make("mul", num(-1), self)

    def __mul__(self, other: Term | int) -> Term:
        return make("mul", self, _term(other))

    def __truediv__(self, other: Term | int) -> Term:
        return self * _term(other) ** -1

    def __pow__(self, exponent: fmpq | int) -> Term:
        return build("pow", (self,), fmpq(exponent))

    def __matmul__(self, other: Term) -> Term:
        return make("matmul", self, other)


Formula = Term
_TERMS: WeakValueDictionary[object, Term] = WeakValueDictionary()
# Sees each term that is built. A reader stops a text that means a huge term; a search keeps them.
WATCHER: ContextVar[Callable[[Term], None] | None] = ContextVar("watcher", default=None)


def _key(op: str, args: tuple[Term, ...], data: Data, sizes: Shape) -> object:
    # A term keeps its parts alive, so their addresses will do. The parts themselves, in a key,
    # would keep alive every term that their caches hold.
    plain = (int(data.p), int(data.q)) if type(data) is fmpq else data
    return (op, plain, len(args), *map(id, args + sizes))


def build(op: str, args: tuple[Term, ...] = (), data: Data = None, sizes: Shape = ()) -> Term:
    if op not in OPERATORS or type(data) is not OPERATORS[op].data:
        raise TermError(f"there is no operator {op} with the data {data!r}")
    key = _key(op, args, data, sizes)
    term = _TERMS.get(key) or _TERMS.setdefault(key, Term(op, args, data, sizes))
    if watcher := WATCHER.get():
        watcher(term)
    return term


def remembered(function: Callable[[Term], Result]) -> Callable[[Term], Result]:
    """A cache that lives in the term, and so ends with it."""

    @wraps(function)
    def recall(term: Term) -> Result:
        if function not in term.memo:
            term.memo[function] = function(term)
        found: Result = term.memo[function]
        return found

    return recall


def make(op: str, *args: Term) -> Term:
    return build(op, args)


def rebuilt(term: Term, args: Iterable[Term]) -> Term:
    return build(term.op, tuple(args), term.data, term.sizes)


def variable(name: str, op: str = REAL, *sizes: Term) -> Term:
    return build(op, (), name, sizes)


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


def is_size(term: Term) -> bool:
    """Whether the term is an integer >= 1 by its form."""
    if term.op == "num":
        return bool(term.number.q == 1 and term.number > 0)
    return term.op == SIZE or (term.op in ("add", "mul") and all(map(is_size, term.args)))


def replace(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace real subterms, all at once."""
    if any(part.kind != "r" or part.loose for pair in changes.items() for part in pair):
        raise TermError("only a real term can be replaced, and only by a real term")
    done = dict(changes)

    def visit(part: Term) -> Term:
        if part.args and part not in done:
            done[part] = build(part.op, tuple(map(visit, part.args)), part.data)
        return done.get(part, part)

    return visit(term)


# Binders.


@cache
def _is_under(op: str, position: int) -> bool:
    return (first := OPERATORS[op].binds_from) is not None and position >= first


def _walk(term: Term, leaf: Callable[[Term, int], Term | None]) -> Term:
    """Rebuild the term. `leaf` is told the number of binders above a part, and may settle it."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(part: Term, depth: int) -> Term:
        if (settled := leaf(part, depth) or done.get((part, depth))) is None:
            args = [visit(arg, depth + _is_under(part.op, n)) for n, arg in enumerate(part.args)]
            settled = done[part, depth] = rebuilt(part, args)
        return settled

    return visit(term, 0)


def bind(op: str, x: Term, *args: Term) -> Term:
    """The binder over the variable x, as in bind("sum", j, low, high, body)."""

    def hide(part: Term, depth: int) -> Term | None:
        return build("bound", (), depth) if part is x else None if x in part.free else part

    if x.op not in (REAL, INTEGER, INDEX) or any(arg.loose for arg in args):
        raise TermError("only a real, an integer or an index can be bound, in whole terms")
    under = [_is_under(op, n) for n in range(len(args))]
    return make(
        op, *(_walk(a, hide) if hidden else a for a, hidden in zip(args, under, strict=True))
    )


def opened(binder: Term, value: Term, position: int = -1) -> Term:
    """A binder's last argument, or another, with the value for the bound variable."""

    def fill(part: Term, depth: int) -> Term | None:
        return part if not part.loose >> depth else value if part.op == "bound" else None

    if binder.loose or value.loose or value.kind != "r" or OPERATORS[binder.op].binds_from is None:
        raise TermError("only a whole binder can be opened, and only at a real term")
    if (key := (value, position)) not in binder.memo:
        binder.memo[key] = _walk(binder.args[position], fill)
    body: Term = binder.memo[key]
    return body


def ends(binder: Term) -> tuple[Term, Term]:
    """A binder over integers runs over low <= j < high."""
    return (num(0), binder.args[0]) if binder.op == "vector" else (binder.args[0], binder.args[1])


def is_whole_range(low: Term, high: Term) -> bool:
    return low is num(0) and is_size(high)


_UNIQUE = count()


def new_variable(op: str = REAL, *sizes: Term) -> Term:
    """A variable that is in no term yet, whatever names a certificate has chosen."""
    names = (f"#new{n}" for n in _UNIQUE)
    return variable(next(n for n in names if _key(op, (), n, sizes) not in _TERMS), op, *sizes)


def running(low: Term, high: Term, name: str = "") -> Term:
    """A variable to run over this range. With no name it is new, and is to be bound at once."""
    op, sizes = (INDEX, [high]) if is_whole_range(low, high) else (INTEGER, [])
    return variable(name, op, *sizes) if name else new_variable(op, *sizes)


def unused_names(*terms: Term) -> Iterable[str]:
    taken = {x.name for term in terms for x in term.free}
    return (name for n in count() if (name := f"#{n}") not in taken)


def generic(binder: Term, *others: Term) -> Term:
    """A variable at which to open the binder: the same in every run, and free in none of these."""
    name = next(iter(unused_names(binder, *others)))
    return variable(name) if binder.op in ("diff", "root") else running(*ends(binder), name)


def over(op: str, low: Term, high: Term, body: Callable[[Term], Term]) -> Term:
    """A sum, product, greatest value, "all" or "any" of body(j)."""
    j = running(low, high)
    return bind(op, j, low, high, *([num(1)] if op == "greatest" else []), body(j))


def vector(size: Term, body: Callable[[Term], Term]) -> Term:
    j = running(num(0), size)
    return bind("vector", j, size, body(j))
