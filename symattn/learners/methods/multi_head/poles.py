"""The poles z and residues c of R(k) = sum_h c_h/(k + z_h), from balls around R(1), R(2), ...

The radii that come out are first-order estimates with a margin, not enclosures. They only guide
the search: what a learner makes of them must be confirmed on the answers.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, arb_mat, ctx, fmpq, fmpq_poly

from symattn.errors import counted
from symattn.learners.core.result import Failed, TooCoarse
from symattn.numbers.balls import midpoint
from symattn.numbers.precision import working_precision

_MARGIN = 4
_MOST_NEWTON_STEPS = 40


class Poles(NamedTuple):
    z: list[arb]  # positive and rising
    c: list[arb]


class Goal(NamedTuple):
    """Lets Newton's method stop before it has used up the answers' precision."""

    error: arb  # the relative error of each z that is good enough
    curvature: arb  # a relative step s leaves a relative error of at most about this times s^2


def count_poles(R: Sequence[arb]) -> int:
    """How many poles there are for certain. The answers' error can hide more."""
    for count in range(len(R) // 2, 0, -1):
        try:
            _loewner(R, count).solve(_identity(count), algorithm="precond")
        except ZeroDivisionError:
            continue
        return count
    return 0


def interpolate(R: Sequence[arb]) -> Poles:
    """Both z and c, from two values for each pole."""
    count = len(R) // 2

    def system(unknowns: list[arb]) -> tuple[list[arb], list[list[arb]]]:
        z, c = unknowns[:count], unknowns[count:]
        residuals, rows = [], []
        for k, value in enumerate(R, start=1):
            inverses = [1 / (k + pole) for pole in z]
            terms = [x * y for x, y in zip(c, inverses, strict=True)]
            residuals.append(sum(terms) - value)
            rows.append([-x * y for x, y in zip(terms, inverses, strict=True)] + inverses)
        return residuals, rows

    if count_poles(R) < count:
        raise TooCoarse(f"the answers are too coarse to keep {count} heads apart")
    solution = _newton(system, _first_guess(R))
    poles = Poles(_apart(solution[:count]), solution[count:])
    if any(residue.contains(0) for residue in poles.c):
        raise TooCoarse("the answers are too coarse to tell a head's v from 0")
    return poles


def locate(
    R: Sequence[arb], c: Sequence[arb], start: Sequence[arb], goal: Goal | None = None
) -> list[arb]:
    """The z near `start`, from one value for each pole, when the c are known."""

    def system(z: list[arb]) -> tuple[list[arb], list[list[arb]]]:
        residuals, rows = [], []
        for k, value in enumerate(R, start=1):
            shifted = [k + pole for pole in z]
            terms = [x / y for x, y in zip(c, shifted, strict=True)]
            residuals.append(sum(terms) - value)
            rows.append([-x / y for x, y in zip(terms, shifted, strict=True)])
        return residuals, rows

    return _apart(_newton(system, start, goal))


def reach(poles: Poles) -> fmpq:
    """About how far each log z may be from the start of `locate`, by Kantorovich's condition."""
    z, c = poles
    slopes = [
        [y * x / ((k + x) * (k + x)) for x, y in zip(z, c, strict=True)]
        for k in range(1, len(z) + 1)
    ]
    inverse = _inverse(slopes)
    amplification = sum((abs(entry.mid()) for entry in inverse.entries()), arb(0))
    largest = max(abs(midpoint(residue)) for residue in c)
    return min(fmpq(1), 1 / (midpoint(amplification) * largest))


def _identity(size: int) -> arb_mat:
    return arb_mat(size, size, 1)


def _inverse(rows: list[list[arb]]) -> arb_mat:
    try:
        return arb_mat(rows).solve(_identity(len(rows)), algorithm="approx").mid()
    except ZeroDivisionError:
        raise Failed("two heads gave a probe the same score") from None


def _loewner(R: Sequence[arb], size: int) -> arb_mat:
    """Divided differences between odd and even k. Their rank is the number of poles."""
    odd, even = range(0, 2 * size, 2), range(1, 2 * size, 2)
    return arb_mat([[(R[x] - R[y]) / (x - y) for y in even] for x in odd])


def _first_guess(R: Sequence[arb]) -> list[arb]:
    """The -z are the eigenvalues of the pencil of the Loewner matrices of k R(k) and of R(k)."""
    count = len(R) // 2
    with working_precision(2 * ctx.prec):
        values = [value.mid() for value in R]
        shifted = _loewner([k * value for k, value in enumerate(values, start=1)], count)
        pencil = _loewner(values, count).solve(-shifted, algorithm="approx").mid()
        coefficients = [midpoint(entry) for entry in pencil.charpoly().coeffs()]
        found: list[Any] = fmpq_poly(coefficients).complex_roots()
        roots = [root for root, _ in found]
        z = sorted(root.real.mid() for root in roots if root.imag == 0 and root.real > 0)
        if len(z) < count:
            raise Failed(f"the answers to a probe do not come from {counted(count, 'head')}")
        cauchy = [[1 / (k + pole) for pole in z] for k in range(1, count + 1)]
        c = _inverse(cauchy) * arb_mat(count, 1, values[:count])
    return [*z, *c.entries()]


def _newton(
    system: Callable[[list[arb]], tuple[list[arb], list[list[arb]]]],
    start: Sequence[arb],
    goal: Goal | None = None,
) -> list[arb]:
    """Iterate until the steps are lost in the answers' error, which then gives the radii."""
    point = [entry.mid() for entry in start]
    for _ in range(_MOST_NEWTON_STEPS):
        residuals, slopes = system(point)
        steps = (_inverse(slopes) * arb_mat(len(point), 1, residuals)).entries()
        if not all(step.is_finite() for step in steps):
            break
        point = [(x - step).mid() for x, step in zip(point, steps, strict=True)]
        if all(step.contains(0) for step in steps):
            return [arb(x, _MARGIN * step.rad()) for x, step in zip(point, steps, strict=True)]
        if goal:
            shares = [(step / x).abs_upper() for x, step in zip(point, steps, strict=True)]
            left = goal.curvature * max(shares) ** 2
            radii = [
                _MARGIN * (step.rad() + left * abs(x)) for x, step in zip(point, steps, strict=True)
            ]
            if all(radius < goal.error * x for x, radius in zip(point, radii, strict=True)):
                return [arb(x, radius) for x, radius in zip(point, radii, strict=True)]
    raise Failed("Newton's method lost track of the heads")


def _apart(z: list[arb]) -> list[arb]:
    for low, high in pairwise([arb(0), *z]):
        if low > high:
            raise Failed("Newton's method lost track of the heads")
        if not high - low > low.rad() + high.rad():
            raise TooCoarse("the answers are too coarse to keep the heads apart")
    return z
