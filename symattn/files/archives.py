"""NumPy's .npz archives, read without unpickling anything."""

import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

from symattn.errors import InputError
from symattn.files.documents import MAX_FILE_BYTES
from symattn.files.writing import atomic_binary_writer


def is_npz(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".npz"


def read_npz(path: str | Path) -> dict[str, Any]:
    """The arrays by name. One with no axes gives its entry."""
    from numpy.lib.format import read_array

    arrays: dict[str, Any] = {}
    place = str(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")
            for member in archive.infolist():
                name = member.filename.removesuffix(".npy")
                place = f"{path}: {name}"
                if name in arrays:
                    raise ValueError("the name appears twice")
                with archive.open(member) as stream:
                    array = read_array(stream, allow_pickle=False)
                arrays[name] = array if array.ndim else array.item()
    except OSError as error:
        raise InputError(f"{place}: cannot read it: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, TokenError, RuntimeError):
        raise InputError(f"{place}: not a whole .npz archive; is it truncated?") from None
    except (ValueError, MemoryError) as error:
        objects = "it holds Python objects; save numbers, or strings such as '1/3'"
        raise InputError(f"{place}: {objects if 'pickle' in str(error) else error}") from None
    return arrays


def write_npz(path: str | Path, arrays: dict[str, Any]) -> None:
    import numpy

    if sum(numpy.asarray(array).nbytes for array in arrays.values()) > MAX_FILE_BYTES:
        raise InputError(f"{path}: it would unpack to over {MAX_FILE_BYTES:,} bytes, the limit")
    with atomic_binary_writer(path) as stream:
        numpy.savez_compressed(stream, **arrays)
