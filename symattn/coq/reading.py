"""How each operator reads in the textbook's words, and by which lemma.

The kernel unfolds notation. Here a named function is recognised again by its unfolding.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from flint import fmpq

from symattn.coq.files import Code, File, Part, Unsupported, is_root, node
from symattn.kernel.notation import larger, smaller
from symattn.kernel.operators import HALF
from symattn.kernel.terms import (
    OPERATORS,
    Term,
    num,
    remembered,
)

# How tightly a text binds, in the order of Coq's notations.
ATOM, CALL, POWER, NEGATION, PRODUCT, SUM, RELATION, AND, OR, BINDER = range(10)
MAX_TEXT, MAX_EXPONENT = 200_000, 5000
_FUNCTIONS = {"abs": "Rabs", "log": "ln"}
_ARGUMENTS = {  # where each named function's unfolding holds its argument
    "sigmoid": (1, 0, 0, 0, 1),
    "logit": (0, 0),
    "softplus": (0, 0, 0),
    "sinh": (0, 0, 0),
    "cosh": (0, 0, 0),
    "tanh": (0, 0, 0),
    "relu": (0, 0),
    "gelu": (0, 0),
    "tan": (0, 0),
    "acos": (1, 1, 0),
    "ceil": (1, 0, 1),
}


@dataclass(frozen=True)
class Text:
    text: str
    level: int = ATOM

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def call(name: str, *args: Text) -> Text:
    return Text(" ".join([name, *(arg.within(ATOM) for arg in args)]), CALL if args else ATOM)


def infix(left: Text, sign: str, right: Text, level: int) -> Text:
    to_the_right = level >= AND
    sides = left.within(level - to_the_right), right.within(level - (not to_the_right))
    if len(sides[0]) + len(sides[1]) > MAX_TEXT:
        raise Unsupported("its statement is too long when it is written out")
    return Text(f"{sides[0]} {sign} {sides[1]}", level)


@dataclass(frozen=True)
class Reading:
    """`lemma` gives the term's value from the operands'. Its other arguments come after theirs."""

    lemma: str
    operands: tuple[Term, ...] = ()
    shown: Callable[..., Text] = Text
    others: tuple[Part, ...] = ()
    subtracts: bool = False


def _at(term: Term, *path: int) -> Term | None:
    for n in path:
        if n >= len(term.args):
            return None
        term = term.args[n]
    return None if term.loose or term.shape else term


def subtracted(term: Term) -> tuple[Term, Term] | None:
    """(a, b), if the term is the kernel's a - b."""
    if term.op != "add":
        return None
    a, last = node(term).args
    if last.op == "num":
        return a, -last
    b = _at(last, 1)
    return (a, b) if b and -b is last else None


def sides(test: Term) -> tuple[Term, Term]:
    """What a sign of this term compares."""
    return subtracted(test) or (test, num(0))


def _named(term: Term) -> Iterator[Reading]:
    for name, path in _ARGUMENTS.items():
        unfold = OPERATORS[name].unfold
        if unfold and (x := _at(term, *path)) and x.op != "num" and unfold(x) is term:
            yield Reading(f"{name}_is", (x,), lambda x, name=name: call(name, x))
    x, y = _at(term, 0, 0, 0), _at(term, 0, 0, 1)
    for name, unfolding in (("Rmax", larger), ("Rmin", smaller)) if x and y else ():
        if x and y and term.op == "mul" and unfolding(x, y) is term:
            yield Reading(f"{name}_is", (x, y), lambda x, y, name=name: call(name, x, y), (), True)


def _number(value: fmpq) -> Reading:
    shown = Text(str(value), PRODUCT if value.q != 1 else NEGATION if value < 0 else ATOM)
    if value.q == 1:
        return Reading("integer_is", (), lambda: shown, (f"({value})",))
    return Reading("fraction_is", (), lambda: shown, (f"({value.p})", str(value.q)))


def _negated(x: Text) -> Text:
    return Text(f"- {x.within(POWER)}", NEGATION)


@remembered
def named_reading(term: Term) -> Reading:
    return next(_named(term), None) or basic_reading(term)


@remembered
def basic_reading(term: Term) -> Reading:
    shape = node(term)
    args = shape.args
    match shape.head:
        case "Num":
            return _number(term.number)
        case "Pi":
            return Reading("Pi_is", (), lambda: Text("PI"))
        case "Add" if (pair := subtracted(term)) and not (
            args[1].op == "num" and args[1].number >= 0
        ):
            return Reading("Sub_is", pair, lambda x, y: infix(x, "-", y, SUM), (), True)
        case "Add":
            return Reading("Add_is", args, lambda x, y: infix(x, "+", y, SUM))
        case "Mul" if args[0] is num(-1):
            return Reading("Neg_is", args[1:], _negated)
        case "Mul" if args[1].op == "pow" and args[1].number == -1:
            return Reading(
                "Div_is", (args[0], *args[1].args), lambda x, y: infix(x, "/", y, PRODUCT)
            )
        case "Mul":
            return Reading("Mul_is", args, lambda x, y: infix(x, "*", y, PRODUCT))
        case "Inv":
            return Reading("Inv_is", args, lambda x: Text(f"/ {x.within(CALL)}", NEGATION))
        case "Pow" if (k := abs(term.number)) <= MAX_EXPONENT:
            return Reading(
                "Pow_is", args, lambda x: Text(f"{x.within(CALL)} ^ {k}", POWER), shape.after
            )
        case "Power" if is_root(term) and term.number == HALF:
            return Reading("sqrt_is", args[:1], lambda x: call("sqrt", x))
        case "Power":
            return Reading("Power_is", args, lambda x, y: call("power", x, y))
        case "Given":
            return Reading("Given_is", args[:1], lambda x: x, args[1:])
        case "App" | "Log" | "Asin":
            name = _FUNCTIONS.get(term.op, term.op)
            return Reading(f"{shape.head}_is", args, lambda x: call(name, x), shape.before)
    raise Unsupported(f"an exponent is above {MAX_EXPONENT}")


def applied(
    file: File, reading: Reading, proof: Callable[[Term], Code], minus: Callable[[Term, Term], Code]
) -> Code:
    last = [minus(*reading.operands)] if reading.subtracts else []
    return file.by(reading.lemma, *map(proof, reading.operands), *reading.others, *last)
