"""Identities between polynomials in atoms, for the test in Identities.v.

The same test runs here first, so Coq is only asked what it will confirm.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import reduce

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symattn.coq.files import Code, Unsupported, is_root, natural, node
from symattn.coq.known import COMPUTED, Agreement, Known
from symattn.kernel.operators import NONNEGATIVE, PI, exp
from symattn.kernel.polynomials import ONE, REDUCED
from symattn.kernel.terms import Term, make, num, rebuilt, unused_names, variable

MAX_ROUNDS = 1000  # as in Identities.v
MAX_WORK, MAX_SIZE = 20_000_000, 20_000
Place = tuple[Term, bool]  # a term, and whether the given steps apply inside it


class NoIdentity(Unsupported):
    def __init__(self) -> None:
        super().__init__("a step of the kernel's normal form could not be justified")


class TooLarge(Unsupported):
    def __init__(self) -> None:
        super().__init__("a polynomial is too large for Coq to multiply out in reasonable time")


@dataclass(frozen=True)
class _Relation:
    kind: str  # Equal, Reduces (this power) or Inverts
    value: Term
    proof: Callable[[], Code]
    power: int = 1


def identity(
    known: Known,
    left: Term,
    right: Term,
    steps: Mapping[Term, Agreement] | None = None,
    *,
    on_both: bool = False,
    opaque: Collection[Term] = (),
) -> Agreement:
    """That two defined terms agree, once the steps have replaced parts of the left, or of both."""
    if left is right:
        return known.itself(left)
    test = _Test(known, steps or {}, opaque)
    sides = (left, bool(steps)), (right, bool(steps) and on_both)
    used = test.relations_needed(*sides)
    said = [test.relation_text(*pair) for pair in used]
    # Coq finds by itself that the atoms of the relations, and of a defined left side, are defined.
    defined = [known.defined(left)] if known.was_told(left) else []
    before, first = len(test.numbers), test.text(sides[0])
    mentioned = len(test.numbers) if defined else before
    texts, proofs = (first, test.text(sides[1])), [relation.proof() for _, relation in used]
    for n, (term, _) in list(enumerate(test.numbers))[mentioned:]:
        said.append(f"Defined (Atom {n})")
        proofs.append(known.defined(term))
    holds = known.file.conjoined(proofs)
    lemma = "identity_of_defined" if defined else "identity"
    lists = known.file.listed(term for term, _ in test.numbers), known.file.listed(said)
    proof = known.by(lemma, *lists, *texts, holds, *defined, "ltac:(computed)")
    return known.agreement(left, right, proof)


class _Test:
    def __init__(
        self, known: Known, steps: Mapping[Term, Agreement], opaque: Collection[Term]
    ) -> None:
        self.known, self.steps, self.opaque = known, steps, opaque
        self.numbers: dict[Place, int] = {}
        self._exponents: dict[tuple[str, Term], list[fmpq]] = {}
        self._values: dict[Place, fmpq_mpoly] = {}
        self._work = self._written = 0

    def _atom(self, place: Place) -> Place | None:
        term, is_live = place
        if is_live and term in self.steps:
            return place
        is_arithmetic = term.op in ("num", "add", "mul") or (
            term.op == "pow" and node(term).head == "Pow"
        )
        return None if is_arithmetic and term not in self.opaque else (term, False)

    def _atoms(self, *places: Place) -> list[Place]:
        found, seen, pending = {}, set(), list(places)
        while pending:
            if (place := pending.pop()) not in seen:
                seen.add(place)
                if atom := self._atom(place):
                    found[atom] = True
                else:
                    pending += [(arg, place[1]) for arg in node(place[0]).args]
        return list(found)

    def _ordered(self, sides: tuple[Place, ...]) -> dict[Place, _Relation | None]:
        """Every atom with its relation, each before those that its relation mentions."""
        found: dict[Place, _Relation | None] = {}
        seen: set[Place] = set()

        def visit(atom: Place) -> None:
            if atom not in seen:
                seen.add(atom)
                relation = self._relation(atom)
                for inner in self._atoms((relation.value, False)) if relation else ():
                    visit(inner)
                found[atom] = relation

        for atom in self._atoms(*sides):
            visit(atom)
        return dict(reversed(found.items()))

    def relations_needed(self, left: Place, right: Place) -> list[tuple[Place, _Relation]]:
        self._ordered((left, right))  # the first pass finds each base's exponents, and so its unit
        relations = self._ordered((left, right))
        self._ring = fmpq_mpoly_ctx.get(("x", len(relations)), "lex")
        self._values = dict(zip(relations, self._ring.gens(), strict=True))
        rest, used = self._value(left) - self._value(right), []
        for atom, relation in relations.items():
            if relation and (reduced := self._eliminated(rest, atom, relation)) is not rest:
                rest = reduced
                used.append((atom, relation))
        if not rest.is_zero():
            raise NoIdentity
        return used

    def _eliminated(self, poly: fmpq_mpoly, atom: Place, relation: _Relation) -> fmpq_mpoly:
        for _ in range(MAX_ROUNDS):
            high, low = divmod(poly, self._values[atom] ** relation.power)
            if high.is_zero():
                return poly
            value = self._value((relation.value, False))
            self._work += len(poly)
            if relation.kind == "Inverts":
                poly = self._times(value, low) + high
            else:
                poly = low + self._times(value, high)
        raise TooLarge

    def _times(self, a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
        if len(a) * len(b) > MAX_WORK:
            raise TooLarge
        result = a * b
        self._work += 8 * len(a) * len(b) + min(len(a), len(b)) * len(result)
        if self._work > MAX_WORK:
            raise TooLarge
        return result

    def _value(self, place: Place) -> fmpq_mpoly:
        term, is_live = place = self._atom(place) or place
        if place not in self._values:
            args = [self._value((arg, is_live)) for arg in node(term).args]
            if term.op == "num":
                value = self._ring.constant(term.number)
            elif term.op == "pow":
                value = self._ring.constant(1)
                for bit in bin(int(abs(term.number)))[2:]:
                    value = self._times(value, value)
                    value = self._times(value, args[0]) if bit == "1" else value
            else:
                value = args[0] + args[1] if term.op == "add" else self._times(*args)
            self._values[place] = value
        return self._values[place]

    def text(self, place: Place) -> str:
        self._written += 1
        if self._written > MAX_SIZE:
            raise TooLarge
        if atom := self._atom(place):
            return f"(Atom {self._number(atom)})"
        shape = node(place[0])
        head = {"Num": "Const", "Add": "Plus", "Mul": "Times", "Pow": "Raise"}[shape.head]
        args = (self.text((arg, place[1])) for arg in shape.args)
        return self.known.by(head, *shape.before, *args, *shape.after).text

    def _number(self, atom: Place) -> int:
        return self.numbers.setdefault(atom, len(self.numbers))

    def relation_text(self, atom: Place, relation: _Relation) -> str:
        power = f" {natural(relation.power)}" if relation.kind == "Reduces" else ""
        return f"{relation.kind} {self._number(atom)}{power} {self.text((relation.value, False))}"

    # What is known of each kind of atom.

    def _relation(self, atom: Place) -> _Relation | None:
        known, (term, is_live) = self.known, atom
        if is_live:
            return _Relation("Equal", self.steps[term].right, lambda: self.steps[term].proof)
        if term in self.opaque or not term.args:
            return None
        x = term.args[0]

        def squared(value: Term, *lemma: Term | frozenset[int] | str) -> _Relation:
            return _Relation(
                "Reduces", value, lambda: known.refined(term**2, value, *lemma).proof, 2
            )

        match term.op:
            case "exp":
                return self._of_exponential(term)
            case "pow" if is_root(term):
                return self._of_root(term)
            case "pow":
                return _Relation("Inverts", x, lambda: known.itself(term).proof)
            case "abs":
                return squared(x**2, "abs_squared", x)
            case "sin":
                return squared(num(1) - make("cos", x) ** 2, "sin_squared", x)
            case "cos" if REDUCED.get(term) == ONE:
                return _Relation("Reduces", num(1), lambda: _whole_turns(known, term), 2)
            case "if" if term.args[1:] == (num(1), num(0)):
                return squared(term, "indicator_squared", term.signs, x)
        return None

    def _unit(self, op: str, base: Term, exponent: fmpq) -> fmpq:
        exponents = self._exponents.setdefault((op, base), [fmpq(1)] if op == "pow" else [])
        exponents.append(exponent)
        return reduce(fmpq.gcd, exponents) if len(set(exponents)) > 1 else exponent

    def _of_exponential(self, term: Term) -> _Relation | None:
        known, (c, base) = self.known, _scaled(term.args[0])
        size = self._unit("exp", base, c) if c else fmpq(1)
        unit = exp(base if size == 1 else num(size) if base is num(1) else num(size) * base)
        if unit is term:
            return None
        k = num(c / size)

        def as_power() -> Agreement:
            power, exponent = make("power", unit, k), k * unit.args[0]
            joined = known.refined(power, exp(exponent), "exp_power", unit.args[0], k)
            step = identity(known, term.args[0], exponent, opaque=[base] if base.args else [])
            return known.chain(congruent(known, term, step), known.reversed(joined))

        return self._multiple(unit, k.number, as_power)

    def _of_root(self, term: Term) -> _Relation:
        known, base = self.known, term.args[0]
        size = self._unit("pow", base, term.number)
        unit = base**size
        if unit is term:
            k = 1 / size

            def reduces() -> Code:
                start = known.reversed(as_pow(known, unit, k))
                end = as_pow(known, base, fmpq(1))
                return known.chain(start, power_of_power(known, base, size, k), end).proof

            return _Relation("Reduces", base**1, reduces, int(k))
        k = term.number / size
        return self._multiple(unit, k, lambda: known.reversed(power_of_power(known, base, size, k)))

    def _multiple(self, unit: Term, k: fmpq, as_power: Callable[[], Agreement]) -> _Relation:
        """For an atom that is the unit's k-th power."""
        known, value = self.known, unit ** abs(k)
        if k >= 0:
            return _Relation(
                "Equal", value, lambda: known.chain(as_power(), as_pow(known, unit, k)).proof
            )

        def inverts() -> Code:
            step = as_power()
            last = known.refined(step.right, value**-1, "Power_reciprocal", unit, str(-k))
            return known.chain(step, last).proof

        return _Relation("Inverts", value, inverts)


