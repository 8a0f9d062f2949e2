from typing import TYPE_CHECKING, Annotated

import typer

from symattn.cli.options import OutOption
from symattn.cli.output import JsonFlag, say, say_json, warn
from symattn.errors import InputError, counted
from symattn.files.documents import blaming
from symattn.files.writing import refuse_to_replace_inputs

if TYPE_CHECKING:
    from symattn.models.io.checkpoints.trained import TrainedLayer

_DROPPED = "biases are dropped; --biases keeps them"
_KEPT = (
    "query, key and value biases are kept: set each token's last coordinate to 1 "
    "(the output bias belongs to the layer, not to a head)"
)


def command(
    checkpoint: Annotated[
        str,
        typer.Argument(metavar="CHECKPOINT", help="A hub name, a folder or a safetensors file."),
    ],
    layer: Annotated[int, typer.Option(metavar="L", help="The layer, from 0.")],
    out: OutOption,
    head: Annotated[
        list[int] | None,
        typer.Option(
            metavar="H", help="Take only this head, counted from 0. Repeat it for a sum of heads."
        ),
    ] = None,
    output: Annotated[
        int | None,
        typer.Option(metavar="J", help="With --head, the coordinate of the output. Default: 0."),
    ] = None,
    biases: Annotated[
        bool,
        typer.Option("--biases", help="With --head, keep biases, in a last coordinate that is 1."),
    ] = False,
    heads: Annotated[
        int | None,
        typer.Option(metavar="N", help="The heads in a layer, if there is no config.json."),
    ] = None,
    coordinates: Annotated[
        int | None, typer.Option(metavar="N", help="Keep only the first N coordinates of a token.")
    ] = None,
    part: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Which stack of layers: decoder, text_model, ..."),
    ] = None,
    revision: Annotated[
        str | None, typer.Option(metavar="NAME", help="A branch, tag or commit on the hub.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Turn an attention layer of a trained model, or one of its heads, into an exact target."""
    from symattn.models.io.checkpoints.trained import TrainedLayer
    from symattn.models.io.storage import require_json_name, save

    if head:
        require_json_name(out)
    elif output is not None:
        raise InputError("--output goes with --head; a whole layer gives every coordinate")
    chosen = head[0] if head and len(head) == 1 else head or None
    with blaming(checkpoint):
        found = TrainedLayer(
            checkpoint, layer, head=chosen, heads=heads, part=part, revision=revision
        )
    refuse_to_replace_inputs([out], found.source.files())
    with blaming(checkpoint):
        target = found.heads(output or 0, biases, coordinates) if head else found.layer(coordinates)
    save(target, out)
    for text in found.warnings:
        warn(f"warning: {text}")

    rank = min(target.dim, found.projections.width)
    tensors = found.place.prefix.rstrip(".")
    shape: dict[str, object]
    if head:
        named = f"{'heads' if len(head) > 1 else 'head'} {' + '.join(map(str, head))}"
        summary = f"{named}, d = {target.dim}, rank at most {rank}"
        notes, shape = [_KEPT if biases else _DROPPED], {"biases": biases}
    else:
        summary, shape = _described(found, target.dim)
        notes = [f"it maps the rows that enter {tensors} to its output at the last one"]
    if as_json:
        say_json(
            {"out": str(out), "kind": target.kind, "dim": target.dim, "rank": rank, **shape}
            | {"tensors": tensors, "revision": found.source.revision}
            | {"notes": notes, "warnings": found.warnings}
        )
    else:
        say("\n".join([f"wrote {out}: layer {layer}, {summary}", *notes]))


def _described(found: "TrainedLayer", dim: int) -> tuple[str, dict[str, object]]:
    """A whole layer, in words and for JSON."""
    heads, groups = found.projections.heads, found.projections.groups
    summary = f"d = {dim}, {counted(heads, 'head')} of width {found.projections.width}"
    if groups < heads:
        summary += f" in {counted(groups, 'group')}"
    if found.rotation:
        summary += ", rotary"
    shape = {"heads": heads, "groups": groups, "outputs": found.projections.dim}
    return summary, {**shape, "rotary": found.rotation is not None, "biases": True}
