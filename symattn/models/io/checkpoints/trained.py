"""One attention layer of a checkpoint, found and understood."""

from pathlib import Path
from typing import Any

import numpy

from symattn.errors import InputError
from symattn.files.checkpoints import Checkpoint
from symattn.models.attention import Attention
from symattn.models.io.checkpoints import causes
from symattn.models.io.checkpoints.configs import Config
from symattn.models.io.checkpoints.layouts import find_layer
from symattn.models.io.checkpoints.model_types import REFUSED, UNKNOWN
from symattn.models.io.checkpoints.rotary import rope_parameters, rotation
from symattn.models.io.checkpoints.sections import (
    is_nested,
    outer_settings,
    possible_sections,
    section_of,
)
from symattn.models.io.checkpoints.tensors import KEY, QUERY, VALUE, Projections, other_tensors
from symattn.models.layer import Layer
from symattn.models.layer_head import LayerHead
from symattn.models.multi_head import MultiHead
from symattn.numbers.arrays import rationals
from symattn.numbers.limits import MAX_DIM
from symattn.numbers.matrices import to_list
from symattn.numbers.rationals import to_rational, whole_number

_SEVERAL = (list, tuple, range)


class TrainedLayer:
    """`head` is None if the whole layer is wanted, and else a head's number or a list of them.

    What config.json alone rules out is refused before any weights are downloaded.
    """

    def __init__(
        self,
        checkpoint: str | Path,
        number: int,
        *,
        head: Any = None,
        heads: int | None = None,
        part: str | None = None,
        revision: str | None = None,
    ) -> None:
        self._number, self._chosen = whole_number(number, "--layer", 0), head
        self.source = Checkpoint(checkpoint, revision)
        table = self.source.config
        self._refuse_early(table, heads)
        default_part = Config(table).type.part
        if part is None and any(f".{default_part}." in f".{name}" for name in self.source.names):
            part = default_part
        self.place = find_layer(self.source.names, self._number, part)
        config = Config(section_of(table, self.place.part))
        self._require_readable(config)
        rotary = self._is_rotary(config)
        others = other_tensors(self.source, self.place, rotary)
        count = config.head_count(heads, self.place.part)
        if count is None:
            raise InputError("no config.json says how many heads a layer has; give --heads")
        self.projections = Projections(self.source, self.place, config, count)
        self._scale = config.scale(self.projections.width, self._number)
        self.rotation = rotation(config, self.projections.width, self._number) if rotary else None

        self.warnings = config.doubts(outer_settings(table))
        if rotary and config.type is UNKNOWN:
            self.warnings.append(
                "its rotary embeddings are taken to pair coordinates as Llama's do"
            )
        if window := config.window(self._number):
            self.warnings.append(
                f"the model has a sliding window and the target has none, so they agree only on "
                f"sequences of at most {window:,} tokens"
            )
        if others:
            self.warnings.append(
                f"the target leaves out {', '.join(sorted(others))}: "
                "if the model uses that in attention, the target is another function"
            )

    def _refuse_early(self, table: dict[str, Any], heads: int | None) -> None:
        outer = Config(table)
        if outer.name in REFUSED or table.get("quantization_config"):
            outer.require_plain_heads()
        if not is_nested(table):
            if (count := outer.head_count(heads)) and self._chosen is not None:
                self._head_numbers(count)
            # A local file may hold a few layers that were cut out of a larger model.
            layers = outer.layer_count() if self.source.revision else None
            if layers and self._number >= layers:
                raise InputError(f"it has no layer {self._number}; the last is {layers - 1}")
        refusals = []
        for section in possible_sections(table):
            try:
                return self._require_readable(Config(section))
            except InputError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _require_readable(self, config: Config) -> None:
        config.require_plain_heads()
        if config.type.pairing or config.names_rotary():
            if self._chosen is not None:
                raise InputError(f"{causes.ROTARY}; leave out --head to import the whole layer")
            rope_parameters(config)
        config.window(self._number)

    def _is_rotary(self, config: Config) -> bool:
        if config.type is not UNKNOWN:
            return config.type.pairing is not None
        if config.names_rotary() and not self.place.layout.rotary:
            raise InputError(causes.OTHER_ROTARY)
        if self.place.layout.rotary and not config.names_rotary():
            raise InputError(
                "its tensors are named as in models with rotary embeddings, such as Llama, "
                "but no config.json gives their rope_theta"
            )
        return self.place.layout.rotary

    def layer(self, coordinates: int | None = None) -> Layer:
        kept = self._kept(coordinates)
        heads = [self._head(index, kept) for index in range(self.projections.heads)]
        return Layer(heads, self.projections.output_bias())

    def _head(self, index: int, kept: int) -> LayerHead:
        (Q, b_Q), (K, b_K), (V, b_V) = (
            self.projections.read(role, index) for role in (QUERY, KEY, VALUE)
        )
        scale = self._scale
        turning: dict[str, Any] = {}
        if turn := self.rotation:
            turning = {"frequencies": turn.frequencies, "pairing": turn.pairing}
            if turn.gain != 1 and 2 * len(turn.frequencies) < len(Q):
                raise InputError(f"YaRN on part of a head: {causes.OTHER_ROTARY}")
            scale = scale * to_rational(turn.gain) ** 2
        K, Q, V = (matrix[:, :kept] for matrix in (K, Q, V))
        output = self.projections.output(index)
        return LayerHead(K, Q, V, output, b_K=b_K, b_Q=b_Q, b_V=b_V, scale=scale, **turning)

    def heads(self, output: int, biases: bool, coordinates: int | None) -> Attention | MultiHead:
        """One head's share of one coordinate of the output, or the sum of a list of heads'."""
        numbers, kept = self._head_numbers(self.projections.heads), self._kept(coordinates)
        if biases and kept == MAX_DIM:
            raise InputError(f"--biases would take the dimension past the limit of {MAX_DIM:,}")
        output = whole_number(output, "--output", 0, self.projections.dim - 1)
        found = []
        for head in (self._head(number, kept) for number in numbers):
            K, Q, V = (
                numpy.column_stack(pair) if biases else pair[0]
                for pair in ((head.K, head.b_K), (head.Q, head.b_Q), (head.V, head.b_V))
            )
            found.append(Attention(K=K, Q=rationals(Q) * head.scale, V=V, w_o=head.O[output]))
        return MultiHead(found) if isinstance(self._chosen, _SEVERAL) else found[0]

    def _head_numbers(self, count: int) -> list[int]:
        several = isinstance(self._chosen, _SEVERAL)
        wanted = to_list(self._chosen, "--head", "heads") if several else [self._chosen]
        numbers = [whole_number(head, "--head", 0, count - 1) for head in wanted]
        if len(set(numbers)) < len(numbers):
            raise InputError("--head names one head twice")
        return numbers

    def _kept(self, coordinates: int | None) -> int:
        dim = self.projections.dim
        return dim if coordinates is None else whole_number(coordinates, "--coordinates", 1, dim)
