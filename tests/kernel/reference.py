"""An evaluator that shares no arithmetic with the kernel, and random terms to compare them on.

Values are Fractions while they can be, so that a zero divisor or a kink is met exactly, and
mpmath numbers after that. Vectors, matrices and sequences are NumPy arrays of such values.
"""

import operator
from fractions import Fraction
from functools import reduce

import mpmath
import numpy as np
from flint import fmpq

from symattn.kernel.terms import (
    MATRIX,
    REAL,
    SEQUENCE,
    VECTOR,
    RuleError,
    build,
    make,
    num,
    variable,
)

mp = mpmath.mp.clone()
mp.dps = 100
TINY = mp.mpf(10) ** -50


class Undefined(Exception):
    """The term has no value at the point."""


class Unclear(Exception):
    """Rounding hides a sign, or a value is too large to compare."""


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


def _exp(x):
    if abs(x) > 40:
        raise Unclear
    return mp.exp(inexact(x)) if x else Fraction(1)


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


def _mixed(operation):
    def apply(x, y):
        exact = isinstance(x, Fraction) and isinstance(y, Fraction)
        return operation(x, y) if exact else operation(inexact(x), inexact(y))

    return np.frompyfunc(apply, 2, 1)


_add, _times = _mixed(operator.add), _mixed(operator.mul)


def minus(x, y):
    return _add(x, _times(y, Fraction(-1)))


def _sum(values):
    return reduce(_add, values)


def _over(x, y):
    return _times(x, _power(y, Fraction(-1)))


def _matmul(left, right):
    if left.ndim == 2:
        return np.array([_matmul(row, right) for row in left], dtype=object)
    return _sum(map(_times, left, right))


def _frobenius(left, right):
    return _matmul(left.ravel(), right.ravel())


def _attn(W, v, X):
    weights = [_exp(_matmul(_matmul(x, W), X[-1])) for x in X]
    return _over(_sum(map(_times, weights, _matmul(X, v))), _sum(weights))


def _smooth(function):
    return lambda x: function(inexact(x)) if abs(x) <= 40 else _exp(x)


_OPERATIONS = {
    "add": lambda *xs: _sum(xs),
    "mul": lambda *xs: reduce(_times, xs),
    "exp": _exp,
    "log": _log,
    "power": _power,
    "abs": abs,
    "relu": np.frompyfunc(lambda x: x if x > 0 else Fraction(0), 1, 1),
    "sigmoid": _smooth(mp.sigmoid),
    "tanh": _smooth(mp.tanh),
    "sinh": _smooth(mp.sinh),
    "cosh": _smooth(mp.cosh),
    "softplus": _smooth(lambda x: mp.log1p(mp.exp(x))),
    "logit": lambda p: minus(_log(p), _log(minus(Fraction(1), p))),
    "min": lambda *xs: min(xs, key=inexact),
    "max": lambda *xs: max(xs, key=inexact),
    "clip": lambda x, low, high: min(max(x, low, key=inexact), high, key=inexact),
    "logsumexp": lambda *xs: _log(_sum(map(_exp, xs))),
    "matmul": _matmul,
    "frobenius": _frobenius,
    "norm": lambda x: _power(_frobenius(x, x), Fraction(1, 2)),
    "transpose": np.transpose,
    "last": lambda X: X[-1],
    "list": lambda *rows: np.array(rows, dtype=object),
    "attn": _attn,
}


def value(term, point):
    """The term's value. The point maps variables to values, and `token(X)` to the current row."""
    known = dict(point)

    def visit(part):
        if part not in known:
            known[part] = compute(part)
        return known[part]

    def compute(part):
        if part.op == "num":
            return fraction(part.data)
        if part.op == "sum":
            X, body = part.args
            return _sum(value(body, {**point, make("token", X): row}) for row in point[X])
        args = [visit(arg) for arg in part.args]
        if part.op == "pow":
            return _power(args[0], fraction(part.data))
        if part.op == "softmax":
            return _over(_exp(args[part.data]), _sum(map(_exp, args)))
        return _OPERATIONS[part.op](*args)

    return visit(term)


