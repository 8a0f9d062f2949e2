"""What the form of a term shows, as in the kernel's `ByForm`, but with a proof of each answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from symattn.coq.files import FOLDS, Code, File, Part, Unsupported, is_root, node
from symattn.kernel.operators import (
    ANY,
    FUNCTIONS,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    domain,
    has_sign,
    is_integer,
    partial_parts,
    range_facts,
)
from symattn.kernel.signs import plus, times
from symattn.kernel.terms import (
    INDEX,
    INTEGER,
    REAL,
    SIZE,
    Formula,
    Signs,
    Term,
    ends,
    generic,
    is_size,
    is_whole_range,
    num,
    opened,
)

Later = Callable[[], Code]  # most of what follows from a premise is never asked for
Has = tuple[Signs, Code]
COMPUTED = "eq_refl"
_SHORT = 12  # symbols, up to which a total term is as quickly shown to be defined anew


class NotEvident(Unsupported):
    def __init__(self) -> None:
        super().__init__("a sign or a domain that the kernel finds evident could not be justified")


@dataclass(frozen=True)
class Agreement:
    """Both terms are defined, and they are equal."""

    left: Term
    right: Term
    proof: Code


class Known:
    def __init__(self, file: File) -> None:
        self.file, self.by = file, file.by
        self._defined: dict[Term, Later] = {}
        self._given: dict[Term, tuple[tuple[Signs, Later], ...]] = {}
        self._formulas: dict[Formula, Code] = {}
        self._taken: set[Term] = set()
        self._found: dict[tuple[Term, bool], Has] = {}

    def fresh(self) -> Self:
        return type(self)(self.file)

    def copy(self) -> Self:
        other = self.fresh()
        other._defined, other._given = dict(self._defined), dict(self._given)
        other._formulas, other._taken = dict(self._formulas), set(self._taken)
        return other

    # Learning.

    def tell(self, formula: Formula, proof: Code) -> None:
        self._formulas[formula] = proof
        self._taken |= formula.free | self.file.variables(proof)
        if formula.op == "fact":
            self._give(formula, lambda: proof)
            self.learn(formula.term, self.by("fact_defined", proof))

    def _give(self, fact: Formula, proof: Later) -> None:
        if fact.signs != ANY:
            self._given[fact.term] = (*self._given.get(fact.term, ()), (fact.signs, proof))
            self._found.clear()

    def learn(self, term: Term, proof: Code) -> None:
        """That the term is defined, and so are its parts."""
        self._taken |= self.file.variables(proof)
        self._index(term, lambda: proof)
        if term.size > _SHORT:
            self._defined.setdefault(term, lambda: proof)

    def _index(self, term: Term, proof: Later) -> None:
        if term in self._defined or not partial_parts(term):
            return
        self._defined[term] = proof = _once(proof)
        shape = node(term)

        def part(n: int, arg: Term) -> Later:
            return lambda: self.file.shortened(
                self.by(f"{shape.head}_{n}", proof()), "defined", arg
            )

        for n, arg in enumerate(shape.args, 1):
            self._index(arg, part(n, arg))
        if (needed := domain(term)) and shape.head != "Pow":
            lemma: list[Part] = [f"{shape.head}_domain"]
            if is_root(term):
                lemma = ["Root_domain", term.number, COMPUTED]
            self._give(needed, lambda: self.by(*lemma, proof()))

    def assuming(self, formula: Formula, then: Callable[[Self], Code]) -> Code:
        """A function from the formula to what `then` proves with it."""
        inner, assumed = self.copy(), self.file.hypothesis(formula)
        inner.tell(formula, assumed)
        return self.file.fun([assumed], then(inner))

    def by_cases(self, term: Term, signs: Signs, goal: Code, then: Callable[[Self], Code]) -> Code:
        sides = (self.assuming(has_sign(term, side), then) for side in (signs, ANY - signs))
        return self.by("split_fact", signs, goal, self.fact(term, ANY), *sides)

    def generic(self, binder: Term, *others: Term) -> Term:
        return generic(binder, *others, *self._taken)

    def inside(self, low: Term, high: Term, j: Term) -> Self:
        """What is known at one place j in a range. `for_all` closes a proof that is made there."""
        inner, place = self.copy(), self.place(low, high, j)
        for fact, side in zip(range_facts(j, low, high), ("low", "high"), strict=True):
            inner.tell(fact, self.as_fact(fact, self.by(f"within_{side}", place), j, low, high))
        for formula, proof in self._formulas.items():
            if formula.op == "all" and ends(formula) == (low, high):
                inner.tell(opened(formula, j), self.by(proof, j, place))
        return inner

    def place(self, low: Term, high: Term, j: Term) -> Code:
        return self.file.hypothesis(self.by("within", low, high, j))

    def for_all(self, low: Term, high: Term, j: Term, proof: Code, *also: Code) -> Code:
        place = self.place(low, high, j)
        proof = self.file.fun(also, proof)
        if j.op == INTEGER and (typing := self.file.typing(j)).text in proof.needs:
            proof = self.file.let([(typing, self.by("within_integer", place))], proof)
        return self.file.fun([j, place], proof)

    def everywhere(self, binder: Term, then: Callable[[Self, Term], Code]) -> Code:
        j, limits = self.generic(binder), ends(binder)
        return self.for_all(*limits, j, then(self.inside(*limits, j), j))

    # Differences.

    def minus(self, a: Term, b: Term) -> Code:
        """That the kernel's a - b is Coq's."""
        if b.op == "num":
            return self.by("minus_number", a, b.number)
        return self.by("minus_term", a, b)

    def as_fact(self, fact: Formula, comparison: Code, *candidates: Term) -> Code:
        """The fact about a - b, from a comparison of a with b, which is among the candidates."""
        a = fact.term.args[0]
        b = next(b for b in candidates if a - b is fact.term)
        return self.by("fact_of_compares", fact.signs, self.minus(a, b), comparison)

    def compares(self, a: Term, signs: Signs, b: Term) -> Code:
        return self.by("compares_of_fact", self.minus(a, b), self.fact(a - b, signs))

    # Agreements.

    def agreement(self, left: Term, right: Term, proof: Code) -> Agreement:
        proof = self.file.shortened(proof, "agree", left, right)
        self.learn(right, self.by("agree_right", proof))
        return Agreement(left, right, proof)

    def itself(self, term: Term) -> Agreement:
        return Agreement(term, term, self.by("agree_refl", self.defined(term)))

    def refined(self, left: Term, right: Term, *lemma: Part) -> Agreement:
        """By a lemma that needs the left side to be defined."""
        return self.agreement(left, right, self.by(*lemma, self.defined(left)))

    def reversed(self, step: Agreement) -> Agreement:
        return self.agreement(step.right, step.left, self.by("agree_sym", step.proof))

    def chain(self, first: Agreement, *later: Agreement | Callable[[Term], Agreement]) -> Agreement:
        """Each step starts where the last one ended."""
        for step in later:
            step = step if isinstance(step, Agreement) else step(first.right)
            if first.left is first.right:
                first = Agreement(first.left, step.right, step.proof)
            elif step.left is not step.right:
                proof = self.by("agree_trans", first.proof, step.proof)
                first = self.agreement(first.left, step.right, proof)
        return first

    def carry(self, fact: Code, signs: Signs, step: Agreement) -> None:
        """Learn a fact about the left side as one about the right."""
        motive = self.file.filled("(fun a => fact a {})", signs)
        self.tell(has_sign(step.right, signs), self.by("transport", motive, step.proof, fact))

    # Where terms are defined.

    def defined(self, term: Term) -> Code:
        if term in self._defined:
            return self._defined[term]()
        if not partial_parts(term):
            return self.file.once(("defined", term), lambda: self.fresh()._constructed(term))
        proof = self._constructed(term)
        self._defined[term] = lambda: proof
        return proof

    def was_told(self, term: Term) -> bool:
        """Whether there is a proof at hand that the term is defined."""
        return term in self._defined

    def is_defined(self, term: Term) -> bool:
        try:
            self.defined(term)
        except NotEvident:
            return False
        return True

    def _constructed(self, term: Term) -> Code:
        return self.file.shortened(self._by_parts(term), "defined", term)

    def _by_parts(self, term: Term) -> Code:
        by, file = self.by, self.file
        if term.op == REAL:
            return file.typing(term)
        if term.op in (INTEGER, SIZE, INDEX):
            return by("integer_defined", self._integer_variable(term))
        shape = node(term)
        lemma = f"{shape.head}_defined"
        match shape.head:
            case "Inv":
                return by(lemma, self.nonzero(term.args[0]))
            case "Log" | "Asin" | "Power" if needed := domain(term):
                start: list[Part] = ["Root_defined", term.number] if is_root(term) else [lemma]
                return by(*start, self.fact(needed.term, needed.signs))
            case "Power":
                return self._power_defined(*term.args)
            case "Cond":
                test, sides = term.args[0], (term.signs, ANY - term.signs)
                branches = map(self._branch_defined, (test, test), sides, term.args[1:])
                return by(lemma, term.signs, *term.args[1:], self.defined(test), *branches)
            case "Fold":
                limits = map(self.defined, shape.args)
                return by(lemma, FOLDS[term.op], file.body(term), *limits, self.each_defined(term))
            case "Top":
                matrix = term.args[0]
                return by(lemma, matrix, self.size(matrix.args[0]), self.each_defined(matrix))
            case "Greatest" if term.args[2] is num(1) and (some := self._nonempty(term)):
                limits = map(self.defined, shape.args)
                return by(
                    "Greatest_of_all", file.body(term), some, *limits, self.each_defined(term)
                )
            case "Root":
                return self.root_defined(term)
            case "Greatest" | "Diff":
                raise NotEvident
        return by(lemma, *shape.before, *shape.after, *map(self.defined, shape.args))

    def each_defined(self, binder: Term) -> Code:
        def at(inner: Self, j: Term) -> Code:
            body = opened(binder, j)
            return inner.each_defined(body) if body.shape else inner.defined(body)

        return self.everywhere(binder, at)

    def _branch_defined(self, test: Term, signs: Signs, branch: Term) -> Code:
        def within(inner: Self) -> Code:
            try:
                return inner.defined(branch)
            except NotEvident:
                return inner.absurd(test, self.by("defined", branch))

        return self.assuming(has_sign(test, signs), within)

    def _power_defined(self, x: Term, y: Term) -> Code:
        ways: list[Callable[[], list[Part]]] = [
            lambda: ["Power_above", self.fact(x, POSITIVE), self.defined(y)],
            lambda: ["Power_from_zero", self.fact(x, NONNEGATIVE), self.fact(y, NONNEGATIVE)],
            lambda: ["Power_of_nonzero", self.fact(x, NONZERO), self.defined(y), self.whole(y)],
            lambda: ["Power_natural", self.defined(x), self.fact(y, NONNEGATIVE), self.whole(y)],
        ]
        for way in ways:
            with suppress(NotEvident):
                return self.by(*way())
        raise NotEvident

    def root_defined(self, root: Term) -> Code:
        raise NotEvident

    def nonzero(self, term: Term) -> Code:
        return self.fact(term, NONZERO)

    def divisors(self) -> Iterator[Term]:
        """The terms that are given not to be 0."""
        return (t for t, facts in self._given.items() if any(0 not in s for s, _ in facts))

    # Signs.

    def shows(self, formula: Formula) -> Code:
        if formula in self._formulas:
            return self._formulas[formula]
        if formula.op != "fact":
            raise NotEvident
        return self.fact(formula.term, formula.signs)

    def fact(self, term: Term, wanted: Signs, *alike: Agreement) -> Code:
        """From the signs of the term, and of terms that agree with it."""
        defined = self.defined(term)
        for thorough in (False, True):
            found = self.has(term, thorough) if wanted != ANY else self._any_sign(term)
            for step in alike if not found[0] <= wanted else ():
                signs, proof = self.has(step.right, thorough)
                found = self._both(found, (signs, self.by("has_agree", step.proof, proof)))
            if found[0] <= wanted:
                proof = self.by("fact_of_has", wanted, defined, found[1], COMPUTED)
                return self.file.shortened(proof, "fact", term, wanted)
        raise NotEvident

    def absurd(self, term: Term, goal: Part) -> Code:
        return self.by("absurd", goal, self.fact(term, Signs()))

    def has(self, term: Term, thorough: bool = True) -> Has:
        """The signs where the term is defined. Thorough ones may rest on interval arithmetic."""
        if (term, thorough) not in self._found:
            found = self._any_sign(term)
            if not term.free and term.op != "num":
                found = self.decided(term, thorough) or found
            if found[0] == ANY:
                found = self.by_form(term, thorough)
            for signs, fact in self._given.get(term, ()):
                if not found[0] <= signs:
                    found = self._both(found, (signs, self.by("has_of_fact", fact())))
            signs, proof = self._any_sign(term) if found[0] == ANY else found
            self._found[term, thorough] = signs, self.file.shortened(proof, "has", term, signs)
        return self._found[term, thorough]

    def decided(self, term: Term, thorough: bool) -> Has | None:
        return None

    def _any_sign(self, term: Term) -> Has:
        return ANY, self.by("any_sign", term)

    def _both(self, first: Has, second: Has) -> Has:
        if first[0] <= second[0] or second[0] <= first[0]:
            return first if first[0] <= second[0] else second
        return first[0] & second[0], self.by("has_both", first[1], second[1])

    def by_form(self, term: Term, thorough: bool) -> Has:
        by, op = self.by, term.op
        if op in (SIZE, INDEX):
            return POSITIVE if op == SIZE else NONNEGATIVE, by(f"{op}_has", self.file.typing(term))
        if op in ("num", "pi", "exp"):
            return _evident(term), by(f"{op if term.args else op.title()}_has", *_parts(term))
        if op == "if":
            return self._branches_have(term, thorough)
        if op in (*FOLDS, "greatest"):
            return self._binder_has(term, thorough)
        if op == "log":
            signs, proof = self.has(term.args[0] - 1, thorough)
            return signs, by("Log_has", proof)
        if op not in ("add", "mul", "pow", "power", "given", "abs", "atan", "asin", "erf", "floor"):
            return self._any_sign(term)
        shape = node(term)
        signs, proof = self.has(shape.args[0], thorough)
        match shape.head:
            case "Add" | "Mul":
                other, second = self.has(shape.args[1], thorough)
                combined = (plus if op == "add" else times)(signs, other)
                return combined, by(f"{shape.head}_has", proof, second)
            case "Pow":
                k = int(abs(term.number))
                signs = POSITIVE if k == 0 else signs if k % 2 else Signs(map(abs, signs))
                return signs, by("Pow_has", *shape.after, proof)
            case "Power" if is_root(term):
                return Signs(map(abs, signs)), by("Root_has", term.number, COMPUTED, proof)
            case "Power" if -1 not in signs:
                return signs | POSITIVE, by("Power_has", term.args[1], proof, COMPUTED)
            case "Power":
                return self._any_sign(term)
            case "Inv" | "Given":
                return signs, by(f"{shape.head}_has", *shape.args[1:], proof)
        return FUNCTIONS[op].signs(signs), by(f"{op}_has", proof)

    def _branches_have(self, term: Term, thorough: bool) -> Has:
        test, found, branches = term.args[0], Signs(), []
        for side, branch in zip((term.signs, ANY - term.signs), term.args[1:], strict=True):
            inner, assumed = self.copy(), self.file.hypothesis(has_sign(test, side))
            inner.tell(has_sign(test, side), assumed)
            if inner.has(test, thorough)[0]:
                signs, proof = inner.has(branch, thorough)
            else:
                signs, proof = Signs(), inner.absurd(test, self.by("has", branch, Signs()))
            found |= signs
            branches.append(self.file.fun([assumed], proof))
        return found, self.by("Cond_has", term.signs, test, *branches)

    def _binder_has(self, term: Term, thorough: bool) -> Has:
        j, limits = self.generic(term), ends(term)
        signs, proof = self.inside(*limits, j).has(opened(term, j), thorough)
        each, bodies = self.for_all(*limits, j, proof), self.file.bodies(term)
        if term.op == "greatest":
            return signs, self.by("Greatest_has", signs, *bodies, each)
        if term.op == "prod":
            return signs | POSITIVE, self.by("Prod_has", signs, *bodies, each)
        if 0 not in signs and (some := self._nonempty(term)):
            return plus(signs, signs), self.by("Sum_has_some", signs, *bodies, some, each)
        return plus(signs, signs) | ZERO, self.by("Sum_has", signs, *bodies, each)

    def _nonempty(self, binder: Term) -> Code | None:
        low, high = ends(binder)
        if is_whole_range(low, high):
            return self.by("size_nonempty", self.size(high))
        with suppress(NotEvident):
            return self.by("ordered_nonempty", self.whole(low), self.compares(high, POSITIVE, low))
        return None

    # Integers.

    def _integer_variable(self, x: Term) -> Code:
        lemma = {SIZE: "size_integer", INDEX: "within_integer"}.get(x.op)
        return self.by(lemma, self.file.typing(x)) if lemma else self.file.typing(x)

    def integer(self, term: Term) -> Code:
        return self.by("whole_integer", self.defined(term), self.whole(term))

    def whole(self, term: Term) -> Code:
        """That the term is an integer where it is defined."""
        if not is_integer(term):
            raise NotEvident
        proof = self.file.once(("whole", term), lambda: self.fresh()._whole(term))
        return self.file.shortened(proof, "whole", term)

    def _whole(self, term: Term) -> Code:
        by, op = self.by, term.op
        if op in (INTEGER, SIZE, INDEX):
            return by("integer_whole", self._integer_variable(term))
        if op in (*FOLDS, "greatest"):
            each = self.everywhere(term, lambda inner, j: inner.whole(opened(term, j)))
            return by(f"{op.title()}_whole", *self.file.bodies(term), each)
        shape = node(term)
        match op:
            case "num":
                return by("Num_whole", f"({term.number})")
            case "floor":
                return by("floor_whole", *term.args)
            case "given":
                return by("Given_whole", shape.args[1], self.whole(shape.args[0]))
            case "if":
                return by("Cond_whole", term.signs, term.args[0], *map(self.whole, term.args[1:]))
        lemma = "abs_whole" if op == "abs" else f"{shape.head}_whole"
        return by(lemma, *shape.after, *map(self.whole, shape.args))

    def size(self, term: Term) -> Code:
        if not is_size(term):
            raise NotEvident
        if term.op in ("num", SIZE):
            return self.file.typing(term) if term.free else self.by("Num_size", str(term.number))
        return self.by(f"{term.op.title()}_size", *map(self.size, node(term).args))

    def within(self, j: Term, low: Term, high: Term) -> Code:
        if is_whole_range(low, high):
            if j.op == INDEX and j.sizes[0] is high:
                return self.file.typing(j)
            if j is low or j is high - 1:
                return self.by("within_first" if j is low else "within_last", self.size(high))
        sides = self.compares(j, NONNEGATIVE, low), self.compares(high, POSITIVE, j)
        return self.by("within_intro", self.whole(j), *sides)


def _once(make: Later) -> Later:
    """As functools.cache, which takes too long to set up for each part of each term."""
    made: list[Code] = []

    def later() -> Code:
        if not made:
            made.append(make())
        return made[0]

    return later


def _evident(term: Term) -> Signs:
    return Signs({(term.number > 0) - (term.number < 0)}) if term.op == "num" else POSITIVE


def _parts(term: Term) -> Iterable[Part]:
    return (term.number,) if term.op == "num" else term.args
