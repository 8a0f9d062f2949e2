import pytest
import sympy as sp

from symattn.errors import InputError
from symattn.syntax.from_sympy import symbol_assumptions, symbols_in, unmet_assumption
from symattn.syntax.printing import claim_lines
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

x, j = sp.symbols("x j")
k = sp.Symbol("k", integer=True)
n = sp.Symbol("n", integer=True, positive=True)


def lines(relation):
    return claim_lines(make_claim(relation, symbol_assumptions(symbols_in([relation])), declare()))


@pytest.mark.parametrize(
    ("relation", "read"),
    [
        (sp.sin(sp.pi * x) <= sp.erf(x), ["show sin(pi()*x) <= erf(x)"]),
        (sp.ceiling(x) >= sp.sign(x), ["show ceil(x) >= sign(x)"]),
        (sp.Or(x > 0, sp.atan(x) <= 0), ["show x > 0 or atan(x) <= 0"]),
        (sp.Piecewise((x, x > 0), (1, True)) > 0, ["show (x if x > 0 else 1) > 0"]),
        (sp.Derivative(sp.cos(x), x) <= 1, ["show diff(cos(x), x) <= 1"]),
        (k**2 >= k, ["integers k", "show k**2 >= k"]),
        (
            sp.Sum(x**j, (j, 1, n)) > 0,
            ["integers n", "assume n > 0", "show sum(x**j for j in range(1, 1 + n)) > 0"],
        ),
        (
            sp.Symbol("m", odd=True) > x,
            ["integers m", "assume m - 2*floor(m/2) == 1", "show m > x"],
        ),
    ],
)
def test_relations(relation, read):
    assert lines(relation) == read


@pytest.mark.parametrize(
    ("relation", "cause"),
    [
        (sp.Sum(x**j, (j, 1, k)) > 0, "may run backwards"),
        (sp.gamma(x) > 0, "unknown function 'gamma'"),
        (sp.Function("f")(x) > 0, "your own SymPy function"),
        (sp.IndexedBase("a")[k] > 0, "write arrays as text"),
    ],
)
def test_refusals(relation, cause):
    with pytest.raises(InputError, match=cause):
        lines(relation)


def test_an_assumption_that_claims_cannot_state_is_checked_at_the_point():
    symbols = {"p": sp.Symbol("p", prime=True)}
    assert [unmet_assumption(symbols, {"p": p}) for p in ("4", "5")] == ["p is prime", None]