def _scaled(term: Term) -> tuple[fmpq, Term]:
    if term.op == "num":
        return term.number, num(1)
    if term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num":
        c, base = _scaled(term.args[1])
        return c * term.args[0].number, base
    return fmpq(1), term


def half_turns(known: Known, angle: Term) -> Agreement:
    """That the sine is 0, for a product of pi and integers."""
    k = reduce(Term.__mul__, [arg for arg in angle.args if arg is not PI])
    step = congruent(known, make("sin", angle), identity(known, angle, PI * k))
    return known.chain(step, known.refined(step.right, num(0), "sin_half_turns", known.whole(k)))


def _whole_turns(known: Known, cosine: Term) -> Code:
    sine = make("sin", *cosine.args)
    whole = identity(known, cosine**2, num(1) - sine**2)
    steps = {sine: half_turns(known, *cosine.args)}
    return known.chain(whole, identity(known, whole.right, num(1), steps)).proof


# Rewriting inside a term, and between the two ways to write a power.


def congruent(known: Known, term: Term, step: Agreement, position: int = 0) -> Agreement:
    """The term with the step made in one of its arguments."""
    if step.left is step.right:
        return known.itself(term)
    args = [*term.args[:position], step.right, *term.args[position + 1 :]]
    changed = rebuilt(term, args)
    hole = with_hole(known, term, position)
    return known.refined(term, changed, "agree_in", hole, step.proof)


