"""An evaluator for binders, arrays and statements, which loops as Python does.

It uses neither `opened` nor `meaning`. A vector is a list of values, and a matrix a list of rows.
"""

import math
from fractions import Fraction
from functools import cache, reduce

from kernel import reference
from kernel.reference import Unclear, Undefined, inexact, minus, mp, sign

from symattn.kernel.operators import COMPARISONS
from symattn.kernel.terms import VARIABLES, build, variable

ZERO, ONE, STEP = Fraction(0), Fraction(1), Fraction(1, 10**40)


@cache
def _call(op, data, count):
    return build(op, tuple(variable(f"a{n}") for n in range(count)), data)


def real(op, *args, data=None):
    """A function of real numbers, applied entry by entry."""
    if arrays := [arg for arg in args if isinstance(arg, list)]:
        columns = [arg if isinstance(arg, list) else [arg] * len(arrays[0]) for arg in args]
        return [real(op, *entries, data=data) for entries in zip(*columns, strict=True)]
    call = _call(op, data, len(args))
    return reference.value(call, dict(zip(call.args, args, strict=True)))


def flat(x):
    return [entry for part in x for entry in flat(part)] if isinstance(x, list) else [x]


def added(values, start=ZERO):
    return reduce(lambda a, b: real("add", a, b), values, start)


def times(a, b):
    return real("mul", a, b)


def over(a, b):
    return times(a, real("power", b, -ONE))


def less(a, b):
    return real("add", a, times(b, -ONE))


def root(x):
    return real("power", x, Fraction(1, 2))


def squares(x):
    return added(flat(times(x, x)))


def _largest(values):
    if not values:
        raise Undefined
    return max(values, key=inexact)


def _smallest(values):
    return -_largest([-x for x in values])


def _transposed(A):
    return [list(column) for column in zip(*A, strict=True)]


def _matmul(a, b):
    if isinstance(a[0], list):
        return [_matmul(row, b) for row in a]
    return added(times(row, weight) for weight, row in zip(a, b, strict=True))


def _softmax(x):
    if isinstance(x[0], list):
        return list(map(_softmax, x))
    return over(real("exp", x), added(real("exp", x)))


def _top(A):
    matrix = mp.matrix([list(map(inexact, row)) for row in A])
    return max(mp.eigsy((matrix + matrix.T) / 2, eigvals_only=True))


def _item(x, j):
    if not 0 <= j < len(x):
        raise Undefined
    return x[int(j)]


def _eye(n):
    return [[Fraction(j == k) for k in range(int(n))] for j in range(int(n))]


def _xlogy(x, y):
    return times(x, real("log", y)) if sign(x) else ZERO


def _kl(p, q):
    cross = added(times(p, real("log", q)))
    return less(added(map(_xlogy, p, p)), cross)


def _mean(x):
    return over(added(flat(x)), Fraction(len(flat(x))))


def _rmsnorm(x, eps):
    return over(x, root(added([_mean(times(x, x)), eps])))


_OF_VALUES = {
    "list": lambda *items: list(items),
    "item": _item,
    "last": lambda x: x[-1],
    "len": lambda x: Fraction(len(x)),
    "mean": _mean,
    "ones": lambda n: [ONE] * int(n),
    "basis": lambda n, i: _item(_eye(n), i),
    "eye": _eye,
    "diag": lambda x: [times(row, a) for a, row in zip(x, _eye(len(x)), strict=True)],
    "outer": lambda x, y: [times(y, a) for a in x],
    "transpose": _transposed,
    "matmul": _matmul,
    "trace": lambda A: added(row[j] for j, row in enumerate(A)),
    "norm": lambda x: root(squares(x)),
    "norm1": lambda x: added(map(abs, x)),
    "norminf": lambda x: _largest(list(map(abs, x))),
    "opnorm": lambda A: root(_top(_matmul(A, _transposed(A)))),
    "top": _top,
    "softmax": _softmax,
    "logsumexp": lambda x: real("log", added(real("exp", x))),
    "entropy": lambda p: -added(map(_xlogy, p, p)),
    "kl": _kl,
    "rmsnorm": _rmsnorm,
    "layernorm": lambda x, eps: _rmsnorm(less(x, _mean(x)), eps),
    "attn": lambda W, v, X: _matmul(_softmax(_matmul(_matmul(X, W), X[-1])), _matmul(X, v)),
}
_FOLDS = {
    "sum": added,
    "prod": lambda values: reduce(times, values, ONE),
    "max": _largest,
    "min": _smallest,
}


def _places(binder, point, bound):
    low, high = (math.ceil(_exact(value(end, point, bound))) for end in binder.args[:2])
    return [(Fraction(j), *bound) for j in range(low, high)]


