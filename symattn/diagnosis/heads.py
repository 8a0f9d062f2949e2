"""Features that show in the weights: a cap on the scores, and more heads than one."""

import numpy

from symattn.diagnosis.examiner import Examiner, length


def find_soft_cap(box: Examiner) -> None:
    key_size, query_size = box.hard_sizes()
    short, query_size = (8 * box.unit,) * 2 if box.narrow else (key_size / 2**12, query_size)

    def trial() -> str | None:
        [u], [x], query = box.tokens(1, short), box.tokens(1, key_size), box.tokens(1, query_size)
        keys = numpy.array([x, -x][: box.window - 2])
        answers = [box.ask(sign * u, keys, query) for sign in (1, -1, 0)]
        effect = length(answers[0] + answers[1] - 2 * answers[2])
        if effect > 4 * box.error(answers) + 6 * box.value * short:
            return "a short key takes weight from a far longer one, so large scores are all alike"
        return None

    if box.has("norm"):
        box.note("a norm keeps the scores small, so a soft cap was not tested")
    elif box.window > 2:
        box.look_for("soft-cap", [trial] * (12 if box.coarse else 6), needed=3 if box.coarse else 1)


def find_several_heads(box: Examiner) -> None:
    """Each test is blind to some other features, so each is made only in their absence."""
    tested, hits = False, 2 if box.narrow else 1
    if box.linear and not box.has("residual", "sink"):
        tested = True
        box.look_for("several-heads", box.repeated(lambda: _outside_the_values(box), 4), hits)
    if box.linear and not box.has("rotary", "position-bias") and box.window > 3:
        tested = True
        box.look_for("several-heads", box.repeated(lambda: _no_single_pole(box), 3), hits)
    if not box.has("norm", "soft-cap") and box.window > 2:
        tested = True
        # Rounded scores can tie, and then one head watches two keys.
        trials, needed = (32, 7) if box.coarse else (10, 2)
        box.look_for("several-heads", [lambda: _two_watched_keys(box)] * trials, needed)
    if not tested:
        box.note("the other features left no test for several-heads")


def _outside_the_values(box: Examiner) -> str | None:
    """One head's answer is an average of its tokens' values."""
    u, w, b = box.tokens(3, 2 * box.unit)
    if not box.oracle.outputs and not box.has("norm") and box.constant is not None:
        # Two tokens of nearly one value leave one head the least room.
        [p], [q] = box.ask(u) - box.constant, box.ask(w) - box.constant
        u = b + 2 * (q * u - p * w) / (max(abs(p), abs(q)) or 1)
        box.start_evidence()
    answers = key, query, both = box.ask(u), box.ask(b), box.ask(u, b)
    span = key - query
    share = numpy.clip((both - query) @ span / ((span @ span) or 1), 0, 1)
    size = box.unit if box.has("norm") else float(numpy.abs([u, b]).max())
    if length(both - query - share * span) > 4 * box.error(answers, size):
        return "the answer to two tokens is no average of the answers to each"
    return None


def _no_single_pole(box: Examiner) -> str | None:
    """With one head, k copies of a key add B k/(k + z) to the answer."""
    x, b = box.tokens(2, 2 * box.unit)
    answers = [box.ask(numpy.tile(x, (k, 1)), b) for k in range(4)]
    one, two, three = (answer - answers[0] for answer in answers[1:])
    miss = length(two * three - 4 * one * three + 3 * one * two)
    error = box.error(answers, 2 * box.unit)
    if miss > 16 * error * (max(map(length, (one, two, three))) + error):
        return "more copies of a key move the answer as no single softmax does"
    return None


def _two_watched_keys(box: Examiner) -> str | None:
    key_size, query_size = box.hard_sizes()
    keys, query = box.tokens(min(4, box.window - 1), key_size), box.tokens(1, query_size)
    half = numpy.arange(len(keys))[:, None] % 2
    answers = [box.ask(keys * kept, query) for kept in (1, half, 1 - half)]
    least = 4 * box.error(answers, key_size) + 16 * box.value * query_size
    if all(length(answer - answers[0]) > least for answer in answers[1:]) and box.is_hard(
        keys, query
    ):
        return "among very long keys, of which one head would watch one, two move the answer"
    return None
