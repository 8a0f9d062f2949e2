"""Why a sum equals its normal form, after kernel/sums.py; and the same inside other binders."""

from collections.abc import Callable
from itertools import islice

from flint import fmpq

from symattn.coq.files import FOLDS, Code, Unsupported, node
from symattn.coq.identities import by_equation, combined, congruent, identity
from symattn.coq.known import Agreement, Known
from symattn.kernel import sums as kernel
from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, NONZERO, ZERO, has_sign, is_integer, is_within
from symattn.kernel.polynomials import Poly, Ratio, raised
from symattn.kernel.signs import signs_by_form
from symattn.kernel.terms import (
    INDEX,
    Term,
    bind,
    ends,
    generic,
    is_whole_range,
    make,
    num,
    opened,
    product,
    running,
    total,
    unused_names,
)

Normalised = Callable[[Known, Term], Agreement]
Step = Callable[[Known, Term], Agreement]
MAX_PLACES = 1100


def alone(known: Known, kind: str, term: Term, justify: Callable[[Known], Agreement]) -> Agreement:
    """A step that needs only that the term is defined. It is a lemma, which is proved once."""
    file = known.file

    def lemma() -> tuple[Term, Code]:
        inner, defined = known.fresh(), file.hypothesis(known.by("defined", term))
        inner.learn(term, defined)
        step = justify(inner)
        statement = known.by("refines", term, step.right)
        return step.right, file.lemma(statement, file.fun([defined], step.proof))

    return known.refined(term, *file.once((kind, term), lemma))


def places(binder: Term) -> list[Term]:
    """The numbers in a range whose ends are numbers."""
    low, high = (end.number for end in ends(binder))
    if low.q != 1 or high.q != 1 or high - low > MAX_PLACES:
        raise Unsupported(f"it writes out a range of more than {MAX_PLACES} places")
    return [num(j) for j in range(int(low), int(high))]


def whole_ends(binder: Term) -> list[str]:
    return [f"({end.number})" for end in ends(binder)]


def written(known: Known, binder: Term) -> tuple[Term, Code]:
    """A sum or product over numbers, term by term, and the equation that says so."""
    result = num(int(binder.op == "prod"))
    for j in reversed(places(binder)):
        result = make("add" if binder.op == "sum" else "mul", opened(binder, j), result)
    lemma = f"{binder.op.title()}_written"
    return result, known.by(lemma, *whole_ends(binder), known.file.body(binder))


def entered(known: Known, j: Term, *binders: Term) -> Known:
    """What is known at a place j of defined sums or products, which have one range."""
    limits = ends(binders[0])
    inner, place = known.inside(*limits, j), known.place(*limits, j)
    for binder in binders:
        inner.learn(opened(binder, j), known.by("Fold_each", known.defined(binder), j, place))
    return inner


def under(known: Known, binder: Term, j: Term, step: Step) -> Agreement:
    """A sum or product with a step made in its body, which is opened at j."""
    limits, file = ends(binder), known.file
    made = step(entered(known, j, binder), opened(binder, j))
    if made.right is made.left:
        return known.itself(binder)
    result = bind(binder.op, j, *limits, made.right)
    bodies, each = (file.body(binder), file.body(result)), known.for_all(*limits, j, made.proof)
    return known.refined(binder, result, "Fold_same", FOLDS[binder.op], *bodies, each)


def binder_step(
    known: Known,
    term: Term,
    normalised: Normalised,
    leaf_steps: Callable[[Known, Term], dict[Term, Agreement]],
) -> Agreement:
    if term.op in FOLDS and kernel.few_terms(term) is not None:
        step = by_equation(known, term, *written(known, term))
        return known.chain(step, normalised(known, step.right))
    if term.op == "sum":
        return _Sums(normalised).of_sum(known, term, leaf_steps)
    if term.op == "prod":
        return under(known, term, generic(term), normalised)
    target, file = normal(term).term, known.file

    def refines(part: Term) -> Code:
        if part.op == "vector":
            j = generic(part)
            return known.for_all(*ends(part), j, refines(opened(part, j)))
        inner, defined = known.fresh(), file.hypothesis(known.by("defined", part))
        inner.learn(part, defined)
        return file.fun([defined], normalised(inner, part).proof)

    if term.op == "top":
        each = refines(term.args[0])
    else:
        j = generic(term)
        both = known.by("conj", refines(opened(term, j, 2)), refines(opened(term, j)))
        each = known.for_all(*ends(term), j, both)
    bodies = *file.bodies(term), *file.bodies(target)
    return known.refined(term, target, f"{term.op.title()}_refines", *bodies, each)


