"""The kernel against an independent evaluator, on seeded random terms.

Each test counts its comparisons, so that it cannot pass by skipping them all.
"""

import itertools
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq
from kernel.reference import (
    CIRCULAR,
    EVERY,
    JUMPING,
    NAMED,
    REALS,
    SKIPPED,
    Unclear,
    close,
    fraction,
    inexact,
    is_true,
    kernel_point,
    minus,
    random_point,
    real_term,
    sign,
    value,
    value_or_none,
)

from symattn.kernel import smt
from symattn.kernel.axioms import AXIOMS
from symattn.kernel.balls import signs_on_box
from symattn.kernel.claims import meaning
from symattn.kernel.derivatives import derivative, is_continuous
from symattn.kernel.errors import RuleError, Unable
from symattn.kernel.evidence import Evident
from symattn.kernel.normal import normal
from symattn.kernel.operators import COMPARISONS, FALSE, has_sign, log
from symattn.kernel.points import holds
from symattn.kernel.polynomials import multiplied_out
from symattn.kernel.rules import derive
from symattn.kernel.terms import Signs, bind, num, product, total
from symattn.syntax.parser import parse_term
from symattn.syntax.printing import text
from symattn.syntax.scopes import declare

x = REALS[0]
SCOPE = declare(integers="k")
TERMS = {
    "smooth": lambda random: real_term(random, 4),
    "named": lambda random: real_term(random, 3, NAMED),
    "circular": lambda random: real_term(random, 3, CIRCULAR),
    "jumping": lambda random: real_term(random, 3, JUMPING),
}


@pytest.fixture
def random():
    return Random(0)


def true_facts(random, point, count, depth):
    facts = []
    for term in (meaning(real_term(random, depth, EVERY)) for _ in range(count)):
        with suppress(*SKIPPED):
            facts.append(has_sign(term, Signs({sign(value(term, point)), random.randint(-1, 1)})))
    return facts


@pytest.mark.parametrize("kind", TERMS)
def test_the_normal_form_keeps_the_value_wherever_there_is_one(random, kind):
    compared = 0
    for term in (TERMS[kind](random) for _ in range(150)):
        for point in (random_point(random) for _ in range(4)):
            with suppress(*SKIPPED):
                expected = value(term, point)
                found = value_or_none(normal(meaning(term)).term, point)
                assert found is not None and close(expected, found), (text(term), point)
                compared += 1
    assert compared > 250


@pytest.mark.parametrize("kind", TERMS)
def test_a_fact_holds_at_a_point_when_it_is_defined_and_has_the_sign(random, kind):
    compared = 0
    for term in (TERMS[kind](random) for _ in range(150)):
        point = random_point(random)
        with suppress(*SKIPPED):
            signs = random.choice(list(COMPARISONS.values()))
            expected = is_true(has_sign(term, signs), point)
            found = holds(has_sign(meaning(term), signs), kernel_point(point))
            assert found == expected, (text(term), point)
            compared += 1
    assert compared > 100


@pytest.mark.parametrize("kind", TERMS)
def test_printed_terms_read_back_with_the_same_value(random, kind):
    compared = 0
    for term in (TERMS[kind](random) for _ in range(150)):
        point = random_point(random)
        with suppress(Unclear):
            before = value_or_none(term, point)
            after = value_or_none(parse_term(text(term), SCOPE), point)
            assert before is after or close(before, after), text(term)
            compared += 1
    assert compared > 80


@pytest.mark.parametrize("exponent", [fmpq(1, 2), fmpq(-1, 2), fmpq(1, 3), None])
def test_roots_and_logarithms_split_safely_over_factors_of_any_sign(random, exponent):
    written = ("x", "y", "x + 1", "y**2", "abs(y)", "x**2 + y**2", "exp(x)", "log(2) - 1", "-2")
    factors, compared = [meaning(parse_term(factor, SCOPE)) for factor in written], 0
    for _ in range(60):
        base = product(random.choice(factors) ** random.choice([1, 1, -1]) for _ in range(3))
        term = log(base) if exponent is None else base**exponent
        for pair in itertools.product(map(Fraction, (-2, 0, 3)), repeat=2):
            point = dict(zip(REALS, pair, strict=True))
            with suppress(*SKIPPED):
                expected, found = value(term, point), value_or_none(normal(term).term, point)
                assert found is not None and close(expected, found), (text(term), point)
                compared += 1
    assert compared > 100


def test_evident_terms_are_defined_and_have_an_evident_sign(random):
    compared = 0
    for _ in range(300):
        point = random_point(random)
        evident = Evident(true_facts(random, point, 4, 0) + true_facts(random, point, 4, 1))
        for term in map(meaning, (real_term(random, 3), real_term(random, 2, EVERY))):
            with suppress(Unclear):
                if evident.is_defined(term):
                    assert is_true(has_sign(term, evident.signs(term)), point), (text(term), point)
                    compared += 1
    assert compared > 300


