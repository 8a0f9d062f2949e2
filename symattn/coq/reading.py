"""Terms and formulas in the textbook's words, each with a proof that it means the same.

The kernel unfolds notation. Here a named function is recognised again by its unfolding.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from flint import fmpq

from symattn.coq.files import FOLDS, Code, File, Part, Unsupported, is_root, node
from symattn.kernel.notation import larger, smaller
from symattn.kernel.operators import ANY, COMPARISONS, HALF, ZERO, conditional, exp, log
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    OPERATORS,
    VARIABLES,
    Signs,
    Term,
    ends,
    generic,
    is_whole_range,
    num,
    opened,
    remembered,
)

# How tightly a text binds, in the order of Coq's notations.
ATOM, CALL, POWER, NEGATION, PRODUCT, SUM, RELATION, AND, OR, BINDER = range(10)
MAX_TEXT, MAX_EXPONENT = 200_000, 5000
_RELATIONS = {signs: {"==": "=", "!=": "<>"}.get(op, op) for op, signs in COMPARISONS.items()}
_FUNCTIONS = {"abs": "Rabs", "log": "ln"}
_ARGUMENTS = {  # where each named function's unfolding holds its argument
    "sigmoid": (1, 0, 0, 0, 1),
    "logit": (0, 0),
    "softplus": (0, 0, 0),
    "sinh": (0, 0, 0),
    "cosh": (0, 0, 0),
    "tanh": (0, 0, 0),
    "relu": (0, 0),
    "gelu": (0, 0),
    "tan": (0, 0),
    "acos": (1, 1, 0),
    "ceil": (1, 0, 1),
}


@dataclass(frozen=True)
class Text:
    text: str
    level: int = ATOM

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def call(name: str, *args: Text) -> Text:
    return Text(" ".join([name, *(arg.within(ATOM) for arg in args)]), CALL if args else ATOM)


def infix(left: Text, sign: str, right: Text, level: int) -> Text:
    to_the_right = level >= AND
    sides = left.within(level - to_the_right), right.within(level - (not to_the_right))
    if len(sides[0]) + len(sides[1]) > MAX_TEXT:
        raise Unsupported("its statement is too long when it is written out")
    return Text(f"{sides[0]} {sign} {sides[1]}", level)


@dataclass(frozen=True)
class Reading:
    """`lemma` gives the term's value from the operands'. Its other arguments come after theirs."""

    lemma: str
    operands: tuple[Term, ...] = ()
    shown: Callable[..., Text] = Text
    others: tuple[Part, ...] = ()
    subtracts: bool = False


def _at(term: Term, *path: int) -> Term | None:
    for n in path:
        if n >= len(term.args):
            return None
        term = term.args[n]
    return None if term.loose or term.shape else term


def subtracted(term: Term) -> tuple[Term, Term] | None:
    """(a, b), if the term is the kernel's a - b."""
    if term.op != "add":
        return None
    a, last = node(term).args
    if last.op == "num":
        return a, -last
    b = _at(last, 1)
    return (a, b) if b and -b is last else None


def _named(term: Term) -> Iterator[Reading]:
    for name, path in _ARGUMENTS.items():
        unfold = OPERATORS[name].unfold
        if unfold and (x := _at(term, *path)) and x.op != "num" and unfold(x) is term:
            yield Reading(f"{name}_is", (x,), lambda x, name=name: call(name, x))
    x, y = _at(term, 0, 0, 0), _at(term, 0, 0, 1)
    for name, unfolding in (("Rmax", larger), ("Rmin", smaller)) if x and y else ():
        if x and y and term.op == "mul" and unfolding(x, y) is term:
            yield Reading(f"{name}_is", (x, y), lambda x, y, name=name: call(name, x, y), (), True)


def _number(value: fmpq) -> Reading:
    shown = Text(str(value), PRODUCT if value.q != 1 else NEGATION if value < 0 else ATOM)
    if value.q == 1:
        return Reading("integer_is", (), lambda: shown, (f"({value})",))
    return Reading("fraction_is", (), lambda: shown, (f"({value.p})", str(value.q)))


def _negated(x: Text) -> Text:
    return Text(f"- {x.within(POWER)}", NEGATION)


@remembered
def named_reading(term: Term) -> Reading:
    return next(_named(term), None) or basic_reading(term)