def at_first_place(known: Known, binder: Term) -> None:
    """Learn that the body is defined at 0, and with it whatever is free of the index."""
    if is_whole_range(*ends(binder)):
        first = known.within(num(0), *ends(binder))
        proof = known.by("Fold_each", known.defined(binder), num(0), first)
        known.learn(opened(binder, num(0)), proof)


def _scaled(known: Known, c: Term, binder: Term, j: Term) -> Agreement:
    """From the sum of c times the body to c times the sum."""
    limits = ends(binder)
    equation = known.by("Sum_scaled", *limits, known.file.body(binder), known.defined(c))
    return by_equation(known, bind("sum", j, *limits, c * opened(binder, j)), c * binder, equation)


def _linear(known: Known, binder: Term, j: Term, then: Callable[[Term], Agreement]) -> Agreement:
    """For a body that is a total of products c*f: the total of c*then(sum of f)."""
    limits, body = ends(binder), opened(binder, j)
    if body.op == "mul":
        at_first_place(known, binder)
        c, inner = body.args[0], bind("sum", j, *limits, body.args[1])
        step = _scaled(known, c, inner, j)
        return known.chain(step, combined(known, "mul", known.itself(c), then(inner)))
    a, b = (bind("sum", j, *limits, half) for half in node(body).args)
    step = known.refined(binder, a + b, "Sum_add", *limits, *map(known.file.body, (a, b)))
    sides = (_linear(known, side, j, then) for side in (a, b))
    return known.chain(step, combined(known, "add", *sides))


