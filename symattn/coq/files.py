"""The text of one Coq file: terms as definitions, and proofs as explicit applications of lemmas."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import groupby
from math import isqrt
from typing import TypeVar, cast

from flint import fmpq

from symattn.coq.modules import Item, cited, digest
from symattn.errors import SymattnError
from symattn.kernel.operators import (
    ANY,
    FUNCTIONS,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
)
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    REAL,
    SIZE,
    VARIABLES,
    Signs,
    Term,
    generic,
    num,
    opened,
    rebuilt,
    remembered,
)

Result = TypeVar("Result")
MAX_CHARACTERS = 20_000_000
_LONGEST_CHAIN, _LONGEST_TERM, _LONGEST_PROOF = 8, 8, 36  # in operands, and in words
_LONGEST_DECIMAL = 40  # bits
_LOCAL = re.compile(r"\b([vh]\d+)\b")
_NOTHING = frozenset[str]()
_SIGNS = {
    Signs(): "NONE",
    NEGATIVE: "LT",
    NONPOSITIVE: "LE",
    ZERO: "EQ",
    NONZERO: "NE",
    NONNEGATIVE: "GE",
    POSITIVE: "GT",
    ANY: "ANY",
}
_HEADS = {
    **{op: op.title() for op in ("log", "asin", "power", "greatest", "diff", "all", "any", "pi")},
    "sum": "Fold",
    "prod": "Fold",
    "if": "Cond",
}
FOLDS = {"sum": "Rplus 0", "prod": "Rmult 1"}


class Unsupported(SymattnError):
    """A step that the exporter cannot justify. The text is the reason that users see."""


@dataclass(frozen=True)
class Code:
    """A Coq expression, with the variables and hypotheses that are free in it."""

    text: str
    needs: frozenset[str] = frozenset()

    @property
    def words(self) -> int:
        return self.text.count(" ") + 1


Part = Code | Term | Signs | fmpq | str


@dataclass(frozen=True)
class Node:
    """A term as Coq has it: each operator has a fixed number of arguments."""

    head: str
    before: tuple[Part, ...] = ()
    args: tuple[Term, ...] = ()  # those that must be defined where the term is
    after: tuple[Part, ...] = ()


def halves(term: Term) -> tuple[Term, Term]:
    """A sum, a product or a `given` as one of two. Long ones split evenly, to stay shallow."""
    args = term.args
    cut = len(args) - 1 if len(args) <= _LONGEST_CHAIN or term.op == "given" else len(args) // 2
    left, right = (rebuilt(term, p) if len(p) > 1 else p[0] for p in (args[:cut], args[cut:]))
    return left, right


def natural(n: fmpq | int) -> str:
    return f"{n}%N"


def _rational(value: fmpq) -> str:
    """Coq takes seconds to read a thousand decimal digits, and no time for hexadecimal ones."""
    written = str if value.height_bits() <= _LONGEST_DECIMAL else hex
    return f"({written(int(value.p))}#{written(int(value.q))})"


def rationals(values: Iterable[fmpq]) -> str:
    return f"[{'; '.join(map(_rational, values))}]"


def is_root(term: Term) -> bool:
    return term.op == "pow" and term.number.q != 1


@remembered
def node(term: Term) -> Node:
    op, args = term.op, term.args
    match op:
        case "num":
            return Node("Num", (term.number,))
        case "add" | "mul" | "given":
            return Node(op.title(), args=halves(term))
        case "pow" if is_root(term):
            return Node("Power", args=(args[0], num(term.number)))
        case "pow" if term.number == -1:
            return Node("Inv", args=args)
        case "pow":
            base = args[0] if term.number >= 0 else args[0] ** -1
            return Node("Pow", args=(base,), after=(natural(abs(term.number)),))
        case "entry":
            return Node("Entry" if len(args) == 2 else "Entry2", args[:1], args[1:])
        case "if":
            return Node("Cond", (term.signs,), args[:1], args[1:])
        case "fact":
            return Node("fact", args=args, after=(term.signs,))
        case "and" | "or":
            return Node(op, args=(args[0], args[1] if len(args) == 2 else rebuilt(term, args[1:])))
        case "sum" | "prod":
            return Node("Fold", (FOLDS[op],), args[:2])
        case "greatest" | "all" | "any" | "diff":
            return Node(_HEADS[op], args=args[: 1 if op == "diff" else 2])
        case "root":
            return Node("Root", args[:2])
        case "top":
            return Node("Top", args=args[0].args[:1])
        case "eigenvalue":
            n = isqrt(len(args))
            rows = (rationals(x.number for x in args[j * n : j * n + n]) for j in range(n))
            return Node("Eigenvalue", (str(n), f"[{'; '.join(rows)}]"))
        case _ if op in _HEADS:
            return Node(_HEADS[op], args=args)
        case _ if op in FUNCTIONS:
            return Node("App", ("Rabs" if op == "abs" else op,), args)
    raise Unsupported(f"{op} has no counterpart in Coq")


class File:
    """Collects definitions and lemmas. Each is closed over what is free in it, and written once."""

    def __init__(self) -> None:
        self.obstacle: Unsupported | None = None  # why the last constant's sign stayed open
        self._items: dict[str, Item] = {}
        self._names: dict[Hashable, str] = {}
        self._types: dict[str, Code] = {}
        self._variables: dict[str, Term] = {}
        self._codes: dict[Term, Code] = {}
        self._typings: dict[Term, Code] = {}
        self._done: dict[Hashable, object] = {}
        self._characters = 0

    def once(self, key: Hashable, make: Callable[[], Result]) -> Result:
        if key not in self._done:
            self._done[key] = make()
        return cast(Result, self._done[key])

    # Expressions.

    def by(self, *parts: Part) -> Code:
        """The first part, applied to the others."""
        return self.filled(f"({'{} ' * (len(parts) - 1)}{{}})", *parts)

    def filled(self, pattern: str, *parts: Part) -> Code:
        codes = [self.code(part) for part in parts]
        needs = _NOTHING.union(*[code.needs for code in codes])
        return Code(pattern.format(*[code.text for code in codes]), needs)

    def listed(self, parts: Iterable[Part]) -> Code:
        items = list(parts)
        return self.filled("[" + "; ".join(["{}"] * len(items)) + "]", *items)

    def conjoined(self, proofs: Iterable[Part]) -> Code:
        """A proof of P /\\ Q /\\ ... /\\ True."""
        whole = Code("I")
        for proof in reversed(list(proofs)):
            whole = self.by("conj", proof, whole)
        return whole

    def code(self, part: Part) -> Code:
        if isinstance(part, Code):
            return part
        if isinstance(part, Term):
            if part not in self._codes:
                self._codes[part] = self._term(part)
            return self._codes[part]
        if isinstance(part, frozenset):
            return Code(_SIGNS[part])
        return Code(part if isinstance(part, str) else _rational(part))

    def _term(self, term: Term) -> Code:
        if term.op in VARIABLES:
            name = self._name("v", term)
            self._types[name], self._variables[name] = Code(_type_of(term)), term
            return Code(name, frozenset([name]))
        if term.op == "vector":
            return self.body(term)
        shape = node(term)
        whole = self.by(shape.head, *shape.before, *shape.args, *shape.after, *self.bodies(term))
        return whole if whole.words <= _LONGEST_TERM else self.definition(whole)

    def bodies(self, term: Term) -> list[Code]:
        if term.op == "top":
            return [self.body(term.args[0])]
        if term.op == "greatest":
            return [self.body(term, 2), self.body(term)]
        return [self.body(term)] if term.op in (*FOLDS, "all", "any", "diff", "root") else []

    def body(self, binder: Term, position: int = -1) -> Code:
        j = generic(binder)
        return self.fun([j], opened(binder, j, position))

    def hypothesis(self, statement: Part) -> Code:
        """A name for the statement, to be bound by `fun` or `let`."""
        code = self.code(statement)
        name = self._name("h", code.text)
        self._types[name] = code
        return Code(name, code.needs | {name})

    def typing(self, x: Term) -> Code:
        """That a variable is defined, or is the kind of integer that it is declared to be."""
        return self._typings.get(x) or self.hypothesis(self.typing_statement(x))

    def typing_statement(self, x: Term) -> Code:
        if x.op == INDEX:
            return self.by("within", num(0), x.sizes[0], x)
        return self.by({REAL: "defined", INTEGER: "is_integer", SIZE: "is_size"}[x.op], x)

    def pin(self, x: Term, value: Code) -> None:
        """From now on the variable stands for this constant."""
        self._codes[x] = self.definition(value)

    def pin_typing(self, x: Term, proof: Code) -> None:
        self._typings[x] = self.lemma(self.typing_statement(x), proof)

    def variables(self, code: Code) -> set[Term]:
        return {self._variables[name] for name in code.needs if name in self._variables}

    def fun(self, bound: Iterable[Code | Term], body: Part) -> Code:
        codes, inner = [self.code(x) for x in bound], self.code(body)
        names = [code.text for code in codes]
        if not names:
            return inner
        needs = inner.needs.union(*(code.needs for code in codes)) - set(names)
        if any(not self._types[name].needs.isdisjoint(names) for name in needs):
            raise Unsupported("a bound variable has the name of one that is in use")
        return Code(f"(fun{self._binders(names)} => {inner.text})", needs)

    def let(self, values: Iterable[tuple[Code | Term, Part]], body: Part) -> Code:
        """The body with these values for its variables and hypotheses, all at once."""
        pairs = list(values)
        if not pairs:
            return self.code(body)
        return self.by(self.fun([x for x, _ in pairs], body), *(value for _, value in pairs))

    # Items of the file.

    def definition(self, value: Code) -> Code:
        return self._item("t", value.needs, f":= {value.text}.")

    def lemma(self, statement: Part, proof: Code) -> Code:
        said = self.code(statement)
        return self._item("step", said.needs | proof.needs, f": {said.text} :=\n  {proof.text}.")

    def shortened(self, proof: Code, *statement: Part) -> Code:
        """A long proof becomes a lemma, so that it is checked once however often it is used."""
        is_long = proof.words > _LONGEST_PROOF
        return self.lemma(self.by(*statement), proof) if is_long else proof

    def by_tactic(self, statement: str, tactic: str, *libraries: str) -> Code:
        return self._item("step", _NOTHING, f": {statement}.\nProof. {tactic}. Qed.", *libraries)

    def _item(self, prefix: str, needs: frozenset[str], rest: str, *libraries: str) -> Code:
        """Its own names are numbered as they occur, so that its text is the same in any file."""
        occurring = dict.fromkeys(_LOCAL.findall(rest))
        hypotheses = [name for name in occurring if name in needs and name[0] == "h"]
        for name in hypotheses:
            occurring.update(dict.fromkeys(_LOCAL.findall(self._types[name].text)))
        occurring.update(dict.fromkeys(sorted(needs, key=lambda name: int(name[1:]))))
        names = sorted((name for name in occurring if name in needs), key=self._group)
        renamed = {name: f"{name[0]}{n}" for n, name in enumerate(occurring)}
        pieces = _LOCAL.split(f"{self._binders(names)} {rest}")
        pieces[1::2] = [renamed[name] for name in pieces[1::2]]
        text = "".join(pieces)
        name = f"{prefix}_{digest(text)}"
        if name not in self._items:
            self._items[name] = Item(name, f"Definition {name}{text}", libraries)
            self._characters += len(text)
            if self._characters > MAX_CHARACTERS:
                raise Unsupported("its proof is too long for Coq to check in reasonable time")
        return Code(f"({name} {' '.join(names)})" if names else name, needs)

    def _group(self, name: str) -> tuple[bool, str]:
        """Variables by their type, and then hypotheses."""
        return (False, self._types[name].text) if name in self._variables else (True, "")

    def _name(self, prefix: str, key: Hashable) -> str:
        return self._names.setdefault((prefix, key), f"{prefix}{len(self._names)}")

    def _binders(self, names: list[str]) -> str:
        groups = groupby(names, key=lambda name: self._types[name].text)
        return "".join(f" ({' '.join(group)} : {kind})" for kind, group in groups)

    def items_for(self, code: Code) -> tuple[Item, ...]:
        """The items that this rests on, in order. Attempts that led nowhere are left out."""
        used, kept = set(cited(code.text)), []
        for item in reversed(self._items.values()):
            if item.name in used:
                kept.append(item)
                used.update(cited(item.text))
        return tuple(kept[::-1])


def _type_of(x: Term) -> str:
    return " -> ".join("R" * (len(x.sizes) + 1)) if x.op == ARRAY else "term"
