"""`symattn.learn`: settle the promises, run a learner on a sealed oracle, and judge the result."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from flint import fmpq

from symattn.errors import InputError, suggestion
from symattn.learners.methods import default_method, find_method
from symattn.learners.promises import Promises
from symattn.learners.referee import matches_target, work_out
from symattn.learners.result import Failed, Result
from symattn.models.base import Model
from symattn.numbers.rationals import to_fraction
from symattn.oracles.protocol import Answers, Oracle

Progress = Callable[[int, int | None], None]


@runtime_checkable
class OwnedOracle(Protocol):
    """An oracle as `symattn.oracle` and `symattn.black_box` return it."""

    dim: int
    answers: Answers
    target: Model | None
    check_queries: int

    def sealed(self, progress: Progress | None = None) -> Oracle: ...

    def recording(self, path: str | Path, resume: bool = False) -> AbstractContextManager[Any]: ...


def learn(
    oracle: OwnedOracle,
    method: str | None = None,
    *,
    rank: int | None = None,
    heads: int | None = None,
    hidden: int | None = None,
    subspaces: Any = None,
    norm_bound: Any = None,
    margin: Any = None,
    epsilon: Any = None,
    max_denominator: Any = None,
    seed: int = 0,
    transcript: str | Path | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Recover the model behind an oracle.

    If the oracle was made from a target, the promises that the method needs and that were left out
    are worked out from it as loose bounds; `Result.worked_out` lists them. `progress` is called
    with the queries made so far and the number expected.
    """
    if not isinstance(oracle, OwnedOracle):
        raise InputError(
            f"expected an oracle, found a {type(oracle).__name__}; "
            "make one with symattn.oracle or symattn.black_box"
        )
    if resume and transcript is None:
        raise InputError("--resume needs the --transcript to carry on from")
    given = Promises.read(
        oracle.dim,
        rank=rank,
        heads=heads,
        hidden=hidden,
        subspaces=subspaces,
        norm_bound=norm_bound,
        margin=margin,
        epsilon=epsilon,
        max_denominator=max_denominator,
        seed=seed,
    )
    name = _choose(oracle, given) if method is None else str(method).strip().lower()
    chosen = find_method(name, oracle.answers)
    for option in options.keys() - chosen.options:
        known = [*(promise.name for promise in fields(Promises)), *chosen.options]
        raise InputError(f"the method {name} has no option {option!r}; {suggestion(option, known)}")
    worked_out = work_out(chosen.promises_for(oracle.answers), given, oracle.target)

    sealed, earlier_checks = oracle.sealed(progress), oracle.check_queries
    with nullcontext() if transcript is None else oracle.recording(transcript, resume) as record:
        try:
            result = chosen.learn(sealed, replace(given, **worked_out), **options)
        except Failed as failure:
            result = Result("failed", reason=str(failure), bits_needed=failure.bits_needed)
    if record is not None and record.replayed:
        note = f"{record.replayed:,} answers came from the transcript"
        result = replace(result, notes=(*result.notes, note))
    return replace(
        result,
        method=name,
        queries=sealed.queries,
        check_queries=oracle.check_queries - earlier_checks,
        matches_target=None if oracle.target is None else matches_target(result, oracle.target),
        worked_out={key: _for_users(value) for key, value in worked_out.items()},
    )


def _choose(oracle: OwnedOracle, given: Promises) -> str:
    if oracle.target is not None:
        kind = oracle.target.kind
    elif given.hidden is not None:
        kind = "transformer"
    else:
        kind = "multi-head" if (given.heads or 1) > 1 else "attention"
    return default_method(kind, oracle.answers, given.subspaces is not None)


def _for_users(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_for_users(item) for item in value]
    return to_fraction(value) if isinstance(value, fmpq) else value
