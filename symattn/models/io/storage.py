"""Target, sequence and subspace files."""

import json
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from flint import fmpq

from symattn.errors import InputError, suggestion
from symattn.files.archives import is_npy, is_npz, read_npy, read_npz, write_npz
from symattn.files.documents import MAX_FILE_BYTES, blaming, parse_json, read_json, require_format
from symattn.files.keys import match_keys
from symattn.files.writing import atomic_writer
from symattn.models.attention import Attention
from symattn.models.base import Model
from symattn.models.multi_head import HEAD_KEYS, MultiHead
from symattn.models.transformer import Transformer
from symattn.numbers.limits import MAX_DIGITS, MAX_DIM
from symattn.numbers.matrices import Matrix, to_list, to_matrix
from symattn.numbers.rationals import shorten, whole_number
from symattn.numbers.tokens import Token, to_tokens

FORMAT = 1

_KEYS = {"attention": HEAD_KEYS, "multi-head": ("heads",), "transformer": ("W", "A", "w_o")}
_KINDS = (*_KEYS, "layer")
_CHECKPOINT = "a checkpoint is no target file; make one from it with `symattn import`"
_PICKLED = "PyTorch's own files are not read; save the parameters with numpy.savez, as .npz"
# Files that people take for targets.
_NO_TARGETS = {
    ".npy": "a .npy file holds one array, and a target needs several, by name: "
    'save them as .npz, with numpy.savez("head.npz", W=W, v=v)',
    ".safetensors": _CHECKPOINT,
    ".pt": _PICKLED,
    ".pth": _PICKLED,
}


def load(path: str | Path) -> Model:
    """The model in a JSON target file or a NumPy .npz archive."""
    try:
        document = read_npz(path) if is_npz(path) else read_json(path)
    except InputError:
        advice = _NO_TARGETS.get(Path(path).suffix.lower())
        if advice and Path(path).is_file():
            raise InputError(f"{path}: {advice}") from None
        raise
    if not isinstance(document, dict):
        raise InputError(f'{path}: expected an object such as {{"W": [[1]], "v": [2]}}')
    with blaming(path):
        require_format(document, FORMAT)
        kind = _kind(document)
    if kind == "layer":
        from symattn.models.io.layers import to_layer

        return to_layer(document, str(path))
    known = ("format", "kind", "dim", *HEAD_KEYS, "heads", "A")
    table = match_keys(document.items(), known, str(path))
    with blaming(path):
        return _build(kind, _unstacked(table))


def _kind(document: dict[str, Any]) -> str | None:
    """The stated one, or else "layer" if there is a matrix O or M, which only a layer has."""
    table = {key.strip().lower(): value for key, value in document.items()}
    if "kind" in table:
        kind = str(table["kind"]).strip().lower()
        if kind not in _KINDS:
            raise InputError(f"kind: unknown kind {shorten(kind)!r}; {suggestion(kind, _KINDS)}")
        return kind
    heads = table.get("heads")
    first = heads[0] if isinstance(heads, list) and heads and isinstance(heads[0], dict) else {}
    keys = {key.strip().lower() for key in (*table, *first)}
    return "layer" if keys & {"o", "m", "heads.0.o", "heads.0.m"} else None


def _unstacked(table: dict[str, Any]) -> dict[str, Any]:
    """An archive has no lists of heads, so there W and v are stacked along a first axis."""
    if getattr(table.get("W"), "ndim", 0) != 3 or "v" not in table or "heads" in table:
        return table
    W, v = table.pop("W"), table.pop("v")
    if (shape := getattr(v, "shape", ()))[:1] != W.shape[:1]:
        raise InputError(f"v: its shape is {shape}, but W stacks {len(W)} heads")
    return {**table, "heads": list(zip(W, v, strict=True))}


