"""What a proof script writes with: `script`, and the `Proof` that its function is given."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from symattn.errors import InputError, suggestion
from symattn.files.documents import blaming
from symattn.kernel.claims import meaning
from symattn.kernel.normal import normal
from symattn.kernel.notation import at
from symattn.kernel.terms import ARRAY, INDEX, INTEGER, REAL, SIZE, Term, vector
from symattn.library.catalogue import index
from symattn.library.lemmas import claim_of
from symattn.prover.engine.roots import roots
from symattn.prover.hints import Hints
from symattn.prover.scalar import ScalarHints
from symattn.prover.scripts.steps import Line, Step, as_typed, described
from symattn.syntax.latex import declarations_latex, latex, name_latex
from symattn.syntax.parser import parse_term
from symattn.syntax.printing import declaration_lines, text
from symattn.syntax.scopes import Names, Scope, abbreviated, declare, definitions_in
from symattn.syntax.statements import as_list, make_claim
from symattn.syntax.tokens import standard_name

LIBRARY = "library"
_KINDS = {"r": "real number", "v": "vector", "m": "matrix"}
ORIGINS = ("paper", "reconstructed", "extension", "user")
Texts = str | Sequence[str]


@dataclass(frozen=True)
class Script:
    id: str
    title: str
    origin: str
    body: Callable[[Proof], object]

    def written(self) -> Proof:
        """The script's steps, stated but not yet checked."""
        proof = Proof(self.origin)
        self.body(proof)
        return proof


def script(
    id: str, title: str = "", *, origin: str = "user"
) -> Callable[[Callable[[Proof], object]], Script]:
    """Mark a function of one `Proof` as a proof script, for `symattn verify`."""
    if not isinstance(id, str):
        raise InputError('a script needs an id, as in @symattn.script("my-lemma")')
    return lambda body: Script(id, title, _origin(origin), body)


def unfolded(term: Term) -> Term:
    """The meaning of a term, with a list as a `vector` too, so that it can be an array's value."""

    def rows(value: Term) -> Term:
        return vector(value.shape[0], lambda j: rows(at(value, j))) if value.shape else value

    return rows(meaning(term))


def _origin(origin: str) -> str:
    if origin not in ORIGINS:
        raise InputError(f"unknown origin {origin!r}; {suggestion(origin, ORIGINS)}")
    return origin


