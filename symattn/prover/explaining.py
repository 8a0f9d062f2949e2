"""A verdict's evidence in words and numbers that a reader can check by hand."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import ctx

from symattn.certificates.documents import in_order
from symattn.syntax.printing import brief, divisor, relation_text, text
from symattn.kernel.claims import ZERO, Fact, Relation
from symattn.kernel.definitions import meaning
from symattn.kernel.normal import normal
from symattn.kernel.points import Point, constant, entries, holds
from symattn.kernel.rules import AXIOMS, Theorem
from symattn.kernel.signs import constant_signs
from symattn.kernel.terms import REAL, RuleError, Term, has_token
from symattn.kernel.verdicts import Verdict
from symattn.prover.numeric import value_of
from symattn.prover.shapes import all_parts

_LONGEST_EXACT = 45
_MOST_STEPS, _LARGEST_STEP = 24, 120
_METHODS = {
    "cases": "case splits",
    "mean-value": "the mean value theorem",
    "enclose": "ball arithmetic on boxes",
    "tangent": "tangents of exp",
    "strict-tangent": "tangents of exp",
    "cauchy-schwarz": "Cauchy-Schwarz",
    "norm-of-product": "Cauchy-Schwarz",
    "triangle": "the triangle inequality",
    "instantiate": "substitution",
    "z3": "z3",
}


def written(value: Any) -> Any:
    """A point's value as strings, in lists for vectors and matrices."""
    if not isinstance(value, Term):
        return [written(part) for part in value]
    return str(value.data) if value.op == "num" else text(value)


def written_point(point: Point) -> dict[str, Any]:
    return {x.data: written(point[x]) for x in sorted(point, key=lambda x: x.data)}


def plain(value: Any) -> str:
    return value if isinstance(value, str) else f"[{', '.join(map(plain, value))}]"


def point_text(point: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {plain(value)}" for name, value in point.items())


def why_it_fails(verdict: Verdict) -> str:
    """The undefined part, or the values of both sides, at a counterexample."""
    relation = next(r for r in verdict.claim.show if not holds(r.fact, verdict.point))
    reason = _undefined_part(relation, verdict.point) or _both_sides(relation, verdict.point)
    if len(verdict.claim.show) > 1:
        reason = f"in {relation_text(relation)}, {reason}"
    names = {x.data for x in verdict.claim.variables}
    powers = {p.args[0].data for p in all_parts(relation.fact.term) if p.op == "power"}
    if "e" in powers:
        reason += ". Here e is a variable; for Euler's number, write exp(x)"
    for name in sorted(names & {"pi", "π", "inf", "infinity", "oo"}):
        reason += f". Here {name} is a variable, and not the constant"
    return reason


def _undefined_part(relation: Relation, point: Point) -> str | None:
    for part in (*all_parts(relation.left), *all_parts(relation.right)):
        whole = part.sort == REAL and not has_token(part)
        if whole and constant(entries(meaning(part), point)) is None:
            argument = part.args[0]
            name = f"dividing by {brief(argument)}" if divisor(part) else brief(part)
            value = _shown(entries(meaning(argument), point), 10)
            return f"{name} is undefined" + f", as {brief(argument)} is {value}" * bool(
                argument.free
            )
    return None


def _both_sides(relation: Relation, point: Point) -> str:
    left, right = (entries(meaning(side), point) for side in (relation.left, relation.right))
    digits = 10
    while (
        digits < 80 and isinstance(left, Term) and _decimal(left, digits) == _decimal(right, digits)
    ):
        digits += 10
    reason = f"the left side is {_shown(left, digits % 80 or 10)}"
    reason += f" and the right side is {_shown(right, digits % 80 or 10)}"
    if digits > 10 and not _equal(left, right):
        reason += f"; their difference is {_shown(left - right, 10)}"
    return reason


def _equal(left: Term, right: Term) -> bool:
    return constant_signs(constant(left - right) or left - right) == ZERO


def _decimal(value: Term, digits: int) -> str:
    for bits in (512, 16384):
        with ctx.workprec(bits):
            ball = value_of(value, {})
            if ball is not None and ball.rel_accuracy_bits() > 4 * digits:
                return str(ball.str(digits, radius=False))
    return ""


def _shown(value: Any, digits: int) -> str:
    if not isinstance(value, Term):
        return f"[{', '.join(_shown(part, digits) for part in value)}]"
    exact = constant(value) or value
    with suppress(RuleError):
        exact = normal(exact).term
    short = exact.size < _LONGEST_EXACT and len(written(exact)) < _LONGEST_EXACT
    if short and exact.op == "num" and exact.data.height_bits() < 14:
        return str(written(exact))
    near = _decimal(exact, digits)
    if short:
        return f"{written(exact)} (about {near})" if near else str(written(exact))
    return f"about {near}" if near else "too large to write"


def _main_facts(theorem: Theorem) -> Iterator[tuple[Theorem, str]]:
    if theorem.rule == "mean-value":
        yield theorem.premises[3], f"a derivative in {theorem.terms[1].data}"
    if theorem.rule == "cases" and any(premise.rule == "z3" for premise in theorem.premises):
        yield theorem, "by z3"
    elif theorem.rule in _METHODS and theorem.rule not in ("cases", "instantiate", "z3"):
        yield theorem, f"by {_METHODS[theorem.rule]}"


def outline(verdict: Verdict) -> list[tuple[Fact, tuple[Fact, ...], str]]:
    """The main steps of a proof: each fact, the cases that it is in, and its reason."""
    assumed = {relation.fact for relation in verdict.claim.assume}
    found: dict[tuple[Fact, str], tuple[Fact, ...]] = {}
    for theorem, why in (pair for t in in_order(verdict.theorems) for pair in _main_facts(t)):
        with suppress(RuleError):
            term = theorem.fact.term
            term = term if theorem.rule in AXIOMS else normal(term).term
            cases = sorted(theorem.hypotheses - assumed, key=lambda case: case.term.order)
            if term.size < _LARGEST_STEP and all(c.term.size < _LARGEST_STEP for c in cases):
                found.setdefault((Fact(term, theorem.fact.signs), why), tuple(cases))
    return [(fact, cases, why) for (fact, why), cases in found.items()][:_MOST_STEPS]


def method_summary(verdict: Verdict) -> str:
    rules = [theorem.rule for theorem in in_order(verdict.theorems)]
    used = ["algebra", *dict.fromkeys(name for rule, name in _METHODS.items() if rule in rules)]
    listed = ", ".join(used[:-1]) + " and " * (len(used) > 1) + used[-1]
    return f"by {listed}, in {len(rules):,} kernel steps"
