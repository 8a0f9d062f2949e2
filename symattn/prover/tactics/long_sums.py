"""Goals with many summands, where cases or products on all of them at once would be too many."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, NONPOSITIVE
from symattn.kernel.polynomials import ONE, Poly
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, replace, total
from symattn.prover.engine.goals import Goal
from symattn.prover.shapes import linear_in

_MANY = 4


def by_separating(goal: Goal) -> Theorem | None:
    """Groups of summands that share no variable each reach their own part of the constant."""
    if not goal.is_inequality or goal.ratio.bottom is not ONE or len(goal.term.free) < _MANY:
        return None
    groups = _groups(goal.poly)
    constant = goal.poly - sum(groups, Poly())
    if len(groups) < _MANY or constant.constant is None:
        return None
    for shares in _shares(groups, constant.constant):
        parts = [group + ONE.scaled(share) for group, share in zip(groups, shares, strict=True)]
        spare = constant.constant - sum(shares)
        signs = NONNEGATIVE if spare else goal.signs
        if spare >= 0 and all(goal.context.observed(part) <= signs for part in parts):
            found = list[Theorem]()
            while len(found) < len(parts) and (one := goal.prover.poly(parts[len(found)], signs)):
                found.append(one)
            if len(found) == len(parts):
                return goal.since(total([num(spare), *(part.term for part in parts)]), *found)
    return None


def _groups(poly: Poly) -> list[Poly]:
    groups: list[tuple[frozenset[Term], Poly]] = []
    for part in sorted((Poly([item]) for item in poly.terms.items()), key=lambda p: p.term.order):
        if own := frozenset(part.term.free):
            linked = [group for group in groups if group[0] & own]
            groups = [group for group in groups if not group[0] & own]
            groups.append((own.union(*(x for x, _ in linked)), sum((p for _, p in linked), part)))
    return [group for _, group in groups]


def _shares(groups: list[Poly], constant: fmpq) -> Iterator[list[fmpq]]:
    """What makes each group vanish where its variables do, or else the same for each."""
    with suppress(Unable):
        origins = (replace(g.term, dict.fromkeys(g.term.free, num(0))) for g in groups)
        values = [normal(origin).constant for origin in origins]
        if None not in values:
            yield [-value for value in values if value is not None]
    yield [constant / len(groups)] * len(groups)


def by_many_triangles(goal: Goal) -> Theorem | None:
    """Each abs that helps is at least its argument, with the sign that cancels a summand."""
    sizes = [atom for atom in goal.poly.atoms if atom.op == "abs"]
    if not goal.is_inequality or goal.ratio.bottom is not ONE or len(sizes) <= _MANY:
        return None
    slopes = {atom: (pair := linear_in(goal.poly, atom)) and pair[0].constant for atom in sizes}
    if harmful := [atom for atom, slope in slopes.items() if slope and slope < 0]:
        on = goal.context.defined(harmful[0].args[0])
        return goal.split(on, (NONNEGATIVE, NONPOSITIVE)) if len(harmful) <= 2 else None
    rest, gaps = goal.poly, list[Poly]()
    for atom, slope in slopes.items():
        if not slope or (inside := normal(atom.args[0])).bottom is not ONE:
            return None
        overlap = sum(c * rest.terms.get(monomial, 0) for monomial, c in inside.top.terms.items())
        side = (overlap > 0) - (overlap < 0)
        gaps.append((Poly.of({atom: 1}) + inside.top.scaled(side)).scaled(slope))
        rest -= gaps[-1]
    if (last := goal.prover.poly(rest, goal.signs)) is None:
        return None
    found = [theorem for gap in gaps if (theorem := goal.prover.poly(gap, NONNEGATIVE))]
    witness = total(part.term for part in (rest, *gaps))
    return goal.since(witness, last, *found) if len(found) == len(gaps) else None