class Proof:
    """Each method states one line. A step holds under its own assumptions, and no others."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._meant = Scope()
        self._shown = Scope()  # the same names, with abbreviations left as they are
        self._used: set[str] = set()
        self._definitions: list[tuple[str, str, str]] = []  # a word, text and LaTeX
        self._lines: list[Line] = []

    def declare(
        self,
        *,
        vectors: Names = (),
        matrices: Names = (),
        sequences: Names = (),
        indices: Names = (),
        integers: Names = (),
        sizes: Names = (),
        let: Names = (),
    ) -> None:
        """Say which names are not real numbers."""
        names = (vectors, matrices, sequences, indices, integers)
        self._widen(declare(*names, sizes=sizes, scope=self._meant))
        self._shown = declare(*names, sizes=sizes, scope=self._shown)
        for definition in definitions_in(let):
            self._define(definition)

    def let(self, name: str, value: str) -> None:
        """Abbreviate an expression, or a function such as "f(z)". Steps have it written out."""
        self.declare(let=f"{name} = {value}")

    def _widen(self, scope: Scope) -> None:
        """Go on in this scope, and list the variables that it adds."""
        new = [x for name, x in scope.variables.items() if name not in self._meant.variables]
        self._require_new(*(x.name for x in new))
        self._meant, known = scope, list(scope.variables.values())
        plain = (line.split(" ", 1) for line in declaration_lines(new, known))
        for (word, written), (_, typeset) in zip(
            plain, declarations_latex(new, known), strict=True
        ):
            self._definitions.append((word, written, typeset))

    def _define(self, definition: str) -> None:
        before, written_out = self._shown, self._meant
        self._widen(declare(let=[definition], scope=written_out))
        try:
            self._shown = abbreviated(before, definition)
        except InputError:  # an earlier name stands where only a number can, as in W**k
            before = written_out
            self._shown = abbreviated(before, definition)
        written, typeset = definition, ""
        for name in self._shown.terms.keys() - before.terms.keys() - self._shown.variables.keys():
            self._require_new(name)
            self._used |= {x.name for x in self._meant.terms[name].free}
            if not self._calls_a_function(definition):
                shown = declare(let=[definition], scope=before).terms[name]
                written, typeset = f"{name} = {text(shown)}", f"{name_latex(name)} = {latex(shown)}"
        self._definitions.append(("let", written, typeset))

    def _require_new(self, *names: str) -> None:
        for name in self._used.intersection(names):
            raise InputError(f"{name!r} is not a new name; each name keeps one meaning in a script")

    def have(
        self,
        claim: str,
        because: str = "",
        *,
        assume: Texts = (),
        using: Sequence[Step] = (),
        split: Texts = (),
        anchor: Mapping[str, str] | None = None,
        substitute: Mapping[str, str] | None = None,
        segment: Mapping[str, str] | None = None,
        multiplier: str | None = None,
        induction: str | None = None,
        name: str | None = None,
        origin: str | None = None,
    ) -> Step:
        """A step to prove. The kernel checks that the assumptions of each step in `using` are met.

        Hints: `split` on the signs of expressions; an `anchor` such as {"x": "1/2"} for the mean
        value theorem; `substitute` one variable, as in {"x": "1/u"}; move along a `segment` from
        {"x": "y"}; add a `multiplier`, a vector whose sum is 0, to the generic entry; `induction`
        on an integer or a size. A `name` lets others cite it.
        """
        lemmas = as_list(using)
        if not all(isinstance(step, Step) and step.line.wanted == "proved" for step in lemmas):
            raise InputError("`using` takes the steps that `have` and `cite` return")
        scalar = ScalarHints(
            splits=[self._term(term, "split", "r") for term in as_list(split)],
            anchors={
                self._term(x, "anchor", "r"): self._term(place, "anchor", "r")
                for x, place in (anchor or {}).items()
            },
            substitution=self._substitution(substitute) if substitute else None,
        )
        moving = {self._variable(x, "segment", REAL, ARRAY): y for x, y in (segment or {}).items()}
        hints = Hints(
            scalar=scalar,
            segment={x: self._term(y, "segment", x.kind) for x, y in moving.items()},
            multiplier=self._term(multiplier, "multiplier", "v") if multiplier else None,
            induction=self._variable(induction, "induction", INTEGER, SIZE, INDEX)
            if induction
            else None,
        )
        line = self._stated("proved", claim, assume, because, origin)
        line.name, line.hints, line.using = name, hints, lemmas
        return Step(line, {}, self._term)

    def refute(self, claim: str, because: str = "", *, assume: Texts = ()) -> None:
        """A false variant. The script fails unless the kernel confirms a counterexample."""
        self._stated("refuted", claim, assume, because, None)

    def cite(self, source: str | Script, name: str) -> Step:
        """A lemma of the "library", or a script's named step. It is checked again here."""
        from symattn.prover.scripts.catalogue import bundled

        if source == LIBRARY:
            return self._library_lemma(name)
        other = bundled(source) if isinstance(source, str) else source
        named = {line.name: line for line in other.written()._lines if line.name}
        if name not in named:
            raise InputError(f"{other.id} has no step named {name!r}; {suggestion(name, named)}")
        line = named[name].cited_from(other.id)
        for x in line.claim.variables if line.claim else ():
            if self._meant.terms.get(x.name, x) is not x:
                raise InputError(
                    f"{name!r} has a variable {x.name}, which means another thing here"
                )
            self._used |= {x.name} if x.op == REAL else set()
        self._lines.append(line)
        return Step(line, {}, self._term)

    def _library_lemma(self, name: str) -> Step:
        lemmas = index()["lemmas"]
        if name not in lemmas:
            raise InputError(f"the library has no lemma {name!r}; {suggestion(name, lemmas)}")
        statement, formulas = described(claim := claim_of(name))
        because = f"{lemmas[name]['title']}, from the library"
        self._lines.append(
            Line("proved", statement, self._origin, because, claim, formulas, stored=name)
        )
        return Step(self._lines[-1], {}, self._term)

    def instance(
        self, statement: str, run: Callable[[], bool], *, origin: str | None = None
    ) -> None:
        """An exact run at the sizes that the statement gives. `run` must return True."""
        self._lines.append(Line("instance", statement, _origin(origin or self._origin), run=run))

    def cited(self, statement: str, source: str, *, origin: str | None = None) -> None:
        """Something that the result rests on and that nothing here checks."""
        self._lines.append(Line("cited", statement, _origin(origin or self._origin), source))

    def _term(self, written: str, role: str, kind: str) -> Term:
        """The meaning of a hint or a value."""
        with blaming(f"{role} {written!r}"):
            term = parse_term(str(written), self._meant)
            if term.kind != kind:
                found = _KINDS.get(term.kind, "statement")
                raise InputError(f"expected a {_KINDS[kind]}, found a {found}")
        return unfolded(term)

    def _variable(self, name: str, role: str, *ops: str) -> Term:
        with blaming(f"{role} {name!r}"):
            if (x := parse_term(str(name), self._meant)).op not in ops:
                raise InputError(f"expected a variable: {' or '.join(ops)}")
        return x

    def _substitution(self, change: Mapping[str, str]) -> tuple[Term, Term, Term, Term]:
        (name, written), *more = change.items()
        x, value = (self._term(part, "substitute", "r") for part in (name, written))
        new = [u for u in value.free if u.op == REAL and u is not x]
        inverses = [(u, r) for u in new for r in roots(normal(x - value).top, u)]
        if more or x.op != REAL or len(new) != 1 or not inverses:
            raise InputError(
                'substitute takes one variable and an invertible term in a new one: {"x": "1/u"}'
            )
        return x, new[0], value, inverses[0][1]

    def _calls_a_function(self, written: object) -> bool:
        called = re.findall(r"(\w+)\(", written) if isinstance(written, str) else []
        return any(standard_name(name) in self._meant.functions for name in called)

    def _stated(
        self, wanted: str, claim: str, assume: Texts, because: str, origin: str | None
    ) -> Line:
        place = f"step {len(self._lines) + 1}"
        meant = shown = make_claim(claim, assume, self._meant, place)
        with suppress(InputError):  # a name may stand where only a number can, as in W**k
            shown = make_claim(claim, assume, self._shown, place)
        self._used |= {x.name for x in meant.variables}
        statement, formulas = described(shown)
        texts = [claim, *as_list(assume)]
        if any(map(self._calls_a_function, texts)):  # written out, it could fill a page
            statement, formulas = as_typed(claim, texts[1:]), ()
        label = "variant" if wanted == "refuted" else _origin(origin or self._origin)
        self._lines.append(Line(wanted, statement, label, because, meant, formulas))
        return self._lines[-1]
