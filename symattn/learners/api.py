"""`symattn.learn`: settle the promises, run a learner on a sealed oracle, and judge the result."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from flint import fmpq

from symattn.errors import InputError, suggestion
from symattn.files.writing import refuse_to_replace_inputs
from symattn.learners.catalogue import METHODS, default_method, find_method, method_named
from symattn.learners.core.method import Method
from symattn.learners.core.probes import Saturated
from symattn.learners.core.promises import Promises, flag
from symattn.learners.core.result import Contradicted, Failed, Result
from symattn.learners.referee import matches_target, work_out
from symattn.learners.screening import screen
from symattn.models.base import Model
from symattn.models.biased import with_zero_biases
from symattn.models.equivalence.distance import distance
from symattn.models.equivalence.head_errors import head_errors
from symattn.models.io.storage import require_json_name, save
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import scientific, sqrt_above, to_fraction
from symattn.oracles.protocol import OwnedOracle, Progress, require_oracle

# For the failures whose learner had no better explanation.
_ADVICE = {
    Contradicted: ". So the target is not what the method was promised",
    Saturated: "; use more precise answers, or check --norm-bound",
}
_STRUCTURE = ("rank", "heads", "hidden", "subspaces")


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
    for full and low-rank, `unscaled` for full, `measurements` for nuclear, `network_learner` for
    transformer, and `rotary` for layer.
    """
    require_oracle(oracle)
    if resume and transcript is None:
        raise InputError("--resume needs the --transcript to carry on from")
    # A box may change the working folder.
    out, transcript = (
        None if path is None else Path(path).absolute() for path in (out, transcript)
    )
    _refuse_to_lose_files(out, transcript, subspaces)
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
    _require_suitable(chosen, name, oracle, out)
    affine = bool(options.get("affine"))
    worked_out = work_out(chosen.promises_for(oracle.answers), given, oracle.target)

    sealed, earlier_checks = oracle.sealed(progress), oracle.check_queries
    recording = nullcontext() if transcript is None else oracle.recording(transcript, resume)
    with recording as record, _own_precision(oracle):
        try:
            result = chosen.learn(sealed, replace(given, **worked_out), **options)
        except Failed as failure:
            reason = f"{failure}{_ADVICE.get(type(failure), '')}"
            result = Result("failed", reason=reason, bits_needed=failure.bits_needed)
        result = screen(result, sealed, chosen, set(options), given.seed, oracle.target is None)
    replayed = 0 if record is None else record.replayed
    notes = [f"{replayed:,} answers came from the transcript"] if replayed else []
    notes += _conditions(result, name, given, oracle, resumed=bool(replayed))
    result = replace(result, notes=(*result.notes, *notes))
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


def _own_precision(oracle: OwnedOracle) -> AbstractContextManager[object]:
    """FLINT's precision is process-wide, so runs that rest on balls take turns between threads."""
    return nullcontext() if oracle.answers.float_type else working_precision(53)


def _refuse_to_lose_files(out: Path | None, transcript: Path | None, subspaces: Any) -> None:
    if out is not None and out.is_dir():
        raise InputError(f"{out}: it is a folder, and --out needs a file")
    if out is not None and transcript is not None and out.resolve() == transcript.resolve():
        raise InputError(f"{out}: --out would overwrite --transcript; name another file")
    refuse_to_replace_inputs([out], [transcript])
    if isinstance(subspaces, str | Path):
        refuse_to_replace_inputs([out, transcript], [subspaces])


def _require_suitable(method: Method, name: str, oracle: OwnedOracle, out: Path | None) -> None:
    if method.kind == "layer":
        if oracle.target is not None and oracle.outputs is None:
            raise InputError(f"the method {name} is for a layer, not a {oracle.target.kind} target")
        return
    if oracle.outputs is not None:
        raise InputError(
            f"the method {name} is for one output, and these answers are vectors; "
            "use --method layer"
        )
    if out is not None:
        require_json_name(out)


def _no_such_option(method: str, option: str) -> InputError:
    if owners := [name for name in METHODS if option in method_named(name).options]:
        return InputError(f"{flag(option)} is for the method {' or '.join(owners)}, not {method}")
    known = [promise.name for promise in fields(Promises)]
    known += [known for name in METHODS for known in method_named(name).options]
    return InputError(f"learn has no option {option!r}; {suggestion(option, known)}")


def _conditions(
    result: Result, name: str, given: Promises, oracle: OwnedOracle, resumed: bool
) -> Iterator[str]:
    """What a guarantee takes on the user's word. Promises worked out from a target are true."""
    method = method_named(name)
    used = [*method.promises_for(oracle.answers), *method.welcomes]
    if unused := given.as_flags(key for key in _STRUCTURE if key not in used):
        yield f"{name} makes no use of {', '.join(unused)}"
    trusted = given.as_flags(key for key in used if key != "epsilon")
    if oracle.target is None:
        answers = [f"the answers keep to {oracle.answers.name}"] if oracle.answers.error else []
        if resumed:
            answers.append("it still gives the transcript's answers")
        trusted = [f"the box is {method.recovers}", *answers, *trusted]
    if trusted and result.status in ("exact", "bounded"):
        yield f"{result.status} only if these promises hold: {', '.join(trusted)}"


def _true_error(result: Result, target: Model) -> list[str]:
    """An estimate has no bound, so its user is told how far off it really is."""
    if result.status != "estimate" or result.model is None:
        return []
    if target.as_layer():
        error = distance(result.model, target)
        return [f"against the target, the worst relative error of a parameter is {error:.1e}"]
    apart = head_errors(result.model, target, result.v_up_to_scale)
    if apart is None or not apart.W or not apart.target_W:
        return []
    relative = scientific(sqrt_above(apart.W / apart.target_W))
    return [f"against the target, the relative Frobenius error of W is {relative}"]


def _choose(oracle: OwnedOracle, given: Promises, options: dict[str, Any]) -> str:
    if oracle.outputs is not None:
        return "layer"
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
