"""How exact values are written: with sigmoids wherever they fit, as text or as LaTeX."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from flint import arb, fmpq

from symattn.numbers import sums
from symattn.numbers.rationals import ONE, ZERO
from symattn.numbers.sums import Sum


@dataclass(frozen=True)
class SigmoidForm:
    """constant + the sum of c sigmoid(t) over `sigmoids` (t, c) + the sum of `quotients`."""

    constant: fmpq
    sigmoids: list[tuple[fmpq, fmpq]]
    quotients: list[tuple[Sum, Sum]]


def sigmoid_form(quotients: Iterable[tuple[Sum, Sum]]) -> SigmoidForm:
    """As s(t) = 1 - s(-t), each sigmoid can have, and gets, a positive coefficient."""
    constant, sigmoids, others = ZERO, [], []
    for top, bottom in quotients:
        term = sums.ratio(top, bottom)
        if term and not term[0]:
            constant += term[1]
        elif (
            len(bottom) == 2
            and bottom[1][1] == ONE
            and all(not exponent or exponent == bottom[1][0] for exponent, _ in top)
        ):
            score = bottom[1][0]
            start = sum((c for exponent, c in top if not exponent), ZERO)
            end = sum((c for exponent, c in top if exponent), ZERO)
            constant += min(start, end)
            sigmoids.append((score if end > start else -score, abs(end - start)))
        else:
            others.append((top, bottom))
    return SigmoidForm(constant, sigmoids, others)


@dataclass(frozen=True)
class Style:
    number: Callable[[fmpq], str]
    times: str
    sigmoid: str
    exp: str
    quotient: str


def _latex_number(number: fmpq) -> str:
    if number.q == 1:
        return str(number)
    return rf"{'-' if number < 0 else ''}\frac{{{abs(number.p)}}}{{{number.q}}}"


def latex_matrix(rows: Sequence[Sequence[fmpq]], most: int = 8) -> str:
    """The matrix, or its corner if it is large."""
    lines = [" & ".join(map(_latex_number, row[:most])) for row in rows[:most]]
    if len(rows[0]) > most:
        lines = [rf"{line} & \cdots" for line in lines]
    if len(rows) > most:
        lines.append(r"\vdots")
    body = r" \\ ".join(lines)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


TEXT = Style(str, "*", "sigmoid(%s)", "exp(%s)", "(%s)/(%s)")
LATEX = Style(_latex_number, r"\,", r"\sigma\left(%s\right)", "e^{%s}", r"\frac{%s}{%s}")


def write(quotients: Iterable[tuple[Sum, Sum]], style: Style) -> str:
    def product(coefficient: fmpq, factor: str) -> str:
        if abs(coefficient) == ONE:
            return factor if coefficient > 0 else f"-{factor}"
        return f"{style.number(coefficient)}{style.times}{factor}"

    def total(parts: Iterable[str]) -> str:
        return " + ".join(parts).replace("+ -", "- ") or "0"

    def exponentials(terms: Sum) -> str:
        return total(
            product(c, style.exp % style.number(q)) if q else style.number(c) for q, c in terms
        )

    form = sigmoid_form(quotients)
    parts = [style.number(form.constant)] if form.constant else []
    parts += [product(c, style.sigmoid % style.number(t)) for t, c in form.sigmoids]
    for top, bottom in form.quotients:
        above = exponentials(top)
        parts.append(style.quotient % (above, exponentials(bottom)) if bottom[1:] else above)
    return total(parts)


def decimal(ball: arb, digits: int) -> str:
    """The leading digits of a ball, without trailing zeros; "0" if it holds zero."""
    if not (ball > 0 or ball < 0):
        return "0"
    significand, e, exponent = ball.str(digits, radius=False).partition("e")
    if "." in significand:
        significand = significand.rstrip("0").rstrip(".")
    return significand + e + exponent
