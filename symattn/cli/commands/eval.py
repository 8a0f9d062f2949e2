from typing import Annotated

import typer

from symattn.cli.options import ORACLES, NoisePatternOption, SeedOption, TargetArgument
from symattn.cli.output import JsonFlag, say, say_json, warn

_DIGITS_OF_AN_EXACT_VALUE = 20
_FOR_ROTARY = "bits:128"  # their outputs have no exact form


def command(
    target: TargetArgument,
    sequence: Annotated[
        str,
        typer.Argument(
            metavar="SEQUENCE",
            help="JSON rows, or a file of them, or a .npy file. The last row is the query.",
        ),
    ],
    spec: Annotated[
        str | None,
        typer.Option(
            "--oracle",
            metavar="ORACLE",
            help=f"{ORACLES} The default is exact, or {_FOR_ROTARY} under rotary embeddings.",
        ),
    ] = None,
    noise_pattern: NoisePatternOption = None,
    epsilon: Annotated[
        str | None, typer.Option(metavar="EPS", help="The accuracy that sets the TAU of noise.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
) -> None:
    """Ask an oracle one query."""
    from symattn.models.io.storage import load, load_sequence
    from symattn.numbers.exact import Exact
    from symattn.oracles.api import oracle

    model = load(target)
    X, layer = load_sequence(sequence, model.dim), model.as_layer()
    if spec is None and layer and layer.rotary and len(X) > 1:
        warn(f"note: under rotary embeddings the output has no exact form; this is {_FOR_ROTARY}")
        spec = _FOR_ROTARY
    spec = "exact" if spec is None else spec
    hidden = oracle(model, spec, noise_pattern=noise_pattern, epsilon=epsilon, seed=seed)
    answers = hidden.ask(X) if layer else [hidden.ask(X)]
    bits = hidden.answers.bits
    digits = _DIGITS_OF_AN_EXACT_VALUE if bits is None else bits * 30103 // 100000 + 3
    values = [str(answer) for answer in answers]
    decimals = [Exact.of(answer).leading_digits(digits) for answer in answers]
    if as_json:
        value, decimal = (values, decimals) if layer else (values[0], decimals[0])
        say_json({"oracle": hidden.answers.name, "value": value, "decimal": decimal})
    else:
        exact = hidden.answers.kind in ("exact", "label")
        say("\n".join(values if exact else map(str, decimals)))
