"""What is evident, with the signs of constants and of divisors' factors decided exactly."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations_with_replacement, islice
from math import lcm
from typing import Self

from symattn.coq.calculus import steady
from symattn.coq.estimates import Box, estimated, root_range
from symattn.coq.files import FOLDS, Code, File, Unsupported
from symattn.coq.identities import NoIdentity, identity
from symattn.coq.known import COMPUTED, Agreement, Has, Known, NotEvident
from symattn.coq.normal import normalised
from symattn.kernel.errors import Unable
from symattn.kernel.evidence import constant_signs
from symattn.kernel.normal import normal
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    has_sign,
    partial_parts,
)
from symattn.kernel.polynomials import ONE, REDUCED, Ratio, factors, rational
from symattn.kernel.sums import few_terms
from symattn.kernel.terms import Signs, Term, generic, num, opened, product, remembered

_MOST_FACTORS, _MOST_PRODUCTS = 6, 300
_SHORT_NUMBER = 400  # bits. Coq cancels fractions slowly, so longer ones are better estimated


def is_short_number(term: Term) -> bool:
    return term.op == "num" and term.number.height_bits() <= _SHORT_NUMBER


@remembered
def _has_few_terms(term: Term) -> bool:
    is_short = term.op in FOLDS and not term.loose and few_terms(term) is not None
    return is_short or any(map(_has_few_terms, term.args))


class Context(Known):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        self.box: Box | None = None
        self._dividing: set[Term] = set()

    def copy(self) -> Self:
        other = super().copy()
        other.box = self.box
        return other

    def decided(self, term: Term, thorough: bool) -> Has | None:
        if not term.free:
            return self.file.once(
                ("sign", term, thorough), lambda: self.fresh()._of_constant(term, thorough)
            )
        return None

    def _of_constant(self, term: Term, thorough: bool) -> Has | None:
        if thorough and (quick := self.decided(term, False)):
            return quick
        if len((found := self.by_form(term, False))[0]) == 1:
            return found
        try:
            simplest = normal(term).term
        except Unable:
            simplest = term
        if not is_short_number(simplest) and not thorough:
            return None
        if (signs := constant_signs(term)) == ANY:
            return None
        defined = self.file.hypothesis(self.by("defined", term))
        self.learn(term, defined)
        proof = None
        if not is_short_number(simplest):
            with suppress(Unsupported):
                proof = estimated(self, term, signs)
        try:
            if proof is None:
                step = normalised(self, term)
                if simplest.op == "num":
                    sign = self.has(simplest)[1]
                elif signs == ZERO:
                    sign = self._vanishing(simplest)
                else:
                    sign = estimated(self, simplest, signs)
                proof = self.by("has_agree", step.proof, sign)
        except Unsupported as error:
            self.file.obstacle = error
            return None
        whole = self.file.fun([defined], self.by(proof, defined))
        return signs, self.file.lemma(self.by("has", term, signs), whole)

    def root_defined(self, root: Term) -> Code:
        file, t, (low, high) = self.file, generic(root), root_range(root)
        body, inner = opened(root, t), self.fresh()
        inner.box, sides = Box({t: (low.number, high.number)}, 0), []
        for end, signs in ((low, NONNEGATIVE), (high, NONPOSITIVE)):
            sides.append(file.hypothesis(self.by("compares", t, signs, end)))
            fact = has_sign(t - end, signs)
            inner.tell(fact, self.as_fact(fact, sides[-1], end))
        between = file.fun([t, file.typing(t), *sides], inner.defined(body))
        crosses = self.fact(opened(root, low) * opened(root, high), NEGATIVE)
        conditions = steady(self, body, t), self.compares(high, POSITIVE, low), between, crosses
        return file.lemma(
            self.by("defined", root), self.by("Root_exists", file.body(root), *conditions)
        )

    def _vanishing(self, simplest: Term) -> Code:
        """That a multiple of what vanishes at a root is 0."""
        ratio = normal(simplest)
        for root in (part for part in partial_parts(simplest) if part.op == "root"):
            body = opened(root, root)
            self.tell(has_sign(body, ZERO), self.by("Root_zero", self.defined(root)))
            zero = normal(body)
            if (quotient := Ratio.of(ratio.top, zero.top)).bottom is ONE:
                multiple = body * Ratio.of(quotient.top * zero.bottom, ratio.bottom).term
                step = identity(self, multiple, simplest, {body: normalised(self, body)})
                return self.by("has_of_fact", self.fact(simplest, ZERO, self.reversed(step)))
        raise NotEvident

    def fact(self, term: Term, wanted: Signs, *alike: Agreement) -> Code:
        try:
            return super().fact(term, wanted, *alike)
        except NotEvident:
            if self.box is None or (signs := self.box.signs(term)) == ANY or not signs <= wanted:
                raise
        sign = estimated(self, term, signs, self.box)
        return self.by("fact_of_has", wanted, self.defined(term), sign, COMPUTED)

    def nonzero(self, term: Term) -> Code:
        """A normal form's divisor is a product of factors of the divisors that were written."""
        with suppress(NotEvident):
            return self.fact(term, NONZERO)
        if term in self._dividing or (ratio := normal(term)).bottom is not ONE:
            raise NotEvident
        self._dividing.add(term)
        try:
            if ratio.term is not term:
                return self._by_normal_form(term)
            scale, parts = factors(ratio.top)
            if sum(parts.values()) > 1:
                return self._by_factors(
                    term, [num(scale), *(f.term ** rational(k) for f, k in parts.items())]
                )
            for multiple in self._multiples():
                with suppress(NoIdentity, Unable):
                    whole = normal(multiple)
                    if (quotient := Ratio.of(whole.top, ratio.top)).bottom is ONE:
                        return self._by_multiple(
                            term, multiple, Ratio(quotient.top, whole.bottom).term
                        )
        finally:
            self._dividing.remove(term)
        raise NotEvident

    def _by_normal_form(self, term: Term) -> Code:
        """A normal form simplifies again if the ends of a sum have become numbers.

        Other terms are not tried: the search for a multiple can exhaust the memory.
        """
        if not _has_few_terms(term) or normal(term).constant == 0:
            raise NotEvident
        step = normalised(self, term)
        self.carry(self.nonzero(step.right), NONZERO, self.reversed(step))
        return self.fact(term, NONZERO)

    def _by_factors(self, term: Term, parts: list[Term]) -> Code:
        for part in parts[1:]:
            self.learn(part.args[0] ** -1, self.by("Inv_defined", self.nonzero(part.args[0])))
        return self.fact(term, NONZERO, identity(self, term, product(parts)))

    def _by_multiple(self, term: Term, multiple: Term, rest: Term) -> Code:
        step = self.chain(normalised(self, multiple), lambda x: identity(self, x, term * rest))
        self.carry(self.fact(multiple, NONZERO), NONZERO, step)
        sign = self.by("factor_has", self.fact(term * rest, NONZERO), self.by("any_sign", rest))
        return self.by("fact_of_has", NONZERO, self.defined(term), sign, COMPUTED)

    def _multiples(self) -> Iterator[Term]:
        """The divisors; then those products of them in which an atom's square multiplies out."""
        divisors = [x for x in self.divisors() if x.op != "num"]
        yield from divisors
        tops = {normal(x).top.primitive()[1]: x for x in divisors}
        reducing = [x for top, x in tops.items() if any(atom in REDUCED for atom in top.atoms)]
        for x in reducing:
            exponents = [
                rational(e) / 2 if atom.op == "pow" else rational(e)
                for monomial in normal(x).top.terms
                for atom, e in monomial
                if atom in REDUCED
            ]
            yield x ** lcm(2, *(int(e.q) for e in exponents))
        several = (combinations_with_replacement(reducing, n) for n in range(2, _MOST_FACTORS + 1))
        yield from map(product, islice(chain.from_iterable(several), _MOST_PRODUCTS))
        yield product(reducing)
        yield product(reducing) ** 2


class Plain(Context):
    """For statements, which keep each condition on a divisor that its form does not settle."""

    def nonzero(self, term: Term) -> Code:
        return self.fact(term, NONZERO)
