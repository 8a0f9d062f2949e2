"""Terms and claims as text. The parser reads notation back with the same meaning.

Core terms and formulas print too, for people. Certificates hold the text of their claims.
"""

from collections.abc import Iterable, Sequence

from flint import fmpq, fmpz

from symattn.kernel.claims import Claim, Statement
from symattn.kernel.operators import ANY, COMPARISONS, HALF
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    REAL,
    SIZE,
    VARIABLES,
    Formula,
    Signs,
    Term,
    ends,
    num,
    opened,
    product,
)
from symattn.syntax.naming import Names
from symattn.syntax.shapes import SHARED, is_hidden, is_sequence, sequence

CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGNED, POWER, ATOM = range(10)
SIGN_OF = {signs: comparison for comparison, signs in COMPARISONS.items()}
CALLED = {"sum-of": "sum", "prod-of": "prod", "max-of": "max", "min-of": "min"}
CALLED |= {"every": "all", "some": "any", "greatest": "max"}
_LARGEST_SHOWN = 400


def text(term: Term, at_least: int = CHOICE, beside: Iterable[Term] = ()) -> str:
    """The term, statement or formula, in brackets if it binds more loosely than `at_least`.

    The variables `beside` it keep their names, and can name a size, as in len(v).
    """
    return _Printer([term, *beside]).text(term, at_least)


def brief(term: Term) -> str:
    return text(term) if term.size <= _LARGEST_SHOWN else "(a term too long to show)"


def formula_text(formula: Formula) -> str:
    if formula.op == "fact" and formula.size > _LARGEST_SHOWN:
        return _signed_text(brief(formula.term), formula.signs)
    return text(formula) if formula.size <= 4 * _LARGEST_SHOWN else "(a formula too long to show)"


def statements_text(statements: Sequence[Statement]) -> str:
    return _Printer(statements).conjunction(statements)


def claim_lines(claim: Claim) -> list[str]:
    printer = _Printer(claim.assume + claim.show)
    lines = declaration_lines(claim.variables)
    if claim.assume:
        lines.append(f"assume {printer.conjunction(claim.assume)}")
    return [*lines, f"show {printer.conjunction(claim.show)}"]


def declarations(variables: Iterable[Term]) -> dict[str, list[Term]]:
    """The variables that need declaring, by key. A size needs it only if nothing has that size."""
    found = set(variables)
    found |= {sequence(x.name[4:-1]) for x in found if is_hidden(x) and x is not SHARED}
    implied = {size for x in found for size in x.sizes}
    keys = ("vectors", "matrices", "sequences", "sizes", "indices", "integers")
    groups: dict[str, list[Term]] = {key: [] for key in keys}
    for x in sorted(found, key=lambda x: x.name):
        if x.op == ARRAY:
            groups["sequences" if is_sequence(x) else keys[len(x.sizes) - 1]].append(x)
        elif x.op in (INDEX, INTEGER) or (x.op == SIZE and x not in implied and not is_hidden(x)):
            groups[{SIZE: "sizes", INDEX: "indices", INTEGER: "integers"}[x.op]].append(x)
    return {key: group for key, group in groups.items() if group}


def declaration_lines(variables: Iterable[Term], beside: Iterable[Term] = ()) -> list[str]:
    groups = declarations(variables)
    printer = _Printer([*(x for group in groups.values() for x in group), *beside])

    def declared(x: Term) -> str:
        if x.op == INDEX:
            return f"{x.name} < {printer.text(x.sizes[0])}"
        if all(map(is_hidden, x.sizes)):
            return x.name
        return f"{x.name}[{', '.join(map(printer.text, x.sizes))}]"

    return [
        f"{key} {(', ' if key == 'indices' else ' ').join(map(declared, group))}"
        for key, group in groups.items()
    ]


def number_text(value: fmpq) -> str:
    """A fraction, or the exact decimal where that is shorter."""
    places = len(str(value.q)) + 1
    scaled = abs(value) * fmpz(10) ** places
    if value.q == 1 or scaled.q != 1:
        return str(value)
    digits = str(scaled).rjust(places + 1, "0")
    decimal = f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:].rstrip('0')}"
    return min(str(value), decimal, key=len)


