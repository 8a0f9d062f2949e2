"""Whether a formula holds at one point, decided exactly."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import isqrt
from typing import cast

from flint import arb, ctx, fmpq

from symattn.kernel.balls import ball
from symattn.kernel.derivatives import derivative, formula_for, is_plain_diff
from symattn.kernel.errors import TermError, Unable, require
from symattn.kernel.evidence import Evident, constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.notation import larger
from symattn.kernel.operators import (
    ANY,
    FALSE,
    HALF,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    domain,
    exp,
    has_sign,
    log,
)
from symattn.kernel.terms import (
    INDEX,
    OPERATORS,
    REAL,
    SIZE,
    Formula,
    Signs,
    Term,
    bind,
    generic,
    make,
    new_variable,
    num,
    opened,
    product,
    rebuilt,
    replace,
    total,
)

Value = Term | tuple["Value", ...]  # a vector is a tuple of terms, and a matrix a tuple of rows
Point = Mapping[Term, Value]
MAX_RANGE, MAX_PIVOT = 10**6, 200
TRUE = has_sign(num(0), ZERO)


def check_point(point: Point, variables: list[Term]) -> None:
    """Require a value of the right kind and size, made of defined constants, for each variable."""
    require(set(point) == set(variables), "a point gives a value to each variable, and no other")

    def check(value: Value, sizes: list[int]) -> None:
        if isinstance(value, Term):
            plain = value.kind == "r" and value.is_core and not (value.free or value.loose)
            require(plain and not sizes, "an entry is not a plain constant")
            require(constant(written_out(value, {})), "an entry is undefined")
        else:
            require(sizes and len(value) == sizes[0], "a value has another size")
            for part in dict.fromkeys(value):
                check(part, sizes[1:])

    for x in sorted(variables, key=lambda x: x.op != SIZE):
        sizes = [_whole(written_out(size, point)) for size in x.sizes]
        check(point[x], sizes if x.shape else [])
        if x.op != REAL and isinstance(value := point[x], Term):
            require(value.op == "num" and value.number.q == 1, f"{x.name} is not an integer")
            require(x.op != SIZE or value.number >= 1, f"the size {x.name} is below 1")
            require(x.op != INDEX or 0 <= value.number < sizes[0], f"{x.name} is out of range")


def _whole(term: Term) -> int:
    value = term if term.op == "num" else None if term.free else constant(term)
    number = (
        None if value is None else value.number if value.op == "num" else normal(value).constant
    )
    if number is None or number.q != 1:
        raise Unable("a subscript or the end of a range is not a known integer")
    return int(number)


def written_out(term: Term, point: Point) -> Term:
    """A core term or formula without sums or subscripts, at the point's sizes and integers.

    The point's real values may be any terms, and a real variable without one stays.
    """
    done: dict[tuple[Term, ...], Term] = {}

    def visit(part: Term, bound: tuple[Term, ...]) -> Term:
        if part.op == "bound":
            return bound[part.loose.bit_length() - 1]
        key = (part, *[value for n, value in enumerate(bound) if part.loose >> n & 1])
        if key not in done:
            done[key] = apply(part, bound)
        return done[key]

    def looked_up(value: Value, subscripts: list[Term]) -> Term:
        if any(j.op != "num" and not j.free and constant(j) is None for j in subscripts):
            return UNDEFINED
        for j in map(_whole, subscripts):
            if isinstance(value, tuple):  # out of range, any value will do
                value = value[j] if 0 <= j < len(value) else num(0)
        if not isinstance(value, Term):
            raise TermError("a value has another shape than its variable")
        return written_out(value, {}) if value.args else value

    def apply(part: Term, bound: tuple[Term, ...]) -> Term:
        args = part.args
        if part.op == "entry":
            return looked_up(point[args[0]], [visit(arg, bound) for arg in args[1:]])
        if part in point:
            return looked_up(point[part], [])
        if part.op == "top":
            places = [num(j) for j in range(_whole(visit(args[0].args[0], bound)))]
            body = args[0].args[1].args[1]
            return _top([visit(body, (k, j, *bound)) for j in places for k in places])
        if (first := OPERATORS[part.op].binds_from) is None:
            return rebuilt(part, [visit(arg, bound) for arg in args]) if args else part
        outer = [visit(arg, bound) for arg in args[:first]]
        if part.op in ("diff", "root"):
            t = new_variable()
            return bind(part.op, t, *outer, visit(args[-1], (t, *bound)))
        low, high = map(_whole, outer)
        if high - low > MAX_RANGE:
            raise Unable(f"a range has more than {MAX_RANGE:,} places")
        columns = [[visit(a, (num(j), *bound)) for j in range(low, high)] for a in args[first:]]
        return _WRITTEN[part.op](*columns)

    return visit(term, ())


def _greatest(tests: list[Term], values: list[Term]) -> Term:
    if any(test.free for test in tests):
        raise Unable("the values that a maximum selects are not known")
    if None in map(constant, tests):
        return UNDEFINED
    pairs = zip(tests, values, strict=True)
    kept = list(dict.fromkeys(x for test, x in pairs if _within(constant(test) or test, POSITIVE)))
    while len(kept) > 1:
        kept = [_larger(*kept[n : n + 2]) for n in range(0, len(kept), 2)]
    return kept[0] if kept else UNDEFINED


def _larger(x: Term, y: Term | None = None) -> Term:
    if y is None or x.free or y.free:
        return x if y is None else larger(x, y)
    gap = constant(x - y)
    signs = ANY if gap is None else constant_signs(gap)
    return larger(x, y) if signs == ANY else y if signs == NEGATIVE else x


def _gathered(parts: list[Term], repeated: Callable[[Term, int], Term]) -> list[Term]:
    """Equal parts as one, so that a long vector of few values stays short."""
    return [repeated(x, n) if n > 1 else x for x, n in Counter(parts).items()]


def _joined(op: str, empty: Formula) -> Callable[[list[Formula]], Formula]:
    def join(repeated: list[Formula]) -> Formula:
        parts = list(dict.fromkeys(repeated)) or [empty]
        return make(op, *parts) if len(parts) > 1 else parts[0]

    return join


_WRITTEN: dict[str, Callable[..., Term]] = {
    "sum": lambda parts: total(_gathered(parts, Term.__mul__)),
    "prod": lambda parts: product(_gathered(parts, Term.__pow__)),
    "greatest": _greatest,
    "all": _joined("and", TRUE),
    "any": _joined("or", FALSE),
}


def _top(entries: list[Term]) -> Term:
    if len(entries) == 4:
        a, b, c, d = entries
        return (a + d + ((a - d) ** 2 + (b + c) ** 2) ** HALF) / 2
    return make("eigenvalue", *entries) if len(entries) > 1 else entries[0]


def _within(term: Term, wanted: Signs) -> bool:
    signs = Evident().if_defined(term)
    if signs & wanted and signs - wanted:
        raise Unable("the sign of a constant could not be decided")
    return signs <= wanted


@lru_cache(maxsize=2**16)
def constant(term: Term) -> Term | None:
    """A written-out constant in plainer form, or None if it is undefined. Unable if undecided."""
    if term.op == "if":
        test = constant(term.args[0])
        return test and constant(term.args[1 if _within(test, term.signs) else 2])
    if term.op == "diff":
        return constant(term.args[0]) and _slope(term)
    if term.op == "root":
        if not Evident().is_defined(term):
            raise Unable("a root is not certain to exist")
        return term
    args = [value for arg in term.args if (value := constant(arg)) is not None]
    if len(args) < len(term.args):
        return None
    term = args[0] if term.op == "given" else rebuilt(term, args)
    if term.op == "power":
        if (exponent := normal(args[1]).constant) is not None:
            term = args[0] ** exponent
        elif (logarithm := constant(log(args[0]))) is not None:
            return exp(args[1] * logarithm)
        elif _within(args[0], ZERO):
            return (
                num(0) if _within(args[1], POSITIVE) else num(1) if _within(args[1], ZERO) else None
            )
        elif _within(args[1] - make("floor", args[1]), POSITIVE):
            return None
        else:
            raise Unable("a negative base has an exponent that may be an integer")
    if term.op == "eigenvalue":
        return _exact_eigenvalue(term)
    needed = domain(term)
    return None if needed and not _within(needed.term, needed.signs) else term


def _slope(diff: Term) -> Term | None:
    """The derivative, or None if there is a jump or a kink."""
    t = generic(diff)
    body, place = opened(diff, t), diff.args[0]
    if (value := constant(replace(body, {t: place}))) is None:
        return None
    slopes = []
    for side in (_Side(t, place, 1), _Side(t, place, -1)):
        limit, slope = side.limit_and_slope(side.branch(body))
        if limit is not value and not _within(limit - value, ZERO):
            return None
        slopes.append(slope)
    return slopes[0] if _within(slopes[0] - slopes[1], ZERO) else None


@dataclass(frozen=True)
class _Side:
    """The values of t just above a place, or for the direction -1 just below it."""

    t: Term
    place: Term
    direction: int

    def limit_and_slope(self, branch: Term) -> tuple[Term, Term]:
        slope = derivative(branch, self.t, lambda inner: make("abs", inner) * self.direction)
        limit, rate = (constant(replace(x, {self.t: self.place})) for x in (branch, slope))
        if limit is None or rate is None:
            raise Unable("it is not known whether a derivative exists")
        return limit, rate

    def branch(self, term: Term) -> Term:
        """With its conditionals and floors decided. If that has a slope, the two agree here."""
        if self.t not in term.free or term is self.t:
            return term
        if OPERATORS[term.op].binds_from:
            has_formula = term.op == "diff" and is_plain_diff(term, self.t)
            return self.branch(formula_for(term)) if has_formula else term
        if term.op == "if":
            is_met = _within(self._with_its_sign(self.branch(term.args[0])), term.signs)
            return self.branch(term.args[1 if is_met else 2])
        if term.op == "floor":
            inner = self.branch(term.args[0])
            whole = make("floor", self.limit_and_slope(inner)[0])
            return whole - 1 if _within(self._with_its_sign(inner - whole), NEGATIVE) else whole
        return rebuilt(term, map(self.branch, term.args))

    def _with_its_sign(self, branch: Term) -> Term:
        """A constant of the sign that the term has all along this side."""
        limit, slope = self.limit_and_slope(branch)
        if self.t not in branch.free or not _within(limit, ZERO):
            return limit
        if _within(slope, ZERO):
            raise Unable("the sign of a term beside its zero is not known")
        return slope * self.direction


def _exact_eigenvalue(term: Term) -> Term:
    """A simple value at which level*I - A is singular and semidefinite, or else the term itself."""
    n = isqrt(len(term.args))
    with ctx.workprec(256):
        near = cast(arb, ball(term, {}))
        scaled = (near.mid() * 720720 + HALF).floor().unique_fmpz() or 0
        levels = [
            x
            for x in (num(fmpq(scaled, 720720)), *term.args[:: n + 1])
            if near.overlaps(cast(arb, ball(x, {})))
        ]
    for level in levels:
        rows = [
            [
                normal(level * int(j == k) - (term.args[j * n + k] + term.args[k * n + j]) / 2).term
                for k in range(n)
            ]
            for j in range(n)
        ]
        if _is_singular_semidefinite(rows):
            return level
    return term


def _is_singular_semidefinite(rows: list[list[Term]]) -> bool:
    singular = False
    while rows:
        (pivot, *edge), *rest = rows
        if any(entry.size > MAX_PIVOT for entry in rows[0]):  # it would swell beyond reach
            return False
        if constant_signs(pivot) == POSITIVE:
            rows = [
                [normal(x - row[0] * y / pivot).term for x, y in zip(row[1:], edge, strict=True)]
                for row in rest
            ]
        elif all(constant_signs(x) == ZERO for x in rows[0]):
            singular, rows = True, [row[1:] for row in rest]
        else:
            return False
    return singular


def holds(formula: Formula, point: Point) -> bool:
    """Whether the core formula holds at the point. Unable if that is undecided."""
    return _is_true(written_out(formula, point))


def _is_true(formula: Formula) -> bool:
    if formula.op == "fact":
        value = constant(formula.term)
        return value is not None and _within(value, formula.signs)
    return _decided(dict.fromkeys(formula.args), by=formula.op == "or")


def _decided(parts: Iterable[Formula], by: bool) -> bool:
    """One part with the value `by` settles it, even if others are undecided."""
    undecided = None
    for part in parts:
        try:
            if _is_true(part) == by:
                return by
        except Unable as error:
            undecided = error
    if undecided:
        raise undecided
    return not by
