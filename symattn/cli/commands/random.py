from typing import Annotated

import typer

from symattn.cli.options import OutOption, SeedOption
from symattn.cli.output import JsonFlag, say, say_json


def command(
    dim: Annotated[int, typer.Option(help="The dimension d of a token.")],
    out: OutOption,
    seed: SeedOption = 0,
    rank: Annotated[int | None, typer.Option(help="The rank of each W.")] = None,
    heads: Annotated[int | None, typer.Option(help="Make a sum of this many heads.")] = None,
    hidden: Annotated[
        int | None, typer.Option(help="Make a transformer with this many hidden units.")
    ] = None,
    orthogonal: Annotated[
        bool, typer.Option("--orthogonal", help="Put the heads in orthogonal subspaces.")
    ] = False,
    family: Annotated[
        str,
        typer.Option(metavar="NAME", help="A hard kind of target, as in sweeps: saturated, ..."),
    ] = "random",
    layer: Annotated[
        bool, typer.Option("--layer", help="Make a whole layer, with biases and a vector output.")
    ] = False,
    outputs: Annotated[
        int | None, typer.Option(help="The length of a layer's output. The default is d.")
    ] = None,
    groups: Annotated[
        int | None, typer.Option(help="How many sets of keys and values a layer's heads share.")
    ] = None,
    rotary: Annotated[
        bool, typer.Option("--rotary", help="Give a layer rotary embeddings.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a random target with small rational entries."""
    from symattn.models.io.storage import save
    from symattn.models.sampling import random_target

    target = random_target(
        dim,
        seed,
        rank=rank,
        heads=heads,
        hidden=hidden,
        orthogonal=orthogonal,
        family=family,
        layer=layer,
        outputs=outputs,
        groups=groups,
        rotary=rotary,
    )
    save(target, out)
    if as_json:
        say_json({"out": str(out), "kind": target.kind, "dim": target.dim, "seed": seed})
    else:
        say(f"wrote {out}: {target.kind}, d = {target.dim}")