class _Sums:
    def __init__(self, normalised: Normalised) -> None:
        self.normalised = normalised

    def of_sum(
        self, known: Known, term: Term, leaf_steps: Callable[[Known, Term], dict[Term, Agreement]]
    ) -> Agreement:
        step = known.itself(term)
        for n, end in enumerate(ends(term)):
            step = known.chain(step, congruent(known, step.right, self.normalised(known, end), n))
        j = running(*ends(step.right), generic(term).name)
        summands = kernel.summands(opened(term, j), j)
        pairs = [pair for part in summands for pair in kernel._separated(normal(part), j)]
        ratios = {inside.term: inside for _, inside in pairs}

        def separated(inner: Known, body: Term) -> Agreement:
            for part in summands:
                self.normalised(inner, part)  # so that its divisors are known not to be 0
            parts = [outside.term * inside.term for outside, inside in pairs] or [num(0) * num(0)]
            return identity(inner, body, total(parts), leaf_steps(inner, body))

        def atom(binder: Term) -> Agreement:
            if not pairs:
                return known.itself(binder)
            body = ratios[opened(binder, j)]
            return alone(known, "sum", binder, lambda inner: self._atom(inner, binder, j, body))

        step = known.chain(step, under(known, step.right, j, separated))
        return known.chain(step, _linear(known, step.right, j, atom))

    def _atom(self, known: Known, binder: Term, j: Term, body: Ratio) -> Agreement:
        low, high = ends(binder)
        if j.op != INDEX:
            counted = body.constant is not None and is_integer(low) and is_integer(high)
            if counted and -1 not in signs_by_form(normal(high - low).term):
                return self._constant(known, binder, body.term)
            return self._nest(known, binder, [j])
        if j not in body.term.free:
            return self._constant(known, binder, body.term)
        if len(body.top.terms) > 1:
            return self._nest(known, binder, [j])
        for atom in body.top.atoms:
            if atom.op == "if" and atom.signs == ZERO and atom.args[1:] == (num(1), num(0)):
                for side in (1, -1):
                    place = normal(j + atom.args[0] * side).term
                    if j not in place.free and is_within(place, high):
                        return self._single(known, binder, j, atom, place, side)
        return self._merged(known, binder, j, body)

    def _constant(self, known: Known, binder: Term, c: Term) -> Agreement:
        low, high = ends(binder)
        at_first_place(known, binder)
        gap = known.fact(high - low, NONNEGATIVE, self.normalised(known, high - low))
        ordered = known.by("compares_of_fact", known.minus(high, low), gap)
        count, whole = high + num(-1) * low, map(known.whole, (low, high))
        step = known.agreement(
            binder, c * count, known.by("Sum_constant", *whole, ordered, known.defined(c))
        )
        return known.chain(
            step, combined(known, "mul", known.itself(c), self.normalised(known, count))
        )

    def _single(
        self, known: Known, binder: Term, j: Term, indicator: Term, place: Term, side: int
    ) -> Agreement:
        """Only the term at one place is not 0."""
        file, limits, body = known.file, ends(binder), opened(binder, j)
        inner = entered(known, j, binder)
        apart, fact = (
            file.hypothesis(known.by("compares", j, NONZERO, place)),
            has_sign(j - place, NONZERO),
        )
        inner.tell(fact, known.as_fact(fact, apart, place))
        test, gap = indicator.args[0], num(-side) * (j - place)
        inner.carry(inner.fact(gap, NONZERO), NONZERO, identity(inner, gap, test))
        equation = known.by("Cond_else", ZERO, num(1), num(0), inner.fact(test, NONZERO))
        zero = identity(
            inner, body, num(0), {indicator: by_equation(inner, indicator, num(0), equation)}
        )
        each = known.for_all(*limits, j, zero.proof, apart)
        lemma = known.by("Sum_single", file.body(binder), known.within(place, *limits), each)
        step = known.refined(binder, opened(binder, place), lemma)
        return known.chain(step, self.normalised(known, step.right))

    def _merged(self, known: Known, binder: Term, j: Term, body: Ratio) -> Agreement:
        """A product of sums as one nest of sums, in the kernel's order."""
        ((monomial, c),) = body.top.terms.items()
        indices, parts, merges = [j], [num(c), body.bottom.term**-1], []
        for atom, e in sorted(monomial, key=lambda item: item[0].order):
            joins = atom.op == "sum" and is_whole_range(*ends(atom))
            joins = joins and len(indices) + e < kernel.MAX_MERGED
            for part in [atom] * int(e) if joins else [raised(atom, e)]:
                parts.append(part)
                while joins and part.op == "sum" and is_whole_range(*ends(part)):
                    indices.append(generic(part, body.term, *indices))
                    merges.append((len(parts) - 1, indices[-1]))
                    part = opened(part, indices[-1])

        def pulled(
            inner: Known, now: Term, parts: list[Term], done: int, opaque: list[Term]
        ) -> Agreement:
            if done == len(merges):
                step = identity(inner, now, product(parts), opaque=opaque)
                return inner.chain(step, self.normalised(inner, step.right))
            n, k = merges[done]
            rest, opening = product(parts[:n] + parts[n + 1 :]), parts[n]
            step = identity(inner, now, rest * opening, opaque=opaque)
            step = inner.chain(step, inner.reversed(_scaled(inner, rest, opening, k)))
            later = [*parts[:n], opened(opening, k), *parts[n + 1 :]]
            return inner.chain(
                step,
                under(
                    inner, step.right, k, lambda deep, x: pulled(deep, x, later, done + 1, later)
                ),
            )

        step = under(known, binder, j, lambda inner, x: pulled(inner, x, parts, 0, []))
        whole = step.right
        for k in indices:
            whole = opened(whole, k)
        orders = islice(kernel._orders(whole, [], indices), kernel.MAX_ORDERS)
        best = min(orders, key=lambda o: kernel._outline(whole, {x: n for n, x in enumerate(o)}))
        order = list(indices)
        for goal, k in enumerate(best):
            for n in reversed(range(goal, order.index(k))):
                step = known.chain(step, _swapped(known, step.right, order[: n + 2]))
                order[n : n + 2] = order[n + 1], order[n]
        nest = step.right
        return known.chain(step, alone(known, "nest", nest, lambda x: self._nest(x, nest, best)))

    def _nest(self, known: Known, nest: Term, indices: list[Term]) -> Agreement:
        """With the indices under standard names, the body's normal form may be another."""
        names, body, renamed = unused_names(nest), nest, []
        for _ in indices:
            renamed.append(running(*ends(body), next(iter(names))))
            body = opened(body, renamed[-1])
        ratio = normal(body)
        parts = [
            num(c) * Ratio(Poly([(monomial, fmpq(1))]), ratio.bottom).term
            for monomial, c in ratio.top.terms.items()
        ] or [num(0) * num(0)]

        def spread(inner: Known, part: Term, depth: int) -> Agreement:
            if depth == len(renamed):
                step = self.normalised(inner, part)
                return inner.chain(step, identity(inner, step.right, total(parts)))
            k = renamed[depth]
            step = under(inner, part, k, lambda deeper, x: spread(deeper, x, depth + 1))
            return inner.chain(step, _linear(inner, step.right, k, inner.itself))

        return spread(known, nest, 0)


def _swapped(known: Known, nest: Term, indices: list[Term]) -> Agreement:
    """The nest with the last two of these, its outer indices, in the other order."""
    if len(indices) > 2:
        return under(known, nest, indices[0], lambda inner, x: _swapped(inner, x, indices[1:]))
    j, k = indices
    inner = opened(nest, j)
    body = opened(inner, k)
    result = bind("sum", k, *ends(inner), bind("sum", j, *ends(nest), body))
    limits = map(known.defined, ends(inner))
    return known.refined(
        nest, result, "Sum_swap", *ends(nest), known.file.fun([j, k], body), *limits
    )
