"""The table of learners, and which one suits a target and an oracle."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from symattn.errors import InputError, suggestion
from symattn.learners.result import Result
from symattn.numbers.rationals import shorten
from symattn.oracles.protocol import AnswerKind, Answers


@dataclass(frozen=True)
class Method:
    """A learner, and what it needs. Each learner's module holds one, named METHOD."""

    learn: Callable[..., Result]  # (oracle, promises, **options)
    answers: tuple[AnswerKind, ...] = ("exact", "bounded")
    # The promises to work out from a target when they are left out.
    needs: tuple[str, ...] = ()
    needs_if_inexact: tuple[str, ...] = ("norm_bound", "max_denominator")
    # Those that it uses if given, but that are never worked out.
    welcomes: tuple[str, ...] = ()
    # Keywords of `symattn.learn` that only this method takes.
    options: tuple[str, ...] = ()
    recovers: str = "one head"

    def promises_for(self, answers: Answers) -> tuple[str, ...]:
        if answers.kind == "exact":
            return self.needs
        # With no bound on the error, a bound on denominators singles out no fraction.
        useless = "max_denominator" if answers.kind == "float" else None
        return self.needs + tuple(name for name in self.needs_if_inexact if name != useless)


METHODS = (
    "full",
    "nuclear",
    "low-rank",
    "noisy",
    "long-probes",
    "membership",
    "transformer",
    "subspaces",
    "multi-head",
)


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"unknown method {shorten(name)!r}; {suggestion(name, METHODS)}")
    method: Method = import_module(f"symattn.learners.{name.replace('-', '_')}").METHOD
    return method


def default_method(kind: str, answers: Answers, subspaces: bool) -> str:
    """The method for a kind of target, the oracle's answers, and whether subspaces were given."""
    if answers.kind == "label":
        return "membership"
    if subspaces:
        return "subspaces"
    if kind != "attention":
        return kind
    return "noisy" if answers.kind == "bounded" and answers.bits is None else "full"


def find_method(name: str, answers: Answers) -> Method:
    method = method_named(name)
    if answers.kind not in method.answers:
        able = [other for other in METHODS if answers.kind in method_named(other).answers]
        raise InputError(
            f"the method {name} cannot learn from the oracle {answers.name}; "
            f"those that can: {', '.join(able) or 'none'}"
        )
    return method
