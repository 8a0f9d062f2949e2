"""Changes of variable."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations
from math import lcm

from flint import fmpq

from symattn.kernel.angles import MAX_MULTIPLE
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, exp, log
from symattn.kernel.polynomials import Exponent, factors
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import REAL, Term, num, replace, variable
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Goal, Prover
from symattn.prover.engine.lemmas import instance
from symattn.prover.engine.quick import term_signs
from symattn.prover.shapes import (
    SMOOTH,
    linear_in,
    parts_named,
    transcendental_in,
    unknowns,
    varying_atoms,
)
from symattn.prover.tactics.boxes import interval

Change = tuple[Term, Term, Term, Term]  # x, u, x in u, u in x
Changes = Callable[[Goal, Term, Term], Iterator[tuple[Term, Term]]]  # x in u, and u in x


def with_new_variable(
    prover: Prover,
    x: Term,
    u: Term,
    x_in_u: Term,
    u_in_x: Term,
    then: Callable[[Prover], Theorem | None],
) -> Theorem | None:
    """Name u_in_x as u, write x_in_u for x, run `then`, and discharge the naming."""
    context = prover.context
    if (x, u, x_in_u) not in context.notes:
        light = prover.using(depth=0, cuts=0)
        round_trip = light.prove(x - replace(x_in_u, {u: u_in_x}), ZERO)
        if not (round_trip and (trivial := light.prove(u_in_x - u_in_x, ZERO))):
            return None
        naming, samples = steps.assume(u - u_in_x, ZERO), []
        for sample in context.samples:
            if (value := sample.value(u_in_x)) is not None:
                samples.append(sample.moved({u: value.mid()}))
        child = context.branch(samples)
        for signs in (POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE):
            if known := light.prove(u_in_x, signs):
                child.add(steps.rewritten(known, u, naming, u, u_in_x))
                break
        child.substitute(x, x_in_u, steps.rewritten(round_trip, x - x_in_u, naming, u, u_in_x))
        context.notes[x, u, x_in_u] = child, trivial
    child, trivial = context.notes[x, u, x_in_u]
    context.search.tried("the new variable {} = {}", u, u_in_x)
    if (found := then(prover.inside(child))) is None:
        return None
    found = instance(found, {u: u_in_x}, trivial)
    return context.remarked(found, "write {} for {}", u, u_in_x)


def renamed(goal: Goal, *changes: Change) -> Theorem | None:
    """The goal, by these changes of variable. A later round takes up the same names and work."""
    defined = goal.context.defined(goal.term)

    def after(prover: Prover, done: int) -> Theorem | None:
        if done == len(changes):
            return prover.prove_defined(defined, goal.signs)
        x, _, _, u_in_x = changes[done]
        change: Change = prover.context.notes.setdefault((x, u_in_x, "name"), changes[done])
        return with_new_variable(prover, *change, lambda inner: after(inner, done + 1))

    return after(goal.prover, 0)


def _to_an_end(goal: Goal, x: Term, u: Term) -> Iterator[tuple[Term, Term]]:
    """(x in terms of u, u in terms of x), to bring an end at infinity to 0."""
    low, high = interval(goal.context, x)
    exps = [part for part in parts_named(goal.term, "exp") if x in part.free]
    if any(x in part.free for part in parts_named(goal.term, "sin", "cos", "erf", "atan")):
        return
    if exps and all(normal(part.args[0]).top.atoms == [x] for part in exps):
        if low is None:
            yield log(u), exp(x)
        if high is None:
            yield -log(u), exp(-x)
    elif not exps and None in (low, high) and 0 not in term_signs(goal.context, x).fact.signs:
        yield u**-1, x**-1


def by_new_variable(goal: Goal) -> Theorem | None:
    if not (goal.effort.cuts and goal.effort.depth and goal.is_inequality and goal.effort.renames):
        return None
    plain = goal.using(renames=False)
    for x in transcendental_in(goal.term) if len(unknowns(goal.term)) <= 2 else ():
        u = goal.context.search.fresh("u")
        for change in _to_an_end(goal, x, u):
            if found := renamed(plain, (x, u, *change)):
                return found
    return None


def _arguments(goal: Goal, x: Term, u: Term) -> Iterator[tuple[Term, Term]]:
    for part in parts_named(goal.term, *SMOOTH):
        inside = normal(part.args[0])
        linear = linear_in(inside.top, x)
        if linear and x not in inside.bottom.term.free and len(part.free) > 1:
            yield (u * inside.bottom.term - linear[1].term) / linear[0].term, inside.term


def _pairs(goal: Goal, x: Term, u: Term) -> Iterator[tuple[Term, Term]]:
    for y in transcendental_in(goal.term):
        if y.order < x.order:
            yield from ((y + u, x - y), (y * u, x / y), (u - y, x + y))


def by_naming_an_argument(goal: Goal) -> Theorem | None:
    """Where functions see some unknowns only through one argument, that becomes a variable."""
    return _by_fewer_variables(goal, _arguments)


def by_combining_variables(goal: Goal) -> Theorem | None:
    """The same for a difference, a quotient or a sum, which the normal form takes apart."""
    return _by_fewer_variables(goal, _pairs)


def _by_fewer_variables(goal: Goal, changes: Changes) -> Theorem | None:
    context, inside = goal.context, transcendental_in(goal.term)
    if not (goal.effort.depth and 2 <= len(inside) <= 4) or goal.term.size > 300:
        return None
    if (goal.term, changes) not in context.notes:
        context.notes[goal.term, changes] = _simplifying(goal, changes)
    change = context.notes[goal.term, changes]
    return change and renamed(goal, change)


def _simplifying(goal: Goal, changes: Changes) -> Change | None:
    inside, u = transcendental_in(goal.term), variable("#u")
    light = goal.prover.using(depth=0, cuts=0)
    for x in inside:
        for x_in_u, u_in_x in dict.fromkeys(changes(goal, x, u)):
            goal.context.search.tick(2 + goal.term.size // 5)
            with suppress(Unable):
                parts = factors(normal(replace(goal.term, {x: x_in_u})).top)[1]
                left = {y for f in parts if len(f.terms) > 1 for y in transcendental_in(f.term)}
                if len(left) < len(inside) and light.defined(replace(x_in_u, {u: u_in_x})):
                    name = goal.context.search.fresh("u")
                    return x, name, replace(x_in_u, {u: name}), u_in_x
    return None


def by_naming_an_inverse(goal: Goal) -> Theorem | None:
    """A function of c/(ax + b) alone is easier to follow in that quotient."""
    inside = {normal(part.args[0]): None for part in parts_named(goal.term, *SMOOTH) if part.free}
    if not (goal.effort.renames and len(goal.term.free) == len(inside) == 1):
        return None
    (argument,), (x,) = inside, goal.term.free
    if argument.top.term.free or not (linear := linear_in(argument.bottom, x)):
        return None
    u = goal.context.search.fresh("u")
    return renamed(
        goal, (x, u, (argument.top.term / u - linear[1].term) / linear[0].term, argument.term)
    )


def by_naming_an_exponential(goal: Goal) -> Theorem | None:
    """An unknown that is only in exponentials, some of them under a log, becomes a logarithm."""
    if not (goal.effort.depth and goal.is_inequality and len(goal.term.free) == 1):
        return None
    (x,), logs = goal.term.free, [part for part in parts_named(goal.term, "log") if part.free]
    exps = [part for part in parts_named(goal.term, "exp") if part.free]
    if not (logs and exps and all((normal(p.args[0] / x).constant or 0) for p in exps)):
        return None
    if replace(goal.term, dict.fromkeys(exps, num(1))).free:
        return None
    u = goal.context.search.fresh("u")
    return renamed(goal, (x, u, log(u), exp(x)))


def by_a_common_angle(goal: Goal) -> Theorem | None:
    """The normal form relates the sines of an angle's multiples, but not of its fractions."""
    shares: dict[Term, set[fmpq]] = {}
    for part in parts_named(goal.term, "sin", "cos"):
        (c, piece), *others = normal(part.args[0]).pieces()
        for x in unknowns(piece) if not others and len(piece.free) == 1 else ():
            shares.setdefault(x, set()).add(c)
    for x, found in shares.items():
        n = lcm(*(int(c.q) for c in found))
        if len(found) > 1 and n > 1 and max(found) * n <= MAX_MULTIPLE and goal.effort.fuel:
            u, prover = goal.context.search.fresh("u"), goal.prover.using(fuel=goal.effort.fuel - 1)
            return renamed(Goal(prover, goal.ratio, goal.signs), (x, u, u * n, x / n))
    return None


def by_a_lower_degree(goal: Goal) -> Theorem | None:
    """In positive unknowns, a product or a quotient of two may be the better variable."""
    xs = varying_atoms(goal.poly)
    if not (goal.effort.renames and 2 <= len(xs) <= 3 and all(x.op == REAL for x in xs)):
        return None
    if any(term_signs(goal.context, x).fact.signs != POSITIVE for x in xs):
        return None
    rows = [{x: dict(monomial).get(x, 0) for x in xs} for monomial in goal.poly.terms]

    def degree(x: Term, y: Term, k: int) -> Exponent:
        moved = [row | {y: row[y] + k * row[x]} for row in rows]
        return max(sum(row.values()) for row in moved) - min(row[y] for row in moved)

    options = [(x, y, k) for x, y in permutations(xs, 2) for k in (0, 1, -1)]
    x, y, k = min(options, key=lambda option: degree(*option))
    u = goal.context.search.fresh("u")
    return renamed(goal, (x, u, u * y**k, x / y**k)) if k else None
