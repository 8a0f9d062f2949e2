"""Why a defined term equals its normal form. Each function here follows one in kernel/normal.py.

Normal forms are not rewritten again: their atoms go to `identity` as they are.
"""

from collections.abc import Callable
from contextlib import suppress

from flint import fmpq

from symattn.coq import angles, sums
from symattn.coq.files import Code, is_root, node
from symattn.coq.identities import (
    TooLarge,
    as_pow,
    by_equation,
    combined,
    congruent,
    identity,
    power,
    power_of_power,
)
from symattn.coq.known import COMPUTED, Agreement, Known, NotEvident
from symattn.kernel.normal import _magnitudes, equal, normal
from symattn.kernel.operators import (
    ANY,
    FUNCTIONS,
    HALF,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    conditional,
    exp,
    is_integer,
    log,
)
from symattn.kernel.polynomials import SQUARES, Ratio, factors, rational
from symattn.kernel.signs import is_total, signs_by_form
from symattn.kernel.terms import Signs, Term, make, num, product, total

_LARGE = 120  # symbols, above which a part that simplifies is a lemma of its own


def normalised(known: Known, term: Term) -> Agreement:
    target = normal(term).term
    if target is term:
        return known.itself(term)

    def justified(inner: Known) -> Agreement:
        if _is_arithmetic(term):
            return _arithmetic(inner, term, target)
        return inner.chain(_step(inner, term), lambda found: identity(inner, found, target))

    return sums.alone(known, "normal", term, justified)


def equal_by_form(known: Known, left: Term, right: Term) -> Agreement:
    """For two defined terms that the kernel finds equal."""
    if normal(left) != normal(right):  # a normal form's own normal form may be another
        if normal(left).term is right:
            return normalised(known, left)
        if normal(right).term is left:
            return known.reversed(normalised(known, right))
    with suppress(TooLarge):
        return identity(known, left, right, leaf_steps(known, left, right), on_both=True)
    first, second = normalised(known, left), normalised(known, right)
    return known.chain(first, identity(known, first.right, second.right), known.reversed(second))


def _arithmetic(known: Known, term: Term, target: Term) -> Agreement:
    with suppress(TooLarge):
        steps = leaf_steps(known, term)
        with suppress(NotEvident):  # the halves' normal forms may show a divisor's factors
            return identity(known, term, target, steps)
    return identity(known, term, target, {arg: normalised(known, arg) for arg in node(term).args})


def _is_arithmetic(term: Term) -> bool:
    if term.op == "pow" and term.number.q == 1:
        return bool(term.number >= 0) or term.args[0].op == "num"
    return term.op in ("num", "add", "mul")


def leaf_steps(known: Known, *terms: Term) -> dict[Term, Agreement]:
    """The normal form of each part that is more than sums and products."""
    steps, seen = {}, set(terms)

    def visit(part: Term) -> None:
        shrinks = (
            part.size > _LARGE and part not in terms and 3 * normal(part).term.size < part.size
        )
        if shrinks or not _is_arithmetic(part):
            if normal(part).term is not part:
                steps[part] = normalised(known, part)
            return
        for arg in part.args:
            if arg not in seen:
                seen.add(arg)
                visit(arg)

    for term in terms:
        visit(term)
    return steps


