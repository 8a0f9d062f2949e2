"""A port hands X to a user's function in that function's own terms, and reads a number back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

from flint import fmpq

from symattn.errors import InputError
from symattn.numbers.exact import Exact
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.limits import MAX_NUMBER_BITS
from symattn.numbers.precision import PRECISION_LOCK
from symattn.numbers.rationals import ZERO, positive_rational, shorten, to_rational
from symattn.numbers.tokens import Block, Entries, Token, Tokens
from symattn.oracles.bits import bits_answers
from symattn.oracles.exact import EXACT_ANSWERS
from symattn.oracles.label import LABELS
from symattn.oracles.protocol import Answer, Answers, ErrorPromise
from symattn.oracles.specs import read_spec

# The dense parts of each token of a query.
Blocks = tuple[tuple[Block, ...], ...]

_KEPT_MATRICES = 256
_LONGEST_KEPT = 2


def port_for(spec: str, dim: int) -> "Port":
    name, argument = read_spec(spec)
    if name == "bits":
        return MpmathPort(bits_answers(spec), dim)
    if name == "noise":
        if not argument:
            raise InputError("a black box must state its tolerance, as in noise:1e-12")
        tau = positive_rational(argument, "the TAU of noise:TAU")
        promise, tokens = ErrorPromise(tau, ZERO), FLOAT_TYPES["float64"]
        return NumpyPort(Answers(f"noise:{argument}", "bounded", promise, None, tokens), dim)
    if name in FLOAT_TYPES:
        from symattn.oracles.floats import float_answers

        return NumpyPort(float_answers(name), dim)
    return SympyPort(EXACT_ANSWERS if name == "exact" else LABELS, dim)


class Port(ABC):
    argument_name: str

    def __init__(self, answers: Answers, dim: int) -> None:
        self.answers, self.dim = answers, dim
        self._kept = lru_cache(maxsize=_KEPT_MATRICES)(self._of_blocks)

    def working(self, queries: Sequence[Tokens]) -> AbstractContextManager[Any]:
        """The block in which to make the argument, call the function and read its answer."""
        return nullcontext()

    def argument(self, X: Tokens) -> Any:
        """Probes share their dense parts, so the matrix of those is kept, copied and patched."""
        if len(X) > _LONGEST_KEPT or not any(token.blocks for token in X):
            return self._matrix(X)
        matrix = self._kept(tuple(token.blocks for token in X), self._precision()).copy()
        for row, token in enumerate(X):
            for column, entry in _patches(token).items():
                matrix[row, column] = self._number(entry)
        return matrix

    def stack(self, matrices: list[Any]) -> Any:
        return matrices

    @abstractmethod
    def read(self, value: Any) -> Answer: ...

    @abstractmethod
    def _zeros(self, rows: int) -> Any: ...

    @abstractmethod
    def _number(self, entry: fmpq) -> Any: ...

    def _precision(self) -> int:
        return 0

    def _of_blocks(self, blocks: Blocks, precision: int) -> Any:
        return self._matrix([Token({}, parts) for parts in blocks])

    def _matrix(self, X: Tokens) -> Any:
        matrix = self._zeros(len(X))
        for row, token in enumerate(X):
            for column, entry in token.entries().items():
                matrix[row, column] = self._number(entry)
        return matrix


def _patches(token: Token) -> Entries:
    """The token's entries where they are not those of its blocks."""
    return {
        column: sum((block.entries.get(column, ZERO) for block in token.blocks), entry)
        for column, entry in token.loose.items()
    }


class SympyPort(Port):
    argument_name = "a SymPy matrix"

    def _zeros(self, rows: int) -> Any:
        import sympy

        return sympy.zeros(rows, self.dim)

    def _number(self, entry: fmpq) -> Any:
        import sympy

        return sympy.Rational(int(entry.p), int(entry.q))

    def _matrix(self, X: Tokens) -> Any:
        """All at once, which is many times quicker than setting the entries."""
        from sympy import QQ
        from sympy.polys.matrices import DomainMatrix

        rows = {
            row: {column: QQ(int(entry.p), int(entry.q)) for column, entry in entries.items()}
            for row, token in enumerate(X)
            if (entries := token.entries())
        }
        return DomainMatrix(rows, (len(X), self.dim), QQ).to_Matrix()

    def read(self, value: Any) -> Answer:
        from symattn.numbers.symbolic import from_sympy

        if self.answers.kind == "label":
            if str(value) not in ("0", "1", "False", "True"):
                raise InputError(f"a label is 0, 1, False or True, not {shorten(repr(value))}")
            return fmpq(int(str(value) in ("1", "True")))
        if type(value).__name__.lower().startswith(("float", "bfloat", "mpf", "longdouble")):
            to_rational(value)
            raise InputError(
                f"{value} is a floating-point number, so it is not exact; return a SymPy "
                "expression, or say that the answers are float64 or bits:N"
            )
        return value if isinstance(value, Exact) else from_sympy(value)


