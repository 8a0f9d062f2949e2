"""Signs that rest on ball arithmetic, as goals for the `interval` tactic of Coq Interval."""

from dataclasses import dataclass

from flint import arb, ctx, fmpq

from symattn.coq.files import Code, Unsupported, is_root, node
from symattn.coq.known import Agreement, Known
from symattn.coq.normal import branch
from symattn.coq.reading import Text, applied, basic_reading
from symattn.kernel.balls import PRECISIONS, ball, sign_by_balls, signs_on_box
from symattn.kernel.errors import Unable
from symattn.kernel.operators import ANY, HALF, NONNEGATIVE, NONPOSITIVE, PI, POSITIVE, exp, log
from symattn.kernel.terms import Signs, Term, make, num

MAX_BITS, _SPARE_BITS, _BOX_BITS, _DEPTH = 2048, 32, 80, 12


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
    """That a defined term has this strict sign, where balls show it for a constant or on the box."""
    bounds, file = box.bounds if box else {}, known.file
    if 0 in signs:
        raise Unsupported("interval arithmetic shows only strict signs")
    reader = _Reader(known, bounds)
    text, value = reader.read(term)
    names = [(x, name) for x, name in reader.names.items()]
    start = "".join(
        f"forall {name}, {bounds[x][0]} <= {name} <= {bounds[x][1]} -> " for x, name in names
    )
    if box is None:
        bits = next((b for b in PRECISIONS if sign_by_balls(term, (b,)) == signs), MAX_BITS + 1)
        if bits > MAX_BITS:
            raise Unsupported(f"the sign of a constant needs more than {MAX_BITS} bits")
        options = [f"i_prec {bits + _SPARE_BITS}"]
    else:
        options = [f"i_prec {_BOX_BITS}"]
        if names:
            options += [
                *(f"i_bisect {name}" for _, name in names),
                f"i_depth {_DEPTH * len(names)}",
            ]
        if names and box.signs(term) != signs:
            options += [f"i_taylor {names[0][1]}", f"i_degree {box.order + 2}"]
    goal = f"0 < {text.text}" if signs == POSITIVE else f"{text.text} < 0"
    lemma = file.by_tactic(start + goal, f"intros; interval with ({', '.join(options)})")
    file.require("Interval.Tactic")
    inside = []
    for x, _ in names:
        low, high = map(num, bounds[x])
        limits = (
            applied(file, basic_reading(end), known.defined, known.minus) for end in (low, high)
        )
        sides = known.compares(x, NONNEGATIVE, low), known.compares(x, NONPOSITIVE, high)
        inside += [known.by("val", x), known.by("between", *limits, *sides)]
    return known.by("has_plainly", signs, value, known.by(lemma, *inside))


class _Reader:
    """Reads a defined term with the functions that Interval knows."""

    def __init__(self, known: Known, bounds: dict[Term, tuple[fmpq, fmpq]]) -> None:
        self.known, self.bounds = known, bounds
        self.names: dict[Term, str] = {}
        self._read: dict[Term, tuple[Text, Code]] = {}

    def read(self, term: Term) -> tuple[Text, Code]:
        known = self.known
        if term not in self._read:
            if term in self.bounds and term.op != "num":
                name = self.names.setdefault(term, f"x{len(self.names)}")
                self._read[term] = Text(name), known.by("itself_is", term)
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
                return arb(ball(term, dict(values)))
        except Unable:
            raise Unsupported("a function is not smooth where it is estimated") from None

    def _rewritten(self, term: Term) -> Agreement | None:
        known = self.known
        match term.op, term.args:
            case "if", _:
                return branch(known, term)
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
            case "floor", (x,) if (value := self._ball(term).unique_fmpz()) is not None:
                k = num(fmpq(value))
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
