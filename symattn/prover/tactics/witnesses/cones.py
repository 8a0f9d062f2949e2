"""A polynomial in a few atoms, written in the linear facts that bound each piece of its domain."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from itertools import product as choices
from math import comb

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpq_poly

from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, has_sign
from symattn.kernel.polynomials import ONE, UNIT, Monomial, Poly, units
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Signs, Term, num, product, total
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.inequalities import Nonnegative, one_sided
from symattn.prover.engine.ranges import ranges
from symattn.prover.numeric import rational_bounds
from symattn.prover.shapes import grouped, is_unknown, ordered, varying_atoms
from symattn.prover.tactics.witnesses.facts import (
    linked_facts,
    looks_algebraic,
    side_of_one,
    stated_facts,
)
from symattn.prover.tactics.witnesses.subdivision import Cone, Cut, Form, Leaf, Planner, Point

_MOST_FACTS = 12


def by_one_atom(goal: Goal) -> Theorem | None:
    """In one atom the method is complete, and quick enough for every round."""
    atoms = varying_atoms(goal.poly)
    if not (goal.is_inequality and goal.effort.fuel and len(atoms) == 1):
        return None
    return on_cones(goal.prover, goal.poly, goal.signs, atoms, 200)


def by_cones(goal: Goal) -> Theorem | None:
    level, atoms = goal.effort.witnesses, varying_atoms(goal.poly)
    if not (goal.is_inequality and level and atoms and looks_algebraic(goal)):
        return None
    linked = [atom for fact in linked_facts(goal.context, goal.poly) for atom in fact.poly.atoms]
    wider = tuple(atom for atom in ordered([*atoms, *linked]) if atom.free)
    for chosen in dict.fromkeys((atoms, wider)):
        if 1 < len(chosen) <= 3 + level // 2:
            cones = (12, 150, 300, 600)[level - 1]
            if found := on_cones(goal.prover, goal.poly, goal.signs, chosen, cones):
                return found
    return None


class _Space:
    """Polynomials in some atoms, as forms in those atoms and in 1."""

    def __init__(self, atoms: Sequence[Term], polys: list[Poly]) -> None:
        found = units(polys)
        self.units = {atom: found[atom][0] if atom in found else 1 for atom in atoms}
        for x in filter(is_unknown, atoms):
            if not any(e % 2 for poly in polys for m in poly.terms for atom, e in m if atom is x):
                self.units[x] = 2 if x in found else 1  # its square needs no case on a sign
        self.ring = fmpq_mpoly_ctx.get(("y", len(atoms) + 1), "lex")

    def powers(self, monomial: Monomial) -> list[int]:
        table = dict(monomial)
        return [table.get(atom, 0) // unit for atom, unit in self.units.items()]

    def degree(self, poly: Poly) -> int:
        return max(sum(self.powers(monomial)) for monomial in poly.terms)

    def holds(self, poly: Poly) -> bool:
        return all(
            atom in self.units and e > 0 and not e % self.units[atom]
            for monomial in poly.terms
            for atom, e in monomial
        )

    def form(self, poly: Poly, degree: int) -> Form:
        rows = ((self.powers(monomial), c) for monomial, c in poly.terms.items())
        return self.ring.from_dict({(*e, degree - sum(e)): c for e, c in rows})

    def row(self, linear: Poly) -> list[fmpq]:
        form, n = self.form(linear, 1), self.ring.nvars()
        return [form[tuple(int(i == k) for k in range(n))] for i in range(n)]


def on_cones(
    prover: Prover, poly: Poly, signs: Signs, atoms: Sequence[Term], cones: int
) -> Theorem | None:
    context = prover.context
    if context.notes.get(key := (poly, signs, tuple(atoms)), 0) >= cones:
        return None
    stated = [f for f in stated_facts(context) if set(f.poly.atoms) <= set(atoms)]
    space = _Space(atoms, [poly, *(fact.poly for fact in stated)])
    parts = grouped(poly, lambda atom: not atom.free)  # by irrational constants
    if not all(map(space.holds, parts.values())):
        return None
    if comb(space.degree(poly) + len(atoms), len(atoms)) > (130 if len(atoms) == 1 else 6000):
        return None
    facts = _facts(context, space, stated)
    linear = [fact for fact in facts if space.degree(fact.poly) <= 1][:_MOST_FACTS]
    context.search.tick(5 + len(poly.terms) // 4)
    if (coordinates := _coordinates(space, linear)) is None:
        return _by_a_sign(prover, poly, signs, space, linear, cones)
    coordinates = _centred(space, poly, coordinates)
    inverse, y = fmpq_mat([space.row(c.poly) for c in coordinates]).inv(), space.ring.gens()
    change = [sum((c * y[k] for k, c in enumerate(row)), y[0] * 0) for row in inverse.tolist()]
    forms = {m: space.form(p, space.degree(poly)).compose(*change) for m, p in parts.items()}
    if (rounded := _rounded_down(forms)) is None:
        return None
    facts = [facts[0], *(fact for fact in facts[1:] if not any(fact is c for c in coordinates))]
    limits = tuple(space.form(f.poly, max(1, space.degree(f.poly))).compose(*change) for f in facts)
    cone = Cone(rounded[0], limits, tuple(c.strict for c in coordinates), _zeros(rounded[0]))
    planner = Planner(0 not in signs, [fact.strict for fact in facts], cones, context.search)
    if (plan := planner.plan(cone)) is None:
        context.notes[key] = cones
        return None
    slack = total(c * _monomial(coordinates, powers) for powers, c in rounded[1].items())
    reasons = [premise for c in coordinates for premise in c.premises]
    found = _Writer(context, poly.term, signs, slack, reasons, facts).proof(plan, coordinates)
    words = "in each ordering of the unknowns, {} is a sum of products of their gaps"
    if len(atoms) == 1:
        words = "on each of some intervals, {} is a sum of products of the gaps to the ends"
    return context.remarked(found, words, poly.term) if isinstance(plan, Cut) else found


def _facts(context: Context, space: _Space, stated: list[Nonnegative]) -> list[Nonnegative]:
    """That 1 > 0, and then all else that is known of these atoms alone."""
    facts = [Nonnegative(ONE, num(1), True), *stated]
    for atom, unit in space.units.items():
        generator = Poly.of({atom: unit})
        for bound in (generator, generator - ONE):
            known = context.signs(bound)
            facts += one_sided(bound, known.fact.signs, known)
        facts += ranges(context, atom) + side_of_one(context, atom, unit)
    best: dict[Poly, Nonnegative] = {}
    for fact in facts:
        if space.holds(fact.poly) and (fact.poly not in best or fact.strict):
            best[fact.poly] = fact
    return list(best.values())


def _coordinates(space: _Space, linear: list[Nonnegative]) -> list[Nonnegative] | None:
    """Independent linear facts whose cone the others cut the least."""
    rows, n = [space.row(fact.poly) for fact in linear], space.ring.nvars()
    table, best = fmpq_mat(rows), None
    if table.rank() < n:
        return None
    for chosen in combinations(range(len(rows)), n):
        if (square := fmpq_mat([rows[k] for k in chosen])).det():
            outside = sum(value < 0 for value in (table * square.inv()).entries())
            best = min(best or (outside, chosen), (outside, chosen))
            if not outside:
                break
    return best and [linear[k] for k in best[1]]


def _by_a_sign(
    prover: Prover, poly: Poly, signs: Signs, space: _Space, linear: list[Nonnegative], cones: int
) -> Theorem | None:
    """The domain holds a whole line, so cut it where an atom is 0."""
    context, rows = prover.context, [space.row(fact.poly) for fact in linear]
    rank, atoms = fmpq_mat(rows).rank(), list(space.units)
    for atom in atoms if len(atoms) - rank <= 2 else ():
        if (
            space.units[atom] != 2
            and fmpq_mat([*rows, space.row(Poly.of({atom: space.units[atom]}))]).rank() > rank
        ):
            branches = []
            for case in (NONNEGATIVE, NEGATIVE):
                inner = context.case(atom, case)
                if inner.rewrites.keys() != context.rewrites.keys() or inner.absurd:
                    found = prover.inside(inner).prove(poly.term, signs)
                elif inner.signs(Poly.of({atom: 1})).fact.signs <= case:
                    found = on_cones(prover.inside(inner), poly, signs, atoms, cones // 2)
                else:
                    return None
                if found is None:
                    return None
                branches.append((case, found))
            return steps.by_cases(has_sign(poly.term, signs), context.defined(atom), branches)
    return None


def _centred(space: _Space, poly: Poly, coordinates: list[Nonnegative]) -> list[Nonnegative]:
    """Scaled to be equal where the polynomial has a rational zero with all its atoms equal."""
    diagonal = [fmpq(0)] * (space.degree(poly) + 1)
    for monomial, c in poly.terms.items():
        diagonal[sum(space.powers(monomial))] += c
    for root, _ in fmpq_poly(diagonal).roots() if any(diagonal) and len(space.units) > 1 else ():
        rows = [space.row(c.poly) for c in coordinates]
        values = [sum(row[:-1], fmpq(0)) * root + row[-1] for row in rows]
        if min(values) > 0:
            return [c.scaled(1 / value) for c, value in zip(coordinates, values, strict=True)]
    return coordinates


def _zeros(form: Form) -> tuple[Point, ...]:
    """Those at the centre of a face, the innermost first."""
    options = [(fmpq(1), fmpq(0)) if d > 0 else (fmpq(0),) for d in form.degrees()]
    return tuple(point for point in choices(*options) if any(point) and not form(*point))


def _rounded_down(forms: dict[Monomial, Form]) -> tuple[Form, dict[tuple[int, ...], Term]] | None:
    """A rational form below the sum of these constants times forms, and what it leaves out."""
    if forms.keys() == {UNIT}:
        return forms[UNIT], {}
    table: dict[tuple[int, ...], list[tuple[Monomial, fmpq]]] = {}
    for constant, form in forms.items():
        for powers, c in form.terms():
            table.setdefault(tuple(map(int, powers)), []).append((constant, c))
    lower, slack = {}, {}
    for powers, parts in table.items():
        if (exact := Poly(parts)).constant is not None:
            lower[powers] = exact.constant
        elif bounds := rational_bounds(exact.term):
            lower[powers], slack[powers] = bounds[0], exact.term - num(bounds[0])
        else:
            return None
    return next(iter(forms.values())).context().from_dict(lower), slack


def _monomial(coordinates: list[Nonnegative], powers: Sequence[int]) -> Term:
    pairs = zip(coordinates, map(int, powers), strict=True)
    return product(c.witness if e == 1 else c.witness**e for c, e in pairs if e)


def _nested(coordinates: list[Nonnegative], rows: list[tuple[Sequence[int], fmpq]]) -> Term:
    """The sum of these monomials by Horner's rule, which is far less work to multiply out."""
    if not coordinates or not rows:
        return total(num(c) for _, c in rows)
    groups: dict[int, list[tuple[Sequence[int], fmpq]]] = {}
    for (first, *rest), c in rows:
        groups.setdefault(int(first), []).append((rest, c))
    degrees = sorted(groups, reverse=True)
    result = None
    for high, low in pairwise([*degrees, 0]):
        part = _nested(coordinates[1:], groups[high])
        result = part if result is None else result + part
        result = result if high == low else result * _monomial(coordinates[:1], [high - low])
    return result or num(0)