def with_hole(known: Known, term: Term, position: int) -> Code:
    x = variable(next(iter(unused_names(term))))
    args = [*term.args[:position], x, *term.args[position + 1 :]]
    return known.file.fun([x], rebuilt(term, args))


def combined(known: Known, op: str, first: Agreement, second: Agreement) -> Agreement:
    left, right = make(op, first.left, second.left), make(op, first.right, second.right)
    return known.agreement(left, right, known.by(f"{op.title()}_agree", first.proof, second.proof))


def power(base: Term, exponent: fmpq) -> Term:
    """The term that Coq writes with `Power`."""
    return make("power", base, num(exponent)) if exponent.q == 1 else base**exponent


def as_pow(known: Known, base: Term, k: fmpq) -> Agreement:
    """From `power(base, k)` to base**k. Where either is defined, both are."""
    if k.q != 1:
        return known.itself(base**k)
    lemma = ["Power_Pow", natural(k)] if k >= 0 else ["Power_Inv", str(-k)]
    equation = known.by("Power_minus_1", base) if k == -1 else known.by(lemma[0], base, lemma[1])
    return by_equation(known, power(base, k), base**k, equation)


def by_equation(known: Known, left: Term, right: Term, equation: Code) -> Agreement:
    if known.is_defined(left):
        return known.refined(left, right, "eq_agree", equation)
    backwards = known.refined(right, left, "eq_agree", known.by("eq_sym", equation))
    return known.reversed(backwards)


def power_of_power(known: Known, base: Term, r: fmpq, q: fmpq) -> Agreement:
    left, nonnegative = power(power(base, r), q), known.fact(base, NONNEGATIVE)
    lemma = known.by("root_of_power", r, q, r * q, nonnegative, COMPUTED)
    return known.refined(left, power(base, r * q), lemma)
