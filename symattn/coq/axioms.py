"""The kernel's axioms, each as a lemma. The context holds the step's premises."""

from collections.abc import Callable

from symattn.coq.calculus import slope_of_diff
from symattn.coq.files import FOLDS, Code
from symattn.coq.identities import by_equation, identity
from symattn.coq.known import Known
from symattn.kernel.axioms import selected_sum
from symattn.kernel.operators import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    has_sign,
)
from symattn.kernel.terms import Formula, Term, ends, make, num, opened, over

Axiom = Callable[..., Code]  # (context, conclusion, *terms) -> its proof
AXIOMS: dict[str, Axiom] = {}


def _axiom(proof: Axiom) -> Axiom:
    AXIOMS[proof.__name__.replace("_", "-")] = proof
    return proof


def _stated(known: Known, fact: Formula, comparison: Code) -> Code:
    """A fact about a - b, from the comparison."""
    last = fact.term.args[1]
    return known.as_fact(fact, comparison, -last if last.op == "num" else last.args[1])


def _comparing(proof: Callable[..., Code]) -> Axiom:
    def axiom(known: Known, fact: Formula, *terms: Term) -> Code:
        return _stated(known, fact, proof(known, *terms))

    AXIOMS[proof.__name__.replace("_", "-")] = axiom
    return axiom


@_comparing
def abs_above(known: Known, x: Term) -> Code:
    return known.by("abs_above", known.fact(x, NONNEGATIVE))


@_comparing
def abs_below(known: Known, x: Term) -> Code:
    proof = known.by("abs_below", known.fact(x, NONPOSITIVE))
    return known.chain(
        known.agreement(make("abs", x), num(-1) * x, proof),
        lambda y: identity(known, y, -x, opaque=[x] if x.args else []),
    ).proof


@_comparing
def if_then(known: Known, term: Term) -> Code:
    equation = known.by("Cond_then", *term.args[1:], known.fact(term.args[0], term.signs))
    return by_equation(known, term, term.args[1], equation).proof


@_comparing
def if_else(known: Known, term: Term) -> Code:
    fact = known.fact(term.args[0], ANY - term.signs)
    return by_equation(
        known, term, term.args[2], known.by("Cond_else", term.signs, *term.args[1:], fact)
    ).proof


@_comparing
def power_above(known: Known, x: Term, y: Term) -> Code:
    return known.by("power_above", y, known.fact(x, POSITIVE), known.defined(make("power", x, y)))


@_comparing
def power_at_zero(known: Known, x: Term, y: Term) -> Code:
    return known.by("power_at_zero", known.fact(x, ZERO), known.fact(y, POSITIVE))


@_comparing
def power_below(known: Known, x: Term, k: Term) -> Code:
    opposite = identity(known, num(-1) * x, -x).proof
    return known.by("power_below", known.fact(x, NEGATIVE), known.integer(k), opposite)


@_comparing
def floor_below(known: Known, x: Term) -> Code:
    return known.by("floor_below", known.defined(x))


@_comparing
def floor_above(known: Known, x: Term) -> Code:
    return known.by("floor_above", known.defined(x))


@_comparing
def integer_gap(known: Known, k: Term) -> Code:
    return known.by("integer_gap", known.whole(k), known.fact(k, POSITIVE))


@_comparing
def index_range(known: Known, j: Term) -> Code:
    return known.by("within_high", known.file.typing(j))


@_comparing
def erf_below_one(known: Known, x: Term) -> Code:
    return known.by("erf_below_one", known.defined(x))


@_axiom
def erf_tail(known: Known, fact: Formula, x: Term) -> Code:
    return known.by("erf_tail", known.fact(x, POSITIVE))


@_comparing
def derivative(known: Known, term: Term) -> Code:
    return slope_of_diff(known, term)


@_comparing
def empty_range(known: Known, binder: Term) -> Code:
    low, high = ends(binder)
    order = known.compares(high, NONPOSITIVE, low)
    return known.by("empty_range", FOLDS[binder.op], known.file.body(binder), order)


@_comparing
def last_term(known: Known, binder: Term) -> Code:
    low, high = ends(binder)
    conditions = known.whole(low), known.whole(high), known.compares(high, POSITIVE, low)
    lemma = f"{binder.op.title()}_last"
    return known.by(lemma, known.file.body(binder), *conditions, known.defined(binder))


def _in_each(known: Known, binder: Term, then: Callable[[Term, Code], Code]) -> Code:
    j, limits = known.generic(binder), ends(binder)
    return known.for_all(*limits, j, then(j, known.place(*limits, j)))


@_axiom
def each_defined(known: Known, fact: Formula, binder: Term) -> Code:
    each = known.by("Fold_each", known.defined(binder))
    return _in_each(known, binder, lambda j, place: known.by("any_fact", known.by(each, j, place)))


@_comparing
def same_terms(known: Known, left: Term, right: Term) -> Code:
    file = known.file
    alike = over("all", *ends(left), lambda j: has_sign(opened(left, j) - opened(right, j), ZERO))

    def at(j: Term, place: Code) -> Code:
        a, b = opened(left, j), opened(right, j)
        return known.by(
            "compares_of_fact", known.minus(a, b), known.by(known.shows(alike), j, place)
        )

    each, defined = _in_each(known, alike, at), known.defined(left)
    if left.op == "greatest":
        return known.by("Greatest_same", *file.bodies(left), file.body(right), each, defined)
    return known.by("Fold_same", FOLDS[left.op], file.body(left), file.body(right), each, defined)


@_comparing
def greatest_bound(known: Known, binder: Term, j: Term) -> Code:
    place, test = known.within(j, *ends(binder)), known.fact(opened(binder, j, 2), POSITIVE)
    selected = known.defined(selected_sum(binder))
    defined = known.by("defined_by_selected", *known.file.bodies(binder), place, test, selected)
    return known.by("greatest_bound", defined, j, place, test)


@_axiom
def greatest_attained(known: Known, fact: Formula, binder: Term) -> Code:
    file, defined, somewhere = known.file, known.defined(binder), fact.args[0]

    def at(j: Term, place: Code) -> Code:
        selected, same = opened(somewhere, j).args
        both = file.hypothesis(
            known.by("and", selected, known.by("agree", binder, opened(binder, j)))
        )
        stated = _stated(known, same, known.by("proj2", both))
        return file.fun([both], known.by("conj", known.by("proj1", both), stated))

    some = known.by(
        "Any_weaken",
        file.body(somewhere),
        known.by("greatest_attained", defined),
        _in_each(known, binder, at),
    )
    return known.by("conj", some, known.by("any_fact", known.by("selected_defined", defined)))


@_comparing
def top_bound(known: Known, top: Term, u: Term) -> Code:
    return known.by("top_bound", u, known.defined(top), known.each_defined(u))
