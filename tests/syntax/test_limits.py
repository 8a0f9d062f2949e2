"""A short text that means a huge claim is refused, and reading claims holds on to no memory."""

import gc
import pickle

import pytest

from symattn.errors import InputError
from symattn.kernel.terms import Term
from symattn.syntax import limits
from symattn.syntax.latex import claim_latex
from symattn.syntax.printing import claim_lines
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

SCOPE = declare("x[n]", "W[n, n]")


def nested(form, core, depth):
    for _ in range(depth):
        core = form.replace("#", core)
    return core


def chain(first, step, length):
    return [first, *(step.format(k=k + 1, before=k) for k in range(length))]


@pytest.mark.parametrize(
    ("written", "let", "cause"),
    [
        (nested("(#)", "t", 5000) + " > 0", [], "40 levels"),
        ("-" * 5000 + "t > 0", [], "40 levels"),
        ("√" * 5000 + "t > 0", [], "40 levels"),
        ("not " * 5000 + "t > 0", [], "40 levels"),
        ("t" + "**t" * 5000 + " > 0", [], "40 levels"),
        ("W" + ".T" * 5000 + " == W", [], "40 levels"),
        ("W @ " * 5000 + "x == x", [], "40 levels"),
        ("(" + "1 if t > 0 else " * 5000 + "0) > 0", [], "40 levels"),
        ("sum(1" + " for j in range(n)" * 5000 + ") > 0", [], "40 levels"),
        (" or ".join(["t > 0"] * 200), [], "250 operators deep"),
        ("9**9**9**9 > 0", [], "100,000 digits"),
        ("1e999999999 > 0", [], "100,000 digits"),
        ("1e99999" + "/3" * 100 + " > 0", [], "digits in all"),
        ("t**100000 > 0", [], "at most 10,000"),
        (nested("(#)**8", "W", 9) + " == W", [], "100,000 symbols"),
        (nested("softmax(#)", "W", 38) + " == W", [], "50,000 steps"),
        ("p40 > 0", chain("p0 = t", "p{k} = p{before}*p{before}", 40), "100,000 symbols"),
        ("p150 > 0", chain("p0 = t", "p{k} = 1 + exp(p{before})", 150), "170 operators deep"),
        (
            "f9(t) > 0",
            chain("f0(z) = z", "f{k}(z) = " + nested("f{before}(#)", "z", 3), 9),
            "steps",
        ),
        ("t > 0", chain("p0 = t", "p{k} = t", 200), "200 definitions"),
        (" + ".join(f"sum(ones(m{k}))" for k in range(9)) + " > 0", [], "8 sizes"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_claim_past_a_limit_is_refused(written, let, cause):
    with pytest.raises(InputError, match=cause):
        make_claim(written, (), declare(let=let, scope=SCOPE))


@pytest.mark.parametrize(
    ("written", "let"),
    [
        (nested("tanh(1 - t/#**2)", "t", limits.MAX_NESTING - 2) + " > 0", []),
        ("p56 > 0", chain("p0 = t", "p{k} = 1 - exp(p{before})", 56)),
        ("p42 > 0", chain("p0 = t", "p{k} = -exp(-p{before})**-1", 42)),
        (" and ".join(f"log(t) > {k}" for k in range(1000)), []),
        ("f(f(f(W))) == W", ["f(Z) = Z + softmax(Z @ W @ Z.T) @ Z @ W"]),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_claim_within_the_limits_can_be_shown_and_sent(written, let):
    claim = make_claim(written, (), declare(let=let, scope=SCOPE))
    assert claim_lines(claim)[-1].startswith("show ")
    assert claim_latex(claim)[-1][0] == "show"
    assert pickle.loads(pickle.dumps(claim)) == claim


def test_reading_claims_keeps_no_terms():
    def terms_alive_after(numbers):
        for k in numbers:
            scope = declare(f"x{k}[n]", f"A{k}[n, n]", let=f"p = softmax(A{k} @ x{k})")
            claim = make_claim(f"sum(log(p[j]) for j in range(n)) < t{k} or p > 1", (), scope)
            assert claim_lines(claim) and claim_latex(claim)
        gc.collect()
        return sum(type(thing) is Term for thing in gc.get_objects())

    before = terms_alive_after(range(10))
    assert terms_alive_after(range(10, 50)) < before + 40  # not even one for each claim
