"""The errors that users can meet."""

from collections.abc import Iterable


class SymattnError(Exception):
    """The base of every error that symattn raises on purpose."""


class InputError(SymattnError, ValueError):
    """Bad input or usage. The message names the place and the cause."""


class Undecided(SymattnError):
    """A question could not be settled either way. This never means "false"."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: its nearest match, or else all the choices."""
    from difflib import get_close_matches

    choices = list(known)
    by_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_case, n=1):
        return f"did you mean {by_case[nearest[0]]!r}?"
    return f"expected one of {', '.join(choices)}"


def counted(count: int, noun: str) -> str:
    """As in "1 head" and "4,096 heads"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
