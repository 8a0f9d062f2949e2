"""`symattn.check`: settling claims in child processes, under a time limit."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from symattn.syntax.parser import Names, declare
from symattn.syntax.statements import as_list, make_claim
from symattn.kernel.claims import Claim
from symattn.processes import Lost, run_all
from symattn.prover.limits import MEMORY, shared_worker, time_limit
from symattn.prover.results import CheckResult, result_of, unknown_result
from symattn.prover.settling import Options, Unknown, settle

_GRACE = 0.25  # seconds, for writing the certificate of a proof that was found at the last moment


def check(
    claim: Any,
    assume: Any = (),
    *,
    vectors: Names = (),
    matrices: Names = (),
    sequences: Names = (),
    timeout: float = 10,
    name: str = "claim",
) -> CheckResult:
    """Prove or refute a claim, given as text or as a SymPy relation, like its assumptions."""
    scope, assumed = declare(vectors, matrices, sequences), as_list(assume)
    if all(isinstance(source, str) for source in (claim, *assumed)):
        return check_one(name, make_claim(claim, assumed, scope), timeout)
    from symattn.syntax.from_sympy import symbol_assumptions, symbols_in, unmet_assumption

    symbols = symbols_in([claim, *assumed])
    parsed = make_claim(claim, assumed + symbol_assumptions(symbols), scope)
    result = check_one(name, parsed, timeout)
    point = result.counterexample or result.example
    if point and (unmet := unmet_assumption(symbols, point)):
        reason = (
            f"over the real numbers it is {result.verdict}, but claims cannot state that {unmet}, "
            f"and the point that was found does not fit that: {point}"
        )
        return unknown_result(name, parsed, reason, result.seconds)
    return result


def check_one(
    name: str, claim: Claim, timeout: float, options: Options | None = None
) -> CheckResult:
    seconds, began = time_limit(timeout), time.monotonic()
    worker = shared_worker()
    answer = worker.run(_job, name, claim, seconds, options or Options(), seconds=seconds + _GRACE)
    return _or_unknown(answer, name, claim, min(seconds, time.monotonic() - began))


def check_all(
    claims: Sequence[tuple[str, Claim]],
    timeout: float,
    progress: Callable[[int, int | None], None] = lambda done, total: None,
) -> list[CheckResult]:
    """The results in the claims' order, found on all cores."""
    seconds, found = time_limit(timeout), {}
    jobs = [(name, claim, seconds, Options()) for name, claim in claims]
    for n, answer in run_all(_job, jobs, seconds=seconds + _GRACE, memory=MEMORY):
        spent = seconds if isinstance(answer, Lost) and answer.timed_out else 0.0
        found[n] = _or_unknown(answer, *claims[n], spent)
        progress(len(found), len(claims))
    return [found[n] for n in range(len(claims))]


def _job(name: str, claim: Claim, seconds: float, options: Options) -> CheckResult:
    began = time.monotonic()
    outcome = settle(claim, 0.97 * seconds, options)
    spent = time.monotonic() - began
    if isinstance(outcome, Unknown):
        return unknown_result(name, claim, outcome.reason, spent)
    return result_of(name, outcome, spent)


def _or_unknown(answer: CheckResult | Lost, name: str, claim: Claim, spent: float) -> CheckResult:
    if not isinstance(answer, Lost):
        return answer
    if answer.timed_out:
        reason = "the time ran out inside one large computation on the claim as a whole. "
        reason += "What might help: a longer --timeout, or smaller powers and constants"
    else:
        reason = f"the search broke off, which says nothing about the claim ({answer.cause})"
    return unknown_result(name, claim, reason, spent)
