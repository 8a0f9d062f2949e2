"""The function under test, with the count of its calls and a record of what they showed."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log2

from symattn.audits.calling import Reply, Subject
from symattn.audits.judging import Judgement, judge
from symattn.audits.task import Case, Task, length, row_count

_TIMED_SCORES = 256  # a call with fewer says nothing of the time that a long one will take


class OutOfCalls(Exception):
    """The budget is spent."""


@dataclass
class Worst:
    """Of the calls at one length, or at one size of scores."""

    ulps: float | None = None
    share: float = 0.0  # of the bound
    no_number: bool = False  # a finding that has no error to plot

    def take(self, other: "Worst") -> None:
        if other.ulps is not None:
            self.ulps = max(self.ulps or 0.0, other.ulps)
        self.share, self.no_number = max(self.share, other.share), self.no_number or other.no_number


class Bench:
    def __init__(
        self, subject: Subject, task: Task, budget: int, timeout: float, tick: Callable[[int], None]
    ) -> None:
        self.task, self.budget, self.timeout = task, budget, timeout
        self.calls, self.printed = 0, ""
        self.seconds = 0.0  # that the function has taken to answer
        self.by_length: dict[int, Worst] = {}
        self.by_size: dict[int, Worst] = {}  # keyed by log2 of the size
        self._subject, self._tick = subject, tick
        self._times: dict[tuple[int, int], tuple[int, int, float]] = {}

    def call(self, case: Case, timeout: float | None = None) -> Reply:
        if self.calls >= self.budget:
            raise OutOfCalls
        self.calls += 1
        m, n = row_count(case), length(case)
        # A function that is merely slow is not to be taken for one that hangs.
        reply = self._subject.call(case, (timeout or self.timeout) + 4 * self.foreseen(m, n))
        self.seconds += reply.seconds
        if m * n >= _TIMED_SCORES and reply.answer is not None:
            self._times[m.bit_length(), n.bit_length()] = m, n, reply.seconds
        self.printed = self.printed or reply.printed
        self._tick(self.calls)
        return reply

    def foreseen(self, m: int, n: int) -> float:
        """The seconds that m rows against n keys should take at most, going by earlier calls."""
        if m * n < _TIMED_SCORES:
            return 0.0
        scaled = (t * max(1, m / i) * max(1, n / j) for i, j, t in self._times.values())
        return min(scaled, default=0.0)

    def test(self, case: Case, timeout: float | None = None, exactly: bool = False) -> Judgement:
        return self.judged(case, self.call(case, timeout), exactly)

    def judged(self, case: Case, reply: Reply, exactly: bool = False) -> Judgement:
        at_length = self.by_length.setdefault(length(case), Worst())
        if reply.answer is None:
            # Refusing a row that has no true answer is sound.
            fault = "" if self.task.blind_rows(case).any() else reply.fault
            at_length.no_number |= bool(fault)
            return Judgement(case, fault, reply.message, severity=1.0, fatal=reply.fatal)

        def is_record(ulps: float, size: float) -> bool:
            records = (at_length.ulps, self._at_size(size).ulps)
            return exactly or any(record is None or ulps > record for record in records)

        judgement = judge(self.task, case, reply.answer, is_record)
        broken = judgement.fault == "non-finite"
        for worst in (at_length, self._at_size(judgement.size)):
            worst.take(Worst(no_number=True) if broken else Worst(judgement.ulps, judgement.share))
        return judgement

    def _at_size(self, size: float) -> Worst:
        power = round(log2(max(size, 2.0**-16)))
        # Steps widen far out, where fewer cases fall.
        step = 1 if abs(power) < 16 else 4 if abs(power) < 64 else 32
        return self.by_size.setdefault(power // step * step, Worst())
