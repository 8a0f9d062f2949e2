"""The three ways in which the kernel declines. None says whether a claim is true."""

from symattn.errors import SymattnError


class RuleError(SymattnError):
    """A step does not follow by its rule: a fault in the search, or a bad certificate."""


class TermError(RuleError):
    """An operator does not apply to its arguments."""


class Unable(SymattnError):
    """A computation is too large, or too close to call."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RuleError(complaint)
