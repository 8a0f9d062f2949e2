"""Each rule for real terms accepts a right step, and declines the wrong steps nearest to it."""

import ast
from dataclasses import replace as edited
from pathlib import Path

import pytest
from kernel.steps import SCOPE, assume, evident, term

import symattn.kernel
from symattn.kernel.axioms import AXIOMS
from symattn.kernel.claims import formula
from symattn.kernel.derivatives import derivative
from symattn.kernel.errors import RuleError, Unable
from symattn.kernel.normal import equal
from symattn.kernel.operators import (
    ANY,
    FALSE,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    has_sign,
)
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import make, num, replace, variable
from symattn.kernel.verdicts import Verdict
from symattn.syntax.statements import make_claim

x, y, t = map(variable, "xyt")


def test_the_kernel_has_no_assert():
    sources = Path(symattn.kernel.__file__).parent.glob("*.py")
    nodes = [node for path in sources for node in ast.walk(ast.parse(path.read_text()))]
    assert nodes and not any(isinstance(node, ast.Assert) for node in nodes)


def test_only_derive_makes_a_theorem():
    with pytest.raises(RuleError):
        Theorem(object(), frozenset(), FALSE, "assume", (), (), False)
    with pytest.raises((ValueError, TypeError)):
        edited(assume("x", POSITIVE), hypotheses=frozenset())
    with pytest.raises(RuleError, match="not a theorem"):
        derive("normalise", FALSE, [FALSE])


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("sqrt(x**2)", "x"),
        ("log(x**2)", "2*log(x)"),
        ("log(x*y)", "log(x) + log(y)"),
        ("sqrt(x**2*y)", "abs(x)*sqrt(y)"),  # at x = 0, y may be negative
        ("(x**2)**(3/2)", "x**3"),
        ("a @ W @ b", "b @ W @ a"),
    ],
)
def test_the_normal_form_keeps_different_terms_apart(left, right):
    assert not equal(term(left), term(right))


@pytest.mark.parametrize(
    "text", ["x/x - 1", "0*(1/x)", "exp(log(x)) - x", "sqrt(x)**2 - x", "0*x**y"]
)
def test_algebra_needs_the_term_to_be_defined(text):
    fact = has_sign(term(text), ZERO)
    with pytest.raises(RuleError, match="defined"):
        derive("algebra", fact, [], num(0))
    positive = assume("x", POSITIVE)
    assert derive("algebra", fact, [positive], num(0)).hypotheses == {positive.fact}


def test_algebra_checks_the_witness_and_its_sign():
    square = term("x**2 - 2*x + 1")
    assert derive("algebra", has_sign(square, NONNEGATIVE), [], (x - 1) ** 2).hypotheses == set()
    for signs, witness in [(POSITIVE, (x - 1) ** 2), (NONNEGATIVE, (x + 1) ** 2)]:
        with pytest.raises(RuleError):
            derive("algebra", has_sign(square, signs), [], witness)


def test_a_tiny_constant_is_not_zero_and_an_undecided_one_has_no_sign():
    assert evident(term("log(1 + exp(-5000))"), POSITIVE).hypotheses == set()
    for signs in (POSITIVE, NEGATIVE, NONZERO):
        with pytest.raises(RuleError):
            evident(term("sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)"), signs)


def test_cases_must_cover_every_sign_and_discharge_only_themselves():
    goal, split = has_sign(x * x, NONNEGATIVE), evident(x, ANY)
    cases = [assume(x, signs) for signs in (NONNEGATIVE, NEGATIVE)]
    pairs = [step for case in cases for step in (case, evident(x * x, NONNEGATIVE, case))]
    assert derive("cases", goal, [split, *pairs]).hypotheses == set()
    with pytest.raises(RuleError, match="missing"):
        derive("cases", goal, [split, *pairs[:2]])
    crossed = [cases[0], pairs[3], cases[1], pairs[1]]
    assert len(derive("cases", goal, [split, *crossed]).hypotheses) == 2


def test_instantiating_needs_defined_values_and_keeps_hypotheses():
    lemma = evident(x**2, NONNEGATIVE)
    with pytest.raises(RuleError, match="defined"):
        derive("instantiate", has_sign((y**-1) ** 2, NONNEGATIVE), [lemma], x, y**-1)
    instance = derive("instantiate", has_sign(y + 1, POSITIVE), [assume(x, POSITIVE)], x, y + 1)
    assert instance.hypotheses == {has_sign(y + 1, POSITIVE)}


