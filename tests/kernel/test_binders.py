"""The traps of binders, and each rule for them given the wrong steps nearest to a right one."""

import pytest
from kernel.steps import SCOPE, assume, claim, evident, refused, term

from symattn.certificates.documents import read_certificate, write_certificate
from symattn.kernel.axioms import AXIOMS
from symattn.kernel.claims import Claim, compare, formula
from symattn.kernel.derivatives import derivative
from symattn.kernel.errors import Unable
from symattn.kernel.normal import equal, normal
from symattn.kernel.operators import (
    ANY,
    FALSE,
    HALF,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    conditional,
    given,
    has_sign,
    is_within,
    range_facts,
)
from symattn.kernel.points import holds
from symattn.kernel.rules import attaining, derive, substituted
from symattn.kernel.signs import is_total, signs_by_form
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    SIZE,
    bind,
    build,
    ends,
    make,
    new_variable,
    num,
    opened,
    over,
    replace,
    variable,
    vector,
)
from symattn.kernel.verdicts import Verdict
from symattn.syntax.shapes import SHARED, sequence

a, b, v, W, n, m, i, k = map(SCOPE.term_of, "abvWnmik")
j, t, zero, one = variable("j", INTEGER), variable("t"), num(0), num(1)


def entry(place):
    return make("entry", a, place)


def positive(place):
    return has_sign(entry(place), POSITIVE)


def in_range(place, low, high):
    return [assume(fact) for fact in range_facts(place, low, high)]


def by_axiom(name, premises, *terms):
    return derive(name, AXIOMS[name](*terms)[-1], premises, *terms)


# The normal form.


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("sum(t*a + b)", "t*sum(a) + sum(b)"),
        ("sum(1 for j in range(n))", "n"),
        ("a @ (W @ b)", "(W.T @ a) @ b"),
        ("sum(a)*sum(b)", "sum(a[l]*b[j] for j in range(n) for l in range(n))"),
        ("sum(a[j] for j in range(n) if j == i)", "a[i]"),
        ("sum(t*j for j in range(k))", "t*sum(l for l in range(k))"),
    ],
)
def test_the_normal_form_knows_the_laws_of_sums(left, right):
    assert equal(term(left), term(right))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("sum(a*b)", "sum(a)*sum(b)"),
        ("sum(a)**2", "sum(a**2)"),
        ("sum(1/a)", "n/sum(a)"),
        ("sum(W)", "trace(W)"),
        ("sum(W[j, l]*a[j] for j in range(n) for l in range(n))", "sum(W @ a)"),
        ("sum(1 for j in range(n))", "sum(1 for j in range(m))"),
        ("sum(1 for j in range(k))", "k"),
        ("sum(1 for j in range(2, n))", "n - 2"),
        ("sum(j for j in range(n))", "sum(j for j in range(1, n + 1))"),
        ("sum(1 for j in range(n) if j == k)", "1"),
        ("sum(1 for j in range(n) if j == 1)", "1"),
        ("sum(1 for j in range(m) if j == i)", "1"),
        ("sum(1 for j in range(n - 1) if j == 0)", "1"),
        ("sum(1 for j in range(n) if 2*j == i)", "1"),
        (
            "sum(j for j in range(n) for l in range(j))",
            "sum(l for j in range(n) for l in range(j))",
        ),
        ("max(t*a)", "t*max(a)"),
        ("prod(t*a)", "t*prod(a)"),
    ],
)
def test_the_normal_form_keeps_different_sums_apart(left, right):
    assert not equal(term(left), term(right))


def test_a_range_with_a_real_end_counts_only_integers():
    assert equal(over("sum", num(HALF), num(3), lambda j: j), num(3))
    assert not equal(over("sum", zero, t**2, lambda j: one), t**2)


def test_no_undefined_factor_moves_out_of_a_sum_that_may_be_empty():
    def form(text):
        source = assume(text, ZERO)
        return derive("normalise", has_sign(normal(source.fact.term).term, ZERO), [source])

    assert evident("1/t", ANY, form("sum(a[j]/t for j in range(n))"))
    with refused("defined"):
        evident("1/t", ANY, form("sum(j/t for j in range(k))"))


# Signs and definedness.


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("sum(exp(a))", POSITIVE),
        ("sum(exp(j) for j in range(k))", NONNEGATIVE),
        ("sum(exp(j) for j in range(1, n))", NONNEGATIVE),
        ("sum(exp(a[j]) for j in range(n) if j != i)", NONNEGATIVE),  # none at n = 1
        ("prod(-exp(a))", POSITIVE | NEGATIVE),
        ("prod(0 for j in range(k))", NONNEGATIVE),
    ],
)
def test_a_strict_sign_needs_a_term(text, signs):
    assert signs_by_form(term(text)) == signs


