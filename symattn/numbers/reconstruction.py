"""From balls back to rationals, with a proof that no other answer is possible."""

from flint import arb, fmpq, fmpz

from symattn.numbers.balls import endpoints


class NoSuchRational(ArithmeticError):
    """The ball certainly holds no rational within the denominator bound."""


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
    narrower than that. Entries of a matrix tend to share denominators, so a common multiple q of
    those seen so far is tried before a continued fraction.
    """

    def __init__(self, max_denominator: int) -> None:
        self._bound = max_denominator
        # Times q, a ball must have a radius below this.
        self._room = arb(fmpq(1, 2 * max_denominator))
        self._common = fmpz(1)

    def __call__(self, ball: arb) -> fmpq | None:
        """The rational, or None if the ball is too wide to single one out."""
        multiple = ball * self._common
        if multiple.rad() < self._room and (numerator := multiple.unique_fmpz()) is not None:
            guess = fmpq(numerator, self._common)
            if guess.q <= self._bound:
                return guess
        if not (ball.is_finite() and ball.rad() < self._room):
            return None
        found = simplest_between(*endpoints(ball), self._bound)
        if found is None:
            raise NoSuchRational(ball.str(20))
        common = self._common.lcm(found.q)
        self._common = common if ball.rad() * common * 16 < self._room else found.q
        return found if ball.rad() * found.q < self._room else None
