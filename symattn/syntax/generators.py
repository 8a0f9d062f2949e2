"""`BODY for j in range(n) if COND`, and `COND for all j != i`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symattn.kernel.claims import Statement, meaning
from symattn.kernel.operators import COMPARISONS
from symattn.kernel.terms import Term, bind, is_size, make, num, running
from symattn.syntax.cursor import CLOSERS, OPENERS
from symattn.syntax.operations import parts_of, runner, value
from symattn.syntax.shapes import size_text
from symattn.syntax.tokens import Token

if TYPE_CHECKING:
    from symattn.syntax.parser import Parser

Clause = tuple[Term, Term, Term] | Statement  # a variable with its ends, or a condition


def generator(parser: Parser) -> Term:
    """The clauses are read first, since they say what the body's names mean."""
    start, outer, depth = parser.at, dict(parser.local), parser.allowance.depth
    parser.at = parser.text.first_for[start]
    if parser.sees("for", "all") and parser.peek(2).text != "in":
        parser.fail("inside a call or a list, write for j in range(n)")
    clauses: list[Clause] = []
    while token := parser.take("for", "if"):
        with parser.blaming(token):
            parser.allowance.deeper()
        clauses.append(_loop(parser, parser.name()) if token.text == "for" else parser.condition())
    end, parser.at = parser.at, start
    body = parser.expression()
    if parser.at != parser.text.first_for[start]:
        parser.unexpected("expected 'for'")
    parser.at, parser.local, parser.allowance.depth = end, outer, depth
    return _nested(clauses, body)


def _nested(clauses: list[Clause], body: Term) -> Term:
    for clause in reversed(clauses):
        body = (
            bind("each", *clause, body) if isinstance(clause, tuple) else make("only", clause, body)
        )
    return body


def _loop(parser: Parser, name: Token) -> Clause:
    if not parser.take("in"):
        parser.fail(f"write for {name.text} in range(n), with one 'for' for each variable")
    token = parser.next
    with parser.blaming(token):
        if not parser.sees("range", "("):
            array = value(parser.sum())
            if not array.shape:
                parser.fail("a generator runs over range(n), a vector or a matrix's rows", token)
            high = make("len", array)
            if not is_size(meaning(high)):
                parser.fail("this array may be undefined; write for j in range(n)", token)
            j = runner(num(0), high)
            parser.local[name.text] = make("item", array, j)
            return j, num(0), high
        parser.at += 2
        low, high = num(0), parser.expression()
        if parser.take(","):
            low, high = high, parser.expression()
        if parser.sees(","):
            parser.fail("a range has no step here; write 2*j, or add 'if j % 2 == 0'")
        parser.expect(")")
        j = parser.local[name.text] = runner(low, high)
        return j, low, high


def for_all(parser: Parser, place: int) -> Statement:
    """Each variable runs over the entries that it is the subscript of, or over a given range."""
    start, outer, depth = parser.at, dict(parser.local), parser.allowance.depth
    parser.at = place + 2
    names, clauses, test = _quantified(parser)
    if parser.next.text in ("and", "or", "for", "if", ","):
        parser.fail("'for all' ends its statement; bracket that, or write all(... for ... if ...)")
    end, parser.at = parser.at, start
    body = parser.condition()
    parser.take(",")
    if parser.at != place:
        parser.unexpected("expected 'for all'")
    bound = {parser.local[name.text] for name in names}
    if _is_loosely_joined(parser, start, place, body, bound):
        parser.fail("how far back does 'for all' reach? Bracket it: A and (B for all j)")
    if not clauses:
        clauses = [(parser.local[n.text], num(0), _extent(parser, n, test)) for n in names]
    if test and not any(_only_restates(test, clause) for clause in clauses):
        clauses.append(test)
    parser.at, parser.local, parser.allowance.depth = end, outer, depth
    return make("every", _nested(clauses, body))


def _quantified(parser: Parser) -> tuple[list[Token], list[Clause], Statement | None]:
    """What follows `for all`: the variables, their ranges if they are given, and a condition."""
    names = [parser.name()]
    while parser.take(","):
        names.append(parser.name())
        with parser.blaming(names[-1]):
            parser.allowance.deeper()
    if len({name.text for name in names}) < len(names):
        parser.fail("a variable is named twice", names[-1])
    if parser.sees("in", "range"):
        place, clauses = parser.at, []
        for name in names:
            parser.at = place
            clauses.append(_loop(parser, name))
        return names, clauses, parser.condition() if parser.take("if") else None
    parser.local |= {name.text: running(num(1), num(1)) for name in names}
    if parser.next.text not in COMPARISONS:
        return names, [], None
    if names[1:]:
        parser.fail(
            "is the condition on each variable or on the last? Write all(... for ... if ...)"
        )
    parser.at -= 1
    return names, [], parser.comparison()


def _is_loosely_joined(parser: Parser, start: int, end: int, body: Term, bound: set[Term]) -> bool:
    """Whether it matters if `for all` covers the whole of `A and B`, or only B."""
    level, words = 0, set()
    for token in parser.text.tokens[start:end]:
        level += (token.text in OPENERS) - (token.text in CLOSERS)
        if level == 0 and token.text in ("and", "or", "not"):
            words.add(token.text)
    parts = [part for option in parts_of("either", body) for part in parts_of("both", option)]
    return "not" in words or (bool(words) and any(not bound & part.free for part in parts))


def _extent(parser: Parser, name: Token, test: Statement | None) -> Term:
    j = parser.local[name.text]
    sizes = list(dict.fromkeys(size for place, size in parser.subscripts if place is j))
    if not any(j in place.free for place, _ in parser.subscripts):
        parser.fail(
            f"{name.text} is no subscript here. Every free variable is already 'for all', with its "
            f"conditions as assumptions; for integers, write for all {name.text} in range(n)",
            name,
        )
    if test and test.op == "compare" and test.name == "<" and is_size(meaning(test.args[1])):
        limit = meaning(test.args[1])
        sizes = sizes if limit in sizes else [*sizes, limit]
    if len(sizes) != 1:
        choices = f" It could be {' or '.join(map(size_text, sizes))}." if sizes else ""
        advice = f"Write for all {name.text} in range(...)"
        parser.fail(f"what is the range of {name.text}?{choices} {advice}", name)
    return sizes[0]


def _only_restates(test: Statement, clause: Clause) -> bool:
    if test.op != "compare" or not isinstance(clause, tuple):
        return False
    return test.name == "<" and test.args == (clause[0], clause[2])
