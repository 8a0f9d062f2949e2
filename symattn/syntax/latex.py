"""Terms and claims as LaTeX, in the subset that TeX, MathJax and MathML converters all read."""

import re
from collections.abc import Iterable, Sequence

from flint import fmpq

from symattn.kernel.claims import Claim, Statement
from symattn.kernel.operators import ANY, HALF
from symattn.kernel.points import Point, Value
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    OPERATORS,
    REAL,
    VARIABLES,
    Formula,
    Signs,
    Term,
    ends,
    generic,
    is_whole_range,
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
_LARGEST, _LONGEST_NUMBER, _MOST_ENTRIES = 400, 60, 12


def latex(term: Term, at_least: int = CHOICE) -> str:
    """A term, a statement or a formula."""
    return _Typesetter([term]).latex(term, at_least)


def formula_latex(formula: Formula) -> str:
    return latex(formula)


fact_latex = formula_latex


def statements_latex(statements: Sequence[Statement]) -> list[str]:
    """One formula for each chain."""
    return _Typesetter(statements).lines(statements)


def claim_latex(claim: Claim) -> tuple[tuple[str, str], ...]:
    """The claim as lines, each a word and a formula."""
    typesetter = _Typesetter(claim.assume + claim.show)
    return (
        *typesetter.declarations(claim.variables),
        *(("assume", formula) for formula in typesetter.lines(claim.assume)),
        *(("show", formula) for formula in typesetter.lines(claim.show)),
    )


def declarations_latex(variables: Sequence[Term]) -> list[tuple[str, str]]:
    return _Typesetter(variables, from_one=False).declarations(variables)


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
    return r",\ ".join(f"{typesetter.latex(x)} = {shown(point[x])}" for x in variables)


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


def _is_whole(binder: Term) -> bool:
    low, high = ends(binder)
    return is_whole_range(low, high.args[0].shape[0] if high.op == "len" else high)


def _only_labels(term: Term) -> bool:
    """Whether indices only name entries, so that counting them from 1 changes nothing."""
    args = term.args
    if term.size > 4 * _LARGEST:
        return all(x.op != INDEX for x in term.free)
    if term.op in ("item", "entry", "basis"):
        return all(j.op == INDEX for j in args[1:]) and _only_labels(args[0])
    if term.op == "compare" and all(side.op == INDEX for side in args):
        return True
    if (first := OPERATORS[term.op].binds_from) is not None:
        j = generic(term)
        if j.op != REAL and _is_whole(term):
            j = variable(j.name, INDEX, num(1))
        args = (*args[:first], *(opened(term, j, n) for n in range(first, len(args))))
    return term.op != INDEX and all(_only_labels(arg) for arg in args)


def _last_before(high: Term) -> Term:
    *others, last = high.args if high.op == "add" else (high,)
    if last.op != "num":
        return total([*others, last, num(-1)])
    return total(others if last is num(1) and others else [*others, num(last.number - 1)])


