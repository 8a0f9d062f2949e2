"""A paper's displays as claims. One that cannot be read says why, and stops no other."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from symattn.errors import InputError
from symattn.syntax.tex.annotations import Annotated, annotated, annotation_of
from symattn.syntax.tex.documents import Document, Found
from symattn.syntax.tex.formulas import formula_of
from symattn.syntax.tex.macros import Macros
from symattn.syntax.tex.suggestions import Shapes, stated_shapes, suggested
from symattn.syntax.tex.tokens import Stream, TexError, spelled


@dataclass(frozen=True)
class Display:
    name: str  # its label, or else its place
    file: str
    line: int
    read: Annotated | None = None
    notes: dict[str, str] = field(default_factory=dict)
    suggestion: str | None = None  # an annotation, in a paper that has none
    problem: str = ""  # why it was not read, with the place of the fault

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Paper:
    displays: list[Display]  # the annotated ones, or all if none is
    is_annotated: bool
    files: list[Path]


def read_paper(path: str | Path) -> Paper:
    document, displays, is_annotated = Document(path), list[Display](), False
    waiting: list[tuple[Found, Macros]] = []  # to be listed, if no annotation comes
    for found in document:
        is_annotated |= bool(found.comments)
        if found.comments or found.problem:
            displays.append(_read(found, document))
        if is_annotated:
            waiting.clear()
        elif not found.is_inline or any(token.text in (r"\in", "∈") for token in found.tokens):
            waiting.append((found, document.macros.frozen()))
    return Paper(
        _named_apart(displays if is_annotated else _listed(waiting)), is_annotated, document.files
    )


def _blank(found: Found) -> Display:
    stream, name = Stream(found.tokens), found.at.place
    if label := next((token for token in stream if token.text == r"\label"), None):
        with suppress(TexError):
            name = spelled(stream.argument(label)) or name
    return Display(name, found.at.source.file, found.at.line)


def _unread(display: Display, error: InputError) -> Display:
    if isinstance(error, TexError):
        return replace(display, problem=f"{error.token.place}: {error.cause}")
    return replace(display, problem=f"{display.place}: {error}")


def _read(found: Found, document: Document) -> Display:
    display = _blank(found)
    try:
        if found.problem:
            raise found.problem
        annotation = annotation_of(found.comments)
        notes = annotation.notes
        display = replace(display, name=notes.pop("name", "") or display.name, notes=notes)
        formula = formula_of(found.tokens, document.macros, found.at)
        return replace(display, read=annotated(formula, annotation, document.macros))
    except InputError as error:
        return _unread(display, error)


def _listed(waiting: list[tuple[Found, Macros]]) -> list[Display]:
    displays: list[Display] = []
    stated: Shapes = {}
    seen: dict[str, Shapes] = {}
    for found, macros in waiting:
        if found.is_inline:
            if (written := spelled(found.tokens)) not in seen:
                seen[written] = {}
                with suppress(InputError):
                    seen[written] = stated_shapes(formula_of(found.tokens, macros, found.at))
            stated |= seen[written]
            continue
        display = _blank(found)
        try:
            if found.problem:
                raise found.problem
            formula = formula_of(found.tokens, macros, found.at)
            displays.append(replace(display, suggestion=suggested(formula, stated)))
        except InputError as error:
            displays.append(_unread(display, error))
    return displays


def _named_apart(displays: list[Display]) -> list[Display]:
    counts: dict[str, int] = {}
    result = []
    for display in displays:
        count = counts[display.name] = counts.get(display.name, 0) + 1
        result.append(replace(display, name=f"{display.name} ({count})") if count > 1 else display)
    return result
