"""What the other tests need first: the size of the values, the noise, and the scale of scores."""

from contextlib import suppress
from math import comb, log2

import numpy

from symattn.diagnosis.examiner import Examiner, length
from symattn.numbers.arrays import Array, rounded
from symattn.numbers.exact import Exact
from symattn.oracles.protocol import Unanswered

_FIRST_SIZES = (1, 2**-3, 2**-6, 2**-10, 2**-20)
_POINTS = 11
# The unit is where the scores move an answer by between these shares of a token's value.
_WEAK, _STRONG = 0.04, 0.22
_MOST_UNIT_BITS = 30


def measure_constant(box: Examiner) -> None:
    """A norm with no epsilon has no answer to a zero token."""
    with suppress(Unanswered):
        box.constant = box.ask(box.zero, box.zero)


def measure_values(box: Examiner) -> None:
    """Raises `Unanswered` if the box answers nothing, however short the tokens."""
    measure_constant(box)
    for size in _FIRST_SIZES:
        box.unit = size
        try:
            # Heads can cancel on one token, so some of the queries have more.
            draws = [box.tokens(count) for count in (1, 1, 1, 1, 3, 3)]
            odd_parts = [length(box.ask(X) - box.ask(-X)) / 2 for X in draws]
        except Unanswered as error:
            refusal = error
        else:
            box.value = max(odd_parts) / box.unit
            return
    raise refusal


def find_noise(box: Examiner, count: int) -> None:
    """Along a line of sequences of so many tokens. What is found widens every later tolerance."""
    steps = [2.0**-4] if box.type.bits < 20 else [2.0**-6, 2.0**-12]
    for step in steps:
        with suppress(Unanswered):
            level, size = _roughness(box, count, step)
            stated = box.oracle.answers.gauge
            relative = float(stated.relative)
            if box.oracle.answers.token_type:
                relative = max(relative, 2.0**-box.type.bits) * (8 + box.dim**0.5)
            outputs = (box.oracle.outputs or 1) ** 0.5
            if level > 2 * (relative * size + float(stated.absolute) * outputs):
                # A sharp bend can pass for noise on one line, and hardly on two.
                level = min(level, _roughness(box, count, step)[0])
                if level > relative * size + float(stated.absolute) * outputs:
                    box.absolute = max(box.absolute, 8 * level / outputs)
                    reason = (
                        f"answers along a straight line scatter by about {level:.1g}, which is "
                        f"more than {box.oracle.answers.name} allows"
                    )
                    box.record("noise", reason)
            box.relative = max(box.relative, (4 if box.has("noise") else 1) * level / (size or 1))


def _roughness(box: Examiner, count: int, step: float) -> tuple[float, float]:
    """The noise along one line, and the size of the answers there.

    Differences of rising order shrink on a smooth function and level off on noise (Moré and Wild,
    "Estimating computational noise", 2011).
    """
    box.start_evidence()
    start, direction = box.tokens(count, 1), box.on_grid(box.tokens(count, step))
    line = [box.unit * (start + (j - _POINTS // 2) * direction) for j in range(_POINTS)]
    answers = numpy.array([box.ask_raw(X) for X in line])
    if isinstance(answers.flat[0], Exact):
        return 0, 1

    def level(order: int) -> float:
        differences: Array = rounded(numpy.diff(answers, order, axis=0))
        return float(length(differences) / (len(differences) * comb(2 * order, order)) ** 0.5)

    size = length(rounded(answers[0])) + box.value * box.unit
    return level(6) if level(7) > level(4) / 8 else 0, size


def find_unit(box: Examiner) -> None:
    """Without scores, the keys x and -x add up to two zero tokens."""
    draws = box.tokens(8 if box.coarse else 4, 1).reshape(-1, 2, box.dim)
    start, tried = box.unit, set()

    def effect() -> float:
        shares = []
        for x, b in draws * box.unit:
            query = b / 4
            answers = box.ask(x, -x, query), box.ask(-x, x, query), box.ask(0 * x, 0 * x, query)
            moved = length(answers[0] + answers[1] - 2 * answers[2]) / 2
            shares.append(max(0, moved - 2 * box.error(answers)) / (box.value * box.unit))
        return max(shares)

    while box.unit not in tried:
        tried.add(box.unit)
        try:
            share = effect()
        except Unanswered:
            share = numpy.inf
        if share > _STRONG:
            box.unit /= 2 if share < 2 * _STRONG else 4
        elif share < _WEAK:
            box.unit *= 2 ** min(4, max(1, round(log2(_WEAK / share) / 2))) if share else 4
        if abs(log2(box.unit)) > min(_MOST_UNIT_BITS, box.type.top // 2):
            box.unit = start
            return
