"""Atomic writes: a reader sees the old file or the whole new one."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, TextIO, cast

from symattn.errors import InputError


def refuse_to_replace_inputs(
    outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None]
) -> None:
    """Raise if an output is the same file as an input, under any name or link.

    Call it before the work starts. None, and an input that names no file, are passed over.
    """
    read = {_identity(path): path for path in inputs}
    for output in outputs:
        if (identity := _identity(output)) and identity in read:
            raise InputError(
                f"{output}: writing it would overwrite the input {read[identity]}; "
                "name another file"
            )


def _identity(path: str | Path | None) -> tuple[int, int] | None:
    """What all names of one regular file share. Writing to a device or a pipe replaces nothing."""
    if path is None:
        return None
    with suppress(OSError, ValueError):
        # As the writer does, which takes `missing/../file` for `file`.
        real = os.path.realpath(path)
        if os.path.isfile(real):
            status = os.stat(real)
            return status.st_dev, status.st_ino
    return None


def atomic_writer(path: str | Path) -> AbstractContextManager[TextIO]:
    """A UTF-8 stream that replaces `path` only if the block ends without an error."""
    stream = _replacing(path, "t", encoding="utf-8", newline="")
    return cast(AbstractContextManager[TextIO], stream)


def atomic_binary_writer(path: str | Path) -> AbstractContextManager[BinaryIO]:
    return cast(AbstractContextManager[BinaryIO], _replacing(path, "b"))


@contextmanager
def _replacing(path: str | Path, kind: str, **options: Any) -> Iterator[IO[Any]]:
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or pipe, such as /dev/stdout, must be written to and never replaced.
            with open(path, f"w{kind}", **options) as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".symattn-{os.urandom(8).hex()}.tmp")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, f"x{kind}", **options) as stream:
                # Before any content, which a private file must not show meanwhile.
                with suppress(FileNotFoundError):
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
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
