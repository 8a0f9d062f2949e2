"""All that a learner may know of an oracle."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from flint import fmpq

from symattn.errors import InputError
from symattn.numbers.exact import Exact
from symattn.numbers.float_types import FloatType
from symattn.numbers.rationals import ZERO, power_of_two
from symattn.numbers.tokens import Tokens

if TYPE_CHECKING:
    from symattn.models.base import Model
    from symattn.numbers.arrays import Array

# exact: an `Exact`. bounded: a rational, within `error` of the output. float: a rational, with no
# promise. label: the rational 1 if the output is positive, else 0.
AnswerKind = Literal["exact", "bounded", "float", "label"]
Answer = Exact | fmpq
# Gets the queries made so far, and the number expected.
Progress = Callable[[int, int | None], None]


class Unanswered(InputError):
    """The oracle could not answer one query, though it may answer others."""


@dataclass(frozen=True)
class ErrorPromise:
    """|answer - f(X)| <= max(absolute, relative |f(X)|), with relative < 1."""

    absolute: fmpq
    relative: fmpq = ZERO

    def radius(self, answer: fmpq) -> fmpq:
        """How far f(X) can be from this answer."""
        return max(self.absolute, abs(answer) * self.relative / (1 - self.relative))


@dataclass(frozen=True)
class Answers:
    """What an oracle states about its answers."""

    name: str  # as in --oracle
    kind: AnswerKind
    error: ErrorPromise | None = None  # for bounded answers only
    bits: int | None = None  # the N of bits:N, or the significant bits of a float type
    token_type: FloatType | None = None  # what the entries of a query must fit, if anything

    @property
    def float_type(self) -> FloatType | None:
        """The type, if the answers are floats that promise nothing."""
        return self.token_type if self.kind == "float" else None

    @property
    def gauge(self) -> ErrorPromise:
        """The error of any kind of answer: none, the promised one, or for floats one rounding."""
        if floats := self.float_type:
            return ErrorPromise(floats.least, power_of_two(-floats.bits))
        return self.error or ErrorPromise(ZERO)

    def radius(self, answer: Answer) -> fmpq:
        return ZERO if isinstance(answer, Exact) else self.gauge.radius(answer)


class Oracle(Protocol):
    @property
    def dim(self) -> int: ...

    @property
    def outputs(self) -> int | None:
        """The length of an answer, or None for one number. Vectors are asked for as arrays."""

    @property
    def answers(self) -> Answers: ...

    @property
    def queries(self) -> int:
        """How many queries this run has made, check queries aside."""

    def ask(self, X: Tokens) -> Answer:
        """One query. The last token attends to all of them."""

    def check(self, X: Tokens) -> Answer:
        """A query that can only confirm or reject a result, and is counted apart."""

    def prepare(self, queries: Iterable[Tokens]) -> None:
        """Say what `ask` will get next. Only an oracle that answers batches looks at them."""

    def ask_arrays(self, queries: "Iterable[Array]", check: bool = False) -> "Array":
        """A row of outputs for each N x d array of float64.

        The rows hold float64 if the answers have a token type, and else hold `Answer`s.
        """

    def expect(self, queries: int | None) -> None:
        """Say how many queries the whole run should take, for the progress bar."""


@runtime_checkable
class OwnedOracle(Protocol):
    """An oracle as `symattn.oracle` and `symattn.black_box` return it."""

    dim: int
    outputs: int | None
    answers: Answers
    target: "Model | None"
    check_queries: int

    def sealed(self, progress: Progress | None = None) -> Oracle: ...

    def recording(self, path: str | Path, resume: bool = False) -> AbstractContextManager[Any]: ...


def require_oracle(oracle: Any) -> None:
    if not isinstance(oracle, OwnedOracle):
        raise InputError(
            f"expected an oracle, found a {type(oracle).__name__}; "
            "make one with symattn.oracle or symattn.black_box"
        )
