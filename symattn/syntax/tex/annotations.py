"""The comment before a display, and the claim that the two make together."""

import re
from dataclasses import dataclass, field

from symattn.errors import InputError, suggestion
from symattn.kernel.claims import Claim
from symattn.kernel.terms import SIZE
from symattn.syntax.claim_files import NOTES
from symattn.syntax.parser import parse_statements
from symattn.syntax.scopes import KEYS, Scope, declare, with_size
from symattn.syntax.shapes import UndeclaredSize, is_hidden
from symattn.syntax.statements import make_claim
from symattn.syntax.tex.declared import cause_of
from symattn.syntax.tex.documents import MARK
from symattn.syntax.tex.formulas import Company, Formula, Reading, confirm, pasted, read_formula
from symattn.syntax.tex.macros import Macros
from symattn.syntax.tex.names import look
from symattn.syntax.tex.tokens import Source, TexError, Token, spelled, tokenize
from symattn.syntax.tokens import is_latex

_NOTES = ("name", *NOTES)
_KEYS = (*KEYS, "assume", *_NOTES)
_PART = re.compile(r"(\w+)\s*(?:[:=](?!=))?\s*(.*)", re.DOTALL)
# No formula in LaTeX looks like this.
_PLAIN = re.compile(r"\w\[|(?<![\^_])\*|@|\b(for|and|or|not|if)\b")


@dataclass
class Annotation:
    parts: list[tuple[str, str, Token]] = field(default_factory=list)  # key, text and place

    @property
    def notes(self) -> dict[str, str]:
        return {key: text.strip("\"'") for key, text, _ in self.parts if key in _NOTES}


def annotation_of(comments: list[Token]) -> Annotation:
    annotation, is_open = Annotation(), False
    for comment in comments:
        mark = MARK.match(comment.text)
        line = comment.text[mark.end() :] if mark else comment.text.lstrip("%")
        line = re.split(r"(?<!\\)%", line)[0]
        for n, written in enumerate(map(str.strip, re.split(r"(?<!\\);", line))):
            found = _PART.fullmatch(written)
            key = found[1].lower() if found else ""
            if found and key in _KEYS:
                annotation.parts.append((key, found[2], comment))
            elif written and is_open and not n and not mark:
                key, text, at = annotation.parts.pop()
                annotation.parts.append((key, f"{text} {written}", at))
            elif written:
                advice = suggestion(key, _KEYS) if key != "show" else "the display is what is shown"
                raise TexError(f"unknown key {written.split()[0][:40]!r}; {advice}", comment)
            is_open = bool(written) and _is_unfinished(annotation.parts[-1][1])
    return annotation


def _is_unfinished(text: str) -> bool:
    """Only then may the next line go on without a key: other comments must not join in."""
    depth = sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    return depth > 0 or not text or bool(re.search(r"([-+*/,<>=]|\\[lg]eq?|\band)$", text))


@dataclass(frozen=True)
class Annotated:
    claim: Claim
    reading: Reading
    assumptions: list[str]
    scope: Scope

    def link(self, number: int) -> Claim:
        return make_claim(self.reading.links[number].text, self.assumptions, self.scope)


def annotated(formula: Formula, annotation: Annotation, macros: Macros) -> Annotated:
    parts = [
        (k, _expanded(text, macros, at), at) for k, text, at in annotation.parts if k not in _NOTES
    ]
    scope = _scope(parts, formula)
    while True:
        try:
            return _read(formula, [part[1:] for part in parts if part[0] == "assume"], scope)
        except UndeclaredSize as needed:
            scope = with_size(scope, needed.name)


def _expanded(text: str, macros: Macros, at: Token) -> str:
    if not is_latex(text):
        return text
    try:
        tokens = [token for token in tokenize(Source(text)) if token.text != "$"]
        return f"${spelled(macros.expanded(tokens))}$"
    except TexError as error:
        raise TexError(error.cause, at) from None


