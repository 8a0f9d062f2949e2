"""Check queries that tell a box with biases from one without."""

from random import Random

from flint import fmpq

from symattn.learners.core.check_queries import shown
from symattn.learners.core.scaling import ZERO_TOKEN
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import ZERO, power_of_two
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Oracle


def bias_evidence(oracle: Oracle, seed: int) -> str:
    """Empty if f([0]) = 0 and f([x; 0]) = f([x])/2, as in every kind of model without biases."""
    radius = oracle.answers.radius
    at_zero = oracle.check([ZERO_TOKEN])
    if abs(Exact.of(at_zero)) > radius(at_zero):
        return f"the answer to one zero token is {shown(at_zero)}, not 0"
    random = Random(f"biases {seed}")
    pairs = []
    for first in random.sample(range(65, 128, 2), 3):
        tops = [first, *(random.randrange(-127, 128, 2) for _ in range(oracle.dim - 1))]
        x = Token.dense(fmpq(top, 128) for top in tops)
        pairs.append((oracle.check([x]), oracle.check([x, ZERO_TOKEN])))
    rounding = ZERO
    if kind := oracle.answers.float_type:
        share = min(fmpq(1, 4), oracle.dim * power_of_two(6 - kind.bits))
        rounding = share * max(abs(alone) for alone, _ in pairs if isinstance(alone, fmpq))
        rounding += oracle.dim * 4 * kind.least
    for alone, paired in pairs:
        allowed = rounding + radius(alone) + 2 * radius(paired)
        if abs(Exact.of(alone) - 2 * Exact.of(paired)) > allowed:
            return (
                f"a zero query token should weigh tokens equally, but f([x]) is {shown(alone)} "
                f"and f([x; 0]) is {shown(paired)}"
            )
    return ""
