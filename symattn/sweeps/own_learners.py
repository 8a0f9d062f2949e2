"""A user's own learner: a function that gets an oracle and returns a model."""

import copy
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, chdir
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import FunctionType
from typing import Any, NoReturn

from symattn.errors import InputError
from symattn.learners.core.method import Method
from symattn.learners.core.result import Result
from symattn.learners.referee import matches_target
from symattn.models.base import Model
from symattn.numbers.rationals import shorten
from symattn.oracles.box_digests import digest_of, is_installed, sources_of
from symattn.oracles.box_files import box_path, function_name, load_function
from symattn.oracles.counting import CountingOracle
from symattn.oracles.protocol import Unanswered
from symattn.processes import Lost, Worker

_SECONDS_TO_IMPORT = 120


class Crashed(Exception):
    """The learner raised, or returned no model."""


@dataclass(frozen=True)
class OwnLearner:
    digest: str  # changes when the learner does
    source: str | bytes  # an absolute FILE.py:FUNCTION, or a pickled function


def own_record(sizes: Sequence[str]) -> Method:
    """It takes any answers, and the kind of target that the sweep's sizes describe."""
    kind = "transformer" if "hidden" in sizes else "multi-head" if "heads" in sizes else "attention"
    return Method(_never, ("exact", "bounded", "float", "label"), tuple(sizes), (), kind=kind)


def _never(*arguments: Any) -> NoReturn:
    raise TypeError("a user's learner is run by run_own")


def from_file(reference: str, folder: Path) -> OwnLearner:
    path = (folder / box_path(reference, "method")).absolute()
    name = function_name(reference)
    digest = sha256(name.encode())
    for source in sources_of(path):
        digest.update(sha256(source).digest())
    return _loadable(OwnLearner(digest.hexdigest()[:16], f"{path}:{name}"), reference)


def from_function(function: Callable[..., Any], label: str) -> OwnLearner:
    """Trials run in other processes, so the function goes there by value."""
    import cloudpickle

    module = sys.modules.get(getattr(getattr(function, "func", function), "__module__", ""))
    with ExitStack() as stack:
        # A user's module may not be importable there, or may have changed on disk since.
        if module is not None and not is_installed(module):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            pickled: bytes = cloudpickle.dumps(function)
        except Exception as error:
            raise InputError(
                f"method {label}: it cannot be sent to another process ({shorten(str(error), 100)})"
                '; put it in a file, and give "FILE.py:FUNCTION"'
            ) from None
    plain = isinstance(function, FunctionType)
    digest = digest_of(function) if plain else sha256(pickled).hexdigest()
    return _loadable(OwnLearner(digest[:16], pickled), label)


def _loadable(learner: OwnLearner, label: str) -> OwnLearner:
    """One clear error now is better than a crashed row for every trial."""
    worker = Worker()
    try:
        refusal = worker.run(_why_not_loadable, learner, seconds=_SECONDS_TO_IMPORT)
    finally:
        worker.stop()
    if isinstance(refusal, Lost):
        raise InputError(f"{label}: cannot load it: {refusal.cause}")
    if refusal:
        raise InputError(refusal)
    return learner


def _why_not_loadable(learner: OwnLearner) -> str:
    try:
        function = _loaded(learner)
    except InputError as error:
        return str(error)
    return "" if callable(function) else f"{learner.source!s}: it is not a function"


@cache
def _loaded(learner: OwnLearner) -> Any:
    if isinstance(learner.source, bytes):
        return pickle.loads(learner.source)
    with chdir(os.getcwd()):
        return load_function(learner.source, "method")


def run_own(learner: OwnLearner, oracle: CountingOracle, target: Model) -> Result:
    """A bare model claims nothing, so it is `exact` if it is the target's function.

    A result of `symattn.learn` keeps its status, and is held to it.
    """
    blind = copy.copy(oracle)
    blind.target = None
    try:
        with chdir(os.getcwd()):
            returned = _loaded(learner)(blind)
    except Unanswered:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)[1:2]
        place = "".join(f" at {Path(at.filename).name}, line {at.lineno}" for at in frames)
        cause = shorten(" ".join(str(error).split()), 200)
        raise Crashed(f"the learner raised {type(error).__name__}{place}: {cause}") from None
    result = _as_result(returned, target)
    matches = matches_target(result, target)
    if isinstance(returned, Model) and matches:
        result = replace(result, status="exact")
    return replace(
        result, matches_target=matches, queries=blind.queries, check_queries=blind.check_queries
    )


def _as_result(returned: Any, target: Model) -> Result:
    if returned is None:
        return Result("failed", reason="the learner returned None")
    if not isinstance(returned, Model | Result):
        raise Crashed(
            f"the learner returned a {type(returned).__name__}, "
            "not a model such as symattn.Attention(W, v)"
        )
    result = returned if isinstance(returned, Result) else Result("estimate", returned)
    model = result.model
    if model is not None and (model.dim, model.outputs) != (target.dim, target.outputs):
        return Result("failed", reason="the learner's model has other sizes than the oracle")
    return result
