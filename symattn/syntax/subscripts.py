"""Reading x[j], X[j, k], X[:, k], x[-1] and X.shape[0]."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symattn.kernel.terms import INDEX, INTEGER, SIZE, Term, make
from symattn.syntax import operations
from symattn.syntax.shapes import is_sequence
from symattn.syntax.tokens import Token

if TYPE_CHECKING:
    from symattn.syntax.parser import Parser


def subscripted(parser: Parser, array: Term, first: Token) -> Term:
    row = parser.rows.get(first.text) if parser.peek(-2) is first else None
    if first.text == "(" and parser.peek(-4) is first:  # as in (X)[i]
        row = parser.rows.get(parser.peek(-3).text)
    with parser.bracket("]"):
        operations.subscriptable(array)
        if parser.sees(":", ","):
            parser.at += 2
            if array.kind != "m":
                parser.fail("a vector takes one subscript", parser.peek(-1))
            return _item(parser, make("transpose", array), None)
        term = _item(parser, array, row)
        if parser.take(","):
            if array.kind != "m":
                parser.fail("a vector takes one subscript", parser.peek(-1))
            term = _item(parser, term, None)
        return term


def _item(parser: Parser, array: Term, row: Term | None) -> Term:
    token = parser.next
    if parser.sees(":") and parser.peek(1).text == "]":
        parser.advance()
        return array
    if parser.sees("-", "1") and parser.peek(2).text in (",", "]"):
        parser.at += 2
        return make("last", array)
    if parser.sees("i") and parser.peek(1).text in (",", "]") and (row or is_sequence(array)):
        named = parser.looked_up("i")
        is_integer = named is not None and named.op in (INDEX, INTEGER, SIZE)
        if row and is_integer:
            parser.fail("inside sum(X, ...), X[i] is the row, but i is an integer too; rename it")
        if row:
            parser.advance()
            return make("item", array, row)
        if named is None:
            parser.fail("X[i] has a meaning only inside sum(X, ...), or for an index i")
    if parser.sees(":"):
        parser.unexpected("expected a subscript")
    subscript = parser.expression()
    parser.subscripts.append((subscript, array.shape[0]))
    with parser.blaming(token):
        return operations.item(array, subscript)


def extent(parser: Parser, array: Term) -> Term:
    for axis in range(len(array.shape)):
        if parser.sees("[", str(axis), "]"):
            parser.at += 3
            return make("len", make("transpose", array) if axis else array)
    parser.fail("write x.shape[0] for a vector or a matrix, or X.shape[1] for a matrix")
