"""A sliding window: a token's effect on the answer stops at once, at some distance."""

from time import thread_time

import numpy

from symattn.diagnosis.examiner import Examiner, length
from symattn.oracles.protocol import Unanswered

# One more than the widest window, since some count the query's own place and some do not.
FARTHEST = 4097
_DISTANCES = (4, 16, 64, 256, 1023, FARTHEST)
# A box in SymPy or mpmath that forms all N^2 scores would take hours at the next distance.
_MOST_SECONDS = 1.0


class _Reach:
    """How much one long token, some places before the query, moves the answer."""

    def __init__(self, box: Examiner, size: float) -> None:
        self._box = box
        self._filler = box.zero if box.constant is not None else box.tokens(1)[0]
        draws = [(self._effect(x, 1)[0], x) for x in box.tokens(3 if box.coarse else 1, size)]
        nearest, self._token = max(draws, key=lambda draw: draw[0])
        # A weight that has decayed underflows in the end, and that is no window.
        self._floor = nearest * max(2.0**-60, 64 * float(box.type.least))

    def _effect(self, token: numpy.ndarray, distance: int) -> tuple[float, float]:
        rest = numpy.tile(self._filler, (distance, 1))
        answers = self._box.ask(token, rest), self._box.ask(-token, rest)
        return length(answers[0] - answers[1]), 2 * self._box.error(answers)

    def at(self, distance: int) -> float:
        """In units of the answers' error."""
        effect, error = self._effect(self._token, distance)
        return effect / ((error + self._floor) or numpy.inf)


def find_window(box: Examiner, farthest: int) -> None:
    # A softmax that does not subtract its largest score can overflow on the longer token.
    for size in (64, 1):
        try:
            reach = _Reach(box, size * box.unit)
            break
        except Unanswered as error:
            if size == 1:
                box.note(f"the test for window was left out, because {error}")
                return
    try:
        _search(box, reach, farthest)
    except Unanswered as error:
        box.note(f"the test for window was cut short, because {error}")


def _sees_only_itself(box: Examiner) -> str | None:
    *keys, b = box.tokens(5)
    alone = box.ask(b)
    if box.value * box.unit < 32 * box.error([alone]):
        return None
    for key in keys:
        if length(box.ask(key, b) - alone) > 2 * box.error([alone]):
            return None
    box.window = 1
    return "no token but the query moves the answer"


def _search(box: Examiner, reach: _Reach, farthest: int) -> None:
    if reach.at(1) <= 1:
        if box.value:
            box.look_for("window", [lambda: _sees_only_itself(box)])
        return
    seen = 1
    for unseen in (distance for distance in _DISTANCES if distance <= farthest):
        began = thread_time()
        try:
            if reach.at(unseen) <= 1:
                break
        except Unanswered as error:
            box.note(f"a window of over {seen:,} tokens was not tested, because {error}")
            return
        seen = unseen
        slow = not box.oracle.answers.token_type and thread_time() - began > _MOST_SECONDS
        if slow and seen < farthest:
            box.note(f"a window of over {seen:,} tokens was not tested, because the box is slow")
            return
    else:
        return
    while unseen - seen > 1:
        middle = (seen + unseen) // 2
        seen, unseen = (seen, middle) if reach.at(middle) <= 1 else (middle, unseen)
    # Under a position bias the effect fades. Here it must stop where it would still have shown.
    fading = min(1, reach.at(seen) / reach.at(seen - 1)) if seen > 1 else 1
    box.start_evidence()
    if reach.at(seen) * fading > 8 * max(reach.at(unseen), 1 / 2):
        box.window = unseen
        box.record(
            "window",
            f"a token {seen:,} places before the query moves the answer and one at {unseen:,} "
            f"does not, so the query sees {unseen:,} tokens, itself included",
        )
