"""Running a proof script as a program."""

import sys

from symattn.cli.app import main


def run_script(path: str) -> None:
    """Do what `symattn verify PATH` does, with this program's flags, and exit."""
    sys.argv[1:] = ["verify", path, *sys.argv[1:]]
    main()
