"""Terms and claims as LaTeX, in the subset that TeX, MathJax and MathML converters all read."""

import re
import unicodedata
from typing import Any

from flint import fmpq

from symattn.syntax.printing import (
    ATOM,
    PLURALS,
    POWER,
    PRODUCT,
    SIGNED,
    SUM,
    chains,
    divisor,
    number_text,
    without_minus,
)
from symattn.kernel.claims import COMPARISONS, Claim, Fact, Relation
from symattn.kernel.points import Point
from symattn.kernel.terms import SORTS, VECTOR, Term, make, num, product

_SIGNS = {"<": "<", "<=": r"\le", "==": "=", "!=": r"\ne", ">=": r"\ge", ">": ">"}
_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_OTHERS = "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_GREEK = {*_SMALL.split(), *_OTHERS.split()}
_LARGEST, _LONGEST_NUMBER = 400, 60


def letter_latex(char: str) -> str:
    if char.isascii():
        return r"\_" if char == "_" else char
    *kind, word = unicodedata.name(char, "").replace("LAMDA", "LAMBDA").split() or [""]
    name = word.lower() if "SMALL" in kind else word.title()
    return rf"\{name} " if kind[:1] == ["GREEK"] and name in _GREEK else f"[{ord(char):X}]"


def _word(word: str) -> str:
    if word == "eps":
        return r"\varepsilon "
    if word in _GREEK:
        return rf"\{word} "
    letters = "".join(map(letter_latex, word))
    return rf"\mathit{{{letters}}}" if len(word) > 1 and not word.isdigit() else letters


def name_latex(name: str) -> str:
    bare = name.rstrip("'")
    parts = re.fullmatch(r"([^_]+)(?:_(.+))?", bare)
    if parts is None:
        return _word(name)
    index = parts[2]
    shown = _word(parts[1]) + (f"_{{{_word(index)}}}" if index else "")
    return f"{{{shown}{name[len(bare) :]}}}" if bare != name else shown


def latex(term: Term, at_least: int = SUM) -> str:
    if term.size > _LARGEST:
        return r"\text{(too long to show)}"
    shown, binding = _latex(term)
    return shown if binding >= at_least else _bracketed(shown)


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


def _product(args: tuple[Term, ...]) -> str:
    above = [arg for arg in args if not divisor(arg)]
    below = [part for arg in args if (part := divisor(arg))]
    if below:
        return rf"\frac{{{latex(product(above))}}}{{{latex(product(below))}}}"
    shown = latex(args[0], SIGNED)
    for arg in args[1:]:
        factor = latex(arg, POWER)
        shown += (r" \cdot " if re.match(r"\{?([0-9]|\\frac)", factor) else r"\, ") + factor
    return shown


def _latex(term: Term) -> tuple[str, int]:
    args = term.args
    match term.op:
        case op if op in SORTS:
            return name_latex(term.data), ATOM
        case "num":
            return _number(term.data)
        case "add":
            signed = [(without_minus(arg), arg) for arg in args[1:]]
            rest = (f" {'-' if m else '+'} {latex(m or arg, PRODUCT)}" for m, arg in signed)
            return latex(args[0]) + "".join(rest), SUM
        case "mul" if positive := without_minus(term):
            return "-" + latex(positive, PRODUCT), PRODUCT
        case "mul":
            return _product(args), PRODUCT
        case "matmul":
            left = latex(args[0], PRODUCT if args[0].op == "matmul" else POWER)
            if args[0].sort == VECTOR and not _is_row(args[0]):
                left = rf"{{{latex(args[0], ATOM)}}}^{{\top}}"
            shown = rf"{left} {latex(args[1], PRODUCT if _is_column(args[1]) else POWER)}"
            return shown, PRODUCT
        case "pow" if term.data == fmpq(1, 2):
            return rf"\sqrt{{{latex(args[0])}}}", POWER
        case "pow" if term.data == -1:
            return _product((term,)), POWER
        case "pow" | "power" | "transpose":
            top = (
                r"\top"
                if term.op == "transpose"
                else latex(args[-1] if args[1:] else num(term.data))
            )
            return f"{{{latex(args[0], ATOM)}}}^{{{top}}}", POWER
        case "token" | "last":
            index = "(i)" if term.op == "token" else r"(\mathrm{last})"
            return f"{{{latex(args[0])}}}_{{{index}}}", ATOM
        case "sum":
            return rf"\sum_{{{latex(make('token', args[0]))}}} {latex(args[1], PRODUCT)}", SUM
    inside = ", ".join(map(latex, args))
    fences = {"abs": ("|", "|"), "norm": (r"\|", r"\|"), "list": ("[", "]")}
    fences["frobenius"] = (r"\langle", r"\rangle")
    if term.op in fences:
        return _bracketed(inside, *fences[term.op]), ATOM
    name = r"\sigma" if term.op == "sigmoid" else rf"\operatorname{{{term.op}}}"
    index = f"_{{{term.data}}}" if term.op == "softmax" else ""
    return name + _bracketed(inside) + index, ATOM


def _is_row(term: Term) -> bool:
    return term.op == "matmul" and term.args[0].sort == VECTOR


def _is_column(term: Term) -> bool:
    return term.op == "matmul" and term.args[0].sort != VECTOR


def relations_latex(relations: tuple[Relation, ...]) -> list[str]:
    def right(relation: Relation) -> str:
        return "0" if relation.right is num(0) * relation.left else latex(relation.right)

    return [
        latex(chain[0].left) + "".join(f" {_SIGNS[r.comparison]} {right(r)}" for r in chain)
        for chain in chains(relations)
    ]


def claim_latex(claim: Claim) -> tuple[tuple[str, str], ...]:
    """The claim as lines, each a word and a formula."""
    lines = []
    for sort, plural in PLURALS.items():
        if names := [latex(x) for x in claim.variables if x.sort == sort]:
            lines.append((plural, ", ".join(names)))
    lines += [("assume", formula) for formula in relations_latex(claim.assume)]
    return (*lines, *(("show", formula) for formula in relations_latex(claim.show)))


def fact_latex(fact: Fact) -> str:
    signs = [_SIGNS[op] for op, signs in COMPARISONS.items() if signs == fact.signs]
    return latex(fact.term) + (f" {signs[0]} 0" if signs else r"\text{ is defined}")


def point_latex(point: Point) -> str:
    def value(entry: Any) -> str:
        if isinstance(entry, Term):
            return latex(entry)
        if isinstance(entry[0], Term):
            return _bracketed(", ".join(map(latex, entry)))
        rows = r" \\ ".join(" & ".join(map(latex, row)) for row in entry)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"

    return r",\ ".join(
        f"{latex(x)} = {value(point[x])}" for x in sorted(point, key=lambda x: x.data)
    )
