"""One theorem for each rule that a search is not sure to use, made directly with `derive`."""

from symattn.kernel.axioms import AXIOMS
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    conditional,
    exp,
    has_sign,
    log,
    range_facts,
)
from symattn.kernel.rules import attaining, derive, substituted
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    SIZE,
    bind,
    make,
    num,
    opened,
    over,
    variable,
    vector,
)

x, y, t = map(variable, "xyt")
n, k, m = variable("n", SIZE), variable("k", INTEGER), variable("m", INTEGER)
i, v, A = variable("i", INDEX, n), variable("v", ARRAY, n), variable("A", ARRAY, n, n)
ENTRIES = vector(n, lambda j: make("entry", v, j))
TOP = make("top", vector(n, lambda a: vector(n, lambda b: make("entry", A, a, b))))


def entry(j):
    return make("entry", v, j)


def assume(formula):
    return derive("assume", formula)


def evident(term, signs, *premises):
    return derive("algebra", has_sign(term, signs), premises, term)


def axiom(name, *terms):
    defined, conditions, conclusion = AXIOMS[name](*terms)
    needs = [*conditions, *(has_sign(term, ANY) for term in defined if not term.shape)]
    return derive(name, conclusion, map(assume, needs), *terms)


def axioms():
    choice = conditional(x - 1, POSITIVE, log(x), y)
    greatest = bind("greatest", k, num(0), m, k - 2, log(x + k))
    folds = [over(op, num(2), m, lambda j: log(x + j)) for op in ("sum", "prod")]
    body = make("asin", t) * make("power", t, y) + conditional(t, POSITIVE, t**-2, make("abs", t))
    body += make("atan", make("floor", t)) + make("erf", make("sin", t) * make("cos", t))
    body += over("sum", num(0), n, lambda j: exp(entry(j) * t)) + make("power", t, k)
    yield from (axiom(name, x) for name in ("abs-above", "abs-below", "erf-below-one", "erf-tail"))
    yield from (axiom(name, x) for name in ("floor-below", "floor-above"))
    yield from (axiom(name, choice) for name in ("if-then", "if-else"))
    yield from (axiom(name, x, k) for name in ("power-above", "power-at-zero", "power-below"))
    yield from (axiom("integer-gap", k * m), axiom("index-range", i))
    yield axiom("derivative", bind("diff", t, x, body))
    for name in ("empty-range", "last-term", "each-defined"):
        yield from (axiom(name, fold) for fold in folds)
    for op in ("sum", "prod", "greatest"):
        yield axiom("same-terms", *(over(op, num(0), n, f) for f in (entry, lambda j: x)))
    yield from (axiom("greatest-bound", greatest, k), axiom("greatest-attained", greatest))
    yield axiom("top-bound", TOP, ENTRIES)


def logic():
    a, b, c = (has_sign(term, POSITIVE) for term in (x, y, t))
    parts = [derive("part", part, [assume(make("and", a, b, c))]) for part in (c, a, b)]
    yield derive("both", make("and", c, a, b), parts)
    goal = make("or", c, a, b)
    branches = [derive("either", goal, [assume(part)]) for part in (a, b, c)]
    yield derive("alternatives", goal, [assume(make("or", a, b, c)), *branches])

    every = over("all", num(1), m, lambda j: has_sign(x + j, POSITIVE))
    some = make("any", *every.args)
    inside = list(map(assume, range_facts(k, num(1), m)))
    here = derive("specialise", opened(every, k), [assume(every), *inside], k)
    yield from (derive(rule, every, [here], k) for rule in ("generalise", "induction"))
    found = derive("exhibit", some, [assume(opened(some, k)), *inside], k)
    yield derive("choose", some, [assume(some), found], k)

    length, _ = map(assume, attaining(TOP, v))
    yield derive("eigenvector", has_sign(n, POSITIVE), [evident(n, POSITIVE, length)], TOP, v)


def equality():
    source = assume(has_sign(log(x * exp(y)) / x, NEGATIVE))
    yield derive("normalise", has_sign((log(x) + y) * x**-1, NEGATIVE), [source])
    same = assume(has_sign(x - num(2), ZERO))
    yield derive("rewrite", has_sign(log(num(2) * exp(y)) / 2, NEGATIVE), [same, source], x, num(2))
    squares = evident(over("sum", num(0), n, lambda j: entry(j) ** 2) + entry(i) ** 2, NONNEGATIVE)
    positive = assume(over("all", num(0), n, lambda j: has_sign(entry(j), POSITIVE)))
    values = {v: vector(n, lambda j: log(entry(j))), i: n - 1}
    pairs = [term for pair in values.items() for term in pair]
    yield derive("instantiate", substituted(squares.fact, values), [squares, positive], *pairs)


def theorems():
    return [*axioms(), *logic(), *equality()]
