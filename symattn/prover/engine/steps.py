"""Short forms of the kernel's rules."""

from collections.abc import Iterable

from symattn.kernel.axioms import AXIOMS
from symattn.kernel.normal import normal
from symattn.kernel.operators import ANY, FALSE, has_sign
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import Formula, Signs, Term, remembered


def flipped(signs: Signs) -> Signs:
    return Signs(-sign for sign in signs)


def oriented(signs: Signs, positive: bool) -> Signs:
    return signs if positive else flipped(signs)


def assume(term: Term, signs: Signs) -> Theorem:
    return derive("assume", has_sign(term, signs))


def algebra(term: Term, signs: Signs, witness: Term, premises: Iterable[Theorem]) -> Theorem:
    return derive("algebra", has_sign(term, signs), dict.fromkeys(premises), witness)


def evidently(term: Term, signs: Signs, *premises: Theorem) -> Theorem:
    return algebra(term, signs, term, premises)


@remembered
def total_term(term: Term) -> Theorem:
    """That a term with no partial part is defined."""
    return evidently(term, ANY)


def weakened(theorem: Theorem, signs: Signs) -> Theorem:
    return theorem if theorem.fact.signs == signs else evidently(theorem.fact.term, signs, theorem)


def both(first: Theorem, second: Theorem) -> Theorem:
    """Two theorems about one term, as one."""
    signs = first.fact.signs & second.fact.signs
    strongest = next((t for t in (first, second) if t.fact.signs == signs), None)
    return strongest or evidently(first.fact.term, signs, first, second)


def normalised(theorem: Theorem) -> Theorem:
    term = normal(theorem.fact.term).term
    if term is theorem.fact.term:
        return theorem
    return derive("normalise", has_sign(term, theorem.fact.signs), [theorem])


def rewritten(source: Theorem, term: Term, equation: Theorem, old: Term, new: Term) -> Theorem:
    return derive("rewrite", has_sign(term, source.fact.signs), [equation, source], old, new)


def axiom(name: str, terms: Iterable[Term], *premises: Theorem) -> Theorem:
    arguments = tuple(terms)
    return derive(name, AXIOMS[name](*arguments)[-1], premises, *arguments)


def by_cases(fact: Formula, split: Theorem, branches: Iterable[tuple[Signs, Theorem]]) -> Theorem:
    pairs = [t for signs, branch in branches for t in (assume(split.fact.term, signs), branch)]
    return derive("cases", fact, [split, *pairs])


def from_falsity(absurd: Theorem, fact: Formula) -> Theorem:
    """Any fact, from a theorem that leaves its term no sign: there are no cases to consider."""
    return absurd if absurd.fact is fact else by_cases(fact, absurd, [])


def falsity(absurd: Theorem) -> Theorem:
    return from_falsity(absurd, FALSE)


def by_contradiction(defined: Theorem, signs: Signs, absurd: Theorem) -> Theorem:
    """A defined term has these signs, if assuming the others led to `absurd`."""
    term = defined.fact.term
    branches = [(signs, assume(term, signs)), (ANY - signs, absurd)]
    return by_cases(has_sign(term, signs), defined, branches)


def without_logarithm(logarithm: Theorem) -> Theorem:
    """From the sign of log(w), that of w - 1. The kernel finds the converse evident."""
    term, signs = logarithm.fact.term, logarithm.fact.signs
    excess, defined = term.args[0] - 1, weakened(logarithm, ANY)
    opposite = evidently(term, ANY - signs, assume(excess, ANY - signs), defined)
    return by_contradiction(evidently(excess, ANY, defined), signs, both(opposite, logarithm))
