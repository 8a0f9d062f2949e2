"""That a formula holds, or does not, at a counterexample. Its variables are constants here."""

from functools import partial

from symattn.coq.calculus import slope_of_diff
from symattn.coq.contexts import Context, is_short_number
from symattn.coq.eigenvalues import MAX_ROWS, at_least, at_most
from symattn.coq.files import FOLDS, Code, File, Unsupported, node
from symattn.coq.identities import as_pow, with_hole
from symattn.coq.kinks import Kink
from symattn.coq.known import Agreement, NotEvident
from symattn.coq.normal import normalised
from symattn.coq.rules import typing
from symattn.coq.runs import Runs, tabulated
from symattn.coq.sums import written
from symattn.kernel.derivatives import formula_for
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    HALF,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    domain,
    has_sign,
)
from symattn.kernel.points import Point, constant, holds, written_out
from symattn.kernel.terms import ARRAY, SIZE, Formula, Term, ends, make, num, opened, rebuilt


class AtPoint:
    def __init__(self, file: File, point: Point) -> None:
        self.file, self.by, self.point, self.known = file, file.by, point, Context(file)
        self._values: dict[Term, Agreement] = {}
        self._tables: dict[Term, Code] = {}
        self.runs = Runs(self.known, point, self._tables, self.value, self.proof)
        scalars = {x: value for x, value in point.items() if isinstance(value, Term)}
        for x in sorted(point, key=lambda x: (x.op != SIZE, x.name)):
            if x.op == ARRAY:
                self._tables[x] = file.definition(tabulated(file, point[x]))
                file.pin(x, self.by("table" if x.kind == "v" else "table2", self._tables[x]))
            else:
                file.pin(x, file.code(scalars[x]))
                if x.op != "real":
                    file.pin_typing(x, typing(self.known, x, scalars))
                else:
                    file.pin_typing(x, self.by("agree_left", self.value(scalars[x]).proof))

    def _is_defined(self, term: Term) -> bool:
        return constant(written_out(term, self.point)) is not None

    # The values of terms that are defined.

    def value(self, term: Term) -> Agreement:
        """From the term to a constant without binders or conditionals; a number if it is one."""
        if term not in self._values:
            known, step = self.known, self._evaluated(term)
            try:
                is_number = step.right.op != "num" and is_short_number(normal(step.right).term)
            except Unable:
                is_number = False
            if is_number:
                step = self._then(step, normalised(known, step.right))
            self._values[term] = Agreement(
                term, step.right, self.file.shortened(step.proof, "agree", term, step.right)
            )
        return self._values[term]

    def _then(self, first: Agreement, second: Agreement) -> Agreement:
        return self.known.agreement(
            first.left, second.right, self.by("agree_trans", first.proof, second.proof)
        )

    def _equal(self, term: Term, other: Term, equation: Code) -> Agreement:
        step = self.value(other)
        return self.known.agreement(term, step.right, self.by("agree_by", equation, step.proof))

    def _with_values(self, term: Term, *positions: int) -> tuple[Term, Code]:
        """The term with values for these arguments, and the equation that says so."""
        args, equation = list(term.args), self.by("@eq_refl _", term)
        for n in positions:
            step = self.value(args[n])
            if step.right is not args[n]:
                hole = with_hole(self.known, rebuilt(term, args), n)
                equation = self.by("eq_trans", equation, self.by("equal_in", hole, step.proof))
                args[n] = step.right
        return rebuilt(term, args), equation

    def _evaluated(self, term: Term) -> Agreement:
        known, by = self.known, self.by
        if term in self.point:
            value = self.point[term]
            if isinstance(value, Term):
                step = self.value(value)
                return Agreement(term, step.right, step.proof)
        if term.op == "eigenvalue" and (exact := constant(term)) and exact.op == "num":
            sides = (bound(self.file, term, exact.number) for bound in (at_least, at_most))
            return Agreement(term, exact, by("squeezed", *sides))
        if not term.args or term.op in ("root", "eigenvalue"):
            return known.itself(term)
        if term.op in ("add", "mul"):
            first, second = map(self.value, node(term).args)
            proof = by(f"{term.op.title()}_agree", first.proof, second.proof)
            return known.agreement(term, make(term.op, first.right, second.right), proof)
        if term.op in ("entry", "if", *FOLDS):
            return self._equal(term, *self._unfolded(term))
        if term.op == "greatest":
            return self._greatest(term)
        if term.op == "top":
            return self._top(term)
        if term.op == "diff" and not self._is_defined(formula_for(term)):
            step = Kink(known, self.point, self.proof, term).slope()
            return self._then(step, self.value(step.right))
        if term.op == "diff":
            slope = self.value(formula_for(term))
            for part in (slope, self.value(term.args[0])):
                known.learn(part.left, by("agree_left", part.proof))
            return self._then(Agreement(term, slope.left, slope_of_diff(known, term)), slope)
        plain, equation = self._with_values(term, *range(len(term.args)))
        step = known.itself(plain)
        if term.op == "given":
            while step.right.op == "given" and step.right is not plain.args[0]:
                pair = node(step.right).args
                step = self._then(step, known.refined(step.right, pair[0], "Given_first", *pair))
        elif term.op == "power" and (k := plain.args[1]).op == "num":
            step = known.agreement(
                plain, plain.args[0] ** k.number, as_pow(known, plain.args[0], k.number).proof
            )
        return known.agreement(term, step.right, by("agree_by", equation, step.proof))

    def _unfolded(self, term: Term) -> tuple[Term, Code]:
        """An entry, a conditional, a sum or a product, whose strict arguments are defined."""
        known, by = self.known, self.by
        if term.op == "if":
            test, then, otherwise = term.args
            if holds(has_sign(test, term.signs), self.point):
                return then, by(
                    "Cond_then", then, otherwise, self.proof(has_sign(test, term.signs))
                )
            fact = self.proof(has_sign(test, ANY - term.signs))
            return otherwise, by("Cond_else", term.signs, then, otherwise, fact)
        if term.op == "entry":
            plain, equation = self._with_values(term, *range(1, len(term.args)))
            value = self.point[term.args[0]]
            for j in plain.args[1:]:
                n = max(0, int(j.number))
                value = value[n] if isinstance(value, tuple) and n < len(value) else num(0)
            if not isinstance(value, Term):
                raise NotEvident
            lemma = "table_entry" if len(term.args) == 2 else "table2_entry"
            subscripts = (f"({j.number})" for j in plain.args[1:])
            defined = by("agree_left", self.value(value).proof)
            return value, by(
                "eq_trans", equation, by(lemma, self._tables[term.args[0]], *subscripts, defined)
            )
        plain, equation = self._with_values(term, 0, 1)
        runs = self.runs.of(plain)
        result, unrolled = self.runs.first(plain, runs[0]) if runs else written(known, plain)
        return result, by("eq_trans", equation, unrolled)

    def _top(self, term: Term) -> Agreement:
        by, (matrix,) = self.by, term.args
        size = self.value(matrix.args[0])
        if size.right.number > MAX_ROWS:
            raise Unsupported(f"it needs an eigenvalue of a matrix with more than {MAX_ROWS} rows")
        rows = [num(j) for j in range(int(size.right.number))]
        entries = [opened(opened(matrix, j), k) for j in rows for k in rows]
        defined = [by("agree_left", self.value(entry).proof) for entry in entries]
        if len(entries) == 1:
            value, closed = entries[0], by("agree_eq", by("Top_one", matrix, *defined))
        elif len(entries) == 4:
            a, b, c, d = entries
            value = (a + d + ((a + num(-1) * d) ** 2 + (b + c) ** 2) ** HALF) * num(HALF)
            closed = by("Top_two", matrix, *defined)
        else:
            value, closed = self._eigenvalue(matrix, list(map(self.value, entries)), len(rows))
        sized = by("equal_in", self.file.filled("(fun n => Top n {})", matrix), size.proof)
        return self._equal(term, value, by("eq_trans", sized, closed))

    def _eigenvalue(self, matrix: Term, entries: list[Agreement], n: int) -> tuple[Term, Code]:
        if any(step.right.op != "num" for step in entries):
            raise Unsupported("it needs an eigenvalue of a matrix with irrational entries")
        rows = [
            self.file.conjoined(step.proof for step in entries[j * n : j * n + n]) for j in range(n)
        ]
        value = make("eigenvalue", *(step.right for step in entries))
        return value, self.by("Top_written", *node(value).before, matrix, self.file.conjoined(rows))

    def _greatest(self, term: Term) -> Agreement:
        file, by, known = self.file, self.by, self.known
        plain, equation = self._with_values(term, 0, 1)
        tests = {j: has_sign(opened(plain, j, 2), POSITIVE) for j in self.runs.places(plain)}
        values = {
            j: self.value(opened(plain, j)) for j, test in tests.items() if holds(test, self.point)
        }
        best = next(iter(values))
        for j, step in values.items():
            best = best if holds(has_sign(values[best].right - step.right, NONNEGATIVE), {}) else j
        top, each = values[best].right, []
        for j, test in tests.items():
            if j in values:
                below = known.compares(top, NONNEGATIVE, values[j].right)
                each.append(by("selected", self.proof(test), values[j].proof, below))
            else:
                each.append(
                    by(
                        "passed_over",
                        opened(plain, j),
                        top,
                        self.proof(has_sign(test.term, ANY - POSITIVE)),
                    )
                )
        bodies = file.bodies(plain)
        bound = file.filled("(fun s a => at_most (fun _ => s) (fun _ => a) {} s)", top)
        bounded = self.runs.everywhere(
            plain, by("at_most", *bodies, top), each, lambda *same: by("f_equal2", bound, *same)
        )
        proof = by(
            "Greatest_at",
            *bodies,
            known.within(best, *ends(plain)),
            self.proof(tests[best]),
            values[best].proof,
            bounded,
        )
        return known.agreement(term, top, by("agree_by", equation, proof))

    # Terms that are not defined.

    def undefined(self, term: Term) -> Code:
        file, by, known = self.file, self.by, self.known
        shape, defined = node(term), file.hypothesis(by("defined", term))
        for n, arg in enumerate(shape.args, 1):
            if not self._is_defined(arg):
                return file.fun(
                    [defined], by(self.undefined(arg), by(f"{shape.head}_{n}", defined))
                )
        if term.op in ("if", *FOLDS):
            other, equation = self._unfolded(term)
            return by("undefined_by", equation, self.undefined(other))
        if needed := domain(term):
            inner = known.fresh()
            inner.learn(term, defined)
            return file.fun([defined], by(self.refutation(needed), inner.shows(needed)))
        if term.op == "power":
            x, y = term.args
            if holds(has_sign(x, ZERO), self.point):
                sign = by("power_domain_at_zero", defined, self.proof(has_sign(x, ZERO)))
                return file.fun([defined], by(self.refutation(has_sign(y, NONNEGATIVE)), sign))
            whole = by(
                "integer_floor", by("power_domain", defined, self.proof(has_sign(x, NEGATIVE)))
            )
            fact = has_sign(y - make("floor", y), ZERO)
            return file.fun(
                [defined], by(self.refutation(fact), known.as_fact(fact, whole, make("floor", y)))
            )
        if term.op == "diff":
            body = opened(term, term.args[0])
            if not self._is_defined(body):
                return file.fun([defined], by(self.undefined(body), by("Diff_body", defined)))
            return Kink(known, self.point, self.proof, term).undefined()
        if term.op == "greatest":
            return file.fun([defined], self._no_greatest(term, defined))
        raise Unsupported(f"that {term.op} is undefined at a point has no lemma")

    def _no_greatest(self, term: Term, defined: Code) -> Code:
        by, (plain, _) = self.by, self._with_values(term, 0, 1)
        for j in self.runs.places(plain):
            test, body = opened(term, j, 2), opened(term, j)
            each = by("Greatest_each", defined, j, self._place(term, j))
            if not self._is_defined(test):
                return by(self.undefined(test), by("proj1", each))
            if holds(fact := has_sign(test, POSITIVE), self.point) and not self._is_defined(body):
                return by(self.undefined(body), by("proj2", each, self.proof(fact)))
        some = make("any", *ends(term), has_sign(term.args[2], POSITIVE))
        return by(self.refutation(some), by("Greatest_some", defined))

    def _place(self, binder: Term, j: Term) -> Code:
        low, high = map(self.value, ends(binder))
        return self.by(
            "within_agree", low.proof, high.proof, self.known.within(j, low.right, high.right)
        )

    # Formulas.

    def outcome(self, formula: Formula) -> bool | None:
        try:
            return holds(formula, self.point)
        except Unable:
            return None

    def proof(self, formula: Formula) -> Code:
        return self.file.once(
            ("holds", formula), lambda: self.file.shortened(self._proof(formula), formula)
        )

    def _proof(self, formula: Formula) -> Code:
        by, body = self.by, self.file.bodies(formula)
        if formula.op == "fact":
            step = self.value(formula.term)
            return by("fact_agree", step.proof, self.known.fact(step.right, formula.signs))
        if formula.op in ("and", "or"):
            a, b = node(formula).args
            if formula.op == "and":
                return by("conj", self.proof(a), self.proof(b))
            return (
                by("@or_introl", a, b, self.proof(a))
                if self.outcome(a)
                else by("@or_intror", a, b, self.proof(b))
            )
        plain, equation = self._with_values(formula, 0, 1)
        if formula.op == "any":
            j = next(j for j in self.runs.places(plain) if self.outcome(opened(plain, j)))
            return by("Any_intro", *body, self._place(formula, j), self.proof(opened(plain, j)))
        parts = [self.proof(opened(plain, j)) for j in self.runs.places(plain)]
        each = self.runs.everywhere(plain, body[0], parts, lambda same: same)
        return by("equal_formula", by("eq_sym", equation), each)

    def refutation(self, formula: Formula) -> Code:
        file, by = self.file, self.by
        assumed = file.hypothesis(formula)
        if formula.op == "fact":
            term = formula.term
            if not self._is_defined(term):
                proof = by(self.undefined(term), by("fact_defined", assumed))
            else:
                proof = by("not_both", assumed, self.proof(has_sign(term, ANY - formula.signs)))
        elif formula.op == "and":
            a, b = node(formula).args
            part, side = (a, "proj1") if self.outcome(a) is False else (b, "proj2")
            proof = by(self.refutation(part), by(side, assumed))
        elif formula.op == "or":
            proof = by("in_either", "False", *map(self.refutation, node(formula).args), assumed)
        else:
            plain, equation = self._with_values(formula, 0, 1)
            if formula.op == "all":
                j = next(
                    j for j in self.runs.places(plain) if self.outcome(opened(plain, j)) is False
                )
                proof = by(
                    self.refutation(opened(plain, j)), by(assumed, j, self._place(formula, j))
                )
            else:
                never = file.filled("(fun j => ~ {} j)", file.body(plain))
                parts = [self.refutation(opened(plain, j)) for j in self.runs.places(plain)]
                each = self.runs.everywhere(plain, never, parts, partial(by, "f_equal", "not"))
                proof = by("Any_elim", "False", by("equal_formula", equation, assumed), each)
        return file.lemma(by("not", formula), file.fun([assumed], proof))