def _step(known: Known, term: Term) -> Agreement:
    """From the term to sums and products of atoms."""
    op, x = term.op, term.args[0]

    def again(rest: Term) -> Agreement:
        return normalised(known, rest)

    match op:
        case "given":
            shape = node(term).args
            return known.chain(known.refined(term, shape[0], "Given_first", *shape), again)
        case "log" if x.op == "exp":
            return known.chain(known.refined(term, x.args[0], "log_exp", x.args[0]), again)
        case "power" if (k := normal(term.args[1]).constant) is not None:
            step = congruent(known, term, normalised(known, term.args[1]), 1)
            step = known.agreement(term, power(x, k), step.proof)
            return known.chain(step, as_pow(known, x, k), again)
        case "power" if signs_by_form(x) == POSITIVE:
            y = term.args[1]
            lemma = known.by("power_above", y, known.fact(x, POSITIVE))
            return known.chain(known.refined(term, exp(y * log(x)), lemma), again)
        case "sum" | "prod" | "greatest" | "top":
            return sums.binder_step(known, term, normalised, leaf_steps)
        case "entry" | "power":
            step = known.itself(term)
            for n, arg in enumerate(term.args):
                if not arg.shape:
                    step = known.chain(step, congruent(known, step.right, again(arg), n))
            return step
    inside, ratio = normalised(known, x), normal(x)
    if op == "if":
        signs = known.has(x)[0] if signs_by_form(x) != ANY else ANY
        known.carry(known.fact(x, signs), signs, inside)
    step = congruent(known, term, inside)
    start = step.right
    match op:
        case "exp":
            return known.chain(step, _exponential(known, start, ratio))
        case "log":
            return known.chain(step, _logarithm(known, start, ratio))
        case "abs":
            return known.chain(step, _absolute(known, start, ratio))
        case "pow" if is_root(term):
            return known.chain(step, _root(known, start, ratio))
        case "cos" | "sin":
            return known.chain(step, angles.turn(known, ratio, normalised)[op == "sin"])
        case "floor":
            return known.chain(step, _floor(known, start, ratio))
        case "if":
            return known.chain(step, _conditional(known, start, ratio, signs_by_form(x)))
        case "pow":
            return step
    return known.chain(step, _odd(known, start, ratio))


def _split(
    known: Known,
    parts: list[Term],
    whole: Term,
    ops: tuple[str, str],
    wrapped: Callable[[Term], Term],
    lemma: Callable[[Term, Term], Code],
    each: Callable[[Term], Agreement],
) -> Agreement:
    """wrapped(whole), where `whole` joins the parts, as the results for each part, joined."""
    if whole in parts:
        return each(whole)
    a, b = node(whole).args
    step = known.refined(wrapped(whole), make(ops[1], wrapped(a), wrapped(b)), lemma(a, b))
    sides = (_split(known, parts, side, ops, wrapped, lemma, each) for side in (a, b))
    return known.chain(step, combined(known, ops[1], *sides))


def _exponential(known: Known, term: Term, ratio: Ratio) -> Agreement:
    parts = [num(c) * piece for c, piece in ratio.pieces()]
    if not parts:
        return known.refined(term, num(1), "exp_zero")

    def each(part: Term) -> Agreement:
        c, piece = part.args
        if piece.op != "log":
            return known.itself(exp(part))
        base = piece.args[0]
        step = known.refined(exp(part), power(base, c.number), "exp_log", c, base)
        return known.chain(step, as_pow(known, base, c.number), lambda x: normalised(known, x))

    spread = congruent(known, term, identity(known, ratio.term, total(parts)))
    return known.chain(
        spread,
        _split(
            known, parts, total(parts), ("add", "mul"), exp,
            lambda a, b: known.by("exp_sum", a, b), each,
        ),
    )  # fmt: skip


def _abs(x: Term) -> Term:
    return make("abs", x)


