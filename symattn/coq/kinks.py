"""A derivative at a counterexample where a part is not smooth, from the branch on either side."""

from collections.abc import Callable

from symattn.coq.calculus import Slopes
from symattn.coq.files import Code, Unsupported
from symattn.coq.identities import with_hole
from symattn.coq.known import COMPUTED, Agreement, Known
from symattn.kernel.derivatives import derivative
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    has_sign,
)
from symattn.kernel.points import Point, holds
from symattn.kernel.terms import (
    OPERATORS,
    Formula,
    Signs,
    Term,
    generic,
    make,
    num,
    opened,
    rebuilt,
    replace,
)


class Kink:
    def __init__(
        self, known: Known, point: Point, proof: Callable[[Formula], Code], diff: Term
    ) -> None:
        self.known, self.point, self.proof, self.diff = known, point, proof, diff
        self.t = generic(diff)
        self.body = opened(diff, self.t)
        self.above, self.below = _Side(self, 1), _Side(self, -1)

    def here(self, term: Term) -> Term:
        return replace(term, {self.t: self.diff.args[0]})

    def signs(self, term: Term) -> Signs:
        for signs in (POSITIVE, NEGATIVE, ZERO):
            if holds(has_sign(term, signs), self.point):
                return signs
        raise Unsupported("it takes a derivative at a point where a branch is not smooth")

    def derives(self, branch: Term) -> tuple[Term, Code]:
        """The slope of a branch at the point, and the proof of it."""
        file, by, t, inner = self.known.file, self.known.by, self.t, self.known.fresh()
        slope = derivative(branch, t)
        both = make("given", slope, branch)
        self.signs(self.here(both))  # to refuse one that is undefined
        defined = file.hypothesis(by("defined", both))
        inner.learn(both, defined)
        values = [
            (name, by("fact_defined", self.proof(has_sign(self.here(x), ANY))))
            for name, x in ((file.typing(t), t), (defined, both))
        ]
        proof = file.let([(t, self.here(t)), *values], Slopes(inner, t).of(branch))
        return self.here(slope), proof

    def _compares(self, a: Term, signs: Signs, b: Term) -> Code:
        fact = self.proof(has_sign(a - b, signs))
        return self.known.by("compares_of_fact", self.known.minus(a, b), fact)

    def _functions(self, *sides: "_Side") -> list[Code]:
        return [self.known.file.fun([self.t], x) for x in (self.body, *(s.branch for s in sides))]

    def _both(self, lemma: str, *more: Code) -> Code:
        above, below = self.above, self.below
        sides = above.same, above.derives, below.same, below.derives
        return self.known.by(lemma, *self._functions(above, below), *sides, *more)

    def slope(self) -> Agreement:
        ends = (
            self._compares(self.here(self.body), ZERO, self.here(side.branch))
            for side in (self.above, self.below)
        )
        alike = self._compares(self.above.slope, ZERO, self.below.slope)
        proof = self._both("slope_from_both_sides", *ends, alike)
        return self.known.agreement(self.diff, self.above.slope, proof)

    def undefined(self) -> Code:
        for side in (self.above, self.below):
            value, limit = self.here(self.body), self.here(side.branch)
            if self.signs(value - limit) != ZERO:
                apart = self._compares(value, NONZERO, limit)
                reasons = side.same, side.derives, COMPUTED, apart
                return self.known.by("no_slope_at_a_jump", *self._functions(side), *reasons)
        apart = self._compares(self.above.slope, NONZERO, self.below.slope)
        return self._both("no_slope_at_a_kink", apart)


class _Side:
    """`same` proves that the body is `branch` just above the point, or for -1 just below it."""

    def __init__(self, kink: Kink, direction: int) -> None:
        self.kink, self.direction = kink, direction
        self.file, self.by = file, by = kink.known.file, kink.known.by
        self._signs: dict[Formula, Code] = {}  # each holds on this side
        self.branch, proof = self._decided(kink.body)
        self.slope, self.derives = kink.derives(self.branch)
        t, claims = kink.t, [by("eq", kink.body, self.branch)]
        for fact in self._signs:
            proof = file.fun([file.hypothesis(fact)], proof)
            claims.append(file.filled("({} -> {})", fact, claims[-1]))
        always = file.fun([t], claims.pop()), file.fun([t, file.typing(t)], proof)
        self.same = by("beside_always", f"({direction})", kink.here(t), *always)
        for fact, beside in reversed(self._signs.items()):
            functions = file.fun([t], fact), file.fun([t], claims.pop())
            self.same = by("beside_given", *functions, beside, self.same)

    def _decided(self, term: Term) -> tuple[Term, Code]:
        """The term without conditionals or absolute values, and the equation that says so."""
        by, t, args = self.by, self.kink.t, list(term.args)
        equation = by("@eq_refl _", term)
        if t not in term.free or term is t or OPERATORS[term.op].binds_from:
            return term, equation
        if term.op in ("if", "abs"):
            chosen, equation = self._chosen(term)
            branch, rest = self._decided(chosen)
            return branch, by("eq_trans", equation, rest)
        for n, arg in enumerate(term.args):
            branch, inside = self._decided(arg)
            if branch is not arg:
                hole = with_hole(self.kink.known, rebuilt(term, args), n)
                equation, args[n] = by("eq_trans", equation, by("f_equal", hole, inside)), branch
        return rebuilt(term, args), equation

    def _chosen(self, term: Term) -> tuple[Term, Code]:
        by, (test, *branches) = self.by, term.args
        branch, equation = self._decided(test)
        signs, proof = self._sign(branch)
        motive = self.file.filled("(fun a => fact a {})", signs)
        proof = by("equal_formula", by("f_equal", motive, by("eq_sym", equation)), proof)

        def fact(wanted: Signs) -> Code:
            return by("weaker", wanted, proof, COMPUTED)

        if term.op == "abs" and signs == NEGATIVE:
            return num(-1) * test, by("agree_eq", by("abs_below", fact(NONPOSITIVE)))
        if term.op == "abs":
            return test, by("agree_eq", by("abs_above", fact(NONNEGATIVE)))
        if signs <= term.signs:
            return branches[0], by("Cond_then", *branches, fact(term.signs))
        return branches[1], by("Cond_else", term.signs, *branches, fact(ANY - term.signs))

    def _sign(self, branch: Term) -> tuple[Signs, Code]:
        kink, value = self.kink, self.kink.here(branch)
        signs = kink.signs(value)
        lemma, facts = "sign_by_value", [kink.proof(has_sign(value, signs))]
        if kink.t not in branch.free:
            return signs, facts[0]
        slope, derives = kink.derives(branch)
        if signs == ZERO:
            change = make("mul", slope, num(self.direction))
            if (signs := kink.signs(change)) == ZERO:
                raise Unsupported("it takes a derivative where a test and its slope are both 0")
            lemma, facts = "sign_by_slope", [*facts, kink.proof(has_sign(change, signs))]
        fact = has_sign(branch, signs)
        self._signs[fact] = self.by(lemma, f"({self.direction})", derives, *facts, COMPUTED)
        return signs, self.file.hypothesis(fact)
