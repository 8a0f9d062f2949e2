"""LaTeX tokens that know their place, and a stream from which arguments are taken as TeX does."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from symattn.syntax.tokens import ClaimError

_PLAIN = re.compile(r"(?=[\w\s])\s*(\w*)")
MAX_ARGUMENT = 20_000  # tokens


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    file: str = ""

    @cached_property
    def line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]


class Token(NamedTuple):
    text: str  # a character, a command with its backslash, or a comment with its percent sign
    source: Source
    start: int
    spaced: bool = False  # whether white space comes before it

    @property
    def line(self) -> int:
        return bisect_left(self.source.line_ends, self.start) + 1

    @property
    def place(self) -> str:
        return f"{self.source.file}:{self.line}"

    def saying(self, text: str) -> "Token":
        return Token(text, self.source, self.start, self.spaced)


class TexError(ClaimError):
    """A formula that cannot be read, or that reads two ways."""

    def __init__(self, cause: str, token: Token) -> None:
        super().__init__(cause, token.source.text, token.start)
        self.token = token


def two_ways(what: str, first: str, second: str, token: Token) -> TexError:
    return TexError(f"{what} reads two ways: write {first}, or {second}", token)


def tokenize(source: Source) -> Iterator[Token]:
    from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
    from pylatexenc.macrospec import LatexContextDb

    text = source.text
    walker = LatexWalker(text, latex_context=LatexContextDb())
    state, position, spaced = walker.make_parsing_state(), 0, False
    while True:
        # Most of a paper is letters and spaces, which need no tokeniser.
        if plain := _PLAIN.match(text, position):
            for place in range(*plain.span(1)):
                yield Token(
                    text[place], source, place, spaced or place == plain.start(1) > position
                )
                spaced = False
            position, spaced = plain.end(), not plain[1]
            continue
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        position = found.pos + found.len
        word = text[found.pos : position].rstrip()
        if word == r"\verb":
            opening = position + text.startswith("*", position)
            position = max(text.find(text[opening : opening + 1], opening + 1), opening) + 1
        elif word:
            word = "\\ " if word == "\\" else word
            yield Token(word, source, found.pos, spaced or bool(found.pre_space))
        spaced = text[position - 1 : position].isspace()


def spelled(tokens: Iterable[Token]) -> str:
    parts, after_command = [], False
    for token in tokens:
        is_apart = token.spaced or (after_command and token.text.isalpha())
        parts.append(f" {token.text}" if is_apart else token.text)
        after_command = token.text[0] == "\\" and token.text[1:].isalpha()
    return "".join(parts).lstrip()


class Stream:
    """Tokens, with room to put some back in front. Only `raw` gives comments."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._rest = iter(tokens)
        self._front: list[Token] = []

    def push(self, tokens: list[Token]) -> None:
        self._front.extend(reversed(tokens))

    def raw(self) -> Token | None:
        return self._front.pop() if self._front else next(self._rest, None)

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Token:
        while token := self.raw():
            if token.text[0] != "%":
                return token
        raise StopIteration

    def peek(self) -> str:
        """The next token's text. A comment counts as a token, and stays."""
        token = self.raw()
        self.push([token] if token else [])
        return token.text if token else ""

    def take(self, text: str) -> bool:
        return self.peek() == text and self.raw() is not None

    def until(self, closer: str, opener: Token) -> list[Token]:
        """The tokens up to the first `closer` outside braces, which is dropped."""
        found, depth = list[Token](), 0
        for token in islice(self, MAX_ARGUMENT):
            if token.text == closer and not depth:
                return found
            depth += (token.text == "{") - (token.text == "}")
            found.append(token)
        self.push(found)
        raise TexError(f"the {closer} that closes this is missing", opener)

    def argument(self, command: Token) -> list[Token]:
        token = next(self, None)
        if token is None or token.text == "}":
            self.push([token] if token else [])
            raise TexError(f"{command.text} lacks an argument", command)
        return self.until("}", token) if token.text == "{" else [token]

    def optional(self, command: Token) -> list[Token] | None:
        return self.until("]", command) if self.take("[") else None


def braced(tokens: list[Token], at: Token) -> list[Token]:
    return [at.saying("{"), *tokens, at.saying("}")]
