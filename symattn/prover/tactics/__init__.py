"""The tactics, in the order in which they try a goal. Each may only call the kernel's rules."""

from symattn.prover.engine.goals import Tactic
from symattn.prover.tactics.boxes import by_boxes, by_intervals
from symattn.prover.tactics.domains import by_halves, by_pieces
from symattn.prover.tactics.estimates import by_estimates, by_estimates_alone
from symattn.prover.tactics.indirect import (
    by_cancelling,
    by_cases_in_a_fact,
    by_contraposition,
    by_sides,
)
from symattn.prover.tactics.integers import by_integer_cases, by_the_gap
from symattn.prover.tactics.leaves import by_z3
from symattn.prover.tactics.logarithms import by_exponentials, by_exponents, by_logarithms
from symattn.prover.tactics.mean_value import by_mean_value
from symattn.prover.tactics.positivity import (
    by_bounds,
    by_bounds_on_parameters,
    by_groups,
    by_squares,
)
from symattn.prover.tactics.radicals import (
    by_naming_a_root,
    by_squaring,
    by_squaring_to_meet_a_fact,
)
from symattn.prover.tactics.segments import by_segment, by_segment_between_points
from symattn.prover.tactics.structure import by_factors, by_unfolding, give_up_if_false
from symattn.prover.tactics.tails import by_a_limit
from symattn.prover.tactics.variables import (
    by_a_common_angle,
    by_combining_variables,
    by_new_variable,
)
from symattn.prover.tactics.witnesses.cones import by_cones, by_one_atom
from symattn.prover.tactics.witnesses.products import by_products, by_products_with_tangents
from symattn.prover.tactics.witnesses.squares import by_sums_of_squares

TACTICS: tuple[Tactic, ...] = (
    give_up_if_false,
    by_unfolding,
    by_factors,
    by_a_common_angle,
    by_segment_between_points,
    by_the_gap,
    by_one_atom,
    by_groups,
    by_squaring,
    by_integer_cases,
    by_bounds,
    by_squares,
    by_squaring_to_meet_a_fact,
    by_cancelling,
    by_exponents,
    by_exponentials,
    by_sides,
    by_naming_a_root,
    by_cones,
    by_products,
    by_cases_in_a_fact,
    by_estimates_alone,
    by_intervals,
    by_mean_value,
    by_logarithms,
    by_combining_variables,
    by_sums_of_squares,
    by_boxes,
    by_estimates,
    by_a_limit,
    by_products_with_tangents,
    by_segment,
    by_bounds_on_parameters,
    by_new_variable,
    by_pieces,
    by_halves,
    by_contraposition,
    by_z3,
)
