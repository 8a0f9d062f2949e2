"""That the kernel's derivative is a slope, and that what it calls continuous is."""

from contextlib import suppress

from symattn.coq.files import Code, Unsupported, is_root, node
from symattn.coq.identities import NoIdentity, identity
from symattn.coq.known import Known
from symattn.coq.normal import branch
from symattn.coq.sums import entered
from symattn.kernel.derivatives import derivative, formula_for
from symattn.kernel.operators import (
    ANY,
    FUNCTIONS,
    conditional,
    has_sign,
    is_integer,
    partial_parts,
)
from symattn.kernel.terms import Term, bind, ends, generic, make, num, opened

Slope = tuple[Term, Code]


class Slopes:
    """In a context where a term and its derivative in t are both defined."""

    def __init__(self, known: Known, t: Term) -> None:
        self.known, self.t, self._found = known, t, dict[Term, Code]()

    def of(self, term: Term) -> Code:
        if term not in self._found:
            known, slope = self.known, derivative(term, self.t)
            proof = self._by_rule(term, slope)
            function = known.file.fun([self.t], term)
            self._found[term] = known.file.shortened(proof, "derives", function, self.t, slope)
        return self._found[term]

    def _by_rule(self, term: Term, slope: Term) -> Code:
        known, by, t = self.known, self.known.by, self.t
        if t not in term.free:
            return by("derives_constant", known.defined(t), known.defined(term))
        if term is t:
            return by("derives_itself", known.defined(t))
        x = term.args[0]
        match term.op:
            case "add" | "mul" | "given":
                return self._adjusted(term, *self._by_halves(term, term), slope)
            case "pow" if term.number.q == 1 and term.number > 0:
                return by("Pow_derives", self.of(x), str(term.number), known.defined(slope))
            case "pow" if not is_root(term):
                k = term.number
                equation = (
                    by("Power_minus_1")
                    if k == -1
                    else known.file.filled(
                        "(fun a => {} a {})",
                        *(("Power_Inv", str(-k)) if k else ("Power_Pow", "0%N")),
                    )
                )
                operator = known.file.fun([t], t**k)
                return by(
                    "Integer_power_derives",
                    operator,
                    num(k),
                    equation,
                    self.of(x),
                    known.defined(slope),
                )
            case "pow" | "power" if t not in (y := node(term).args[1]).free and (
                is_root(term) or is_integer(y)
            ):
                return by("Power_derives_1", self.of(x), y, known.defined(slope))
            case "power":
                return by("Power_derives", *map(self.of, term.args), known.defined(slope))
            case "if":
                return self._of_conditional(term)
            case "sum":
                j, limits = known.generic(term, t), ends(term)
                inner = Slopes(entered(known, j, term, slope), t)
                each = known.for_all(*limits, j, inner.of(opened(term, j)))
                bodies = known.file.fun([t, j], opened(term, j)), known.file.body(slope)
                return by("Sum_derives", *bodies, *map(known.defined, (t, *limits)), each)
            case "diff":
                return self._of_diff(term)
            case "log":
                return by("log_derives", self.of(x), known.defined(term), known.defined(slope))
            case name if name in FUNCTIONS:
                return by(f"{name}_derives", self.of(x), known.defined(slope))
        raise Unsupported(f"the slope of {term.op} has no lemma")

    def _by_halves(self, term: Term, whole: Term) -> Slope:
        known, t = self.known, self.t
        if term in whole.args:
            return derivative(term, t), self.of(term)
        shape = node(term)
        (a, b), lemma = shape.args, f"{shape.head}_derives"
        if term.op == "given" or (t in a.free and t in b.free):
            (d, first), (e, second) = self._by_halves(a, whole), self._by_halves(b, whole)
            slope = {"add": d + e, "mul": d * b + a * e}.get(term.op) or make("given", d, e)
            return slope, known.by(lemma, first, second)
        moving, fixed, side = (a, b, 1) if t in a.free else (b, a, 2)
        d, proof = self._by_halves(moving, whole)
        slope = d if term.op == "add" else d * b if side == 1 else a * d
        return slope, known.by(f"{lemma}_{side}", proof, known.defined(fixed))

    def _adjusted(self, term: Term, found: Term, proof: Code, slope: Term) -> Code:
        """The kernel adds up a long product's slope in another order."""
        known = self.known
        if known.file.code(found) == known.file.code(slope):
            return proof
        parts = [*term.args, *(derivative(arg, self.t) for arg in term.args)]
        with suppress(NoIdentity):
            return known.by(
                "derives_agree", proof, identity(known, found, slope, opaque=parts).proof
            )
        return known.by("derives_agree", proof, identity(known, found, slope).proof)

    def _of_diff(self, term: Term) -> Code:
        known, file, t, formula = self.known, self.known.file, self.t, formula_for(term)
        inner, defined = known.fresh(), file.hypothesis(known.by("defined", formula))
        inner.learn(formula, defined)
        alike = file.fun([t, file.typing(t), defined], slope_of_diff(inner, term))
        functions = (file.fun([t], x) for x in (formula, term))
        return known.by(
            "derives_by_formula", *functions, alike, self.of(formula), known.defined(formula)
        )

    def _of_conditional(self, term: Term) -> Code:
        known, t, (test, *branches) = self.known, self.t, term.args
        slopes = [derivative(x, t) for x in branches]
        inside = conditional(test, term.signs, *slopes)
        functions = [known.file.fun([t], x) for x in branches]

        def side(signs: frozenset[int], x: Term, function: Code, slope: Term) -> Code:
            def within(inner: Known) -> Code:
                if not inner.has(test)[0]:
                    return inner.absurd(test, known.by("derives", function, t, slope))
                branch(inner, term), branch(inner, inside)  # so that both branches are defined
                return Slopes(inner, t).of(x)

            return known.assuming(has_sign(test, signs), within)

        sides = map(side, (term.signs, ANY - term.signs), branches, functions, slopes)
        proof = known.by(
            "Cond_derives", term.signs, *functions, *slopes, known.defined(test), *sides
        )
        if t not in test.free:
            return proof
        return known.by(
            "Cond_derives_all", term.signs, *functions, self.of(test), known.nonzero(test), proof
        )


