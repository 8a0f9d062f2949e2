"""What a learner may be told about the target, besides the oracle's answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from flint import fmpq

from symattn.errors import InputError
from symattn.models.io.storage import to_subspaces
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import Matrix
from symattn.numbers.rationals import (
    positive_rational,
    power_of_two,
    shorten,
    to_rational,
    whole_number,
)

Promised = TypeVar("Promised")


@dataclass(frozen=True)
class Promises:
    rank: int | None = None  # at least the rank of W
    heads: int | None = None  # at least the number of heads
    hidden: int | None = None  # at least the number of hidden units
    subspaces: tuple[Matrix, ...] | None = None  # a basis for each head, with vectors as rows
    norm_bound: fmpq | None = None  # at least the Frobenius norm of each W
    margin: fmpq | None = None  # at most each nonzero |v_i|
    epsilon: fmpq | None = None  # the accuracy wanted, for both W and v
    max_denominator: int | None = None  # at least the denominator of each entry
    seed: int = 0  # of all the learner's random choices

    @staticmethod
    def read(dim: int, **given: Any) -> "Promises":
        """Promises from users' values, in which None means that there is none."""
        values: dict[str, Any] = {}
        for name, value in given.items():
            if value is None:
                continue
            if name == "subspaces":
                values[name] = _subspaces(value, dim)
            elif name in _WHOLE_NUMBERS:
                values[name] = whole_number(value, flag(name), *_WHOLE_NUMBERS[name])
            else:
                values[name] = positive_rational(value, flag(name))
        return Promises(**values)

    def as_flags(self, names: Iterable[str]) -> list[str]:
        """Those of the named promises that were made."""
        made = ((name, getattr(self, name)) for name in names)
        return [as_flag(name, value) for name, value in made if value is not None]


_WHOLE_NUMBERS: dict[str, tuple[int, int | None]] = {
    "rank": (0, MAX_DIM),
    "heads": (1, MAX_DIM),
    "hidden": (0, MAX_DIM),
    "max_denominator": (1, None),
    "seed": (0, None),
}


def _subspaces(source: Any, dim: int) -> tuple[Matrix, ...]:
    bases = to_subspaces(source)
    for index, basis in enumerate(bases):
        if len(basis[0]) != dim:
            raise InputError(
                f"subspaces[{index}]: its vectors have length {len(basis[0])}, but d is {dim}"
            )
    return bases


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def as_flag(name: str, value: Any) -> str:
    """A promise as it could be typed, unless it is very long."""
    if name == "subspaces":
        return f"{flag(name)} of dimensions {' '.join(str(len(basis)) for basis in value)}"
    number = to_rational(value)
    exponent = number.p.bit_length() - number.q.bit_length()
    if abs(exponent) > 20 and number == power_of_two(exponent):
        return f"{flag(name)} 2^{exponent}"
    return f"{flag(name)} {shorten(str(number))}"


def required(value: Promised | None, name: str) -> Promised:
    """A promise that the learner cannot do without: `required(promises.rank, "rank")`."""
    if value is None:
        raise InputError(f"this method needs {flag(name)}, and has no target to work it out from")
    return value
