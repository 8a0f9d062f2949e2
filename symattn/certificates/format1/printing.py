"""Terms and claims as the text that a format 1 certificate holds."""

from flint import fmpq, fmpz

from symattn.certificates.format1.claims import Claim, Relation
from symattn.certificates.format1.terms import MATRIX, SEQUENCE, SORTS, VECTOR, Term, num, product

SUM, PRODUCT, SIGNED, POWER, ATOM = range(5)
PLURALS = {VECTOR: "vectors", MATRIX: "matrices", SEQUENCE: "sequences"}


def text(term: Term, at_least: int = SUM) -> str:
    """The term, in brackets if it binds more loosely than `at_least`."""
    shown, binding = _text(term)
    return shown if binding >= at_least else f"({shown})"


def number_text(value: fmpq) -> str:
    """A fraction, or the exact decimal where that is shorter."""
    places = len(str(value.q)) + 1
    scaled = abs(value) * fmpz(10) ** places
    if value.q == 1 or scaled.q != 1:
        return str(value)
    digits = str(scaled).rjust(places + 1, "0")
    decimal = f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:].rstrip('0')}"
    return min(str(value), decimal, key=len)


def without_minus(term: Term) -> Term | None:
    """-term, if the term is written with a leading minus sign."""
    first, *rest = term.args if term.op == "mul" else (term,)
    if first.op != "num" or first.data >= 0:
        return None
    return product(rest if first is num(-1) and rest else [-first, *rest])


def divisor(factor: Term) -> Term | None:
    return factor.args[0] if factor.op == "pow" and factor.data == -1 else None


def _text(term: Term) -> tuple[str, int]:
    args = term.args
    match term.op:
        case op if op in SORTS:
            return term.data, ATOM
        case "num":
            shown = number_text(term.data)
            return shown, PRODUCT if "/" in shown else SIGNED if term.data < 0 else ATOM
        case "add":
            return text(args[0]) + "".join(map(_summand, args[1:])), SUM
        case "mul" if args[0] is num(-1):
            return "-" + text(product(args[1:]), PRODUCT if len(args) > 2 else POWER), PRODUCT
        case "mul":
            first = text(args[0], SIGNED if args[0].op == "matmul" else PRODUCT)
            return first + "".join(map(_factor, args[1:])), PRODUCT
        case "matmul":
            left = text(args[0], PRODUCT if args[0].op == "matmul" else POWER)
            return f"{left} @ {text(args[1], POWER)}", PRODUCT
        case "pow" if term.data == fmpq(1, 2):
            return f"sqrt({text(args[0])})", ATOM
        case "pow" | "power":
            exponent = args[1] if term.op == "power" else num(term.data)
            return f"{text(args[0], ATOM)}**{text(exponent, ATOM)}", POWER
        case "transpose":
            return f"{text(args[0], ATOM)}.T", ATOM
        case "token" | "last":
            return f"{args[0].data}[{'i' if term.op == 'token' else -1}]", ATOM
    inside = ", ".join(map(text, args))
    match term.op:
        case "list":
            return f"[{inside}]", ATOM
        case "softmax":
            return f"softmax([{inside}])[{term.data}]", ATOM
        case op if op == "logsumexp" or (op in ("min", "max") and len(args) == 1):
            return f"{op}([{inside}])", ATOM
    return f"{term.op}({inside})", ATOM


def _summand(term: Term) -> str:
    positive = without_minus(term)
    return f" - {text(positive, PRODUCT)}" if positive else f" + {text(term, PRODUCT)}"


def _factor(term: Term) -> str:
    below = divisor(term)
    return f"/{text(below, POWER)}" if below else f"*{text(term, POWER)}"


def relation_text(relation: Relation) -> str:
    right = "0" if relation.right is num(0) * relation.left else text(relation.right)
    return f"{text(relation.left)} {relation.comparison} {right}"


def chains(relations: tuple[Relation, ...]) -> list[list[Relation]]:
    """The relations, with those that continue one another grouped into chains."""
    groups: list[list[Relation]] = []
    for relation in relations:
        last = groups[-1][-1] if groups else None
        ways = {last.comparison[0], relation.comparison[0]} if last else set()
        if last and last.right is relation.left and len(ways) == 1 and "!" not in ways:
            groups[-1].append(relation)
        else:
            groups.append([relation])
    return groups


def relations_text(relations: tuple[Relation, ...]) -> str:
    return " and ".join(
        relation_text(first) + "".join(f" {r.comparison} {text(r.right)}" for r in rest)
        for first, *rest in chains(relations)
    )


def claim_lines(claim: Claim) -> list[str]:
    lines = []
    for sort, plural in PLURALS.items():
        if names := [variable.data for variable in claim.variables if variable.sort == sort]:
            lines.append(f"{plural} {' '.join(names)}")
    if claim.assume:
        lines.append(f"assume {relations_text(claim.assume)}")
    return [*lines, f"show {relations_text(claim.show)}"]
