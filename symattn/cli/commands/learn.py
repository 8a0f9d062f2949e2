import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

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
            help="full, nuclear, low-rank, noisy, long-probes, membership, transformer, subspaces "
            "or multi-head. The default suits the target and the oracle.",
        ),
    ] = None,
    spec: OracleOption = "exact",
    noise_pattern: NoisePatternOption = None,
    black_box: Annotated[
        str | None,
        typer.Option(
            metavar="FILE.py:FUNCTION",
            help="Query your own function in place of TARGET. --oracle says how it answers.",
        ),
    ] = None,
    dim: Annotated[
        int | None, typer.Option(metavar="D", help="The length of the black box's tokens.")
    ] = None,
    affine: Annotated[
        bool, typer.Option("--affine", help="Recover biases in the scores and the output too.")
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
    rank: Annotated[int | None, _promise("R", "W has at most this rank.")] = None,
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
    from symattn.learners.api import learn
    from symattn.models.io.storage import load
    from symattn.oracles.api import oracle
    from symattn.oracles.box_files import box_path, load_box

    if (target is None) == (black_box is None):
        raise InputError("give either a TARGET or --black-box FILE.py:FUNCTION with --dim")
    if (dim is None) != (black_box is None):
        raise InputError("--black-box and --dim go together; a TARGET has its own dimension")
    if black_box is not None and noise_pattern is not None:
        raise InputError("--noise-pattern is for a TARGET; a black box makes its own noise")
    script = None if black_box is None else box_path(black_box)
    if out is not None:
        if out.is_dir():
            raise InputError(f"{out}: it is a folder, and --out needs a file")
        for other, name in ((target, "TARGET"), (script, "the box")):
            if other is not None and out.resolve() == other.resolve():
                raise InputError(f"{out}: --out would overwrite {name}; name another file")
    sizes: dict[str, Any] = {"epsilon": epsilon, "norm_bound": norm_bound, "margin": margin}
    # What a black box prints must not mix with the result.
    with redirect_stdout(sys.stderr), progress_bar("queries") as report:
        if target is not None:
            source = oracle(load(target), spec, noise_pattern=noise_pattern, seed=seed, **sizes)
        else:
            source = load_box(black_box or "", dim or 0, spec)
        result = learn(
            source,
            method,
            rank=rank,
            heads=heads,
            hidden=hidden,
            subspaces=subspaces,
            max_denominator=max_denominator,
            seed=seed,
            transcript=transcript,
            resume=resume,
            progress=report,
            out=out,
            affine=affine,
            unscaled=unscaled,
            measurements=measurements,
            **sizes,
        )
    show_result(result, source.answers.name, None if result.model is None else out, as_json)
    finish([exit_status(result)])