@pytest.mark.parametrize(
    "text",
    [
        "sum(1/j for j in range(n))",
        "sum(0*log(n - 1 - j) for j in range(n))",
        "sum(a[j + 1] for j in range(n))",
        "max(a[j] for j in range(n) if j != i)",
        "max(j for j in range(k))",
        "(1/a)[i]*0",
        "len(1/a)",
        "a[1]",
        "a[k]",
        "v[i]",
    ],
)
def test_a_term_may_be_undefined_at_one_place_only(text):
    with refused("defined"):
        evident(text, ANY)


@pytest.mark.parametrize(
    ("text", "is_true"),
    [
        ("any(1/(1 - j) > 0 for j in range(2))", True),
        ("any(1/j > 0 for j in range(2))", False),
        ("not all(1/(1 - j) < 0 for j in range(2))", True),
        ("not all(1/j < 0 for j in range(2))", False),
    ],
)
def test_a_place_settles_all_or_any_only_if_those_before_it_are_defined(text, is_true):
    assert holds(formula(claim(text).show[0]), {}) is is_true


def test_what_is_known_of_one_range_or_place_is_not_known_of_another():
    reciprocals = over("sum", zero, n, lambda j: entry(j) ** -1)
    assert evident(reciprocals, POSITIVE, assume(over("all", zero, n, positive)))
    for known in (
        over("all", one, n, positive),
        over("all", zero, m, positive),
        over("any", zero, n, positive),
        positive(variable("#0", INDEX, n)),  # the name that the kernel likes for a generic place
    ):
        with refused("defined"):
            evident(reciprocals, POSITIVE, assume(known))


def test_a_size_is_no_real_number():
    for size in (t, k, n - 1, zero, num(HALF), n * t):
        with refused("size"):
            vector(size, lambda j: j)
        assert not is_within(zero, size) and not is_within(size - 1, size)
    with refused("only a real, an integer or an index"):
        bind("diff", n, t, n**2)
    with refused("new real variable"):
        derive("mean-value", FALSE, [assume(FALSE)] * 4, n**2, n, zero, one)


@pytest.mark.parametrize("text", ["abs(t)", "max(t*a)", "sum(abs(a - t))", "norm(t*a)", "relu(t)"])
def test_a_kink_has_no_evident_derivative(text):
    assert not is_total(derivative(term(text), t))
    assert not is_total(derivative(term(f"diff(t*({text}), t)"), t))
    with refused("undefined"):
        by_axiom("derivative", [], term(f"diff({text}, t)"))


def test_a_derivative_at_a_place_with_an_edge_is_not_smooth_there():
    """The slope 2 of 2 z hides that its place, sqrt(t), is undefined below 0."""
    z = variable("z")
    outer = bind("diff", t, zero, bind("diff", z, t**HALF, z * 2))
    with refused("undefined"):
        by_axiom("derivative", [], outer)
    with pytest.raises(Unable):
        holds(has_sign(outer, ZERO), {})


def test_a_derivative_passes_through_a_sum_whose_range_is_fixed():
    assert by_axiom("derivative", [], term("diff(sum(exp(t*a)), t)")).hypotheses == set()
    with refused("undefined"):
        by_axiom("derivative", [], bind("diff", t, one, over("sum", zero, t, lambda j: one)))
    with refused("undefined"):
        by_axiom("derivative", [], term("diff(log(t), t)"))


# Capture.


def test_a_value_is_never_captured():
    inner = bind("sum", j, zero, n, j * t)
    assert equal(replace(inner, {t: j}), j * bind("sum", j, zero, n, j))
    assert equal(substituted(inner, {t: j}), j * bind("sum", j, zero, n, j))
    assert replace(inner, {j: t}) is inner
    outer = bind("sum", k, zero, m, bind("sum", j, zero, n, j * k))
    assert opened(outer, j) is replace(inner, {t: j})


@pytest.mark.parametrize("ahead", range(1, 4))
def test_a_new_variable_is_none_that_a_certificate_has_named(ahead):
    """Captured, this would show that the sum of j is the sum of a constant."""
    named = variable(f"#new{int(new_variable().name[4:]) + ahead}", INTEGER)
    left, right = (bind("sum", j, one, num(3), body) for body in (j, named))
    alike = assume(bind("all", j, one, num(3), has_sign(j - j, ZERO)))
    with refused("condition"):
        derive("same-terms", has_sign(left - right, ZERO), [alike], left, right)