def _scope(parts: list[tuple[str, str, Token]], formula: Formula) -> Scope:
    scope = Scope()
    order = ("sizes", *(key for key in KEYS if key != "sizes"))
    for key, text, at in sorted(
        (p for p in parts if p[0] in KEYS), key=lambda p: order.index(p[0])
    ):
        try:
            if key == "indices" and re.search("<=|≤", text) and not text.startswith("0"):
                text = text if is_latex(text) else f"${text}$"
            for piece in _definitions(text) if key == "let" else [text]:
                scope = (
                    _with_let(scope, piece, formula)
                    if key == "let"
                    else declare(**{key: piece}, scope=scope)
                )
        except InputError as error:
            raise TexError(cause_of(error), at) from None
    return scope


def _definitions(text: str) -> list[str]:
    """One `let` may hold several, between commas."""
    pieces, depth, bare = [""], 0, text.strip("$")
    for char in bare:
        depth += (char in "([{") - (char in ")]}")
        is_comma = char == "," and not depth and not pieces[-1].endswith("\\")
        pieces += [""] if is_comma else []
        pieces[-1] += "" if is_comma else char
    if not all("=" in piece for piece in pieces):
        return [text]
    return [f"${piece}$" if bare != text else piece for piece in pieces]


def _with_let(scope: Scope, text: str, formula: Formula) -> Scope:
    if is_latex(text) or _PLAIN.search(text):
        return declare(let=text, scope=scope)
    readings, errors = list[Scope](), list[InputError]()
    for written in (text, f"${text}$"):
        try:
            readings.append(declare(let=written, scope=scope))
        except InputError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    plain, latex = readings[0], readings[-1]
    company = Company()
    company.meet(formula)
    strangers = plain.used - latex.used - (company.numbers - {"e", "pi"})
    is_function = len(plain.functions) > len(scope.functions)
    if strangers or (is_function and not re.search(r"=.*\w\w\(", text)):
        return latex
    if plain.terms == latex.terms or not any(scope.kind_of(name) == "index" for name in text):
        return plain
    raise InputError(_BOTH.format(text))


_BOTH = (
    "{} reads two ways: as plain text, which counts indices from 0, or as LaTeX, which counts from "
    "1 and multiplies letters; put it between dollar signs for LaTeX"
)


def _read(formula: Formula, assumed: list[tuple[str, Token]], scope: Scope) -> Annotated:
    company, sources = Company(), list[Formula | str]()
    company.meet(formula, is_goal=True)
    texts, at = list[str](), formula.at
    try:
        for text, at in assumed:
            sources.append(_source(text, at, scope, company))
            company.meet(sources[-1])
        for source, (_, at) in zip(sources, assumed, strict=True):
            if isinstance(source, Formula):
                source = read_formula(source, scope, company, is_goal=False).text
            confirm([source], scope, at)
            texts.append(source)
    except TexError as error:
        raise TexError(f"assume: {error.cause}", at) from None
    reading = read_formula(formula, scope, company, is_goal=True)
    texts += reading.premises
    try:
        claim = make_claim(reading.text, texts, scope)
    except InputError as error:
        confirm([*reading.premises, reading.text], scope, formula.at)
        raise TexError(str(error), formula.at) from None
    for x in claim.variables:  # what one link shows to be a size is one in the others too
        if x.op == SIZE and not is_hidden(x) and scope.term_of(x.name) is not x:
            raise UndeclaredSize(x.name)
    return Annotated(claim, reading, texts, scope)


def _source(text: str, at: Token, scope: Scope, company: Company) -> Formula | str:
    """In a paper, `x_i > 0` is LaTeX though it has no backslash, and `exp(x) > 0` is either."""
    if is_latex(text):
        return pasted(text)
    if _PLAIN.search(text):
        return text
    try:
        formula = pasted(text)
        latex = parse_statements(read_formula(formula, scope, company, False).text, scope)
    except InputError as error:
        try:
            parse_statements(text, scope)
        except InputError:
            if "_" in text:
                raise error from None
        return text
    try:
        plain = parse_statements(text, scope)
    except InputError:
        return formula
    plain_names, latex_names = ({x.name for s in read for x in s.free} for read in (plain, latex))
    if plain == latex:
        return formula
    if strangers := plain_names - latex_names:
        is_known = set(map(look, strangers)) <= set(map(look, company.numbers)) - {"e", "pi"}
        return text if is_known else formula
    if not any(scope.kind_of(name) == "index" for name in plain_names):
        return text
    raise TexError(_BOTH.format(text), at)
