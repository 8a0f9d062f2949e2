"""A recursive-descent parser for claims, with Python's precedence. No text is ever evaluated."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING

from flint import fmpq

from symattn.kernel.claims import Statement
from symattn.kernel.errors import TermError
from symattn.kernel.operators import COMPARISONS
from symattn.kernel.terms import (
    Term,
    make,
    num,
    product,
    total,
    variable,
)
from symattn.syntax import lookalikes, operations
from symattn.syntax.calls import called
from symattn.syntax.cursor import ADVICE, Cursor, Text, is_word
from symattn.syntax.functions import (
    MAX_ARGUMENTS,
    call,
    is_function,
    norm,
)
from symattn.syntax.generators import for_all, generator
from symattn.syntax.limits import Allowance, TooCostly, unfold, within_limits
from symattn.syntax.operations import connected, fitted, matrix_product, value
from symattn.syntax.printing import divisor
from symattn.syntax.shapes import described
from symattn.syntax.subscripts import extent, subscripted
from symattn.syntax.tokens import Token

if TYPE_CHECKING:
    from symattn.syntax.scopes import Scope

_NORM_SUBSCRIPTS = {"∞": "inf", "inf": "inf", "infty": "inf", "F": "fro", "op": "op"}


def parse_statements(
    text: str, scope: Scope, allowance: Allowance | None = None
) -> list[Statement]:
    """The statements that the text joins by `and`, with one for each link of a chain."""
    parser = Parser(Text(text), scope, allowance or Allowance())
    return list(operations.parts_of("both", parser.whole(parser.statement_from)))


def parse_term(text: str, scope: Scope) -> Term:
    return Parser(Text(text), scope, Allowance()).whole(value)


class Parser(Cursor):
    """Reads one text. A call of a `let` function is read by a parser of its own."""

    def __init__(self, text: Text, scope: Scope, allowance: Allowance) -> None:
        super().__init__(text)
        self.scope, self.allowance = scope, allowance
        self.local: dict[str, Term] = {}  # parameters, and the variables of open generators
        self.rows: dict[str, Term] = {}  # inside sum(X, ...), what the i of X[i] is
        self.subscripts: list[tuple[Term, Term]] = []  # each so far, with the size it runs over
        self._bars = ""  # the bar that would close the innermost bracket
        self._open_end: Token | None = None  # where the exponent or root that just ended began

    def whole(self, checked: Callable[[Term], Term] = within_limits) -> Term:
        first = self.next
        self.allowance.start(self.text.tokens)
        try:
            with self.allowance.counting(), self.blaming(first):
                term = checked(self.group())
                self.expect_end()
                unfold(term, bool(self.scope.lets))
        except TooCostly as error:
            self.fail(str(error), first)
        return term

    def _deeper(self) -> None:
        with self.blaming(self.next):
            self.allowance.deeper()

    @contextmanager
    def bracket(self, closer: str) -> Iterator[None]:
        outer, self._bars = self._bars, closer
        yield
        self._bars = outer
        self.expect(closer)

    def _sees_operand(self) -> bool:
        token = self.next
        opens = token.text in ("(", "√", "⟨", "|", "‖") and token.text != self._bars
        return opens or is_word(token)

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
        return self.statement_from(self.logic())

    def statement_from(self, term: Term) -> Statement:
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
                part = make("not", self.statement_from(part))
            if options == [[]] and self.next.text not in ("and", "or"):
                return part
            options[-1].append(self.statement_from(part))
            if self.take("or"):
                options.append([])
            elif not self.take("and"):
                return connected("either", (connected("both", parts) for parts in options))

    def _takes_not(self) -> bool:
        """Claims of format 1 may have a variable named `not`, and keep their meaning."""
        if not self.sees("not"):
            return False
        is_after_logic = self.at > 0 and self.peek(-1).text in ("or", "if", "not")
        token = self.advance()
        if self.next.text in ("-", "+") and is_after_logic:
            cause = "is 'not' a negation or a variable? Write not (-x > 0), or (not) - x > 0"
            self.fail(cause, token)
        if self._sees_operand() or self.next.kind == "number" or self.sees("not"):
            return True
        if self.sees("[") and not self.looked_up("not"):
            return True
        self.at -= 1
        return False

    def comparison(self) -> Term:
        left, links = self.sum(), []
        while sign := self.take(*COMPARISONS):
            right = self.sum()
            with self.blaming(sign):
                lookalikes.refuse_spread([left], right, self.looked_up)
                links.append(operations.comparison(left, sign.text, right))
            left = right
        return connected("both", links) if links else left

    # Arithmetic.

    def sum(self) -> Term:
        parts = [shaped := self._product()]
        while sign := self.take("+", "-"):
            part = self._product()
            with self.blaming(sign):
                before = parts if part.shape and not shaped.shape else [shaped]
                lookalikes.refuse_spread(before, part, self.looked_up)
                shaped = fitted("add", shaped, part)
            parts.append(part if sign.text == "+" else -part)
        return total(parts)

    def _product(self) -> Term:
        depth, start, before = self.allowance.depth, self.next, ""
        operand, parts = start, [shaped := self._signed()]
        while True:
            token = self.next
            if self.take("*", "×", "·", "/", "//", "%", "@"):
                sign = token.text
            elif self._sees_implied_product():
                sign = self._implied_product(start, before, operand)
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
            raise TermError("write @ for a matrix product, or * to multiply entries")
        if sign == "@" or (sign == "·" and both_shaped):
            if sign == "·" and parts[-1].shape and divisor(parts[-1]):
                raise TermError("this reads two ways; write c/(x·y) or (c/x)·y")
            self._deeper()
            return [within_limits(matrix_product(product(parts), right))]
        fitted("multiply" if sign in "*×·" else "divide", shaped, right)
        if sign in ("//", "%"):
            self._deeper()
            quotient = make("floor", product(parts) / right)
            return [quotient if sign == "//" else product(parts) - right * quotient]
        if sign == "/" and len(parts) == 1 and shaped.op == right.op == "num" and right.number != 0:
            return [num(self.allowance.constants.value(shaped / right) or 0)]
        parts.append(right**-1 if sign == "/" else right)
        return parts

    def _sees_implied_product(self) -> bool:
        """As in 2x, L‖x‖ and |x||y|."""
        last, token = self.peek(-1), self.next
        if last.kind == "number" or not self._sees_operand():
            return self._sees_operand()
        is_call = last.kind == "name" and (is_function(last.text) or last.text == "not")
        return (token.text in ("‖", "⟨") and not is_call) or last.text == token.text == "|"

    def _implied_product(self, start: Token, before: str, operand: Token) -> str:
        last, token = self.peek(-1), self.next
        is_spaced = token.index > last.index + len(last.text)
        if re.match(r"_|[eE][0-9]*$" if is_spaced else "_", token.text) or (
            last.text == "0" and re.match("[xob][0-9a-fA-F]", token.text)
        ):
            self.fail("write a number in decimal digits, with no space or underscore in it")
        is_known = self.looked_up(token.text) or self.peek(1).text == "("
        if is_spaced and re.fullmatch("[a-z]{2,}", token.text) and not is_known:
            self.fail(ADVICE.get(token.text, f"is this a product? Write {last.text}*{token.text}"))
        if token.text in ("|", "‖") and self.peek(1).text in ("+", "-"):
            self.fail("does this bar open or close? Write * before it, or use abs and norm")
        if self._open_end or before in ("/", "//", "%"):
            left, right = self.since(start), token.text if token.kind == "name" else "..."
            tail = self.since(self._open_end or operand)
            readings = f"({left})*{right} or {left.removesuffix(tail)}({tail}*{right})"
            self.fail(f"this reads two ways; write {readings}")
        return "*"

    def _refuse_power_of_function(self, name: Token, exponent: str) -> None:
        """After the exponent of tanh^2(x)."""
        if self._sees_operand() and is_function(name.text) and not self.looked_up(name.text):
            inverse = ", or name the inverse, such as asin(x)" if exponent == "-1" else ""
            self.fail(f"write the power last, as in {name.text}(x)**{exponent}{inverse}", name)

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
        inside_root, term = self.peek(1), self._atom()
        self._open_end = inside_root if first.text == "√" else None
        while True:
            token = self.next
            with self.blaming(token):
                is_bare = self.peek(-1) is first
                if token.kind == "raised":
                    self.advance()
                    if is_bare:
                        self._refuse_power_of_function(first, token.text)
                    size = constants.decimal(token.text.lstrip("-"))
                    term = self._power(term, -size if token.text[0] == "-" else size)
                elif self.take("["):
                    term = subscripted(self, term, first)
                    self._open_end = None
                elif self.take(".shape"):
                    term = extent(self, term)
                elif self.take(".T") or (term.shape and self._takes_raised_t()):
                    term = self._transposed(term, token)
                elif self.take("**"):
                    start, exponent = self.next, self._signed()
                    self._open_end = start
                    if is_bare:
                        self._refuse_power_of_function(first, self.since(start))
                    return self._power(term, exponent)
                else:
                    return term
            self._deeper()

    def _power(self, base: Term, exponent: Term) -> Term:
        lookalikes.refuse_exponent(value(base), value(exponent), self.looked_up)
        return within_limits(operations.power(base, exponent, self.allowance.constants))

    def _takes_raised_t(self) -> bool:
        return self.sees("**", "T") and bool(self.advance() and self.advance())

    def _transposed(self, term: Term, at: Token) -> Term:
        if not term.shape:
            self.fail(f"shape mismatch: cannot transpose {described(term)}", at)
        turned = make("transpose", term) if term.kind == "m" else term
        if self._sees_operand():
            factors = [self._signed()]
            while factors[-1].kind == "m" and self._sees_operand():  # as in xᵀ A y
                self._deeper()
                factors.append(self._signed())
            return reduce(matrix_product, factors, turned)
        if term.kind == "v" and self.next.text not in ("@", "·"):
            advice = "write x @ y or outer(x, y), and a power T as x**(T)"
            self.fail(f"a transposed vector must stand left of a product; {advice}", at)
        return turned

    # Atoms.

    def _atom(self) -> Term:
        token = self.advance()
        with self.blaming(token):
            if token.kind == "number":
                return self.allowance.constants.decimal(token.text)
            if token.kind == "name" and not self.take("("):
                return self._named(token)
            if token.kind == "name":
                with self.bracket(")"):
                    return within_limits(called(self, token))
            if token.text == "(":
                with self.bracket(")"):
                    return self.group()
            if token.text == "[":
                with self.bracket("]"):
                    return within_limits(self._list())
            if token.text == "⟨":
                with self.bracket("⟩"):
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
            inside = subscripted(self, inside, first)
        if self.sees("**") or self.next.kind == "raised":
            self.fail("is the power under the root? Write sqrt(x**2) or sqrt(x)**2")
        if inside.shape and self.next.text in (".T", "·", "@"):
            self.fail("is the product under the root? Write sqrt(x @ y) or sqrt(x) @ y")
        return call("sqrt", [inside])

    def _between_bars(self, token: Token) -> Term:
        with self.bracket(token.text):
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

    def looked_up(self, name: str) -> Term | None:
        return self.local.get(name) or self.scope.term_of(name)

    def _named(self, token: Token) -> Term:
        if term := self.looked_up(token.text):
            return term
        if token.text in self.scope.functions:
            self.fail(f"{token.text} is a function; write {token.text}(...)", token)
        lookalikes.refuse_name(token.text, self.looked_up)
        return variable(token.text)

    def _list(self) -> Term:
        if self.at in self.text.first_for:
            return operations.comprehension(generator(self))
        return operations.listed(self.separated(self.expression, "]"))

    def separated(self, item: Callable[[], Term], closer: str) -> list[Term]:
        items = [item()]
        while not self.sees_keyword_argument() and self.take(",") and not self.sees(closer):
            if len(items) == MAX_ARGUMENTS:
                self.fail(f"a list or a call may have at most {MAX_ARGUMENTS} items")
            items.append(item())
        return items

    def sees_keyword_argument(self) -> bool:
        return self.sees(",") and self.peek(1).kind == "name" and self.peek(2).text == "="
