"""`symattn lemmas`."""

import re
import unicodedata
from typing import Annotated

import typer

from symattn.cli.output import JsonFlag, progress_bar, say, say_json
from symattn.cli.rechecking import CoqOption, show_exports


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD]...", help="Keep the lemmas whose name, title or statement has each."
        ),
    ] = None,
    coq: CoqOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List or search the library of lemmas, each proved for every size."""
    from symattn.library.catalogue import index

    wanted = [_plain(word) for text in words or [] for word in text.split()]
    found = {
        name: entry
        for name, entry in index()["lemmas"].items()
        if all(w in _plain(" ".join([name, entry["title"], *entry["statement"]])) for w in wanted)
    }
    exports = []
    if coq is not None:
        from symattn.coq.projects import write_library

        with progress_bar("Coq files") as progress:
            exports = write_library(coq, list(found), progress)
    if as_json:
        rows = [
            {"name": name, "title": entry["title"], "statement": "\n".join(entry["statement"])}
            for name, entry in found.items()
        ]
        for row, export in zip(rows, exports, strict=False):
            row.update(export.as_json())
        say_json({"lemmas": rows})
        return
    for name, entry in found.items():
        say("\n  ".join([f"{name}: {entry['title']}", *entry["statement"]]))
    if not found:
        say("no lemma matches; `symattn lemmas` lists them all")
    if coq is not None:
        show_exports(coq, list(found), exports)


def _plain(text: str) -> str:
    """Without case or accents, and with one kind of dash, so that Holder finds Hölder."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.sub("[\u2010-\u2015]", "-", re.sub("[\u0300-\u036f]", "", letters)).replace("’", "'")
