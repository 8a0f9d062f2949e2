r"""The displays of a paper in order, through its \input files, with their annotations."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from symattn.errors import InputError
from symattn.files.reading import read_text
from symattn.syntax.tex.macros import DEFINERS, Macros
from symattn.syntax.tex.spellings import UNSEEN, commands, words
from symattn.syntax.tex.tokens import Source, Stream, TexError, Token, spelled, tokenize

MAX_BYTES = 8 * 2**20  # of all files together
MAX_FILES, MAX_NESTED_FILES = 2000, 30
MAX_FAULTS = 30  # outside formulas, such as a missing file or an unclosed brace
MARK = re.compile(r"%[%\s]*symattn\s*:", re.IGNORECASE)
_DISPLAYS = words("equation displaymath dmath align flalign alignat eqnarray gather multline")
_VERBATIM = frozenset(["verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents"])
_INPUTS = commands("input include subfile")
_PACKAGES = commands("usepackage RequirePackage")
_STRUCTURE = commands("begin end [ ] input include") | DEFINERS | {"$$"}
_HARMLESS = UNSEEN | commands("begingroup noindent allowdisplaybreaks") | {"{"}
_WITH_TEX = ("glyphtounicode", "epsf", "xy", "insbox", "amssym", "psfig")


@dataclass(frozen=True)
class Found:
    """A display, a formula in a line of text, or a place where something went wrong."""

    at: Token
    tokens: list[Token]
    comments: list[Token]  # its annotation
    problem: TexError | None = None
    is_inline: bool = False


class Document:
    """While a display is in hand, `macros` are as they stand there."""

    def __init__(self, path: str | Path) -> None:
        self.macros, self.files = Macros(), list[Path]()
        self._main, self._bytes = Path(path), 0
        self._open: list[str] = []
        self._comments: list[Token] = []
        self._conditionals = self._faults = 0
        self._has_ended = False

    def __iter__(self) -> Iterator[Found]:
        yield from self._file(self._main)
        yield from self._stray()

    def _file(self, path: Path) -> Iterator[Found]:
        text = read_text(path, max_bytes=MAX_BYTES)
        self._bytes += len(text)
        self.files.append(path)
        if self._bytes > MAX_BYTES or len(self.files) > MAX_FILES:
            limits = f"{MAX_BYTES:,} characters and {MAX_FILES:,} files"
            raise InputError(f"{self._main}: with what it inputs, it passes the limits of {limits}")
        self._open.append(os.path.realpath(path))
        stream = Stream(tokenize(Source(text, str(path))))
        inline: list[Token] | None = None
        while not self._has_ended and (token := stream.raw()) and token.text != r"\endinput":
            word = token.text
            if word[0] == "%":
                if self._comments or MARK.match(word):
                    self._comments.append(token)
            elif word in ("$", r"\(", r"\)") or (word == "$$" and inline is not None):
                if inline:
                    yield Found(token, inline, [], is_inline=True)
                inline = [] if inline is None or word == "$$" else None
                yield from self._stray()
            elif word[0] == "\\" or word in ("{", "}", "$$"):
                if word in (r"\[", r"\section", r"\item", r"\par"):
                    inline = None
                if inline is not None:
                    inline.append(token)
                try:
                    yield from self._command(token, stream, path)
                except TexError as error:
                    self._faults += 1
                    if self._faults > MAX_FAULTS:
                        cause = f"{error.cause}, and {MAX_FAULTS} such faults came before"
                        raise InputError(f"{token.place}: {cause}") from None
                    yield Found(token, [], self._taken(), error)
            else:
                if inline is not None:
                    inline.append(token)
                if self._comments:
                    yield from self._stray()
        self._open.pop()

    def _taken(self) -> list[Token]:
        comments, self._comments = self._comments, []
        return comments

    def _stray(self) -> Iterator[Found]:
        if comments := self._taken():
            problem = TexError("no display follows this annotation directly", comments[0])
            yield Found(comments[0], [], comments, problem)

    def _is_structural(self, word: str) -> bool:
        macro = self.macros.known.get(word)
        return macro is not None and any(token.text in _STRUCTURE for token in macro.body)

    def _command(self, token: Token, stream: Stream, path: Path) -> Iterator[Found]:
        word = token.text
        if word in (r"\[", "$$"):
            yield self._display(token, stream, r"\]" if word == r"\[" else word)
        elif word == r"\begin":
            yield from self._environment(token, stream)
        elif self._is_structural(word):
            stream.push(self.macros.applied(token, stream))
        elif word == r"\label":
            stream.argument(token)
        else:
            if word not in _HARMLESS:
                yield from self._stray()
            if word in _INPUTS or word in _PACKAGES:
                yield from self._inputs(token, stream, path)
            else:
                self._note(token, stream)

    def _note(self, token: Token, stream: Stream) -> None:
        """Follow what bears on the macros: definitions, groups and conditions."""
        match token.text:
            case "{" | r"\begingroup":
                self.macros.enter()
            case "}" | r"\endgroup":
                self.macros.leave()
            case r"\end":
                is_last = spelled(stream.argument(token)) == "document"
                self._has_ended = is_last and len(self._open) == 1
                self.macros.leave()
            case word if word in DEFINERS:
                self.macros.define(token, stream, is_conditional=self._conditionals > 0)
            case r"\newenvironment" | r"\renewenvironment":
                stream.argument(token)
                while stream.optional(token) is not None:
                    continue
                for _ in ("begin", "end"):
                    stream.argument(token)
            case r"\newif":
                next(stream, None)
            case r"\iffalse":
                self._conditionals += _skip_false(stream)
            case r"\fi":
                self._conditionals = max(0, self._conditionals - 1)
            case word if _is_if(word):
                self._conditionals += 1

    def _environment(self, token: Token, stream: Stream) -> Iterator[Found]:
        written = spelled(stream.argument(token))
        name = written.removesuffix("*")
        if name in _DISPLAYS:
            if name == "alignat":
                stream.argument(token)
            yield self._display(token, stream, written)
            return
        if name != "subequations":
            yield from self._stray()
        if name not in _VERBATIM:
            self.macros.enter()
            return
        for part in stream:
            is_end = part.text == r"\end" and stream.peek() == "{"
            if is_end and spelled(stream.argument(part)) == written:
                return

    def _display(self, opener: Token, stream: Stream, closer: str) -> Found:
        tokens: list[Token] = []
        marks: list[Token] = []  # an annotation counts inside its display too
        while token := stream.raw():
            if token.text[0] == "%":
                marks += [token] if MARK.match(token.text) else []
            elif token.text == closer:
                return Found(opener, tokens, self._taken() + marks)
            elif self._is_structural(token.text):
                stream.push(self.macros.applied(token, stream))
            elif token.text in (r"\begin", r"\end"):
                name = stream.argument(token)
                whole = [token, token.saying("{"), *name, token.saying("}")]
                if token.text == r"\end" and spelled(name) == closer:
                    return Found(opener, tokens, self._taken() + marks)
                if spelled(name).removesuffix("*") in _DISPLAYS | {"document"}:
                    stream.push(whole)
                    break
                tokens += whole
            elif token.text in (r"\[", r"\section"):
                stream.push([token])
                break
            else:
                tokens.append(token)
        stream.push(marks)
        raise TexError("this display is never closed", opener)

    def _inputs(self, token: Token, stream: Stream, parent: Path) -> Iterator[Found]:
        if token.text in _PACKAGES:
            stream.optional(token)
            for name in spelled(stream.argument(token)).split(","):
                path = self._main.parent / f"{name.strip()}.sty"
                if os.path.isfile(path) and path not in self.files:
                    yield from self._file(path)
            return
        name = spelled(self.macros.expanded(_file_name(token, stream))).replace(" /", "/")
        name = name.replace("\\", "/").strip('" ')
        folders, names = (self._main.parent, parent.parent), (f"{name}.tex", name)
        paths = [folder / name for folder in folders for name in names]
        path = next(filter(os.path.isfile, paths), paths[0])
        if os.path.realpath(path) in self._open:
            raise InputError(f"{token.place}: {path} is already being read, so this never ends")
        if len(self._open) > MAX_NESTED_FILES:
            raise InputError(f"{token.place}: files may nest at most {MAX_NESTED_FILES} deep")
        if os.path.isfile(path):
            yield from self._file(path)
        elif Path(name).stem not in _WITH_TEX:
            raise TexError(f"{token.text} names {name[:200]}, and there is no such file", token)


def _file_name(command: Token, stream: Stream) -> list[Token]:
    if stream.peek() == "{":
        return stream.argument(command)
    name: list[Token] = []
    while token := stream.raw():
        if (name and token.spaced) or len(token.text) > 1 or token.text == "}":
            stream.push([token])
            break
        name.append(token)
    return name


def _is_if(word: str) -> bool:
    return word.startswith(r"\if") and word not in (r"\iff", r"\ifthenelse", r"\iftoggle")


def _skip_false(stream: Stream) -> bool:
    r"""Skip to the matching \else or \fi. Say whether it was an \else."""
    depth = 0
    for token in stream:
        if not depth and token.text in (r"\else", r"\fi"):
            return token.text == r"\else"
        depth += _is_if(token.text) - (token.text == r"\fi")
    return False
