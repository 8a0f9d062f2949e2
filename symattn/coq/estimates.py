"""Signs that rest on ball arithmetic, as goals for the `interval` tactic of Coq Interval."""

from dataclasses import dataclass
from typing import cast

from flint import arb, ctx, fmpq

from symattn.coq.eigenvalues import at_least, at_most
from symattn.coq.erf import ERF_BITS, Approximation, approximation
from symattn.coq.files import Code, Unsupported, is_root, node
from symattn.coq.identities import as_pow
from symattn.coq.known import Agreement, Known
from symattn.coq.normal import branch
from symattn.coq.reading import SUM, Text, applied, basic_reading
from symattn.kernel.balls import PRECISIONS, ball, sign_by_balls, signs_on_box
from symattn.kernel.errors import Unable
from symattn.kernel.operators import (
    ANY,
    HALF,
    NONNEGATIVE,
    NONPOSITIVE,
    PI,
    POSITIVE,
    exp,
    log,
    partial_parts,
)
from symattn.kernel.terms import Signs, Term, make, num, replace, unused_names, variable

MAX_BITS, _SPARE_BITS, _BOX_BITS, _DEPTH = 2048, 32, 80, 12
_SPARE_ERF_BITS, _SPARE_EIGENVALUE_BITS = 6, 4
_COARSE_BITS = (12, 20, 32)  # an eigenvalue's bounds are quicker to check the shorter they are


@dataclass(frozen=True)
class Box:
    bounds: dict[Term, tuple[fmpq, fmpq]]
    order: int

    def signs(self, term: Term, order: int = 0) -> Signs:
        try:
            return signs_on_box(term, self.bounds, order)
        except Unable:
            return ANY


def estimated(known: Known, term: Term, signs: Signs, box: Box | None = None) -> Code:
    """That a defined term has a strict sign, which balls show for a constant or on the box."""
    bounds, file = dict(box.bounds if box else {}), known.file
    for root in (part for part in partial_parts(term) if part.op == "root"):
        low, high = root_range(root)
        bounds[root] = low.number, high.number
    if 0 in signs:
        raise Unsupported("interval arithmetic shows only strict signs")
    bits = _BOX_BITS if box else _bits_needed(term, signs)
    reader = _Reader(known, bounds, bits, _erf_tolerance(term, signs, box))
    text, value = reader.read(term)
    names = [(x, name) for x, name in reader.names.items()]
    start = "".join(
        f"forall {name}, {bounds[x][0]} <= {name} <= {bounds[x][1]} -> " for x, name in names
    )
    start += "".join(
        f"forall e{n}, - ({rest.bound}) <= e{n} <= {rest.bound} -> "
        for n, rest in enumerate(reader.rests)
    )
    options = [f"i_prec {bits if box else max(bits, PRECISIONS[0]) + _SPARE_BITS}"]
    if box and names:
        options += [*(f"i_bisect {name}" for _, name in names), f"i_depth {_DEPTH * len(names)}"]
        if box.signs(term) != signs:
            options += [f"i_taylor {names[0][1]}", f"i_degree {box.order + 2}"]
    goal = f"0 < {text.text}" if signs == POSITIVE else f"{text.text} < 0"
    opening = "intros; cbv [horner]" if reader.rests else "intros"
    tactic = f"{opening}; interval with ({', '.join(options)})"
    lemma = file.by_tactic(start + goal, tactic, "Interval.Tactic")
    inside = [part for x, _ in names for part in _between(known, x, *bounds[x])]
    for rest in reader.rests:
        x, within = _between(known, rest.argument, rest.low, rest.high)
        inside += [known.by("erf_rest", *rest.polynomial, x), known.by(rest.lemma, x, within)]
    return known.by("has_plainly", signs, value, known.by(lemma, *inside))


def _bits_needed(term: Term, signs: Signs) -> int:
    for bits in (*_COARSE_BITS, *PRECISIONS):
        if bits <= MAX_BITS and sign_by_balls(term, (bits,)) == signs:
            return bits
    raise Unsupported(f"the sign of a constant needs more than {MAX_BITS} bits")


def _enclosure(constant: Term, bits: int) -> tuple[fmpq, fmpq]:
    with ctx.workprec(bits):
        value = cast(arb, ball(constant, {}))
        return value.lower().fmpq(), value.upper().fmpq()


def root_range(root: Term) -> tuple[Term, Term]:
    low, high = root.args[:2]
    if not low.op == high.op == "num":
        raise Unsupported("a root lies between ends that are not rational")
    return low, high


def _between(known: Known, x: Term, low: fmpq, high: fmpq) -> tuple[Code, Code]:
    """The term's value, and that it is within the bounds."""
    ends = num(low), num(high)
    limits = (applied(known.file, basic_reading(end), known.defined, known.minus) for end in ends)
    if x.op == "root" and ends == x.args[:2]:
        sides = [known.by(f"Root_{side}", known.defined(x)) for side in ("low", "high")]
    elif x.op == "eigenvalue":
        sides = [at_least(known.file, x, low), at_most(known.file, x, high)]
    else:
        sides = [known.compares(x, NONNEGATIVE, ends[0]), known.compares(x, NONPOSITIVE, ends[1])]
    return known.by("val", x), known.by("between", *limits, *sides)