def test_rewriting_needs_the_equation():
    source = assume(x + 1, POSITIVE)
    assert derive("rewrite", has_sign(y + 1, POSITIVE), [assume(x - y, ZERO), source], x, y)
    with pytest.raises(RuleError):
        derive("rewrite", has_sign(y + 1, POSITIVE), [assume(x - y, NONNEGATIVE), source], x, y)


def mean_value(g, low, high, signs, inside):
    change = replace(g, {t: high}) - replace(g, {t: low})
    slope = derive("algebra", has_sign(derivative(g, t), signs), inside, derivative(g, t))
    premises = [assume(high - low, POSITIVE), assume(change, ANY), evident(g, ANY, *inside), slope]
    return derive("mean-value", has_sign(change, signs), premises, g, t, low, high)


def test_the_mean_value_rule_allows_no_pole_or_kink_between_the_ends():
    positive = derive("algebra", has_sign(t, POSITIVE), [assume(t - 1, POSITIVE)], t - 1 + 1)
    falling = mean_value(t**-1, num(1), y, NEGATIVE, [positive])
    assert all(t not in hypothesis.term.free for hypothesis in falling.hypotheses)
    with pytest.raises(RuleError, match="escapes"):
        mean_value(t**-1, x, y, NEGATIVE, [assume(t, POSITIVE)])
    with pytest.raises(RuleError, match="defined"):
        mean_value(make("abs", t), x, y, ANY, [])
    with pytest.raises(RuleError, match="new real variable"):
        mean_value(t * 2, t - 1, y, POSITIVE, [])


@pytest.mark.parametrize("text", ["floor(t)", "t if t > 0 else 1", "0**t", "max(a*t)"])
def test_the_mean_value_rule_allows_no_term_that_may_jump(text):
    g = term(text)
    change = replace(g, {t: y}) - replace(g, {t: x})
    premises = [assume(y - x, POSITIVE), assume(change, ANY), assume(g, ANY), assume(g, ZERO)]
    with pytest.raises(RuleError, match="jump"):
        derive("mean-value", has_sign(change, ZERO), premises, g, t, x, y)


@pytest.mark.parametrize("order", [0, 1, 2, 7])
def test_a_box_needs_its_bounds_and_a_true_sign(order):
    bounds = [assume(x - 1, NONNEGATIVE), assume(x - 2, NONPOSITIVE)]
    box = (num(order), x, num(1), num(2))
    assert derive("enclose", has_sign(term("exp(x) + 1/x"), POSITIVE), bounds, *box)
    for text in ("exp(x) - 2.72", "(x - 1.5)**2", "1/(x - 1.5)**2", "1 + sqrt(x - 1.1)"):
        with pytest.raises((RuleError, Unable)):
            derive("enclose", has_sign(term(text), POSITIVE), bounds, *box)
    with pytest.raises(RuleError, match="upper bound"):
        derive("enclose", has_sign(x, POSITIVE), bounds[:1], *box)


def test_z3_is_named_whenever_it_is_used():
    absurd = derive(
        "z3", FALSE, [assume("x**2 + y**2 - 1", NEGATIVE), assume("x + y - 2", POSITIVE)]
    )
    assert derive("cases", has_sign(x, ZERO), [absurd]).uses_z3
    for text in ("sqrt(x) - 2", "abs(x) + x", "exp(-x) - 3", "exp(x/1000) - exp(x) - 1/2"):
        with pytest.raises(Unable, match="sat"):
            derive("z3", FALSE, [assume(text, ZERO)])


def test_an_axiom_needs_its_conditions():
    fact = AXIOMS["erf-tail"](x)[-1]
    assert derive("erf-tail", fact, [assume(x, POSITIVE)], x)
    with pytest.raises(RuleError, match="condition"):
        derive("erf-tail", fact, [assume(x, NONNEGATIVE)], x)


def test_a_verdict_needs_its_evidence():
    claim = make_claim("x > 1", ["x > 2"], SCOPE)
    goal = formula(claim.show[0])
    proof = derive("algebra", goal, [assume(x - 2, POSITIVE)], x - 2 + 1)
    assert Verdict("proved", claim, (proof,), {x: num(3)}).trusts == ["kernel"]
    for kind, theorems, point in [
        ("proved", (proof,), {x: num(2)}),  # not an example
        ("proved", (proof,), {}),
        ("proved", (), {x: num(3)}),
        ("proved", (derive("assume", goal),), {x: num(3)}),
        ("proved", (proof,), {x: num(3) + num(0) / 0}),
        ("refuted", (), {x: num(3)}),  # the claim holds there
        ("refuted", (), {x: num(0)}),  # the assumption does not
        ("vacuous", (proof,), {}),
        ("certain", (), {x: num(3)}),
    ]:
        with pytest.raises(RuleError):
            Verdict(kind, claim, theorems, point)
