"""The tactics, in the order in which they try a goal. Each may only call the kernel's rules."""

from symattn.prover.engine.goals import Tactic
from symattn.prover.tactics.boxes import by_boxes, by_intervals
from symattn.prover.tactics.domains import by_halves, by_new_variable, by_pieces
from symattn.prover.tactics.indirect import by_contraposition, by_sides
from symattn.prover.tactics.leaves import by_z3
from symattn.prover.tactics.logarithms import by_exponentials, by_exponents, by_logarithms
from symattn.prover.tactics.mean_value import by_mean_value
from symattn.prover.tactics.positivity import (
    by_bounds,
    by_bounds_on_parameters,
    by_groups,
    by_squares,
)
from symattn.prover.tactics.raising import by_cancelling, by_raising
from symattn.prover.tactics.segments import by_segment, by_segment_between_points
from symattn.prover.tactics.structure import by_factors, by_unfolding, give_up_if_false
from symattn.prover.tactics.witnesses.cones import by_cones, by_one_atom
from symattn.prover.tactics.witnesses.products import by_products, by_products_with_tangents
from symattn.prover.tactics.witnesses.squares import by_sums_of_squares

TACTICS: tuple[Tactic, ...] = (
    give_up_if_false,
    by_unfolding,
    by_factors,
    by_segment_between_points,
    by_one_atom,
    by_groups,
    by_bounds,
    by_squares,
    by_raising,
    by_cancelling,
    by_exponents,
    by_exponentials,
    by_sides,
    by_products,
    by_cones,
    by_sums_of_squares,
    by_intervals,
    by_mean_value,
    by_logarithms,
    by_boxes,
    by_products_with_tangents,
    by_segment,
    by_bounds_on_parameters,
    by_new_variable,
    by_pieces,
    by_halves,
    by_contraposition,
    by_z3,
)
