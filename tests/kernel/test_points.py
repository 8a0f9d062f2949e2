"""The kernel's values at a point, beside Python's own reading of the same text with NumPy."""

from random import Random

import numpy as np
import pytest
from flint import fmpq

from symattn.kernel.claims import formula, outcomes
from symattn.kernel.errors import RuleError, Unable
from symattn.kernel.points import check_point, holds
from symattn.kernel.terms import bind, num, variable
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

SCOPE = declare(vectors="x[n] y[n] v[m]", matrices="A[n, m] S[n, n]", indices="i < n", integers="k")
TERMS = [
    "sum(x*y) + x[i] - y[-1]",
    "x @ A @ v/(n + m)",
    "softmax(t*x)[i]",
    "sum(log(x))",
    "sum(sqrt(x[j]) for j in range(n) if x[j] > 0)",
    "prod(x + 1) + prod(1 - y[j] for j in range(i))",
    "sum(x[j]/sum(y[l] for l in range(j + 1)) for j in range(n))",
    "sum(j*t for j in range(k, n))",
    "max(x) - min(y) + norm(x - y, 1) + norm(x, inf)",
    "max(x[j] for j in range(n) if j != i)",
    "max(A[j, l] for j in range(n) for l in range(m) if A[j, l] < t)",
    "x[i + 1]",
    "opnorm(A) + norm(A)",
    "trace(S @ S.T @ S)",
    "sum(S[j, l]*x[l] for j in range(n) for l in range(j))",
    "1/t if t != 0 else floor(x[0]/2)",
    "t**k",
    "sin(x[i])*cos(t) + atan(y[0])",
]
STATEMENTS = [
    "all(x[j] <= x[i] for j in range(n))",
    "any(1/x[j] > 1 for j in range(n))",
    "all(log(x[j]) < 1 for j in range(n) if y[j] > 0)",
    "t == 0 or x[0]/t > 1",
    "not (t > 0 and sqrt(x[i]) >= 1)",
    "psd(S + S.T + eye(n))",
    "psd(A @ A.T)",
]


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


NAMES = {
    **{name: getattr(np, name) for name in ("log", "sqrt", "floor", "sin", "cos", "trace", "eye")},
    "atan": np.arctan,
    "inf": np.inf,
    "softmax": softmax,
    "prod": lambda values: np.prod(list(values)),
    "norm": np.linalg.norm,
    "opnorm": lambda A: np.linalg.norm(A, 2),
    "psd": lambda A: np.linalg.eigvalsh(A)[0] > -1e-12,
}


def by_python(source, values):
    """None where it is undefined."""
    try:
        with np.errstate(divide="raise", invalid="raise"):
            return eval(source, NAMES | values)  # noqa: S307, as the texts are those above
    except (FloatingPointError, IndexError, ValueError):
        return None


def points(seed):
    rng = Random(seed)
    for n in [1, 2, 3, 4, 5] * 3:
        m = rng.randint(1, 3)
        shapes = {"x": [n], "y": [n], "v": [m], "A": [n, m], "S": [n, n], "t": []}
        choices = rng.choice([[-1, 0, 0.5, 2], [0.5, 1, 3]])
        values = {
            name: np.array(rng.choices(choices, k=int(np.prod(shape))), float).reshape(shape)[()]
            for name, shape in shapes.items()
        }
        yield values | {"n": n, "m": m, "i": rng.randrange(n), "k": rng.randint(-2, 3)}


def exact(value):
    if np.ndim(value):
        return tuple(map(exact, value))
    return num(fmpq(*float(value).as_integer_ratio()))


def outcome(source, values):
    """True, False, or None where it is undefined."""
    claim = make_claim(source, [], SCOPE)
    point = {x: exact(values[x.name]) for x in claim.variables}
    check_point(point, claim.variables)
    (statement,) = claim.show
    is_true, is_false = (holds(whole, point) for whole in outcomes(statement))
    assert not (is_true and is_false)
    return is_true if is_true or is_false else None


@pytest.mark.parametrize("source", TERMS)
def test_a_term_has_pythons_value_or_like_it_has_none(source):
    defined = 0
    for values in points(source):
        value = by_python(source, values)
        near = outcome(f"abs(({source}) - ({float(value or 0)!r})) < 1e-9", values)
        assert near is (None if value is None else True), values
        defined += value is not None
    assert defined


@pytest.mark.parametrize("source", STATEMENTS)
def test_a_statement_has_pythons_truth_or_like_it_has_none(source):
    for values in points(source):
        assert outcome(source, values) == by_python(source, values), values


@pytest.mark.parametrize(
    ("body", "place", "slope"),
    [
        ("abs(t)", 0, None),
        ("abs(t)*t", 0, "0"),
        ("abs(abs(t) - t)", 0, None),
        ("abs(t) + abs(t - 1)", 0.5, "0"),
        ("floor(t)", 1, None),
        ("floor(-2*t)", 0.5, None),
        ("floor(t)*t", 1.5, "1"),
        ("floor(t) + floor(-t)", 1, None),  # the two limits agree, and the value is another
        ("floor(t)*(t - 1)**2", 1, "0"),
        ("floor(1 + abs(t))", 0, "0"),
        ("floor(1 - abs(t))", 0, None),
        ("sign(t)", 0, None),
        ("t if t > 0 else 0", 0, None),
        ("t if t > 0 else exp(t) - 1", 0, "1"),
        ("t**2/2 if abs(t) <= 1 else abs(t) - 1/2", -1, "-1"),
        ("1 if t == 0 else 0", 0, None),
        ("t if t != 0 else 0", 0, "1"),
        ("diff(t**3, t)", 2, "12"),
        ("1/t", 0, None),
    ],
)
def test_a_derivative_is_undefined_just_at_kinks_and_jumps(body, place, slope):
    assert outcome(f"diff({body}, t) == {slope or 0}", {"t": place}) is (slope and True)


@pytest.mark.parametrize("body", ["sqrt(t)", "floor(-t**2)", "t if t**3 > 0 else 0"])
def test_a_derivative_that_its_slopes_do_not_settle_is_left_open(body):
    with pytest.raises(Unable):
        outcome(f"diff({body}, t) == 0", {"t": 0})


def test_a_root_is_known_only_by_its_equation_and_its_interval():
    t = variable("t")

    def at_root(source, low, high):
        root = bind("root", t, num(fmpq(low, 10)), num(fmpq(high, 10)), t**5 - t - 1)
        check_point({t: root}, [t])
        return holds(formula(make_claim(source, [], SCOPE).show[0]), {t: root})

    assert at_root("t**10 == (t + 1)**2", 11, 12) and not at_root("t < 1", 11, 12)
    with pytest.raises(Unable):
        at_root("t < 1.16", 11, 12)
    with pytest.raises(Unable):
        at_root("t > 0", 12, 13)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"n": 0, "x": []}, "below 1"),
        ({"n": 1.5}, "not an integer"),
        ({"i": 2}, "out of range"),
        ({"i": -1}, "out of range"),
        ({"k": 0.5}, "not an integer"),
        ({"x": [1, 2, 3]}, "another size"),
        ({"x": [[1], [2]]}, "another size"),
        ({"x": 1}, "plain constant"),
        ({"k": [1]}, "another size"),
    ],
)
def test_a_point_must_fit_its_variables(changes, cause):
    with pytest.raises(RuleError, match=cause):
        outcome("x[i] > k", {"n": 2, "x": [1, 2], "i": 0, "k": 1} | changes)
