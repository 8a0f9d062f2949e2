"""What is evident: what the form of a term shows, with the signs of constants decided exactly."""

from contextlib import suppress
from functools import cache

from symattn.kernel.balls import sign_by_balls
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import ZERO, partial_parts
from symattn.kernel.polynomials import Ratio
from symattn.kernel.signs import ByForm, signs_by_form
from symattn.kernel.terms import Signs, Term, opened


@cache
def constant_signs(constant: Term) -> Signs:
    """One sign, or ANY if undecided, for a defined term without variables."""
    if len(signs := signs_by_form(constant)) == 1:
        return signs
    try:
        simplest = normal(constant)
    except Unable:  # too large to multiply out
        return sign_by_balls(constant)
    for root in partial_parts(constant):
        with suppress(Unable):
            if root.op == "root":  # a multiple of what vanishes there
                zero = normal(opened(root, root)).top
                if Ratio.of(simplest.top, zero).top * zero == simplest.top:
                    return ZERO
    return sign_by_balls(simplest.term) if simplest.top.terms else ZERO


class Evident(ByForm):
    def _of_constant(self, term: Term) -> Signs:
        return constant_signs(term)
