"""Why a claim fails at a counterexample, in words and numbers that a reader can check by hand."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from flint import ctx

from symattn.certificates.documents import failing_part
from symattn.kernel.balls import PRECISIONS, sign_by_balls
from symattn.kernel.claims import Statement, compare, formula, meaning, outcomes
from symattn.kernel.errors import Unable
from symattn.kernel.evidence import constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.notation import add_up, at, top
from symattn.kernel.operators import ANY, COMPARISONS, ZERO, has_sign
from symattn.kernel.points import Point, Value, constant, holds, written_out
from symattn.kernel.terms import REAL, Term, ends, make, num, opened
from symattn.kernel.verdicts import Verdict
from symattn.prover.bulk import small_normal
from symattn.prover.numeric import value_of
from symattn.prover.shapes import all_parts
from symattn.prover.showing import in_brief, written
from symattn.syntax.printing import brief, divisor

_LONGEST_EXACT, _MOST_ENTRIES, _MOST_ALTERNATIVES = 36, 9, 3
_GREEK = re.compile("GREEK (?:SMALL LETTER |LUNATE )?([A-Z]+)(?: SYMBOL)?")
_NO_NEGATION = "'not' is read as a variable here; for a negation, write not (-x > 0)"
_MISTAKEN = {
    "e": "and not Euler's number: write exp(1) for that",
    **dict.fromkeys(("pi", "π"), "and not the constant: write pi() for that"),
    **dict.fromkeys(("inf", "infinity", "oo"), "and not infinity"),
    **dict.fromkeys(("N", "d"), "and not a size: declare one as in x[n], or write len(x)"),
    "I": "and not the identity: write eye(n) for that",
}


def mistaken_names(verdict: Verdict) -> list[str]:
    """Warnings about names that people take for a word, a constant, a size or one another."""
    names = [x.name for x in verdict.claim.variables]
    warnings = [_NO_NEGATION] if "not" in names else []
    if verdict.kind == "refuted":
        warnings += [*_no_constants(verdict), *_two_spellings(names)]
    return warnings


def _two_spellings(names: list[str]) -> Iterator[str]:
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(_loosely(name), name)) != name:
            yield f"{other} and {name} are two variables in this counterexample"


def _loosely(name: str) -> str:
    """One spelling for eps, epsilon and ε, and one for x0 and x_0."""
    spelt = ""
    for char in name.replace("_", ""):
        greek = _GREEK.fullmatch(unicodedata.name(char, ""))
        spelt += greek[1].lower().replace("lamda", "lambda") if greek else char
    return re.sub("^var(?=phi|theta|rho|eps)", "", spelt).replace("epsilon", "eps")


def _no_constants(verdict: Verdict) -> list[str]:
    advice = _MISTAKEN
    if any(x.shape for x in verdict.point):
        advice = advice | {"n": advice["N"]}
    return [
        f"{x.name} is a variable in this counterexample, {advice[x.name]}"
        for x in verdict.claim.variables
        if x.name in advice and (x.op == REAL or (x.name, x.kind) == ("I", "m"))
    ]


def why_it_fails(verdict: Verdict) -> str:
    statement, reason = verdict.claim.show[failing_part(verdict) or 0], "it does not hold there"
    with suppress(Unable):
        reason = _reason(statement, verdict.point)
    if len(verdict.claim.show) > 1:
        reason = f"in {brief(statement)}, {reason}"
    bases = [part.args[0] for part in all_parts(statement) if part.op == "power"]
    if any(base.op == REAL and base.name == "e" for base in bases):
        reason += "; for Euler's number, write exp(x)"
    return reason


def _reason(statement: Statement, point: Point) -> str:
    if not _is_defined(statement, point):
        return _undefined_part(statement, point)
    match statement.op, statement.args:
        case "compare", _:
            return _both_sides(statement, point)
        case "both", parts:
            part = next(part for part in parts if not holds(formula(part), point))
            return f"in {brief(part)}, {_reason(part, point)}"
        case "either", parts if len(parts) <= _MOST_ALTERNATIVES:
            return "; ".join(f"in {brief(part)}, {_reason(part, point)}" for part in parts)
        case "every", (source,):
            part = next(
                part for part in _generated(source, point) if not holds(formula(part), point)
            )
            return f"in {brief(part)}, {_reason(part, point)}"
        case "not", (inner,):
            return f"{brief(inner)} holds"
        case "psd", (A,):
            if not holds(formula(compare(A, "==", make("transpose", A))), point):
                return "the matrix is not symmetric"
            least = -written_out(top(meaning(-A)), point)
            return f"the matrix has the eigenvalue {_shown(least)}"
    return "no alternative holds"


def _generated(source: Term, point: Point) -> Iterator[Term]:
    """What a generator gives, in order, and any condition in it that is undefined."""
    if source.op == "each":
        low, high = (normal(written_out(meaning(end), point)).constant for end in ends(source))
        for j in range(int(low or 0), int(high or 0)):
            yield from _generated(opened(source, num(j)), point)
    elif source.op != "only":
        yield source
    elif holds(formula(source.args[0]), point):
        yield from _generated(source.args[1], point)
    elif not _is_defined(source.args[0], point):
        yield source.args[0]


def _is_defined(part: Term, point: Point) -> bool:
    if part.kind == "s":
        return any(holds(outcome, point) for outcome in outcomes(part))
    return constant(written_out(add_up(meaning(part)), point)) is not None


def _reached(part: Term, point: Point) -> Iterator[Term]:
    """The arguments in the order in which they are worked out."""
    if part.op == "where":
        yield part.args[0]
        yield part.args[1 if holds(formula(part.args[0]), point) else 2]
    elif part.op == "vector":
        yield from (opened(part, num(j)) for j in range(_length(part.args[0], point)))
    elif part.op == "diff":
        yield opened(part, part.args[0])
    elif part.op not in ("root", "entry"):
        for arg in part.args:
            yield from _generated(arg, point)


def _undefined_part(part: Term, point: Point) -> str:
    if inner := next((p for p in _reached(part, point) if not _is_defined(p, point)), None):
        return _undefined_part(inner, point)
    name = f"dividing by {brief(part.args[0])}" if divisor(part) else brief(part)
    if part.op == "diff":
        return f"{name} is undefined, as there is no derivative there"
    if part.op in ("item", "basis"):
        subscript = _shown(_value(part.args[1], point))
        return f"{name} is undefined, as the subscript {subscript} is out of range"
    if part.args[0].kind == "g":
        return f"{name} is undefined, as it runs over nothing"
    causes = [f"{brief(x)} is {_shown(_value(x, point))}" for x in part.args if x.free]
    return f"{name} is undefined, as {' and '.join(causes)}" if causes else f"{name} is undefined"


def _length(size: Term, point: Point) -> int:
    return int(normal(written_out(size, point)).constant or 0)


def _value(term: Term, point: Point) -> Value:
    """All entries are written out at once, so that they share their sums."""

    def listed(value: Term) -> Term:
        if not value.shape:
            return value
        places = map(num, range(_length(value.shape[0], point)))
        return make("list", *(listed(at(value, j)) for j in places))

    def unpacked(value: Term) -> Value:
        return tuple(map(unpacked, value.args)) if value.shape else value

    return unpacked(written_out(listed(meaning(term)), point))


def _pairs(left: Value, right: Value) -> Iterator[tuple[tuple[int, ...], Term, Term]]:
    """The entries that a comparison compares, with their subscripts."""
    if isinstance(left, Term) and isinstance(right, Term):
        yield (), left, right
        return
    for j in range(max(len(side) for side in (left, right) if isinstance(side, tuple))):
        parts = (side if isinstance(side, Term) else side[j] for side in (left, right))
        yield from (((j, *place), a, b) for place, a, b in _pairs(*parts))


def _both_sides(comparison: Statement, point: Point) -> str:
    left, right = (_value(side, point) for side in comparison.args)
    pairs, signs, where = list(_pairs(left, right)), COMPARISONS[comparison.name], ""
    if comparison.name == "!=" and len(pairs) > _MOST_ENTRIES:
        return "the two sides are equal"
    if len(pairs) > _MOST_ENTRIES or (pairs[0][0] and comparison.name not in ("==", "!=")):
        place, left, right = next(p for p in pairs if not holds(has_sign(p[1] - p[2], signs), {}))
        where = f"in the entry {list(place)}, "
    reason = f"{where}the left side is {_shown(left)} and the right side is {_shown(right)}"
    differing = [(a, b) for _, a, b in _pairs(left, right) if not _equal(a, b)]
    if differing and all(_decimal(a, 7) == _decimal(b, 7) for a, b in differing):
        gaps = tuple(a - b for _, a, b in _pairs(left, right))
        reason += f"; their difference is {_shown(gaps if gaps[1:] else gaps[0])}"
    return reason


def _equal(left: Term, right: Term) -> bool:
    gap = constant(left - right) or left - right
    if sign_by_balls(gap, PRECISIONS[:3]) != ANY:
        return False
    with suppress(Unable):
        small_normal(gap)
        return constant_signs(gap) == ZERO
    return True  # as far as any digits that could be shown go


def _decimal(value: Term, digits: int) -> str:
    for bits in (128, 512, 16384):
        with ctx.workprec(bits):
            ball = value_of(constant(value) or value, {})
        if ball is not None and ball.rel_accuracy_bits() > 4 * digits:
            return str(ball.str(digits, radius=False))
    # A root is known only as well as its interval.
    known = 0 if ball is None else ball.rel_accuracy_bits() // 4
    return str(ball.str(known, radius=False)) if ball is not None and known > 0 else ""


def _shown(value: Value) -> str:
    if not isinstance(value, Term):
        parts = {part: _shown(part) for part in dict.fromkeys(value)}
        return in_brief([parts[part] for part in value])
    exact = constant(value) or value
    with suppress(Unable):
        exact = small_normal(exact).term
    short = exact.size < _LONGEST_EXACT and len(written(exact)) < _LONGEST_EXACT
    if short and exact.op == "num" and (exact.number.height_bits() < 14 or exact.number.q == 1):
        return written(exact)
    near = _decimal(exact, 10)
    if not near and _equal(exact, num(0)):
        return "0" if short else "about 0"
    if short and not any(part.op in ("eigenvalue", "root") for part in all_parts(exact)):
        return f"{written(exact)} (about {near})" if near else written(exact)
    return f"about {near}" if near else "beyond what can be written here"
