"""`python -m symattn.coq.library DIR` adds the library's lemmas to a Coq project."""

import sys
from pathlib import Path

from symattn.coq.projects import write_library
from symattn.library.catalogue import index


def main(folder: str) -> None:
    names = list(index()["lemmas"])
    exports = write_library(Path(folder), names)
    for name, export in zip(names, exports, strict=True):
        if export.path is None:
            print(f"{name}: not written for Coq: {export.reason}")
    print(f"wrote {sum(export.path is not None for export in exports)} of {len(names)} lemmas")


if __name__ == "__main__":
    main(*sys.argv[1:])
