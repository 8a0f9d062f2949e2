"""Declarations: what each name of a claim stands for. A name that has none is a real number."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from symattn.errors import InputError
from symattn.kernel.claims import meaning
from symattn.kernel.operators import is_integer
from symattn.kernel.terms import ARRAY, INDEX, INTEGER, SIZE, Term, is_size, num, variable
from symattn.syntax.cursor import Text
from symattn.syntax.limits import Allowance
from symattn.syntax.parser import Parser
from symattn.syntax.shapes import SHARED, UndeclaredSize, described, is_sequence, sequence
from symattn.syntax.tokens import ClaimError, is_latex, is_name, refuse_escapes, standard_name

Names = str | Iterable[str]
KEYS = ("vectors", "matrices", "sequences", "indices", "integers", "let", "sizes")
MAX_DEFINITIONS, MAX_INFERRED = 200, 8
MAX_SIZE = 10**9
_NOUNS = {"vectors": "a vector", "matrices": "a matrix", "sequences": "a sequence"}
_NOUNS |= {"indices": "an index", "integers": "an integer", "sizes": "a size"}
_EXAMPLES = {"vectors": "x[n] or x", "matrices": "X[n, d] or W", "sequences": "X"}
_EXAMPLES |= {"indices": "i < n", "integers": "k", "sizes": "n"}
_ARRAY = re.compile(r"[\s,]*+([^\s,\[\]]+)(?:\s*+\[([^\[\]]*)\])?[\s,]*")
_INDICES = re.compile(
    r"[\s,]*+(?:0\s*+(?:<=|≤))?([^<≤]+)<(?!=)\s*+(len\s*\([^()]*\)|[^\s,<]+)[\s,]*"
)


@dataclass(frozen=True)
class Definition:
    """A `let` function. Its body is read at each call, when its parameters' shapes are known."""

    parameters: tuple[str, ...]
    body: Text
    scope: Scope
    translate: Callable[[Sequence[Term]], str] | None = None  # from LaTeX, for these arguments


@dataclass(frozen=True)
class Scope:
    terms: Mapping[str, Term] = field(default_factory=dict)  # variables and abbreviations
    functions: Mapping[str, Definition] = field(default_factory=dict)
    used: frozenset[str] = frozenset()  # the names that some `let` has taken for real numbers
    lets: tuple[tuple[str, bool], ...] = ()  # each text, and whether it is left as a name
    variables: Mapping[str, Term] = field(default_factory=dict)  # the declared ones alone
    inferred: int = 0  # how many of them are sizes only by their use

    def term_of(self, name: str) -> Term | None:
        """The variable, or what the abbreviation stands for. None for any other name."""
        return self.terms.get(name)

    def kind_of(self, name: str) -> str | None:
        """One of real, integer, size, index, vector, matrix, sequence, statement and function."""
        term = self.terms.get(name)
        if term is None:
            return "function" if name in self.functions else None
        if term.op in (INTEGER, SIZE, INDEX):
            return term.op
        if is_sequence(term):
            return "sequence"
        return {"r": "real", "v": "vector", "m": "matrix", "s": "statement"}[term.kind]


def declare(
    vectors: Names = (),
    matrices: Names = (),
    sequences: Names = (),
    indices: Names = (),
    integers: Names = (),
    let: Names = (),
    scope: Scope | None = None,
    sizes: Names = (),
) -> Scope:
    """The scope with more names. One string may declare several, as in "x[n] y[n]"."""
    scope = scope or Scope()
    for key, names in (("sizes", sizes), ("vectors", vectors), ("matrices", matrices)):
        scope = _with_variables(scope, _arrays(key, names))
    scope = _with_variables(scope, _arrays("sequences", sequences))
    scope = _with_variables(scope, _indices(indices, scope))
    scope = _with_variables(scope, _arrays("integers", integers))
    definitions, allowance = definitions_in(let), Allowance()
    if len(definitions) > MAX_DEFINITIONS:
        raise InputError(f"a claim may have at most {MAX_DEFINITIONS} definitions with let")
    for definition in definitions:
        scope = _with_definition(scope, definition, False, allowance)
    return scope


def definitions_in(let: Names) -> list[str]:
    parts = (part for text in _texts("let", let) for part in re.split(r"(?<!\\);", text))
    return [part.strip() for part in parts if part.strip()]