class _Factors:
    """A value as a product of powers g**k, with what the kernel takes for each |g|."""

    def __init__(self, known: Known, ratio: Ratio, signs: Signs) -> None:
        self.known = known
        magnitudes = _magnitudes(ratio, signs)
        (above, upper), (below, lower) = factors(ratio.top), factors(ratio.bottom)
        polys = list(upper | lower)
        count, unit = len(magnitudes) - len(polys), 1 if above / below > 0 else -1
        self.powers: dict[Term, tuple[Term, fmpq]] = {}
        self._unsigned = set()
        for f, (m, k) in zip([m for m, _ in magnitudes[:count]] + polys, magnitudes, strict=True):
            g = m.term if m in (f, f.negated) else f.term
            if g is not m.term:
                self._unsigned.add(g)
            elif m != f and k % 2:
                unit = -unit
            if k:
                self.powers[g if k == 1 else g ** rational(k)] = g, rational(k)
        if unit < 0 or not self.powers:
            self.powers[num(unit)] = num(unit), fmpq(1)
        self.product = product(self.powers)
        steps = {p: _plain_power(known, *pair) for p, pair in self.powers.items() if pair[1].q != 1}
        self.step = known.reversed(identity(known, self.product, ratio.term, steps))
        if signs != ANY:
            known.carry(known.fact(ratio.term, signs), signs, self.step)
        self._signs = signs

    def magnitude(self, part: Term) -> Agreement:
        known, g = self.known, self.powers[part][0]
        if g in self._unsigned:
            return known.itself(_abs(g))
        if g is num(-1):
            step = known.by("abs_below", known.fact(g, ANY - POSITIVE))
            return known.chain(
                known.agreement(_abs(g), g * g, step), identity(known, g * g, num(1))
            )
        try:
            nonnegative = known.fact(g, NONNEGATIVE)
        except NotEvident:
            nonnegative = self._by_the_others(part)
        return known.agreement(_abs(g), g, known.by("abs_above", nonnegative))

    def _by_the_others(self, part: Term) -> Code:
        """The sign of a lone factor, from those of the product and the other factors."""
        known, (g, k) = self.known, self.powers[part]
        rest = product(other for other in self.powers if other is not part)
        step = identity(known, self.product, part * rest, opaque=self.powers)
        known.carry(known.fact(self.product, self._signs), self._signs, step)
        signs, others = known.has(rest)
        if not signs <= (NONNEGATIVE if self._signs == POSITIVE else POSITIVE) or (k / 2).q != 2:
            raise NotEvident
        proof = known.by("factor_has", known.fact(part * rest, self._signs), others)
        if abs(k) > 1:
            proof = known.by("odd_base_has", str((abs(k) - 1) / 2), proof)
        if k < 0:
            proof = known.by("base_has", known.defined(g**-1), proof)
        return known.by("fact_of_has", NONNEGATIVE, known.defined(g), proof, COMPUTED)


def _plain_power(known: Known, base: Term, k: fmpq) -> Agreement:
    """From `power(base, k)` to a power of an atom, for a base that is not negative."""
    if base.op == "exp":
        (x,) = base.args
        return known.refined(power(base, k), exp(num(k) * x), "exp_power", x, num(k))
    if is_root(base):
        step = power_of_power(known, base.args[0], base.number, k)
        return known.chain(step, as_pow(known, base.args[0], base.number * k))
    if base is num(1):
        return known.refined(power(base, k), base, "root_of_one", num(k))
    return as_pow(known, base, k)


def _as_absolute(known: Known, term: Term) -> Agreement:
    """A function of a value that is not negative, as that of its absolute value."""
    x = term.args[0]
    step = known.agreement(_abs(x), x, known.by("abs_above", known.fact(x, NONNEGATIVE)))
    return congruent(known, term, known.reversed(step))


def _under_abs(known: Known, term: Term, step: Agreement) -> Agreement:
    return congruent(known, term, congruent(known, term.args[0], step))


