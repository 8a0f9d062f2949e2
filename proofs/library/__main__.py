"""Prove the library, and store it: `python -m symattn.proofs.library`."""

import sys
from importlib import import_module

from symattn.library.catalogue import FOLDER
from symattn.library.storing import store
from symattn.prover.scripts.building import proved_entries

from . import BOUNDS_BELOW, COMBINES, TOPICS

if __name__ == "__main__":
    scripts = [import_module(f"{__package__}.{topic}").lemmas for topic in TOPICS]
    entries, failures = proved_entries(scripts, BOUNDS_BELOW, COMBINES)
    store(entries, FOLDER)
    sys.exit("\n".join(failures) or None)
