"""The two-token probe: f([a + b; b]) = b.v + s(a^T W b)(a.v)."""

from flint import fmpq

from symattn.errors import Undecided
from symattn.learners.core.answers import Ask
from symattn.learners.core.result import Failed
from symattn.numbers.arithmetic import Arithmetic, Number
from symattn.numbers.exact import DomainError, Exact, OutsideField
from symattn.numbers.rationals import ONE, ceil_log2, power_of_two, shorten
from symattn.numbers.tokens import Token, Tokens


class Saturated(Failed):
    """The answer's error hides how far the attention weight is from 0 or 1."""


def measure_score(
    K: Arithmetic, ask: Ask, a: Token, b: Token, a_value: Number, b_value: Number
) -> Number:
    """a^T W b from one query, given a.v != 0 and b.v. Exact answers give a rational."""
    X = [a + b, b]
    answer = ask(X)
    if type(answer) is Exact and (score := _read_off(answer, a_value, b_value)) is not None:
        return score
    rise = answer - b_value
    try:
        return K.log_ratio(rise, a_value - rise)
    except (DomainError, ZeroDivisionError):
        weight = K.ball(rise / a_value).str(6, radius=False)
        raise Failed(
            f"the answer to {describe(X)} gives an attention weight of {weight}, outside (0, 1), "
            "so it does not come from one head"
        ) from None
    except OutsideField:
        raise Failed(
            f"the answer to {describe(X)} gives the weight {shorten(str(rise / a_value), 80)}, "
            "which is no sigmoid of a rational, so it does not come from one rational head"
        ) from None
    except Undecided:
        raise Saturated(
            f"the answer to {describe(X)} is too coarse to tell its attention weight from 0 or 1"
        ) from None


def _read_off(answer: Exact, a_value: Number, b_value: Number) -> fmpq | None:
    """The score, if the answer is written as (y + z e^t)/(1 + e^t) for the two tokens' values.

    Nearly all of a target's exact answers are, and this takes a third of the logit's time.
    """
    try:
        [(((s, y), (t, z)), ((_, _), (exponent, weight)))] = answer.quotients
    except ValueError:
        return None
    if s or weight is not ONE or t is not exponent:
        return None
    if z == b_value:
        return -t if y - z == a_value and a_value else None
    return t if y == b_value and z - y == a_value else None


def shrink_for(norm_bound: fmpq | None) -> fmpq:
    """A power of two that brings the scores of unit vectors to at most 1."""
    return ONE if norm_bound is None else power_of_two(-ceil_log2(norm_bound))


def describe(X: Tokens) -> str:
    """A short form of a sparse query for messages, such as [e0 + 1/2 e1; 1/2 e1]."""

    def token(x: Token) -> str:
        terms = (f"e{i}" if entry == 1 else f"{entry} e{i}" for i, entry in x.entries().items())
        return shorten(" + ".join(terms).replace("+ -", "- ") or "0")

    return f"[{'; '.join(map(token, X))}]"
