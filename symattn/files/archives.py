"""NumPy's .npz archives and .npy arrays, read without unpickling anything."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

from symattn.errors import InputError
from symattn.files.documents import MAX_FILE_BYTES
from symattn.files.writing import atomic_binary_writer


def is_npz(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".npz"


def is_npy(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".npy"


def read_npz(path: str | Path) -> dict[str, Any]:
    """The arrays by name. One with no axes gives its entry."""
    arrays: dict[str, Any] = {}
    with _reading(path, ".npz archive"), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            with _reading(f"{path}: {name}", ".npz archive"), archive.open(member) as stream:
                if name in arrays:
                    raise ValueError("the name appears twice")
                arrays[name] = _array(stream)
    return arrays


def read_npy(path: str | Path) -> Any:
    with _reading(path, ".npy file"), open(path, "rb") as stream:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        return _array(stream)


def _array(stream: IO[bytes]) -> Any:
    from numpy.lib.format import read_array

    array = read_array(stream, allow_pickle=False)
    return array if array.ndim else array.item()


@contextmanager
def _reading(place: str | Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{place}: cannot read it: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, TokenError, RuntimeError):
        raise InputError(f"{place}: not a whole {kind}; is it truncated?") from None
    except (ValueError, MemoryError) as error:
        objects = "it holds Python objects; save numbers, or strings such as '1/3'"
        raise InputError(f"{place}: {objects if 'pickle' in str(error) else error}") from None


def write_npz(path: str | Path, arrays: dict[str, Any]) -> None:
    import numpy

    if sum(numpy.asarray(array).nbytes for array in arrays.values()) > MAX_FILE_BYTES:
        raise InputError(f"{path}: it would unpack to over {MAX_FILE_BYTES:,} bytes, the limit")
    with atomic_binary_writer(path) as stream:
        numpy.savez_compressed(stream, **arrays)
