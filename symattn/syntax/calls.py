"""Reading what stands between the brackets of a call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from symattn.kernel.claims import Statement
from symattn.kernel.operators import COMPARISONS
from symattn.kernel.terms import REAL, Term, bind, make, new_variable, num, remembered, replace
from symattn.syntax import operations
from symattn.syntax.cursor import Text
from symattn.syntax.functions import (
    OVER_RANGES,
    QUANTIFIERS,
    along,
    call,
    function_named,
    is_function,
    norm,
    over_range,
)
from symattn.syntax.generators import generator
from symattn.syntax.operations import value
from symattn.syntax.shapes import is_sequence
from symattn.syntax.tokens import ClaimError, Token

if TYPE_CHECKING:
    from symattn.syntax.parser import Parser
    from symattn.syntax.scopes import Definition


class _InFunction(ClaimError):
    """A fault in the body of a `let` function, placed at the call."""


def called(parser: Parser, token: Token) -> Term:
    if definition := parser.scope.functions.get(token.text):
        return _written_out(parser, token, definition)
    if parser.looked_up(token.text) and not is_function(token.text):
        advice = f"for a product, write {token.text}*(...), and for an entry {token.text}[...]"
        parser.fail(f"{token.text} is no function; {advice}", token)
    name = function_named(token.text, list(parser.scope.functions))
    if (name in OVER_RANGES or name in QUANTIFIERS) and (source := _generator(parser)):
        return over_range(name, source)
    if parser.at in parser.text.first_for:
        items = operations.comprehension(generator(parser))
        is_mean_of_rows = name == "mean" and items.kind == "m"
        return along(name, [items], num(0)) if is_mean_of_rows else call(name, [items])
    if name in QUANTIFIERS:
        return _of_entries(parser, name)
    if name == "sum" and (rows := _takes_sequence(parser)):
        return _sum_over_rows(parser, *rows)
    if name == "norm":
        return _norm(parser)
    is_list = parser.sees("[")
    args = [] if parser.sees(")") else parser.separated(parser.expression, ")")
    if parser.sees(",", "axis", "=") or parser.sees(",", "dim", "="):
        parser.at += 3
        return along(name, args, parser.sum())
    if parser.sees(",", "eps", "=") and name in ("layernorm", "rmsnorm"):
        parser.at += 3
        args.append(parser.expression())
    if parser.sees_keyword_argument():
        parser.fail(f"{name} takes no argument named {parser.peek(1).text}", parser.peek(1))
    is_list_of_rows = is_list and len(args) == 1 and args[0].kind == "m"
    if name in (*OVER_RANGES, "mean") and is_list_of_rows and args[0].op in ("list", "vector"):
        advice = f"Write {name}([...], axis=0) for the rows, or {name}(([...])) for the entries"
        parser.fail(f"is {name} over the rows or over all entries? {advice}", token)
    return call(name, args)


def _generator(parser: Parser) -> Term | None:
    """The argument, if it is a generator, bare or in square brackets."""
    if parser.at in parser.text.first_for:
        return generator(parser)
    after = parser.text.tokens[parser.text.closer.get(parser.at, -2) + 1]
    if parser.sees("[") and parser.at + 1 in parser.text.first_for and after.text == ")":
        parser.advance()
        with parser.bracket("]"):
            return generator(parser)
    return None


def _takes_sequence(parser: Parser) -> tuple[str, Term] | None:
    """The X of sum(X, ...), which may stand in brackets."""
    before = 0
    while parser.peek(before).text in ("(", "+"):
        before += 1
    name = parser.peek(before).text
    comma = before + 1 + sum(parser.peek(n).text == "(" for n in range(before))
    is_alone = all(parser.peek(n).text == ")" for n in range(before + 1, comma))
    rows = parser.looked_up(name) if is_alone and parser.peek(comma).text == "," else None
    if not (rows and is_sequence(rows)) or parser.peek(comma + 2).text == "=":
        return None
    parser.at += comma + 1
    return name, rows


def _sum_over_rows(parser: Parser, name: str, rows: Term) -> Term:
    outer, length = parser.rows, make("len", rows)
    j = operations.runner(num(0), length)
    parser.rows = {**outer, name: j}
    body = value(parser.expression())
    parser.rows = outer
    return make("sum-of", bind("each", j, num(0), length, body))


def _norm(parser: Parser) -> Term:
    array = parser.expression()
    if parser.sees(",", "axis", "="):
        parser.at += 3
        return along("norm", [array], parser.sum())
    if not parser.take(","):
        return call("norm", [array])
    if parser.sees("ord", "=") or parser.sees("p", "="):
        parser.at += 2
    if parser.next.kind == "quoted" or parser.sees("inf", ")"):
        return norm(array, parser.advance().text.strip("'\"‘’“”"))
    order = parser.allowance.constants.value(parser.sum())
    return norm(array, "unknown" if order is None else order)


def _written_out(parser: Parser, token: Token, definition: Definition) -> Term:
    args = [] if parser.sees(")") else parser.separated(parser.expression, ")")
    if len(args) != len(definition.parameters):
        usage = f"{token.text}({', '.join(definition.parameters)})"
        parser.fail(f"{token.text} is defined as {usage}, but is given {len(args)}", token)

    def read(body: Text, values: Sequence[Term]) -> Term:
        parser.allowance.spend(len(body.tokens))
        inner = type(parser)(body, definition.scope, parser.allowance)
        inner.local = dict(zip(definition.parameters, values, strict=True))
        inner.subscripts = parser.subscripts
        term = inner.group()
        inner.expect_end()
        return term

    try:
        body = Text(definition.translate(args)) if definition.translate else definition.body
        term = read(body, args)
    except ClaimError as error:
        # Only the innermost function is named, so that the message stays short.
        cause = error.cause if isinstance(error, _InFunction) else f"in {token.text}, {error}"
        raise _InFunction(cause, parser.text.written, token.index) from None
    for n, arg in enumerate(args):
        if arg.op == REAL and arg in _differentiated(term):
            own = new_variable()
            apart = read(body, [*args[:n], own, *args[n + 1 :]])
            if own in _differentiated(apart) and replace(apart, {own: arg}) is not term:
                parser.fail(_two_derivatives(token.text, definition.parameters[n], arg), token)
    return term


@remembered
def _differentiated(term: Term) -> frozenset[Term]:
    own = term.args[:1] if term.op == "diff" else ()
    return frozenset(own).union(*map(_differentiated, term.args))


def _two_derivatives(function: str, parameter: str, x: Term) -> str:
    return (
        f"{function} takes a derivative in {parameter}, which is {x.name} here, of a term that has "
        f"{x.name} elsewhere too. Is it partial or total? For the partial one, give a new variable "
        f"and assume that it equals {x.name}; for the total one, write the diff out"
    )


def _of_entries(parser: Parser, name: str) -> Statement:
    """The inside of NumPy's all(x > 0)."""
    left, links = parser.sum(), []
    while sign := parser.take(*COMPARISONS):
        links.append((left, sign.text, left := parser.sum()))
    if not links or not parser.sees(")"):
        parser.fail(f"{name} takes one comparison of arrays, or {name}(... for j in range(n))")
    entries = operations.of_each_entry(links)
    return entries if entries.kind == "s" else over_range(name, entries)
