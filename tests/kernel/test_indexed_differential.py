"""Binders against a separate evaluator, on seeded random terms at sizes 1 to 5.

Each test counts its comparisons, so that it cannot pass by skipping them all.
"""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from kernel.indexed_reference import STEP, agree, is_true, less, or_none, over, truth, value
from kernel.indexed_terms import A, Core, Notation, i, k, kernel_point, m, n, points, t, x, y
from kernel.reference import SKIPPED, Unclear, sign

from symattn.kernel import terms
from symattn.kernel.axioms import AXIOMS
from symattn.kernel.claims import meaning, outcomes
from symattn.kernel.derivatives import derivative, is_continuous
from symattn.kernel.errors import RuleError, Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, COMPARISONS, has_sign, is_integer, range_facts
from symattn.kernel.points import holds
from symattn.kernel.rules import derive, substituted
from symattn.kernel.signs import ByForm
from symattn.kernel.terms import Signs, bind, ends, make, num, opened, rebuilt, replace, vector
from symattn.syntax.printing import text


@pytest.fixture
def random():
    return Random(0)


def same(expected, found):
    return expected is found if expected is None or found is None else agree(expected, found)


@pytest.mark.parametrize("op", ["sum", "prod", "greatest"])
def test_the_normal_form_keeps_the_value_wherever_there_is_one(random, op):
    compared, core = 0, Core(random)
    for _ in range(300 if op == "sum" else 60):
        term = core.binder(op, 2) * core.term(random.randint(0, 1))
        for point in points(random):
            with suppress(*SKIPPED):
                expected = value(term, point)
                assert same(expected, or_none(value, normal(term).term, point)), (text(term), point)
                compared += 1
    assert compared > (800 if op == "sum" else 100)


def test_nested_sums_keep_their_value_when_they_merge_and_commute(random):
    def nest(depth, places):
        def body(j):
            inner, pick = (*places, j), random.choice
            factors = [make("entry", A, pick(inner), pick(inner)), make("entry", x, pick(inner))]
            factors += [nest(depth - 1, inner) ** pick([1, 1, 2])] if depth else []
            return terms.product(factors)

        return terms.over("sum", num(0), random.choice([n, m]), body)

    for term in (nest(random.choice([1, 2]), ()) for _ in range(20)):
        for point in points(random, (1, 2)):
            assert value(normal(term).term, point) == value(term, point), (text(term), point)


def true_formulas(random, point, binder):
    """Some that hold at the point, and that are about the binder's range and its parts."""
    low, high = ends(binder)
    candidates = [has_sign(part, s) for part in (high - low, t) for s in COMPARISONS.values()]
    for signs in [ANY, *random.sample(list(COMPARISONS.values()), 3)]:
        for array in (x, y):
            body = has_sign(make("entry", array, terms.build("bound", (), 0)), signs)
            candidates.append(make("all", *random.choice([(low, high), (num(0), n)]), body))
        candidates.append(
            make("all", low, random.choice([high, k]), has_sign(binder.args[-1], signs))
        )
    return [f for f in random.sample(candidates, 8) if is_true(f, point)]


def test_what_the_form_shows_is_so(random):
    defined, signed, core = 0, 0, Core(random)
    for _ in range(250):
        binder = core.binder(random.choice(core.binders), random.randint(0, 2))
        for point in points(random, (1, random.randint(2, 5))):
            with suppress(Unclear):
                known = ByForm(true_formulas(random, point, binder))
                found, case = or_none(value, binder, point), (text(binder), point)
                if known.is_defined(binder):
                    assert found is not None, case
                    defined += 1
                if found is not None:
                    assert sign(found) in known.if_defined(binder), case
                    assert not is_integer(binder) or found.denominator == 1, case
                    signed += known.if_defined(binder) != ANY
    assert defined > 200 and signed > 100