def _exact(x):
    if not isinstance(x, Fraction):
        raise Unclear
    return x


def _generated(source, point, bound, evaluate):
    if source.op == "each":
        for inner in _places(source, point, bound):
            yield from _generated(source.args[2], point, inner, evaluate)
    elif source.op != "only":
        yield evaluate(source, point, bound)
    elif truth(source.args[0], point, bound):
        yield from _generated(source.args[1], point, bound, evaluate)


def _zeros(shape, point):
    return [_zeros(shape[1:], point)] * int(value(shape[0], point)) if shape else ZERO


def _entry(array, j):
    """In the core, an array has some value at every subscript. A function can give them all."""
    if callable(array):
        return array(j)
    if j.denominator == 1 and 0 <= j < len(array):
        return array[int(j)]
    return real("add", array[0], j)


def _slope(diff, point, bound):
    place = value(diff.args[0], point, bound)
    before, at, after = (
        value(diff.args[1], point, (added([place, step]), *bound)) for step in (-STEP, ZERO, STEP)
    )
    left, right = over(less(at, before), STEP), over(less(after, at), STEP)
    if not agree(left, right):
        raise Undefined
    return real("mul", right, mp.mpf(1))  # it is not exact


def agree(x, y):
    pairs = zip(flat(x), flat(y), strict=True)
    return all(abs(inexact(minus(a, b))) <= 1e-20 * (1 + abs(inexact(a))) for a, b in pairs)


def value(term, point, bound=()):
    """The value of notation or of a core term. Raises Undefined where there is none."""
    args = term.args

    def values(terms):
        return [value(part, point, bound) for part in terms]

    match term.op:
        case op if op in VARIABLES:
            return point[term]
        case "bound":
            return bound[term.data]
        case "entry":
            return reduce(_entry, map(_exact, values(args[1:])), point[args[0]])
        case "if":
            test = sign(value(args[0], point, bound))
            return value(args[1 if test in term.signs else 2], point, bound)
        case "where":
            return value(args[1 if truth(args[0], point, bound) else 2], point, bound)
        case "sum" | "prod":
            return _FOLDS[term.op](value(args[2], point, b) for b in _places(term, point, bound))
        case "greatest":
            chosen = [b for b in _places(term, point, bound) if sign(value(args[2], point, b)) > 0]
            return _largest([value(args[3], point, b) for b in chosen])
        case "vector":
            places = map(Fraction, range(int(value(args[0], point))))
            return [value(args[1], point, (j, *bound)) for j in places]
        case "diff":
            return _slope(term, point, bound)
        case "sum-of" if term.shape:
            return added(_generated(args[0], point, bound, value), _zeros(term.shape, point))
        case op if op.endswith("-of"):
            return _FOLDS[op[:-3]](flat(list(_generated(args[0], point, bound, value))))
        case op if op in _OF_VALUES:
            return _OF_VALUES[op](*values(args))
    return real(term.op, *values(args), data=term.data)


def truth(statement, point, bound=()):
    """Whether a statement holds. Raises Undefined where Python would reach an error."""
    args = statement.args
    match statement.op:
        case "compare":
            gaps = flat(less(*(value(side, point, bound) for side in args)))
            how = any if statement.name == "!=" else all
            return how([sign(gap) in COMPARISONS[statement.name] for gap in gaps])
        case "psd":
            A = value(args[0], point, bound)
            symmetric = not any(map(sign, flat(less(A, _transposed(A)))))
            return symmetric and sign(_top(times(A, -ONE))) < 0
        case "not":
            return not truth(args[0], point, bound)
        case "both" | "either":
            parts = (truth(part, point, bound) for part in args)
            return all(parts) if statement.op == "both" else any(parts)
    parts = _generated(args[0], point, bound, truth)
    return all(parts) if statement.op == "every" else any(parts)


def or_none(evaluate, term, point, bound=()):
    try:
        return evaluate(term, point, bound)
    except Undefined:
        return None


def is_true(formula, point, bound=(), rounding=False):
    """Whether a core formula holds. With `rounding`, what is too close to 0 to tell counts as 0."""
    if formula.op == "fact":
        found = or_none(value, formula.term, point, bound)
        if found is not None and rounding and agree(found, ZERO):
            return 0 in formula.signs
        return found is not None and sign(found) in formula.signs
    if formula.op in ("and", "or"):
        parts = [(part, bound) for part in formula.args]
    elif (places := or_none(_places, formula, point, bound)) is None:
        return False
    else:
        parts = [(formula.args[2], inner) for inner in places]
    how = all if formula.op in ("and", "all") else any
    return how(is_true(part, point, inner, rounding) for part, inner in parts)
