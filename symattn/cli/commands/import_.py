from typing import Annotated

import typer

from symattn.cli.options import OutOption
from symattn.cli.output import JsonFlag, say, say_json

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
    layer: Annotated[int, typer.Option(help="The layer, from 0.")],
    head: Annotated[
        list[int], typer.Option(help="The head, from 0. Repeat it for a sum of heads.")
    ],
    out: OutOption,
    output: Annotated[
        int, typer.Option(metavar="J", help="The coordinate of the layer's output to give.")
    ] = 0,
    biases: Annotated[
        bool, typer.Option("--biases", help="Keep biases, in a last coordinate that is always 1.")
    ] = False,
    heads: Annotated[
        int | None, typer.Option(help="The heads in a layer, if there is no config.json.")
    ] = None,
    coordinates: Annotated[
        int | None, typer.Option(metavar="N", help="Keep only the first N coordinates of a token.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Turn a head of a GPT-2 or BERT checkpoint into an exact target."""
    from symattn.models.io.checkpoints import import_head
    from symattn.models.io.storage import require_json_name, save
    from symattn.models.multi_head import heads_of

    require_json_name(out)
    chosen = head if len(head) > 1 else head[0]
    target = import_head(
        checkpoint,
        layer,
        chosen,
        output=output,
        biases=biases,
        heads=heads,
        coordinates=coordinates,
    )
    save(target, out)
    factors = heads_of(target)[0].factors
    width = min(target.dim, len(factors.K) if factors else target.dim)
    note = _KEPT if biases else _DROPPED
    if as_json:
        shape = {"kind": target.kind, "dim": target.dim, "rank": width}
        say_json({"out": str(out), **shape, "biases": biases, "notes": [note]})
    else:
        named = f"head{'s' * (len(head) > 1)} {' + '.join(map(str, head))}"
        say(f"wrote {out}: layer {layer}, {named}, d = {target.dim}, rank at most {width}")
        say(note)