def test_a_place_that_is_shown_to_be_in_range_is(random):
    shown, core = 0, Core(random)
    for _ in range(400):
        (low, high), j = core.limits(()), random.choice([core.integer(()), t, k - 1, n - 1 - 1])
        for point in points(random, (1, 3)):
            facts = range_facts(j, low, high)
            known = ByForm(f for f in facts if is_true(f, point) and random.random() < 0.8)
            if known.shows_within(j, low, high):
                assert value(j, point).denominator == 1 and all(is_true(f, point) for f in facts)
                shown += 1
    assert shown > 150


def test_a_defined_derivative_of_a_sum_is_its_slope_on_both_sides(random):
    compared, core = 0, Core(random)
    for term in (core.binder("sum", 2) for _ in range(300)):
        for point in points(random) if t in term.free else ():
            with suppress(*SKIPPED):
                level, slope = value(term, point), value(derivative(term, t), point)
                for step in (STEP, -STEP):
                    nearby = or_none(value, term, point | {t: point[t] + step})
                    assert nearby is not None, (text(term), point)
                    assert agree(slope, over(less(nearby, level), step)), (text(term), point)
                compared += 1
    assert compared > 150


def test_a_binder_that_is_called_continuous_does_not_jump(random):
    compared, core = 0, Core(random)
    for term in (core.binder(random.choice(core.binders), 1) for _ in range(400)):
        for point in points(random, (1, 3)) if t in term.free and is_continuous(term, t) else ():
            for step in (STEP, -STEP):
                with suppress(*SKIPPED):
                    change = less(value(term, point | {t: point[t] + step}), value(term, point))
                    assert abs(change) < 1e-4, (text(term), point)
                    compared += 1
    assert compared > 100


def _same_but_for_the_body(core, binder):
    other = core.binder(binder.op, 0).args[-1]
    body = core.pick([binder.args[-1] * t, make("abs", binder.args[-1]), other])
    return binder, rebuilt(binder, [*binder.args[:-1], body])


def _matrix_and_vector(core):
    def row(j):
        return vector(m, lambda column: core.term(1, (j, column)))

    return make("top", vector(m, row)), vector(m, lambda j: core.term(1, (j,)))


def _any_binder(core):
    return core.binder(core.pick(["sum", "prod", "greatest"]), 1)


