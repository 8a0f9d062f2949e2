"""What a proof script writes with: `script`, and the `Proof` that its function is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from symattn.syntax.latex import latex, name_latex
from symattn.syntax.parser import Names, declare, parse_term
from symattn.syntax.printing import PLURALS, text
from symattn.syntax.statements import as_list, make_claim
from symattn.syntax.tokens import is_name, standard_name
from symattn.errors import InputError, suggestion
from symattn.files.documents import blaming
from symattn.kernel.definitions import meaning
from symattn.kernel.normal import normal
from symattn.kernel.terms import REAL, SEQUENCE, Term, variable
from symattn.prover.scripts.steps import Line, Step, described
from symattn.prover.engine.proving import Hints
from symattn.prover.engine.roots import roots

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


def _origin(origin: str) -> str:
    if origin not in ORIGINS:
        raise InputError(f"unknown origin {origin!r}; {suggestion(origin, ORIGINS)}")
    return origin


class Proof:
    """Each method states one line. A step holds under its own assumptions, and no others."""

    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._meant: dict[str, Term] = {}
        self._shown: dict[str, Term] = {}  # the same names, with abbreviations left as they are
        self._used: set[str] = set()
        self._definitions: list[tuple[str, str, str]] = []  # a word, text and LaTeX
        self._lines: list[Line] = []

    def declare(self, *, vectors: Names = (), matrices: Names = (), sequences: Names = ()) -> None:
        """Say which names are not real numbers."""
        declared = declare(vectors, matrices, sequences)
        for name, term in declared.items():
            self._introduce(name, term)
        for sort, plural in PLURALS.items():
            if terms := [term for term in declared.values() if term.sort == sort]:
                names = " ".join(term.data for term in terms)
                self._definitions.append((plural, names, ", ".join(map(latex, terms))))

    def let(self, name: str, value: str) -> None:
        """Abbreviate an expression. Later steps are checked with the abbreviation written out."""
        name = standard_name(name)
        with blaming(f"let {name}"):
            meant, shown = parse_term(value, self._meant), parse_term(value, self._shown)
            if meant.op == SEQUENCE:  # a sum over one name would capture the rows of the other
                raise InputError("a sequence cannot have a second name")
        self._used |= {x.data for x in meant.free if x.data}
        self._introduce(name, meant)
        self._definitions.append(
            ("let", f"{name} = {text(shown)}", f"{name_latex(name)} = {latex(shown)}")
        )

    def _introduce(self, name: str, term: Term) -> None:
        if not is_name(name) or name in self._meant or name in self._used:
            raise InputError(f"{name!r} is not a new name; each name keeps one meaning in a script")
        self._meant[name], self._shown[name] = term, variable(name, term.sort)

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
        name: str | None = None,
        origin: str | None = None,
    ) -> Step:
        """A step to prove. The kernel checks that the assumptions of each step in `using` are met.

        Hints: `split` on the signs of expressions; an `anchor` such as {"x": "1/2"} for the mean
        value theorem; `substitute` one variable, as in {"x": "1/u"}. A `name` lets others cite it.
        """
        lemmas = as_list(using)
        if not all(isinstance(step, Step) and step.line.wanted == "proved" for step in lemmas):
            raise InputError("`using` takes the steps that `have` and `cite` return")
        hints = Hints(
            splits=[meaning(self._term(term, "split", REAL)) for term in as_list(split)],
            anchors={
                self._term(x, "anchor", REAL): meaning(self._term(at, "anchor", REAL))
                for x, at in (anchor or {}).items()
            },
            substitution=self._substitution(substitute) if substitute else None,
        )
        line = self._stated("proved", claim, assume, because, origin)
        line.name, line.hints, line.using = name, hints, lemmas
        return Step(line, {}, self._term)

    def refute(self, claim: str, because: str = "", *, assume: Texts = ()) -> None:
        """A false variant. The script fails unless the kernel confirms a counterexample."""
        self._stated("refuted", claim, assume, because, None)

    def cite(self, source: str | Script, name: str) -> Step:
        """The named step of a bundled script, or of one of your own. It is checked again here."""
        from symattn.prover.scripts.catalogue import bundled

        other = bundled(source) if isinstance(source, str) else source
        named = {line.name: line for line in other.written()._lines if line.name}
        if name not in named:
            raise InputError(f"{other.id} has no step named {name!r}; {suggestion(name, named)}")
        line = named[name].cited_from(other.id)
        for x in line.claim.variables if line.claim else ():
            if self._meant.get(x.data, x) is not x:
                raise InputError(
                    f"{name!r} has a variable {x.data}, which means another thing here"
                )
            self._used |= {x.data} if x.sort == REAL else set()
        self._lines.append(line)
        return Step(line, {}, self._term)

    def instance(
        self, statement: str, run: Callable[[], bool], *, origin: str | None = None
    ) -> None:
        """An exact run at the sizes that the statement gives. `run` must return True."""
        self._lines.append(Line("instance", statement, _origin(origin or self._origin), run=run))

    def cited(self, statement: str, source: str, *, origin: str | None = None) -> None:
        """Something that the result rests on and that nothing here checks."""
        self._lines.append(Line("cited", statement, _origin(origin or self._origin), source))

    def _term(self, written: str, role: str, sort: str | None = None) -> Term:
        with blaming(f"{role} {written!r}"):
            term = parse_term(str(written), self._meant)
            if sort and term.sort != sort:
                raise InputError(f"expected a {sort}, found a {term.sort}")
        return term

    def _substitution(self, change: Mapping[str, str]) -> tuple[Term, Term, Term, Term]:
        (name, written), *more = change.items()
        x, value = (meaning(self._term(part, "substitute", REAL)) for part in (name, written))
        new = [u for u in value.free if u.op == REAL and u is not x]
        inverses = [(u, r) for u in new for r in roots(normal(x - value).top, u)]
        if more or x.op != REAL or len(new) != 1 or not inverses:
            raise InputError(
                'substitute takes one variable and an invertible term in a new one: {"x": "1/u"}'
            )
        return x, new[0], value, inverses[0][1]

    def _stated(
        self, wanted: str, claim: str, assume: Texts, because: str, origin: str | None
    ) -> Line:
        place = f"step {len(self._lines) + 1}"
        meant, shown = (make_claim(claim, assume, s, place) for s in (self._meant, self._shown))
        self._used |= {x.data for x in meant.variables}
        statement, formulas = described(shown)
        label = "variant" if wanted == "refuted" else _origin(origin or self._origin)
        self._lines.append(Line(wanted, statement, label, because, meant, formulas))
        return self._lines[-1]
