"""One record in the kernel is all that a new function needs."""

import subprocess
import sys

PROGRAM = """
import sys
from symattn.kernel import operators as o, terms
slope = lambda x: o.exp(x**2) * 2 / o.PI**o.HALF
o.FUNCTIONS["erfi"] = o.Function("erfi", slope, lambda x: x.erfi(), lambda s: s, is_odd=True)
terms.define(terms.Operator("erfi", "[rvm]"))

from symattn.prover.jobs import settled
from symattn.prover.outcomes import Options
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

for text in sys.argv[1:]:
    show, *assume = text.split("; ")
    claim = make_claim(show, assume, declare(vectors="v[n]"))
    print(settled("claim", claim, 60, Options()).verdict)
"""
VERDICTS = {
    "erfi(x) >= x; x >= 0": "proved",
    "erfi(1) < 1.651": "proved",
    "erfi(x) <= 2*x; 0 <= x <= 2": "refuted",
    "sum(erfi(v)) <= n*erfi(max(v))": "proved",
    "erfi(sum(v)) <= sum(erfi(v)); v >= 0": "refuted",
}


def test_claims_about_a_function_that_only_its_record_describes_are_settled():
    output = subprocess.check_output([sys.executable, "-c", PROGRAM, *VERDICTS], text=True)
    assert output.split() == list(VERDICTS.values())
