"""Each theorem of the kernel as a lemma, by the rule that made it."""

from collections.abc import Callable
from functools import partial

from symattn.coq.axioms import AXIOMS
from symattn.coq.calculus import Slopes, steady
from symattn.coq.contexts import Context
from symattn.coq.estimates import Box, estimated
from symattn.coq.files import Code, File, Part, Unsupported
from symattn.coq.known import COMPUTED, Known
from symattn.coq.normal import equal_by_form, normalised
from symattn.coq.substitution import with_arrays
from symattn.kernel.derivatives import derivative
from symattn.kernel.operators import ANY, POSITIVE, ZERO, has_sign, range_facts
from symattn.kernel.rules import Theorem, attaining, substituted
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    REAL,
    SIZE,
    Formula,
    Signs,
    Term,
    ends,
    is_size,
    num,
    opened,
    rebuilt,
    replace,
    unused_names,
    variable,
)

_FROM_FACTS = ("algebra", "normalise", "enclose")  # rules that discharge no hypothesis


class Steps:
    def __init__(self, file: File) -> None:
        self.file, self.by, self._proofs = file, file.by, dict[Theorem, Code]()

    def proof(self, theorem: Theorem) -> Code:
        """Its free names are the theorem's own variables and hypotheses."""
        pending = [theorem]
        while pending:  # proofs are too deep for recursion
            step = pending[-1]
            if waiting := [p for p in step.premises if p not in self._proofs]:
                pending += waiting
            elif pending.pop() not in self._proofs:
                premises = tuple((p.fact, p.hypotheses, self._proofs[p]) for p in step.premises)
                key = step.rule, step.fact, premises, step.terms, "step"
                self._proofs[step] = self.file.once(key, partial(self._lemma, step))
        return self._proofs[theorem]

    def _lemma(self, step: Theorem) -> Code:
        if step.rule == "assume":
            return self.assume(step)
        if step.rule in AXIOMS or step.rule in _FROM_FACTS:
            proof = self._from_facts(step)
        elif rule := TRANSLATIONS.get(step.rule):
            proof = rule(self, step, *step.terms)
        else:
            raise Unsupported(f"a step rests on {step.rule}, which leaves no proof to check")
        own = step.fact.free.union(*(formula.free for formula in step.hypotheses))
        return self.file.lemma(step.fact, self._without(self.file.variables(proof) - own, proof))

    def _from_facts(self, step: Theorem) -> Code:
        """The premises are hypotheses at first, so that no lemma here has to list all of theirs."""
        file, facts = self.file, tuple(premise.fact for premise in step.premises)

        def general() -> Code:
            known = Context(file)
            for fact in facts:
                known.tell(fact, file.hypothesis(fact))
            if step.rule in AXIOMS:
                return AXIOMS[step.rule](known, step.fact, *step.terms)
            return TRANSLATIONS[step.rule](self, known, step, *step.terms)

        proof = file.once((step.rule, step.fact, facts, step.terms), general)
        given = {file.hypothesis(p.fact): self._proofs[p] for p in step.premises}
        return file.let(
            [(h, x) for h, x in given.items() if h != x and h.text in proof.needs], proof
        )

    def _without(self, variables: set[Term], proof: Code) -> Code:
        """Variables that only the proof mentions take any value."""
        for x in sorted(variables, key=lambda x: (x.op == SIZE, x.order)):
            if x.op == ARRAY:
                proof = self.file.let([(x, f"(fun{' _' * len(x.shape)} => 0)")], proof)
            else:
                proof = self._with_values(Context(self.file), {x: num(int(x.op == SIZE))}, proof)
        return proof

    def _with_values(
        self, known: Known, values: dict[Term, Term], proof: Code, *more: tuple[Code, Part]
    ) -> Code:
        scalars = {x: value for x, value in values.items() if x.op != ARRAY}
        typings = [(self.file.typing(x), typing(known, x, scalars)) for x in scalars]
        return self.file.let([*values.items(), *typings, *more], proof)

    def _context(self, premises: tuple[Theorem, ...] | list[Theorem]) -> Context:
        known = Context(self.file)
        for premise in premises:
            known.tell(premise.fact, self._proofs[premise])
        return known

    def _entailed(self, branch: Theorem, wanted: Formula) -> Code:
        fact, proof = branch.fact, self._proofs[branch]
        if fact is wanted:
            return proof
        if not fact.signs:
            return self.by("absurd", wanted, proof)
        return self.by("weaker", wanted.signs, proof, COMPUTED)

    def _given(self, formula: Formula, branch: Theorem, wanted: Formula) -> Code:
        return self.file.fun([self.file.hypothesis(formula)], self._entailed(branch, wanted))

    # Logic.

    def assume(self, step: Theorem) -> Code:
        return self.file.hypothesis(step.fact)

    def cases(self, step: Theorem) -> Code:
        split, pairs = step.premises[0], zip(step.premises[1::2], step.premises[2::2], strict=True)

        def rest(signs: Signs, fact: Code) -> Code:
            if not signs:
                return self.by("absurd", step.fact, fact)
            case, branch = next(pairs)
            covered = case.fact.signs
            left = self.file.hypothesis(has_sign(split.fact.term, signs - covered))
            sides = (
                self._given(case.fact, branch, step.fact),
                self.file.fun([left], rest(signs - covered, left)),
            )
            return self.by("split_fact", covered, step.fact, fact, *sides)

        return rest(split.fact.signs, self._proofs[split])

    def both(self, step: Theorem) -> Code:
        *others, proof = (self._proofs[premise] for premise in step.premises)
        for other in reversed(others):
            proof = self.by("conj", other, proof)
        return proof

    def part(self, step: Theorem) -> Code:
        (whole,) = step.premises
        proof, n = self._proofs[whole], whole.fact.args.index(step.fact)
        for _ in range(n):
            proof = self.by("proj2", proof)
        return proof if n == len(whole.fact.args) - 1 else self.by("proj1", proof)

    def either(self, step: Theorem) -> Code:
        (part,) = step.premises
        proof, n = self._proofs[part], step.fact.args.index(part.fact)
        proof = proof if n == len(step.fact.args) - 1 else self.by("or_introl", proof)
        for _ in range(n):
            proof = self.by("or_intror", proof)
        return proof

    def alternatives(self, step: Theorem) -> Code:
        options, *branches = step.premises
        pairs = zip(options.fact.args, branches, strict=True)
        *others, proof = (self._given(option, branch, step.fact) for option, branch in pairs)
        for other in reversed(others):
            proof = self.by("in_either", step.fact, other, proof)
        return self.by(proof, self._proofs[options])

    def _ranging(self, binder: Formula, j: Term, proof: Code, *also: Formula) -> Code:
        """A function of j and its place, from a proof that may assume that j is in range."""
        known, limits = Context(self.file), ends(binder)
        inner = known.inside(*limits, j)
        facts = [
            (self.file.hypothesis(f), inner.shows(f))
            for f in dict.fromkeys(range_facts(j, *limits))
        ]
        used = [(name, fact) for name, fact in facts if name.text in proof.needs]
        return known.for_all(
            *limits, j, self.file.let(used, proof), *map(self.file.hypothesis, also)
        )

    def generalise(self, step: Theorem, j: Term) -> Code:
        return self._ranging(step.fact, j, self._entailed(step.premises[0], opened(step.fact, j)))

    def induction(self, step: Theorem, j: Term) -> Code:
        fact = step.fact
        before = rebuilt(fact, [fact.args[0], j, fact.args[2]])
        each = self._ranging(fact, j, self._entailed(step.premises[0], opened(fact, j)), before)
        return self.by("range_induction", *ends(fact), self.file.body(fact), each)

    def specialise(self, step: Theorem, j: Term) -> Code:
        general, *support = step.premises
        return self.by(
            self._proofs[general], j, self._context(support).within(j, *ends(general.fact))
        )

    def exhibit(self, step: Theorem, j: Term) -> Code:
        body, *support = step.premises
        place = self._context(support).within(j, *ends(step.fact))
        return self.by("Any_intro", self.file.body(step.fact), place, self._proofs[body])

    def choose(self, step: Theorem, j: Term) -> Code:
        some, branch = step.premises
        each = self._ranging(some.fact, j, self._entailed(branch, step.fact), opened(some.fact, j))
        return self.by("Any_elim", step.fact, self._proofs[some], each)

    def eigenvector(self, step: Theorem, top: Term, u: Term) -> Code:
        branch, *support = step.premises
        known, file = self._context(support), self.file
        names, values = [], []
        for fact in attaining(top, u):
            a, last = fact.term.args
            b = -last if last.op == "num" else last.args[1]
            names.append(file.hypothesis(self.by("agree", a, b)))
            values.append((file.hypothesis(fact), known.as_fact(fact, names[-1], b)))
        inner = file.fun([u, *names], file.let(values, self._entailed(branch, step.fact)))
        return self.by("top_attained", step.fact, known.defined(top), inner)

    # Equality.

    def algebra(self, known: Context, step: Theorem, witness: Term) -> Code:
        term, signs = step.fact.term, step.fact.signs
        if witness is term or signs == ANY:
            return known.fact(term, signs)
        return known.fact(term, signs, equal_by_form(known, term, witness))

    def normalise(self, known: Context, step: Theorem) -> Code:
        source = step.premises[0].fact
        known.carry(known.shows(source), source.signs, normalised(known, source.term))
        return known.shows(step.fact)

    def rewrite(self, step: Theorem, old: Term, new: Term) -> Code:
        equation, source = step.premises
        same = self.by(
            "compares_of_fact", Context(self.file).minus(old, new), self._proofs[equation]
        )
        forwards = replace(source.fact, {old: new}) is step.fact
        start = source.fact if forwards else step.fact
        hole = variable(next(iter(unused_names(start))), SIZE if is_size(old) else REAL)
        motive = self.file.fun([hole], replace(start, {old: hole}))
        same = same if forwards else self.by("agree_sym", same)
        return self.by("transport", motive, same, self._proofs[source])

    def instantiate(self, step: Theorem, *pairs: Term) -> Code:
        lemma, *support = step.premises
        known, proof = self._context(support), self._proofs[lemma]
        values = dict(zip(pairs[::2], pairs[1::2], strict=True))
        own = lemma.fact.free.union(*(formula.free for formula in lemma.hypotheses))
        values = {x: value for x, value in values.items() if x in own}
        used = [h for h in lemma.hypotheses if self.file.hypothesis(h).text in proof.needs]
        used.sort(key=lambda formula: formula.order)
        met = {theorem.fact: self._proofs[theorem] for theorem in support}

        def applied(
            named: dict[Term, Term], carried: Callable[[Formula, Code, bool], Code]
        ) -> Code:
            hypotheses = []
            for formula in used:
                wanted = substituted(formula, values)
                given = met.get(wanted) or self.file.hypothesis(wanted)
                hypotheses.append((self.file.hypothesis(formula), carried(formula, given, False)))
            return carried(lemma.fact, self._with_values(known, named, proof, *hypotheses), True)

        return with_arrays(known, values, [step.fact, *step.hypotheses, *own], applied)

    # Analysis.

    def mean_value(self, step: Theorem, g: Term, t: Term, low: Term, high: Term) -> Code:
        file, (ordered, at_ends, defined, slope) = self.file, step.premises
        known, inner = self._context([ordered, at_ends]), self._context([defined, slope])
        proof = self.by("conj", Slopes(inner, t).of(g), self._proofs[slope])
        names, values = [], []
        for a, b in ((t, low), (high, t)):
            fact = has_sign(a - b, POSITIVE)
            names.append(file.hypothesis(self.by("compares", a, POSITIVE, b)))
            values.append((file.hypothesis(fact), known.as_fact(fact, names[-1], b)))
        inside = file.fun([t, file.typing(t), *names], file.let(values, proof))
        last, first = (replace(g, {t: end}) for end in (high, low))
        change = self.by(
            "mean_value", step.fact.signs, file.fun([t], g), file.fun([t], derivative(g, t)),
            steady(Context(file), g, t), known.compares(high, POSITIVE, low),
            known.defined(last), known.defined(first), inside,
        )  # fmt: skip
        return known.as_fact(step.fact, change, first)

    def enclose(self, known: Context, step: Theorem, order: Term, *bounds: Term) -> Code:
        term = step.fact.term
        triples = zip(bounds[::3], bounds[1::3], bounds[2::3], strict=True)
        known.box = box = Box(
            {x: (low.number, high.number) for x, low, high in triples}, int(order.number)
        )
        signs = box.signs(term, box.order)
        if signs in (ANY, ZERO) or step.fact.signs == ANY:
            return known.fact(term, step.fact.signs)
        defined = known.defined(term)
        return self.by(
            "fact_of_has", step.fact.signs, defined, estimated(known, term, signs, box), COMPUTED
        )


def typing(known: Known, x: Term, values: dict[Term, Term]) -> Code:
    """That its value fits the variable."""
    if x.op == INDEX:
        return known.within(values[x], num(0), substituted(x.sizes[0], values))
    return {REAL: known.defined, INTEGER: known.integer, SIZE: known.size}[x.op](values[x])


TRANSLATIONS: dict[str, Callable[..., Code]] = {
    name.replace("_", "-"): rule
    for name, rule in vars(Steps).items()
    if not name.startswith("_") and name != "proof"
}
