"""Text files as people save them: UTF-8, UTF-16 or UTF-32, with any line ending."""

import json
from pathlib import Path

from symattn.errors import InputError

# Word processors put these for straight quotes, which JSON and TOML need.
CURLY_QUOTES = frozenset("“”„‟‘’‚‛«»")
CURLY_ADVICE = 'replace the curly quotes with straight ones (")'


def read_text(path: str | Path, *, max_bytes: int) -> str:
    """The file's text, without a byte-order mark and with "\\n" line endings."""
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path}: the file is larger than the limit of {max_bytes:,} bytes")
    # Without a mark it goes by the first character, which in every format here is ASCII.
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        binary = encoding.startswith("utf-8") and b"\0" in data
        advice = "it holds binary data" if binary else "save the file as UTF-8"
        raise InputError(
            f"{path}: byte {error.start} is not {encoding.upper()} text; {advice}"
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
