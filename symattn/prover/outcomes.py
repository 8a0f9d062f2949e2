"""What settling a claim takes and gives."""

from dataclasses import dataclass

from symattn.kernel.verdicts import Verdict
from symattn.prover.budget import Remark


@dataclass(frozen=True)
class Options:
    prove: bool = True
    refute: bool = True
    prune: bool = True  # by samples; soundness is tested with this off, as it hides bad steps
    levels: int = 4  # of the hunt
    trace: bool = False


@dataclass(frozen=True)
class Unknown:
    reason: str
    implication_holds: bool = False
    sizes: tuple[int, int] | None = None  # proved up to, and searched up to


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict | Unknown
    outline: tuple[Remark, ...] = ()
    trace: tuple[Remark, ...] = ()
    faults: int = 0  # steps that the kernel rejected, of which there should be none
