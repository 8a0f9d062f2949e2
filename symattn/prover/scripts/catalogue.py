"""Finding proof scripts: the bundled ones by id, and the user's in a file."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from symattn.errors import InputError, suggestion

if TYPE_CHECKING:
    from symattn.prover.scripts.proof import Script

# The scripts stand above every layer, so they are found by name and never imported here.
_PACKAGE = "symattn.proofs"


def bundled_ids() -> tuple[str, ...]:
    ids: tuple[str, ...] = import_module(_PACKAGE).IDS
    return ids


def require_bundled(id: str) -> None:
    if id not in bundled_ids():
        raise InputError(f"no bundled result is called {id!r}; {suggestion(id, bundled_ids())}")


def bundled(id: str) -> "Script":
    require_bundled(id)
    module = import_module(f"{_PACKAGE}.{id.replace('-', '_').replace('.', '_')}")
    return next(found for found in _scripts_among(vars(module)) if found.id == id)


def _scripts_among(names: dict[str, object]) -> list["Script"]:
    from symattn.prover.scripts.proof import Script

    return [value for value in names.values() if isinstance(value, Script)]


@contextmanager
def blaming_script(path: str) -> Iterator[None]:
    """Turn any error in a user's file into one line that gives the place."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        line = error.lineno if isinstance(error, SyntaxError) else frames and frames[-1].lineno
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{path}{f', line {line}' if line else ''}: {kind}{error}") from None


def scripts_in(path: str) -> list["Script"]:
    """The scripts that a Python file defines. This runs it, and it may import its neighbours."""
    sys.path.insert(0, str(Path(path).resolve().parent))
    with blaming_script(path):
        everything = _scripts_among(runpy.run_path(path, run_name="symattn_script"))
    found = [script for script in everything if script.body.__module__ == "symattn_script"]
    if not found:
        raise InputError(f"{path}: it has no function marked with @symattn.script(...)")
    return found
