"""`symattn.learn`: settle the promises, run a learner on a sealed oracle, and judge the result."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from flint import fmpq

from symattn.errors import InputError, suggestion
from symattn.learners.catalogue import METHODS, default_method, find_method, method_named
from symattn.learners.core.biases import refuse_biases
from symattn.learners.core.probes import Saturated
from symattn.learners.core.promises import Promises, flag
from symattn.learners.core.result import Contradicted, Failed, Result
from symattn.learners.referee import matches_target, work_out
from symattn.models.base import Model
from symattn.models.biased import with_zero_biases
from symattn.models.equivalence.head_errors import head_errors
from symattn.models.io.storage import require_json_name, save
from symattn.numbers.rationals import scientific, sqrt_above, to_fraction
from symattn.oracles.protocol import Answers, Oracle, Progress

# For the failures whose learner had no better explanation.
_ADVICE = {
    Contradicted: ". So the target is not what the method was promised",
    Saturated: "; use more precise answers, or check --norm-bound",
}
_STRUCTURE = ("rank", "heads", "hidden", "subspaces")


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
    out: str | Path | None = None,
    **options: Any,
) -> Result:
    """Recover the model behind an oracle.

    If the oracle was made from a target, the promises that the method needs and that were left out
    are worked out from it as loose bounds; `Result.worked_out` lists them. `progress` is called
    with the queries made so far and the number expected. `options` are a method's own: `affine`
    and `unscaled` for full, `measurements` for nuclear, and `network_learner` for transformer.
    """
    if not isinstance(oracle, OwnedOracle):
        raise InputError(
            f"expected an oracle, found a {type(oracle).__name__}; "
            "make one with symattn.oracle or symattn.black_box"
        )
    if resume and transcript is None:
        raise InputError("--resume needs the --transcript to carry on from")
    if out is not None:
        require_json_name(out)
        if transcript is not None and Path(out).resolve() == Path(transcript).resolve():
            raise InputError(f"{out}: --out would overwrite --transcript; name another file")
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
    options = {key: x for key, x in options.items() if x is not None and x is not False}
    default = _choose(oracle, given, options)
    name = default if method is None else str(method).strip().lower()
    chosen = find_method(name, oracle.answers)
    for option in options.keys() - chosen.options:
        raise _no_such_option(name, option)
    affine = bool(options.get("affine"))
    worked_out = work_out(chosen.promises_for(oracle.answers), given, oracle.target)

    sealed, earlier_checks = oracle.sealed(progress), oracle.check_queries
    with nullcontext() if transcript is None else oracle.recording(transcript, resume) as record:
        try:
            result = chosen.learn(sealed, replace(given, **worked_out), **options)
        except Failed as failure:
            reason = f"{failure}{_ADVICE.get(type(failure), '')}"
            result = Result("failed", reason=reason, bits_needed=failure.bits_needed)
        if oracle.target is None and not affine and oracle.answers.kind != "label":
            try:
                refuse_biases(sealed, given.seed)
            except Failed as failure:
                result = Result("failed", reason=str(failure))
    if record is not None and record.replayed:
        note = f"{record.replayed:,} answers came from the transcript"
        result = replace(result, notes=(*result.notes, note))
    result = replace(result, notes=(*result.notes, *_conditions(result, name, given, oracle)))
    if out is not None and result.model is not None:
        save(result.model, out)
    target = oracle.target
    if target is not None:
        target = with_zero_biases(target) if affine else target
        result = replace(result, notes=(*result.notes, *_true_error(result, target)))
    return replace(
        result,
        method=name,
        queries=sealed.queries,
        check_queries=oracle.check_queries - earlier_checks,
        matches_target=None if target is None else matches_target(result, target),
        worked_out={key: _for_users(value) for key, value in worked_out.items()},
    )


def _no_such_option(method: str, option: str) -> InputError:
    owners = {known: name for name in METHODS for known in method_named(name).options}
    if option in owners:
        return InputError(f"{flag(option)} is for the method {owners[option]}, not {method}")
    known = [*(promise.name for promise in fields(Promises)), *owners]
    return InputError(f"learn has no option {option!r}; {suggestion(option, known)}")


def _conditions(result: Result, name: str, given: Promises, oracle: OwnedOracle) -> Iterator[str]:
    """What a guarantee takes on the user's word. Promises worked out from a target are true."""
    method = method_named(name)
    used = [*method.promises_for(oracle.answers), *method.welcomes]
    if unused := given.as_flags(key for key in _STRUCTURE if key not in used):
        yield f"{name} makes no use of {', '.join(unused)}"
    trusted = given.as_flags(key for key in used if key != "epsilon")
    if oracle.target is None:
        answers = [f"the answers keep to {oracle.answers.name}"] if oracle.answers.error else []
        trusted = [f"the box is {method.recovers}", *answers, *trusted]
    if trusted and result.status in ("exact", "bounded"):
        yield f"{result.status} only if these promises hold: {', '.join(trusted)}"


def _true_error(result: Result, target: Model) -> list[str]:
    """An estimate has no bound, so its user is told how far off it really is."""
    if result.status != "estimate" or result.model is None:
        return []
    apart = head_errors(result.model, target, result.v_up_to_scale)
    if apart is None or not apart.W or not apart.target_W:
        return []
    relative = scientific(sqrt_above(apart.W / apart.target_W))
    return [f"against the target, the relative Frobenius error of W is {relative}"]


def _choose(oracle: OwnedOracle, given: Promises, options: dict[str, Any]) -> str:
    if options.keys() & {"affine", "unscaled"}:
        return "full"
    if oracle.target is not None:
        kind = oracle.target.kind
    elif given.hidden is not None:
        kind = "transformer"
    else:
        kind = "multi-head" if (given.heads or 1) > 1 else "attention"
    method = default_method(kind, oracle.answers, given.subspaces is not None)
    # noisy needs promises that only a target or the user can give, and full needs none.
    return "full" if method == "noisy" and oracle.target is None and not given.margin else method


def _for_users(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_for_users(item) for item in value]
    return to_fraction(value) if isinstance(value, fmpq) else value
