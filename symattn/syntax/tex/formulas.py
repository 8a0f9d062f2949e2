"""A LaTeX formula as the plain text of a claim."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from symattn.errors import InputError
from symattn.syntax.parser import parse_statements
from symattn.syntax.scopes import Scope
from symattn.syntax.shapes import UndeclaredSize
from symattn.syntax.tex import terms
from symattn.syntax.tex.context import Context, FreeIndex, Index
from symattn.syntax.tex.declared import Declared, cause_of
from symattn.syntax.tex.macros import Macros
from symattn.syntax.tex.names import survey
from symattn.syntax.tex.spellings import INDEX_LETTERS
from symattn.syntax.tex.statements import CHAIN, OR, Clause, Link, Statements, implied
from symattn.syntax.tex.tokens import Source, TexError, Token, tokenize, two_ways
from symattn.syntax.tex.trees import Cursor, Node, tree
from symattn.syntax.tex.values import Value
from symattn.syntax.tokens import MAX_LENGTH, is_latex, standard_name

MAX_TOKENS = 20_000
Read = TypeVar("Read")


@dataclass(frozen=True)
class Formula:
    nodes: list[Node]
    at: Token

    @cached_property
    def letters(self) -> tuple[set[str], set[str]]:
        """The names that stand where no function could, and those in subscripts."""
        numbers, subscripts = set[str](), set[str]()
        survey(self.nodes, numbers, subscripts)
        return numbers, subscripts


def formula_of(tokens: list[Token], macros: Macros, at: Token) -> Formula:
    if len(tokens) > MAX_TOKENS:
        raise TexError(f"a formula may have at most {MAX_TOKENS:,} tokens", tokens[MAX_TOKENS])
    return Formula(tree(macros.expanded(tokens)), at)


def pasted(latex: str, macros: Macros | None = None) -> Formula:
    source = Source(latex)
    if len(latex) > MAX_LENGTH:
        raise TexError(f"a claim may have at most {MAX_LENGTH:,} characters", Token("", source, 0))
    tokens = list(tokenize(source))
    for token in tokens:
        if token.text[0] == "%" and token.start and latex[token.start - 1].isdigit():
            raise TexError("% starts a comment in LaTeX; write a percentage as a number", token)
    return formula_of(tokens, macros or Macros(), Token("", source, 0))


@dataclass
class Company:
    """What the parts of one claim tell about each other's letters."""

    numbers: set[str] = field(default_factory=set)
    plain_names: set[str] = field(default_factory=set)
    assumed: set[str] = field(default_factory=set)  # all that the assumptions mention

    def meet(self, part: Formula | str, is_goal: bool = False) -> None:
        names, subscripts = set[str](), set[str]()
        if isinstance(part, str):
            words = re.findall(r"(?<![\w.])([^\W\d][\w']*+)(?!\s*\()", part)
            names = set(map(standard_name, words)) - {"and", "or", "not", "if", "for", "in", "else"}
            self.plain_names |= names
        else:
            names, subscripts = part.letters
            self.numbers |= names
        if not is_goal:
            self.assumed |= names | subscripts


@dataclass(frozen=True)
class Reading:
    text: str
    links: list[Link]
    premises: list[str]  # a goal's own conditions, as in "for all x > 0"


class Reader(Context):
    def __init__(self, formula: Formula, scope: Scope, company: Company) -> None:
        super().__init__(Declared(scope))
        self.has_arrays = self.declared.has_arrays
        self.numbers, self.plain_names = set(company.numbers), company.plain_names
        self.numbers |= scope.used
        self.let_names = scope.used
        self.numbers |= formula.letters[0]
        self.subscripts = formula.letters[1]
        self.statements = Statements(self)

    def term(self, nodes: list[Node], around: Token) -> Value:
        return terms.term(self, nodes, around)

    def factor(self, cursor: Cursor) -> Value:
        return terms.factor(self, cursor)

    def condition(self, nodes: list[Node], around: Token) -> str:
        return self.statements.sentence(nodes, around).text


def shallow(read: Callable[[], Read], at: Token) -> Read:
    try:
        return read()
    except RecursionError:
        raise TexError("it is nested too deeply", at) from None


