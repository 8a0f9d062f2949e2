"""Closing a goal with z3, which is told about exp and log only through facts proved of them."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from symattn.kernel import smt
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, FALSE, NEGATIVE, POSITIVE
from symattn.kernel.polynomials import ONE, SQUARES, Poly, raised
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Term, num, total
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.lemmas import tangent_at
from symattn.prover.numeric import rational_bounds
from symattn.prover.shapes import ordered, unknowns

_MOST_EXPONENTS, _Z3_WORK_A_STEP = 5, 300


def related_facts(context: Context, term: Term) -> list[Theorem]:
    """The known facts that are linked to the term through shared unknowns."""
    reached, rest, found = set(unknowns(term)), dict(context.known), []
    while linked := [poly for poly in rest if reached.intersection(unknowns(poly.term))]:
        found += [rest.pop(poly) for poly in linked]
        reached.update(x for poly in linked for x in unknowns(poly.term))
    return found


def _polys(facts: list[Theorem]) -> list[Poly]:
    polys = [p for t in facts for p in (normal(t.fact.term).top, normal(t.fact.term).bottom)]
    for poly in polys:
        polys += [SQUARES[a] for a in poly.atoms if a in SQUARES and SQUARES[a] not in polys]
    return polys


def constant_bounds(context: Context, facts: list[Theorem]) -> Iterator[Theorem]:
    powers = (item for poly in _polys(facts) for monomial in poly.terms for item in monomial)
    for constant in ordered(
        raised(atom, e if atom.op == "exp" else 1)
        for atom, e in powers
        if not atom.free and atom not in SQUARES
    ):
        for bound, signs in zip(
            rational_bounds(constant) or (), (POSITIVE, NEGATIVE), strict=False
        ):
            yield context.algebra(constant - num(bound), signs, constant - num(bound))


def _refuted(prover: Prover, facts: list[Theorem]) -> Theorem | None:
    context = prover.context
    key, allowed = tuple(t.fact for t in facts), prover.effort.z3
    if context.shared.z3_tried.get(key, 0) >= allowed:
        return None
    seconds = min(context.search.end - time.monotonic(), smt.time_limit.get())
    try:
        with smt.limited(allowed * _Z3_WORK_A_STEP, seconds):
            return derive("z3", FALSE, [*facts, *constant_bounds(context, facts)])
    except smt.Satisfiable:
        context.shared.z3_tried[key] = float("inf")
        context.search.tick(50)
    except Unable:
        context.shared.z3_tried[key] = allowed
        context.search.tick(allowed)
    return None


def _closed(goal: Goal, facts: list[Theorem]) -> Theorem | None:
    absurd = _refuted(goal.prover, [steps.assume(goal.term, ANY - goal.signs), *facts])
    return absurd and steps.by_contradiction(goal.context.defined(goal.term), goal.signs, absurd)


def contradiction(prover: Prover) -> Theorem | None:
    """Falsity, if z3 finds it in what is known."""
    facts = related_facts(prover.context, total(poly.term for poly in prover.context.known))
    if not (facts and prover.effort.z3):
        return None
    found = _refuted(prover, facts)
    for tangents in () if found else _tangents(prover.context, facts):
        found = found or _refuted(prover, facts + tangents)
    return found


def by_z3(goal: Goal) -> Theorem | None:
    return _closed(goal, related_facts(goal.context, goal.term)) if goal.effort.z3 else None


def by_z3_with_tangents(goal: Goal) -> Theorem | None:
    """Also tell z3 that e^u >= 1 + u, for each difference u of exponents and logarithms."""
    if not goal.effort.z3:
        return None
    facts = related_facts(goal.context, goal.term)
    for tangents in _tangents(goal.context, [goal.context.defined(goal.term), *facts]):
        if found := _closed(goal, facts + tangents):
            return found
    return None


def _tangents(context: Context, facts: list[Theorem]) -> Iterator[list[Theorem]]:
    """Growing sets of tangent facts: first those at 0, then those between any two exponents."""
    logs, exponents = [], []
    for poly in _polys(facts):
        logs += [atom for atom in poly.atoms if atom.op == "log" and atom.free]
        for monomial in poly.terms:
            if powers := {a: e for a, e in monomial if a.op == "exp" and a.free}:
                whole = sum((raised(a, e).args[0] for a, e in powers.items()), num(0))
                exponents.append(normal(whole).term)
    points = ordered(logs + exponents)
    if not points or len(points) > 2 * _MOST_EXPONENTS:
        return
    found = [t for u in points for v in (u, -u) for t in _tangent(context, v)]
    yield found
    if 1 < len(points) <= _MOST_EXPONENTS:
        yield found + [t for u, v in permutations(points, 2) for t in _tangent(context, u - v)]


def _tangent(context: Context, u: Term) -> list[Theorem]:
    with suppress(Unable):
        exponent = normal(u)
        known = context.signs(exponent.top) if exponent.bottom is ONE else None
        if known is not None and 0 not in known.fact.signs:
            tangent = tangent_at(known)
        else:
            tangent = tangent_at(context.defined(u))
        return [context.simplified(tangent)[0]]
    return []
