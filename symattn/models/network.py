"""A ReLU network with one hidden layer, in the one form that its function has."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from symattn.numbers.matrices import Vector, combined, dot, leading_entry
from symattn.numbers.rationals import ONE, ZERO


class Network(NamedTuple):
    """g(x) = linear.x + the sum of c |n.x| over the kinks n: c. Each n's first nonzero is 1."""

    linear: Vector
    kinks: dict[Vector, fmpq]

    def at(self, x: Vector) -> fmpq:
        return sum((c * abs(dot(n, x)) for n, c in self.kinks.items()), dot(self.linear, x))

    def gradient(self, x: Vector) -> Vector:
        gradient = self.linear
        for n, c in self.kinks.items():
            gradient = combined(gradient, n, c if dot(n, x) > 0 else -c)
        return gradient

    def plus(self, linear: Vector, kinks: Iterable[tuple[Vector, fmpq]]) -> "Network":
        """This network plus linear.x and each c |n.x|."""
        total = dict(self.kinks)
        for n, c in kinks:
            if leading := leading_entry((n,)):
                direction = tuple(entry / leading for entry in n)
                total[direction] = total.get(direction, ZERO) + c * abs(leading)
        return Network(combined(self.linear, linear, ONE), {n: c for n, c in total.items() if c})

    def minus(self, other: "Network") -> "Network":
        negated = ((n, -c) for n, c in other.kinks.items())
        return self.plus(tuple(-entry for entry in other.linear), negated)
