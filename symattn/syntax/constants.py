"""Rational constants in claims, and the limits that keep them from filling the memory."""

from functools import reduce
from operator import add, mul

from flint import fmpq, fmpz

from symattn.kernel.errors import TermError
from symattn.kernel.terms import Term, make, num, rebuilt

MAX_DIGITS = 100_000
MAX_EXPONENT = 10_000
_MAX_BITS = MAX_DIGITS * 10 // 3


class Constants:
    """Works out one claim's rational constants, within one budget for all of them."""

    def __init__(self) -> None:
        self._bits_left = 6 * _MAX_BITS
        self._values: dict[Term, fmpq | None] = {}

    def _spend(self, bits: fmpz | int) -> None:
        if bits > _MAX_BITS:
            raise TermError(f"this number has more than {MAX_DIGITS:,} digits")
        self._bits_left -= int(bits)
        if self._bits_left < 0:
            raise TermError(f"a claim's numbers may have {6 * MAX_DIGITS:,} digits in all")

    def decimal(self, text: str) -> Term:
        """The exact value of a literal such as 12, 0.1 or 1e-9."""
        digits, _, exponent = text.lower().partition("e")
        whole, _, fraction = digits.partition(".")
        shift = int(exponent or 0) if len(exponent) <= 8 else 10**8
        self._spend((len(digits) + abs(shift) - 1) * 10 // 3)
        return num(fmpz(whole + fraction) * fmpq(10) ** (shift - len(fraction)))

    def value(self, term: Term) -> fmpq | None:
        """The value of a term made of numbers, + * and integer powers, if it is defined."""
        if term not in self._values:
            self._values[term] = self._value(term)
        return self._values[term]

    def _value(self, term: Term) -> fmpq | None:
        if term.free or term.op not in ("num", "add", "mul", "pow"):
            return None
        values = [value for arg in term.args if (value := self.value(arg)) is not None]
        if len(values) < len(term.args):
            return None
        if term.op == "num":
            return term.number
        if term.op != "pow":
            self._spend(sum(value.height_bits() for value in values) // 2)
            return reduce(add if term.op == "add" else mul, values)
        base, exponent = values[0], term.number
        self._spend(((max(1, base.height_bits()) - 1) * abs(exponent)).floor())
        if exponent.q != 1 or (base == 0 and exponent < 0):
            return None
        if base.height_bits() <= 1 and exponent != 0:  # 0, 1 or -1, to any power at all
            return base if exponent.p % 2 else abs(base)
        return base ** int(exponent.p)

    def power(self, base: Term, exponent: Term) -> Term:
        """base**exponent, entry by entry, with a rational exponent worked out."""
        value = self.value(exponent)
        if value is None:
            return make("power", base, exponent)
        if self.value(base**value) is None and abs(value) > MAX_EXPONENT:
            raise TermError(f"an exponent may be at most {MAX_EXPONENT:,} in size")
        return base**value

    def with_value(self, term: Term, name: Term, value: Term) -> Term:
        """The term as it would have been read with the value written in place of the name."""
        if name not in term.free or term is name:
            return value if term is name else term
        args = tuple(self.with_value(arg, name, value) for arg in term.args)
        return self.power(*args) if term.op == "power" else rebuilt(term, args)