class MpmathPort(Port):
    argument_name = "an mpmath matrix"

    def __init__(self, answers: Answers, dim: int) -> None:
        import mpmath

        super().__init__(answers, dim)
        self._mpmath = mpmath
        self._block_height = lru_cache(maxsize=_KEPT_MATRICES)(_height)

    @contextmanager
    def working(self, queries: Sequence[Tokens]) -> Iterator[None]:
        # A forward pass loses bits to long entries, large scores and cancellation.
        height = max(self._height(token) for X in queries for token in X)
        bits = 2 * (self.answers.bits or 0) + 2 * height + 128
        with PRECISION_LOCK, self._mpmath.workprec(bits):
            yield

    def _height(self, token: Token) -> int:
        patched = map(fmpq.height_bits, _patches(token).values())
        return max([self._block_height(token.blocks), *patched])

    def _precision(self) -> int:
        return int(self._mpmath.mp.prec)

    def _zeros(self, rows: int) -> Any:
        return self._mpmath.matrix(rows, self.dim)

    def _number(self, entry: fmpq) -> Any:
        return self._mpmath.mpf(int(entry.p)) / int(entry.q)

    def read(self, value: Any) -> Answer:
        mpmath = self._mpmath
        if isinstance(value, float) and (self.answers.bits or 0) > 52 and not value.is_integer():
            to_rational(value)
            raise InputError(
                f"{value} is a float, which is too short for {self.answers.name}; return an "
                "mpmath number, or say that the answers are float64"
            )
        try:
            number = mpmath.mpmathify(value)
        except (TypeError, ValueError):
            raise InputError(f"{shorten(repr(value))} is not a number") from None
        if not isinstance(number, mpmath.mpf):
            raise InputError(f"{shorten(repr(value))} is not a real number")
        # A saturated softmax leaves numbers like e^-(10^9), which no rational should spell out.
        if mpmath.isfinite(number) and number.exp < -MAX_NUMBER_BITS:
            steps = mpmath.nint(mpmath.ldexp(number, MAX_NUMBER_BITS))
            number = mpmath.ldexp(steps, -MAX_NUMBER_BITS)
        return to_rational(number)


def _height(blocks: tuple[Block, ...]) -> int:
    return max(map(fmpq.height_bits, Token({}, blocks).entries().values()), default=0)


class NumpyPort(Port):
    def __init__(self, answers: Answers, dim: int) -> None:
        import numpy

        super().__init__(answers, dim)
        self._numpy = numpy
        self._type = answers.token_type or FLOAT_TYPES["float64"]
        self._scalar = self._type.scalar()
        self.argument_name = f"a NumPy array of {self._type.name}"

    def stack(self, matrices: list[Any]) -> Any:
        return self._numpy.stack(matrices)

    def from_array(self, X: Any, copy: bool) -> Any:
        with self._numpy.errstate(all="ignore"):
            return X.astype(self._scalar, copy=copy)

    def _zeros(self, rows: int) -> Any:
        return self._numpy.zeros((rows, self.dim), self._scalar)

    def _number(self, entry: fmpq) -> float:
        top, bottom = int(entry.p), int(entry.q)
        # Most entries are short, and over a power of two.
        if (
            max(top.bit_length(), bottom.bit_length()) <= self._type.bits
            and bottom.bit_count() == 1
        ):
            return top / bottom
        if self.answers.error and not self._type.holds(entry):
            raise InputError(
                f"{self._type.name} does not hold its entries, and rounding them would void the "
                "error bound; give powers of two as promises, or use bits:N"
            )
        return self._type.nearest(entry)

    def read(self, value: Any) -> Answer:
        return to_rational(value)
