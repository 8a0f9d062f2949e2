"""Exact values to and from SymPy and mpmath. SymPy only carries them: it decides nothing."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add, mul
from typing import Any

import mpmath
import sympy
from flint import fmpq

from symattn.errors import InputError
from symattn.numbers.exact import DomainError, Exact, OutsideField
from symattn.numbers.notation import sigmoid_form
from symattn.numbers.rationals import shorten
from symattn.numbers.sums import Sum

_LARGEST_POWER = 1024


class sigmoid(sympy.Function):  # type: ignore[misc]
    """1/(1 + exp(-t)). `rewrite(exp)` spells it out."""

    nargs = 1

    @classmethod
    def eval(cls, t: Any) -> Any:
        return sympy.S.Half if t is sympy.S.Zero else None

    def fdiff(self, argindex: int = 1) -> Any:
        return self * (1 - self)

    def _eval_rewrite_as_exp(self, t: Any, **hints: Any) -> Any:
        return 1 / (1 + sympy.exp(-t))

    def _eval_evalf(self, precision: int) -> Any:
        return self.rewrite(sympy.exp)._eval_evalf(precision)

    def _eval_is_extended_positive(self) -> bool | None:
        return True if self.args[0].is_real else None

    _eval_is_real = _eval_is_extended_positive

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\sigma{power}\left({printer._print(self.args[0])}\right)"


def _sympy_rational(number: fmpq) -> Any:
    return sympy.Rational(int(number.p), int(number.q))


def sympy_matrix(rows: Iterable[Iterable[fmpq]]) -> Any:
    return sympy.ImmutableMatrix([[_sympy_rational(entry) for entry in row] for row in rows])


def mpmath_number(dyadic: fmpq) -> Any:
    """A rational whose denominator is a power of two, with every bit kept."""
    parts = mpmath.libmp.from_man_exp(int(dyadic.p), 1 - dyadic.q.bit_length())
    return mpmath.mp.make_mpf(parts)


def to_sympy(value: Exact) -> Any:
    def exponentials(terms: Sum) -> Any:
        return sympy.Add(*(_sympy_rational(c) * sympy.exp(_sympy_rational(q)) for q, c in terms))

    form = sigmoid_form(value.quotients)
    return sympy.Add(
        _sympy_rational(form.constant),
        *(_sympy_rational(c) * sigmoid(_sympy_rational(t)) for t, c in form.sigmoids),
        *(exponentials(top) / exponentials(bottom) for top, bottom in form.quotients),
    )


_FUNCTIONS: dict[str, Callable[..., Exact]] = {
    "Add": lambda *terms: reduce(add, terms),
    "Mul": lambda *factors: reduce(mul, factors),
    "Exp1": lambda: Exact.exp(1),
    "exp": Exact.exp,
    "sigmoid": Exact.sigmoid,
    "log": lambda x: Exact.of(x.log()),
    "tanh": lambda x: 2 * Exact.sigmoid(2 * x) - 1,
    "sinh": lambda x: (Exact.exp(x) - Exact.exp(-x)) / 2,
    "cosh": lambda x: (Exact.exp(x) + Exact.exp(-x)) / 2,
    "Abs": abs,
    "Max": lambda *values: max(values),
    "Min": lambda *values: min(values),
}


def from_sympy(expression: Any) -> Exact:
    """The value of an expression made of rationals, exponentials and field operations."""
    try:
        return _convert(expression)
    except (ZeroDivisionError, DomainError, OutsideField) as error:
        raise InputError(f"{shorten(str(expression))} has no exact value: {error}") from None


def _convert(node: Any) -> Exact:
    if not isinstance(node, sympy.Basic) or node.is_Rational:
        return Exact.of(node)
    if node.is_Float:
        raise InputError(f"{node} is a floating-point number, so it is not exact; use a Rational")
    if node.is_Pow and node.exp.is_Rational:
        base = _convert(node.base)
        if node.exp.is_Integer and abs(node.exp) <= _LARGEST_POWER:
            return base ** int(node.exp)
        return Exact.exp(Exact.of(node.exp) * base.log())
    if function := _FUNCTIONS.get(type(node).__name__):
        return function(*map(_convert, node.args))
    raise InputError(
        f"{shorten(str(node))} is not made of rationals and exponentials of rationals alone"
    )