def test_a_rule_takes_no_loose_variable_and_no_notation():
    loose = build("bound", (), 0)
    for fact in (has_sign(loose, ANY), has_sign(make("norm", a), ANY)):
        with refused("whole core terms"):
            derive("assume", fact)
    with refused("replaced"):
        replace(term("sum(t*a)"), {t: loose})
    with refused("array variable"):
        make("entry", vector(n, lambda j: j), zero)


def test_rewriting_changes_a_free_variable_and_not_the_bound_one():
    source, equation = assume(bind("all", j, zero, n, has_sign(j * j, ZERO))), assume(j - k, ZERO)
    with refused("differ"):
        derive("rewrite", bind("all", j, zero, n, has_sign(k * k, ZERO)), [equation, source], j, k)
    slope, at_zero = term("diff(t*t, t)"), assume(t - zero, ZERO)
    assert equal(replace(slope, {t: zero}), bind("diff", t, zero, t * t))
    with refused("differ"):
        flat = has_sign(bind("diff", t, zero, zero * zero), ZERO)
        derive("rewrite", flat, [at_zero, assume(slope, ZERO)], t, zero)


# Logic.


def test_generalising_needs_a_new_variable_for_the_whole_range():
    goal = over("all", zero, n, lambda j: has_sign(j - 0, NONNEGATIVE))
    assert derive("generalise", goal, in_range(j, zero, n)[:1], j).hypotheses == set()
    with refused("escapes"):
        derive("generalise", over("all", zero, n, positive), [assume(positive(j))], j)
    with refused("escapes"):  # the range is wider than the one assumed
        wider = over("all", num(-1), n, lambda j: has_sign(j - 0, NONNEGATIVE))
        derive("generalise", wider, in_range(j, zero, n)[:1], j)
    with refused("escapes"):
        same = derive("algebra", has_sign(j - j, ZERO), [], zero)
        derive("generalise", over("all", zero, n, lambda p: has_sign(p - j, ZERO)), [same], j)
    for low, high, place in [(zero, m, i), (num(-1), n, i), (zero, n, n), (zero, n, t)]:
        with refused("another range"):
            goal = over("all", low, high, lambda j: has_sign(j, NONNEGATIVE))
            derive("generalise", goal, [assume(place, NONNEGATIVE)], place)
    with refused("ends"):
        goal = over("all", zero, t**-1, lambda j: has_sign(one, POSITIVE))
        derive("generalise", goal, [evident(one, POSITIVE)], j)


def test_an_induction_may_rest_only_on_earlier_places():
    def trivial(low, high):
        return evident(one, POSITIVE, assume(over("all", low, high, lambda j: true.fact)))

    true = evident(one, POSITIVE)
    always = over("all", zero, n, lambda j: true.fact)
    assert derive("induction", always, [trivial(zero, j)], j).hypotheses == set()
    for low, high in [(zero, j + 1), (num(-1), j)]:
        with refused("escapes"):
            derive("induction", always, [trivial(low, high)], j)
    assert derive("induction", always, [trivial(zero, n)], j).hypotheses == {always}
    with refused("escapes"):
        derive("generalise", always, [trivial(zero, j)], j)


@pytest.mark.parametrize("rule", ["specialise", "exhibit"])
def test_a_place_must_be_an_integer_in_range(rule):
    def used(place, *support):
        if rule == "exhibit":
            goal = over("any", zero, n, positive)
            return derive(rule, goal, [assume(positive(place)), *support], place)
        general = assume(over("all", zero, n, positive))
        return derive(rule, positive(place), [general, *support], place)

    above, below = in_range(k, zero, n)
    assert used(i) and used(k, above, below).hypotheses > {above.fact, below.fact}
    for place, support in [
        (k, [above]),
        (k, [below]),
        (k, [above, assume(n - k, NONNEGATIVE)]),
        (t, in_range(t, zero, n)),
        (variable("i", INDEX, m), []),
        (one, []),
        (n, []),
        (make("floor", t**-1) * 0, []),
    ]:
        with refused("out of range"):
            used(place, *support)


def test_all_and_any_do_not_stand_in_for_each_other():
    some, every = (over(op, zero, n, positive) for op in ("any", "all"))
    with refused("not the body"):
        derive("specialise", positive(i), [assume(some)], i)
    with refused("not the body"):
        derive("exhibit", every, [assume(positive(i))], i)
    with refused("with all"):
        derive("generalise", some, [assume(FALSE)], j)
    with refused("with any"):
        derive("choose", FALSE, [assume(every), assume(FALSE)], j)


