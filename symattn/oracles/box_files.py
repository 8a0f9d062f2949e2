"""The black box that `FILE.py:FUNCTION` names."""

import sys
import traceback
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

from symattn.errors import InputError, suggestion
from symattn.numbers.rationals import shorten
from symattn.oracles.black_box import box_oracle
from symattn.oracles.box_digests import sources_of
from symattn.oracles.counting import CountingOracle

_MODULE = "symattn_black_box"


def box_path(reference: str, place: str = "--black-box") -> Path:
    written, colon, name = reference.rpartition(":")
    if not colon or not written or not name.strip().isidentifier():
        raise InputError(f"{place} takes FILE.py:FUNCTION, not {shorten(reference)!r}")
    return Path(written)


def function_name(reference: str) -> str:
    return reference.rpartition(":")[2].strip()


def load_box(
    reference: str, dim: int, answers: str, outputs: int | None, batch: int | None
) -> CountingOracle:
    # Before the file runs, since it may change the working folder.
    digest = sha256(b"".join(sources_of(box_path(reference))) + function_name(reference).encode())
    return box_oracle(load_function(reference), dim, answers, outputs, batch, digest.hexdigest())


def load_function(reference: str, place: str = "--black-box") -> Any:
    """Run the file, as importing it would."""
    path, name = box_path(reference, place), function_name(reference)
    try:
        path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    loader = _FreshLoader(_MODULE, str(path))
    spec = spec_from_loader(_MODULE, loader)
    if spec is None:
        raise InputError(f"{path}: cannot import it")
    module = sys.modules[_MODULE] = module_from_spec(spec)
    # The file may import its neighbours, now or when it is called.
    sys.path.insert(0, str(path.resolve().parent))
    try:
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(
            f"{path}{''.join(lines[-1:])}: importing it raised {type(error).__name__}: "
            f"{shorten(str(error), 200)}"
        ) from None
    if not hasattr(module, name):
        known = [key for key, value in vars(module).items() if callable(value)]
        hint = suggestion(name, known) if known else "it defines no function"
        raise InputError(f"{path}: it has no function {name!r}; {hint}")
    return getattr(module, name)


class _FreshLoader(SourceFileLoader):
    """Skips cached bytecode, which misses an edit made within the same second."""

    def path_stats(self, path: str) -> dict[str, float]:
        raise OSError
