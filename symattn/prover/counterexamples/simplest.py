"""What makes a point simple, and how to get from any good point to a simple one."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice, product
from random import Random

from flint import arb, fmpq

from symattn.kernel.normal import normal
from symattn.kernel.operators import HALF, PI, exp, log
from symattn.kernel.terms import Term, num, remembered
from symattn.prover.counterexamples.target import Assignment
from symattn.prover.numeric import convergents, midpoint, simple_near, tame, value_of

_INTEGERS = [0, *(n * sign for n in range(1, 11) for sign in (1, -1))]
_FRACTIONS = [fmpq(p * s, q) for p, q in ((1, 2), (3, 2), (1, 3), (2, 3), (1, 4)) for s in (1, -1)]
SIMPLE = [*map(num, _INTEGERS), *map(num, _FRACTIONS)]
_GRID = SIMPLE[:7] + SIMPLE[21:23]


@remembered
def complexity(value: Term) -> tuple[int, ...]:
    """Integers, then fractions, then irrationals; within each, fewer digits and rounder first."""
    if value.op != "num":
        return (2, value.size)
    p, q = abs(int(value.number.p)), int(value.number.q)
    written = str(value.number)
    figures = sum(len(part.strip("-0")) for part in written.split("/"))
    return (q > 1, max(p, q) > 10, figures * (len(written) > 5), p + q, value.number < 0)


def grid(
    variables: list[Term], rng: Random, rows: Sequence[Sequence[Term]] = ()
) -> Iterator[Assignment]:
    """Points of small numbers: in order of simplicity if they are few, and else at random."""
    if len(variables) > 4:
        yield from (dict.fromkeys(variables, value) for value in _GRID[:3])
        for n in count():
            point = {x: rng.choice(_GRID[: 2 + n // 8]) for x in variables}
            for row in rows if n % 2 else ():  # axes meet most assumptions on norms and angles
                point |= dict.fromkeys(row, num(0)) | {
                    rng.choice(row): num(1 if n % 4 == 1 else rng.choice((1, -1)))
                }
            yield point
    values = SIMPLE if len(variables) == 1 else _GRID
    for size in range(1, len(values) + 1):
        shell = (
            r for r in product(range(size), repeat=len(variables)) if max(r, default=0) == size - 1
        )
        for choice in sorted(shell, key=sum):
            yield {x: values[i] for x, i in zip(variables, choice, strict=True)}


def roundings(values: dict[Term, fmpq]) -> Iterator[Assignment]:
    """Ever closer simple points, rounding on each number's own scale and on the scale of 1."""
    for digits in (0, 1, 2, 3, 5, 8, 12, 18, 30, 50, 80, 110):
        error = fmpq(1, 2 * 10**digits)
        yield {x: num(simple_near(v, error * max(fmpq(1), abs(v)))) for x, v in values.items()}
        near = {x: num(simple_near(v, error * abs(v))) for x, v in values.items()}
        yield near
        if digits in (5, 8, 30):
            yield {x: recognised(v, 20 * error) or near[x] for x, v in values.items()}


def recognised(value: fmpq, error: fmpq) -> Term | None:
    """A short fraction, or a root, logarithm, exponential or multiple of pi made from one."""
    x, sign = abs(arb(value)), 1 if value > 0 else -1
    ways: list[tuple[arb, Callable[[Term], Term]]] = [
        (x, lambda q: q),
        (x / arb.pi(), lambda q: q * PI),
        (x * x, lambda q: q**HALF),
        (x.exp(), log),
        (x.log(), exp),
    ]
    for inverse, form in ways:
        if tame(inverse):
            near = simple_near(midpoint(inverse), error * (1 + abs(midpoint(inverse))))
            if (abs(near.p) + near.q) ** 2 * error < fmpq(1, 50) and (near or form is not log):
                return normal(form(num(near)) * sign).term
    return None


@remembered
def _simpler(value: Term) -> list[Term]:
    ball = value_of(value, {})
    centre = value.number if value.op == "num" else midpoint(ball) if ball is not None else fmpq(0)
    options = [*islice(convergents(centre), 60), fmpq(centre.ceil()), -centre]
    if centre != 0:
        scale = len(str(abs(centre.p))) - len(str(centre.q))
        sign = 1 if centre > 0 else -1
        for k in {scale * n // 8 for n in range(1, 9)} | {scale - 1, scale + 1}:
            options += [sign * lead * fmpq(10) ** k for lead in (1, 2, 5)]
        for figures in range(1, 26):
            unit = fmpq(10) ** (scale - figures + 1)
            options += [(centre / unit).floor() * unit, (centre / unit).ceil() * unit]
    candidates = dict.fromkeys([*SIMPLE, *map(num, options)])
    return sorted((c for c in candidates if complexity(c) < complexity(value)), key=complexity)


def shrink(best: Assignment, accepts: Callable[[Assignment], bool]) -> None:
    """Simplify equal entries, then each entry, in place, while the point stays acceptable."""
    for _ in range(4):
        before = dict(best)
        alike = [[x for x in best if best[x] is value] for value in dict.fromkeys(best.values())]
        for group in [*(group for group in alike if group[1:]), *([x] for x in best)]:
            changes = (dict.fromkeys(group, value) for value in _simpler(best[group[0]]))
            best |= next((change for change in changes if accepts(best | change)), {})
        if best == before:
            return
