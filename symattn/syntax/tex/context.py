"""What the reader knows at a place in a formula: declared names, running indices and sizes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count

from symattn.syntax.tex.declared import Declared
from symattn.syntax.tex.names import look
from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tex.trees import LETTER, Cursor, Node
from symattn.syntax.tex.values import Sizes, Value, of_linear


@dataclass
class Index:
    """A variable that a sum or a quantifier runs through."""

    name: str  # in the plain text
    offset: int  # what LaTeX adds to it: 1 if it counts entries, which the text numbers from 0
    low: int | None = None  # its first value in LaTeX, if that is a number and always reached
    end: str | None = None  # its last value in LaTeX, if that is written
    axes: set[str] = field(default_factory=set)  # the sizes of what it subscripts by itself
    is_moved: bool = False  # whether it is a part of a longer subscript, as in j + 1

    @property
    def value(self) -> Value:
        return replace(of_linear({self.name: 1}, self.offset), is_shifted=bool(self.offset))


class FreeIndex(TexError):
    def __init__(self, name: str, size: str, token: Token) -> None:
        advice = rf"declare it as an index, {name} < {size}, or write \forall {name}"
        super().__init__(f"the subscript {name} has no range here; {advice}", token)
        self.name = name


class Context(ABC):
    def __init__(self, declared: Declared) -> None:
        self.declared = declared
        self.sizes = Sizes()
        self.sizes.only = declared.only_size
        self.running: dict[str, Index] = {}
        self.numbers: set[str] = set()  # names that stand somewhere as no function could
        self.subscripts: set[str] = set()
        self.plain_names: set[str] = set()  # those of the claim's parts that are not LaTeX
        self.let_names: frozenset[str] = frozenset()  # and those that its definitions use
        self.reals: dict[str, Token] = {}  # the undeclared variables met so far
        self.mentions: list[str] = []  # every name read, in order, by its plain name
        self.dangling: set[str] = set()  # the indices of the sums that end the term just read
        self.guards = 0  # how many conditions stand over this place
        self.is_flat = False  # whether vectors are rows, as in x W
        self.has_arrays = False
        self.is_enclosed = False  # whether the next big operator is a divisor or a bare argument
        self._spellings: dict[str, tuple[str, str]] = {}

    @abstractmethod
    def term(self, nodes: list[Node], around: Token) -> Value: ...

    @abstractmethod
    def factor(self, cursor: Cursor) -> Value: ...

    @abstractmethod
    def condition(self, nodes: list[Node], around: Token) -> str: ...

    def lookup(self, name: str | None) -> Value | None:
        if name in self.running:
            return self.running[name].value
        value = self.declared.value(name) if name else None
        return replace(value, is_row=True) if value and value.rank == 1 and self.is_flat else value

    def integer(self, nodes: list[Node], around: Token) -> Value:
        """A term, with a `linear` if it is made of integers. One such as 2^k is one unknown."""
        start = len(self.mentions)
        value = self.term(nodes, around)
        running = {index.name for index in self.running.values()}
        parts = (self.declared.value(n) for n in self.mentions[start:] if n not in running)
        is_run_together = len(nodes) > 1 and all(node.kind == LETTER for node in nodes)
        if value.linear is not None or value.rank or is_run_together:
            return value
        if all(part and (part.linear is not None or part.rank) for part in parts):
            for index in self.running.values():
                index.is_moved |= index.name in self.mentions[start:]
            return replace(value, linear={f"({value.text})": 1})
        return value

    def is_number(self, name: str) -> bool:
        return name in self.numbers or look(name) in map(look, self.plain_names)

    def real(self, name: str, at: Token) -> Value:
        """An undeclared variable, spelled as the claim's plain parts spell it."""
        if name not in (names := self.plain_names | self.let_names):
            name = min((n for n in names if look(n) == look(name)), default=name)
        self.reals.setdefault(name, at)
        return Value(name)

    def note_spelling(self, value: Value, name: str, letter: Node) -> None:
        spelling = (name, letter.font.replace("italic", ""))
        if self._spellings.setdefault(value.text, spelling) != spelling:
            raise two_ways(
                f"{name} in two styles",
                "it one way if it is one thing",
                "another letter if not",
                letter.token,
            )

    def new_index(self, name: str, offset: int) -> Index:
        taken = {index.name for index in self.running.values()}
        candidates = (name + "'" * primes for primes in count())
        free = (c for c in candidates if c not in taken and not self.declared.has(c))
        return Index(next(c for c in free if c == name or not self.is_number(c)), offset)

    @contextmanager
    def binding(self, indices: dict[str, Index]) -> Iterator[None]:
        before, self.running = self.running, self.running | indices
        try:
            yield
        finally:
            self.running = before

    @contextmanager
    def guarded(self, is_guarded: bool = True) -> Iterator[None]:
        self.guards += is_guarded
        try:
            yield
        finally:
            self.guards -= is_guarded
