"""A formula as a statement of plain real analysis, with every domain condition before its use.

A condition is left out only if it holds everywhere by its form, as 1 + exp(x) <> 0 does.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from symattn.coq.files import FOLDS, Code, Part, node
from symattn.coq.known import Known, NotEvident
from symattn.coq.reading import AND, BINDER, OR, RELATION, Text, call, infix
from symattn.coq.sums import at_first_place
from symattn.coq.words import Values, Words
from symattn.kernel.operators import ANY, POSITIVE, domain, has_sign, partial_parts
from symattn.kernel.terms import Formula, Term, ends, generic, is_whole_range, num, opened, replace


@dataclass(frozen=True)
class Statement:
    """What it says, unless that is just True, and a proof that it is equivalent to the formula."""

    shown: Callable[[Words], Text] | None
    proof: Code

    def text(self, words: Words) -> Text:
        return self.shown(words) if self.shown else Text("True")


def _open_parts(known: Known, whole: Known, term: Term) -> Iterator[Term]:
    """The parts that may be undefined, inner ones first. `whole` learns that they are not.

    A sum's part that is free of its index comes out, so that its condition is stated once.
    """
    for part in partial_parts(term):
        if part.shape or known.is_defined(part):
            continue
        if part.op == "sum" and is_whole_range(*ends(part)):
            at_first_place(whole, part)
            inside = _open_parts(known, whole, opened(part, num(0)))
            yield from (x for x in inside if _occurs(x, part))
        yield part


def _occurs(part: Term, term: Term) -> bool:
    return replace(term, {part: num(0)}) is not term


class Statements:
    def __init__(self, values: Values) -> None:
        self.values, self.file, self.by = values, values.file, values.file.by

    def _joined(self, first: Statement, second: Statement, proof: Code) -> Statement:
        """For a proof about the conjunction of the two."""
        if first.shown is None:
            return Statement(second.shown, self.by("without_first", proof))
        if second.shown is None:
            return Statement(first.shown, self.by("without_last", proof))
        return Statement(lambda w: infix(first.text(w), "/\\", second.text(w), AND), proof)

    def _and(self, first: Statement, second: Statement) -> Statement:
        return self._joined(first, second, self.by("and_reads", first.proof, second.proof))

    def of_formula(self, known: Known, formula: Formula) -> Statement:
        if formula.op == "fact":
            term, signs = formula.term, formula.signs
            conditions = self.of_domain(known, term)
            shown = None if signs == ANY else lambda w: w.relation(term, signs)
            relation = Statement(shown, self.values.relation(term, signs))
            proof = self.by("fact_reads", signs, conditions.proof, relation.proof)
            return self._joined(conditions, relation, proof)
        if formula.op in ("all", "any"):
            return self._ranging(
                known, formula, formula.op, lambda x, j: self.of_formula(x, opened(formula, j))
            )
        first, second = (self.of_formula(known, part) for part in node(formula).args)
        if formula.op == "and":
            return self._and(first, second)
        proof = self.by("or_reads", first.proof, second.proof)
        return Statement(lambda w: infix(first.text(w), "\\/", second.text(w), OR), proof)

    def _ranging(
        self,
        known: Known,
        binder: Term,
        op: str,
        inside: Callable[[Known, Term], Statement],
        about: Callable[[Term], Part] | None = None,
    ) -> Statement:
        j, limits = known.generic(binder), ends(binder)
        body = inside(known.inside(*limits, j), j)

        def shown(words: Words) -> Text:
            name, inner = words.binding(j)
            place = call("range", *map(words.text, limits), Text(name))
            if op == "all":
                return Text(f"forall {name}, {place.text} -> {body.text(inner).text}", BINDER)
            return Text(f"exists {name}, {place.text} /\\ {body.text(inner).within(AND)}", BINDER)

        name, inner = self.values.words.binding(j)
        plain = self.values.code(Text(f"fun {name} => {body.text(inner).text}"), binder)
        core = self.file.fun([j], about(j) if about else opened(binder, j))
        sides = *map(self.values.proof, limits), core, plain, *map(known.defined, limits)
        proof = self.by(f"{op.title()}_reads", *sides, known.for_all(*limits, j, body.proof))
        if op == "all" and body.shown is None:
            return Statement(None, self.by("without_range", proof))
        return Statement(shown, proof)

    def of_domain(self, known: Known, term: Term) -> Statement:
        """Where the term is defined."""
        file, by = self.file, self.by
        whole, of_term = known.fresh(), file.hypothesis(by("defined", term))
        whole.learn(term, of_term)
        part = next(_open_parts(known, whole, term), None)
        if part is None:
            return Statement(None, by("true_reads", known.defined(term)))
        first = self._of_part(known, part)
        if part is term:
            return first
        inner, of_part = known.copy(), file.hypothesis(by("defined", part))
        inner.learn(part, of_part)
        rest = self.of_domain(inner, term)
        needs = file.fun([of_term], whole.defined(part))
        proof = by("needs_reads", needs, first.proof, file.fun([of_part], rest.proof))
        return self._joined(first, rest, proof)

    def _of_part(self, known: Known, part: Term) -> Statement:
        """Where a term is defined, given that its arguments are."""
        file, by, values, args = self.file, self.by, self.values, part.args
        if part.op == "asin":
            proof = by("Asin_reads", values.proof(args[0]), known.defined(args[0]))
            return Statement(lambda w: Text(f"-1 <= {w.text(args[0]).text} <= 1", RELATION), proof)
        if needed := domain(part):
            defined, whole = file.hypothesis(by("defined", part)), known.fresh()
            whole.learn(part, defined)
            there = file.fun([defined], whole.shows(needed))
            back = known.assuming(needed, lambda inner: inner.defined(part))
            fact = self.of_formula(known, needed)
            return Statement(fact.shown, by("same_reads", there, back, fact.proof))
        limits = [known.defined(arg) for arg in node(part).args]
        match part.op:
            case "power":
                proof = by("Power_reads", *map(values.proof, args), *limits)
                return Statement(lambda w: call("power_defined", *map(w.text, args)), proof)
            case "if":
                tests = (has_sign(args[0], signs) for signs in (part.signs, ANY - part.signs))
                both = self._and(
                    *(self._where(known, *pair) for pair in zip(tests, args[1:], strict=True))
                )
                return Statement(
                    both.shown, by("Cond_reads", part.signs, *args[1:], *limits, both.proof)
                )
            case "sum" | "prod":
                each = self._each_defined(known, part)
                return Statement(
                    each.shown,
                    by("Fold_reads", FOLDS[part.op], file.body(part), *limits, each.proof),
                )
            case "top":
                each, size = self._each_defined(known, args[0]), known.size(args[0].args[0])
                return Statement(each.shown, by("Top_reads", args[0], size, each.proof))
            case "greatest":
                return self._of_greatest(known, part)
            case "diff":
                return self._of_diff(known, part)
        raise NotEvident

    def _where(self, known: Known, test: Formula, branch: Term) -> Statement:
        """The branch is defined where the test holds."""
        condition, inner, assumed = (
            self.of_formula(known, test),
            known.copy(),
            self.file.hypothesis(test),
        )
        inner.tell(test, assumed)
        then = self.of_domain(inner, branch)
        proof = self.by("implies_reads", condition.proof, self.file.fun([assumed], then.proof))
        if then.shown is None:
            return Statement(None, self.by("without_condition", proof))
        return Statement(
            lambda w: Text(f"{condition.text(w).within(OR)} -> {then.text(w).text}", BINDER), proof
        )

    def _each_defined(self, known: Known, binder: Term) -> Statement:
        def at(inner: Known, j: Term) -> Statement:
            body = opened(binder, j)
            return self._each_defined(inner, body) if body.shape else self.of_domain(inner, body)

        def about(j: Term) -> Code:
            body = opened(binder, j)
            if not body.shape:
                return self.by("defined", body)
            k = generic(body, j)
            return self.by(
                "All", *ends(body), self.file.fun([k], self.by("defined", opened(body, k)))
            )

        return self._ranging(known, binder, "all", at, about)

    def _of_greatest(self, known: Known, part: Term) -> Statement:
        def selected(j: Term) -> Formula:
            return has_sign(opened(part, j, 2), POSITIVE)

        def at(inner: Known, j: Term) -> Statement:
            test = self.of_domain(inner, selected(j).term)
            return self._and(test, self._where(inner, selected(j), opened(part, j)))

        def about(j: Term) -> Code:
            parts = selected(j).term, selected(j), opened(part, j)
            return self.file.filled("(defined {} /\\ ({} -> defined {}))", *parts)

        each = self._ranging(known, part, "all", at, about)
        some = self._ranging(
            known, part, "any", lambda x, j: self.of_formula(x, selected(j)), selected
        )
        both = self._and(each, some)
        return Statement(
            both.shown, self.by("Greatest_reads", *ends(part), *self.file.bodies(part), both.proof)
        )

    def _of_diff(self, known: Known, part: Term) -> Statement:
        values, t, at = self.values, known.generic(part), part.args[0]
        nearby = self.of_domain(known.copy(), opened(part, t))

        def condition(words: Words) -> Text:
            name, inner = words.binding(t)
            return Text(f"fun {name} => {nearby.text(inner).text}", BINDER)

        def smooth(words: Words) -> Text:
            return call("differentiable", words.body(part), words.text(at))

        core, plain, same = values.body(part)
        proof = self.by(
            "Diff_reads", core, plain, values.code(condition(values.words), part), values.proof(at),
            known.defined(at), same, self.file.fun([t, self.file.typing(t)], nearby.proof),
        )  # fmt: skip
        if nearby.shown is None:
            return Statement(smooth, self.by("near_true", proof))
        return Statement(
            lambda w: infix(call("near", w.text(at), condition(w)), "/\\", smooth(w), AND), proof
        )
