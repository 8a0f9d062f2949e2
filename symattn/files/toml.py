"""TOML files, with errors that name the file and the place."""

import re
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.reading import read_text

MAX_BYTES = 4 * 2**20
_MAX_DIGITS = 100_000


def read_toml(path: str | Path, parse_float: Callable[[str], Any] = str) -> dict[str, Any]:
    """The file's tables. Decimals stay text unless told otherwise, so that none is rounded."""
    text = read_text(path, max_bytes=MAX_BYTES)
    usual_limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(_MAX_DIGITS)
    try:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text, parse_float=parse_float)
        # Outside quotes these are no TOML, but can mean only one thing.
        return tomllib.loads(text.replace("−", "-").replace("\xa0", " "), parse_float=parse_float)
    except tomllib.TOMLDecodeError as error:
        cause = re.sub("Cannot overwrite a value", "a key appears twice", str(error))
        raise InputError(f"{path}: not valid TOML: {cause}") from None
    except ValueError:
        raise InputError(f"{path}: an integer has more than {_MAX_DIGITS:,} digits") from None
    except RecursionError:
        raise InputError(f"{path}: lists or tables are nested too deeply") from None
    finally:
        sys.set_int_max_str_digits(usual_limit)
