"""A part of a formula, as plain text with its sizes, and the arithmetic that joins such parts."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tokens import MAX_LENGTH

SUM, PRODUCT, POWER, ATOM = range(4)
Shape = tuple[str, ...]
Linear = dict[str, int]  # integer multiples of integer variables; "" is the constant's key
_KINDS = ("a real number", "a vector", "a matrix")


@dataclass(slots=True)
class Value:
    text: str
    binding: int = ATOM
    shape: Shape = ()
    linear: Linear | None = None
    is_row: bool = False  # a transposed vector
    is_shifted: bool = False  # a bare index, which is 1 more in LaTeX than in the text
    is_nonnegative: bool = False  # by its form
    is_matrix_row: bool = False  # as in Q_i, which some papers lay flat and others stand up

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def kind(self) -> str:
        return "a row vector" if self.is_row else _KINDS[self.rank]

    @property
    def constant(self) -> int | None:
        is_constant = self.linear is not None and set(self.linear) <= {""}
        return (self.linear or {}).get("", 0) if is_constant else None

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def require_short(text: str, at: Token) -> None:
    """Some parts are written out twice, so nesting them could double the text at each level."""
    if len(text) > MAX_LENGTH:
        raise TexError(f"written out, this has more than {MAX_LENGTH:,} characters", at)


def combined(*parts: tuple[int, Linear]) -> Linear:
    total: Counter[str] = Counter()
    for factor, linear in parts:
        total.update({name: factor * count for name, count in linear.items()})
    return {name: count for name, count in total.items() if count}


def of_linear(linear: Linear, offset: int = 0) -> Value:
    linear = combined((1, linear), (offset, {"": 1}))
    text = ""
    for name, count in sorted(linear.items(), key=lambda item: (not item[0], item[1] < 0)):
        size = abs(count)
        part = f"{size}*{name}" if name and size != 1 else name or str(size)
        text += f" {'-' if count < 0 else '+'} {part}"
    text = re.sub(r"^ \+ |(?<=^ -) ", "", text).strip() or "0"
    return Value(text, SUM if set(text) & set("-+*") else ATOM, linear=linear)


def call(name: str, *arguments: Value | str, shape: Shape = (), nonnegative: bool = False) -> Value:
    texts = (argument if isinstance(argument, str) else argument.text for argument in arguments)
    return Value(f"{name}({', '.join(texts)})", shape=shape, is_nonnegative=nonnegative)


def entrywise(name: str, value: Value, *others: Value | str) -> Value:
    result = call(name, value, *others, shape=value.shape, nonnegative=name in ("exp", "sqrt"))
    return replace(result, is_row=value.is_row, is_matrix_row=value.is_matrix_row)


def negated(value: Value) -> Value:
    linear = None if value.linear is None else combined((-1, value.linear))
    text = "-" + value.within(PRODUCT)
    return replace(value, text=text, binding=PRODUCT, linear=linear, is_nonnegative=False)


def transposed(value: Value, at: Token) -> Value:
    if value.rank == 0:
        raise TexError(f"{value.text} is a real number here; declare it a vector or a matrix", at)
    if value.rank == 1:
        return replace(value, is_row=not value.is_row)
    return Value(f"{value.within(ATOM)}.T", ATOM, value.shape[::-1])


class Sizes:
    """Matches sizes. That of I or a vector of ones is open until it meets another."""

    def __init__(self) -> None:
        self._open: dict[str, Token] = {}
        self._found: dict[str, str] = {}
        self.only: str | None = None  # the size of all declared arrays, if they have but one
        self.hint_of_rows: Token | None = None  # a product that suggests that vectors are rows

    def open(self, at: Token) -> str:
        size = f"\0{len(self._open)}\0"
        self._open[size] = at
        return size

    def resolved(self, size: str) -> str:
        while size in self._found:
            size = self._found[size]
        return size

    def match(self, left: Iterable[str], right: Iterable[str], at: Token) -> None:
        for a, b in zip(left, right, strict=True):
            a, b = self.resolved(a), self.resolved(b)
            if a != b and not {a, b} & self._open.keys():
                raise TexError(f"the sizes {a} and {b} differ", at)
            if a != b:
                self._found.update({a: b} if a in self._open else {b: a})

    def filled(self, text: str) -> str:
        def fill(found: re.Match[str]) -> str:
            size = self.resolved(found[0])
            if (at := self._open.get(size)) and at.text == "e" and self.only:
                return self.only
            if at:
                raise TexError(f"nothing gives {at.text} a size; write it as a subscript", at)
            return size

        return re.sub("\0[0-9]+\0", fill, text)

    def common(self, left: Value, right: Value, verb: str, at: Token) -> Value:
        """The one that gives their shape, where two values meet entry by entry."""
        larger, smaller = (left, right) if left.rank >= right.rank else (right, left)
        if smaller.rank == 0 and larger.rank == 2 and smaller.constant != 0:
            raise two_ways(
                "a real number c beside a matrix", "c I", r"c \mathbf{1} \mathbf{1}^\top", at
            )
        if smaller.rank and left.kind != right.kind:
            raise TexError(f"cannot {verb} {left.kind} and {right.kind}", at)
        if smaller.rank:
            self.match(left.shape, right.shape, at)
        return larger

    def add(self, left: Value, sign: Token, right: Value) -> Value:
        shaped, linear = self.common(left, right, "add", sign), None
        if left.linear is not None and right.linear is not None:
            linear = combined((1, left.linear), (1 if sign.text == "+" else -1, right.linear))
            if left.is_shifted or right.is_shifted:
                result = of_linear(linear)
                return replace(result, is_shifted="" in linear)
        text = f"{left.text} {sign.text} {right.within(PRODUCT)}"
        nonnegative = sign.text == "+" and left.is_nonnegative and right.is_nonnegative
        return replace(
            shaped,
            text=text,
            binding=SUM,
            linear=linear,
            is_nonnegative=nonnegative,
            is_shifted=False,
        )

    def spread(self, left: Value, sign: str, right: Value, at: Token) -> Value:
        """A product or a quotient, entry by entry."""
        shaped = left if left.rank >= right.rank else right
        if left.rank and right.rank:
            self.common(left, right, "multiply", at)
        linear = None
        for number, other in ((left, right), (right, left)):
            if sign == "*" and number.constant is not None and other.linear is not None:
                linear = combined((number.constant, other.linear))
        return replace(
            shaped,
            text=f"{left.within(PRODUCT)}{sign}{right.within(POWER)}",
            binding=PRODUCT,
            linear=linear,
            is_shifted=False,
            is_nonnegative=left.is_nonnegative and right.is_nonnegative,
        )

    def divide(self, left: Value, right: Value, at: Token) -> Value:
        if right.rank == 2 or (right.rank and left.rank == 2):
            raise TexError(rf"cannot divide by {right.kind}; entry by entry, write \oslash", at)
        return self.spread(left, "/", right, at)

    def multiply(self, left: Value, right: Value, at: Token) -> Value:
        """Side by side."""
        if not (left.rank and right.rank):
            return self.spread(left, "*", right, at)
        is_column = left.rank == 1 and not left.is_row
        if is_column and right.is_row:
            if left.is_matrix_row and right.is_matrix_row:
                self.hint_of_rows = at
            return call("outer", left, right, shape=left.shape + right.shape)
        if right.rank == 1 and left.kind == right.kind:
            raise two_ways("a product of two vectors", r"x^\top y", r"x \odot y", at)
        if is_column or right.is_row:
            self.hint_of_rows = at
            cause = f"cannot multiply {left.kind} by {right.kind}"
            raise TexError(f"{cause}; a formula takes all vectors as columns, or all as rows", at)
        return self.contract(left, right, at)

    def contract(self, left: Value, right: Value, at: Token) -> Value:
        self.match(left.shape[-1:], right.shape[:1], at)
        shape = left.shape[:-1] + right.shape[1:]
        text = f"{left.within(PRODUCT)} @ {right.within(POWER)}"
        return Value(text, PRODUCT, shape, is_row=left.is_row and bool(shape))

    def inner(self, left: Value, right: Value, at: Token) -> Value:
        if not left.rank or left.rank != right.rank:
            cause = f"{left.kind} and {right.kind} have no inner product"
            raise TexError(f"{cause}; declare both as vectors", at)
        if left.rank == 2:
            return call("sum", self.spread(left, "*", right, at))
        return self.contract(left, right, at)


def power(base: Value, exponent: Value, at: Token) -> Value:
    if exponent.rank or base.rank == 1:
        if exponent.rank == 2:
            raise two_ways("a matrix as an exponent", r"\exp^\circ(A)", "its entries", at)
        if base.rank == 1:
            raise two_ways("a power of a vector", r"x^{\odot 2} by entries", r"\|x\|^2", at)
    if base.rank == 2 and (exponent.constant or 0) < 1:
        raise TexError("only positive whole powers of a matrix are read; it has no inverse", at)
    return raised(base, exponent)


def raised(base: Value, exponent: Value) -> Value:
    is_even = exponent.constant is not None and exponent.constant % 2 == 0
    text = f"{base.within(ATOM)}**{exponent.within(ATOM)}"
    shaped, nonnegative = base if base.rank else exponent, is_even or base.is_nonnegative
    return Value(text, POWER, shaped.shape, is_row=shaped.is_row, is_nonnegative=nonnegative)
