"""The inequalities between polynomials from which a witness may be built."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import permutations

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NEGATIVE, NONZERO, POSITIVE, log
from symattn.kernel.polynomials import SQUARES, Exponent, Monomial, Poly, raised, rational
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, total
from symattn.prover.engine import steps
from symattn.prover.engine.consequences import polynomial_facts
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Goal
from symattn.prover.engine.inequalities import Nonnegative, one_sided
from symattn.prover.engine.lemmas import tangent_at
from symattn.prover.engine.quick import monomial_signs, term_signs
from symattn.prover.engine.ranges import ranges
from symattn.prover.engine.samples import Sample
from symattn.prover.numeric import rational_bounds
from symattn.prover.shapes import SMOOTH, ordered, transcendental_in, varying_atoms

_MOST_EXPONENTS = 5


def as_facts(theorems: Iterable[Theorem]) -> list[Nonnegative]:
    """Those of these facts about normal forms that have no divisor."""
    pairs = ((normal(theorem.fact.term), theorem) for theorem in theorems)
    return [
        fact
        for ratio, theorem in pairs
        if ratio.top.term is theorem.fact.term
        for fact in one_sided(ratio.top, theorem.fact.signs, theorem)
    ]


def stated_facts(context: Context) -> list[Nonnegative]:
    return [f for poly, t in context.known.items() for f in one_sided(poly, t.fact.signs, t)]


def linked_theorems(context: Context, term: Term) -> list[Theorem]:
    """The known facts that are linked to the term through shared unknowns."""
    reached, rest, found = set(term.free), dict(context.known), []
    while linked := [poly for poly in rest if not reached.isdisjoint(poly.term.free)]:
        found += [rest.pop(poly) for poly in linked]
        reached.update(x for poly in linked for x in poly.term.free)
    return found


def linked_facts(context: Context, poly: Poly, term: Term | None = None) -> list[Nonnegative]:
    """The facts linked to the polynomial or the term, and the ranges of all their atoms."""
    facts = as_facts(linked_theorems(context, term or poly.term))
    polys = with_radicands([poly, *(fact.poly for fact in facts)])
    for atom in ordered(atom for poly in polys for atom in poly.atoms):
        facts += ranges(context, atom)
    return facts + as_facts(constant_bounds(context, polys, 24))


def signed_atoms(context: Context, exponents: Mapping[Term, Exponent]) -> list[Nonnegative]:
    facts = []
    for atom, e in exponents.items():
        if atom.free or atom in SQUARES:
            signs, premises = monomial_signs(context, Monomial({(atom, e)}))
            facts += one_sided(Poly.of({atom: e}), signs, *premises)
    return facts


def with_radicands(polys: Iterable[Poly]) -> list[Poly]:
    found = list(polys)
    for poly in found:  # grows
        found += [SQUARES[a] for a in poly.atoms if a in SQUARES and SQUARES[a] not in found]
    return found


def constant_bounds(context: Context, polys: Iterable[Poly], bits: int = 60) -> Iterator[Theorem]:
    """Rational bounds on each transcendental constant."""
    powers = (item for poly in with_radicands(polys) for m in poly.terms for item in m)
    for constant in ordered(
        raised(atom, e if atom.op == "exp" else 1)
        for atom, e in powers
        if not atom.free and atom not in SQUARES
    ):
        bounds = rational_bounds(constant, bits) or ()
        for bound, signs in zip(bounds, (POSITIVE, NEGATIVE), strict=False):
            gap = constant - num(bound)
            yield steps.normalised(context.algebra(gap, signs, gap))


def tangents(context: Context, polys: list[Poly]) -> Iterator[list[Theorem]]:
    """Growing sets of facts e^u >= 1 + u: u is an exponent or a log, then a difference of two."""
    logs, exponents = [], []
    for poly in with_radicands(polys):
        logs += [atom for atom in poly.atoms if atom.op == "log" and atom.free]
        for monomial in poly.terms:
            if powers := {a: e for a, e in monomial if a.op == "exp" and a.free}:
                exponents.append(
                    normal(total(raised(a, e).args[0] for a, e in powers.items())).term
                )
    points = ordered(logs + exponents)
    if not points or len(points) > 2 * _MOST_EXPONENTS:
        return
    found = [t for u in points for v in (u, -u) for t in _tangent(context, v)]
    yield found
    if 1 < len(points) <= _MOST_EXPONENTS:
        yield found + [t for u, v in permutations(points, 2) for t in _tangent(context, u - v)]


def _tangent(context: Context, u: Term) -> list[Theorem]:
    if (u, "tangent") not in context.notes:
        context.notes[u, "tangent"] = []
        with suppress(Unable):
            known = context.simplified(context.defined(u))[0]
            if 0 not in (signed := term_signs(context, known.fact.term)).fact.signs:
                known = signed
            tangent = context.simplified(tangent_at(known))[0]
            cleared = polynomial_facts(context, tangent)[-1][1]
            context.notes[u, "tangent"] = [cleared] if cleared.fact.free else []
    return list(context.notes[u, "tangent"])


def is_for_calculus(goal: Goal) -> bool:
    """Whether the goal is about functions of one unknown, of which only bounds are known."""
    facts = [normal(theorem.fact.term).top for theorem in linked_theorems(goal.context, goal.term)]
    if len(goal.term.free) > 1 or not (facts and transcendental_in(goal.term)):
        return False
    return not any(transcendental_in(poly.term) for poly in facts)


def looks_algebraic(goal: Goal, apart: bool = True) -> bool:
    """Whether the goal survives at samples whose functions take their values from other samples.

    If it does not, no argument about polynomials alone can prove it. With `apart`, two values of
    one function come from different samples too.
    """
    context, atoms = goal.context, [a for a in varying_atoms(goal.poly) if a.op in SMOOTH]
    if not atoms or len(samples := context.samples) < 4:
        return True
    if (goal.term, apart) not in context.notes:
        facts = [(poly, theorem.fact.signs) for poly, theorem in context.known.items()]
        atoms += [a for poly, _ in facts for a in varying_atoms(poly) if a.op in SMOOTH]
        kinds = [a.args[0] if a.op in ("sin", "cos") else a if apart else a.op for a in atoms]
        context.search.tick(5 + len(goal.poly.terms))

        def mixed(n: int) -> Sample:
            sources = (samples[(n + 1 + kinds.index(kind)) % len(samples)] for kind in kinds)
            values = ((atom, s.value(atom)) for atom, s in zip(atoms, sources, strict=True))
            return samples[n].moved({atom: value for atom, value in values if value is not None})

        points = map(mixed, range(min(16, len(samples))))
        failing = (s for s in points if not s.signs(goal.poly) & goal.signs and s.meets(facts))
        context.notes[goal.term, apart] = next(failing, None) is None
    return bool(context.notes[goal.term, apart])


def side_of_one(context: Context, atom: Term, exponent: Exponent) -> list[Nonnegative]:
    """How a power of an exponential compares with 1, from the sign of what is in it."""
    if atom.op != "exp" or (known := term_signs(context, atom.args[0])).fact.signs >= NONZERO:
        return []
    power, signs = Poly.of({atom: exponent}), known.fact.signs
    witness = known.fact.term * num(rational(exponent))
    excess = steps.without_logarithm(context.algebra(log(power.term), signs, witness, known))
    return as_facts([steps.normalised(excess)])