def _logarithm(known: Known, term: Term, ratio: Ratio) -> Agreement:
    found = _Factors(known, ratio, POSITIVE)

    def of_power(g: Term, k: fmpq, rest: Callable[[Term], Agreement]) -> Agreement:
        """From log|g**k|, given the way on from log|g|."""
        if k == 1:
            return rest(log(_abs(g)))
        step = _under_abs(known, log(_abs(g**k)), known.reversed(as_pow(known, g, k)))
        lemma = known.by("log_power", g, num(k), known.nonzero(num(k)))
        step = known.chain(step, known.refined(step.right, num(k) * log(_abs(g)), lemma))
        return known.chain(step, combined(known, "mul", known.itself(num(k)), rest(log(_abs(g)))))

    def of_magnitude(part: Term) -> Agreement:
        m = part.args[0]
        if m is num(1):
            return known.refined(part, num(0), "log_one")
        if m.op == "exp":
            step = known.refined(part, m.args[0], "log_exp", m.args[0])
            return known.chain(step, normalised(known, m.args[0]))
        if not (is_root(m) and m in SQUARES):
            return known.itself(part)

        def of_square(whole: Term) -> Agreement:
            square = m.args[0]
            above = known.by("abs_above", known.fact(square, NONNEGATIVE))
            step = congruent(known, whole, known.agreement(_abs(square), square, above))
            return known.chain(step, _logarithm(known, log(square), Ratio(SQUARES[m])))

        return known.chain(
            _as_absolute(known, part), lambda _: of_power(m.args[0], HALF, of_square)
        )

    def each(part: Term) -> Agreement:
        return of_power(
            *found.powers[part],
            lambda whole: known.chain(congruent(known, whole, found.magnitude(part)), of_magnitude),
        )

    start = known.chain(_as_absolute(known, term), lambda x: _under_abs(known, x, found.step))
    return known.chain(
        start,
        _split(
            known, list(found.powers), found.product, ("mul", "add"), lambda x: log(_abs(x)),
            lambda a, b: known.by("log_product", a, b), each,
        ),
    )  # fmt: skip


def _absolute(known: Known, term: Term, ratio: Ratio) -> Agreement:
    if not ratio.top.terms:
        return known.agreement(term, num(0), known.by("abs_above", known.fact(num(0), NONNEGATIVE)))
    start = identity(known, term, term**1, opaque=[term])
    start = known.chain(start, known.reversed(as_pow(known, term, fmpq(1))))
    return known.chain(start, _power_of_absolute(known, ratio, fmpq(1), ANY))


def _root(known: Known, term: Term, ratio: Ratio) -> Agreement:
    e = term.number
    if not ratio.top.terms:
        sides = known.fact(num(0), ZERO), known.fact(num(e), POSITIVE)
        return known.agreement(term, num(0), known.by("power_at_zero", *sides))
    signs = NONNEGATIVE if e > 0 else POSITIVE
    return known.chain(_as_absolute(known, term), _power_of_absolute(known, ratio, e, signs))


def _power_of_absolute(known: Known, ratio: Ratio, e: fmpq, signs: Signs) -> Agreement:
    found = _Factors(known, ratio, signs)

    def wrapped(x: Term) -> Term:
        return power(_abs(x), e)

    def each(part: Term) -> Agreement:
        g, k = found.powers[part]
        step = known.itself(wrapped(part))
        if k != 1:
            step = _under_abs(known, step.right, known.reversed(as_pow(known, g, k)))
            moved = known.refined(step.right.args[0], power(_abs(g), k), "abs_power", g, num(k))
            step = known.chain(
                step, congruent(known, step.right, moved), power_of_power(known, _abs(g), k, e)
            )
        size = found.magnitude(part)
        step = known.chain(step, congruent(known, step.right, size))
        return known.chain(step, _plain_power(known, size.right, k * e))

    return known.chain(
        _under_abs(known, wrapped(ratio.term), found.step),
        _split(
            known, list(found.powers), found.product, ("mul", "mul"), wrapped,
            lambda a, b: known.by("root_of_product", a, b, num(e)), each,
        ),
    )  # fmt: skip


