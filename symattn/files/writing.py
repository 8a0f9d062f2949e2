"""Atomic writes: a reader sees the old file or the whole new one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from symattn.errors import InputError


@contextmanager
def atomic_writer(path: str | Path) -> Iterator[TextIO]:
    """A UTF-8 stream that replaces `path` only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".symattn-{secrets.token_hex(8)}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or pipe, such as /dev/stdout, must be written to and never replaced.
            with open(path, "w", encoding="utf-8", newline="") as stream:
                yield stream
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "x", encoding="utf-8", newline="") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def write_text(path: str | Path, text: str) -> None:
    with atomic_writer(path) as stream:
        stream.write(text)
