"""The tensors of one layer, cut into heads."""

import re

import numpy

from symattn.errors import InputError, counted
from symattn.files.checkpoints import Checkpoint
from symattn.models.io.checkpoints import causes
from symattn.models.io.checkpoints.configs import Config
from symattn.models.io.checkpoints.layouts import Place
from symattn.numbers.arrays import Array, to_array
from symattn.numbers.limits import MAX_DIM

QUERY, KEY, VALUE = range(3)
# Masks, and the norm that follows attention or comes before it.
_OUTSIDE = re.compile(r"(masked_)?bias|((output\.)?LayerNorm|ln|self_attn_layer_norm)\..*")
_ROTARY = re.compile(r"rotary|\brope\b")


def other_tensors(source: Checkpoint, place: Place, rotary: bool) -> list[str]:
    """The layer's tensors that have no place in its heads. Those that we know are refused."""
    ours = {
        f"{name}.{kind}"
        for name in (*place.layout.projections, place.layout.output)
        for kind in ("weight", "bias")
    }
    others = []
    for name in source.names:
        rest = name.removeprefix(place.prefix)
        if name.startswith(place.part) and _ROTARY.search(name):
            if not rotary:
                raise InputError(f"{name}: {causes.OTHER_ROTARY}")
        elif name.startswith(place.part) and re.search("relative_attention|rel_pos_", name):
            raise InputError(f"{name}: {causes.POSITIONS}")
        elif rest != name and rest not in ours and not _OUTSIDE.fullmatch(rest):
            for pattern, cause in causes.TENSORS.items():
                if re.search(pattern, rest):
                    raise InputError(f"{name}: {cause}")
            others.append(name)
    return others


class Projections:
    """Every matrix is given as (out, in), in float64, and a missing bias as zeros."""

    def __init__(self, source: Checkpoint, place: Place, config: Config, heads: int) -> None:
        self._source, self._layout, self.heads = source, place.layout, heads
        self._names = [place.prefix + name for name in place.layout.projections]
        self._output = place.prefix + place.layout.output
        self.dim, inner = self._shape(self._output)
        if not 0 < min(self.dim, inner) <= max(self.dim, inner) <= MAX_DIM:
            raise InputError(
                f"{self._output} is {self.dim:,} x {inner:,}, and the limit is {MAX_DIM:,}"
            )
        self.width = self._head_width(config, inner)
        self.groups = config.count("num_key_value_heads") or heads
        if heads % self.groups:
            raise InputError(f"num_key_value_heads is {self.groups}, which does not divide {heads}")
        self._rows = [inner, self.groups * self.width, self.groups * self.width]
        for name, rows in zip(self._names, self._rows, strict=True):
            self._require_shape(name, sum(self._rows) if self._layout.fused else rows)

    def _shape(self, name: str) -> tuple[int, ...]:
        shape = self._source.shape(f"{name}.weight")
        if len(shape) != 2:
            raise InputError(f"{name}.weight has shape {shape}, not that of a matrix")
        return shape[::-1] if self._layout.transposed else shape

    def _head_width(self, config: Config, inner: int) -> int:
        stated = config.count("head_dim") or config.count("attention_head_size")
        # Heads that are not as wide together as a token may be what pruning left of more.
        might_be_pruned = inner < self.dim and self.dim % self.heads == 0
        if stated is None and might_be_pruned and "head_dim" not in config.type.keys:
            raise InputError(
                f"{self._output} takes {inner} inputs, not {self.dim}: some heads may be pruned, "
                f"so the width of {counted(self.heads, 'head')} is unclear; state head_dim and "
                "the remaining num_attention_heads in config.json"
            )
        if stated is not None and stated * self.heads != inner:
            raise InputError(
                f"config.json has {counted(self.heads, 'head')} of width {stated}, but "
                f"{self._output} takes {inner} inputs; are some pruned?"
            )
        if inner % self.heads:
            raise InputError(f"{self.heads} heads do not divide the width {inner}")
        return inner // self.heads

    def _require_shape(self, name: str, rows: int) -> None:
        shape = self._shape(name)
        if shape == (rows, self.dim):
            return
        order = -1 if self._layout.transposed else 1
        problem = (
            f"{name}.weight has shape {shape[::order]}, "
            f"where the layout needs {(rows, self.dim)[::order]}"
        )
        if shape == (self.dim, rows):
            problem += (
                ": it is transposed, as nanoGPT stores it; transpose it and the output projection"
            )
        elif self._layout.fused and {*shape} == {self.dim, (self.heads + 2) * self.width}:
            problem += f": {causes.MULTI_QUERY}"
        elif shape[1] == self.dim and shape[0] < rows and shape[0] % self.width == 0:
            problem += (
                ": it looks like multi-query or grouped attention; "
                "state num_key_value_heads in config.json"
            )
        raise InputError(problem)

    def read(self, role: int, head: int) -> tuple[Array, Array]:
        """The matrix and the bias of a head's query, key or value."""
        index = head if role == QUERY else head * self.groups // self.heads
        start = index * self.width
        if self._layout.by_head:
            start = (3 * index + role) * self.width
        elif self._layout.fused:
            start += sum(self._rows[:role])
        ours, name = slice(start, start + self.width), self._names[role]
        return self._block(name, ours, slice(None)), self._bias(name)[ours]

    def output(self, head: int) -> Array:
        ours = slice(head * self.width, (head + 1) * self.width)
        return self._block(self._output, slice(None), ours)

    def output_bias(self) -> Array:
        return self._bias(self._output)

    def _block(self, name: str, rows: slice, columns: slice) -> Array:
        weight = f"{name}.weight"
        if self._layout.transposed:
            return to_array(self._source.read(weight, columns, rows).T, weight, 2)
        return to_array(self._source.read(weight, rows, columns), weight, 2)

    def _bias(self, name: str) -> Array:
        bias, length = f"{name}.bias", self._shape(name)[0]
        if bias not in self._source.names:
            return numpy.zeros(length)
        self._source.require_shape(bias, (length,))
        return numpy.asarray(self._source.read(bias, slice(None)))
