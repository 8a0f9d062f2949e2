from typing import Annotated

import typer

from symattn.cli.options import NoisePatternOption, OracleOption, SeedOption, TargetArgument
from symattn.cli.output import JsonFlag, say, say_json

_DIGITS_OF_AN_EXACT_VALUE = 20


def command(
    target: TargetArgument,
    sequence: Annotated[
        str,
        typer.Argument(
            metavar="SEQUENCE", help="JSON rows, or a file of them. The last row is the query."
        ),
    ],
    spec: OracleOption = "exact",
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

    hidden = oracle(load(target), spec, noise_pattern=noise_pattern, epsilon=epsilon, seed=seed)
    answer = hidden.ask(load_sequence(sequence, hidden.dim))
    bits = hidden.answers.bits
    digits = _DIGITS_OF_AN_EXACT_VALUE if bits is None else bits * 30103 // 100000 + 3
    in_decimal = Exact.of(answer).leading_digits(digits)
    if as_json:
        say_json({"oracle": hidden.answers.name, "value": str(answer), "decimal": in_decimal})
    else:
        say(str(answer) if hidden.answers.kind in ("exact", "label") else str(in_decimal))
