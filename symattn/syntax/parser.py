"""A recursive-descent parser for claims, with Python's precedence. No text is ever evaluated."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import NoReturn, TypeVar

from symattn.syntax.constants import Constants
from symattn.syntax.functions import MAX_ARGUMENTS, Argument, call, function_named
from symattn.syntax.tokens import ClaimError, Token, is_name, standard_name, tokenize
from symattn.errors import InputError
from symattn.kernel.claims import COMPARISONS, Relation
from symattn.kernel.definitions import meaning
from symattn.kernel.terms import (
    MATRIX,
    REAL,
    SEQUENCE,
    VECTOR,
    RuleError,
    Term,
    has_token,
    make,
    num,
    product,
    total,
    variable,
)

MAX_NESTING = 40
Names = str | Iterable[str]
Scope = Mapping[str, Term]
Parsed = TypeVar("Parsed")
_WORDS = {REAL: "a real number", VECTOR: "a vector", MATRIX: "a matrix", SEQUENCE: "a sequence"}


def declare(vectors: Names = (), matrices: Names = (), sequences: Names = ()) -> dict[str, Term]:
    """The variables that are not real numbers, by name. One string may hold several names."""
    scope: dict[str, Term] = {}
    for sort, names in ((VECTOR, vectors), (MATRIX, matrices), (SEQUENCE, sequences)):
        written = names if isinstance(names, str) else " ".join(map(str, names))
        for name in map(standard_name, re.findall(r"[^\s,]+", written)):
            if not is_name(name):
                raise InputError(f"{name!r} is not a name for {_WORDS[sort]}")
            if scope.setdefault(name, variable(name, sort)).sort != sort:
                raise InputError(f"{name} is both {_WORDS[scope[name].sort]} and {_WORDS[sort]}")
    return scope


def parse_relations(text: str, scope: Scope) -> list[Relation]:
    """The comparisons in the text: one for each link of each chain."""
    parser = _Parser(text, scope)
    return parser.whole(parser.relations)


def parse_term(text: str, scope: Scope) -> Term:
    parser = _Parser(text, scope)
    return parser.whole(parser.closed)


class _Parser:
    def __init__(self, text: str, scope: Scope) -> None:
        self._text, self._scope = text, scope
        self._tokens = tokenize(text)
        self._constants = Constants()
        self._at = 0
        self._depth = 0

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _take(self, *words: str) -> Token | None:
        if self._next.text not in words:
            return None
        self._at += 1
        return self._tokens[self._at - 1]

    def _fail(self, cause: str, token: Token | None = None) -> NoReturn:
        raise ClaimError(cause, self._text, (token or self._next).index)

    @contextmanager
    def _blaming(self, token: Token) -> Iterator[None]:
        try:
            yield
        except RuleError as error:
            self._fail(str(error), token)

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self._fail(f"a claim may nest at most {MAX_NESTING} levels deep")

    def _expect(self, word: str) -> None:
        if not self._take(word):
            self._unexpected(f"expected {word!r}")

    def _unexpected(self, wanted: str) -> NoReturn:
        token, before = self._next, self._tokens[self._at - 1].text
        if token.text == "=":
            self._fail("write == for equality, not =")
        if token.text in ("=<", "=>"):
            self._fail(f"write {token.text[::-1]}; an implication's premise is an assumption")
        if token.text in ("or", "not", "if", "for"):
            self._fail(f"a claim has no {token.text!r}: state comparisons, and assume the rest")
        if token.kind in ("name", "number") or token.text in ("(", "√"):
            self._fail(f"an operator is missing: for a product, write {before}*{token.text}")
        self._fail(f"{wanted}, but found {repr(token.text) if token.text else 'the end'}")

    def whole(self, part: Callable[[], Parsed]) -> Parsed:
        result = part()
        if self._next.kind != "end":
            self._unexpected("expected an operator or the end")
        return result

    def relations(self) -> list[Relation]:
        found = []
        while True:
            left = self.closed()
            if self._next.text not in COMPARISONS:
                self._unexpected("expected a comparison such as <= or ==")
            while sign := self._take(*COMPARISONS):
                right = self.closed()
                found.append(self._relation(left, sign, right))
                left = right
            if not self._take("and"):
                return found

    def _relation(self, left: Term, sign: Token, right: Term) -> Relation:
        if right is num(0) and left.sort != REAL:
            right = num(0) * left
        if left is num(0) and right.sort != REAL:
            left = num(0) * right
        if left.sort != right.sort:
            self._mismatch("compare", left, right, sign)
        with self._blaming(sign):
            return Relation(left, sign.text, right)

    def _mismatch(self, verb: str, left: Term, right: Term, at: Token, hint: str = "") -> NoReturn:
        shapes = f"{_WORDS[left.sort]} and {_WORDS[right.sort]}"
        self._fail(f"shape mismatch: cannot {verb} {shapes}{hint}", at)

    def closed(self) -> Term:
        start, term = self._next, self._sum()
        with self._blaming(start):
            if has_token(meaning(term)):
                self._fail("X[i] has a meaning only inside sum(X, ...)", start)
        return term

    def _sum(self) -> Term:
        parts = [self._product()]
        while sign := self._take("+", "-"):
            part = self._product()
            if part.sort != parts[0].sort or part.sort == SEQUENCE:
                self._mismatch("add", parts[0], part, sign)
            parts.append(part if sign.text == "+" else -part)
        return total(parts)

    def _product(self) -> Term:
        parts, depth = [self._signed()], self._depth
        shape = parts[0]
        while sign := self._take("*", "/", "@", "·"):
            right = self._signed()
            both_shaped = REAL not in (shape.sort, right.sort)
            if sign.text == "@" or (sign.text == "·" and both_shaped):
                if not {shape.sort, right.sort} <= {VECTOR, MATRIX}:
                    hint = " with @; declare names with --vectors or --matrices"
                    self._mismatch("multiply", shape, right, sign, hint)
                self._deeper()
                shape = product(parts) @ right
                parts = [shape]
            elif sign.text != "/":
                if both_shaped:
                    self._mismatch("multiply", shape, right, sign, " with *; use @")
                shape = shape if right.sort == REAL else right
                parts.append(right)
            elif right.sort != REAL:
                self._mismatch("divide", shape, right, sign)
            elif len(parts) == 1 and shape.op == right.op == "num" and right.data != 0:
                with self._blaming(sign):
                    shape = num(self._constants.value(shape / right) or 0)
                parts = [shape]
            else:
                with self._blaming(sign):
                    parts.append(right**-1)
        self._depth = depth
        return product(parts)

    def _signed(self) -> Term:
        depth = self._depth
        self._deeper()
        if sign := self._take("-", "+"):
            term = -self._signed() if sign.text == "-" else self._signed()
        else:
            term = self._suffixed()
        self._depth = depth
        return term

    def _suffixed(self) -> Term:
        term = self._atom()
        while True:
            token = self._next
            if token.kind == "raised":
                self._at += 1
                with self._blaming(token):
                    size = self._constants.decimal(token.text.lstrip("-"))
                term = self._power(term, -size if token.text[0] == "-" else size, token)
            elif self._take(".T"):
                term = self._transposed(term, token)
            elif not self._take("**"):
                return term
            elif term.sort != REAL and self._take("T"):
                term = self._transposed(term, token)
            else:
                return self._power(term, self._signed(), token)
            self._deeper()

    def _transposed(self, term: Term, at: Token) -> Term:
        if term.sort not in (VECTOR, MATRIX):
            self._fail(f"shape mismatch: cannot transpose {_WORDS[term.sort]}", at)
        if term.sort == VECTOR and self._next.text not in ("@", "·"):
            self._fail("a transposed vector must stand left of @; claims have no outer product", at)
        return make("transpose", term) if term.sort == MATRIX else term

    def _power(self, base: Term, exponent: Term, at: Token) -> Term:
        if base.sort == MATRIX and exponent in map(num, range(1, 9)):
            return reduce(Term.__matmul__, [base] * int(exponent.data.p))
        if base.sort != REAL or exponent.sort != REAL:
            self._mismatch("take a power of", base, exponent, at)
        with self._blaming(at):
            return self._constants.power(base, exponent)

    def _atom(self) -> Term:
        token = self._next
        self._at += token.kind != "end"
        with self._blaming(token):
            if token.kind == "number":
                return self._constants.decimal(token.text)
            if token.kind == "name":
                return self._call(token) if self._take("(") else self._name(token)
            if token.text == "√":
                self._deeper()
                root = call("sqrt", [self._atom()])
                if self._next.text == "**" or self._next.kind == "raised":
                    self._fail("is the power under the root? Write sqrt(x**2) or sqrt(x)**2")
                return root
            if token.text in ("(", "|", "‖"):
                inside = self._sum()
                self._expect(")" if token.text == "(" else token.text)
                if token.text == "(":
                    return inside
                if inside.sort == MATRIX and token.text == "|":
                    self._fail("bars around a matrix can mean a determinant; write norm(W)", token)
                return call("abs" if inside.sort == REAL else "norm", [inside])
            if token.text == "[":
                rows = self._list()
                if isinstance(rows, Term):
                    return rows
                self._fail("a list of real numbers belongs in softmax or logsumexp", token)
        found = repr(token.text) if token.text else "the end"
        self._fail(f"expected a number, a name or a bracket, but found {found}", token)

    def _name(self, token: Token) -> Term:
        term = self._scope.get(token.text) or variable(token.text)
        if not self._take("["):
            return term
        if term.op == SEQUENCE:
            row = self._take("i")
            if (row or (self._take("-") and self._take("1"))) and self._take("]"):
                return make("token" if row else "last", term)
        self._fail("only X[-1], and X[i] inside sum(X, ...), index a sequence X", token)

    def _call(self, token: Token) -> Term:
        name = function_named(token.text)
        arguments = self._separated(self._argument, ")")
        if name != "softmax" or not self._take("["):
            return call(name, arguments)
        index = self._next
        if not re.fullmatch("[0-9]{1,3}", index.text):
            self._fail("an index is a whole number, counted from 0")
        self._at += 1
        self._expect("]")
        with self._blaming(index):
            return call(name, arguments, int(index.text))

    def _argument(self) -> Argument:
        return self._list() if self._take("[") else self._sum()

    def _list(self) -> Argument:
        items = self._separated(self._sum, "]")
        sorts = {item.sort for item in items}
        if sorts not in ({REAL}, {VECTOR}):
            raise RuleError("shape mismatch: a list holds only real numbers, or only vectors")
        return tuple(items) if sorts == {REAL} else make("list", *items)

    def _separated(self, item: Callable[[], Parsed], closer: str) -> list[Parsed]:
        items = [item()]
        while self._take(","):
            if len(items) == MAX_ARGUMENTS:
                self._fail(f"a list or a call may have at most {MAX_ARGUMENTS} items")
            items.append(item())
        self._expect(closer)
        return items
