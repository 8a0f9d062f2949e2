"""Building a claim from its parts, each given as text or as a SymPy relation."""

from collections.abc import Iterable
from typing import Any

from symattn.syntax.parser import Scope, parse_relations
from symattn.syntax.tokens import ClaimError
from symattn.errors import InputError
from symattn.kernel.claims import Claim, Relation
from symattn.kernel.terms import RuleError

MAX_ASSUMPTIONS = 200


def relations_of(source: Any, scope: Scope, place: str, pictured: bool = True) -> list[Relation]:
    """The relations in one string or SymPy relation. An error names `place`."""
    try:
        if isinstance(source, str):
            return parse_relations(source, scope)
        from symattn.syntax.from_sympy import sympy_relations

        return sympy_relations(source, scope)
    except ClaimError as error:
        raise InputError(f"{place}, {error}" + f"\n{error.picture}" * pictured) from None
    except RuleError as error:
        raise InputError(f"{place}: {error}") from None
    except RecursionError:
        raise InputError(f"{place}: it is nested too deeply") from None


def as_list(assume: Any) -> list[Any]:
    """One assumption, or several, as a list."""
    several = isinstance(assume, Iterable) and not isinstance(assume, str)
    return list(assume) if several else [] if assume is None else [assume]


def make_claim(show: Any, assume: Any, scope: Scope, place: str = "") -> Claim:
    """The claim. With a `place`, such as a file, an error is one line that starts with it."""
    prefix, sources = f"{place}, " if place else "", as_list(assume)
    if len(sources) > MAX_ASSUMPTIONS:
        raise InputError(f"{prefix}a claim may have at most {MAX_ASSUMPTIONS} assumptions")
    assumed = [
        relation
        for n, source in enumerate(sources, 1)
        for relation in relations_of(source, scope, f"{prefix}assumption {n}", not place)
    ]
    shown = relations_of(show, scope, f"{prefix}show" if place else "claim", not place)
    try:
        return Claim(tuple(assumed), tuple(shown))
    except RuleError as error:
        raise InputError(f"{prefix}{error}") from None