REALS = [variable(name) for name in "xy"]
VECTORS = [variable(name, VECTOR) for name in "ab"]
MATRICES = [variable(name, MATRIX) for name in "AB"]
SEQUENCES = [variable(name, SEQUENCE) for name in "XY"]
_NUMBERS = [fmpq(n) for n in (-2, -1, -1, 0, 1, 1, 2, 3)] + [fmpq(1, 2), fmpq(-3, 2), fmpq(4, 9)]
_EXPONENTS = [fmpq(n) for n in (-2, -1, -1, 0, 2, 2, 3)]
_EXPONENTS += [fmpq(1, 2), fmpq(1, 2), fmpq(-1, 2), fmpq(3, 2), fmpq(1, 3), fmpq(-2, 3)]
SMOOTH = ("add", "add", "mul", "mul", "pow", "pow", "exp", "log", "abs")
NAMED = (*SMOOTH * 3, "sigmoid", "logit", "tanh", "sinh", "cosh", "softplus", "relu", "power")
NAMED += ("min", "max", "clip", "logsumexp", "softmax")
_ARITIES = {"clip": 3, **dict.fromkeys(("add", "mul", "power", "min", "max", "softmax"), 2)}


def real_term(random, depth, operators=SMOOTH):
    if depth == 0 or random.random() < 0.1:
        return random.choice(REALS) if random.random() < 0.7 else num(random.choice(_NUMBERS))
    op = random.choice(operators)
    args = tuple(real_term(random, depth - 1, operators) for _ in range(_ARITIES.get(op, 1)))
    return build(op, args, {"pow": random.choice(_EXPONENTS), "softmax": depth % 2}.get(op))


_SHAPED = {
    REAL: [
        *[(op, REAL, REAL) for op in ("add", "mul")],
        *[("matmul", VECTOR, VECTOR)] * 3,
        *[(op, REAL) for op in ("exp", "abs")],
        *[("sum", SEQUENCE, REAL)] * 2,
        *[("norm", sort) for sort in (VECTOR, MATRIX)],
        ("frobenius", MATRIX, MATRIX),
        ("attn", MATRIX, VECTOR, SEQUENCE),
    ],
    VECTOR: [
        ("add", VECTOR, VECTOR),
        ("mul", REAL, VECTOR),
        ("matmul", MATRIX, VECTOR),
        ("matmul", VECTOR, MATRIX),
        *[(op, VECTOR) for op in ("abs", "relu")],
        *[("sum", SEQUENCE, VECTOR)] * 2,
        ("last", SEQUENCE),
    ],
    MATRIX: [
        *[(op, MATRIX, MATRIX) for op in ("add", "matmul")],
        ("mul", REAL, MATRIX),
        ("transpose", MATRIX),
    ],
}


def shaped_term(random, depth, sort=REAL, rows=()):
    """A term of that sort, which may use the `rows` of the sums around it."""
    if sort == SEQUENCE:
        return random.choice(SEQUENCES)
    if depth == 0 or random.random() < 0.15:
        leaves = {REAL: [*REALS, num(-1)], VECTOR: [*VECTORS, *rows * 3], MATRIX: MATRICES}
        return random.choice(leaves[sort])
    op, *sorts = random.choice(_SHAPED[sort])
    if op == "sum":
        X = random.choice(SEQUENCES)
        return make(op, X, shaped_term(random, depth - 1, sorts[1], (*rows, make("token", X))))
    rows = () if op in ("norm", "attn") else rows  # no root or divisor may depend on a row
    args = [shaped_term(random, depth - 1, part, rows) for part in sorts]
    if op == "attn" and random.random() < 0.5:
        args[2] = random.choice([-args[2], make("list", *VECTORS)])
    return make(op, *args)


def random_point(random, dimension=2):
    """Small values, so that terms often vanish."""

    def array(*shape):
        entries = [Fraction(random.randint(-4, 4), 2) for _ in range(int(np.prod(shape)))]
        return np.array(entries, dtype=object).reshape(shape)

    return {
        **{x: fraction(random.choice(_NUMBERS)) for x in REALS},
        **{a: array(dimension) for a in VECTORS},
        **{A: array(dimension, dimension) for A in MATRICES},
        **{X: array(random.randint(1, 3), dimension) for X in SEQUENCES},
    }


def kernel_point(point):
    def written(entry):
        if isinstance(entry, Fraction):
            return num(fmpq(entry.numerator, entry.denominator))
        return tuple(map(written, entry))

    return {x: written(entry) for x, entry in point.items()}


SKIPPED = (RuleError, Undefined, Unclear)
