"""One verdict as one Coq file, which ends in a theorem of plain real analysis."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from symattn.coq.contexts import Context, Plain
from symattn.coq.files import Code, File, Part, Unsupported
from symattn.coq.known import NotEvident
from symattn.coq.layout import laid_out
from symattn.coq.modules import Module
from symattn.coq.names import comment, coq_names
from symattn.coq.points import AtPoint
from symattn.coq.reading import AND, OR, Text, call
from symattn.coq.rules import Steps
from symattn.coq.statements import Statement, Statements
from symattn.coq.words import Values, Words
from symattn.kernel.claims import Claim, formula
from symattn.kernel.errors import Unable
from symattn.kernel.points import Point
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import INDEX, INTEGER, SIZE, Formula, Term, num
from symattn.syntax.printing import claim_lines

_RECURSION = 20_000
_MEANINGS = {
    "proved": "The claim holds.",
    "refuted": "The claim does not hold.",
    "vacuous": "The claim's assumptions are contradictory, so it holds for no good reason.",
}


@dataclass(frozen=True)
class Evidence:
    """What a verdict holds. Coq checks it all again, so it need not have been checked."""

    kind: str
    claim: Claim
    theorems: Sequence[Theorem]
    point: Point


def theorem_file(name: str, verdict: Evidence) -> Module:
    """The file, or Unsupported with the reason."""
    if any(theorem.uses_z3 for theorem in verdict.theorems):
        raise Unsupported("a step rests on z3, which leaves no proof to check")
    file, limit = File(), sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION))
    try:
        return _Theorem(file, verdict).module(name)
    except NotEvident as error:
        raise file.obstacle or error from None
    except (Unable, RecursionError) as error:
        raise Unsupported(f"it is too large to export: {error}") from None
    finally:
        sys.setrecursionlimit(limit)


class _Theorem:
    def __init__(self, file: File, verdict: Evidence) -> None:
        self.file, self.by, self.verdict = file, file.by, verdict
        claim = verdict.claim
        self.point = AtPoint(file, verdict.point) if verdict.kind == "refuted" else None
        self.variables = sorted(claim.variables, key=lambda x: (len(x.shape), x.op != SIZE))
        self.integers = [x for x in self.variables if x.op in (SIZE, INTEGER, INDEX)]
        self.names = coq_names(self.variables)
        self.words = Words(lambda x: Text(self.names[x]), frozenset(self.names.values()))
        self.values = Values(file, Context(file).minus)
        self.assumed = [formula(statement) for statement in claim.assume]
        self.shown = [formula(statement) for statement in claim.show]

    def _read(self, wanted: Formula) -> Statement:
        def read() -> Statement:
            found = Statements(self.values).of_formula(Plain(self.file), wanted)
            plain = self.values.code(found.text(self.values.words), wanted)
            return Statement(
                found.shown, self.file.lemma(self.by("iff", wanted, plain), found.proof)
            )

        return self.file.once(("statement", wanted), read)

    def _statement(self, conclusion: list[Text]) -> list[str]:
        kinds: dict[str, list[str]] = {}
        for x in self.variables:
            kinds.setdefault(" -> ".join("R" * (len(x.shape) + 1)), []).append(self.names[x])
        binders = " ".join(f"({' '.join(names)} : {kind})" for kind, names in kinds.items())
        conditions = [
            *(_typing(self.words, x) for x in self.integers),
            *(self._read(f).text(self.words) for f in self.assumed),
        ]
        parts = [
            part.within(AND - 1 if n < len(conclusion) - 1 else OR if n == 0 else AND)
            for n, part in enumerate(conclusion)
        ]
        return [
            *([f"forall {binders},"] if binders else []),
            *(f"{condition.within(OR)} ->" for condition in conditions),
            *(f"{part} /\\" for part in parts[:-1]),
            parts[-1],
        ]

    def _plain(self, formula: Formula) -> Code:
        return self.values.code(self._read(formula).text(self.values.words), formula)

    def _closed(self, proof: Code) -> Code:
        """A function of plain numbers and conditions, from a proof about terms."""
        file, by, values = self.file, self.by, self.values
        conditions = []
        for n, assumed in reversed(list(enumerate(self.assumed))):
            read = by("proj2", self._read(assumed).proof, f"a{n}")
            proof = file.let([(file.hypothesis(assumed), read)], proof)
            conditions.append((f"a{n}", self._plain(assumed)))
        for n, x in reversed(list(enumerate(self.integers))):
            lemma: list[Part] = ["conj"]
            if x.op == INDEX:
                lemma = ["index_of", values.proof(x.sizes[0]), Context(file).defined(x.sizes[0])]
            typing = by(*lemma, file.hypothesis(by("defined", x)), f"p{n}")
            proof = file.let([(file.typing(x), typing)], proof)
            conditions.append((f"p{n}", values.code(_typing(values.words, x), x)))
        # Coq takes exponential time on a nest of `let`s if it has to infer any of the type inside.
        for name, said in conditions:
            proof = file.filled(f"(fun {name} : {{}} => {{}})", said, proof)
        plain = {x: f"x{n}" for n, x in enumerate(self.variables)}
        terms = [(x, name if x.shape else by("real", name)) for x, name in plain.items()]
        defined = [(file.hypothesis(by("defined", x)), "I") for x in plain if not x.shape]
        proof = file.let([*terms, *defined], proof)
        return file.filled(f"(fun {' '.join(plain.values())} => {{}})", proof) if plain else proof

    def _proof(self) -> Code:
        steps, by = Steps(self.file), self.by
        if self.verdict.kind == "vacuous":
            absurd = by("absurd", "False", steps.proof(self.verdict.theorems[0]))
            return self._closed(self.file.lemma("False", absurd))
        parts = [
            by("proj1", self._read(t.fact).proof, steps.proof(t)) for t in self.verdict.theorems
        ]
        said = [self._plain(t.fact) for t in self.verdict.theorems]
        statement = reduce(lambda rest, part: by("and", part, rest), reversed(said))
        proof = reduce(lambda rest, part: by("conj", part, rest), reversed(parts))
        return self._closed(self.file.lemma(statement, proof))

    def _refutation(self, point: AtPoint) -> Code:
        file, by = self.file, self.by
        values = [x if x.shape else by("val", x) for x in self.variables]
        for x in self.integers:
            if x.op == INDEX:
                values.append(by("range_of", self.values.proof(x.sizes[0]), file.typing(x)))
            else:
                values.append(by("proj2", file.typing(x)))
        met = [by("proj1", self._read(f).proof, point.proof(f)) for f in self.assumed]
        n = next(n for n, f in enumerate(self.shown) if point.outcome(f) is False)
        part = by("holds", *values, *met)
        for _ in range(n):
            part = by("proj2", part)
        part = by("proj1", part) if n < len(self.shown) - 1 else part
        failing = self.shown[n]
        absurd = by(point.refutation(failing), by("proj2", self._read(failing).proof, part))
        return file.filled("(fun holds => {})", absurd)

    def module(self, name: str) -> Module:
        kind = self.verdict.kind
        proof = self._refutation(self.point) if self.point else self._proof()
        if proof.needs:
            raise Unsupported("a step leaves a variable or a hypothesis unbound")
        conclusion = (
            [Text("False")]
            if kind == "vacuous"
            else [self._read(f).text(self.words) for f in self.shown]
        )
        lines = self._statement(conclusion)
        rows = [row for line in lines for row in laid_out(line, 5 if kind == "refuted" else 2)]
        statement = "\n".join(rows)
        if kind == "refuted":
            statement = f"  ~ ({statement.lstrip()})"
        renamed = [
            f"{x.name} is {self.names[x]} here." for x in self.variables if self.names[x] != x.name
        ]
        about = comment([name, "", *claim_lines(self.verdict.claim), "", _MEANINGS[kind], *renamed])
        return Module(
            "Read the theorem at the end; Textbook.v defines its words.",
            self.file.items_for(proof),
            f"{about}\nTheorem claim :\n{statement}.",
            proof.text,
        )


def _typing(words: Words, x: Term) -> Text:
    if x.op == INDEX:
        return call("range", *map(words.text, (num(0), x.sizes[0], x)))
    return call("size" if x.op == SIZE else "integer", words.text(x))