ARGUMENTS = {
    "index-range": lambda core: [core.integer(())],
    "derivative": lambda core: [bind("diff", t, core.leaf(()), core.binder("sum", 1) * t)],
    "empty-range": lambda core: [_any_binder(core)],
    "last-term": lambda core: [_any_binder(core)],
    "each-defined": lambda core: [_any_binder(core)],
    "same-terms": lambda core: _same_but_for_the_body(core, _any_binder(core)),
    "greatest-bound": lambda core: [core.binder("greatest", 1), core.pick([i, k, t, n - 1])],
    "greatest-attained": lambda core: [core.binder("greatest", 1)],
    "top-bound": _matrix_and_vector,
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_an_axiom_holds_wherever_its_conditions_do(random, name):
    compared, core = 0, Core(random)
    for _ in range(15 if name == "top-bound" else 70):
        arguments = ARGUMENTS[name](core)
        for point in points(random):
            with suppress(RuleError, Unclear):  # the axiom may be about other terms
                defined, conditions, conclusion = AXIOMS[name](*arguments)
                if None not in [or_none(value, term, point) for term in defined] and all(
                    is_true(condition, point) for condition in conditions
                ):
                    assert is_true(conclusion, point, rounding=True), (text(conclusion), point)
                    compared += 1
    assert compared > 25


def test_no_axiom_is_left_out():
    from kernel.test_differential import SCALAR_AXIOMS

    assert set(AXIOMS) == {*ARGUMENTS, *SCALAR_AXIOMS}


def test_opening_replacing_and_substituting_mean_a_change_of_the_point(random):
    compared, core = 0, Core(random)
    for _ in range(60):
        term, new, place = core.binder("sum", 2), core.binder("sum", 0), core.integer(())
        for point in points(random, (1, 3)):
            with suppress(*SKIPPED):
                moved = point | {t: value(new, point)}
                for changed in (replace(term, {t: new}), substituted(term, {t: new})):
                    assert same(or_none(value, term, moved), or_none(value, changed, point))
                body = or_none(value, term.args[2], point, (value(place, point),))
                assert same(body, or_none(value, opened(term, place), point))
                compared += 1
    assert compared > 80


def test_an_instance_has_the_lemmas_value_at_the_changed_point(random):
    compared, core = 0, Core(random)
    for _ in range(120):
        term, size = core.binder("sum", 1), random.choice([n, m, n + 1, num(2)])
        row = vector(size, lambda j: core.term(1, (j,)))
        values = {n: size, i: size - 1, x: row, k: random.choice([i, k + 1])}
        support = [derive("assume", terms.over("all", num(0), size, defined_at(row)))]
        with suppress(RuleError, Unclear):
            instance = substituted(has_sign(term, ANY), values)
            pairs = [part for pair in values.items() for part in pair]
            lemma = derive("assume", has_sign(term, ANY))
            theorem = derive("instantiate", instance, [lemma, *support], *pairs)
            assert theorem.hypotheses == {instance, support[0].fact}
            for point in points(random, (1, 2, 4)):
                if is_true(support[0].fact, point):
                    moved = point | {old: value(new, point) for old, new in values.items()}
                    moved[x] = everywhere(row, point)
                    assert same(or_none(value, term, moved), or_none(value, instance.term, point))
                    compared += 1
    assert compared > 150


def defined_at(row):
    return lambda j: has_sign(opened(row, j), ANY)


def everywhere(row, point):
    """An array whose entry at any subscript is the body of a `vector`, or 0 if that has none."""
    return lambda j: or_none(value, row.args[1], point, (j,)) or Fraction(0)


NOTATION = {
    "real": lambda notation: notation.real(notation.pick([1, 2])),
    "vector": lambda notation: notation.array(1, (), notation.pick([n, m, num(2)])),
    "matrix": lambda notation: notation.array(1, (), *notation.pick([(n, m), (m, m), (num(2), n)])),
    "derivative": lambda notation: notation.slope(*notation.pick([(), (n,)])),
}


@pytest.mark.parametrize("kind", NOTATION)
def test_notation_has_the_value_of_its_meaning_or_like_it_has_none(random, kind):
    compared, undefined, notation = 0, 0, Notation(random)
    for term in (NOTATION[kind](notation) for _ in range(200 if kind == "real" else 50)):
        for point in points(random, (1, random.randint(2, 5))):
            with suppress(Unclear):
                expected = or_none(value, term, point)
                assert same(expected, or_none(value, meaning(term), point)), (text(term), point)
                compared, undefined = compared + 1, undefined + (expected is None)
    assert compared - undefined > 25 and undefined > 10


def test_a_statement_holds_fails_or_is_undefined_as_in_python(random):
    seen, notation = [], Notation(random)
    for statement in (notation.statement(random.choice([1, 2])) for _ in range(150)):
        for point in points(random, (1, random.randint(2, 5))):
            with suppress(Unclear, Unable):
                expected = or_none(truth, statement, point)
                for formula, wanted in zip(outcomes(statement), (True, False), strict=True):
                    assert is_true(formula, point) == (expected is wanted), (text(statement), point)
                    assert holds(formula, kernel_point(point)) == (expected is wanted)
                seen.append(expected)
    assert min(map(seen.count, (True, False, None))) > 40


def test_the_kernels_own_points_agree(random):
    compared, notation = 0, Notation(random)
    for term in (NOTATION[kind](notation) for kind in ["real", "real", "real", "derivative"] * 30):
        for point in points(random, (1, random.randint(2, 5))) if not term.shape else ():
            with suppress(Unclear, Unable):
                level = or_none(value, term, point)
                signs = ANY if level is None else Signs({sign(level)})
                found = holds(has_sign(meaning(term), signs), kernel_point(point))
                assert found == (level is not None), (text(term), point)
                compared += 1
    assert compared > 150
