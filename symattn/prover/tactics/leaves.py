"""Contradictions among the known facts, and z3 as the last resort for a polynomial's sign."""

import time
from itertools import chain

from symattn.kernel import smt
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, FALSE, POSITIVE
from symattn.kernel.polynomials import ONE
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Signs, total
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.ranges import ranges
from symattn.prover.shapes import ordered, varying_atoms
from symattn.prover.tactics.witnesses.cones import on_cones
from symattn.prover.tactics.witnesses.facts import (
    as_facts,
    constant_bounds,
    linked_facts,
    linked_theorems,
    tangents,
)
from symattn.prover.tactics.witnesses.products import as_products
from symattn.prover.tactics.witnesses.squares import as_squares

_Z3_WORK_A_STEP = 300


def contradiction(prover: Prover) -> Theorem | None:
    """Falsity, if what is known is contradictory as statements about polynomials."""
    context, false = prover.context, ONE.negated
    everything = total(poly.term for poly in context.known)
    if not (context.known and prover.effort.witnesses):
        return None
    facts = linked_facts(context, false, everything)
    atoms = ordered(atom for fact in facts for atom in varying_atoms(fact.poly))
    found = as_products(prover, false, POSITIVE, facts)
    if not found and 0 < len(atoms) <= 3:
        found = on_cones(prover, false, POSITIVE, atoms, 50 * prover.effort.witnesses)
    found = found or as_squares(prover, false, POSITIVE, facts)
    for more in () if found else tangents(context, [fact.poly for fact in facts]):
        found = found or as_products(prover, false, POSITIVE, facts + as_facts(more))
    if found:
        return steps.evidently(found.fact.term, Signs(), found)
    return _refuted_with_tangents(prover, linked_theorems(context, everything))


def by_z3(goal: Goal) -> Theorem | None:
    if not goal.effort.z3:
        return None
    facts = [steps.assume(goal.term, ANY - goal.signs), *linked_theorems(goal.context, goal.term)]
    absurd = _refuted_with_tangents(goal.prover, facts)
    return absurd and steps.by_contradiction(goal.context.defined(goal.term), goal.signs, absurd)


def _refuted_with_tangents(prover: Prover, facts: list[Theorem]) -> Theorem | None:
    """z3 is told about functions only through facts that have been proved of them."""
    if not prover.effort.z3:
        return None
    context, ratios = prover.context, [normal(theorem.fact.term) for theorem in facts]
    polys = [poly for ratio in ratios for poly in (ratio.top, ratio.bottom)]
    atoms = ordered(atom for poly in polys for atom in poly.atoms)
    bounds = [t for atom in atoms for fact in ranges(context, atom) for t in fact.premises]
    facts = [*facts, *bounds, *constant_bounds(context, polys)]
    attempts = (_refuted(prover, facts + more) for more in chain([[]], tangents(context, polys)))
    return next(filter(None, attempts), None)


def _refuted(prover: Prover, facts: list[Theorem]) -> Theorem | None:
    search, tried = prover.context.search, prover.context.shared.z3_tried
    key = tuple(theorem.fact for theorem in facts)
    allowed = int(min(prover.effort.z3, max(1, search.share_of_rest(1))))
    if tried.get(key, 0) >= allowed:
        return None
    search.tick(50)
    # z3 does not count its work on algebraic numbers, so the clock has to be a last stop.
    seconds = min(search.end - time.monotonic(), 0.5 + allowed / 2000)
    try:
        with smt.limited(allowed * _Z3_WORK_A_STEP, seconds):
            found = derive("z3", FALSE, facts)
    except smt.Satisfiable:
        tried[key] = float("inf")
    except Unable:
        tried[key] = allowed
        search.tick(allowed)
    else:
        return search.remarked(found, "z3 finds the polynomial conditions contradictory")
    return None