@dataclass(frozen=True)
class _Writer:
    context: Context
    term: Term
    signs: Signs
    slack: Term
    reasons: list[Theorem]
    facts: list[Nonnegative]

    def proof(self, plan: Leaf | Cut, coordinates: list[Nonnegative]) -> Theorem:
        if isinstance(plan, Leaf):
            return self._leaf(plan, coordinates)
        gap = coordinates[plan.i].poly - coordinates[plan.j].poly.scaled(plan.ratio)
        branches = []
        for case, k, scale, part in (
            (POSITIVE, plan.i, fmpq(1), plan.above),
            (NONPOSITIVE, plan.j, -1 / plan.ratio, plan.below),
        ):
            premises = (steps.assume(gap.term, case),)
            new = Nonnegative(gap, gap.term, case == POSITIVE, premises).scaled(scale)
            branches.append(
                (case, self.proof(part, [*coordinates[:k], new, *coordinates[k + 1 :]]))
            )
        fact = has_sign(self.term, self.signs)
        return steps.by_cases(fact, self.context.defined(gap.term), branches)

    def _leaf(self, leaf: Leaf, coordinates: list[Nonnegative]) -> Theorem:
        witness = _nested(coordinates, list(leaf.surplus.terms()))
        if leaf.margin:
            witness = (witness + num(leaf.margin)) * _monomial(coordinates, leaf.content)
        for square in leaf.squares:
            common, first, second = (
                _monomial(coordinates, e) for e in (square.common, square.first, square.second)
            )
            witness += num(square.weight) * common * (first - num(square.ratio) * second) ** 2
        premises = [premise for c in coordinates for premise in c.premises]
        if leaf.against is not None:
            fact = self.facts[leaf.against]
            return self.context.algebra(
                num(0), Signs(), witness + fact.witness, *premises, *fact.premises
            )
        if self.slack is not num(0):
            witness, premises = witness + self.slack, premises + self.reasons
        return self.context.algebra(self.term, self.signs, witness, *premises)
