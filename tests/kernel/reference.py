"""An evaluator that shares no arithmetic with the kernel, and random real terms to compare them on.

Values are Fractions while they can be, so that a zero divisor, a kink or a jump is met exactly,
and mpmath numbers after that.
"""

import math
import operator
from fractions import Fraction
from functools import reduce

import mpmath
from flint import fmpq

from symattn.kernel.claims import compare
from symattn.kernel.errors import Unable
from symattn.kernel.operators import COMPARISONS, PI
from symattn.kernel.terms import INTEGER, build, make, num, variable

mp = mpmath.mp.clone()
mp.dps = 100
TINY = mp.mpf(10) ** -50


class Undefined(Exception):
    """The term has no value at the point."""


class Unclear(Exception):
    """Rounding hides a sign, or a value is too large to compare."""


SKIPPED = (Unable, Undefined, Unclear)


def fraction(value):
    return Fraction(int(value.p), int(value.q))


def inexact(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def sign(x):
    if not isinstance(x, Fraction) and abs(x) < TINY:
        raise Unclear
    return (x > 0) - (x < 0)


def close(x, y):
    x, y = inexact(x), inexact(y)
    return abs(x - y) <= TINY * (1 + abs(x))


def _mixed(operation):
    def apply(x, y):
        exact = isinstance(x, Fraction) and isinstance(y, Fraction)
        return operation(x, y) if exact else operation(inexact(x), inexact(y))

    return apply


_add, _times, minus = _mixed(operator.add), _mixed(operator.mul), _mixed(operator.sub)


def _smooth(function, at_zero=None):
    def apply(x):
        if abs(x) > 40:
            raise Unclear
        exact = isinstance(x, Fraction) and x == 0 and at_zero is not None
        return Fraction(at_zero) if exact else function(inexact(x))

    return apply


def _log(x):
    if sign(x) <= 0:
        raise Undefined
    return Fraction(0) if isinstance(x, Fraction) and x == 1 else mp.log(inexact(x))


def _power(x, y):
    if (not isinstance(y, Fraction) and close(y, mp.nint(y))) or abs(y) > 40:
        raise Unclear
    whole = isinstance(y, Fraction) and y.denominator == 1
    if whole and y >= 0:
        return x ** int(y)
    if (sign(x) == 0 and y < 0) or (sign(x) < 0 and not whole):
        raise Undefined
    return x ** int(y) if whole else x if x in (0, 1) else inexact(x) ** inexact(y)


def _over(x, y):
    return _times(x, _power(y, Fraction(-1)))


def _arc(function):
    def apply(x):
        if sign(minus(Fraction(1), abs(x))) < 0:
            raise Undefined
        return function(inexact(x))

    return apply


def _floor(x):
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    if close(x, mp.nint(x)):
        raise Unclear
    return Fraction(int(mp.floor(x)))


_sin, _cos = _smooth(mp.sin, 0), _smooth(mp.cos, 1)
_OPERATIONS = {
    "pi": lambda: +mp.pi,
    "add": lambda *xs: reduce(_add, xs),
    "mul": lambda *xs: reduce(_times, xs),
    "given": lambda x, *others: x,
    "exp": _smooth(mp.exp, 1),
    "log": _log,
    "power": _power,
    "abs": abs,
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _over(_sin(x), _cos(x)),
    "asin": _arc(mp.asin),
    "acos": _arc(mp.acos),
    "atan": _smooth(mp.atan, 0),
    "erf": _smooth(mp.erf, 0),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "sign": lambda x: Fraction(sign(x)),
    "log2": lambda x: inexact(_log(x)) / mp.log(2),
    "log10": lambda x: inexact(_log(x)) / mp.log(10),
    "gelu": _smooth(lambda x: x * mp.ncdf(x)),
    "silu": _smooth(lambda x: x * mp.sigmoid(x)),
    "relu": lambda x: x if x > 0 else Fraction(0),
    "sigmoid": _smooth(mp.sigmoid),
    "tanh": _smooth(mp.tanh),
    "sinh": _smooth(mp.sinh),
    "cosh": _smooth(mp.cosh),
    "softplus": _smooth(lambda x: mp.log1p(mp.exp(x))),
    "logit": lambda p: minus(_log(p), _log(minus(Fraction(1), p))),
    "min": lambda *xs: min(xs, key=inexact),
    "max": lambda *xs: max(xs, key=inexact),
    "clip": lambda x, low, high: min(max(x, low, key=inexact), high, key=inexact),
}


def value(term, point):
    """The term's value, where the point maps variables to values."""
    known = dict(point)

    def visit(part):
        if part not in known:
            known[part] = compute(part)
        return known[part]

    def compute(part):
        match part.op, part.args:
            case "num", _:
                return fraction(part.number)
            case "pow", (x,):
                return _power(visit(x), fraction(part.number))
            case "if", (test, then, otherwise):
                return visit(then if sign(visit(test)) in part.signs else otherwise)
            case "where", (test, then, otherwise):
                holds = sign(minus(*map(visit, test.args))) in COMPARISONS[test.name]
                return visit(then if holds else otherwise)
        return _OPERATIONS[part.op](*map(visit, part.args))

    return visit(term)


REALS = [variable(name) for name in "xy"]
WHOLE = variable("k", INTEGER)
_NUMBERS = [fmpq(n) for n in (-2, -1, -1, 0, 1, 1, 2, 3)] + [fmpq(1, 2), fmpq(-3, 2), fmpq(4, 9)]
_EXPONENTS = [fmpq(n) for n in (-2, -1, -1, 0, 2, 2, 3)]
_EXPONENTS += [fmpq(1, 2), fmpq(1, 2), fmpq(-1, 2), fmpq(3, 2), fmpq(1, 3), fmpq(-2, 3)]
_ARITHMETIC = ("add", "add", "mul", "mul", "pow")
SMOOTH = (*_ARITHMETIC, "pow", "exp", "log", "abs")
NAMED = (*SMOOTH * 3, "sigmoid", "logit", "tanh", "sinh", "cosh", "softplus", "relu", "power")
NAMED += ("min", "max", "clip", "gelu", "silu", "erf", "log2", "log10")
CIRCULAR = (*_ARITHMETIC * 2, "sin", "sin", "cos", "cos", "tan", "asin", "acos", "atan", "pi")
JUMPING = (*SMOOTH, "floor", "floor", "ceil", "sign", "where", "where", "power", "whole", "whole")
EVERY = (*NAMED, *CIRCULAR, *JUMPING)
_ARITIES = {"clip": 3, "where": 3, **dict.fromkeys(("add", "mul", "power", "min", "max"), 2)}


def real_term(random, depth, operators=SMOOTH):
    if depth == 0 or random.random() < 0.1:
        if random.random() < 0.2 and ("pi" in operators or "whole" in operators):
            return random.choice([x for op, x in (("pi", PI), ("whole", WHOLE)) if op in operators])
        return random.choice(REALS) if random.random() < 0.7 else num(random.choice(_NUMBERS))
    op = random.choice(operators)
    args = tuple(real_term(random, depth - 1, operators) for _ in range(_ARITIES.get(op, 1)))
    match op:
        case "pi":
            return PI * random.choice([args[0], WHOLE, num(fmpq(random.randint(-12, 12), 12))])
        case "whole":
            return make("power", args[0], WHOLE)
        case "where":
            test = compare(args[0], random.choice(list(COMPARISONS)), real_term(random, 0))
            return make(op, test, *args[1:])
    return build(op, args, random.choice(_EXPONENTS) if op == "pow" else None)


def random_point(random):
    """Small values, so that terms often vanish."""
    reals = {x: fraction(random.choice(_NUMBERS)) for x in REALS}
    return {**reals, WHOLE: Fraction(random.randint(-3, 3))}


def kernel_point(point):
    return {x: num(fmpq(entry.numerator, entry.denominator)) for x, entry in point.items()}


def value_or_none(term, point):
    try:
        return value(term, point)
    except Undefined:
        return None


def is_true(fact, point):
    found = value_or_none(fact.term, point)
    return found is not None and sign(found) in fact.signs
