"""A digest of a Python function and the data that it names, to tell whether a box has changed."""

import pickle
import secrets
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType
from typing import Any


def digest_of(function: Any) -> str:
    """In doubt it differs, which only costs a resumed run its recorded check queries."""
    digest = sha256()
    with suppress(Exception):
        for piece in _pieces(function, getattr(function, "__module__", None), set()):
            digest.update(piece)
        return digest.hexdigest()
    return secrets.token_hex(32)


def _pieces(value: Any, home: str | None, seen: set[int]) -> Iterator[bytes]:
    if isinstance(value, ModuleType):
        yield value.__name__.encode()
    elif isinstance(value, CodeType):
        yield value.co_code + " ".join(value.co_names).encode()
        for constant in value.co_consts:
            yield from _pieces(constant, home, seen)
    elif isinstance(value, FunctionType):
        if id(value) not in seen:
            seen.add(id(value))
            # A library's globals are its own affair.
            names = _names(value.__code__) if value.__module__ == home else ()
            named = [value.__globals__[name] for name in names if name in value.__globals__]
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            defaults = value.__defaults__, value.__kwdefaults__
            for part in (value.__code__, *defaults, *enclosed, *named):
                yield from _pieces(part, home, seen)
    elif hasattr(type(value), "state_dict"):
        yield repr([tensor.tolist() for tensor in value.state_dict().values()]).encode()
    elif hasattr(type(value), "tolist"):
        yield pickle.dumps(value.tolist())
    else:
        yield pickle.dumps(value)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
