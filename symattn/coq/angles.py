"""Why a cosine and a sine equal their normal forms, after kernel/angles.py."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import fmpq

from symattn.coq.identities import congruent, half_turns, identity
from symattn.coq.known import Agreement, Known
from symattn.kernel import angles as kernel
from symattn.kernel.normal import normal
from symattn.kernel.operators import HALF, PI, is_integer
from symattn.kernel.polynomials import Ratio
from symattn.kernel.terms import Term, make, num

Normalised = Callable[[Known, Term], Agreement]
_NAMES = "cos", "sin"


def _half_root(n: int) -> Term:
    return num(n) ** HALF * num(HALF)


_TABLE = {  # the cosine and sine of pi/n
    2: (num(0), num(1)),
    3: (num(HALF), _half_root(3)),
    4: (_half_root(2), _half_root(2)),
    6: (_half_root(3), num(HALF)),
}


@dataclass(frozen=True)
class _Turn:
    """An angle, with its cosine and sine in normal form."""

    angle: Term
    steps: tuple[Agreement, ...]
    ratios: kernel.Turn


def turn(known: Known, angle: Ratio, normalised: Normalised) -> tuple[Agreement, ...]:
    turns = _Turns(known, normalised)
    pieces = angle.pieces()
    if len(pieces) > kernel.MAX_PIECES:
        return turns.atoms(angle.term).steps
    result = None
    for c, piece in pieces:
        part = turns.multiple(abs(c), piece)
        part = part if c > 0 else turns.negated(part)
        result = turns.added(result, part) if result else part
    result = result or turns.still()
    same = identity(known, angle.term, result.angle)
    return tuple(
        known.chain(congruent(known, make(name, angle.term), same), step)
        for name, step in zip(_NAMES, result.steps, strict=True)
    )


class _Turns:
    def __init__(self, known: Known, normalised: Normalised) -> None:
        self.known, self.normalised = known, normalised

    def atoms(self, angle: Term) -> _Turn:
        steps = tuple(self.known.itself(make(name, angle)) for name in _NAMES)
        return _Turn(angle, steps, kernel._atoms(angle))

    def _by_lemmas(
        self, angle: Term, values: tuple[Term, Term], lemma: str, *args: Term
    ) -> tuple[Agreement, ...]:
        return tuple(
            self.known.refined(make(name, angle), value, f"{name}_{lemma}", *args)
            for name, value in zip(_NAMES, values, strict=True)
        )

    def _normal(self, angle: Term, steps: tuple[Agreement, ...]) -> _Turn:
        known = self.known
        ended = tuple(known.chain(step, self.normalised(known, step.right)) for step in steps)
        return _Turn(angle, ended, (normal(steps[0].right), normal(steps[1].right)))

    def _from_parts(
        self, angle: Term, steps: tuple[Agreement, ...], ratios: kernel.Turn, *parts: _Turn
    ) -> _Turn:
        known, inner = self.known, {step.left: step for part in parts for step in part.steps}
        ended = tuple(
            known.chain(step, identity(known, step.right, ratio.term, inner))
            for step, ratio in zip(steps, ratios, strict=True)
        )
        return _Turn(angle, ended, ratios)

    def still(self) -> _Turn:
        return self._normal(num(0), self._by_lemmas(num(0), (num(1), num(0)), "zero"))

    def negated(self, part: _Turn) -> _Turn:
        x, angle = part.angle, num(-1) * part.angle
        steps = self._by_lemmas(angle, (make("cos", x), -make("sin", x)), "of_neg", x)
        return self._from_parts(angle, steps, (part.ratios[0], part.ratios[1].scaled(-1)), part)

    def added(self, first: _Turn, second: _Turn) -> _Turn:
        x, y = first.angle, second.angle
        a, b, c, d = (make(name, angle) for angle in (x, y) for name in _NAMES)
        steps = self._by_lemmas(x + y, (a * c - b * d, b * c + a * d), "sum", x, y)
        ratios = kernel._added(first.ratios, second.ratios)
        return self._from_parts(x + y, steps, ratios, first, second)

    def _part_of_pi(self, n: int) -> _Turn:
        return self._normal(PI / n, self._by_lemmas(PI / n, _TABLE[n], f"PI_over_{n}"))

    def multiple(self, c: fmpq, piece: Term) -> _Turn:
        known = self.known
        if piece is PI:
            quarters, rest = int((2 * c).floor()), c - fmpq((2 * c).floor(), 2)
            if rest == 0:
                start = self.still()
            elif rest.p == 1 and int(rest.q) in _TABLE:
                start = self._part_of_pi(int(rest.q))
            else:
                start = self.atoms(normal(PI * num(rest)).term)
            return self.added(start, self._times(self._part_of_pi(2), quarters))
        if c.q == 1 and PI in piece.args and is_integer(normal(piece / PI).term):
            signs = known.itself(make("cos", piece)), half_turns(known, piece)
            unit = _Turn(piece, signs, kernel._multiple(fmpq(1), piece, normal))
            return self._times(unit, int(c))
        if c.p > kernel.MAX_MULTIPLE or piece is num(1):
            return self.atoms(normal(piece * num(c)).term)
        if c.q == 1 and piece.op == "atan":
            x, cosine = piece.args[0], ((piece.args[0] ** 2 + 1) ** HALF) ** -1
            steps = self._by_lemmas(piece, (cosine, x * cosine), "of_atan", x)
            unit = self._normal(piece, steps)
        elif c.q == 1 and piece.op == "asin":
            x = piece.args[0]
            steps = self._by_lemmas(piece, ((num(1) - x**2) ** HALF, x), "of_asin", x)
            unit = self._normal(piece, steps)
        else:
            unit = self.atoms(normal(piece / num(fmpq(c.q))).term)
        return self._times(unit, int(c.p))

    def _times(self, unit: _Turn, count: int) -> _Turn:
        if count < 2:
            return unit if count else self.still()
        half = self._times(unit, count // 2)
        even = self.added(half, half)
        return self.added(even, unit) if count % 2 else even