class _Typesetter:
    def __init__(self, terms: Iterable[Term], from_one: bool = True) -> None:
        terms = list(terms)
        self._names = Names(terms)
        arrays = {x.name for x in self._names.free if x.op == ARRAY}
        self._letters = names_latex([self._names.of(x) for x in self._names.free], arrays)
        self._from_one = from_one and all(map(_only_labels, terms))

    def latex(self, term: Term, at_least: int = CHOICE) -> str:
        if term.size > _LARGEST and term.op not in ("compare", "fact"):
            return r"\text{(too long to show)}"
        shown, binding = self._statement(term) if term.kind in "sf" else self._value(term)
        return shown if binding >= at_least else _bracketed(shown)

    def lines(self, statements: Sequence[Statement], at_least: int = CHOICE) -> list[str]:
        return [
            self.latex(first, at_least)
            + "".join(f" {_SIGNS[s.name]} {self.latex(s.args[1], SUM)}" for s in rest)
            for first, *rest in chains(statements)
        ]

    def declarations(self, variables: Iterable[Term]) -> list[tuple[str, str]]:
        def declared(x: Term) -> str:
            name, sizes = self.latex(x), r" \times ".join(map(self.latex, x.sizes))
            if x.op == INDEX:
                return (
                    rf"1 \le {name} \le {sizes}" if self._from_one else rf"0 \le {name} < {sizes}"
                )
            return name if all(map(is_hidden, x.sizes)) else rf"{name} \in \mathbb{{R}}^{{{sizes}}}"

        groups = declarations(variables).items()
        return [(key, ", ".join(map(declared, group))) for key, group in groups]

    def _statement(self, term: Term) -> tuple[str, int]:
        args = term.args
        match term.op:
            case "compare":
                left, right = (self.latex(side, SUM) for side in args)
                return f"{left} {_SIGNS[term.name]} {right}", COMPARISON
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
            case op if op in VARIABLES:
                return self._variable(term), ATOM
            case "num":
                return _number(term.number)
            case "pi":
                return r"\operatorname{pi}()" if self._has_letter(r"\pi ") else r"\pi ", ATOM
            case "add":
                signed = [(without_minus(arg), arg) for arg in args[1:]]
                rest = (f" {'-' if m else '+'} {self.latex(m or a, PRODUCT)}" for m, a in signed)
                return self.latex(args[0], PRODUCT) + "".join(rest), SUM
            case "mul" if positive := without_minus(term):
                return "-" + self.latex(positive, PRODUCT), PRODUCT
            case "mul":
                return self._product(args), PRODUCT
            case "matmul":
                return self._matrix_product(*args), PRODUCT
            case "outer":
                return rf"{self.latex(args[0], POWER)} {self._transposed(args[1])}", PRODUCT
            case "transpose":
                return self._transposed(args[0]), POWER
            case "pow" if term.number == HALF and term.kind != "m":
                return rf"\sqrt{{{self.latex(args[0])}}}", POWER
            case "pow" if term.number == -1:
                return self._product((term,)), POWER
            case "pow" | "power":
                top = self.latex(args[1] if args[1:] else num(term.number))
                top = rf"\odot {top}" if term.kind == "m" else top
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
                j = self._names.enter(term)
                shown = _bracketed(self.latex(opened(term, j))) + self._limits(term, j)
                self._names.leave(j)
                return shown, POWER
            case "diff" | "root":
                return self._over_reals(term), SUM
        return self._call(term), ATOM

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
        if below:
            return rf"\frac{{{self.latex(product(above))}}}{{{self.latex(product(below))}}}"
        shown, has_shape = self.latex(args[0], SIGNED), bool(args[0].shape)
        for arg in args[1:]:
            factor = self.latex(arg, POWER)
            if has_shape and arg.shape:
                shown += r" \odot " + factor
            elif re.match(r"\{?([0-9]|\\frac)", factor):
                shown += r" \cdot " + factor
            else:
                shown += r"\, " + factor
            has_shape |= bool(arg.shape)
        return shown

    def _transposed(self, term: Term) -> str:
        return rf"{{{self.latex(term, ATOM)}}}^{{\top}}"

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
        size = term.args[0].shape[0]
        places = term.args[1:] or [size if self._from_one else _last_before(size)]
        return [self.latex(j) for j in places]

    def _limits(
        self, binder: Term, j: Term, tests: Sequence[str] = (), as_line: bool = False
    ) -> str:
        low, high = ends(binder)
        first, last = (
            (num(1), high) if self._from_one and _is_whole(binder) else (low, _last_before(high))
        )
        start, name, end = self.latex(first, SUM), self.latex(j), self.latex(last, SUM)
        if as_line:
            return ",\\ ".join([rf"{start} \le {name} \le {end}", *tests])
        return "_{" + ",\\ ".join([f"{name} = {start}", *tests]) + f"}}^{{{end}}}"

    def _over_range(self, symbol: str, source: Term) -> str:
        j = self._names.enter(source)
        body, tests = opened(source, j), []
        if source.op == "greatest" and source.args[2] is not num(1):
            tests.append(f"{self.latex(opened(source, j, 2), SUM)} > 0")
        while body.op == "only":
            tests.append(self.latex(body.args[0], AND))
            body = body.args[1]
        is_statement = symbol in (r"\forall", r"\exists")
        if body.op == "each":
            inside = self._over_range(symbol, body)
        else:
            inside = self.latex(body, NOT if is_statement else PRODUCT)
        as_line = symbol not in (r"\sum", r"\prod")
        limits = self._limits(source, j, tests, as_line)
        self._names.leave(j)
        if is_statement:
            return rf"{symbol}\, {limits}:\ {inside}"
        return f"{symbol}_{{{limits}}} {inside}" if as_line else f"{symbol}{limits} {inside}"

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
        if op == "ones":
            return rf"\mathbf{{1}}_{{{inside}}}"
        if op == "sigmoid" and not self._has_letter(r"\sigma "):
            return r"\sigma" + _bracketed(inside)
        name = CALLED.get(op, op)
        return _NAMED.get(name, rf"\operatorname{{{name}}}") + _bracketed(inside)