def test_a_witness_does_not_escape():
    some, witness = assume(over("any", zero, n, positive)), assume(positive(j))
    again = derive("exhibit", some.fact, [witness, *in_range(j, zero, n)], j)
    assert derive("choose", some.fact, [some, again], j).hypotheses == {some.fact}
    with refused("escapes"):
        derive("choose", positive(j), [some, witness], j)
    with refused("escapes"):
        clash = evident(entry(j), frozenset(), witness, assume(entry(j), NEGATIVE))
        derive("choose", FALSE, [some, clash], j)
    with refused("escapes"):
        other = assume(over("any", zero, n, lambda p: has_sign(p - j, POSITIVE)))
        derive("choose", FALSE, [other, assume(FALSE)], j)


def test_each_alternative_discharges_only_itself():
    left, right = positive(i), positive(k)
    options, goal = assume(make("or", left, right)), make("or", right, left)
    branches = [derive("either", goal, [assume(part)]) for part in (left, right)]
    assert derive("alternatives", goal, [options, *branches]).hypotheses == {options.fact}
    assert len(derive("alternatives", goal, [options, *branches[::-1]]).hypotheses) == 3
    with pytest.raises(ValueError, match="shorter"):
        derive("alternatives", goal, [options, branches[0]])
    with refused("something else"):
        derive("alternatives", left, [options, assume(left), assume(right)])
    with refused("conjunction"):
        derive("part", left, [options])
    with refused("disjunction"):
        derive("either", make("and", left, right), [assume(left)])
    with refused("conjunction"):
        derive("both", make("and", left, right), [assume(left), assume(left)])


def test_an_eigenvector_is_new_and_of_a_defined_matrix():
    def chosen(matrix, u, goal=None):
        top = term(f"opnorm({matrix})").args[0].args[0]
        unit = assume(attaining(top, u)[0])
        branch = unit if goal is None else evident(goal, POSITIVE, unit)
        return derive("eigenvector", branch.fact, [branch], top, u)

    assert chosen("W", b, one).hypotheses == set()
    for matrix, u, goal, cause in [
        ("W", b, None, "escapes"),
        ("diag(b)", b, one, "escapes"),
        ("W/t", b, one, "undefined"),
        ("W", v, one, "does not fit"),
    ]:
        with refused(cause):
            chosen(matrix, u, goal)


# Instances.


def instance(lemma, values, *support):
    pairs = [part for pair in values.items() for part in pair]
    return derive("instantiate", substituted(lemma.fact, values), [lemma, *support], *pairs)


@pytest.mark.parametrize(
    ("x", "good", "bad"),
    [
        (k, n - 2, t),
        (k, make("floor", t), k / 2),
        (m, n + 1, n - 1),
        (m, num(2), zero),
        (m, n * m, k),
        (i, n - 1, n),
        (i, zero, one),
        (i, zero, variable("i", INDEX, m)),
    ],
)
def test_a_value_must_fit_its_variable(x, good, bad):
    lemma = evident(x**2, NONNEGATIVE)
    assert instance(lemma, {x: good}).fact.term is good**2
    with refused("does not fit"):
        instance(lemma, {x: bad})


def test_an_index_follows_its_size():
    lemma = by_axiom("index-range", [], i)
    assert instance(lemma, {n: m + 1, i: m + 1 - 1}).hypotheses == set()
    with refused("needs a value"):
        instance(lemma, {n: one})
    with refused("does not fit"):
        instance(lemma, {n: one, i: i})


def test_an_array_is_read_only_where_its_value_is_defined():
    logarithms = term("log(b)")
    support = assume(over("all", zero, n, lambda j: has_sign(make("entry", b, j), POSITIVE)))
    assert instance(evident(entry(i), ANY), {a: logarithms}, support)
    with refused("may be undefined"):
        instance(evident(entry(i), ANY), {a: logarithms})
    for reading in (entry(k), entry(n), over("sum", zero, m, entry)):
        with refused("is read where"):
            instance(evident(reading, ANY), {a: logarithms}, support)
    with refused("is read where"):  # or a constant vector would hide that 1/t is undefined
        instance(assume(entry(t**-1), ANY), {a: vector(n, lambda j: one)})


# Axioms.

SUM = over("sum", zero, k, entry)
GREATEST = term("max(a[j] for j in range(n) if b[j] > 0)")