def abbreviated(scope: Scope, definition: str) -> Scope:
    """As with `let`, but the name stays a variable of the right shape, to be shown to people."""
    return _with_definition(scope, definition.strip(), True, Allowance())


def with_size(scope: Scope, name: str) -> Scope:
    """The scope as it would be if the name had been declared a size from the start."""
    if scope.inferred == MAX_INFERRED:
        raise InputError(f"at most {MAX_INFERRED} sizes may be undeclared, and {name} is one more")
    wider, allowance = Scope(inferred=scope.inferred + 1), Allowance()
    variables = [x for x in scope.variables.values() if x.name != name]
    wider = _with_variables(wider, [variable(name, SIZE), *variables])
    for definition, as_name in scope.lets:
        wider = _with_definition(wider, definition, as_name, allowance)
    return wider


def _texts(key: str, names: Names | None) -> list[str]:
    if names is None:
        return []
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    if key == "let" and isinstance(names, Mapping):
        names = [f"{name} = {body}" for name, body in names.items()]
    texts = [str(text) for text in names] if is_several else [str(names)]
    try:
        for text in texts:
            refuse_escapes(text)
    except ClaimError as error:
        raise InputError(f"{key}: {error.cause}") from None
    return texts


def _matches(key: str, pattern: re.Pattern[str], names: Names) -> Iterator[re.Match[str]]:
    for written in _texts(key, names):
        if is_latex(written) or "^" in written:
            from symattn.syntax.tex.declarations import plain_declarations

            written = plain_declarations(key, written)
        at, end = 0, len(written.replace(",", " ").rstrip())
        while at < end:
            if not (found := pattern.match(written, at)):
                raise InputError(f"{key}: cannot read {written[:60]!r}; write {_EXAMPLES[key]}")
            at = found.end()
            yield found


def _name(written: str, noun: str) -> str:
    name = standard_name(written)
    if not is_name(name):
        raise InputError(f"{name[:60]!r} is not a name for {noun}")
    return name


def _size(written: str) -> Term:
    written = written.strip()
    if re.fullmatch("[0-9]{1,10}", written) and 1 <= int(written) <= MAX_SIZE:
        return num(int(written))
    if not is_name(standard_name(written)):
        raise InputError(
            f"a size is a name or a number from 1 to {MAX_SIZE:,}, not {written[:60]!r}"
        )
    return variable(standard_name(written), SIZE)


def _arrays(key: str, names: Names) -> Iterator[Term]:
    rank = {"vectors": 1, "matrices": 2}.get(key, 0)
    for found in _matches(key, _ARRAY, names):
        name = _name(found[1], _NOUNS[key])
        written = None if found[2] is None else found[2].split(",")
        if written is not None and len(written) != rank:
            other = {1: "; it belongs in vectors", 2: "; it belongs in matrices"}
            advice = f"write {_EXAMPLES[key]}{other.get(len(written), '')}"
            raise InputError(f"{key}: cannot read {found[0].strip(', ')[:60]!r}; {advice}")
        if rank:
            yield variable(name, ARRAY, *(map(_size, written) if written else [SHARED] * rank))
        elif key == "sequences":
            yield sequence(name)
        else:
            yield variable(name, SIZE if key == "sizes" else INTEGER)


def _indices(names: Names, scope: Scope) -> Iterator[Term]:
    for found in _matches("indices", _INDICES, names):
        if length := re.fullmatch(r"len\s*\(\s*(.*?)\s*\)", found[2]):
            array = scope.term_of(standard_name(length[1]))
            if array is None or not array.shape:
                raise InputError(f"indices: {length[1][:60]!r} is no declared vector or matrix")
            size = array.shape[0]
        elif found[2] == SHARED.name:
            size = SHARED
        else:
            size = _size(found[2])
        for name in re.findall(r"[^\s,]+", found[1]):
            yield variable(_name(name, "an index"), INDEX, size)


def _noun(x: Term) -> str:
    if x.op == INDEX:
        return f"an index below {x.sizes[0].data}"
    return {SIZE: "a size", INTEGER: "an integer"}.get(x.op) or described(x)