@remembered
def basic_reading(term: Term) -> Reading:
    shape = node(term)
    args = shape.args
    match shape.head:
        case "Num":
            return _number(term.number)
        case "Pi":
            return Reading("Pi_is", (), lambda: Text("PI"))
        case "Add" if (pair := subtracted(term)) and not (
            args[1].op == "num" and args[1].number >= 0
        ):
            return Reading("Sub_is", pair, lambda x, y: infix(x, "-", y, SUM), (), True)
        case "Add":
            return Reading("Add_is", args, lambda x, y: infix(x, "+", y, SUM))
        case "Mul" if args[0] is num(-1):
            return Reading("Neg_is", args[1:], _negated)
        case "Mul" if args[1].op == "pow" and args[1].number == -1:
            return Reading(
                "Div_is", (args[0], *args[1].args), lambda x, y: infix(x, "/", y, PRODUCT)
            )
        case "Mul":
            return Reading("Mul_is", args, lambda x, y: infix(x, "*", y, PRODUCT))
        case "Inv":
            return Reading("Inv_is", args, lambda x: Text(f"/ {x.within(CALL)}", NEGATION))
        case "Pow" if (k := abs(term.number)) <= MAX_EXPONENT:
            return Reading(
                "Pow_is", args, lambda x: Text(f"{x.within(CALL)} ^ {k}", POWER), shape.after
            )
        case "Power" if is_root(term) and term.number == HALF:
            return Reading("sqrt_is", args[:1], lambda x: call("sqrt", x))
        case "Power":
            return Reading("Power_is", args, lambda x, y: call("power", x, y))
        case "Given":
            return Reading("Given_is", args[:1], lambda x: x, args[1:])
        case "App" | "Log" | "Asin":
            name = _FUNCTIONS.get(term.op, term.op)
            return Reading(f"{shape.head}_is", args, lambda x: call(name, x), shape.before)
    raise Unsupported(f"an exponent is above {MAX_EXPONENT}")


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
        if (
            shown.level == CALL
            and last == name
            and name not in start.replace("(", " ").replace(")", " ").split()
        ):
            return Text(start, CALL if " " in start else ATOM)
        return Text(f"fun {name} => {shown.text}", BINDER)

    def body(self, binder: Term, position: int = -1) -> Text:
        return self.function(j := generic(binder), opened(binder, j, position))

    def relation(self, term: Term, signs: Signs) -> Text:
        if signs not in _RELATIONS:
            return Text(str(bool(signs)))
        left, right = map(self.text, subtracted(term) or (term, num(0)))
        return infix(left, _RELATIONS[signs], right, RELATION)

    def text(self, term: Term) -> Text:
        if term.op in VARIABLES:
            return self.bound.get(term) or self.name_of(term)
        if found := self._over_vectors(term):
            return found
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
            case "diff":
                return call("derivative", self.body(term), self.text(args[0]))
            case "top":
                return call("top_eigenvalue", self.text(args[0].args[0]), self.body(args[0]))
        reading = named_reading(term)
        return reading.shown(*map(self.text, reading.operands))

    def _over_vectors(self, term: Term) -> Text | None:
        """Words whose definitions are these very terms, so that Coq needs no lemma."""
        paths = {
            "log": (0,),
            "pow": (0,),
            "sum": (),
            "mul": (1, 0) if term.args[:1] != (num(-1),) else (1,),
        }
        binder = _at(term, *paths[term.op]) if term.op in paths else None
        if (
            binder is None
            or binder.op not in ("sum", "greatest")
            or not is_whole_range(*ends(binder))
        ):
            return None
        j = generic(binder, term)
        body = opened(binder, j)
        x = _at(body, 0) or body

        def of(name: str, *entries: Term) -> Text:
            return call(name, self.text(binder.args[1]), *(self.function(j, x) for x in entries))

        if binder.op == "greatest":
            y = _at(body, 1)
            if y and term is -binder and body is -y and binder.args[2] is num(1):
                return call("minimum", *map(self.text, ends(binder)), self.function(j, y))
        elif term is log(binder) and body is exp(x):
            return of("logsumexp", x)
        elif term is binder**HALF and body is x**2:
            return of("norm", x)
        elif (
            term is -binder
            and body is conditional(x, ZERO, num(0), x * log(x))
            and not subtracted(x)
        ):
            return of("entropy", x)
        elif term is binder and body.op == "mul" and len(body.args) == 2:
            if (
                all(j in y.free and y.op != "pow" for y in body.args)
                and named_reading(body).lemma == "Mul_is"
            ):
                return of("dot", *body.args)
        elif body is exp(x) and (above := _at(term, 0, 0)) and term is exp(above) / binder:
            for i in _subscripts(above):
                if opened(binder, i) is exp(above):
                    return call(of("softmax", x).text, self.text(i))
        return None


def _subscripts(term: Term) -> list[Term]:
    return sorted((x for x in term.free if x.op == INDEX), key=lambda x: x.order)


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


def applied(
    file: File, reading: Reading, proof: Callable[[Term], Code], minus: Callable[[Term, Term], Code]
) -> Code:
    last = [minus(*reading.operands)] if reading.subtracts else []
    return file.by(reading.lemma, *map(proof, reading.operands), *reading.others, *last)
