"""The oracle `noise:TAU`: off by at most TAU, and always the same for the same X."""

from collections.abc import Callable
from hashlib import blake2b

from flint import ctx, fmpq, fmpz

from symattn.errors import InputError, suggestion
from symattn.models import bounds
from symattn.models.base import Model
from symattn.numbers.arithmetic import EXACT, Balls
from symattn.numbers.balls import midpoint
from symattn.numbers.precision import working_precision
from symattn.numbers.rationals import ceil_log2, positive_rational, shorten
from symattn.numbers.sums import rising_precisions
from symattn.numbers.tokens import Tokens
from symattn.oracles.counting import CountingOracle, OracleOptions
from symattn.oracles.protocol import Answers, ErrorPromise

PATTERNS = ("random", "constant", "rounding", "hostile")
_LONG_NAMES = {"pseudo-random": "random", "constant-sign": "constant"}

# Answers lie on a grid with this many steps to one tau. An output in [n, n + 1) steps is within tau
# of every point from n + _DOWN to n + _UP.
_STEPS = 1 << 20
_DOWN, _UP = 1 - _STEPS, _STEPS

OnGrid = Callable[[Tokens], fmpz]


def make(target: Model, spec: str, options: OracleOptions) -> CountingOracle:
    tau, pattern = _tolerance(target, spec, options), _pattern(options.noise_pattern)
    step = tau / _STEPS
    noisy = _disturbed(_floor_of_output(target, step), pattern, options.seed)
    answers = Answers(f"noise:{tau}", "bounded", ErrorPromise(tau))
    identity = f"{pattern} {options.seed}"
    return CountingOracle(lambda X: noisy(X) * step, target.dim, answers, target, identity)


def _tolerance(target: Model, spec: str, options: OracleOptions) -> fmpq:
    _, colon, written = spec.partition(":")
    if colon:
        return positive_rational(written, "the TAU of noise:TAU")
    return bounds.noise_tolerance(
        target.dim,
        options.norm_bound or bounds.norm_bound(target),
        options.margin or bounds.margin(target),
        options.epsilon or bounds.DEFAULT_EPSILON,
    )


def _pattern(written: str | None) -> str:
    name = PATTERNS[0] if written is None else str(written).strip().lower()
    name = _LONG_NAMES.get(name, name)
    if name not in PATTERNS:
        raise InputError(f"unknown noise pattern {shorten(name)!r}; {suggestion(name, PATTERNS)}")
    return name


def _floor_of_output(target: Model, step: fmpq) -> OnGrid:
    """X -> floor(f(X)/step), decided exactly so that no rounding can make two answers differ."""
    bits = max(0, -ceil_log2(step)) + 64
    enclose, exact = target.forward(Balls(bits)), target.forward(EXACT)

    def floor(X: Tokens) -> fmpz:
        precisions = rising_precisions(bits)
        while True:
            with working_precision(next(precisions)):
                ball = enclose(X) / step
                if ball.is_finite() and ball.rad() < 0.125 and abs(ball) < 1 << (ctx.prec - 4):
                    nearest = midpoint(ball + 0.5).floor()
                    above, below = ball >= nearest, ball < nearest
                    break
        if not above and not below:
            below = exact(X) < nearest * step
        return nearest - 1 if below else nearest

    return floor


def _disturbed(floor: OnGrid, pattern: str, seed: int) -> OnGrid:
    def random(X: Tokens) -> fmpz:
        text = f"{seed} {[token.entries() for token in X]}"
        draw = int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
        return floor(X) + _DOWN + draw % (2 * _STEPS)

    def constant(X: Tokens) -> fmpz:
        return floor(X) + (_DOWN if seed % 2 else _UP)

    def rounding(X: Tokens) -> fmpz:
        return (floor(X) + _STEPS) // (2 * _STEPS) * (2 * _STEPS)

    def hostile(X: Tokens) -> fmpz:
        # One-token answers are pulled towards 0, which shrinks the signal that learners divide by.
        # Longer ones go against their last token's, so the errors add when it is subtracted.
        alone = floor(X[-1:])
        if len(X) == 1:
            return alone + (_DOWN if alone > 0 else _UP)
        return floor(X) + (_UP if alone > 0 else _DOWN)

    patterns = {"random": random, "constant": constant, "rounding": rounding, "hostile": hostile}
    return patterns[pattern]
