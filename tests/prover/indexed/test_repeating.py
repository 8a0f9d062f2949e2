"""A proof depends on its claim alone: not on hashing, nor on what was proved before."""

import os
import subprocess
import sys

PROGRAM = """
import sys
from symattn.prover.outcomes import Options
from symattn.prover.jobs import settled
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

scope = declare(vectors="x[n] y[n]", matrices="A[n, n]")
for text in sys.argv[1:]:
    result = settled("claim", make_claim(text, [], scope), 120, Options())
    print(result.verdict, result.certificate["sha256"], result.outline)
"""
CLAIMS = [
    "sum(x)**2 <= n*sum(x**2) + max(abs(y))",
    "max(x + y) <= max(x) + max(y) + norm(x)",
    "norm(softmax(A @ x) - softmax(A @ y)) <= opnorm(A)*norm(x - y)/2",
    "norm(tanh(x) - tanh(y)) <= norm(x - y)",
    "sum(j for j in range(n)) == n*(n - 1)/2",
]


def proofs(claims, seed):
    words, environment = [sys.executable, "-c", PROGRAM, *claims], {"PYTHONHASHSEED": seed}
    output = subprocess.check_output(words, env=os.environ | environment, text=True)
    return output.splitlines()


def test_the_same_proof_is_found_again_and_under_another_hash_seed():
    twice, backwards = proofs(2 * CLAIMS, "1"), proofs(CLAIMS[::-1], "2")
    assert [line.split()[0] for line in backwards] == ["proved"] * len(CLAIMS)
    assert twice == 2 * backwards[::-1]
