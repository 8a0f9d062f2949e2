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
    NAMED,
    REALS,
    SKIPPED,
    Unclear,
    Undefined,
    close,
    fraction,
    inexact,
    kernel_point,
    minus,
    random_point,
    real_term,
    shaped_term,
    sign,
    value,
)

from symattn.syntax.parser import declare, parse_term
from symattn.syntax.printing import claim_lines, text
from symattn.kernel.balls import signs_on_box
from symattn.kernel.claims import COMPARISONS, FALSE, Claim, Fact, Relation, Signs
from symattn.kernel.definitions import log, meaning
from symattn.kernel.normal import normal
from symattn.kernel.points import holds
from symattn.kernel.rules import derivative, derive
from symattn.kernel.signs import Evident
from symattn.kernel.terms import RuleError, num, product
from symattn.prover.settling import Options, Unknown, settle

x = REALS[0]
TERMS = {
    "smooth": lambda random: real_term(random, 4),
    "named": lambda random: real_term(random, 3, NAMED),
    "shaped": lambda random: shaped_term(random, 4),
}


@pytest.fixture
def random():
    return Random(0)


def value_or_none(term, point):
    try:
        return value(term, point)
    except Undefined:
        return None


def is_true(fact, point):
    found = value_or_none(fact.term, point)
    return found is not None and sign(found) in fact.signs


def true_facts(random, point, count, depth):
    facts = []
    for term in (real_term(random, depth) for _ in range(count)):
        with suppress(*SKIPPED):
            facts.append(Fact(term, Signs({sign(value(term, point)), random.randint(-1, 1)})))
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
        point = random_point(random, dimension=random.randint(1, 3))
        with suppress(*SKIPPED):
            signs = random.choice(list(COMPARISONS.values()))
            expected = is_true(Fact(term, signs), point)
            found = holds(Fact(meaning(term), signs), kernel_point(point))
            assert found == expected, (text(term), point)
            compared += 1
    assert compared > 100


@pytest.mark.parametrize("kind", TERMS)
def test_printed_terms_read_back_with_the_same_value(random, kind):
    scope, compared = declare("a b", "A B", "X Y"), 0
    for term in (TERMS[kind](random) for _ in range(150)):
        if "frobenius" in text(term):  # only the kernel writes it
            continue
        point = random_point(random)
        with suppress(Unclear):
            before = value_or_none(term, point)
            after = value_or_none(parse_term(text(term), scope), point)
            assert before is after or close(before, after), text(term)
            compared += 1
    assert compared > 80


@pytest.mark.parametrize("exponent", [fmpq(1, 2), fmpq(-1, 2), fmpq(1, 3), None])
def test_roots_and_logarithms_split_safely_over_factors_of_any_sign(random, exponent):
    written = ("x", "y", "x + 1", "y**2", "abs(y)", "x**2 + y**2", "exp(x)", "log(2) - 1", "-2")
    factors, compared = [meaning(parse_term(factor, {})) for factor in written], 0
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
        for term in (real_term(random, 3), meaning(shaped_term(random, 2))):
            with suppress(RuleError, Unclear):
                assert is_true(Fact(term, evident.signs(term)), point), (text(term), point)
                compared += 1
    assert compared > 300


def test_a_defined_derivative_is_the_slope_on_both_sides(random):
    compared = 0
    for term in (real_term(random, 3) for _ in range(400)):
        point = random_point(random)
        with suppress(*SKIPPED):
            level, slope = value(term, point), inexact(value(derivative(term, x), point))
            for step in (Fraction(1, 10**40), Fraction(-1, 10**40)):
                nearby = value_or_none(term, point | {x: point[x] + step})
                assert nearby is not None, (text(term), point)
                quotient = inexact(minus(nearby, level)) / inexact(step)
                assert abs(quotient - slope) < 1e-15 * (1 + abs(slope)), (text(term), point)
            compared += 1
    assert compared > 200


@pytest.mark.parametrize("order", [0, 1, 2, 5, 8])
def test_a_bound_that_fails_in_a_box_is_never_shown_on_it(random, order):
    compared = 0
    for term in (real_term(random, 3, NAMED) for _ in range(80)):
        lows = {v: fmpq(random.randint(-16, 16), 8) for v in REALS}
        box = {v: (low, low + fmpq(1, random.choice([1, 8, 64]))) for v, low in lows.items()}
        point = {v: fraction(random.choice([a, b, (a + 2 * b) / 3])) for v, (a, b) in box.items()}
        with suppress(RuleError, Unclear):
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
    answers = []
    for _ in range(60):
        facts = true_facts(random, random_point(random), 4, 2)
        with pytest.raises(RuleError) as refusal:
            derive("z3", FALSE, [derive("assume", fact) for fact in facts])
        answers.append(str(refusal.value))
    assert answers.count("z3 answers sat") > 50


def random_claim(random):
    def relation(depth):
        left, right = real_term(random, depth, NAMED), real_term(random, depth - 1)
        return Relation(left, random.choice(list(COMPARISONS)), right)

    return Claim(tuple(relation(1) for _ in range(random.randint(0, 2))), (relation(2),))


def all_true(relations, point):
    return all(is_true(Fact(r.left - r.right, COMPARISONS[r.comparison]), point) for r in relations)


def test_verdicts_agree_with_the_evaluator(random):
    kinds = set()
    for claim in (random_claim(random) for _ in range(30)):
        # Without pruning by samples, false goals reach the rules.
        verdict = settle(claim, 0.3, Options(prune=False))
        if isinstance(verdict, Unknown):
            continue
        kinds.add(verdict.kind)
        lines = claim_lines(claim)
        if verdict.kind != "vacuous":
            with suppress(Unclear):
                point = {v: value(entry, {}) for v, entry in verdict.point.items()}
                assert all_true(claim.assume, point), lines
                assert all_true(claim.show, point) == (verdict.kind == "proved"), lines
        for point in (random_point(random) for _ in range(20 * (verdict.kind != "refuted"))):
            with suppress(Unclear):
                if all_true(claim.assume, point):
                    assert verdict.kind == "proved" and all_true(claim.show, point), lines
    assert {"proved", "refuted"} <= kinds
