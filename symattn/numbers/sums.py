"""Finite sums of c e^q with rational c and q.

A sum is a tuple of (q, c) with q falling and no c zero. By the Lindemann-Weierstrass theorem two
sums are equal as numbers only if they are equal as tuples. Nothing here hashes a rational, which
costs as much as thirty additions.
"""

from collections.abc import Iterable, Iterator
from operator import itemgetter

from flint import arb, fmpq

from symattn.errors import Undecided
from symattn.numbers.limits import MAX_WORKING_BITS
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ONE, ZERO

Term = tuple[fmpq, fmpq]
Sum = tuple[Term, ...]

UNIT: Sum = ((ZERO, ONE),)

_MOST_TERMS = 4_000_000


def collect(terms: Iterable[Term]) -> Sum:
    """The sum of terms given in any order."""
    merged: list[Term] = []
    for exponent, coefficient in sorted(terms, key=itemgetter(0), reverse=True):
        if merged and merged[-1][0] == exponent:
            coefficient += merged.pop()[1]
        if coefficient:
            merged.append((exponent, coefficient))
    return tuple(merged)


def add(left: Sum, right: Sum, factor: fmpq = ONE) -> Sum:
    """left + factor * right, for a nonzero factor."""
    merged = []
    position, end = 0, len(left)
    for exponent, coefficient in right:
        coefficient = factor if coefficient is ONE else coefficient * factor
        while position < end:
            other = left[position]
            same = other[0] is exponent
            if not same and other[0] < exponent:
                break
            position += 1
            if same or other[0] == exponent:
                coefficient += other[1]
                break
            merged.append(other)
        if coefficient:
            merged.append((exponent, coefficient))
    return (*merged, *left[position:])


def negate(terms: Sum) -> Sum:
    return tuple([(exponent, -coefficient) for exponent, coefficient in terms])


def divide(terms: Sum, by: Term) -> Sum:
    shift, factor = by
    return tuple([(exponent - shift, coefficient / factor) for exponent, coefficient in terms])


def multiply(left: Sum, right: Sum) -> Sum:
    if len(left) * len(right) > _MOST_TERMS:
        raise Undecided(f"an exact value would need more than {_MOST_TERMS:,} terms")
    return collect((p + q, b * c) for p, b in left for q, c in right)


def ratio(numerator: Sum, denominator: Sum) -> Term | None:
    """The term t with numerator = t * denominator, if there is one."""
    if len(numerator) != len(denominator):
        return None
    (p, b), (q, c) = numerator[0], denominator[0]
    term = (p - q, b if c is ONE else b / c)
    return term if len(numerator) == 1 or divide(numerator, term) == denominator else None


def enclose(terms: Sum) -> arb:
    """A ball around the sum, at the current precision."""
    return sum((arb(exponent).exp() * coefficient for exponent, coefficient in terms), arb(0))


def rising_precisions(start: int) -> Iterator[int]:
    """Working precisions to try in turn. Running out of them raises `Undecided`."""
    while start <= MAX_WORKING_BITS:
        yield start
        start *= 2
    raise Undecided(f"a value could not be pinned down with {MAX_WORKING_BITS:,} bits")


def sign(terms: Sum) -> int:
    if not terms:
        return 0
    leading = 1 if terms[0][1] > 0 else -1
    if all(coefficient * leading > 0 for _, coefficient in terms):
        return leading
    # With the leading term divided out, no exponential can overflow.
    relative = divide(terms, terms[0])
    precisions = rising_precisions(64)
    while True:
        with working_precision(next(precisions)):
            ball = enclose(relative)
            if ball > 0 or ball < 0:
                return leading if ball > 0 else -leading
