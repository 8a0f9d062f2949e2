"""The tactics, in the order in which they try a goal. Each may only call the kernel's rules."""

from symattn.prover.engine.goals import Tactic, on_a_share
from symattn.prover.tactics.bounds import (
    by_bounds,
    by_bounds_on_parameters,
    by_removing_a_parameter,
)
from symattn.prover.tactics.boxes import by_boxes, by_intervals
from symattn.prover.tactics.domains import by_halves, by_pieces
from symattn.prover.tactics.estimates import by_estimates, by_estimates_alone, by_the_quadrant
from symattn.prover.tactics.indirect import (
    by_cancelling,
    by_cases_in_a_fact,
    by_contraposition,
    by_sides,
    by_the_boundary,
)
from symattn.prover.tactics.integers import by_enumeration, by_integer_cases, by_the_gap
from symattn.prover.tactics.leaves import by_z3
from symattn.prover.tactics.logarithms import (
    by_exponentials,
    by_exponents,
    by_logarithms,
    by_tangents,
)
from symattn.prover.tactics.long_sums import by_many_triangles, by_separating
from symattn.prover.tactics.mean_value import (
    by_comparing_two_points,
    by_mean_value_first,
    by_mean_value_with_cuts,
    by_signs_of_divisors,
)
from symattn.prover.tactics.positivity import by_coefficients, by_groups, by_squares
from symattn.prover.tactics.radicals import (
    by_naming_a_root,
    by_power_means,
    by_squaring,
    by_squaring_few_roots,
    by_squaring_to_meet_a_fact,
)
from symattn.prover.tactics.segments import by_segment, by_segment_between_points
from symattn.prover.tactics.structure import by_factors, by_unfolding, give_up_if_false
from symattn.prover.tactics.tails import by_a_limit
from symattn.prover.tactics.variables import (
    by_a_common_angle,
    by_a_lower_degree,
    by_combining_variables,
    by_naming_an_argument,
    by_naming_an_exponential,
    by_naming_an_inverse,
    by_new_variable,
)
from symattn.prover.tactics.witnesses.cones import by_cones, by_one_atom
from symattn.prover.tactics.witnesses.products import by_products, by_products_with_tangents
from symattn.prover.tactics.witnesses.squares import by_sums_of_squares

TACTICS: tuple[Tactic, ...] = (
    give_up_if_false,
    on_a_share(by_many_triangles, 0.7),
    on_a_share(by_separating, 0.7),
    by_unfolding,
    on_a_share(by_comparing_two_points, 0.7),
    by_factors,
    by_a_common_angle,
    by_the_quadrant,
    on_a_share(by_segment_between_points, 0.7),
    by_the_gap,
    by_one_atom,
    by_groups,
    on_a_share(by_squaring_few_roots, 0.7),
    by_integer_cases,
    on_a_share(by_bounds, 0.7),
    by_squares,
    by_squaring_to_meet_a_fact,
    by_cancelling,
    by_exponents,
    by_tangents,
    by_exponentials,
    by_sides,
    by_removing_a_parameter,
    on_a_share(by_power_means, 0.7),
    on_a_share(by_naming_a_root, 0.7),
    on_a_share(by_cones, 0.7),
    on_a_share(by_products),
    on_a_share(by_a_lower_degree),
    on_a_share(by_squaring),
    on_a_share(by_the_boundary),
    by_cases_in_a_fact,
    on_a_share(by_estimates_alone),
    by_intervals,
    on_a_share(by_coefficients),
    on_a_share(by_naming_an_argument, 0.7),
    on_a_share(by_naming_an_inverse, 0.7),
    by_mean_value_first,
    on_a_share(by_naming_an_exponential, 0.7),
    on_a_share(by_logarithms, 0.7),
    on_a_share(by_combining_variables, 0.7),
    on_a_share(by_sums_of_squares, 0.7),
    by_boxes,
    on_a_share(by_estimates),
    on_a_share(by_a_limit),
    on_a_share(by_products_with_tangents),
    by_enumeration,
    on_a_share(by_segment),
    on_a_share(by_bounds_on_parameters, 0.7),
    on_a_share(by_pieces, 0.8),
    on_a_share(by_mean_value_with_cuts, 0.7),
    on_a_share(by_new_variable, 0.7),
    by_signs_of_divisors,
    by_halves,
    by_contraposition,
    by_z3,
)
