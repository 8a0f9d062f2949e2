"""Putting values for arrays. For scalars, Coq's own substitution is the kernel's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from symattn.coq.files import FOLDS, Code, node
from symattn.coq.known import Known, NotEvident
from symattn.kernel.rules import substituted
from symattn.kernel.terms import (
    ARRAY,
    Formula,
    Term,
    ends,
    make,
    opened,
    variable,
    vector,
)

Carried = Callable[[Formula, Code, bool], Code]


def with_arrays(
    known: Known,
    values: dict[Term, Term],
    around: Sequence[Term],
    applied: Callable[[dict[Term, Term], Carried], Code],
) -> Code:
    """`applied` gets a new array for each vector, and carries proofs between the two instances.

    The new array has the vector's entries wherever they are defined.
    """
    file, goal = known.file, around[0]
    taken = {x.name for term in (*around, *values.values()) for x in term.free}
    names = (name for n in range(len(taken) + len(values)) if (name := f"#array{n}") not in taken)
    named = {x: variable(next(names), ARRAY, *v.shape) if v.shape else v for x, v in values.items()}
    arrays = {named[x]: value for x, value in values.items() if value.shape}
    reads = {x: file.hypothesis(_reads(known, x, value)) for x, value in arrays.items()}
    renaming = {x: _entries(value) if value.shape else value for x, value in named.items()}

    def carried(formula: Formula, proof: Code, forwards: bool) -> Code:
        before, after = substituted(formula, renaming), substituted(formula, values)
        if before is after:
            return proof
        equation = _Entries(known, arrays, reads).equation(known, before, after)
        return known.by(
            "equal_formula", equation if forwards else known.by("eq_sym", equation), proof
        )

    proof = applied(named, carried)
    for x, value in arrays.items():
        lemma = "with_vector" if value.kind == "v" else "with_matrix"
        proof = known.by(lemma, goal, value, file.fun([x, reads[x]], proof))
    return proof


def _entries(array: Term, *subscripts: Term) -> Term:
    if len(subscripts) == len(array.shape):
        return make("entry", array, *subscripts)
    return vector(array.shape[len(subscripts)], lambda j: _entries(array, *subscripts, j))


def _reads(known: Known, x: Term, value: Term) -> Code:
    return known.by("reads_vector" if value.kind == "v" else "reads_matrix", x, value)


class Congruence(ABC):
    """Equations between terms or formulas of one shape, from those between some of their parts."""

    @abstractmethod
    def directly(self, known: Known, a: Term, b: Term) -> Code | None: ...

    def equation(self, known: Known, a: Term, b: Term) -> Code:
        file, by = known.file, known.by
        if a is b:
            return by("@eq_refl _", a)
        if a.op == "vector":
            j = known.generic(a, b)
            inner = self.equation(known.inside(*ends(a), j), opened(a, j), opened(b, j))
            return known.for_all(*ends(a), j, inner)
        proof = self.directly(known, a, b) or self._by_parts(known, a, b)
        return file.shortened(proof, "eq", a, b)

    def _by_parts(self, known: Known, a: Term, b: Term) -> Code:
        file, by = known.file, known.by
        first, second = node(a), node(b)
        if bodies := file.bodies(a):
            return self._under_binder(known, a, b, bodies)
        pairs = list(
            zip(a.args, b.args, strict=True)
            if a.op == "if"
            else zip(first.args, second.args, strict=True)
        )
        holes = "xyz"[: len(pairs)]
        inner = by(first.head, *first.before, *holes, *(() if a.op == "if" else first.after))
        function = file.filled(f"(fun {' '.join(holes)} => {{}})", inner)
        lemma = "f_equal" + ("", "2", "3")[len(pairs) - 1]
        return by(lemma, function, *(self.equation(known, x, y) for x, y in pairs))

    def _under_binder(self, known: Known, a: Term, b: Term, bodies: list[Code]) -> Code:
        file, by = known.file, known.by
        if node(a).args != node(b).args:
            raise NotEvident
        if a.op == "top":
            each = self.equation(known, a.args[0], b.args[0])
            return by("Top_ext", a.args[0], b.args[0], known.size(a.args[0].args[0]), each)
        j = known.generic(a, b)
        if a.op == "diff":
            each = file.fun([j, file.typing(j)], self.equation(known, opened(a, j), opened(b, j)))
            return by("Diff_ext", a.args[0], *bodies, *file.bodies(b), each)
        inner, limits = known.inside(*ends(a), j), ends(a)
        equations = [
            self.equation(inner, opened(a, j, n), opened(b, j, n)) for n in range(2, len(a.args))
        ]
        each = known.for_all(
            *limits, j, by("conj", *equations) if a.op == "greatest" else equations[0]
        )
        if a.op in ("all", "any"):
            return by(f"{a.op.title()}_ext", *bodies, *file.bodies(b), each)
        start = ["Greatest_ext"] if a.op == "greatest" else ["Fold_ext", FOLDS[a.op]]
        return by(*start, *bodies, *file.bodies(b), *map(known.defined, limits), each)


class _Entries(Congruence):
    """Between a term in the new arrays, and the same one in their vectors."""

    def __init__(self, known: Known, arrays: dict[Term, Term], reads: dict[Term, Code]) -> None:
        self.outer, self.arrays, self.reads = known, arrays, reads

    def directly(self, known: Known, a: Term, b: Term) -> Code | None:
        if a.op != "entry" or a.args[0] not in self.arrays:
            return None
        x, *subscripts = a.args
        value = self.arrays[x]
        if any(not j.free.isdisjoint(self.arrays) for j in subscripts):
            raise NotEvident
        body = value
        for j in subscripts:
            body = opened(body, j)
        if known.is_defined(body):
            defined = known.defined(body)
        else:
            defined = self.outer.each_defined(value)
            for j, size in zip(subscripts, value.shape, strict=True):
                defined = known.by(defined, j, known.within(j, ends(value)[0], size))
        return known.by(self.reads[x], *subscripts, *map(known.defined, subscripts), defined)
