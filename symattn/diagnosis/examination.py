"""The tests in their order. Each may rely on what the earlier ones found."""

import numpy

from symattn.diagnosis import calibration, heads, positions, values
from symattn.diagnosis.examiner import Examiner
from symattn.diagnosis.result import Diagnosis
from symattn.diagnosis.windows import FARTHEST, find_window
from symattn.oracles.protocol import Oracle


def examine(oracle: Oracle, seed: int, farthest: int = FARTHEST) -> Diagnosis:
    """Every query is a check query. A window is looked for up to `farthest` places back."""
    box = Examiner(oracle, seed)
    # Long tokens overflow in many a box, which then only loses that test.
    with numpy.errstate(all="ignore"):
        calibration.measure_values(box)
        calibration.find_noise(box, 1)
        if not box.value:
            box.note("no token moved the answer")
            values.find_bias(box)
            return box.diagnosis()
        values.find_norm(box)
        if not box.has("norm"):
            calibration.find_unit(box)
        calibration.find_noise(box, 3)
        values.find_sink(box)
        values.check_linearity(box)
        values.find_bias(box)
        find_window(box, farthest)
        positions.find_position_bias(box)
        heads.find_soft_cap(box)
        values.find_residual(box)
        positions.find_rotary(box)
        heads.find_several_heads(box)
    return box.diagnosis()


def examine_reach(oracle: Oracle, seed: int, farthest: int) -> Diagnosis:
    """Only the test for a window, which takes about a dozen queries if there is none."""
    box = Examiner(oracle, seed)
    with numpy.errstate(all="ignore"):
        calibration.measure_constant(box)
        find_window(box, farthest)
    return box.diagnosis()
