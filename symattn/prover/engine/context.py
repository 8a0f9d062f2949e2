"""What is known at one place in a proof, with a theorem for each part of it."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from flint import fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident, constant_signs
from symattn.kernel.operators import ANY, NONNEGATIVE, ZERO, domain, has_sign, partial_parts
from symattn.kernel.polynomials import Poly, Ratio
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import INDEX, SIZE, Formula, Signs, Term, num, replace
from symattn.prover.budget import Search
from symattn.prover.engine import steps
from symattn.prover.engine.consequences import (
    consequences,
    polynomial_facts,
    solved_unknown,
    unfolded,
)
from symattn.prover.engine.effort import Effort, Shared
from symattn.prover.engine.inequalities import Nonnegative
from symattn.prover.engine.quick import quick_signs
from symattn.prover.engine.samples import Sample, Sampler
from symattn.prover.shapes import BY_CASES, all_parts, length_of_power, ordered, parts_named

_SAMPLES, _LONGEST_POWER = 24, 3000
Back = Callable[[Theorem], Theorem]


def domain_key(part: Term) -> Term:
    """What shows a partial part to be defined is filed under this.

    A power may be a divisor too, and its own definedness must not be taken for its sign.
    """
    needed = domain(part)
    return needed.term if needed else has_sign(part, ANY)


class Context:
    def __init__(self, search: Search, shared: Shared | None = None) -> None:
        self.search, self.shared = search, shared or Shared()
        self.assumed: frozenset[Formula] = frozenset()  # all that the facts rest on
        self.introduced: frozenset[Term] = frozenset()
        self.known: dict[Poly, Theorem] = {}  # the facts, on primitive polynomials
        self.rewrites: dict[Term, tuple[Term, Theorem]] = {}  # old -> (new, the equation)
        self.domains: dict[Term, Theorem] = {}  # divisors and arguments of logs and roots
        self.proved: dict[Poly, Theorem] = {}
        self.quick: dict[Poly, Theorem] = {}
        self.absurd: Theorem | None = None
        self.cases: tuple[Formula, ...] = ()
        self._inherited: list[Sample] = []
        self._reset()

    def _reset(self) -> None:
        # More facts can sharpen any sign but one that is settled.
        self.quick = {poly: t for poly, t in self.quick.items() if len(t.fact.signs) == 1}
        self.ranges: dict[Term, list[Nonnegative]] = {}
        self.failed: dict[object, list[Effort]] = {}
        self.notes: dict[object, Any] = {}  # work that a later, deeper round can use again
        self._samples: list[Sample] | None = None

    def branch(self, samples: list[Sample] | None = None) -> Context:
        """A copy to add to. Its samples are those of these, or of ours, that meet its facts."""
        child = copy(self)
        child.known, child.rewrites = dict(self.known), dict(self.rewrites)
        child.domains, child.proved = dict(self.domains), dict(self.proved)
        child._inherited = self._samples or self._inherited if samples is None else samples
        child._reset()
        return child

    def keeping(self, wanted: Callable[[Poly], bool], samples: list[Sample]) -> Context:
        child = self.branch(samples)
        child.known = {poly: theorem for poly, theorem in self.known.items() if wanted(poly)}
        child.proved, child.quick = {}, {}
        return child

    def case(self, term: Term, signs: Signs) -> Context:
        """This context, with one more assumption."""
        fact = has_sign(term, signs)
        if fact not in self.notes:
            child = self.branch()
            child.cases += (fact,)
            child.add(steps.assume(term, signs))
            self.notes[fact] = child
        found: Context = self.notes[fact]
        return found

    # Making theorems.

    def support(self, *terms: Term) -> list[Theorem]:
        """The known theorems that show these terms' partial parts to be defined."""
        keys = (domain_key(p) for t in terms for p in partial_parts(t))
        return [self.domains[key] for key in keys if key in self.domains]

    def algebra(self, term: Term, signs: Signs, witness: Term, *premises: Theorem) -> Theorem:
        self.search.spent += 1 + witness.size // 25  # a step that is found is never given up
        return steps.algebra(term, signs, witness, [*premises, *self.support(term, witness)])

    def remarked(self, theorem: Theorem, words: str, *terms: Term) -> Theorem:
        """Give the theorem a line in the proof's outline, in the claim's own names."""
        names = self.shared.stands_for
        shown = (replace(t, {x: names[x] for x in t.free if x in names}) for t in terms)
        return self.search.remarked(theorem, words, *shown)

    def defined(self, term: Term) -> Theorem:
        """That a term is defined, if each of its partial parts is known to be."""
        if not partial_parts(term):
            return steps.total_term(term)
        if not Evident(theorem.fact for theorem in self.support(term)).is_defined(term):
            raise Unable("a term is not known to be defined")
        return self.algebra(term, ANY, term)

    def anything(self, term: Term, signs: Signs) -> Theorem:
        if self.absurd is None:
            raise LookupError("the context is not known to be contradictory")
        return steps.from_falsity(self.absurd, has_sign(term, signs))

    def signs(self, poly: Poly) -> Theorem:
        """The most that is quickly known of the polynomial's sign."""
        if poly not in self.quick:
            scale, primitive = poly.primitive()
            if primitive is poly:
                self.quick[poly] = self.defined(poly.term)  # ends any circular question
                with self.search.uninterrupted():
                    self.quick[poly] = quick_signs(self, poly)
            else:
                self.quick[poly] = self.scaled(self.signs(primitive), scale, poly)
        return self.quick[poly]

    def scaled(self, theorem: Theorem, scale: fmpq, poly: Poly) -> Theorem:
        """The sign of a polynomial that is `scale` times the theorem's term."""
        if scale == 1:
            return theorem
        signs = steps.oriented(theorem.fact.signs, scale > 0)
        return self.algebra(poly.term, signs, theorem.fact.term * num(scale), theorem)

    def remember(self, poly: Poly, theorem: Theorem) -> None:
        scale, primitive = poly.primitive()
        theorem = self.scaled(theorem, 1 / scale, primitive)
        self.proved[primitive] = steps.both(theorem, self.proved.get(primitive, theorem))
        for key in (poly, primitive, primitive.scaled(-1)):
            self.quick.pop(key, None)

    # Learning.

    def introduce(self, term: Term) -> None:
        """Learn the ranges of the term's sizes and indices."""
        for x in ordered(term.free - self.introduced):
            self.introduced |= {x}
            if x.op == SIZE:
                self.add(steps.axiom("integer-gap", [x]))
            elif x.op == INDEX:
                self.introduce(x.sizes[0])
                self.add(steps.evidently(x, NONNEGATIVE))
                self.add(steps.axiom("index-range", [x]))

    def add(self, theorem: Theorem) -> None:
        self.search.tick(2)
        self.assumed |= theorem.hypotheses
        if not theorem.fact.signs:
            self.absurd = self.absurd or theorem
        if self.absurd:
            return
        theorem, _ = self.simplified(theorem)
        term, signs = theorem.fact.term, theorem.fact.signs
        if self.absurd is None and not term.free:
            if not signs & constant_signs(term):
                self.absurd = steps.evidently(term, Signs(), theorem)
        elif self.absurd is None and signs != ANY:
            for poly, fact in polynomial_facts(self, theorem):
                self._store(poly, fact)

    def _store(self, poly: Poly, theorem: Theorem) -> None:
        if self.absurd:
            return
        if any(part in self.rewrites for part in all_parts(poly.term)):
            return self.add(theorem)  # an earlier consequence has just made it simpler
        self.proved.pop(poly, None)
        before = self.signs(poly)
        theorem = steps.both(before, theorem)
        if not theorem.fact.signs:
            self.absurd = theorem
        if self.absurd or not poly.term.free:
            return
        stated = poly in self.known and self.known[poly].fact.signs == theorem.fact.signs
        ranged = poly.term.op == INDEX  # evident, but the linear steps and the samples need it
        if stated or (theorem is before and theorem.fact.signs != ZERO and not ranged):
            return
        self.known[poly] = theorem
        self._inherited = self._samples or self._inherited
        self._reset()
        if theorem.fact.signs == ZERO and (solved := solved_unknown(self, poly, theorem)):
            return self.substitute(*solved)
        for consequence in consequences(self, poly, theorem):
            self.add(consequence)
        for other in list(self.known):
            if other in self.known:
                self._next_rewrite(other.term)

    def substitute(self, old: Term, new: Term, equation: Theorem) -> None:
        """From now on write `new` for `old`, also in what is known already."""
        self.rewrites[old] = (new, equation)
        stale = [self.known.pop(p) for p in list(self.known) if old in all_parts(p.term)]
        self._inherited = self._samples or self._inherited
        self._reset()
        with self.search.uninterrupted():
            self.note_domains(equation)
            for theorem in stale:
                self.add(theorem)

    def note_domains(self, theorem: Theorem) -> None:
        """Record, and learn, what must hold for the theorem's term to be defined."""
        for part in partial_parts(theorem.fact.term):
            if (needed := domain(part)) is None:
                self.domains.setdefault(domain_key(part), theorem)
                continue
            noted = self.domains.get(needed.term)
            if noted is None or not noted.fact.signs <= needed.signs:
                found = steps.evidently(needed.term, needed.signs, theorem)
                self.domains[needed.term] = steps.both(found, noted or found)
                if needed.term.op != "num" or needed.term.number <= 0:
                    with self.search.uninterrupted():
                        self.add(found)

    def simplified(self, theorem: Theorem) -> tuple[Theorem, Back]:
        """The theorem on its term's simplest form, and the way back from any fact about that."""
        trail: list[tuple[Theorem, Term | None]] = []
        while True:
            self.note_domains(theorem)
            if self.absurd:
                break
            for power in parts_named(theorem.fact.term, "pow"):
                if length_of_power(power) > _LONGEST_POWER:
                    raise Unable("a power is too long to multiply out")
            trail.append((theorem, None))
            self.search.spent += theorem.fact.size // 8
            theorem = steps.normalised(theorem)
            self.search.spent += theorem.fact.size // 12
            self.note_domains(theorem)
            old = None if self.absurd else self._next_rewrite(theorem.fact.term)
            if self.absurd or old is None:
                break
            trail.append((theorem, old))
            new, equation = self.rewrites[old]
            term = replace(theorem.fact.term, {old: new})
            theorem = steps.rewritten(theorem, term, equation, old, new)

        def back(result: Theorem) -> Theorem:
            for earlier, old in reversed(trail):
                term, found = earlier.fact.term, result.fact
                if old is not None:
                    new, equation = self.rewrites[old]
                    result = steps.rewritten(result, term, equation, old, new)
                elif term is not found.term:
                    result = steps.algebra(term, found.signs, found.term, [result, earlier])
            return result

        return theorem, back

    def _next_rewrite(self, term: Term) -> Term | None:
        """A part of a normal form to rewrite, which may be one by cases that now resolves."""
        for part in all_parts(term) if self.rewrites else ():
            if part in self.rewrites:
                return part
        for part in parts_named(term, *BY_CASES):
            if resolved := unfolded(self, part):
                self.substitute(part, *resolved)
                with (
                    self.search.uninterrupted()
                ):  # it may have followed from a fact that is now gone
                    self.add(resolved[1].premises[0])
                return part
        return None

    # Sampling.

    @property
    def sampler(self) -> Sampler:
        facts = [(poly, theorem.fact.signs) for poly, theorem in self.known.items()]
        return Sampler(self.search.rng, facts)

    @property
    def samples(self) -> list[Sample]:
        if self._samples is None:
            self._samples = []
            if self.search.use_samples and self.absurd is None:
                sampler = self.sampler
                self._samples = [s for s in self._inherited if s.meets(sampler.constraints)]
                sampler.more(self._samples, _SAMPLES, tries=2 * _SAMPLES)
                self.search.tick(20)
        return self._samples

    def observed(self, term: Term | Poly | Ratio) -> Signs:
        """The signs that the term certainly has at some sample."""
        seen: set[int] = set()
        top = term.top if isinstance(term, Ratio) else term
        cost = len(top.terms) if isinstance(top, Poly) else top.size
        for sample in self.samples:
            self.search.spent += (cost + 20) // 30
            if len(signs := sample.signs(term)) == 1:
                seen |= signs
                if seen >= {1, -1}:
                    break
        return Signs(seen)
