"""Check queries that tell a box with biases from one without."""

from random import Random

from flint import fmpq

from symattn.learners.core.check_queries import shown
from symattn.learners.core.result import Failed
from symattn.learners.core.scaling import ZERO_TOKEN
from symattn.numbers.exact import Exact
from symattn.numbers.rationals import ZERO, power_of_two
from symattn.numbers.tokens import Token
from symattn.oracles.protocol import Answer, Oracle


def refuse_biases(oracle: Oracle, seed: int) -> None:
    """Raise `Failed` unless f([0]) = 0 and f([x; 0]) = f([x])/2, as in every kind of model."""
    advice = "add --affine (affine=True in Python) to recover the biases too"
    at_zero = oracle.check([ZERO_TOKEN])
    if abs(Exact.of(at_zero)) > _radius(oracle, at_zero):
        raise Failed(
            f"the answer to one zero token is {shown(at_zero)}, not 0, so the box adds a "
            f"constant to its output; {advice}"
        )
    random = Random(f"biases {seed}")
    pairs = []
    for first in random.sample(range(65, 128, 2), 3):
        tops = [first, *(random.randrange(-127, 128, 2) for _ in range(oracle.dim - 1))]
        x = Token.dense(fmpq(top, 128) for top in tops)
        pairs.append((oracle.check([x]), oracle.check([x, ZERO_TOKEN])))
    rounding = ZERO
    if oracle.answers.kind == "float":
        share = min(fmpq(1, 4), oracle.dim * power_of_two(6 - (oracle.answers.bits or 0)))
        rounding = share * max(abs(alone) for alone, _ in pairs if isinstance(alone, fmpq))
        if kind := oracle.answers.token_type:
            rounding += oracle.dim * 4 * kind.least
    for alone, paired in pairs:
        allowed = rounding + _radius(oracle, alone) + 2 * _radius(oracle, paired)
        if abs(Exact.of(alone) - 2 * Exact.of(paired)) > allowed:
            raise Failed(
                f"a zero query token should weigh tokens equally, but f([x]) is {shown(alone)} "
                f"and f([x; 0]) is {shown(paired)}, so the scores seem to have a bias; {advice}"
            )


def _radius(oracle: Oracle, answer: Answer) -> fmpq:
    error = oracle.answers.error
    return error.radius(answer) if error and isinstance(answer, fmpq) else ZERO
