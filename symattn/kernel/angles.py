"""The normal form of cosines and sines, by the addition formulas."""

from collections.abc import Callable

from flint import fmpq

from symattn.kernel.operators import HALF, PI, is_integer
from symattn.kernel.polynomials import ONE, REDUCED, Poly, Ratio
from symattn.kernel.terms import Term, make, num

Normal = Callable[[Term], Ratio]
Turn = tuple[Ratio, Ratio]  # a cosine and a sine
MAX_MULTIPLE, MAX_PIECES = 6, 6
_SQUARED_COSINES = {0: 4, 2: 3, 3: 2, 4: 1, 6: 0}  # in quarters, at so many twelfths of pi
_STILL: Turn = (Ratio(ONE), Ratio(Poly()))


def cosine_and_sine(angle: Ratio, normal: Normal) -> Turn:
    pieces = angle.pieces()
    if len(pieces) > MAX_PIECES:
        return _atoms(angle.term)
    result = _STILL
    for c, piece in pieces:
        cosine, sine = _multiple(abs(c), piece, normal)
        result = _added(result, (cosine, sine if c > 0 else sine.scaled(-1)))
    return result


def _added(first: Turn, second: Turn) -> Turn:
    (a, b), (c, d) = first, second
    return Ratio.sum([a * c, (b * d).scaled(-1)]), Ratio.sum([a * d, b * c])


def _atoms(angle: Term) -> Turn:
    cosine, sine = make("cos", angle), make("sin", angle)
    REDUCED.setdefault(sine, ONE - Poly.of({cosine: 2}))
    return Ratio.atom(cosine), Ratio.atom(sine)


def _multiple(c: fmpq, piece: Term, normal: Normal) -> Turn:
    """The turn by c*piece, for c > 0."""
    if piece is PI:
        quarters, rest = int((2 * c).floor()), c - fmpq((2 * c).floor(), 2)
        result = _atoms(normal(PI * num(rest)).term)
        if (12 * rest).q == 1 and (square := _SQUARED_COSINES.get(int(12 * rest))) is not None:
            result = normal(num(square) ** HALF / 2), normal(num(4 - square) ** HALF / 2)
        for _ in range(quarters % 4):
            result = result[1].scaled(-1), result[0]
        return result
    if c.q == 1 and PI in piece.args and is_integer(normal(piece / PI).term):
        REDUCED.setdefault(make("cos", piece), ONE)
        return (Ratio.atom(make("cos", piece)) if c.p % 2 else Ratio(ONE)), Ratio(Poly())
    if c.p > MAX_MULTIPLE or piece is num(1):
        return _atoms(normal(piece * num(c)).term)
    if c.q == 1 and piece.op == "atan":
        x, length = piece.args[0], (piece.args[0] ** 2 + 1) ** HALF
        unit = normal(length**-1), normal(x / length)
    elif c.q == 1 and piece.op == "asin":
        unit = normal((num(1) - piece.args[0] ** 2) ** HALF), normal(piece.args[0])
    else:
        unit = _atoms(normal(piece / num(fmpq(c.q))).term)
    result = unit
    for _ in range(int(c.p) - 1):
        result = _added(result, unit)
    return result
