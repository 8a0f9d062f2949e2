"""Terms as people see them: folded back into notation, and typeset."""

import pytest

from symattn.kernel.claims import formula, meaning
from symattn.kernel.normal import normal
from symattn.kernel.terms import num
from symattn.syntax.folding import folded
from symattn.syntax.latex import claim_latex, latex, point_latex
from symattn.syntax.parser import parse_statements, parse_term
from symattn.syntax.printing import formula_text, text
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

SCOPE = declare("x[n] y[n]", "A[n, n]", indices="i < n")


def term(written):
    return parse_term(written, SCOPE)


@pytest.mark.parametrize(
    "written",
    [
        *("softmax(b*x)[i]", "softmax(x) @ y", "logsumexp(x)", "sum(x)", "mean(x)", "x[-1]"),
        *("max(x) - min(y)", "norm(x - y)", "norm(x, 1)", "norm(x, inf)", "norm(A)", "opnorm(A)"),
        *("x @ y", "x @ A @ y", "norm(A @ x)", "trace(A)", "entropy(x)", "kl(x, y)"),
        *("sigmoid(t)", "tanh(t) + relu(s)", "max(s, t)", "gelu(t)", "norm(x - basis(n, i))"),
        "sum(x[j] for j in range(n) if j != i)",
        "max(x[j] for j in range(n) if j != i)",
        "sum(1/j for j in range(1, n + 1))",
    ],
)
def test_a_meaning_folds_back_into_its_notation(written):
    assert text(folded(meaning(term(written)))) == written


def test_the_claims_own_notation_is_tried_first():
    core = meaning(term("attn(A, x, A) + layernorm(x, eps)[i]"))
    known = parse_statements("attn(A, x, A) < layernorm(x, eps)", SCOPE)
    assert text(folded(core, known)) == "attn(A, x, A) + layernorm(x, eps)[i]"


def test_a_normal_form_folds():
    assert text(folded(normal(meaning(term("x @ softmax(x)/2"))).term)) == "(softmax(x) @ x)/2"


def test_a_formula_prints_with_names_that_clash_with_nothing():
    (statement,) = parse_statements("x > j or k == 1", SCOPE)
    assert formula_text(formula(statement)) == ("all(x[l] - j > 0 for l in range(n)) or k - 1 == 0")


@pytest.mark.parametrize(
    ("written", "typeset"),
    [
        ("norm(A)", r"\left\| A \right\|_{F}"),
        ("norm(x, inf)", r"\left\| x \right\|_{\infty}"),
        ("x*y", r"x \odot y"),
        ("x[0] + x[-1] + x[i]", "{x}_{1} + {x}_{n} + {x}_{i}"),
        ("n - 1 - i", "n - i"),
        ("sum(x[j] for j in range(n))", r"\sum_{j = 1}^{n} {x}_{j}"),
        ("sum(r**j for j in range(n))", r"\sum_{j = 0}^{n - 1} {r}^{j}"),
        (
            "sum(j*x[j + 1] for j in range(i))",
            r"\sum_{j = 1}^{i - 1} \left( j - 1 \right)\, {x}_{j + 1}",
        ),
        ("max(x[j] for j in range(n) if j != i)", r"\max_{1 \le j \le n : j \ne i} {x}_{j}"),
        ("pi*pi()", r"\mathit{pi}\, \pi "),
        ("mu + μ", r"\mathit{mu} + \mu "),
        ("sigma*sigmoid(t)", r"\sigma \, \operatorname{sigmoid}\left( t \right)"),
    ],
)
def test_typesetting(written, typeset):
    assert latex(term(written)) == typeset


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("𝐱", "x"),
        ("ℓ", "l"),
        ("ℓ", "ell"),
        ("xᵢ", "xi"),
        ("x1", "x_1"),
        ("ς", "σ"),
        ("a_1", "a[0]"),
    ],
)
def test_what_a_claim_keeps_apart_is_typeset_apart(one, other):
    left, right = claim_latex(make_claim(f"{one} < {other}", (), declare("a")))[-1][1].split(" < ")
    assert left != right


def test_an_index_counts_from_one_in_the_statement_and_in_the_point():
    assert ("indices", r"1 \le i \le n") in claim_latex(make_claim("x[i] > 0", (), SCOPE))
    assert point_latex({term("i"): num(0), term("n"): num(1)}) == r"i = 1,\ n = 1"


def test_a_long_vector_is_typeset_in_brief():
    assert point_latex({term("x"): (num(0),) * 999 + (num(1),)}) == (
        r"x = \left( 0, 0, 0, \ldots, 0, 1 \right)"
    )


def test_a_factor_over_itself_is_left_out_of_an_outline():
    (claim,) = make_claim("t*n/n > 0", (), declare(sizes="n")).show
    assert text(folded(meaning(claim.args[0]))) == "t"


def test_the_shared_size_is_named_by_an_array_beside_the_term():
    claim = make_claim("len(v) > 0", (), declare("v"))
    assert text(meaning(claim.show[0].args[0]), beside=claim.variables) == "len(v)"
