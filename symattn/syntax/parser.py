"""A recursive-descent parser for claims, with Python's precedence. No text is ever evaluated."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

from flint import fmpq

from symattn.kernel.claims import Statement
from symattn.kernel.operators import COMPARISONS
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    SIZE,
    Term,
    bind,
    make,
    num,
    product,
    total,
    variable,
)
from symattn.syntax import operations
from symattn.syntax.cursor import KEYWORDS, Cursor, Text
from symattn.syntax.functions import (
    MAX_ARGUMENTS,
    OVER_RANGES,
    QUANTIFIERS,
    along,
    call,
    function_named,
    is_function,
    norm,
    over_range,
)
from symattn.syntax.generators import for_all, generator
from symattn.syntax.limits import Allowance
from symattn.syntax.operations import connected, fitted, matrix_product, statement, value
from symattn.syntax.shapes import SHARED, described, is_sequence
from symattn.syntax.tokens import ClaimError, Token

if TYPE_CHECKING:
    from symattn.syntax.scopes import Definition, Scope

_NORM_SUBSCRIPTS = {"∞": "inf", "inf": "inf", "infty": "inf", "F": "fro", "op": "op"}


def parse_statements(
    text: str, scope: Scope, allowance: Allowance | None = None
) -> list[Statement]:
    """The statements that the text joins by `and`, with one for each link of a chain."""
    parser = Parser(Text(text), scope, allowance or Allowance())
    whole = parser.group()
    if whole.kind != "s":
        parser.unexpected("expected a comparison such as <= or ==")
    return list(operations.parts_of("both", parser.finished(whole)))


def parse_term(text: str, scope: Scope) -> Term:
    parser = Parser(Text(text), scope, Allowance())
    term = parser.finished(parser.group())
    with parser.blaming(parser.text.tokens[0]):
        return value(term)


class Parser(Cursor):
    """`local` holds the parameters of a `let` function, and the variables of open generators."""

    def __init__(
        self,
        text: Text,
        scope: Scope,
        allowance: Allowance,
        local: Mapping[str, Term] | None = None,
    ) -> None:
        super().__init__(text)
        self.scope, self.allowance, self.local = scope, allowance, dict(local or {})
        self._rows: dict[str, Term] = {}  # inside sum(X, ...), what the i of X[i] is
        self._bars = ""  # the bar that would close the innermost bracket

    def finished(self, term: Term) -> Term:
        if self.next.kind != "end":
            self.unexpected("expected an operator or the end")
        with self.blaming(self.text.tokens[0]):
            return self.allowance.whole(term)

    def _deeper(self) -> None:
        with self.blaming(self.next):
            self.allowance.deeper()

    @contextmanager
    def _bracket(self, closer: str) -> Iterator[None]:
        outer, self._bars = self._bars, closer
        yield
        self._bars = outer
        self.expect(closer)

    def _sees_operand(self) -> bool:
        token = self.next
        if token.kind == "name":
            return token.text not in KEYWORDS
        return token.text in ("(", "√", "⟨", "|", "‖") and token.text != self._bars

    # Statements and conditionals.

    def group(self) -> Term:
        """All of the text, or all that is in a pair of round brackets."""
        place = self.text.first_for.get(self.at)
        if place is not None and self.text.tokens[place + 1].text == "all":
            return for_all(self, place)
        return self.expression()

    def expression(self) -> Term:
        then = self.logic()
        if not (token := self.take("if")):
            return then
        test = self.condition()
        if not self.take("else"):
            self.fail("this 'if' has no 'else'; an implication's premise is an assumption", token)
        depth = self.allowance.depth
        self._deeper()
        otherwise = self.expression()
        self.allowance.depth = depth
        with self.blaming(token):
            return operations.chosen(test, then, otherwise)

    def condition(self) -> Statement:
        return self._statement(self.logic())

    def _statement(self, term: Term) -> Statement:
        if term.kind != "s":
            self.unexpected("expected a comparison such as <= or ==")
        return term

    def logic(self) -> Term:
        options: list[list[Term]] = [[]]
        while True:
            depth, negations = self.allowance.depth, 0
            while self._takes_not():
                negations += 1
                self._deeper()
            part = self.comparison()
            self.allowance.depth = depth
            for _ in range(negations):
                part = make("not", self._statement(part))
            if options == [[]] and self.next.text not in ("and", "or"):
                return part
            options[-1].append(self._statement(part))
            if self.take("or"):
                options.append([])
            elif not self.take("and"):
                return connected("either", (connected("both", parts) for parts in options))

    def _takes_not(self) -> bool:
        if not self.sees("not"):
            return False
        token = self.advance()
        if self.next.text in ("-", "+"):
            cause = "is 'not' a negation or a variable? Write not (-x > 0), or (not) - x > 0"
            self.fail(cause, token)
        if self._sees_operand() or self.next.kind == "number" or self.next.text in ("[", "not"):
            return True
        self.at -= 1
        return False

    def comparison(self) -> Term:
        left, links = self.sum(), []
        while sign := self.take(*COMPARISONS):
            right = self.sum()
            with self.blaming(sign):
                links.append(operations.comparison(left, sign.text, right))
            left = right
        return connected("both", links) if links else left

    def _of_entries(self, name: str) -> Statement:
        """The inside of NumPy's all(x > 0)."""
        left, links = self.sum(), []
        while sign := self.take(*COMPARISONS):
            links.append((left, sign.text, left := self.sum()))
        if not links or not self.sees(")"):
            self.fail(f"{name} takes one comparison of arrays, or {name}(... for j in range(n))")
        entries = operations.of_each_entry(links)
        return statement(entries) if entries.kind == "s" else over_range(name, entries)

    # Arithmetic.

    def sum(self) -> Term:
        parts = [shaped := self._product()]
        while sign := self.take("+", "-"):
            part = self._product()
            with self.blaming(sign):
                shaped = fitted("add", shaped, part)
            parts.append(part if sign.text == "+" else -part)
        return total(parts)

    def _product(self) -> Term:
        depth, start, before = self.allowance.depth, self.next, ""
        parts = [shaped := self._signed()]
        while True:
            token = self.next
            if self.take("*", "×", "·", "/", "//", "%", "@"):
                sign = token.text
            elif self.peek(-1).kind == "number" and self._sees_operand():
                sign = self._implied_product(start, before)
            else:
                self.allowance.depth = depth
                return product(parts)
            operand, right = self.next, self._signed()
            with self.blaming(token):
                parts = self._multiplied(parts, shaped, sign, right)
                shaped = parts[0] if len(parts) == 1 else fitted("multiply", shaped, right)
            start, before = (start if sign in ("/", "//", "%") else operand), sign

    def _multiplied(self, parts: list[Term], shaped: Term, sign: str, right: Term) -> list[Term]:
        both_shaped = value(shaped).shape and value(right).shape
        if both_shaped and sign == "×":
            self.fail("write @ for a matrix product, or * to multiply entries", self.peek(-1))
        if sign == "@" or (sign == "·" and both_shaped):
            if sign == "·" and parts[-1].shape and parts[-1].op == "pow" and parts[1:]:
                self.fail("write c/(x·y) or (c/x)·y", self.peek(-1))
            self._deeper()
            return [self.allowance.charged(matrix_product(product(parts), right))]
        fitted("multiply" if sign in "*×·" else "divide", shaped, right)
        if sign in ("//", "%"):
            self._deeper()
            quotient = make("floor", product(parts) / right)
            return [quotient if sign == "//" else product(parts) - right * quotient]
        if sign == "/" and len(parts) == 1 and shaped.op == right.op == "num" and right.number != 0:
            return [num(self.allowance.constants.value(shaped / right) or 0)]
        parts.append(right**-1 if sign == "/" else right)
        return parts

    def _implied_product(self, start: Token, before: str) -> str:
        """After a number, as in 2x."""
        number, token = self.peek(-1), self.next
        spaced = token.index > number.index + len(number.text)
        is_literal = re.match(r"_|[eE][0-9]*$" if spaced else "_", token.text)
        if is_literal or (number.text == "0" and re.match("[xob][0-9a-fA-F]", token.text)):
            self.fail("write a number in decimal digits, with no space or underscore in it")
        left, right = self.since(start), token.text if token.kind == "name" else "(...)"
        stem = left.removesuffix(number.text)
        function = self.peek(-3).text
        if self.peek(-2).text == "**" and token.text == "(" and is_function(function):
            self._refuse_power_of(function, number.text, self.peek(-3))
        if stem.strip("+-− ") or before in ("/", "//", "%"):
            readings = f"({left})*{right} or {stem}({number.text}*{right})"
            self.fail(f"this reads two ways; write {readings}")
        return "*"

    def _refuse_power_of(self, function: str, exponent: str, token: Token) -> NoReturn:
        inverse = ", or name the inverse, such as asin(x)" if exponent.startswith("-") else ""
        self.fail(f"write the power last, as in {function}(x)**{exponent}{inverse}", token)

    def _signed(self) -> Term:
        depth = self.allowance.depth
        self._deeper()
        if sign := self.take("-", "+"):
            term = self._signed()
            with self.blaming(sign):
                term = -value(term) if sign.text == "-" else value(term)
        else:
            term = self._suffixed()
        self.allowance.depth = depth
        return term

    def _suffixed(self) -> Term:
        first, constants = self.next, self.allowance.constants
        term = self._atom()
        while True:
            token = self.next
            with self.blaming(token):
                if token.kind == "raised":
                    self.advance()
                    if self.sees("(") and self.peek(-2) is first and is_function(first.text):
                        self._refuse_power_of(first.text, token.text, first)
                    size = constants.decimal(token.text.lstrip("-"))
                    term = operations.power(
                        term, -size if token.text[0] == "-" else size, constants
                    )
                elif self.take("["):
                    term = self._subscripted(term, first)
                elif self.take(".shape"):
                    term = self._extent(term)
                elif self.take(".T") or (term.shape and self._takes_raised_t()):
                    term = self._transposed(term, token)
                elif self.take("**"):
                    return operations.power(value(term), self._signed(), constants)
                else:
                    return term
            self._deeper()

    def _takes_raised_t(self) -> bool:
        found = self.sees("**", "T")
        self.at += 2 * found
        return found

    def _transposed(self, term: Term, at: Token) -> Term:
        if not term.shape:
            self.fail(f"shape mismatch: cannot transpose {described(term)}", at)
        turned = make("transpose", term) if term.kind == "m" else term
        if self._sees_operand():
            return matrix_product(turned, self._signed())
        if term.kind == "v" and self.next.text not in ("@", "·"):
            advice = "write x @ y or outer(x, y), and a power T as x**(T)"
            self.fail(f"a transposed vector must stand left of a product; {advice}", at)
        return turned

    # Subscripts.

    def _subscripted(self, array: Term, first: Token) -> Term:
        row = self._rows.get(first.text) if self.peek(-2) is first else None
        with self._bracket("]"):
            operations.subscriptable(array)
            if self.sees(":", ","):
                self.at += 2
                if array.kind != "m":
                    self.fail("a vector takes one subscript", self.peek(-1))
                return self._item(make("transpose", array), None)
            term = self._item(array, row)
            if self.take(","):
                if array.kind != "m":
                    self.fail("a vector takes one subscript", self.peek(-1))
                term = self._item(term, None)
            return term

    def _item(self, array: Term, row: Term | None) -> Term:
        token = self.next
        if self.sees(":") and self.peek(1).text == "]":
            self.advance()
            return array
        if self.sees("-", "1") and self.peek(2).text in (",", "]"):
            self.at += 2
            return make("last", array)
        if self.sees("i") and self.peek(1).text in (",", "]") and (row or is_sequence(array)):
            named = self._looked_up("i")
            is_integer = named is not None and named.op in (INDEX, INTEGER, SIZE)
            if row and is_integer:
                self.fail("inside sum(X, ...), X[i] is the row, but i is an integer too; rename it")
            if row:
                self.advance()
                return make("item", array, row)
            if named is None:
                self.fail("X[i] has a meaning only inside sum(X, ...), or for an index i")
        if self.sees(":"):
            self.unexpected("expected a subscript")
        subscript = self.expression()
        self.allowance.note_subscript(subscript, array.shape[0])
        with self.blaming(token):
            return operations.item(array, subscript)

    def _extent(self, array: Term) -> Term:
        for axis in range(len(array.shape)):
            if self.sees("[", str(axis), "]"):
                self.at += 3
                return make("len", make("transpose", array) if axis else array)
        self.fail("write x.shape[0] for a vector or a matrix, or X.shape[1] for a matrix")

    # Atoms.

    def _atom(self) -> Term:
        token = self.advance()
        with self.blaming(token):
            if token.kind == "number":
                return self.allowance.constants.decimal(token.text)
            if token.kind == "name" and not self.take("("):
                return self._named(token)
            if token.kind == "name":
                with self._bracket(")"):
                    return self.allowance.charged(self._call(token))
            if token.text == "(":
                with self._bracket(")"):
                    return self.group()
            if token.text == "[":
                with self._bracket("]"):
                    return self.allowance.charged(self._list())
            if token.text == "⟨":
                with self._bracket("⟩"):
                    left = self.sum()
                    self.expect(",")
                    return operations.inner_product(left, self.sum())
            if token.text in ("|", "‖"):
                return self._between_bars(token)
            if token.text == "√":
                return self._root()
        found = repr(token.text) if token.text else "the end"
        self.fail(f"expected a number, a name or a bracket, but found {found}", token)

    def _root(self) -> Term:
        self._deeper()
        first, inside = self.next, self._atom()
        while self.take("["):
            inside = self._subscripted(inside, first)
        if self.sees("**") or self.next.kind == "raised":
            self.fail("is the power under the root? Write sqrt(x**2) or sqrt(x)**2")
        if self.sees(".T") and inside.kind == "v":
            self.fail("is the product under the root? Write sqrt(x @ y) or sqrt(x) @ y")
        if inside.shape and self.next.text in ("·", "@"):
            self.fail("is the product under the root? Write sqrt(x @ y) or sqrt(x) @ y")
        return call("sqrt", [inside])

    def _between_bars(self, token: Token) -> Term:
        with self._bracket(token.text):
            inside = value(self.sum())
        mark = self.next
        if token.text == "‖" and (mark.kind == "infinity" or mark.text.startswith("_")):
            self.advance()
            order = mark.text.lstrip("_")
            if re.fullmatch("[1-9][0-9]{0,3}", order) and (inside.kind != "m" or order == "2"):
                return norm(inside, fmpq(int(order)))
            if order not in _NORM_SUBSCRIPTS and inside.kind != "m":
                self.fail("a norm's subscript is a whole number, ∞, F or op", mark)
            if inside.kind == "m" and order not in ("F", "op"):
                advice = "write ‖W‖_F, ‖W‖₂, or NumPy's norm(W, 1) or norm(W, inf)"
                self.fail(f"papers differ on this norm of a matrix; {advice}", mark)
            return norm(inside, _NORM_SUBSCRIPTS[order])
        if inside.kind == "m" and token.text == "|":
            self.fail("bars around a matrix can mean a determinant; write norm(W)", token)
        return call("norm" if inside.shape else "abs", [inside])

    def _looked_up(self, name: str) -> Term | None:
        return self.local.get(name) or self.scope.term_of(name)

    def _named(self, token: Token) -> Term:
        if term := self._looked_up(token.text):
            return term
        if token.text in self.scope.functions:
            self.fail(f"{token.text} is a function; write {token.text}(...)", token)
        stem, _, mark = token.text.rpartition("_")
        array, index = self._looked_up(stem), self._looked_up(mark)
        is_indexed = index is not None and index.op in (INDEX, INTEGER, SIZE)
        if array and array.shape and (is_indexed or array.shape[-1] is not SHARED):
            if is_indexed or len(mark) == 1 or mark.isdecimal():
                advice = f"write {stem}[{mark}], counted from 0, or choose another name"
                self.fail(f"is {token.text} an entry of {stem}, or a new variable? {advice}", token)
        return variable(token.text)

    def _list(self) -> Term:
        if self.at in self.text.first_for:
            return operations.comprehension(generator(self))
        return operations.listed(self._separated(self.expression, "]"))

    def _separated(self, item: Callable[[], Term], closer: str) -> list[Term]:
        items = [item()]
        while not self._sees_keyword_argument() and self.take(",") and not self.sees(closer):
            if len(items) == MAX_ARGUMENTS:
                self.fail(f"a list or a call may have at most {MAX_ARGUMENTS} items")
            items.append(item())
        return items

    def _sees_keyword_argument(self) -> bool:
        return self.sees(",") and self.peek(1).kind == "name" and self.peek(2).text == "="

    # Calls.

    def _call(self, token: Token) -> Term:
        if definition := self.scope.functions.get(token.text):
            return self._written_out(token, definition)
        if self._looked_up(token.text) and not is_function(token.text):
            advice = f"for a product, write {token.text}*(...), and for an entry {token.text}[...]"
            self.fail(f"{token.text} is no function; {advice}", token)
        name = function_named(token.text, list(self.scope.functions))
        if (name in OVER_RANGES or name in QUANTIFIERS) and (source := self._generator()):
            return over_range(name, source)
        if self.at in self.text.first_for:
            return call(name, [operations.comprehension(generator(self))])
        if name in QUANTIFIERS:
            return self._of_entries(name)
        if name == "sum" and self.peek(1).text == "," and self.peek(3).text != "=":
            if (rows := self._looked_up(self.next.text)) and is_sequence(rows):
                return self._sum_over_rows(rows)
        if name == "norm":
            return self._norm()
        is_list = self.sees("[")
        args = [] if self.sees(")") else self._separated(self.expression, ")")
        if self.sees(",", "axis", "=") or self.sees(",", "dim", "="):
            self.at += 3
            return along(name, args, self.sum())
        if self.sees(",", "eps", "=") and name in ("layernorm", "rmsnorm"):
            self.at += 3
            args.append(self.expression())
        if self._sees_keyword_argument():
            self.fail(f"{name} takes no argument named {self.peek(1).text}", self.peek(1))
        if (name in OVER_RANGES or name == "mean") and is_list and len(args) == 1:
            if args[0].kind == "m" and args[0].op in ("list", "vector"):
                advice = f"Write {name}([...], axis=0), or {name}(([...]))"
                self.fail(f"is {name} over the rows or over all entries? {advice}", token)
        return call(name, args)

    def _generator(self) -> Term | None:
        """The argument, if it is a generator, bare or in square brackets."""
        if self.at in self.text.first_for:
            return generator(self)
        if self.sees("[") and self.at + 1 in self.text.first_for:
            if self.text.tokens[self.text.closer.get(self.at, -2) + 1].text == ")":
                self.advance()
                with self._bracket("]"):
                    return generator(self)
        return None

    def _sum_over_rows(self, rows: Term) -> Term:
        name, outer = self.advance().text, self._rows
        self.advance()
        length = make("len", rows)
        j = operations.runner(num(0), length)
        self._rows = {**outer, name: j}
        body = value(self.expression())
        self._rows = outer
        return make("sum-of", bind("each", j, num(0), length, body))

    def _norm(self) -> Term:
        array = self.expression()
        if self.sees(",", "axis", "="):
            self.at += 3
            return along("norm", [array], self.sum())
        if not self.take(","):
            return call("norm", [array])
        if self.sees("ord", "=") or self.sees("p", "="):
            self.at += 2
        if self.next.kind == "quoted" or self.sees("inf", ")"):
            return norm(array, self.advance().text.strip("'\""))
        order = self.allowance.constants.value(self.sum())
        return norm(array, "unknown" if order is None else order)

    def _written_out(self, token: Token, definition: Definition) -> Term:
        args = [] if self.sees(")") else self._separated(self.expression, ")")
        if len(args) != len(definition.parameters):
            usage = f"{token.text}({', '.join(definition.parameters)})"
            self.fail(f"{token.text} is defined as {usage}, but is given {len(args)}", token)
        local = dict(zip(definition.parameters, args, strict=True))
        try:
            body = Text(definition.translate(args)) if definition.translate else definition.body
            self.allowance.read_again(len(body.tokens))
            inner = Parser(body, definition.scope, self.allowance, local)
            term = inner.group()
            if inner.next.kind != "end":
                inner.unexpected("expected an operator or the end")
        except ClaimError as error:
            self.fail(error.within(token.text), token)
        return term
