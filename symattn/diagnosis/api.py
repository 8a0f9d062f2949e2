"""`symattn.diagnose`."""

from symattn.diagnosis.examination import examine
from symattn.diagnosis.result import Diagnosis
from symattn.errors import InputError
from symattn.numbers.rationals import whole_number
from symattn.oracles.protocol import OwnedOracle, require_oracle


def diagnose(oracle: OwnedOracle, seed: int = 0) -> Diagnosis:
    """Name what sets the function apart from one plain head. Finding nothing proves nothing."""
    require_oracle(oracle)
    if oracle.answers.kind == "label":
        raise InputError("labels say too little for a diagnosis; give the output itself")
    return examine(oracle.sealed(), whole_number(seed, "seed", 0))
