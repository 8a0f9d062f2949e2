"""Terms and claims as LaTeX, in the subset that TeX, MathJax and MathML converters all read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import cast

from flint import fmpq

from symattn.kernel.claims import Claim, Statement, compare
from symattn.kernel.operators import ANY, HALF, is_integer
from symattn.kernel.points import Point, Value
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    REAL,
    VARIABLES,
    Signs,
    Term,
    ends,
    make,
    num,
    opened,
    product,
    total,
    variable,
)
from symattn.syntax.naming import Names
from symattn.syntax.printing import (
    AND,
    ATOM,
    CALLED,
    CHOICE,
    COMPARISON,
    NOT,
    OR,
    POWER,
    PRODUCT,
    SIGN_OF,
    SIGNED,
    SUM,
    chains,
    declarations,
    divisor,
    number_text,
    without_minus,
)
from symattn.syntax.shapes import is_hidden
from symattn.syntax.typeset_names import letter_latex as letter_latex
from symattn.syntax.typeset_names import name_latex as name_latex
from symattn.syntax.typeset_names import names_latex

_SIGNS = {"<": "<", "<=": r"\le", "==": "=", "!=": r"\ne", ">=": r"\ge", ">": ">"}
_FENCES = {"floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil"), "list": ("[", "]")}
_NORMS = {"norm1": "1", "norminf": r"\infty", "opnorm": r"\mathrm{op}"}
_NAMED = {
    name: rf"\{name}"
    for name in ["exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "max", "min"]
}
_NAMED |= {"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan"}
_NAMED |= {"log2": r"\log_{2}", "log10": r"\log_{10}", "trace": r"\operatorname{tr}"}
_ALSO_OF_MATRICES = {*_NAMED, "abs", "sign"} - {"max", "min"}  # through their power series
_LARGEST, _LONGEST_NUMBER, _MOST_ENTRIES = 400, 60, 12


def latex(term: Term, at_least: int = CHOICE, beside: Iterable[Term] = ()) -> str:
    """A term, a statement or a formula."""
    return _Typesetter([term, *beside]).latex(term, at_least)


def claim_latex(claim: Claim) -> tuple[tuple[str, str], ...]:
    """The claim as lines, each a word and a formula."""
    typesetter = _Typesetter(claim.assume + claim.show)
    return (
        *typesetter.declarations(claim.variables),
        *(("assume", formula) for formula in typesetter.lines(claim.assume)),
        *(("show", formula) for formula in typesetter.lines(claim.show)),
    )


def declarations_latex(variables: Sequence[Term], beside: Iterable[Term]) -> list[tuple[str, str]]:
    return _Typesetter([*variables, *beside]).declarations(variables)


def point_latex(point: Point) -> str:
    typesetter = _Typesetter(point)

    def some(values: tuple[Value, ...], dots: str) -> list[str]:
        if len(values) <= _MOST_ENTRIES:
            return [row(value) for value in values]
        return [*map(row, values[:3]), dots, *map(row, values[-2:])]

    def row(value: Value) -> str:
        return latex(value) if isinstance(value, Term) else " & ".join(some(value, r"\cdots"))

    def shown(value: Value) -> str:
        if isinstance(value, Term):
            return latex(value)
        if isinstance(value[0], Term):
            return _bracketed(", ".join(some(value, r"\ldots")))
        rows = r" \\ ".join(some(value, r"\vdots"))
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"

    variables = sorted((x for x in point if not is_hidden(x)), key=lambda x: x.name)
    return r",\ ".join(
        typesetter.latex(compare(x, "==", cast(Term, point[x])))
        if x.op == INDEX
        else f"{typesetter.latex(x)} = {shown(point[x])}"
        for x in variables
    )


def _bracketed(shown: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left} {shown} \right{right}"


def _digits(digits: str) -> str:
    if len(digits) <= _LONGEST_NUMBER:
        return digits
    return rf"{digits[:12]}\ldots{digits[-6:]}\,\text{{({len(digits)} digits)}}"


def _number(value: fmpq) -> tuple[str, int]:
    top, _, bottom = number_text(abs(value)).partition("/")
    shown = rf"\frac{{{_digits(top)}}}{{{_digits(bottom)}}}" if bottom else _digits(top)
    return ("-" + shown, SIGNED) if value < 0 else (shown, POWER if bottom else ATOM)


def _signed(shown: str, signs: Signs) -> str:
    if signs in SIGN_OF:
        return f"{shown} {_SIGNS[SIGN_OF[signs]]} 0"
    return shown + r"\text{ is defined}" if signs == ANY else r"\text{false}"


def _could_be_array(left: Term, right: Term) -> bool:
    """Side by side, as in W x, a real letter would be taken for a matrix or a vector."""
    if left.op == REAL and right.shape:
        return left.name[0].isupper()
    return bool(left.shape) and right.op == REAL


def _picks_entries(term: Term, j: Term) -> bool:
    if j not in term.free:
        return False
    if term.op in ("item", "entry", "basis") and any(j in place.free for place in term.args[1:]):
        return True
    return any(_picks_entries(arg, j) for arg in term.args)


class _Typesetter:
    """Entries count from 1, as in papers. So does an index, which as a number is then i - 1."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._names = Names(terms)
        arrays = {x.name for x in self._names.free if x.op == ARRAY}
        self._letters = names_latex([self._names.of(x) for x in self._names.free], arrays)
        self._from_one = {x for x in self._names.free if x.op == INDEX}

    def _letter(self, x: Term) -> Term:
        """The variable as the formula counts it."""
        return variable(self._names.of(x))

    def _plus(self, term: Term, count: int) -> Term:
        """term + count, in the formula's own letters and with the whole numbers gathered."""
        parts, constant = [], fmpq(count)
        for part in term.args if term.op == "add" else [term]:
            if part.op == "num":
                constant += part.number
            elif part in self._from_one:
                parts.append(self._letter(part))
                constant -= 1
            elif (positive := without_minus(part)) and positive in self._from_one:
                parts.append(-self._letter(positive))
                constant += 1
            else:
                parts.append(part)
        return total([*parts, num(constant)] if constant else parts)

    def _is_counted(self, term: Term) -> bool:
        parts = term.args if term.op == "add" else [term]
        return (
            any(part in self._from_one or without_minus(part) in self._from_one for part in parts)
            if self._from_one
            else False
        )

    def _sides(self, links: Sequence[Statement]) -> list[str]:
        sides = [links[0].args[0], *(link.args[1] for link in links)]
        if self._from_one.intersection(sides) and all(map(is_integer, sides)):
            sides = [self._plus(side, 1) for side in sides]
        widest = max(sides, key=lambda side: len(side.shape))
        return [self._spread(side, widest, SUM) for side in sides]

    def _chain(self, links: Sequence[Statement]) -> str:
        first, *rest = self._sides(links)
        signs = (_SIGNS[link.name] for link in links)
        return first + "".join(f" {sign} {side}" for sign, side in zip(signs, rest, strict=True))

    def latex(self, term: Term, at_least: int = CHOICE) -> str:
        if term.size > _LARGEST and term.op not in ("compare", "fact"):
            return r"\text{(too long to show)}"
        shown, binding = self._statement(term) if term.kind in "sf" else self._value(term)
        return shown if binding >= at_least else _bracketed(shown)

    def lines(self, statements: Sequence[Statement], at_least: int = CHOICE) -> list[str]:
        return [
            self._chain(links) if links[1:] else self.latex(links[0], at_least)
            for links in chains(statements)
        ]

    def declarations(self, variables: Iterable[Term]) -> list[tuple[str, str]]:
        def declared(x: Term) -> str:
            name, sizes = self.latex(self._letter(x)), r" \times ".join(map(self.latex, x.sizes))
            if x.op == INDEX:
                return rf"1 \le {name} \le {sizes}"
            return name if all(map(is_hidden, x.sizes)) else rf"{name} \in \mathbb{{R}}^{{{sizes}}}"

        groups = declarations(variables).items()
        return [(key, ", ".join(map(declared, group))) for key, group in groups]

    def _statement(self, term: Term) -> tuple[str, int]:
        args = term.args
        match term.op:
            case "compare":
                return self._chain([term]), COMPARISON
            case "fact":
                return _signed(self.latex(args[0], SUM), term.signs), COMPARISON
            case "psd":
                return rf"{self.latex(args[0], SUM)} \succeq 0", COMPARISON
            case "not":
                return rf"\neg {self.latex(args[0], ATOM)}", NOT
            case "both" | "and":
                return r" \text{ and } ".join(self.lines(args, NOT)), AND
            case "either" | "or":
                return r" \text{ or } ".join(self.latex(arg, NOT) for arg in args), OR
        word = r"\forall" if term.op in ("every", "all") else r"\exists"
        return self._over_range(word, args[0] if term.kind == "s" else term), CHOICE

    def _value(self, term: Term) -> tuple[str, int]:
        args = term.args
        match term.op:
            case _ if self._is_counted(term):
                return self._value(self._plus(term, 0))
            case op if op in VARIABLES:
                return self._variable(term), ATOM
            case "num":
                return _number(term.number)
            case "pi":
                return r"\operatorname{pi}()" if self._has_letter(r"\pi ") else r"\pi ", ATOM
            case "add":
                signed = [(without_minus(arg), arg) for arg in args[1:]]
                rest = (f" {'-' if m else '+'} {self._spread(m or a, term)}" for m, a in signed)
                return self._spread(args[0], term) + "".join(rest), SUM
            case "mul" if positive := without_minus(term):
                return "-" + self.latex(positive, PRODUCT), PRODUCT
            case "mul":
                return self._product(args), PRODUCT
            case "matmul":
                return self._matrix_product(*args), PRODUCT
            case "list" if term.kind == "m":
                rows = r" \\ ".join(map(self._row, args))
                return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}", ATOM
            case "outer":
                return rf"{self.latex(args[0], POWER)} {self._transposed(args[1])}", PRODUCT
            case "transpose":
                return self._transposed(args[0]), POWER
            case "pow" if term.number == HALF and term.kind != "m":
                return rf"\sqrt{{{self.latex(args[0])}}}", POWER
            case "pow" if term.number == HALF:
                return r"\operatorname{sqrt}^{\circ}" + _bracketed(self.latex(args[0])), ATOM
            case "pow" if term.number == -1:
                return self._product((term,)), PRODUCT if term.kind == "m" else POWER
            case "pow" | "power":
                top = self.latex(args[1] if args[1:] else num(term.number))
                top = rf"\odot {top}" if args[0].shape else top
                return f"{{{self.latex(args[0], ATOM)}}}^{{{top}}}", POWER
            case "item" | "last" | "entry":
                return self._subscripted(term), ATOM
            case "where" | "if":
                test = self.latex(args[0])
                test = test if term.op == "where" else _signed(test, term.signs)
                then, otherwise = map(self.latex, args[1:])
                rows = rf"{then} & \text{{if }} {test} \\ {otherwise} & \text{{otherwise}}"
                return rf"\begin{{cases}} {rows} \end{{cases}}", SUM
            case "sum" | "prod" | "greatest":
                return self._over_range(rf"\{CALLED.get(term.op, term.op)}", term), SUM
            case op if op in CALLED and args[0].kind == "g":
                return self._over_range(rf"\{CALLED[op]}", args[0]), SUM
            case "vector":
                with self._running(term) as (j, letter, first, last):
                    item = opened(term, j)
                    shown = _bracketed(self._transposed(item) if item.shape else self.latex(item))
                return f"{shown}_{{{letter} = {first}}}^{{{last}}}", POWER
            case "diff" | "root":
                return self._over_reals(term), SUM
        return self._call(term), ATOM

    def _spread(self, part: Term, whole: Term, at_least: int = PRODUCT) -> str:
        """Beside a matrix, a bare number could be taken for a multiple of I."""
        if whole.kind != "m" or part.shape or part is num(0):
            return self.latex(part, at_least)
        ones = (make("ones", size) for size in whole.shape)
        return self.latex(part * make("outer", *ones), at_least)

    def _has_letter(self, letter: str) -> bool:
        return letter in self._letters.values()

    def _variable(self, x: Term) -> str:
        if is_hidden(x):
            array = self._names.array_of_length(x)
            return rf"\operatorname{{len}}{_bracketed(self.latex(array))}" if array else r"\dim "
        name = self._names.of(x)
        return self._letters.get(name) or name_latex(name)

    def _product(self, args: tuple[Term, ...]) -> str:
        above = [arg for arg in args if not divisor(arg)]
        below = [part for arg in args if (part := divisor(arg))]
        if below and product(below).shape and "m" in (product(above).kind, product(below).kind):
            top = self._spread(product(above), product(args), POWER)
            return rf"{top} \oslash {self.latex(product(below), POWER)}"
        if below:
            return rf"\frac{{{self.latex(product(above))}}}{{{self.latex(product(below))}}}"
        first = args[0]
        is_negated = first.op == "mul" and len(first.args) == 2 and first.args[0] is num(-1)
        shown, has_shape = (
            self.latex(first, PRODUCT if is_negated and first.args[1].op == REAL else SIGNED),
            bool(first.shape),
        )
        for before, arg in pairwise(args):
            factor = self.latex(arg, POWER)
            if has_shape and arg.shape:
                shown += r" \odot " + factor
            elif re.match(r"\{?([0-9]|\\frac)", factor) or _could_be_array(before, arg):
                shown += r" \cdot " + factor
            else:
                shown += r"\, " + factor
            has_shape |= bool(arg.shape)
        return shown

    def _transposed(self, term: Term) -> str:
        return rf"{{{self.latex(term, ATOM)}}}^{{\top}}"

    def _row(self, row: Term) -> str:
        return " & ".join(map(self.latex, row.args)) if row.op == "list" else self._transposed(row)

    def _matrix_product(self, left: Term, right: Term) -> str:
        """Every vector is a column, but for the left of an inner product."""
        if left.kind == "v" and right.kind == "m":
            return f"{self._transposed(right)} {self.latex(left, POWER)}"
        is_column = right.op == "matmul" and right.kind == "v"
        return f"{self._left_factor(left)} {self.latex(right, PRODUCT if is_column else POWER)}"

    def _left_factor(self, term: Term) -> str:
        if term.op == "matmul" and term.args[1].kind == "m":
            return f"{self._left_factor(term.args[0])} {self.latex(term.args[1], POWER)}"
        return self._transposed(term) if term.kind == "v" else self.latex(term, POWER)

    def _subscripted(self, term: Term) -> str:
        array, places = term.args[0], self._subscripts(term)
        if term.op != "entry" and array.op in ("item", "last"):
            array, places = array.args[0], self._subscripts(array) + places
        return f"{{{self.latex(array, ATOM)}}}_{{{', '.join(places)}}}"

    def _subscripts(self, term: Term) -> list[str]:
        places = [self._plus(j, 1) for j in term.args[1:]] or [term.args[0].shape[0]]
        return [self.latex(j) for j in places]

    @contextmanager
    def _running(self, binder: Term) -> Iterator[tuple[Term, str, str, str]]:
        """The bound variable, and its letter with its first and last values."""
        j, (low, high) = self._names.enter(binder), ends(binder)
        inside = [opened(binder, j, n) for n in range(1, len(binder.args))]
        shift = int(any(_picks_entries(part, j) for part in inside))
        first, last = self._plus(low, shift), self._plus(high, shift - 1)
        self._from_one |= {j} if shift else set()
        yield j, self.latex(self._letter(j)), self.latex(first, SUM), self.latex(last, SUM)
        self._from_one.discard(j)
        self._names.leave(j)

    def _over_range(self, symbol: str, source: Term) -> str:
        is_statement = symbol in (r"\forall", r"\exists")
        with self._running(source) as (j, letter, first, last):
            body, tests, are_plain = opened(source, j), [], True
            is_index = j in self._from_one
            if source.op == "greatest" and source.args[2] is not num(1):
                tests.append(f"{self.latex(opened(source, j, 2), SUM)} > 0")
            while body.op == "only":
                tests.append(self.latex(body.args[0], AND))
                are_plain &= body.args[0].data == "!=" and j in body.args[0].args
                body = body.args[1]
            are_plain &= len(tests) == 1
            if body.op == "each":
                inside = self._over_range(symbol, body)
            else:
                # A last factor with no index might be taken to stand outside.
                is_loose = (
                    symbol != r"\sum"
                    and body.op in ("mul", "matmul")
                    and j not in body.args[-1].free
                )
                inside = self.latex(body, NOT if is_statement else ATOM if is_loose else PRODUCT)
        if symbol in (r"\sum", r"\prod") and not tests:
            return f"{symbol}_{{{letter} = {first}}}^{{{last}}} {inside}"
        span, test = rf"{first} \le {letter} \le {last}", r" \text{ and } ".join(tests)
        if symbol not in (r"\sum", r"\prod") and not is_index:  # or it might be taken for a real
            span = rf"{letter} \in \{{{first}, \ldots, {last}\}}"
        if not is_statement:
            return f"{symbol}_{{{span}{' : ' if tests else ''}{test}}} {inside}"
        if tests and are_plain:
            span += rf",\ {test}"
        elif tests:
            word = r"\implies" if symbol == r"\forall" else r"\text{ and }"
            inside = _bracketed(f"{test} {word} {inside}")
        return rf"{symbol}\, {span}:\ {inside}"

    def _over_reals(self, term: Term) -> str:
        place = term.args[0]
        is_plain = term.op == "diff" and place.op == REAL and place not in term.args[1].free
        t = self._names.enter(term)
        name = self.latex(place if is_plain else t)
        body = self.latex(
            opened(term, place if is_plain else t), POWER if term.op == "diff" else SUM
        )
        self._names.leave(t)
        if term.op == "root":
            span = rf"{self.latex(place)} \le {name} \le {self.latex(term.args[1])}"
            return rf"\min\left\{{ {span} : {body} = 0 \right\}}"
        slope = rf"\frac{{\partial}}{{\partial {name}}} {body}"
        return slope if is_plain else rf"\left. {slope} \right|_{{{name} = {self.latex(place)}}}"

    def _call(self, term: Term) -> str:
        op, inside = term.op, ", ".join(map(self.latex, term.args))
        if op == "norm" or op in _NORMS:
            mark = _NORMS.get(op) or ("F" if term.args[0].kind == "m" else "2")
            return _bracketed(inside, r"\|", r"\|") + f"_{{{mark}}}"
        if op == "abs" and not term.shape:
            return _bracketed(inside, "|", "|")
        if op in _FENCES:
            return _bracketed(inside, *_FENCES[op])
        if op == "basis":
            size, place = self.latex(term.args[0]), self.latex(self._plus(term.args[1], 1))
            if {n for x in self._names.free for n in x.shape} == set(term.shape):
                return rf"\mathbf{{e}}_{{{place}}}"
            return rf"\mathbf{{e}}^{{({size})}}_{{{place}}}"
        if op in ("ones", "eye"):
            return rf"\mathbf{{{'1' if op == 'ones' else 'I'}}}_{{{inside}}}"
        if op == "sigmoid" and not term.shape and not self._has_letter(r"\sigma "):
            return r"\sigma" + _bracketed(inside)
        name = CALLED.get(op, op)
        by_entries = r"^{\circ}" if term.kind == "m" and name in _ALSO_OF_MATRICES else ""
        return _NAMED.get(name, rf"\operatorname{{{name}}}") + by_entries + _bracketed(inside)