def _erf_tolerance(term: Term, signs: Signs, box: Box | None) -> int:
    """To so many bits each erf may be off, and the balls still show the sign."""
    calls, seen, pending = [], set(box.bounds if box else ()), [term]
    while pending:
        if (part := pending.pop()) not in seen and not part.loose:
            seen.add(part)
            calls += [part] if part.op == "erf" else []
            pending += part.args
    errors = dict(zip(calls, map(variable, unused_names(term)), strict=False))
    loose = replace(term, {call: call + error for call, error in errors.items()})
    bounds = box.bounds if box else {}
    corners = [{x: (ends[side], ends[side]) for x, ends in bounds.items()} for side in (0, 1)]
    for bits in ERF_BITS if calls else ():
        size = fmpq(2**_SPARE_ERF_BITS, 2**bits)
        off = dict.fromkeys(errors.values(), (-size, size))
        found = [Box(bounds | off, 0).signs(loose, box.order if box else 0)]
        # Interval does not let two uses of one error cancel, as a Taylor form does.
        found += [Box({**corner, **off}, 0).signs(loose) for corner in corners]
        if set(found) == {signs}:
            return bits
    if calls:
        raise Unsupported(f"erf is needed to more than {ERF_BITS[-1]} bits")
    return 0


class _Reader:
    """Reads a defined term with the functions that Interval knows."""

    def __init__(
        self, known: Known, bounds: dict[Term, tuple[fmpq, fmpq]], bits: int, erf_bits: int
    ) -> None:
        self.known, self.bounds, self.bits, self.erf_bits = known, bounds, bits, erf_bits
        self.rests: list[Approximation] = []
        self.names: dict[Term, str] = {}
        self._read: dict[Term, tuple[Text, Code]] = {}

    def read(self, term: Term) -> tuple[Text, Code]:
        known = self.known
        if term not in self._read:
            if term.op == "eigenvalue":
                self.bounds[term] = _enclosure(term, self.bits + _SPARE_EIGENVALUE_BITS)
            if term in self.bounds and term.op != "num":
                name = self.names.setdefault(term, f"x{len(self.names)}")
                self._read[term] = Text(name), known.by("itself_is", term)
            elif term.op == "erf":
                (x,) = term.args
                text, proof = self.read(x)
                rest = approximation(known.file, x, self._ball(x), self.erf_bits)
                coefficients, centre = rest.polynomial
                shown = f"horner {coefficients} ({text.text} - {centre}) + e{len(self.rests)}"
                self.rests.append(rest)
                self._read[term] = Text(shown, SUM), known.by("erf_is", *rest.polynomial, proof)
            elif step := self._rewritten(term):
                text, proof = self.read(step.right)
                self._read[term] = text, known.by("agree_is", step.proof, proof)
            else:
                reading = basic_reading(term)
                text = reading.shown(*(self.read(x)[0] for x in reading.operands))
                self._read[term] = (
                    text,
                    applied(known.file, reading, lambda x: self.read(x)[1], known.minus),
                )
        return self._read[term]

    def _ball(self, term: Term) -> arb:
        values = {x: arb(low).union(arb(high)) for x, (low, high) in self.bounds.items()}
        try:
            with ctx.workprec(256):
                return cast(arb, ball(term, dict(values)))
        except Unable:
            raise Unsupported("a function is not smooth where it is estimated") from None

    def _rewritten(self, term: Term) -> Agreement | None:
        known = self.known
        match term.op, term.args:
            case "if", _:
                return branch(known, term)
            case "power", (x, y) if y.op == "num" and y.number.q == 1:
                return as_pow(known, x, y.number)
            case "power" | "pow", (x, *_) if term.op == "power" or (
                is_root(term) and term.number != HALF
            ):
                y = node(term).args[1]
                return known.refined(
                    term, exp(y * log(x)), "power_above", y, known.fact(x, POSITIVE)
                )
            case "asin", (x,):
                value = make("atan", x / (num(1) + (num(1) - x**2) ** HALF)) * 2
                return known.refined(term, value, "asin_by_atan", x)
            case "sin" | "cos", (x,) if (turns := self._turns(x)) and x.args[1:2] != (
                PI * num(-2 * turns),
            ):
                value = make(term.op, x + PI * num(-2 * turns))
                return known.refined(term, value, f"{term.op}_turned", x, f"({-turns})")
            case "floor", (x,) if (whole := self._ball(term).unique_fmpz()) is not None:
                k = num(fmpq(whole))
                sides = known.compares(x, NONNEGATIVE, k), known.compares(k + 1, POSITIVE, x)
                return known.agreement(term, k, known.by("floor_between", known.whole(k), *sides))
            case op, _ if op not in (
                "num",
                "pi",
                "add",
                "mul",
                "pow",
                "given",
                "exp",
                "log",
                "abs",
                "sin",
                "cos",
                "atan",
            ):
                raise Unsupported(f"Coq Interval cannot estimate {op}")
        return None

    def _turns(self, angle: Term) -> int:
        """Interval's cosine is accurate only near 0, so whole turns come off first."""
        value = self._ball(angle)
        if abs(value) < 3.5 or not value.rad() < 4:
            return 0
        with ctx.workprec(256):
            return int((value.mid() / (2 * arb.pi()) + 0.5).mid().floor().unique_fmpz() or 0)
