"""What a context draws from a new fact without any search."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import fmpq

from symattn.kernel.evidence import Evident, constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    PI,
    POSITIVE,
    ZERO,
    exp,
    has_sign,
    is_integer,
    log,
)
from symattn.kernel.polynomials import SQUARES, UNIT, Exponent, Poly, factors, rational
from symattn.kernel.rules import Theorem
from symattn.kernel.signs import times
from symattn.kernel.terms import REAL, Signs, Term, make, num, product
from symattn.prover.engine import steps
from symattn.prover.engine.quick import term_signs
from symattn.prover.numeric import rational_bounds
from symattn.prover.shapes import (
    grouped,
    is_unknown,
    linear_in,
    monomial_poly,
    unit_of_logs,
    unknowns,
    varying_atoms,
)

if TYPE_CHECKING:
    from symattn.prover.engine.context import Context


def polynomial_facts(context: Context, theorem: Theorem) -> list[tuple[Poly, Theorem]]:
    """A fact about a normal form, as facts about primitive polynomials without signed factors."""
    term, signs = theorem.fact.term, theorem.fact.signs
    ratio = normal(term)
    kept: dict[Poly, Exponent] = {}
    multiplier, premises, positive = [], [theorem], True
    for poly, way in ((ratio.top, 1), (ratio.bottom, -1)):
        constant, parts = factors(poly)
        multiplier.append(num(constant**-way))
        positive ^= constant < 0
        for part, k in parts.items():
            known = context.signs(part)
            power = way * rational(k)
            if known.fact.signs in (POSITIVE, steps.flipped(POSITIVE)):
                premises.append(known)
                positive ^= -1 in known.fact.signs and k % 2 == 1
                multiplier.append(part.term**-power)
            elif way == -1:
                kept[part] = kept.get(part, 0) + int(k) % 2
                multiplier.append(part.term ** (int(k) % 2 - power))
            else:
                kept[part] = kept.get(part, 0) + k
    witness = product([term, *multiplier])
    rest = normal(product(part.term ** rational(k) for part, k in kept.items())).top
    cleared = context.algebra(rest.term, steps.oriented(signs, positive), witness, *premises)
    scale, primitive = rest.primitive()
    found = [(primitive, context.scaled(cleared, 1 / scale, primitive) if scale else cleared)]
    if list(kept.values()) != [1]:
        found = _about_factors(context, kept, cleared) + found
    return found


def _about_factors(
    context: Context, parts: dict[Poly, Exponent], whole: Theorem
) -> list[tuple[Poly, Theorem]]:
    """No factor of a nonzero product is zero, and a lone factor's sign shows in its power's."""
    witness = product(part.term ** rational(k) for part, k in parts.items())
    found = []
    for part in parts:
        for excluded in (ZERO, NONZERO, POSITIVE, steps.flipped(POSITIVE)):
            premises = [steps.assume(part.term, excluded), *context.support(witness)]
            if not Evident(p.fact for p in premises).signs(witness) & whole.fact.signs:
                absurd = context.algebra(whole.fact.term, Signs(), witness, whole, *premises)
                defined = context.defined(part.term)
                found.append((part, steps.by_contradiction(defined, ANY - excluded, absurd)))
    return found


def solved_unknown(
    context: Context, poly: Poly, zero: Theorem
) -> tuple[Term, Term, Theorem] | None:
    """(x, its value, the equation), if poly = 0 can be solved for an unknown."""
    options = [
        (linear[0].constant is None, x.op != REAL, -n, x, *linear)
        for n, x in enumerate(poly.atoms)
        if is_unknown(x) and (linear := linear_in(poly, x)) and _keeps_its_kind(x, *linear)
    ]
    for *_, x, slope, rest in sorted(options, key=lambda option: option[:3]):
        nonzero = context.signs(slope)
        if 0 not in nonzero.fact.signs:
            value = rest.scaled(-1).term / slope.term
            return x, value, context.algebra(x - value, ZERO, poly.term / slope.term, zero, nonzero)
    return None


def _keeps_its_kind(x: Term, slope: Poly, rest: Poly) -> bool:
    return x.op == REAL or (slope.constant in (1, -1) and is_integer(rest.term))


def unfolded(context: Context, part: Term) -> tuple[Term, Theorem] | None:
    """(value, equation) for a part by cases, if the sign of its argument is quickly known."""
    x = part.args[0]
    known = term_signs(context, x)
    if part.op == "abs":
        if known.fact.signs <= NONNEGATIVE:
            return x, steps.axiom("abs-above", [x], known)
        return (-x, steps.axiom("abs-below", [x], known)) if 1 not in known.fact.signs else None
    if part.op == "if":
        sides = (("if-then", part.signs), ("if-else", ANY - part.signs))
        for (name, signs), branch in zip(sides, part.args[1:], strict=True):
            if known.fact.signs <= signs:
                return branch, steps.axiom(name, [part], known, *context.support(part))
        return None
    y = term_signs(context, part.args[1])
    if known.fact.signs <= NEGATIVE and is_integer(part.args[1]):
        equation = steps.axiom("power-below", part.args, known, y)
        return make("cos", PI * part.args[1]) * exp(part.args[1] * log(-x)), equation
    if known.fact.signs <= POSITIVE:
        return exp(part.args[1] * log(x)), steps.axiom("power-above", part.args, known, y)
    if known.fact.signs <= ZERO and y.fact.signs <= POSITIVE:
        return num(0), steps.axiom("power-at-zero", part.args, known, y)
    return None


def consequences(context: Context, poly: Poly, theorem: Theorem) -> list[Theorem]:
    """Equivalent or weaker facts in forms that the linear steps and the sampler can use."""
    found = [*_without_abs(context, poly, theorem), *_rational_bound(context, poly, theorem)]
    found += [*_past_the_gap(context, poly, theorem), *_without_root(context, poly, theorem)]
    if theorem.fact.signs == ZERO and poly.term in SQUARES:
        square = SQUARES[poly.term].term
        found.append(context.algebra(square, ZERO, poly.term**2, theorem))
    return [*found, *_in_exponents(context, poly, theorem), *_in_arguments(context, poly, theorem)]


def _past_the_gap(context: Context, poly: Poly, theorem: Theorem) -> Iterator[Theorem]:
    """From a bound on an integer, the closed bound by the next integer."""
    if not is_integer(poly.term):
        return
    scale, whole = Poly(item for item in poly.terms.items() if item[0]).primitive()
    end, signs = -poly.terms.get(UNIT, fmpq(0)) / scale, theorem.fact.signs
    for side in (1, -1):
        if -side not in signs and (0 not in signs or end.q != 1):
            below = num(fmpq((end * side).floor()))
            gap = whole.term * side - below
            witness = poly.term * num(side / scale) + (num(end * side) - below)
            positive = context.algebra(gap, POSITIVE, witness, theorem)
            yield steps.axiom("integer-gap", [gap], positive)


def is_bound_on(context: Context, theorem: Theorem, atom: Term) -> bool:
    """Whether the fact says only that the atom is at most something."""
    linear, signs = linear_in(normal(theorem.fact.term).top, atom), theorem.fact.signs
    return bool(
        linear and signs != ZERO and 1 not in times(signs, context.signs(linear[0]).fact.signs)
    )


def _without_abs(context: Context, poly: Poly, theorem: Theorem) -> Iterator[Theorem]:
    """From b - a|x| >= 0 with a > 0: b - a x >= 0 and b + a x >= 0."""
    for atom in poly.atoms:
        if atom.op == "abs" and (linear := linear_in(poly, atom)):
            slope = context.signs(linear[0])
            signs = theorem.fact.signs | steps.flipped(slope.fact.signs)
            if 0 not in slope.fact.signs and not signs >= NONZERO:
                for x in (atom.args[0], -atom.args[0]):
                    excess = _abs_excess(context, atom, x)
                    witness = poly.term - linear[0].term * excess.fact.term
                    term = linear[0].term * x + linear[1].term
                    yield context.algebra(term, signs, witness, theorem, slope, excess)
                return


def _without_root(context: Context, poly: Poly, theorem: Theorem) -> Iterator[Theorem]:
    """From the sign of a sqrt(u) + b, that of a^2 u - b^2, if a sqrt(u) - b has a known sign."""
    roots = [atom for atom in varying_atoms(poly) if atom.op == "pow"]
    if len(roots) == 1 and (linear := linear_in(poly, roots[0])) and linear[1].terms:
        conjugate = context.signs(poly - linear[1].scaled(2))
        signs = times(theorem.fact.signs, conjugate.fact.signs)
        if not signs >= NONZERO and (result := poly * (poly - linear[1].scaled(2))).term.free:
            witness = poly.term * conjugate.fact.term
            yield context.algebra(result.term, signs, witness, theorem, conjugate)


def _abs_excess(context: Context, atom: Term, x: Term) -> Theorem:
    """|u| - x >= 0, where x is u or -u."""
    (u,), branches = atom.args, []
    for name, signs in (("abs-above", NONNEGATIVE), ("abs-below", NONPOSITIVE)):
        case = steps.assume(u, signs)
        equation = steps.axiom(name, [u], case)
        multiple = (1 if signs == NONNEGATIVE else -1) - (1 if x is u else -1)
        witness = equation.fact.term + u * multiple
        branches.append((signs, steps.algebra(atom - x, NONNEGATIVE, witness, [case, equation])))
    return steps.by_cases(has_sign(atom - x, NONNEGATIVE), context.defined(u), branches)


def _rational_bound(context: Context, poly: Poly, theorem: Theorem) -> Iterator[Theorem]:
    """From a bound on one unknown by an irrational constant, one by a rational."""
    signs, (x, *others) = theorem.fact.signs, unknowns(poly.term)
    linear = linear_in(poly, x)
    if others or linear is None or len(poly.atoms) == 1 or signs >= NONZERO:
        return
    slope, end = linear[0].term, -linear[1].term / linear[0].term
    if 0 not in constant_signs(slope) and (near := rational_bounds(end, 40)):
        above = (1 in signs) == (1 in constant_signs(slope))
        bound = num(near[0 if above else 1])
        witness = poly.term / slope + (end - bound)
        yield context.algebra(x - bound, steps.oriented(POSITIVE, above), witness, theorem)


def _in_exponents(context: Context, poly: Poly, theorem: Theorem) -> Iterator[Theorem]:
    """From the sign of a e^u - b e^v with constants a, b > 0, that of u - v + log(a/b)."""
    groups = grouped(poly, lambda atom: bool(atom.free))
    if len(groups) == 2 and all(atom.op == "exp" for key in groups for atom, _ in key):
        sides = {constant_signs(c.term): (c.term, monomial_poly(m).term) for m, c in groups.items()}
        if sides.keys() == {POSITIVE, steps.flipped(POSITIVE)}:
            (a, up), (b, down) = sides[POSITIVE], sides[steps.flipped(POSITIVE)]
            ratio, signs = a * up / (-b * down), theorem.fact.signs
            excess = context.algebra(ratio - 1, signs, poly.term / (-b * down), theorem)
            yield context.algebra(log(ratio), signs, log(ratio), excess)


def _in_arguments(context: Context, poly: Poly, theorem: Theorem) -> Iterator[Theorem]:
    """From the sign of a sum u of logs and constants, that of e^u - 1."""
    unit = unit_of_logs(poly)
    if unit and all(atom.op == "log" for atom in poly.atoms if atom.free):
        u, signs = poly.term / num(unit), theorem.fact.signs
        yield steps.without_logarithm(context.algebra(log(exp(u)), signs, u, theorem))
