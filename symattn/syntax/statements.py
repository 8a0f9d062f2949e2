"""Building a claim from its parts, each given as text, as LaTeX or as a SymPy relation."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from symattn.errors import InputError
from symattn.kernel.claims import Claim, Statement
from symattn.kernel.errors import TermError, Unable
from symattn.syntax.limits import Allowance
from symattn.syntax.parser import parse_statements
from symattn.syntax.scopes import Scope, with_size
from symattn.syntax.shapes import UndeclaredSize
from symattn.syntax.tokens import ClaimError, is_latex, refuse_escapes

if TYPE_CHECKING:
    from symattn.syntax.tex.formulas import Translator

MAX_ASSUMPTIONS = 200


def statements_of(
    source: Any,
    scope: Scope,
    place: str,
    pictured: bool = True,
    translate: Callable[[str, Scope], str] | None = None,
    allowance: Allowance | None = None,
) -> list[Statement]:
    """The statements in one string or SymPy relation. An error names `place`."""
    try:
        if not isinstance(source, str):
            from symattn.syntax.from_sympy import sympy_statements

            return sympy_statements(source, scope)
        refuse_escapes(source)
        if is_latex(source):
            from symattn.syntax.tex.formulas import plain_text

            source = (translate or plain_text)(source, scope)
        return parse_statements(source, scope, allowance)
    except UndeclaredSize:
        raise
    except ClaimError as error:
        picture = f"\n{error.picture}" if pictured else ""
        raise InputError(f"{place}, {error}{picture}") from None
    except (TermError, Unable, InputError) as error:
        raise InputError(f"{place}: {error}") from None
    except RecursionError:
        raise InputError(f"{place}: it is nested too deeply") from None


def as_list(assume: Any) -> list[Any]:
    """One assumption, or several, as a list."""
    several = isinstance(assume, Iterable) and not isinstance(assume, str)
    return list(assume) if several else [] if assume is None else [assume]


def _translator(sources: list[Any], goals: list[Any]) -> "Translator | None":
    texts = [[part for part in parts if isinstance(part, str)] for parts in (sources, goals)]
    if not any(map(is_latex, texts[0] + texts[1])):
        return None
    from symattn.syntax.tex.formulas import Translator

    return Translator(*texts)


def make_claim(show: Any, assume: Any, scope: Scope, place: str = "") -> Claim:
    """The claim. With a `place`, such as a file, an error is one line that starts with it."""
    prefix, sources, goals = f"{place}, " if place else "", as_list(assume), as_list(show)
    if max(len(sources), len(goals)) > MAX_ASSUMPTIONS:
        raise InputError(f"{prefix}a claim may have at most {MAX_ASSUMPTIONS} assumptions or parts")
    word = f"{prefix}show" if place else "claim"
    places = [f"{prefix}assumption {n + 1}" for n in range(len(sources))]
    places += [f"{word} {n + 1}" for n in range(len(goals))] if goals[1:] else [word] * len(goals)
    latex = _translator(sources, goals)
    ways = [latex.assumption if latex else None] * len(sources)
    ways += [latex.goal if latex else None] * len(goals)
    while True:
        allowance = Allowance()
        try:
            read = [
                statements_of(source, scope, where, not place, way, allowance)
                for source, where, way in zip(sources + goals, places, ways, strict=True)
            ]
            break
        except UndeclaredSize as needed:
            scope = with_size(scope, needed.name)
    assumed, shown = read[: len(sources)], read[len(sources) :]
    assumed += [statements_of(text, scope, word) for text in (latex.premises if latex else ())]
    try:
        return Claim(*(tuple(s for part in parts for s in part) for parts in (assumed, shown)))
    except (TermError, Unable) as error:
        raise InputError(f"{prefix}{error}") from None
    except RecursionError:
        raise InputError(f"{prefix}the claim is nested too deeply") from None