def test_a_long_polynomial_keeps_its_value_when_multiplied_out(random):
    for _ in range(20):
        parts = [real_term(random, 3, ("add", "mul")) ** random.randint(1, 3) for _ in range(12)]
        term, point = total(parts) * (x - 1), random_point(random)
        assert value(multiplied_out(term).term, point) == value(term, point), text(term)
        assert multiplied_out(term) == (normal(total(parts) * (x / x)) * normal(x - 1)).top


SCALAR_AXIOMS = {
    **dict.fromkeys(("abs-above", "abs-below", "floor-below", "floor-above", "integer-gap"), 1),
    **dict.fromkeys(("erf-below-one", "erf-tail", "if-then", "if-else"), 1),
    **dict.fromkeys(("power-above", "power-at-zero", "power-below"), 2),
}


@pytest.mark.parametrize("name", SCALAR_AXIOMS)
def test_an_axiom_holds_wherever_its_conditions_do(random, name):
    compared = 0
    for _ in range(500):
        terms = [meaning(real_term(random, 1, JUMPING)) for _ in range(SCALAR_AXIOMS[name])]
        point = random_point(random)
        with suppress(RuleError, Unclear):  # the axiom may be about other terms
            defined, conditions, conclusion = AXIOMS[name](*terms)
            if None not in [value_or_none(term, point) for term in defined] and all(
                is_true(condition, point) for condition in conditions
            ):
                gap = value(conclusion.term, point)
                assert close(gap, 0) or sign(gap) in conclusion.signs, (text(terms[0]), point)
                compared += 1
    assert compared > 8


@pytest.mark.parametrize("kind", TERMS)
def test_a_defined_derivative_is_the_slope_on_both_sides(random, kind):
    compared = 0
    for term in (meaning(TERMS[kind](random)) for _ in range(250)):
        point = random_point(random)
        with suppress(*SKIPPED):
            level, slope = value(term, point), inexact(value(derivative(term, x), point))
            for step in (Fraction(1, 10**40), Fraction(-1, 10**40)):
                nearby = value_or_none(term, point | {x: point[x] + step})
                assert nearby is not None, (text(term), point)
                quotient = inexact(minus(nearby, level)) / inexact(step)
                assert abs(quotient - slope) < 1e-15 * (1 + abs(slope)), (text(term), point)
            compared += 1
    assert compared > 80


@pytest.mark.parametrize("kind", TERMS)
def test_a_defined_second_derivative_is_the_second_difference(random, kind):
    compared, step = 0, Fraction(1, 10**15)
    for term in (meaning(TERMS[kind](random)) for _ in range(100)):
        point, second = random_point(random), derivative(bind("diff", x, x, term), x)
        with suppress(*SKIPPED):
            level, bend = value(term, point), inexact(value(second, point))
            nearby = [value_or_none(term, point | {x: point[x] + h}) for h in (step, -step)]
            assert None not in nearby, (text(term), point)
            quotient = sum(inexact(minus(y, level)) for y in nearby) / inexact(step) ** 2
            assert abs(quotient - bend) < 1e-9 * (1 + abs(bend)), (text(term), point)
            compared += 1
    assert compared > 25


def test_a_term_that_is_called_continuous_does_not_jump(random):
    compared = 0
    for term in (meaning(real_term(random, 2, JUMPING)) for _ in range(400)):
        point = random_point(random)
        for step in (Fraction(1, 10**40), Fraction(-1, 10**40)) if is_continuous(term, x) else ():
            with suppress(*SKIPPED):
                change = minus(value(term, point | {x: point[x] + step}), value(term, point))
                assert abs(change) < 1e-4, (text(term), point)
                compared += 1
    assert compared > 200


@pytest.mark.parametrize("order", [0, 1, 2, 5, 8])
def test_a_bound_that_fails_in_a_box_is_never_shown_on_it(random, order):
    compared = 0
    for term in (real_term(random, 3, random.choice([NAMED, EVERY])) for _ in range(150)):
        lows = {v: fmpq(random.randint(-16, 16), 8) for v in REALS}
        box = {v: (low, low + fmpq(1, random.choice([1, 8, 64]))) for v, low in lows.items()}
        point = {v: fraction(random.choice([a, b, (a + 2 * b) / 3])) for v, (a, b) in box.items()}
        with suppress(Unable, Unclear):
            signs_on_box(meaning(term), box, order)
            level = value_or_none(term, point)
            assert level is not None, (text(term), box)
            below = fmpq(int(inexact(level) * 10**20) - 2, 10**20)
            assert 1 in signs_on_box(meaning(term) - num(below), box, order), (text(term), box)
            above = below + fmpq(4, 10**20)
            assert -1 in signs_on_box(meaning(term) - num(above), box, order), (text(term), box)
            compared += 1
    assert compared > 25


def test_z3_never_finds_facts_contradictory_that_hold_at_a_point(random):
    satisfiable = 0
    for _ in range(60):
        facts = true_facts(random, random_point(random), 4, 2)
        with pytest.raises(Unable) as refusal, smt.limited(100_000, 3600):
            derive("z3", FALSE, [derive("assume", fact) for fact in facts])
        satisfiable += refusal.type is smt.Satisfiable
    assert satisfiable > 50
