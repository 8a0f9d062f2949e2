"""`symattn.check`: settling claims in child processes, under a time limit."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from symattn.kernel.claims import Claim
from symattn.processes import Lost, run_all
from symattn.prover.limits import MEMORY, SETTLING, shared_worker, time_limit
from symattn.prover.outcomes import Options
from symattn.prover.results import CheckResult, unknown_result
from symattn.syntax.scopes import Names, declare
from symattn.syntax.statements import as_list, make_claim

_GRACE = 0.25  # seconds, for writing the certificate of a proof that was found at the last moment
_TRACE_GRACE = 20  # for writing out what was tried
_USUAL = Options()


def check(
    claim: Any,
    assume: Any = (),
    *,
    vectors: Names = (),
    matrices: Names = (),
    sequences: Names = (),
    indices: Names = (),
    integers: Names = (),
    sizes: Names = (),
    let: Names = (),
    timeout: float = 10,
    name: str = "claim",
    trace: bool = False,
) -> CheckResult:
    """Prove or refute a claim, given as text or as a SymPy relation, like its assumptions."""
    scope = declare(vectors, matrices, sequences, indices, integers, sizes=sizes)
    assumed, options = as_list(assume), Options(trace=trace)
    if all(isinstance(source, str) for source in (*as_list(claim), *assumed)):
        parsed = make_claim(claim, assumed, declare(let=let, scope=scope))
        return check_one(name, parsed, timeout, options)
    from symattn.syntax import from_sympy

    symbols = from_sympy.symbols_in([*as_list(claim), *assumed])
    whole = [name for name in from_sympy.integer_names(symbols) if scope.term_of(name) is None]
    scope = declare(integers=whole, let=let, scope=scope)
    parsed = make_claim(claim, assumed + from_sympy.symbol_assumptions(symbols), scope)
    result = check_one(name, parsed, timeout, options)
    point = result.counterexample or result.example
    if point and (unmet := from_sympy.unmet_assumption(symbols, point)):
        reason = (
            f"it is {result.verdict} as read, but claims cannot state that {unmet}, "
            f"and the point that was found does not fit that: {point}"
        )
        return unknown_result(name, parsed, reason, result.seconds)
    return result


def check_one(name: str, claim: Claim, timeout: float, options: Options = _USUAL) -> CheckResult:
    seconds, began = time_limit(timeout), time.monotonic()
    answer = shared_worker().run(
        SETTLING, name, claim, seconds, options, seconds=_allowed(seconds, options)
    )
    return _or_unknown(answer, name, claim, min(seconds, time.monotonic() - began))


def check_all(
    claims: Sequence[tuple[str, Claim]],
    timeout: float,
    progress: Callable[[int, int | None], None] = lambda done, total: None,
    options: Options = _USUAL,
) -> list[CheckResult]:
    """The results in the claims' order, found on all cores."""
    if len(claims) == 1:
        return [check_one(*claims[0], timeout, options)]
    seconds, found = time_limit(timeout), {}
    jobs = [(name, claim, seconds, options) for name, claim in claims]
    for n, answer in run_all(SETTLING, jobs, seconds=_allowed(seconds, options), memory=MEMORY):
        spent = seconds if isinstance(answer, Lost) and answer.timed_out else 0.0
        found[n] = _or_unknown(answer, *claims[n], spent)
        progress(len(found), len(claims))
    return [found[n] for n in range(len(claims))]


def _allowed(seconds: float, options: Options) -> float:
    return seconds + (_TRACE_GRACE if options.trace else _GRACE)


def _or_unknown(answer: CheckResult | Lost, name: str, claim: Claim, spent: float) -> CheckResult:
    if not isinstance(answer, Lost):
        return answer
    if answer.timed_out:
        reason = "the time ran out inside one large computation on the claim as a whole. "
        reason += "What might help: a longer --timeout, or smaller powers and constants"
    else:
        reason = f"the search broke off, which says nothing about the claim ({answer.cause})"
    return unknown_result(name, claim, reason, spent)
