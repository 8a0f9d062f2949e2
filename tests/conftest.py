import gc
import json
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

from symattn.cli.app import main
from symattn.processes import GC_THRESHOLDS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
gc.set_threshold(*GC_THRESHOLDS)  # as in the workers, where the search normally runs


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process: `cli("learn", path, "--json")`."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["symattn", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(int(stop.value.code or 0), *capsys.readouterr())

    return run
