"""JSON documents, read without losing a digit or a repeated key."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.reading import CURLY_ADVICE, CURLY_QUOTES, read_text

MAX_FILE_BYTES = 2**29


def read_json(path: str | Path) -> Any:
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    with blaming(path):
        return parse_json(text)


def parse_json(text: str, *, verbatim: bool = False) -> Any:
    """The document, with each number left as its text: no float comes near it.

    `verbatim` is for files that no person types: their text stays as it is, and integers are ints.
    """
    if not text.strip():
        raise InputError("it is empty")
    try:
        # A minus sign pasted from a paper is no JSON, but can mean only one thing.
        return json.loads(
            text if verbatim else text.replace("−", "-").replace("\xa0", " "),
            parse_int=lambda digits: int(digits) if verbatim and len(digits) < 19 else digits,
            parse_float=str,
            parse_constant=str,
            object_pairs_hook=_table,
        )
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: {_cause(error)}") from None
    except RecursionError:
        raise InputError("its lists are nested too deeply") from None


def parse_json_line(text: str, *, verbatim: bool = False) -> Any:
    """One line of a file. Its reader knows the line's number, so an error gives only the column."""
    try:
        return parse_json(text.rstrip(), verbatim=verbatim)
    except InputError as error:
        raise InputError(str(error).removeprefix("line 1, ")) from None


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "the JSON ends too soon; is it truncated?"
    if rest[0] in CURLY_QUOTES:
        return CURLY_ADVICE
    if rest.startswith("'"):
        return 'JSON needs double quotes (")'
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments; remove this one"
    if rest.startswith("/"):
        return 'fractions need quotes, as in "1/2"'
    if rest.startswith("```"):
        return "remove the Markdown fence around the JSON"
    if (before.endswith(",") and rest[0] in "]}") or "trailing comma" in error.msg:
        return "JSON allows no comma before a closing bracket"
    return f"not valid JSON: {error.msg.removesuffix(' at').lower()}"


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"the key {key!r} appears twice")
        table[key] = value
    return table


def require_format(table: dict[str, Any], newest: int) -> None:
    """Refuse a newer format. Call it first: a newer file may well have keys unknown here."""
    for key, value in table.items():
        if key.strip().lower() != "format":
            continue
        huge = isinstance(value, int) and abs(value) > 10**20  # too long for str
        if huge or not isinstance(value, str | int):
            raise InputError(f"format: expected a version number, such as {newest}")
        written = str(value).strip().removesuffix(".0")
        if written not in map(str, range(1, newest + 1)):
            if written.isdecimal() and written.strip("0"):
                raise InputError(
                    f"format: {written[:20]} is newer than the {newest} that this symattn reads; "
                    "upgrade symattn"
                )
            raise InputError(f"format: expected {newest}, found {written[:20]!r}")


@contextmanager
def blaming(place: str | Path) -> Iterator[None]:
    """Put the place in front of any input error from the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
