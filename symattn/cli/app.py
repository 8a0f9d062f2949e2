"""The `symattn` program: it gathers the commands and turns errors into exit statuses."""

import os
import sys
from importlib import import_module
from typing import NoReturn

import typer

from symattn.cli import commands
from symattn.cli.output import Exit, discard, warn
from symattn.errors import SymattnError, Undecided


def _program(asked: str) -> typer.Typer:
    """With only the command that is asked for, if there is one such: the others need not load."""
    app = typer.Typer(
        help="An exact-arithmetic verifier for softmax attention.",
        epilog="Exit status: 0 holds, 1 does not hold, 2 bad input, 3 undecided.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)  # or else a single command would lose its name
    # `import_` is the module of `import`.
    files = sorted(os.listdir(commands.__path__[0]))
    stems = [file.removesuffix(".py") for file in files if file.endswith(".py")]
    modules = {stem.rstrip("_"): stem for stem in stems if stem.isidentifier() and stem[0] != "_"}
    for name in [asked] if asked in modules else modules:
        module = import_module(f"{commands.__name__}.{modules[name]}")
        # SETTINGS holds any options for the argument parser.
        app.command(name, context_settings=getattr(module, "SETTINGS", None))(module.command)
    return app


def main() -> None:
    try:
        _program(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="symattn")
    except Undecided as error:
        _stop(f"undecided: {error}", Exit.UNDECIDED)
    except SymattnError as error:
        _stop(f"error: {error}", Exit.BAD_INPUT)
    except OSError as error:  # such as a full disk; Python's own status would read as "refuted"
        place = f"{error.filename}: " if error.filename else ""
        _stop(f"error: {place}{error.strerror or error}", Exit.BAD_INPUT)


def _stop(message: str, status: Exit) -> NoReturn:
    warn(message)
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        discard(sys.stdout)
    sys.exit(status)
