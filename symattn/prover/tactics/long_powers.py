"""High powers of sums, whose bases get names so that they need not be multiplied out."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

from symattn.kernel.normal import normal
from symattn.kernel.operators import ZERO
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Formula, Term, num, replace
from symattn.prover.engine import steps
from symattn.prover.engine.goals import Prover
from symattn.prover.engine.lemmas import instance
from symattn.prover.shapes import length_of_power, linear_in, ordered, parts_named, unknowns
from symattn.prover.tactics.variables import with_new_variable

_LONGEST, _HIGHEST = 300, 12  # terms, and the exponent of a base in several unknowns
Then = Callable[[Prover, Formula], Theorem | None]


def _is_long(power: Term) -> bool:
    length = length_of_power(power)
    return length > _LONGEST or (length > _HIGHEST < abs(power.number) and len(power.free) > 1)


def without_long_powers(prover: Prover, goal: Formula, then: Then) -> Theorem | None:
    """A base takes the place of an unknown in which it is linear, and so nothing is lost."""
    context = prover.context
    bases = ordered(part.args[0] for part in parts_named(goal.term, "pow") if _is_long(part))
    defined = [found for base in bases if (found := prover.defined(base))]
    for known in defined:
        base, ratio = known.fact.term, normal(context.simplified(known)[0].fact.term)
        for x in reversed(unknowns(base)):
            linear = linear_in(ratio.top, x)
            if linear and linear[0].constant and x not in ratio.bottom.term.free:
                u = context.search.fresh("u")
                value = (u * ratio.bottom.term - linear[1].term) / linear[0].term
                rest = partial(without_long_powers, goal=replace(goal, {base: u}), then=then)
                return with_new_variable(prover, x, u, value, base, rest)
    return (defined and _by_order_alone(prover, goal, defined, then)) or then(prover, goal)


def _by_order_alone(
    prover: Prover, goal: Formula, defined: list[Theorem], then: Then
) -> Theorem | None:
    """Keep of the bases only how they compare with 0, 1 and one another."""
    context, bases = prover.context, [known.fact.term for known in defined]
    names = {base: context.search.fresh("u") for base in bases}
    inner, support = context.branch([]), []
    for first, second in combinations([*bases, num(0), num(1)], 2):
        seen = context.observed(first - second)
        for signs in (seen, seen | ZERO) if first in names and len(seen) == 1 else ():
            if known := prover.prove(first - second, signs):
                inner.add(steps.assume(names[first] - names.get(second, second), signs))
                support.append(known)
                break
    found = then(prover.inside(inner), replace(goal, names))
    return found and instance(found, {u: base for base, u in names.items()}, *defined, *support)
