"""Bounds that an assumption or a lemma states."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.operators import HALF, NONNEGATIVE, ZERO, has_sign
from symattn.kernel.rules import Theorem, substituted
from symattn.kernel.terms import Term, num, total
from symattn.prover.indexed.bounds.base import Bound, Wanted
from symattn.prover.indexed.closing import closed
from symattn.prover.indexed.collecting import collected
from symattn.prover.indexed.congruence import same
from symattn.prover.indexed.forms import is_root, negated, opaque_parts, plain, sides, summands
from symattn.prover.indexed.grounding import places_for
from symattn.prover.indexed.instances import Pattern, pattern_of
from symattn.prover.indexed.matching import Values, matches
from symattn.prover.indexed.samples import MOST_POINTS, Samples
from symattn.prover.indexed.setting import Setting

_MIXTURE = np.random.default_rng(2).normal(size=4 * MOST_POINTS)


def fingerprint(samples: Samples, term: Term) -> float | None:
    """The same number for terms that are constant multiples of one another."""
    value = np.nan_to_num(samples.of(term), posinf=0, neginf=0)
    sizes = np.sort(np.abs(value))
    if not len(sizes) or (scale := sizes[len(sizes) * 3 // 4]) < 1e-12:
        return None
    return round(abs(float(value / (np.abs(value) + scale) @ _MIXTURE[: len(value)])), 5)


class Stated:
    """Facts, looked up by the value of a part."""

    def __init__(self, setting: Setting, theorems: Sequence[Theorem]) -> None:
        self.by_part: dict[float | None, list[tuple[Theorem, Term, Term]]] = {}
        for theorem in theorems:
            if theorem.fact.op == "fact" and not theorem.fact.signs >= {1, -1}:
                for part, rest in _parts(theorem.fact.term):
                    key = fingerprint(setting.samples, part) if part.free else None
                    self.by_part.setdefault(key, []).append((theorem, part, rest))
        self.by_part.pop(None, None)

    def bounds(self, wanted: Wanted) -> Iterator[Bound]:
        yield from self._bounds(wanted)
        if is_root(wanted.term):
            for inner in self._bounds(wanted.on(wanted.term.args[0])):
                new, parts = inner.term**HALF, [wanted.term.args[0], inner.term]

                def prove(
                    inner: Bound = inner, new: Term = new, parts: list[Term] = parts
                ) -> Theorem:
                    defined = map(wanted.setting.defined, (wanted.term, new))
                    return wanted.follows(new, [inner.prove(), *defined], parts)

                yield Bound(new, prove, inner.cost, inner.source)

    def _bounds(self, wanted: Wanted) -> Iterator[Bound]:
        setting, term = wanted.setting, wanted.term
        for theorem, part, rest in self.by_part.get(fingerprint(setting.samples, term), ()):
            ratio = setting.samples.ratio(term, part)
            side = ratio and sum(theorem.fact.signs) * ratio
            if ratio is None or (side and (side < 0) != wanted.upper):
                continue
            if not (
                opaque_parts(term)
                or opaque_parts(rest)
                or (setting.parent and setting.indices)
                or term.args
            ):
                continue  # the scalar prover knows this fact as well
            near = Fraction(ratio).limit_denominator(1000)
            scale = num(fmpq(near.numerator, near.denominator))
            new = negated(rest) if scale is num(1) else rest if scale is num(-1) else -scale * rest

            def prove(theorem: Theorem = theorem, scale: Term = scale, new: Term = new) -> Theorem:
                witness = theorem.fact.term * (-scale if wanted.upper else scale)
                with suppress(Unable):
                    return setting.since(wanted.fact(new).term, NONNEGATIVE, witness, theorem)
                return closed(setting, wanted.fact(new), [theorem], expand=True)

            yield Bound(new, prove, 0.4 if theorem.fact.signs != ZERO else 0.7, (term, new))


def _parts(term: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to write the term as a part and the rest."""
    left, right = sides(term)
    yield from ((left, negated(right)), (negated(right), left))
    parts = summands(term)
    for n, part in enumerate(parts if len(parts) > 2 else ()):
        yield part, total(parts[:n] + parts[n + 1 :])


def by_lemmas(wanted: Wanted) -> Iterator[Bound]:
    setting, term = wanted.setting, wanted.term
    for pattern, side in _triggers(setting).get((term.op, wanted.upper), ()):
        setting.search.tick()
        found = matches(pattern.sides[side], term, places_for(setting, term))
        for partial in (more for values in found for more in pattern.placed(setting, values)):
            with suppress(Unable):
                values = pattern.completed(setting, partial)
                if values is not None and pattern.may_hold(setting, values):
                    yield _by_lemma(wanted, pattern, values, side)


def _triggers(setting: Setting) -> dict[tuple[str, bool], list[tuple[Pattern, int]]]:
    """The sides of the lemmas, by their outermost operator and the way in which they bound."""
    if "triggers" not in setting.shared.notes:
        table: dict[tuple[str, bool], list[tuple[Pattern, int]]] = {}
        for lemma in setting.shared.lemmas:
            if lemma.conclusion.op != "fact" or lemma.conclusion.signs >= {1, -1}:
                continue
            with suppress(Unable):
                pattern = pattern_of(lemma)
                for side in (0, 1):
                    own = pattern.sides[side]
                    if own.free and own.args and (side == 0 or lemma.bounds_below):
                        for upper in (
                            (True, False) if lemma.conclusion.signs == ZERO else (side == 0,)
                        ):
                            table.setdefault((own.op, upper), []).append((pattern, side))
        setting.shared.notes["triggers"] = table
    found: dict[tuple[str, bool], list[tuple[Pattern, int]]] = setting.shared.notes["triggers"]
    return found


def _by_lemma(wanted: Wanted, pattern: Pattern, values: Values, side: int) -> Bound:
    setting = wanted.setting
    new = collected(substituted(pattern.sides[1 - side], values))

    def prove() -> Theorem:
        instance = pattern.instance(setting, values)
        left, right = sides(plain(instance.fact.term))
        ends = (right, left) if -1 not in instance.fact.signs else (left, right)
        pairs = [(wanted.term, ends[side]), (new, ends[1 - side])]
        links = [same(setting, b, a) for a, b in pairs if a is not b]
        return wanted.follows(new, [instance, *links], [wanted.term, new, left, right])

    return Bound(new, prove, 0.8 if pattern.lemma.title else 0.3, (wanted.term, new))


def by_sign(wanted: Wanted) -> Iterator[Bound]:
    """A term that helps may be dropped."""
    needed = wanted.signed(wanted.term)
    if needed and (-1 in needed.signs) == wanted.upper and opaque_parts(wanted.term):

        def prove() -> Theorem:
            sign = wanted.setting.show(has_sign(wanted.term, needed.signs))
            return wanted.follows(num(0), [sign], [wanted.term])

        yield Bound(num(0), prove, 1.5, (wanted.term, num(0)))
