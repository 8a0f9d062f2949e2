"""From balls back to rationals, with a proof that no other answer is possible."""

from flint import arb, fmpq, fmpz


class NoSuchRational(ArithmeticError):
    """The ball certainly holds no rational within the denominator bound."""


def endpoints(ball: arb) -> tuple[fmpq, fmpq]:
    """The exact ends of a finite ball."""
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    return middle - radius, middle + radius


def simplest_between(low: fmpq, high: fmpq, max_denominator: int | None = None) -> fmpq | None:
    """A rational of least denominator in [low, high], or None if that passes the bound."""
    a, b, c, d = int(low.p), int(low.q), int(high.p), int(high.q)
    # Follow the continued fraction that the ends share; p/q and r/s are its last convergents.
    p, q, r, s = 1, 0, 0, 1
    while max_denominator is None or q <= max_denominator:
        whole, rest = divmod(a, b)
        if rest == 0 or (whole + 1) * d <= c:
            whole += rest != 0
            p, q = whole * p + r, whole * q + s
            return fmpq(p, q) if max_denominator is None or q <= max_denominator else None
        p, q, r, s = whole * p + r, whole * q + s, p, q
        a, b, c, d = d, c - whole * d, b, rest
    return None


class Reconstructor:
    """Finds the one rational in a ball whose denominator is at most a bound D.

    Any other such rational is at least 1/(qD) from p/q, so p/q is the only one in a ball that is
    narrower than that. Entries of a matrix tend to share denominators, so a common multiple of
    those seen so far is tried before a continued fraction.
    """

    def __init__(self, max_denominator: int) -> None:
        self._bound = max_denominator
        self._twice_bound = arb(2 * max_denominator)
        self._common = fmpz(1)

    def __call__(self, ball: arb) -> fmpq | None:
        """The rational, or None if the ball is too wide to single one out."""
        if not ball.is_finite():
            return None
        crowding = ball.rad() * self._twice_bound
        if not crowding < 1:
            return None
        numerator = (ball * self._common).unique_fmpz()
        if numerator is not None:
            guess = fmpq(numerator, self._common)
            denominator = guess.q
            if denominator <= self._bound and crowding * denominator < 1 and ball.contains(guess):
                return guess
        found = simplest_between(*endpoints(ball), self._bound)
        if found is None:
            raise NoSuchRational(ball.str(20))
        common = self._common.lcm(found.q)
        self._common = common if ball.rad() * common < 2**-8 else found.q
        return found if crowding * found.q < 1 else None
