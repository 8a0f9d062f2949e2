"""Features that show in the values: a norm, a sink, biases and a residual connection."""

from functools import partial

import numpy

from symattn.diagnosis.examiner import Examiner, length, near
from symattn.numbers.arrays import Array


def find_norm(box: Examiner) -> None:
    def trial(size: float) -> str | None:
        # Behind a norm, f([t x]) - f([-t x]) is a constant, plus a multiple of t for a residual.
        [x] = box.tokens(1, size * box.unit)
        answers = [[box.ask(sign * t * x) for sign in (1, -1)] for t in (1, 2, 4, 8)]
        odd = [plus - minus for plus, minus in answers]
        first, *later = (2 * odd[i] - odd[i + 1] for i in range(3))
        if length(first) > 12 * box.error(answers[1]) and all(near(y, first, 0.25) for y in later):
            return "a token's value stays the same as the token grows longer"
        return None

    def acts_on_each_token() -> None:
        x, b = box.tokens(2, 4 * box.unit)
        answers = box.ask(x, b), box.ask(2 * x, b)
        if length(answers[0] - answers[1]) > 0.05 * box.value * box.unit + 4 * box.error(answers):
            box.linear = False

    sizes = (1, 1, 4, 4, 64) if box.coarse else (4, 2**10)
    if box.look_for("norm", [partial(trial, size) for size in sizes]):
        box.try_each([acts_on_each_token] * 2)


def find_sink(box: Examiner) -> None:
    def trial(size: float) -> str | None:
        b = box.tokens(1, size * box.unit)
        answers = box.ask(b), box.ask(b.repeat(4, axis=0))
        if length(answers[0] - answers[1]) > 4 * box.error(answers, _counted(box, size)):
            return "four copies of a token get another answer than one, so weight goes elsewhere"
        return None

    box.look_for(
        "sink", box.repeated(partial(trial, 1), 6) + box.repeated(partial(trial, 1 / 8), 1)
    )


def check_linearity(box: Examiner) -> None:
    """A network after the heads would mislead the tests that take the output for their sum."""

    def trial(constant: Array) -> None:
        x, z = box.tokens(2)
        answers = [box.ask(token) for token in (x, z, x + z, -x - z, -x, -z)]
        sums = answers[0] + answers[1] + answers[3], answers[4] + answers[5] + answers[2]
        if max(length(total - 3 * constant) for total in sums) > 8 * box.error(answers, box.unit):
            box.linear = False

    if not box.has("norm", "sink") and box.constant is not None:
        box.try_each([partial(trial, box.constant)] * 3)
    if not box.linear:
        box.note("the output is not linear in the heads' averages, so some tests were left out")


def find_bias(box: Examiner) -> None:
    def constant() -> str | None:
        answer = box.ask(box.zero, box.zero)
        if length(answer) > 2 * box.error([answer]):
            return "zero tokens get an answer that is not 0"
        return None

    def in_the_scores(size: float) -> str | None:
        [x] = box.tokens(1, size * box.unit)
        answers = box.ask(x, box.zero), box.ask(-x, box.zero)
        if length(answers[0] + answers[1]) > 4 * box.error(answers, _counted(box, size)):
            return "a zero query weighs x and -x differently, so the scores have a bias"
        return None

    box.look_for("bias", [constant])
    if box.linear and box.constant is not None:
        sizes = (1, 32, 2**10)
        box.look_for("bias", [t for s in sizes for t in box.repeated(partial(in_the_scores, s), 1)])


def find_residual(box: Examiner) -> None:
    def past_the_norm() -> str | None:
        [b] = box.tokens(1, 256 * box.unit)
        answers = [box.ask(t * b) for t in (1, 2, 4)]
        rise = answers[1] - answers[0]
        if length(rise) > 8 * box.error(answers) and near((answers[2] - answers[1]) / 2, rise, 0.2):
            return (
                "the answer grows with the query token, though the norm hides that from the heads"
            )
        return None

    def among_equal_weights() -> str | None:
        [b] = box.tokens(1, box.unit / 16)
        answers = [[box.ask(-t * b, t * b), box.ask(t * b, -t * b)] for t in (1, 1 / 4)]
        whole, quarter = (last - first for last, first in answers)
        if length(whole) > 8 * box.error(answers[0], box.unit / 16) and near(
            4 * quarter, whole, 0.25
        ):
            return "of two tokens too short to have scores, the last counts differently"
        return None

    def while_looking_elsewhere() -> str | None:
        size = box.hard_sizes()[0] / (8 if box.narrow else 1)
        [b] = box.tokens(1, size / (32 if box.coarse else 2**10))
        effects = []
        # Under a cap the query keeps some weight, but more keys make it less.
        for pairs in (3, 8):
            keys = _signed(box.tokens(pairs, size))
            answers = box.ask(keys, 2 * b), box.ask(keys, b)
            effects.append((answers[0] - answers[1], answers))
        (first, ours), (second, theirs) = effects
        error = box.error([*ours, *theirs])
        elsewhere = length(ours[0] - theirs[0]) > length(first)
        if elsewhere and length(first) > 2 * error and near(second, first, 0.15):
            return "the query token moves the answer while the heads attend to other tokens"
        return None

    if box.window == 1:
        return
    if box.has("norm"):
        box.look_for("residual", [past_the_norm] * 2)
        return
    if not box.has("position-bias"):
        box.look_for("residual", box.repeated(among_equal_weights))
    if not box.has("soft-cap") or (box.window > 16 and not box.has("position-bias")):
        box.look_for("residual", box.repeated(while_looking_elsewhere, 3), needed=2)


def _signed(tokens: Array) -> Array:
    return numpy.stack([tokens, -tokens], axis=1).reshape(-1, tokens.shape[1])


def _counted(box: Examiner, size: float) -> float:
    """The size that a token of so many units has for the heads."""
    return box.unit * (1 if box.has("norm") else size)
