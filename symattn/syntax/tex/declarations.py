r"""Declarations in LaTeX, such as `\mathbf{x}[n]`, `i \in [n]` and `let p = \exp(x)`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symattn.errors import InputError
from symattn.kernel.terms import INDEX, INTEGER, Term, variable
from symattn.syntax.scopes import Scope
from symattn.syntax.tex.formulas import Company, Formula, Reader, by_convention, pasted, shallow
from symattn.syntax.tex.names import single_name, take_name
from symattn.syntax.tex.tokens import TexError
from symattn.syntax.tex.trees import DIGIT, Cursor, Node, flat, split


def plain_declarations(key: str, latex: str) -> str:
    try:
        return declarations_of(key, pasted(latex))
    except TexError as error:
        raise InputError(f"{key}: cannot read {latex[:60]!r}; {error.cause}") from None


def declarations_of(key: str, formula: Formula) -> str:
    cursor, written = Cursor(formula.nodes, formula.at), list[str]()
    waiting: list[str] = []  # the x of `x, y \in R^n`
    while cursor.next.text:
        if cursor.take(","):
            continue
        at = cursor.next.token
        if key == "indices" and cursor.next.text + cursor.ahead(1).text in ("0<=", "1<="):
            cursor.at += 2
        if not (name := take_name(cursor)):
            raise TexError("expected a name", at)
        waiting.append(name)
        if cursor.next.text == "[":
            sizes = ", ".join(_size(part, formula) for part in split(cursor.pop().inner, ","))
            written += [*waiting[:-1], f"{name}[{sizes}]"]
        elif key == "indices" and (sign := cursor.take("<", "<=", r"\in")):
            if sign.text == r"\in" and cursor.next.text != "[":
                raise TexError(r"write i < n, or i \in [n]", at)
            size = _size(cursor.pop().inner, formula) if sign.text == r"\in" else _next_size(cursor)
            written.append(f"{' '.join(waiting)} < {size}")
        elif cursor.take(r"\in"):
            space, scripts = cursor.pop(), cursor.scripts()
            if space.text != "R" or not scripts.above or scripts.below:
                raise TexError(r"write x[n], or x \in \mathbb{R}^n", at)
            sizes = ", ".join(_size(part, formula) for part in split(scripts.above, r"\times"))
            written += [f"{name}[{sizes}]" for name in waiting]
        else:
            continue
        waiting = []
    return ", ".join(written + waiting)


def _size(nodes: list[Node], formula: Formula) -> str:
    if size := flat(nodes) if flat(nodes).isdigit() else single_name(nodes):
        return size
    raise TexError("a size is a name or a number", nodes[0].token if nodes else formula.at)


def _next_size(cursor: Cursor) -> str:
    digits = ""
    while cursor.next.kind == DIGIT:
        digits += cursor.pop().text
    if size := digits or take_name(cursor):
        return size
    raise TexError("a size is a name or a number", cursor.next.token)


class Let:
    def __init__(self, latex: str) -> None:
        formula = pasted(latex)
        cursor = Cursor(formula.nodes, formula.at)
        self.name, self._parameters = take_name(cursor) or "", list[str]()
        if cursor.next.text == "(":
            self._parameters = [single_name(part) or "" for part in split(cursor.pop().inner, ",")]
        if not (self.name and all(self._parameters) and cursor.take("=", ":=")):
            raise TexError(r"write p = \exp(x), or f(z) = z + 1", cursor.next.token)
        self._body = Formula(formula.nodes[cursor.at :], cursor.next.token)

    def plain(self, scope: Scope) -> str:
        """For a function, the body only lists its names: `translator` reads it at each call."""
        if not self._parameters:
            return f"{self.name} = {self._text(scope)}"
        reader = Reader(self._body, scope, Company())
        names = reader.numbers - reader.subscripts - {"e", "pi"}
        return f"{self.name}({', '.join(self._parameters)}) = {' + '.join(sorted(names))}"

    def translator(self, scope: Scope) -> Callable[[Sequence[Term]], str]:
        """Only at a call is it known what A z means."""

        def translate(arguments: Sequence[Term]) -> str:
            given = dict(zip(self._parameters, map(_stand_in, arguments), strict=True))
            return self._text(replace(scope, terms={**scope.terms, **given}))

        return translate

    def _text(self, scope: Scope) -> str:
        def read(reader: Reader) -> str:
            value = reader.term(body.nodes, body.at)
            if value.rank == 1 and value.is_row != reader.is_flat:
                raise TexError("this is a transposed vector; define the vector itself", body.at)
            return reader.sizes.filled(value.text)

        body = self._body
        return shallow(lambda: by_convention(lambda: Reader(body, scope, Company()), read), body.at)


def _stand_in(argument: Term) -> Term:
    """An argument is a number like any other, even where it is an index."""
    return variable("index", INTEGER) if argument.op == INDEX else argument
