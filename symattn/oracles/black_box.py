"""`symattn.black_box`: a user's own function of X as an oracle."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from flint import fmpq

from symattn.errors import InputError
from symattn.numbers.exact import Exact
from symattn.numbers.float_types import FLOAT_TYPES
from symattn.numbers.limits import MAX_DIM, MAX_NUMBER_BITS
from symattn.numbers.rationals import (
    ZERO,
    positive_rational,
    shorten,
    to_rational,
    whole_number,
)
from symattn.numbers.tokens import Tokens
from symattn.oracles.bits import bits_answers
from symattn.oracles.box_digests import digest_of
from symattn.oracles.counting import CountingOracle, describe_query
from symattn.oracles.exact import EXACT_ANSWERS
from symattn.oracles.label import LABELS
from symattn.oracles.protocol import Answer, Answers, ErrorPromise
from symattn.oracles.specs import read_spec
from symattn.oracles.transcript import BLACK_BOX


def black_box(function: Callable[[Any], Any], dim: int, answers: str = "exact") -> CountingOracle:
    """An oracle that calls `function(X)`, where X has one token a row and the last is the query.

    | `answers`    | X is                          | the function returns                 |
    | exact        | a SymPy matrix                | a SymPy expression                   |
    | bits:N       | an mpmath matrix              | a number, good to N bits             |
    | a float type | a NumPy array of that type    | a float, with no promise             |
    | noise:TAU    | a NumPy array of float64      | a float within TAU of the true value |
    | label        | a SymPy matrix                | whether the output is positive       |
    """
    return box_oracle(function, dim, answers, digest_of(function))


def box_oracle(function: Any, dim: int, answers: str, digest: str) -> CountingOracle:
    """`digest` tells a resumed run whether the box may have changed."""
    if not callable(function):
        raise InputError(f"a black box is a function, not a {type(function).__name__}")
    dim = whole_number(dim, "dim", 1, MAX_DIM)
    port = _port(str(answers))

    def answer(X: Tokens) -> Answer:
        def query() -> str:
            return f"call {oracle.queries + oracle.check_queries:,}, {describe_query(X, dim)}"

        with port.working(X):
            try:
                argument = port.argument(X, dim)
            except InputError as error:
                raise InputError(f"the black box cannot be asked {query()}: {error}") from None
            try:
                returned = function(argument)
            except (Exception, SystemExit) as error:
                raise InputError(
                    f"the black box raised {type(error).__name__} on {query()}: "
                    f"{shorten(str(error), 200)} (with {port.answers.name} answers, X is "
                    f"{port.argument_name} of shape {len(X)} x {dim})"
                ) from error
            try:
                return port.read(_single(returned))
            except InputError as error:
                raise InputError(f"the black box gave a bad answer to {query()}: {error}") from None

    oracle = CountingOracle(answer, dim, port.answers, identity=f"{BLACK_BOX}{digest}")
    return oracle


class _SympyPort:
    """A port hands X to the function in its own terms, and reads the answer back."""

    argument_name = "a SymPy matrix"

    def __init__(self, answers: Answers) -> None:
        self.answers = answers

    def working(self, X: Tokens) -> AbstractContextManager[Any]:
        return nullcontext()

    def argument(self, X: Tokens, dim: int) -> Any:
        from symattn.numbers.symbolic import sympy_matrix

        return sympy_matrix(token.row(dim) for token in X).as_mutable()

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


class _MpmathPort(_SympyPort):
    argument_name = "an mpmath matrix"

    def working(self, X: Tokens) -> AbstractContextManager[Any]:
        import mpmath

        # A forward pass loses bits to long entries, large scores and cancellation.
        height = max((x.height_bits() for token in X for x in token.entries().values()), default=0)
        precision: AbstractContextManager[Any] = mpmath.workprec(
            2 * (self.answers.bits or 0) + 2 * height + 128
        )
        return precision

    def argument(self, X: Tokens, dim: int) -> Any:
        import mpmath

        matrix = mpmath.matrix(len(X), dim)
        for row, token in enumerate(X):
            for column, entry in token.entries().items():
                matrix[row, column] = mpmath.mpf(int(entry.p)) / int(entry.q)
        return matrix

    def read(self, value: Any) -> Answer:
        import mpmath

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


class _NumpyPort(_SympyPort):
    def __init__(self, answers: Answers) -> None:
        from symattn.numbers.floats import Floats

        self.answers = answers
        self._type = answers.token_type or FLOAT_TYPES["float64"]
        self._floats = Floats(self._type)
        self.argument_name = f"a NumPy array of {self._type.name}"

    def argument(self, X: Tokens, dim: int) -> Any:
        if self.answers.error and not all(
            self._type.holds(entry) for token in X for entry in token.entries().values()
        ):
            raise InputError(
                f"{self._type.name} does not hold its entries, and rounding them would void the "
                "error bound; give powers of two as promises, or use bits:N"
            )
        return self._floats.rows(X, dim)

    def read(self, value: Any) -> Answer:
        return to_rational(value)


def _port(spec: str) -> _SympyPort:
    name, argument = read_spec(spec)
    if name == "bits":
        return _MpmathPort(bits_answers(spec))
    if name == "noise":
        if not argument:
            raise InputError("a black box must state its tolerance, as in noise:1e-12")
        tau = positive_rational(argument, "the TAU of noise:TAU")
        promise, tokens = ErrorPromise(tau, ZERO), FLOAT_TYPES["float64"]
        return _NumpyPort(Answers(f"noise:{argument}", "bounded", promise, None, tokens))
    if name in FLOAT_TYPES:
        from symattn.oracles.floats import float_answers

        return _NumpyPort(float_answers(name))
    return _SympyPort(EXACT_ANSWERS if name == "exact" else LABELS)


def _single(returned: Any) -> Any:
    """The one number in a scalar, or in an array, matrix or tensor of one entry."""
    value = returned.tolist() if hasattr(returned, "tolist") else returned
    while isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | tuple):
        if hasattr(returned, "rows"):
            shape = f"shape ({returned.rows}, {returned.cols})"
        elif hasattr(returned, "shape"):
            shape = f"shape {tuple(returned.shape)}"
        else:
            shape = f"length {len(value)}"
        raise InputError(
            f"expected one number, found a {type(returned).__name__} of {shape}; "
            "return one output of the last token"
        )
    if value is None or isinstance(value, str | bytes):
        raise InputError(f"expected a number, found {shorten(repr(value))}")
    return value