def _with_variables(scope: Scope, declared: Iterable[Term]) -> Scope:
    new: dict[str, Term] = {}
    for whole in declared:
        for x in (*(size for size in whole.sizes if size.op == SIZE and is_name(size.name)), whole):
            old = new.get(x.name) or scope.variables.get(x.name)
            if old is None and (x.name in scope.terms or x.name in scope.functions):
                raise InputError(f"{x.name} is both an abbreviation and {_noun(x)}")
            if old is None and x.name in scope.used:
                raise InputError(f"{x.name} is declared after a let has used it as a real number")
            # A size or an index is an integer already.
            if old and old is not x and not (x.op == INTEGER and old.op in (SIZE, INDEX)):
                raise InputError(f"{x.name} is both {_noun(old)} and {_noun(x)}")
            new[x.name] = old or x
    if not new:
        return scope
    return replace(scope, terms={**scope.terms, **new}, variables={**scope.variables, **new})


def _with_definition(scope: Scope, written: str, as_name: bool, allowance: Allowance) -> Scope:
    name = re.match(r"\w{0,40}", written)
    try:
        if is_latex(written):
            return _defined_in_latex(scope, written, as_name, allowance)
        return _defined(scope, written, as_name, allowance)
    except UndeclaredSize as needed:
        return _with_definition(with_size(scope, needed.name), written, as_name, allowance)
    except ClaimError as error:
        raise InputError(f"let {name[0] if name else ''}".strip() + f", {error}") from None
    except RecursionError:
        raise InputError(f"let {written[:40]}: it is nested too deeply") from None


def _defined(scope: Scope, written: str, as_name: bool, allowance: Allowance) -> Scope:
    parser = Parser(Text(written), scope, allowance)
    token, parameters = parser.name(), _parameters(parser)
    if not parser.take("="):
        parser.fail("write p = softmax(x), or f(z) = z + 1")
    name, body = token.text, Text(written, parser.next.index)
    mentioned = _mentioned(body) - set(parameters or ())
    if name in scope.terms or name in scope.functions:
        parser.fail(f"{name} has a meaning already, and each name keeps one", token)
    if name in scope.used or name in mentioned:
        parser.fail(f"{name} is used before it is defined", token)
    used, lets = scope.used | (mentioned - set(scope.terms)), (*scope.lets, (written, as_name))
    if parameters is not None:
        functions = {**scope.functions, name: Definition(parameters, body, scope)}
        return replace(scope, functions=functions, used=used, lets=lets)
    term = Parser(body, scope, allowance).whole()
    if any(x.name == name for x in term.free):
        parser.fail(f"{name} is used before it is defined", token)
    used |= {x.name for x in term.free}
    terms = {**scope.terms, name: _stand_in(name, term) if as_name else term}
    return replace(scope, terms=terms, used=used, lets=lets)


def _defined_in_latex(scope: Scope, written: str, as_name: bool, allowance: Allowance) -> Scope:
    from symattn.syntax.tex.declarations import Let

    let = Let(written)
    wider = _defined(scope, let.plain(scope), as_name, allowance)
    functions = dict(wider.functions)
    if let.name in functions:
        functions[let.name] = replace(functions[let.name], translate=let.translator(scope))
    return replace(wider, functions=functions, lets=(*scope.lets, (written, as_name)))


def _parameters(parser: Parser) -> tuple[str, ...] | None:
    if not parser.take("("):
        return None
    names: list[str] = []
    while not parser.take(")"):
        if names:
            parser.expect(",")
        token = parser.name()
        if token.text in names:
            parser.fail(f"the parameter {token.text} is named twice", token)
        names.append(token.text)
    return tuple(names)


def _mentioned(body: Text) -> set[str]:
    """The names in a text but those of functions and of generators' variables."""
    pairs = [(a, b) for a, b in pairwise(body.tokens) if a.kind == "name"]
    bound = {b.text for a, b in pairs if a.text in ("for", "all")}
    if any(a.text == "sum" for a, _ in pairs):
        bound.add("i")  # as in sum(X, X[i])
    return {a.text for a, b in pairs if b.text not in ("(", "=")} - bound


def _stand_in(name: str, term: Term) -> Term:
    if term.kind == "s" or (term.op != "num" and not term.shape and is_size(meaning(term))):
        return term
    if term.shape:
        return variable(name, ARRAY, *term.shape)
    return variable(name, INTEGER) if is_integer(meaning(term)) else variable(name)
