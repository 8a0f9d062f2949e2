"""The table of learners, and which one suits a target and an oracle."""

from importlib import import_module

from symattn.errors import InputError, suggestion
from symattn.learners.core.method import Method
from symattn.numbers.rationals import shorten
from symattn.oracles.protocol import Answers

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
    "layer",
)


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"unknown method {shorten(name)!r}; {suggestion(name, METHODS)}")
    method: Method = import_module(f"symattn.learners.methods.{name.replace('-', '_')}").METHOD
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
