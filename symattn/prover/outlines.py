"""A proof's methods and main steps, as lines of words and mathematics."""

from collections.abc import Iterable
from itertools import zip_longest

from symattn.certificates.tables import in_order
from symattn.kernel.claims import Claim, compare
from symattn.kernel.terms import Term, num, total
from symattn.kernel.verdicts import Verdict
from symattn.prover.budget import Remark
from symattn.syntax.folding import folded
from symattn.syntax.latex import latex
from symattn.syntax.printing import SIGN_OF, text, without_minus

Line = tuple[str, ...]  # words and formulas in turn, starting with words; any may be empty
_LARGEST_SHOWN, _LONGEST_SHOWN = 400, 240
_METHODS = {
    "cases": "case splits",
    "alternatives": "case splits",
    "generalise": "a generic entry",
    "induction": "induction",
    "mean-value": "the mean value theorem",
    "enclose": "ball arithmetic on boxes",
    "tangent": "tangents of exp",  # these five are rules of format 1 only
    "strict-tangent": "tangents of exp",
    "cauchy-schwarz": "Cauchy-Schwarz",
    "norm-of-product": "Cauchy-Schwarz",
    "triangle": "the triangle inequality",
    "instantiate": "substitution",
    "z3": "z3",
}


def rules_of(verdict: Verdict) -> list[str]:
    return [theorem.rule for theorem in in_order(verdict.theorems)]


def method_summary(kind: str, rules: list[str]) -> str:
    *others, last = dict.fromkeys(
        ["algebra", *(m for rule, m in _METHODS.items() if rule in rules)]
    )
    listed = f"{', '.join(others)} and {last}" if others else last
    summary = f"by {listed}, in {len(rules):,} kernel step{'' if len(rules) == 1 else 's'}"
    return f"the assumptions contradict one another, {summary}" if kind == "vacuous" else summary


def lines_of(remarks: Iterable[Remark], claim: Claim) -> tuple[tuple[str, ...], tuple[Line, ...]]:
    """The remarks as text, and typeset, in the notation of the claim."""
    plain, typeset = list[Line](), list[Line]()
    for remark in remarks:
        words = remark.words.split("{}", len(remark.terms))
        shown = [
            _shown(_two_sided(folded(term, claim.assume + claim.show)), claim)
            for term in remark.terms
        ]
        for lines, side in ((plain, 0), (typeset, 1)):
            pairs = zip_longest(words, (forms[side] for forms in shown), fillvalue="")
            lines.append(tuple(piece for pair in pairs for piece in pair))
    return tuple(map("".join, plain)), tuple(typeset)


def _two_sided(term: Term) -> Term:
    """a - b <= 0 as a <= b."""
    if term.op == "fact" and term.signs in SIGN_OF:
        comparison = SIGN_OF[term.signs]
    elif term.op == "compare" and term.args[1] is num(0):
        comparison = term.name
    else:
        return term
    left, right = _by_sign(term.args[0])
    return compare(total(left), comparison, total(right)) if left and right else term


def _by_sign(term: Term) -> tuple[list[Term], list[Term]]:
    """The summands that are added, and those that are subtracted."""
    if term.op == "add":
        sides = [_by_sign(part) for part in term.args]
        return [x for added, _ in sides for x in added], [x for _, taken in sides for x in taken]
    positive = without_minus(term)
    return ([], [positive]) if positive else ([] if term is num(0) else [term], [])


def _shown(term: Term, claim: Claim) -> tuple[str, str]:
    if term.size <= _LARGEST_SHOWN:
        plain = text(term, beside=claim.variables)
        if len(plain) <= _LONGEST_SHOWN:
            return plain, latex(term, beside=claim.variables)
    return "(...)", r"(\ldots)"