def _build(kind: str | None, table: dict[str, Any]) -> Model:
    table.pop("format", None)
    table.pop("kind", None)
    dim = whole_number(table.pop("dim"), "dim", 1, MAX_DIM) if "dim" in table else None
    if kind is None:
        kind = "multi-head" if "heads" in table else "transformer" if "A" in table else "attention"
    if stray := [key for key in table if key not in _KEYS[kind]]:
        raise InputError(f"the key {stray[0]!r} does not belong to the kind {kind!r}")
    if kind != "attention" and (missing := [key for key in _KEYS[kind] if key not in table]):
        raise InputError(f"the key {missing[0]!r} is missing, and the kind {kind!r} needs it")
    if kind == "multi-head":
        return MultiHead(table["heads"], dim)
    model = Attention(**table) if kind == "attention" else Transformer(**table)
    if dim not in (None, model.dim):
        raise InputError(f"dim: it is {dim}, but the parameters have dimension {model.dim}")
    return model


def save(model: Model, path: str | Path) -> None:
    """Write a JSON target file, or a layer as .npz. A factored head keeps its factors."""
    if not isinstance(model, Model):
        raise InputError(f"save takes a model and then a path, not a {type(model).__name__}")
    header = {"format": FORMAT, "kind": model.kind}
    if is_npz(path) and (layer := model.as_layer()):
        from symattn.models.io.layers import to_arrays

        write_npz(path, header | to_arrays(layer))
        return
    require_json_name(path)
    with atomic_writer(path) as stream:
        size = 0
        for piece in _pieces(header | model.stored(), ""):
            size += stream.write(piece)
            if size >= MAX_FILE_BYTES:
                raise InputError(
                    f"{path}: it would pass the {MAX_FILE_BYTES:,} bytes that can be read back"
                    + ("; name a .npz file" if model.as_layer() else "")
                )
        stream.write("\n")


def require_json_name(path: str | Path) -> None:
    """For a model that is no layer."""
    if is_npz(path):
        raise InputError(f"{path}: .npz is written for whole layers only; name a .json file")


def _pieces(value: Any, indent: str) -> Iterator[str]:
    """JSON with one row of a matrix on a line."""
    if isinstance(value, Model):
        value = value.stored()
    if hasattr(value, "ndim"):
        from symattn.numbers.arrays import rationals

        value = tuple(value if value.ndim > 1 else rationals(value))
    if isinstance(value, dict):
        brackets, items = "{}", [(f'"{key}": ', item) for key, item in value.items()]
    elif isinstance(value, tuple) and value and not isinstance(value[0], fmpq):
        brackets, items = "[]", [("", item) for item in value]
    else:
        entries = [_written(x) for x in value] if isinstance(value, tuple) else value
        yield json.dumps(entries, default=_written)
        return
    for position, (label, item) in enumerate(items):
        yield f"{',' if position else brackets[0]}\n{indent}  {label}"
        yield from _pieces(item, indent + "  ")
    yield f"\n{indent}{brackets[1]}"


def _written(number: Any) -> str:
    text = str(number)
    if len(text) > MAX_DIGITS and max(map(len, text.lstrip("-").split("/"))) > MAX_DIGITS:
        raise InputError(f"an entry has more than the {MAX_DIGITS:,} digits that a file may hold")
    return text


def fingerprint(model: Model) -> str:
    """A digest of the parameters, which tells one target from another without giving it away."""
    if layer := model.as_layer():
        from symattn.models.io.layers import layer_digest

        return layer_digest(layer)
    digest = sha256()
    for piece in _pieces(model, ""):
        digest.update(piece.encode())
    return digest.hexdigest()


def load_sequence(source: str, dim: int) -> list[Token]:
    """The tokens in JSON rows, given as text or as the name of a file, or in a .npy file."""
    if source.lstrip().startswith("["):
        with blaming("the sequence"):
            return to_tokens(parse_json(source), dim)
    rows = read_npy(source) if is_npy(source) else read_json(source)
    with blaming(source):
        return to_tokens(rows, dim)


def to_subspaces(source: Any) -> tuple[Matrix, ...]:
    """One basis for each subspace, with vectors as rows, from lists or from a file's name."""
    if not isinstance(source, str | Path):
        bases = to_list(source, "subspaces", "bases")
        return tuple(to_matrix(basis, f"subspaces[{i}]") for i, basis in enumerate(bases))
    document = read_json(source)
    if isinstance(document, dict):
        with blaming(source):
            require_format(document, FORMAT)
        table = match_keys(document.items(), ("format", "subspaces"), str(source))
        document = table.get("subspaces")
    with blaming(source):
        return to_subspaces(to_list(document, "subspaces", "bases"))
