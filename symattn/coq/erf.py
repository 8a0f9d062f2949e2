"""Coq Interval has no erf. On a short range it is a polynomial and a rest that Coq can bound."""

from dataclasses import dataclass

from flint import arb, ctx, fmpq

from symattn.coq.files import Code, File, Unsupported
from symattn.kernel.terms import Term

ERF_BITS = (12, 16, 20, 24, 32, 48, 64, 96)
_DEGREES, _SPARE_BITS = (0, 2, 4, 6, 8, 12, 16, 24), 40


@dataclass(frozen=True)
class Approximation:
    """`lemma` says that from low to high, erf is within `bound` of the polynomial."""

    argument: Term
    low: fmpq
    high: fmpq
    polynomial: tuple[str, str]  # its coefficients, and its centre
    bound: fmpq
    lemma: Code


def _rounded(value: arb, bits: int) -> fmpq:
    return fmpq((value.mid().fmpq() * 2**bits).floor(), 2**bits)


def approximation(file: File, argument: Term, values: arb, bits: int) -> Approximation:
    """For an argument whose values are in this ball."""
    with ctx.workprec(256):
        reach = values.rad() * 9 / 8 + arb(2) ** -(bits + 4)
        low, centre, high = (_rounded(values.mid() + k * reach, bits + 8) for k in (-1, 0, 1))
        bound, whole, width = fmpq(1, 2**bits), arb(low).union(arb(high)), high - low
        slack = bound / (2 * width)  # for the slope
        for degree in _DEGREES:
            last = _series(whole, degree + 1)[-1]
            if abs(last) * (degree + 1) * arb(width / 2) ** degree < arb(slack / 4):
                break
        else:
            raise Unsupported("erf is estimated on too wide a range")
        places = bits + 12 + degree * int(width.ceil()).bit_length()
        coefficients = [_rounded(c, places) for c in _series(arb(centre), degree)]
    polynomial = "[" + "; ".join(map(str, coefficients)) + "]", f"({centre})"
    ends, precision = f"({low}) ({high})", f"i_prec {bits + _SPARE_BITS}"
    start = "rewrite erf_0; interval with" if centre == 0 else "unfold erf; integral with"
    options = precision if centre == 0 else f"{precision}, i_degree {8 + bits // 6}, i_fuel 500"
    lemma = file.by_tactic(
        f"forall x, {low} <= x <= {high} ->\n"
        f"  - ({bound}) <= erf_rest {' '.join(polynomial)} x <= {bound}",
        f"apply (erf_near _ _ {ends} ({bound / 2}) ({slack})); cbv [horner horner_slope];\n"
        f"  [{start} ({options})\n"
        f"  | intros; interval with ({precision}, i_bisect x, i_taylor x, i_degree {degree + 3})\n"
        "  | lra]",
        "Coquelicot.Coquelicot",
        "Interval.Tactic",
    )
    return Approximation(argument, low, high, polynomial, bound, lemma)


def _series(at: arb, degree: int) -> list[arb]:
    """Taylor coefficients, by the recurrence of Hermite's polynomials."""
    slope = (-at * at).exp() * 2 / arb.pi().sqrt()
    found = [at.erf(), slope]
    for k in range(degree - 1):
        found.append(-2 * (at * (k + 1) * found[k + 1] + k * found[k]) / ((k + 1) * (k + 2)))
    return found[: degree + 1]
