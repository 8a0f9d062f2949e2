"""The `symattn` program: it gathers the commands and turns errors into exit statuses."""

import pkgutil
import sys
from importlib import import_module

import typer

from symattn.cli import commands
from symattn.cli.output import Exit, warn
from symattn.errors import SymattnError, Undecided

app = typer.Typer(
    help="An exact-arithmetic verifier for softmax attention.",
    epilog="Exit status: 0 holds, 1 does not hold, 2 bad input, 3 undecided.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _group() -> None:
    """An exact-arithmetic verifier for softmax attention."""


for _found in pkgutil.iter_modules(commands.__path__):
    _module = import_module(f"{commands.__name__}.{_found.name}")
    # `import_` is the module of `import`; SETTINGS holds any options for the argument parser.
    app.command(_found.name.rstrip("_"), context_settings=getattr(_module, "SETTINGS", None))(
        _module.command
    )


def main() -> None:
    try:
        app(prog_name="symattn")
    except SymattnError as error:
        undecided = isinstance(error, Undecided)
        warn(f"{'undecided' if undecided else 'error'}: {error}")
        sys.exit(Exit.UNDECIDED if undecided else Exit.BAD_INPUT)