def steady(known: Known, term: Term, t: Term) -> Code:
    """That the term is continuous in t where it is defined."""
    file, by = known.file, known.by

    def proof() -> Code:
        if t not in term.free or term is t:
            return Code("steady_itself") if term is t else by("steady_constant", term)
        if term.op == "sum":
            j = known.generic(term, t)
            each = known.for_all(*ends(term), j, steady(known, opened(term, j), t))
            return by("Sum_steady", file.fun([t, j], opened(term, j)), each)
        if term.op == "if":
            return by(
                "Cond_steady",
                term.signs,
                term.args[0],
                *(steady(known, x, t) for x in term.args[1:]),
            )
        shape = node(term)
        first = steady(known, shape.args[0], t)
        match shape.head:
            case "Add" | "Mul":
                return by(f"{shape.head}_steady", first, steady(known, shape.args[1], t))
            case "Given":
                return by("Given_steady", file.fun([t], shape.args[1]), first)
            case "Pow" | "Inv" | "Power":
                return by(f"{shape.head}_steady", *shape.after, *shape.args[1:], first)
        return by(f"{term.op}_steady", first)

    return file.once(
        ("steady", term, t), lambda: file.shortened(proof(), "steady", file.fun([t], term))
    )


def slope_of_diff(known: Known, term: Term) -> Code:
    """That a `diff` agrees with the kernel's formula for it, which is defined."""
    file, at = known.file, term.args[0]
    t = generic(term)
    body = opened(term, t)
    slope, inner = derivative(body, t), known.fresh()
    whole = make("given", slope, body) if partial_parts(body) else slope
    defined = file.hypothesis(known.by("defined", whole))
    inner.learn(whole, defined)
    step = inner.agreement(
        bind("diff", t, t, body), slope, known.by("Diff_derives", Slopes(inner, t).of(body))
    )
    if whole is not slope:
        step = inner.chain(
            step, inner.reversed(inner.refined(whole, slope, "Given_first", slope, body))
        )
    values = known.defined(at), known.defined(formula_for(term))
    return known.by(file.fun([t, file.typing(t), defined], step.proof), at, *values)
