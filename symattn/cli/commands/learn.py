from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from symattn.cli.box_options import (
    BatchOption,
    BoxOption,
    DimOption,
    OutputsOption,
    require_one_source,
)
from symattn.cli.options import NoisePatternOption, OracleOption, SeedOption
from symattn.cli.output import JsonFlag, finish, progress_bar
from symattn.errors import InputError


def _promise(metavar: str, meaning: str) -> Any:
    panel = "Promises (worked out from TARGET when needed and left out)"
    return typer.Option(metavar=metavar, help=meaning, rich_help_panel=panel)


def command(
    target: Annotated[
        Path | None,
        typer.Argument(metavar="[TARGET]", help="A target file: JSON or .npz.", readable=False),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            "--method",
            metavar="METHOD",
            help="full, nuclear, low-rank, noisy, long-probes, membership, transformer, subspaces, "
            "multi-head or layer. The default suits the target and the oracle.",
        ),
    ] = None,
    spec: OracleOption = "exact",
    noise_pattern: NoisePatternOption = None,
    black_box: BoxOption = None,
    dim: DimOption = None,
    outputs: OutputsOption = None,
    batch: BatchOption = None,
    affine: Annotated[
        bool, typer.Option("--affine", help="Recover biases in the scores and the output too.")
    ] = False,
    rotary: Annotated[
        bool, typer.Option("--rotary", help="The layer has a rotary embedding.")
    ] = False,
    unscaled: Annotated[
        bool, typer.Option("--unscaled", help="Give full the paper's unit probes.")
    ] = False,
    measurements: Annotated[
        int | None, typer.Option(metavar="M", help="How many probes nuclear makes.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the recovered model here.")
    ] = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record each query and answer here.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on from --transcript, asking nothing twice.")
    ] = False,
    seed: SeedOption = 0,
    rank: Annotated[
        int | None, _promise("R", "W has at most this rank. In a layer, the width of a head.")
    ] = None,
    heads: Annotated[int | None, _promise("H", "There are at most this many heads.")] = None,
    hidden: Annotated[int | None, _promise("M", "At most this many hidden units.")] = None,
    subspaces: Annotated[Path | None, _promise("FILE", "A basis for each head.")] = None,
    norm_bound: Annotated[str | None, _promise("B", "A bound on W's Frobenius norm.")] = None,
    margin: Annotated[str | None, _promise("MU", "No nonzero |v_i| is below this.")] = None,
    epsilon: Annotated[str | None, _promise("EPS", "The accuracy wanted in W and v.")] = None,
    max_denominator: Annotated[
        str | None, _promise("D", "No entry has a larger denominator.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Recover a hidden target, or your own function, from its answers to queries."""
    from symattn.cli.recovery import exit_status, show_result
    from symattn.cli.user_code import running_user_code
    from symattn.files.writing import refuse_to_replace_inputs
    from symattn.learners.api import learn
    from symattn.models.io.storage import load
    from symattn.oracles.api import oracle
    from symattn.oracles.box_files import box_path, load_box

    require_one_source(target, black_box, dim, outputs, batch)
    if black_box is not None and noise_pattern is not None:
        raise InputError("--noise-pattern is for a TARGET; a black box makes its own noise")
    script = None if black_box is None else box_path(black_box)
    refuse_to_replace_inputs([out, transcript], [target, script])
    # A box may change the working folder, even as it is imported.
    written, record, bases = (path and path.absolute() for path in (out, transcript, subspaces))
    sizes: dict[str, Any] = {"epsilon": epsilon, "norm_bound": norm_bound, "margin": margin}
    guard = nullcontext() if black_box is None else running_user_code()
    with guard, progress_bar("queries") as report:
        if target is not None:
            source = oracle(load(target), spec, noise_pattern=noise_pattern, seed=seed, **sizes)
        else:
            source = load_box(black_box or "", dim or 0, spec, outputs, batch)
        result = learn(
            source,
            method,
            rank=rank,
            heads=heads,
            hidden=hidden,
            subspaces=bases,
            max_denominator=max_denominator,
            seed=seed,
            transcript=record,
            resume=resume,
            progress=report,
            out=written,
            rotary=rotary,
            affine=affine,
            unscaled=unscaled,
            measurements=measurements,
            **sizes,
        )
    show_result(result, source.answers.name, None if result.model is None else out, as_json)
    finish([exit_status(result)])
