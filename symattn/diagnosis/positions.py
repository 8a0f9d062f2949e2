"""Features that make the order of the keys matter: a position bias and a rotary embedding."""

from functools import partial

import numpy

from symattn.diagnosis.examiner import Examiner, Trial, length, near
from symattn.numbers.arrays import Array

_COPIES = (1, 4, 16)


def _swap(box: Examiner, x: Array, z: Array, query: Array, copies: int) -> tuple[Array, float]:
    """What it does to swap a run of x and a run of z, and the error that this may have."""
    xs, zs = numpy.tile(x, (copies, 1)), numpy.tile(z, (copies, 1))
    answers = box.ask(xs, zs, query), box.ask(zs, xs, query)
    size = box.unit if box.has("norm") else float(numpy.abs([x, z, query]).max())
    # The order of a long sum changes its rounding.
    return answers[0] - answers[1], (3 + copies / 4) * box.error(answers, size)


def _for_each_run(box: Examiner, trial: partial[str | None]) -> list[Trial]:
    runs = (copies for copies in _COPIES if 2 * copies < box.window)
    return [each for copies in runs for each in box.repeated(partial(trial, copies), 1)]


def find_position_bias(box: Examiner) -> None:
    reason = "the order of the keys matters even where their scores are all 0"

    def in_short_tokens(size: float, copies: int) -> str | None:
        # A rotary embedding with a bias in the query has an effect too, but one of third order.
        [x] = box.tokens(1, size * box.unit)
        whole, error = _swap(box, x, -x, box.zero, copies)
        if length(whole) <= error:
            return None
        half = _swap(box, x / 2, -x / 2, box.zero, copies)[0]
        return reason if near(2 * half, whole, 0.2) else None

    def with_a_zero_query(copies: int) -> str | None:
        [x] = box.tokens(1)
        effect, error = _swap(box, x, -x, box.zero, copies)
        return reason if length(effect) > error else None

    def whatever_the_query(copies: int) -> str | None:
        x, z, *queries = box.tokens(14)
        swaps = [_swap(box, x, z, query, copies) for query in queries]
        clear = [effect for effect, error in swaps if length(effect) > error]
        if len(clear) >= 10 and all(effect @ clear[0] > 0 for effect in clear):
            return "swapping two keys moves the answer the same way, whatever the query"
        return None

    if box.constant is not None and not box.has("bias"):
        box.look_for("position-bias", _for_each_run(box, partial(with_a_zero_query)))
    elif not box.has("norm"):
        box.look_for("position-bias", _for_each_run(box, partial(in_short_tokens, 1 / 16)))
        if box.coarse:
            box.look_for("position-bias", _for_each_run(box, partial(in_short_tokens, 1 / 2)), 2)
    elif box.window > 2:
        copies = 4 if box.window > 8 else 1
        box.look_for("position-bias", [partial(whatever_the_query, copies)] * 5, needed=3)


def find_rotary(box: Examiner) -> None:
    def trial(key_size: float, query_size: float, copies: int) -> str | None:
        [x], [query] = box.tokens(1, key_size), box.tokens(1, query_size)
        effect, error = _swap(box, x, -x, query, copies)
        if length(effect) > error:
            return "the order of the keys changes their scores with the query"
        return None

    def with_hard_attention() -> str | None:
        key_size, query_size = box.hard_sizes()
        keys, query = box.tokens(min(16, box.window - 1), key_size), box.tokens(1, query_size)
        answers = box.ask(keys, query), box.ask(keys[::-1], query)
        differ = length(answers[0] - answers[1]) > 8 * box.error(answers, key_size)
        if differ and box.is_hard(keys, query) and box.is_hard(keys[::-1], query):
            return "the order of the keys matters even at scores that swamp a position bias"
        return None

    if not box.has("position-bias"):
        for key_size, query_size in ((1, 1), (4, 1), (4, 4)) if box.coarse else ((1, 1), (4, 4)):
            sized = partial(trial, key_size * box.unit, query_size * box.unit)
            box.look_for("rotary", _for_each_run(box, sized), needed=2 if box.coarse else 1)
    elif box.has("norm", "soft-cap"):
        box.note(
            "behind a norm or a cap, a position bias hides whether there is a rotary embedding"
        )
    else:
        box.look_for("rotary", [with_hard_attention] * 16, needed=4 if box.coarse else 2)