def read_formula(formula: Formula, scope: Scope, company: Company, is_goal: bool) -> Reading:
    """In a goal, a subscript such as i that nothing else speaks of runs over all entries."""
    free: dict[str, FreeIndex] = {}
    while True:
        try:
            return shallow(lambda: _oriented(formula, scope, company, is_goal, free), formula.at)
        except FreeIndex as error:
            is_taken = error.name in free or error.name in company.assumed | scope.used
            if is_taken or not is_goal or error.name not in INDEX_LETTERS:
                raise
            free[error.name] = error


def _oriented(
    formula: Formula, scope: Scope, company: Company, is_goal: bool, free: dict[str, FreeIndex]
) -> Reading:
    return by_convention(
        lambda: Reader(formula, scope, company), lambda r: _reading(r, formula, is_goal, free)
    )


def by_convention(new_reader: Callable[[], Reader], read: Callable[[Reader], Read]) -> Read:
    """Vectors are columns, unless a product such as x W says that they are rows."""
    readings, errors, hint = list[Read](), list[TexError](), None
    for is_flat in (False, True):
        reader = new_reader()
        reader.is_flat = is_flat
        try:
            readings.append(read(reader))
        except FreeIndex:
            raise
        except TexError as error:
            errors.append(error)
        if (hint := hint or reader.sizes.hint_of_rows) is None:
            break
    if not readings:
        raise max(errors, key=lambda error: error.token.start)
    if hint and readings[1:]:
        inner, outer = r"\langle A_i, B_j \rangle", r"\operatorname{outer}(A_i, B_j)"
        raise two_ways("a product of a matrix's rows", inner, outer, hint)
    return readings[0]


def _reading(
    reader: Reader, formula: Formula, is_goal: bool, free: dict[str, FreeIndex]
) -> Reading:
    indices = {name: Index(name, 1, low=1) for name in free}
    with reader.binding(indices):
        clause = reader.statements.rows(formula.nodes, formula.at, is_goal)
    ranges = ""
    for name, index in indices.items():
        sizes = set(map(reader.sizes.resolved, index.axes))
        if len(sizes) != 1 or index.is_moved:
            raise free[name]
        ranges += f" for {name} in range({sizes.pop()})"
    clause = clause.wrapped("all(", f"{ranges})", CHAIN) if ranges else clause
    filled = reader.sizes.filled
    return Reading(
        filled(clause.text),
        [replace(link, text=filled(link.text)) for link in clause.links],
        [filled(premise.text) for premise in reader.statements.premises],
    )


def confirm(texts: Iterable[str], scope: Scope, at: Token) -> None:
    """Whatever the plain reader has against a translation is told at the LaTeX."""
    try:
        for text in texts:
            parse_statements(text, scope)
    except UndeclaredSize:
        raise
    except InputError as error:
        raise TexError(cause_of(error), at) from None


def plain_text(latex: str, scope: Scope) -> str:
    """A formula by itself, as something to show."""
    return Translator([], []).goal(latex, scope)


class Translator:
    """For the parts of one claim. `premises` gathers the conditions that its goal carries."""

    def __init__(self, assumptions: list[str], goals: list[str]) -> None:
        self.premises: list[str] = []
        self._company, self._has_one_goal = Company(), len(goals) == 1
        for parts in (assumptions, goals):
            for part in parts:
                try:
                    self._company.meet(pasted(part) if is_latex(part) else part, parts is goals)
                except TexError:
                    continue  # it is raised again, with its place, when that part is read

    def assumption(self, latex: str, scope: Scope) -> str:
        return self._read(latex, scope, is_goal=False).text

    def goal(self, latex: str, scope: Scope) -> str:
        reading = self._read(latex, scope, is_goal=True)
        if reading.premises and not self._has_one_goal:
            tests = [Clause(premise, OR) for premise in reading.premises]
            return implied(tests, Clause(reading.text, OR)).text
        self.premises = reading.premises
        return reading.text

    def _read(self, latex: str, scope: Scope, is_goal: bool) -> Reading:
        formula = pasted(latex)
        reading = read_formula(formula, scope, self._company, is_goal)
        confirm([*reading.premises, reading.text], scope, formula.at)
        return reading
