from typing import Annotated

import typer

from symattn.cli.options import OutOption, SeedOption, TargetArgument
from symattn.cli.output import Exit, JsonFlag, finish, say, say_json
from symattn.files.writing import refuse_to_replace_inputs


def command(
    target: TargetArgument,
    out: OutOption,
    kind: Annotated[
        str | None,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="split (a head), cancel (add a pair that does), factors (change K and Q), rescale "
            "(ReLU units) or length-two (agree only that far). The default is split, or rescale "
            "for a transformer.",
        ),
    ] = None,
    heads: Annotated[
        int | None, typer.Option(metavar="H", help="The most heads that the twin may have.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
) -> None:
    """Give other parameters for the same function, or say that there are none of that kind."""
    from symattn.models.equivalence.comparison import compare
    from symattn.models.equivalence.twins import NoTwin, kind_of_twin, twin
    from symattn.models.io.storage import load, require_json_name, save

    refuse_to_replace_inputs([out], [target])
    model = load(target)
    kind = kind_of_twin(model, kind)
    require_json_name(out)
    max_length = 2 if kind == "length-two" else None
    try:
        other = twin(model, kind, heads=heads, seed=seed)
    except NoTwin as refusal:
        written, reasons = None, [str(refusal)]
        headline = f"no twin of the kind {kind}:"
    else:
        comparison = compare(model, other, max_length=max_length)
        if not comparison.equal:
            raise RuntimeError(f"the {kind} twin differs from its target on {comparison.witness}")
        save(other, out)
        written, reasons = str(out), list(comparison.reasons)
        inputs = "all inputs of length at most 2" if max_length else "all inputs"
        headline = f"wrote {out}: a {kind} twin (B), equal to the target (A) on {inputs}"
    if as_json:
        found = {"exists": bool(written), "kind": kind, "out": written}
        say_json({**found, "max_length": max_length, "reasons": reasons})
    else:
        say(headline)
        for reason in reasons:
            say(f"  {reason}")
    finish([Exit.HOLDS if written else Exit.FAILS])
