"""TOML files, with errors that name the file and the place."""

import re
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.reading import CURLY_ADVICE, CURLY_QUOTES, read_text

MAX_BYTES = 4 * 2**20
_MAX_DIGITS = 100_000
_MAX_KEY_PARTS = 8  # tomllib's time and memory grow with the square of this
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)


def read_toml(path: str | Path, parse_float: Callable[[str], Any] = str) -> dict[str, Any]:
    """The file's tables. Decimals stay text unless told otherwise, so that none is rounded."""
    text = read_text(path, max_bytes=MAX_BYTES)
    _refuse_deep_keys(text, path)
    usual_limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(_MAX_DIGITS)
    try:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text, parse_float=parse_float)
        # Outside quotes these are no TOML, but can mean only one thing.
        return tomllib.loads(text.replace("−", "-").replace("\xa0", " "), parse_float=parse_float)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {_cause(str(error), text)}") from None
    except ValueError:
        raise InputError(f"{path}: an integer has more than {_MAX_DIGITS:,} digits") from None
    except RecursionError:
        raise InputError(f"{path}: lists or tables are nested too deeply") from None
    finally:
        sys.set_int_max_str_digits(usual_limit)


def _refuse_deep_keys(text: str, path: str | Path) -> None:
    bare = _STRING_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    if deep := re.search(rf"\.(?:[\w \t-]*+\.){{{_MAX_KEY_PARTS - 1}}}", bare):
        line = bare.count("\n", 0, deep.start()) + 1
        raise InputError(
            f"{path}: line {line}: a key has more than the limit of {_MAX_KEY_PARTS} dotted parts; "
            "if this is text, put it in quotes"
        )


def _cause(message: str, text: str) -> str:
    """tomllib's message, with the likely cause in place of its first words."""
    words, at, place = message.rpartition(" (at ")
    numbered = re.match(r"line (\d+)", place)
    line = text.split("\n")[int(numbered[1]) - 1] if numbered else text.rpartition("\n")[2]
    if words == "Cannot overwrite a value":
        words = "a key appears twice"
    elif words.startswith(("Unescaped '\\'", "Invalid hex value")):
        words = "inside double quotes a backslash is an escape; put LaTeX in 'single quotes'"
    elif line.startswith("```"):
        words = "remove the Markdown fence around it"
    elif _has_curly_delimiter(line):
        words = CURLY_ADVICE
    elif words.startswith('Expected "\'"') and any(map(_has_curly_delimiter, text.split("\n"))):
        words = CURLY_ADVICE  # tomllib looks for the closing ' as far as the file's end
    return words + at + place


def _has_curly_delimiter(line: str) -> bool:
    """Not one inside a whole string or a comment, where it is only text."""

    def unless_whole(found: re.Match[str]) -> str:
        text = found[0]
        return "" if text[0] == "#" or text[1:].endswith(text[0]) else text

    return not CURLY_QUOTES.isdisjoint(_STRING_OR_COMMENT.sub(unless_whole, line))
