"""What a user's function or file depends on, to tell whether it has changed between runs."""

import ast
import pickle
import secrets
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any


def digest_of(function: Any) -> str:
    """Of its code and the data that it names.

    In doubt it differs, which only costs a resumed run its recorded check queries.
    """
    digest = sha256()
    with suppress(Exception):
        for piece in _Walk(getattr(function, "__module__", None)).pieces(function):
            digest.update(piece)
        return digest.hexdigest()
    return secrets.token_hex(32)


def is_installed(module: ModuleType) -> bool:
    """Whether it is a library's, and not the user's own."""
    file = Path(getattr(module, "__file__", None) or "")
    if module.__name__.partition(".")[0] in ("symattn", *sys.builtin_module_names):
        return True
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return in_packages or file.is_relative_to(sysconfig.get_path("stdlib"))


class _Walk:
    """Follows the user's own code. A library's globals are its own affair."""

    def __init__(self, home: str | None) -> None:
        self._home = home
        self._seen: set[int] = set()

    def pieces(self, value: Any) -> Iterator[bytes]:
        if isinstance(value, ModuleType):
            yield value.__name__.encode()
        elif isinstance(value, CodeType):
            yield value.co_code + " ".join(value.co_names).encode()
            for constant in value.co_consts:
                yield from self.pieces(constant)
        elif isinstance(value, FunctionType) or (isinstance(value, type) and self._is_own(value)):
            if id(value) not in self._seen:
                self._seen.add(id(value))
                for part in _members(value) if isinstance(value, type) else self._parts(value):
                    yield from self.pieces(part)
        elif hasattr(type(value), "state_dict"):
            yield repr([tensor.tolist() for tensor in value.state_dict().values()]).encode()
            for part in _settings(value):
                yield from self.pieces(part)
        elif hasattr(type(value), "tolist"):
            yield pickle.dumps(value.tolist())
        else:
            pickler = _NotingPickler(stream := BytesIO())
            pickler.dump(value)
            yield stream.getvalue()
            for code in filter(self._is_own, pickler.named):
                yield from self.pieces(code)

    def _is_own(self, code: FunctionType | type) -> bool:
        module = sys.modules.get(code.__module__)
        return module is None or not is_installed(module)

    def _parts(self, function: FunctionType) -> list[Any]:
        followed = function.__module__ == self._home or self._is_own(function)
        names = list(_names(function.__code__)) if followed else []
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        named = [function.__globals__[name] for name in names if name in function.__globals__]
        parts = [function.__code__, function.__defaults__, function.__kwdefaults__]
        return [*parts, *enclosed, *named, *_attributes([*enclosed, *named], names)]


class _NotingPickler(pickle.Pickler):
    """A pickle holds only the name of a function or a class, so this one lists them too."""

    def __init__(self, stream: BytesIO) -> None:
        super().__init__(stream)
        self.named: list[FunctionType | type] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType | type):
            self.named.append(value)
        return NotImplemented


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _attributes(values: list[Any], names: list[str]) -> Iterator[Any]:
    """What these names stand for in the user's own modules, as `helper.W` does."""
    for module in values:
        if isinstance(module, ModuleType) and not is_installed(module):
            for name in filter(vars(module).__contains__, names):
                yield (value := vars(module)[name])
                yield from _attributes([value], [other for other in names if other != name])


def _members(cls: type) -> Iterator[Any]:
    yield from cls.__bases__
    for name, member in vars(cls).items():
        if isinstance(member, property):
            yield member.fget
        elif isinstance(member, staticmethod | classmethod):
            yield member.__func__
        # The other names like these are Python's own records, which do not pickle.
        elif isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")):
            yield member


def _settings(network: Any) -> Iterator[Any]:
    """The code and the plain attributes of a PyTorch module, and of those within it."""
    for part in network.modules():
        yield type(part)
        yield from (value for name, value in vars(part).items() if not name.startswith("_"))


def sources_of(path: Path) -> Iterator[bytes]:
    """The file, and those beside or below it that it imports, however late."""
    return _sources(path, path.resolve().parent, set())


def _sources(path: Path, root: Path, seen: set[Path]) -> Iterator[bytes]:
    seen.add(path)
    with suppress(OSError, SyntaxError, ValueError):  # importing it will say what is wrong
        yield (source := path.read_bytes())
        for node in ast.walk(ast.parse(source)):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = path.parents[level - 1] if level else root
                for part in filter(None, f"{module}.{alias.name}".split(".")):
                    place /= part
                    for file in (Path(f"{place}.py"), place / "__init__.py"):
                        if file not in seen and file.is_file():
                            yield from _sources(file, root, seen)