def without_minus(term: Term) -> Term | None:
    """-term, if the term is written with a leading minus sign."""
    first, *rest = term.args if term.op == "mul" else (term,)
    if first.op != "num" or first.number >= 0:
        return None
    return product(rest if first is num(-1) and rest else [-first, *rest])


def divisor(factor: Term) -> Term | None:
    return factor.args[0] if factor.op == "pow" and factor.number == -1 else None


def chains(statements: Sequence[Statement]) -> list[list[Statement]]:
    """The statements, with comparisons that continue one another grouped into chains."""
    groups: list[list[Statement]] = []
    for link in statements:
        last = groups[-1][-1] if groups else None
        joins = last and last.op == link.op == "compare" and last.args[1] is link.args[0]
        if last and joins and last.name[0] == link.name[0] != "!":
            groups[-1].append(link)
        else:
            groups.append([link])
    return groups


def _signed_text(shown: str, signs: Signs) -> str:
    if signs in SIGN_OF:
        return f"{shown} {SIGN_OF[signs]} 0"
    return f"{shown} is defined" if signs == ANY else "false"


class _Printer:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._names = Names(terms)
        self._rows: set[Term] = set()  # the variables that are written as the i of X[i]

    def text(self, term: Term, at_least: int = CHOICE) -> str:
        shown, binding = self._statement(term) if term.kind in "sf" else self._value(term)
        return shown if binding >= at_least else f"({shown})"

    def conjunction(self, statements: Sequence[Statement]) -> str:
        if len(statements) == 1:
            return self.text(statements[0])
        return " and ".join(
            self.text(first, NOT) + "".join(f" {s.name} {self.text(s.args[1], SUM)}" for s in rest)
            for first, *rest in chains(statements)
        )

    def _statement(self, term: Term) -> tuple[str, int]:
        args = term.args
        match term.op:
            case "compare":
                left, right = (self.text(side, SUM) for side in args)
                return f"{left} {term.name} {right}", COMPARISON
            case "fact":
                return _signed_text(self.text(args[0], SUM), term.signs), COMPARISON
            case "not":
                return f"not {self.text(args[0], NOT if args[0].op == 'not' else ATOM)}", NOT
            case "both" | "and":
                return self.conjunction(args), AND
            case "either" | "or":
                return " or ".join(self.text(arg, NOT) for arg in args), OR
            case "all" | "any":
                return f"{term.op}({self._generator(term)})", ATOM
        return self._call(term), ATOM

    def _value(self, term: Term) -> tuple[str, int]:
        args = term.args
        match term.op:
            case op if op in VARIABLES:
                return self._variable(term), ATOM
            case "num":
                shown = number_text(term.number)
                return shown, PRODUCT if "/" in shown else SIGNED if term.number < 0 else ATOM
            case "add":
                return self.text(args[0], SUM) + "".join(map(self._summand, args[1:])), SUM
            case "mul" if args[0] is num(-1):
                rest = self.text(product(args[1:]), PRODUCT if len(args) > 2 else POWER)
                return f"-{rest}", PRODUCT
            case "mul":
                first = self.text(args[0], SIGNED if args[0].op == "matmul" else PRODUCT)
                return first + "".join(map(self._factor, args[1:])), PRODUCT
            case "matmul":
                left = self.text(args[0], PRODUCT if args[0].op == "matmul" else POWER)
                return f"{left} @ {self.text(args[1], POWER)}", PRODUCT
            case "pow" | "power":
                return self._power(term)
            case "transpose":
                return f"{self.text(args[0], ATOM)}.T", ATOM
            case "item" | "last" | "entry":
                return self._subscripted(term), ATOM
            case "list":
                return f"[{', '.join(map(self.text, args))}]", ATOM
            case "vector":
                return f"[{self._generator(term)}]", ATOM
            case "where" | "if":
                test = self.text(args[0], OR if term.op == "where" else SUM)
                test = test if term.op == "where" else _signed_text(test, term.signs)
                return f"{self.text(args[1], SUM)} if {test} else {self.text(args[2])}", CHOICE
            case "sum" | "prod" | "greatest":
                return f"{CALLED.get(term.op, term.op)}({self._generator(term)})", ATOM
            case "each" | "only":
                return self._generator(term), CHOICE
            case "diff" | "root":
                return self._over_reals(term), ATOM
            case "bound":
                return f"#{term.data}", ATOM
        return self._call(term), ATOM

    def _variable(self, x: Term) -> str:
        if is_hidden(x) and (array := self._names.array_of_length(x)):
            return f"len({array.name})"
        return "(not)" if x.name == "not" else "i" if x in self._rows else self._names.of(x)

    def _summand(self, term: Term) -> str:
        positive = without_minus(term)
        return f" {'-' if positive else '+'} {self.text(positive or term, PRODUCT)}"

    def _factor(self, term: Term) -> str:
        below = divisor(term)
        return f"{'/' if below else '*'}{self.text(below or term, POWER)}"

    def _power(self, term: Term) -> tuple[str, int]:
        base = term.args[0]
        exponent = term.args[1] if term.op == "power" else num(term.number)
        if term.op == "pow" and term.number == HALF:
            return f"sqrt({self.text(base)})", ATOM
        if base.kind == "m" and exponent is num(-1):
            return f"1/{self.text(base, POWER)}", PRODUCT
        if term.kind == "m":  # where ** would be the matrix power
            return f"pow({self.text(base)}, {self.text(exponent)})", ATOM
        raised = self.text(exponent, ATOM)
        if base.shape and (raised == "T" or raised.startswith(("T[", "T."))):
            raised = f"({raised})"
        return f"{self.text(base, ATOM)}**{raised}", POWER

    def _subscripted(self, term: Term) -> str:
        array, places = term.args[0], self._subscripts(term)
        if term.op != "entry" and array.op in ("item", "last"):
            array, places = array.args[0], self._subscripts(array) + places
        elif array.op == "transpose":
            array, places = array.args[0], [":", *places]
        return f"{self.text(array, ATOM)}[{', '.join(places)}]"

    def _subscripts(self, term: Term) -> list[str]:
        return ["0 - 1" if j is num(-1) else self.text(j) for j in term.args[1:]] or ["-1"]

    def _generator(self, term: Term) -> str:
        clauses, entered, body = [], [], term
        while body is term or body.op in ("each", "only"):
            if body.op == "only":
                clauses.append(f"if {self.text(body.args[0], OR)}")
                body = body.args[1]
                continue
            low, high = ends(body)
            start = "" if low is num(0) else f"{self.text(low)}, "
            span = f"range({start}{self.text(high)})"
            entered.append(j := self._names.enter(body))
            clauses.append(f"for {j.name} in {span}")
            if body.op == "greatest" and body.args[2] is not num(1):
                clauses.append(f"if {self.text(opened(body, j, 2), SUM)} > 0")
            body = opened(body, j)
        shown = " ".join([self.text(body), *clauses])
        for j in entered:
            self._names.leave(j)
        return shown

    def _over_reals(self, term: Term) -> str:
        place = term.args[0]
        if term.op == "diff" and place.op == REAL and place not in term.args[1].free:
            return f"diff({self.text(opened(term, place))}, {self.text(place)})"
        t = self._names.enter(term)
        body = self.text(opened(term, t), SUM)
        self._names.leave(t)
        if term.op == "diff":
            return f"diff({body}, {t.name}).subs({t.name}, {self.text(place)})"
        span = f"{self.text(place, SUM)} <= {t.name} <= {self.text(term.args[1], SUM)}"
        return f"root({body} == 0, {span})"

    def _call(self, term: Term) -> str:
        if term.op == "sum-of" and (over_rows := self._sum_over_rows(term.args[0])):
            return over_rows
        inside = ", ".join(map(self.text, term.args))
        if term.op in ("norm1", "norminf"):
            return f"norm({inside}, {term.op.removeprefix('norm')})"
        if term.op in (*CALLED, "mean") and term.args[0].kind == "m" and inside.startswith("["):
            inside = f"({inside})"  # over all entries, where a bare list is added up by rows
        return f"{CALLED.get(term.op, term.op)}({inside})"

    def _sum_over_rows(self, each: Term) -> str | None:
        if each.op != "each":
            return None
        j, shown = self._names.enter(each), None
        if rows := self._names.summed_sequence(each, j):
            self._rows.add(j)
            shown = f"sum({rows.name}, {self.text(opened(each, j))})"
            self._rows.remove(j)
        self._names.leave(j)
        return shown
