"""SymPy relations as claims. SymPy's objects are read, and its opinions are not asked."""

import re
from collections.abc import Iterable
from typing import Any

import sympy
from flint import fmpq

from symattn.syntax.constants import MAX_DIGITS, Constants
from symattn.syntax.functions import call, function_named
from symattn.syntax.parser import Scope
from symattn.syntax.tokens import is_name, standard_name
from symattn.errors import InputError
from symattn.kernel.claims import Relation
from symattn.kernel.terms import RuleError, Term, make, num, product, total, variable

# The first that holds of a symbol says the most about its sign.
_SIGNS = {"zero": "==", "positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}
_NOT_ABOUT_ORDER = ("integer", "rational", "algebraic", "even", "odd", "prime", "composite")


def sympy_relations(source: Any, scope: Scope) -> list[Relation]:
    if isinstance(source, bool | sympy.logic.boolalg.BooleanAtom):
        raise RuleError(
            f"Python or SymPy has already turned it into {source}; pass it as text, or write "
            "sympy.Eq(a, b, evaluate=False), sympy.Le(a, b, evaluate=False) and so on"
        )
    if isinstance(source, sympy.And):
        return [relation for part in source.args for relation in sympy_relations(part, scope)]
    if not isinstance(source, sympy.core.relational.Relational):
        raise RuleError(f"expected text or a SymPy relation, not a {type(source).__name__}")
    return [Relation(_term(source.lhs, scope), source.rel_op, _term(source.rhs, scope))]


def symbols_in(sources: Iterable[Any]) -> dict[str, Any]:
    """The symbols of the SymPy relations among `sources`, by their names in a claim."""
    found: dict[str, Any] = {}
    for source in sources:
        for symbol in sorted(getattr(source, "free_symbols", ()), key=str):
            if found.setdefault(_name(symbol), symbol) != symbol:
                raise InputError(f"two different SymPy symbols are both named {_name(symbol)}")
    return found


def symbol_assumptions(symbols: dict[str, Any]) -> list[str]:
    """What the symbols' own assumptions say about their signs."""
    assumed = []
    for name, symbol in symbols.items():
        if symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
            raise InputError(f"the SymPy symbol {name} is not declared real, and claims are real")
        real = sympy.Dummy(**{**symbol.assumptions0, "real": True})
        signs = [sign for word, sign in _SIGNS.items() if getattr(real, f"is_{word}")]
        assumed += [f"{name} {sign} 0" for sign in (signs or ["!="] * (real.is_zero is False))[:1]]
    return assumed


def unmet_assumption(symbols: dict[str, Any], point: dict[str, Any]) -> str | None:
    """An assumption, such as being an integer, that claims cannot state and the point may break."""
    for name, symbol in symbols.items():
        fraction = re.fullmatch(r"(-?\d{1,4000})(?:/(\d{1,4000}))?", str(point.get(name)))
        value = fraction and sympy.Rational(int(fraction[1]), int(fraction[2] or 1))
        for word in _NOT_ABOUT_ORDER:
            wanted = symbol.assumptions0.get(word)
            implied = word in ("prime", "composite") and symbol.is_positive is False
            if wanted is not None and not implied and getattr(value, f"is_{word}", None) != wanted:
                return f"{name} is {'' if wanted else 'not '}{word}"
    return None


def _name(symbol: Any) -> str:
    name = re.sub(r"[\\{}]", "", standard_name(symbol.name))
    if not is_name(name):
        raise InputError(f"the SymPy symbol {symbol.name!r} needs a name of letters and digits")
    return name


def _term(expression: Any, scope: Scope) -> Term:
    if expression.is_Symbol and isinstance(expression, sympy.Symbol):
        return scope.get(_name(expression)) or variable(_name(expression))
    if expression.is_Float and abs(expression._mpf_[2]) > 3 * MAX_DIGITS:
        raise RuleError(f"a number has more than {MAX_DIGITS:,} digits")
    if expression.is_Rational or expression.is_Float:
        exact = sympy.Rational(expression)  # a Float means its exact binary value
        return num(fmpq(int(exact.p), int(exact.q)))
    if expression is sympy.E:
        return make("exp", num(1))
    kind = type(expression).__name__
    if not (expression.args and isinstance(expression, sympy.Expr)) or expression.is_Matrix:
        raise RuleError(f"SymPy's {kind} has no counterpart in claims")
    if not str(type(expression).__module__).startswith(("sympy.", "symattn.")):
        raise RuleError(f"{kind} is your own SymPy function; pass the claim as text")
    args = [_term(arg, scope) for arg in expression.args]
    if expression.is_Add or expression.is_Mul:
        return total(args) if expression.is_Add else product(args)
    if expression.is_Pow:
        return Constants().power(*args)
    return call(function_named(kind.lower()), list(args))
