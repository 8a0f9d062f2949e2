"""Safetensors checkpoints, sharded or not, on disk or on the Hugging Face hub."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from symattn.errors import InputError
from symattn.files.documents import read_json
from symattn.files.hub import Repository, Unreachable

_CONFIG = "config.json"
_WHOLE = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_FLOAT_TYPES = ("F64", "F32", "F16", "BF16")


class Checkpoint:
    """Reads only the slices asked for, and downloads only the files that hold them."""

    def __init__(self, source: str | Path, revision: str | None = None) -> None:
        path = Path(source)
        self._weights: str | None = None
        self._hub: Repository | None = None
        self._folder = path
        self._fetched: dict[str, Path | None] = {}
        if os.path.isfile(path):
            self._folder, self._weights = path.parent, path.name
        elif not os.path.isdir(path):
            looks_local = isinstance(source, Path) or path.suffix in (".safetensors", ".json")
            if looks_local or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", str(source)):
                raise InputError("there is no such file or folder")
            self._hub = Repository(str(source), revision)
        if revision is not None and self._hub is None:
            raise InputError("--revision is for a name on the hub, and this is a local path")
        config = self._fetch(_CONFIG)
        self.config = _read_table(config) if config else {}
        if self._weights == _CONFIG:
            self._weights = None

    @property
    def revision(self) -> str | None:
        """The commit on the hub that all files come from."""
        return self._hub.revision if self._hub else None

    def files(self) -> list[Path]:
        """Where its files are on disk, or would be: those that were read, and all other shards."""
        fetched = [path for path in self._fetched.values() if path]
        return [*fetched, *(fetched[-1].parent / shard for shard in set(self.names.values()))]

    def _fetch(self, name: str) -> Path | None:
        """Where the checkpoint's file of this name is, or None if it has none."""
        if name not in self._fetched:
            local = self._folder / name
            if self._hub:
                self._fetched[name] = self._hub.fetch(name)
            else:
                self._fetched[name] = local if os.path.isfile(local) else None
        return self._fetched[name]

    @cached_property
    def names(self) -> dict[str, str]:
        """Each tensor's name, with the file that holds it."""
        weights = self._weights or self._find_weights()
        if not weights.endswith(".json"):
            with self._open(weights) as tensors:
                return dict.fromkeys(tensors.keys(), weights)
        shards = _read_table(self._require(weights)).get("weight_map")
        if not isinstance(shards, dict) or not all(
            isinstance(shard, str) and Path(shard).name == shard for shard in shards.values()
        ):
            raise InputError(f"{weights} has no weight_map from tensors to the files beside it")
        return shards

    def _find_weights(self) -> str:
        unreachable = None
        for name in (_WHOLE, _INDEX):
            try:
                if self._fetch(name):
                    return name
            except Unreachable as error:  # offline, the other one may be in the cache
                unreachable = unreachable or error
        if unreachable:
            raise unreachable
        others = [] if self._hub else list(self._folder.glob("*.safetensors"))
        if len(others) != 1:
            raise InputError(f"it has neither {_WHOLE} nor {_INDEX}; only safetensors are read")
        return others[0].name

    def _require(self, name: str) -> Path:
        path = self._fetch(name)
        if path is None:
            raise InputError(f"its file {name} is missing")
        return path

    @contextmanager
    def _open(self, name: str) -> Iterator[Any]:
        import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self._require(name), framework="numpy") as tensors:
                yield tensors
        except (SafetensorError, OSError) as error:
            raise InputError(f"{name} is not a whole safetensors file: {error}") from None

    @contextmanager
    def _tensor(self, name: str) -> Iterator[Any]:
        if name not in self.names:
            raise InputError(f"it has no tensor {name}")
        with self._open(self.names[name]) as tensors:
            yield tensors.get_slice(name)

    def shape(self, name: str) -> tuple[int, ...]:
        with self._tensor(name) as tensor:
            return tuple(tensor.get_shape())

    def require_shape(self, name: str, expected: tuple[int, ...]) -> None:
        if (shape := self.shape(name)) != expected:
            raise InputError(f"{name} has shape {shape}, where the layout needs {expected}")

    def read(self, name: str, *slices: slice) -> Any:
        """A slice of a tensor in float64, which holds every narrower float exactly."""
        with self._tensor(name) as tensor:
            if tensor.get_dtype() not in _FLOAT_TYPES:
                raise InputError(
                    f"{name} has type {tensor.get_dtype()}; expected {', '.join(_FLOAT_TYPES)}"
                )
            return tensor[slices].astype("float64")


def _read_table(path: Path) -> dict[str, Any]:
    table = read_json(path)
    if not isinstance(table, dict):
        raise InputError(f"{path.name} does not hold a JSON object")
    return table
