"""SymPy relations as claims. SymPy's objects are read, and its opinions are not asked."""

import re
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import sympy
from flint import fmpq

from symattn.errors import InputError
from symattn.kernel.claims import Statement
from symattn.kernel.errors import TermError
from symattn.kernel.operators import PI, UNDEFINED
from symattn.kernel.terms import INTEGER, REAL, Term, make, num, product, total, variable
from symattn.syntax import operations
from symattn.syntax.constants import MAX_DIGITS, Constants
from symattn.syntax.functions import call, function_named, over_range
from symattn.syntax.operations import chosen, connected, fitted, for_each
from symattn.syntax.scopes import Scope
from symattn.syntax.tokens import is_name, standard_name

# The first that holds of a symbol says the most about its sign.
_SIGNS = {"zero": "==", "positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}
_NOT_ABOUT_ORDER = ("integer", "rational", "algebraic", "even", "odd", "prime", "composite")
_CONNECTIVES = {sympy.And: "both", sympy.Or: "either"}


def sympy_statements(source: Any, scope: Scope) -> list[Statement]:
    if isinstance(source, bool | sympy.logic.boolalg.BooleanAtom):
        raise TermError(
            f"Python or SymPy has already turned it into {source}; pass it as text, or write "
            "sympy.Eq(a, b, evaluate=False), sympy.Le(a, b, evaluate=False) and so on"
        )
    return list(operations.parts_of("both", _Reader(scope, {}).statement(source)))


def symbols_in(sources: Iterable[Any]) -> dict[str, Any]:
    """The symbols of the SymPy relations among `sources`, by their names in a claim."""
    found: dict[str, Any] = {}
    for source in sources:
        for symbol in sorted(getattr(source, "free_symbols", ()), key=str):
            if found.setdefault(_name(symbol), symbol) != symbol:
                raise InputError(f"two different SymPy symbols are both named {_name(symbol)}")
    return found


def integer_names(symbols: Mapping[str, Any]) -> list[str]:
    """The symbols to declare as integers, so that text beside them means the same ones."""
    return [name for name, symbol in symbols.items() if symbol.is_integer]


def symbol_assumptions(symbols: Mapping[str, Any]) -> list[Any]:
    """What the symbols' own assumptions say about their signs and parity."""
    assumed: list[Any] = []
    for name, symbol in symbols.items():
        if symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
            raise InputError(f"the SymPy symbol {name} is not declared real, and claims are real")
        real = sympy.Dummy(**{**symbol.assumptions0, "real": True})
        signs = [sign for word, sign in _SIGNS.items() if getattr(real, f"is_{word}")]
        if not signs and real.is_zero is False and not real.is_odd:
            signs = ["!="]
        assumed += [sympy.Rel(symbol, 0, sign, evaluate=False) for sign in signs[:1]]
        if (symbol.is_even or symbol.is_odd) and not symbol.is_zero:
            remainder = sympy.Mod(symbol, 2, evaluate=False)
            assumed.append(sympy.Eq(remainder, int(bool(symbol.is_odd)), evaluate=False))
    return assumed


def unmet_assumption(symbols: Mapping[str, Any], point: Mapping[str, Any]) -> str | None:
    """An assumption, such as being prime, that claims cannot state and the point may break."""
    for name, symbol in symbols.items():
        fraction = re.fullmatch(r"(-?\d{1,4000})(?:/(\d{1,4000}))?", str(point.get(name)))
        value = fraction and sympy.Rational(int(fraction[1]), int(fraction[2] or 1))
        for word in _NOT_ABOUT_ORDER:
            wanted = symbol.assumptions0.get(word)
            implied = word in ("prime", "composite") and symbol.is_positive is False
            if wanted is not None and not implied and getattr(value, f"is_{word}", None) != wanted:
                return f"{name} is {word}" if wanted else f"{name} is not {word}"
    return None


def _name(symbol: Any) -> str:
    if not isinstance(symbol, sympy.Symbol):
        raise InputError(
            f"SymPy's {type(symbol).__name__} has no counterpart; write arrays as text"
        )
    name = re.sub(r"[\\{}]", "", standard_name(symbol.name))
    if not is_name(name):
        raise InputError(f"the SymPy symbol {symbol.name!r} needs a name of letters and digits")
    return name


class _Reader:
    def __init__(self, scope: Scope, bound: Mapping[Any, Term]) -> None:
        self._scope, self._bound = scope, bound

    def statement(self, source: Any) -> Statement:
        if type(source) in _CONNECTIVES:
            return connected(_CONNECTIVES[type(source)], map(self.statement, source.args))
        if isinstance(source, sympy.Not):
            return make("not", self.statement(source.args[0]))
        if isinstance(source, sympy.Implies):
            premise, conclusion = map(self.statement, source.args)
            return connected("either", [make("not", premise), conclusion])
        if not isinstance(source, sympy.core.relational.Relational):
            raise TermError(f"expected text or a SymPy relation, not a {type(source).__name__}")
        return operations.comparison(self.term(source.lhs), source.rel_op, self.term(source.rhs))

    def term(self, expression: Any) -> Term:
        if isinstance(expression, sympy.Symbol):
            return self._bound.get(expression) or self._variable(expression)
        if expression.is_Float and abs(expression._mpf_[2]) > 3 * MAX_DIGITS:
            raise TermError(f"a number has more than {MAX_DIGITS:,} digits")
        if expression.is_Rational or expression.is_Float:
            exact = sympy.Rational(expression)  # a Float means its exact binary value
            return num(fmpq(int(exact.p), int(exact.q)))
        if expression is sympy.E or expression is sympy.pi:
            return PI if expression is sympy.pi else make("exp", num(1))
        kind = type(expression).__name__
        if not (expression.args and isinstance(expression, sympy.Expr)) or expression.is_Matrix:
            raise TermError(f"SymPy's {kind} has no counterpart in claims")
        if not str(type(expression).__module__).startswith(("sympy.", "symattn.")):
            raise TermError(f"{kind} is your own SymPy function; pass the claim as text")
        if isinstance(expression, sympy.Piecewise):
            return self._piecewise(expression.args)
        if isinstance(expression, sympy.Sum | sympy.Product):
            return self._over_range(expression, expression.limits)
        if isinstance(expression, sympy.Derivative):
            body = self.term(expression.expr)
            for t, order in expression.variable_count:
                body = call("diff", [body, self.term(t), self.term(order)])
            return body
        return _applied(kind, [self.term(arg) for arg in expression.args])

    def _variable(self, symbol: Any) -> Term:
        declared = self._scope.term_of(_name(symbol))
        if declared and symbol.is_integer and (declared.op == REAL or declared.shape):
            raise TermError(
                f"the SymPy symbol {_name(symbol)} is an integer, but is not declared so"
            )
        return declared or variable(_name(symbol), INTEGER if symbol.is_integer else REAL)

    def _piecewise(self, pieces: tuple[Any, ...]) -> Term:
        if not pieces:
            return UNDEFINED
        then, test = pieces[0]
        if test is sympy.true:
            return self.term(then)
        return chosen(self.statement(test), self.term(then), self._piecewise(pieces[1:]))

    def _over_range(self, expression: Any, limits: tuple[Any, ...]) -> Term:
        if not limits:
            return self.term(expression.function)
        symbol, first, last = limits[-1]
        # SymPy gives a range that runs backwards a value, where claims call it empty.
        if not (last - first + 1).is_nonnegative:
            raise TermError(
                f"SymPy's range from {first} to {last} may run backwards; "
                "make its symbols nonnegative integers, or pass the claim as text"
            )

        def body(j: Term) -> Term:
            inner = _Reader(self._scope, {**self._bound, symbol: j})
            return inner._over_range(expression, limits[:-1])

        name = "sum" if isinstance(expression, sympy.Sum) else "prod"
        return over_range(name, for_each(self.term(first), self.term(last + 1), body))


def _applied(kind: str, args: list[Term]) -> Term:
    if kind in ("Add", "Mul"):
        if kind == "Mul" and sum(bool(arg.shape) for arg in args) > 1:
            raise TermError("SymPy reorders products; pass a product of arrays as text")
        reduce(lambda a, b: fitted("add", a, b), args)
        return total(args) if kind == "Add" else product(args)
    if kind == "Pow":
        return operations.power(args[0], args[1], Constants())
    if kind == "Mod":
        return args[0] - args[1] * make("floor", args[0] / args[1])
    if kind == "erfc":
        return num(1) - make("erf", *args)
    return call(function_named(kind.lower()), args)