def test_the_ends_of_a_sum():
    for name, right, wrong in [
        ("empty-range", NONPOSITIVE, NONNEGATIVE),
        ("last-term", POSITIVE, NONNEGATIVE),
    ]:
        assert by_axiom(name, [assume(k - 0, right)], SUM)
        with refused("condition"):
            by_axiom(name, [assume(k - 0, wrong)], SUM)
        with refused("is about sum"):
            by_axiom(name, [], GREATEST)
    with refused("integers"):
        by_axiom("last-term", [assume(t - 0, POSITIVE)], over("sum", zero, t, lambda j: j))
    for name in ("last-term", "each-defined"):
        with refused("undefined"):
            by_axiom(name, [], term("sum(1/a)"))


def test_equal_terms_make_equal_binders_only_of_one_kind_and_range():
    left, right = term("sum(a)"), term("sum(b)")
    assert by_axiom("same-terms", [assume("a == b")], left, right)
    for known in ("a >= b", "a[i] == b[i]", "any(a[j] == b[j] for j in range(n))"):
        with refused("condition"):
            by_axiom("same-terms", [assume(known)], left, right)
    for pair in [(left, term("prod(b)")), (left, term("sum(v)")), (GREATEST, term("max(b)"))]:
        with refused("binders differ"):
            by_axiom("same-terms", [assume("a == b")], *pair)


def test_a_maximum_bounds_only_what_it_selects_and_is_attained_only_if_it_selects_something():
    selected = assume(opened(GREATEST, i, 2), POSITIVE)
    assert by_axiom("greatest-bound", [selected, *in_range(i, *ends(GREATEST))], GREATEST, i)
    with refused("condition"):
        by_axiom("greatest-bound", in_range(i, zero, n), GREATEST, i)
    with refused("condition"):
        by_axiom("greatest-bound", in_range(k, zero, m), term("max(a)"), k)
    with refused("integers"):
        by_axiom("greatest-bound", in_range(t, zero, n), term("max(a)"), t)
    with refused("undefined"):
        by_axiom("greatest-bound", in_range(i, zero, n), term("max(1/a)"), i)
    assert by_axiom("greatest-attained", [], term("max(a)"))
    with refused("undefined"):
        by_axiom("greatest-attained", [selected], GREATEST)


def test_the_other_axioms_take_only_their_own_terms():
    top = term("opnorm(W)").args[0].args[0]
    assert by_axiom("top-bound", [], top, term("a"))
    for name, premises, terms, cause in [
        ("top-bound", [], (top, term("v")), "does not fit"),
        ("top-bound", [], (top, term("1/a")), "undefined"),
        ("index-range", [], (k,), "about index"),
        ("integer-gap", [assume(t, POSITIVE)], (t,), "integers"),
        ("integer-gap", [assume(k, POSITIVE)], (k**-1,), "integers"),
        ("integer-gap", [], (i,), "condition"),
        ("power-at-zero", [assume(t, ZERO)], (t, i), "condition"),
        ("power-below", [], (num(-1), t), "integers"),
        ("if-then", [], (conditional(t, POSITIVE, one, zero),), "condition"),
        ("if-else", [assume(t, NONNEGATIVE)], (conditional(t, ZERO, one, zero),), "condition"),
        ("floor-below", [], (t**-1,), "undefined"),
    ]:
        with refused(cause):
            by_axiom(name, premises, *terms)


# A certificate's statement must be its claim.


@pytest.mark.parametrize(
    "side",
    [entry(k), over("sum", zero, t, lambda j: j), conditional(t, ANY, one, zero), given(t, t)],
)
def test_a_claim_holds_no_core_term(side):
    """`a[k] == a[k]` is false out of range, and yet that is how a true fact on entries prints."""
    with refused("not in the notation"):
        Claim((), (compare(side, "==", side),))


def test_a_generator_starts_with_a_for():
    with refused("starts with"):
        make("max-of", make("only", claim("t > 0").show[0], t))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (variable("a", ARRAY, SHARED), variable("b", ARRAY, sequence("X").shape[0])),
        (variable("X", ARRAY, SHARED, SHARED), variable("b", ARRAY, sequence("X").shape[0], n)),
        (variable("a", ARRAY, SHARED), variable("X", ARRAY, variable("len(X)", SIZE))),
    ],
)
def test_a_certificate_has_no_size_that_its_statement_hides(left, right):
    def zeros(shape):
        return (zeros(shape[1:]),) * int(point[shape[0]].number) if shape else zero

    false = Claim((), (compare(make("len", left), "==", make("len", right)),))
    point = {x: num(1 + (x is SHARED)) for x in false.variables if x.op == SIZE}
    point |= {x: zeros(x.shape) for x in (left, right)}
    with refused("unstated size"):
        read_certificate(write_certificate(Verdict("refuted", false, (), point), "lengths"))