def _odd(known: Known, term: Term, ratio: Ratio) -> Agreement:
    name, x = term.op, ratio.term
    if not ratio.top.terms:
        return known.refined(term, x, f"{name}_zero")

    def at(argument: Term, sign: int, rest: Callable[[Term], Agreement]) -> Agreement:
        value = make(name, argument)
        if sign > 0:
            return known.chain(congruent(known, term, equal_by_form(known, x, argument)), rest)
        step = congruent(known, term, equal_by_form(known, x, num(-1) * argument))
        moved = known.refined(step.right, num(-1) * value, f"{name}_neg", argument)
        return known.chain(step, moved, combined(known, "mul", known.itself(num(-1)), rest(value)))

    for argument, angle in FUNCTIONS[name].values().items() if not x.free else ():
        for sign in (1, -1):
            if equal(argument * sign, x):
                lemma = known.by(f"{name}_value", str(angle.args[1].args[0].number), COMPUTED)
                return at(argument, sign, lambda value: known.refined(value, angle, lemma))  # noqa: B023
    side = 1 if ratio.top.primitive()[0] > 0 else -1
    return at(ratio.scaled(side).term, side, known.itself)


def _floor(known: Known, term: Term, ratio: Ratio) -> Agreement:
    whole = total(num(fmpq(c.floor())) * piece for c, piece in ratio.pieces() if is_integer(piece))
    rest = normalised(known, ratio.term - whole).right
    step = congruent(known, term, equal_by_form(known, ratio.term, whole + rest))
    floor = make("floor", rest)
    moved = known.refined(step.right, whole + floor, "floor_shifted", rest, known.whole(whole))
    last = known.itself(floor)
    if (value := normal(term - whole).constant) is not None:
        k = num(value)
        sides = known.compares(rest, NONNEGATIVE, k), known.compares(k + 1, POSITIVE, rest)
        last = known.agreement(floor, k, known.by("floor_between", known.whole(k), *sides))
    return known.chain(step, moved, combined(known, "add", normalised(known, whole), last))


def branch(known: Known, term: Term) -> Agreement:
    """The branch of a conditional that the known signs of its test select."""
    test, then, otherwise = term.args
    try:
        fact = known.fact(test, term.signs)
    except NotEvident:
        equation = known.by(
            "Cond_else", term.signs, then, otherwise, known.fact(test, ANY - term.signs)
        )
        return by_equation(known, term, otherwise, equation)
    return by_equation(known, term, then, known.by("Cond_then", then, otherwise, fact))


def _conditional(known: Known, term: Term, ratio: Ratio, written: Signs) -> Agreement:
    test, then, otherwise = term.args
    possible = written & signs_by_form(test)
    if not possible & term.signs or possible <= term.signs:
        return known.chain(branch(known, term), lambda x: normalised(known, x))
    yes, no = normal(then).term, normal(otherwise).term
    if is_total(then) and is_total(otherwise):
        signs = term.signs if len(term.signs) == 1 else ANY - term.signs
        first, second = (yes, no) if signs == term.signs else (no, yes)
        scale = ratio.top.primitive()[0]
        scale = scale if signs == ZERO else abs(scale) * max(signs)
        scaled = ratio.scaled(1 / scale).term
        indicator = conditional(scaled, ZERO if signs == ZERO else POSITIVE, num(1), num(0))
        target = indicator * (first - second) + second
        normalised(known, then), normalised(known, otherwise)  # so that both are known defined

        def back(inner: Known, value: Term) -> Agreement:
            multiple = num(1 / scale) * test
            found = inner.has(multiple)[0]
            inner.carry(inner.fact(multiple, found), found, identity(inner, multiple, scaled))
            gap, rest = inner.itself(first - second), inner.itself(second)
            step = combined(
                inner, "add", combined(inner, "mul", branch(inner, indicator), gap), rest
            )
            return inner.chain(step, identity(inner, step.right, value))
    else:
        target = conditional(test, term.signs, yes, no)

        def back(inner: Known, value: Term) -> Agreement:
            return branch(inner, target)

    goal = known.by("agree", term, target)

    def in_case(inner: Known) -> Code:
        if not inner.has(test)[0]:
            return inner.absurd(test, goal)
        step = inner.chain(branch(inner, term), lambda x: normalised(inner, x))
        return inner.chain(step, inner.reversed(back(inner, step.right))).proof

    return known.agreement(term, target, known.by_cases(test, term.signs, goal, in_case))
