"""Whole terms in the textbook's words, with proofs that these are their values."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from symattn.coq.files import FOLDS, Code, File, node
from symattn.coq.phrases import phrase_of
from symattn.coq.reading import (
    ATOM,
    BINDER,
    CALL,
    RELATION,
    SUM,
    Text,
    applied,
    call,
    infix,
    named_reading,
    sides,
    subtracted,
)
from symattn.kernel.operators import ANY, COMPARISONS
from symattn.kernel.terms import ARRAY, VARIABLES, Signs, Term, ends, generic, num, opened

_RELATIONS = {signs: {"==": "=", "!=": "<>"}.get(op, op) for op, signs in COMPARISONS.items()}


@dataclass(frozen=True)
class Words:
    """Shows terms, given a text for each free variable. Bound variables get names of their own."""

    name_of: Callable[[Term], Text]
    taken: frozenset[str] = frozenset()
    bound: Mapping[Term, Text] = field(default_factory=dict)

    def binding(self, x: Term) -> tuple[str, Words]:
        letters = "tsu" if x.op == "real" else "jkl"
        names = (letter + "'" * n for n in range(len(self.taken) + 1) for letter in letters)
        name = next(name for name in names if name not in self.taken)
        return name, Words(self.name_of, self.taken | {name}, {**self.bound, x: Text(name)})

    def function(self, x: Term, body: Term) -> Text:
        name, inner = self.binding(x)
        shown = (
            inner.function(k := generic(body, x), opened(body, k))
            if body.shape
            else inner.text(body)
        )
        start, _, last = shown.text.rpartition(" ")
        if shown.level == CALL and last == name and name not in re.findall(r"[\w']+", start):
            return Text(start, CALL if " " in start else ATOM)
        if body.shape and shown.level == BINDER:
            return Text(f"fun {name} {shown.text.removeprefix('fun ')}", BINDER)
        return Text(f"fun {name} => {shown.text}", BINDER)

    def body(self, binder: Term, position: int = -1) -> Text:
        return self.function(j := generic(binder), opened(binder, j, position))

    def relation(self, term: Term, signs: Signs) -> Text:
        if signs not in _RELATIONS:
            return Text(str(bool(signs)))
        left, right = map(self.text, sides(term))
        return infix(left, _RELATIONS[signs], right, RELATION)

    def text(self, term: Term) -> Text:
        if term.op in VARIABLES:
            return self.bound.get(term) or self.name_of(term)
        if term.shape:
            return self.body(term)
        if phrase := phrase_of(term):
            tokens = "; ".join(self.text(x).within(CALL) for x in phrase.tokens)
            listed = [Text(f"[{tokens}]")] if tokens else []
            return call(phrase.word, *map(self.text, phrase.arguments), *listed)
        args = term.args
        match term.op:
            case "entry":
                return call(self.text(args[0]).within(ATOM), *map(self.text, args[1:]))
            case "if":
                return call("when", self.relation(args[0], term.signs), *map(self.text, args[1:]))
            case "sum" | "prod" | "greatest":
                name = {"sum": "sum", "prod": "product", "greatest": "maximum"}[term.op]
                tests = [self.body(term, 2)] if len(args) == 4 and args[2] is not num(1) else []
                name = "maximum_where" if tests else name
                return call(name, *map(self.text, ends(term)), *tests, self.body(term))
            case "add" if phrase_of(node(term).args[1]):  # a minimum is no subtraction
                left, right = map(self.text, node(term).args)
                return infix(left, "+", right, SUM)
            case "diff":
                return call("derivative", self.body(term), self.text(args[0]))
            case "top":
                return call("top_eigenvalue", self.text(args[0].args[0]), self.body(args[0]))
        reading = named_reading(term)
        return reading.shown(*map(self.text, reading.operands))


class Values:
    """Proves that the value of a term is its text."""

    def __init__(self, file: File, minus: Callable[[Term, Term], Code]) -> None:
        self.file, self.minus, self._proofs = file, minus, dict[Term, Code]()
        self.words = Words(self._name)

    def _name(self, x: Term) -> Text:
        name = self.file.code(x).text
        return Text(name) if x.op == ARRAY else Text(f"val {name}", CALL)

    def code(self, text: Text, *terms: Term) -> Code:
        needs = [self.file.code(x).needs for term in terms for x in term.free]
        return Code(f"({text.text})", frozenset[str]().union(*needs))

    def body(self, binder: Term, position: int = -1) -> tuple[Code, Code, Code]:
        """A binder's body as a function of terms, the same of real numbers, and why they agree."""
        file, j = self.file, generic(binder)
        inner = opened(binder, j, position)
        if inner.shape:
            k = generic(inner, j)
            proof = file.fun([j, k], self.proof(opened(inner, k)))
        else:
            proof = file.fun([j], self.proof(inner))
        return (
            file.body(binder, position),
            self.code(self.words.body(binder, position), binder),
            proof,
        )

    def relation(self, term: Term, signs: Signs) -> Code:
        if signs != ANY and (pair := subtracted(term)):
            return self.file.by(
                "comparison_reads", *map(self.proof, pair), signs, self.minus(*pair)
            )
        return self.file.by("sign_reads", self.proof(term), signs)

    def proof(self, term: Term) -> Code:
        if term not in self._proofs:
            proof = self._proof(term)
            if proof.words > 60:
                said = self.file.filled("val {} = {}", term, self.code(self.words.text(term), term))
                proof = self.file.lemma(said, proof)
            self._proofs[term] = proof
        return self._proofs[term]

    def _proof(self, term: Term) -> Code:
        by, args = self.file.by, term.args
        if term.op in VARIABLES:
            return by("itself_is", term)
        shape = node(term)
        lemma = f"{term.op.title()}_is"
        match term.op:
            case "entry":
                return by(f"{shape.head}_is", *map(self.proof, shape.args), args[0])
            case "if":
                test = self.relation(args[0], term.signs)
                return by("Cond_is", *map(self.proof, args[1:]), term.signs, args[0], test)
            case op if op in (*FOLDS, "diff", "top"):
                binder = args[0] if op == "top" else term
                return by(lemma, *map(self.proof, shape.args), *self.body(binder))
            case "greatest":
                (*tests, tested), (*bodies, valued) = self.body(term, 2), self.body(term)
                return by(lemma, *map(self.proof, shape.args), *tests, *bodies, tested, valued)
        return applied(self.file, named_reading(term), self.proof, self.minus)
