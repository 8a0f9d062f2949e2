"""What a worker does with a claim. Only workers import this, and with it the search."""

import time

from symattn.kernel.claims import Claim
from symattn.prover.outcomes import Options
from symattn.prover.results import CheckResult, result_of_outcome
from symattn.prover.settling import settle


def settled(name: str, claim: Claim, seconds: float, options: Options) -> CheckResult:
    began = time.monotonic()
    outcome = settle(claim, 0.97 * seconds, options)
    return result_of_outcome(name, claim, outcome, time.monotonic() - began)
