"""Theorems, and the rules that make them. `derive` is the only way to get one.

A theorem says: at every point where all its hypotheses hold, its fact holds. A fact that holds is
defined, so no rule may conclude anything about a term without showing that it is defined.
"""

from collections.abc import Callable, Iterable
from dataclasses import InitVar, dataclass

from flint import fmpq

from symattn.certificates.format1.balls import signs_on_box
from symattn.certificates.format1.claims import (
    FALSE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Fact,
    Signs,
    gap,
)
from symattn.certificates.format1.definitions import exp, log, norm
from symattn.certificates.format1.normal import equal, normal
from symattn.certificates.format1.signs import Evident
from symattn.certificates.format1.smt import require_unsatisfiable
from symattn.certificates.format1.terms import (
    REAL,
    SORTS,
    RuleError,
    Term,
    inner,
    make,
    num,
    product,
    replace,
    total,
)

_SEAL = object()
Facts = frozenset[Fact]


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    seal: InitVar[object]
    hypotheses: Facts
    fact: Fact
    rule: str
    premises: tuple["Theorem", ...]
    terms: tuple[Term, ...]
    uses_z3: bool

    def __post_init__(self, seal: object) -> None:
        _require(seal is _SEAL, "only `derive` makes a theorem")


Premises = tuple[Theorem, ...]
Rule = Callable[..., Facts]  # (conclusion, premises, *terms) -> the conclusion's hypotheses


def derive(rule: str, fact: Fact, premises: Iterable[Theorem] = (), *terms: Term) -> Theorem:
    """The theorem that `fact` follows by `rule`, or a RuleError."""
    used = tuple(premises)
    _require(rule in RULES, f"there is no rule {rule!r}")
    _require(all(type(premise) is Theorem for premise in used), "a premise is not a theorem")
    hypotheses = RULES[rule](fact, used, *terms)
    uses_z3 = rule == "z3" or any(premise.uses_z3 for premise in used)
    return Theorem(_SEAL, hypotheses, fact, rule, used, terms, uses_z3)


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise RuleError(complaint)


def _inherited(premises: Iterable[Theorem]) -> Facts:
    return Facts().union(*(premise.hypotheses for premise in premises))


def _evident(premises: Iterable[Theorem]) -> Evident:
    return Evident(premise.fact for premise in premises)


def _entails(known: Fact, wanted: Fact) -> bool:
    return not known.signs or (known.term is wanted.term and known.signs <= wanted.signs)


def _assume(fact: Fact, premises: Premises) -> Facts:
    """A fact follows from itself."""
    _require(not premises, "an assumption has no premises")
    return Facts({fact})


def _cases(fact: Fact, premises: Premises) -> Facts:
    """From t's possible signs, then pairs (a case on t, the fact or falsity in it): the fact."""
    split, cases, branches = premises[0], premises[1::2], premises[2::2]
    hypotheses, covered = split.hypotheses, Signs()
    for case, branch in zip(cases, branches, strict=True):
        _require(case.fact.term is split.fact.term, "a case is about another term")
        _require(_entails(branch.fact, fact), "a branch proves something else")
        hypotheses |= branch.hypotheses - {case.fact}
        covered |= case.fact.signs
    _require(split.fact.signs <= covered, "a case is missing")
    return hypotheses


def _algebra(fact: Fact, premises: Premises, witness: Term) -> Facts:
    """A term has the signs that are evident of it, and of any witness with its normal form."""
    evident = _evident(premises)
    _require(witness.sort == REAL and Fact(witness, fact.signs), "the witness is not real")
    possible = evident.signs(fact.term) & evident.signs(witness)
    _require(possible <= fact.signs, "the sign is not evident from the witness")
    _require(equal(fact.term, witness), "the witness has another normal form")
    return _inherited(premises)


def _normalise(fact: Fact, premises: Premises) -> Facts:
    """A fact about a term is one about its normal form."""
    (source,) = premises
    _require(fact == Fact(normal(source.fact.term).term, source.fact.signs), "not the normal form")
    return source.hypotheses


def _rewrite(fact: Fact, premises: Premises, old: Term, new: Term) -> Facts:
    """From old = new, a fact and the same fact with new in place of old are equivalent."""
    equation, source = premises
    _require(equation.fact == Fact(gap(old, new), ZERO), "the equation is not old = new")
    pairs = ((source.fact.term, fact.term), (fact.term, source.fact.term))
    _require(any(replace(a, {old: new}) is b for a, b in pairs), "the terms differ otherwise")
    _require(fact.signs == source.fact.signs, "the signs differ")
    return _inherited(premises)


def _instantiate(fact: Fact, premises: Premises, *pairs: Term) -> Facts:
    """A theorem holds with defined terms for its variables. Further premises meet hypotheses."""
    lemma, *support = premises
    values = dict(zip(pairs[::2], pairs[1::2], strict=True))
    evident = _evident(support)
    for variable, value in values.items():
        _require(variable.op in SORTS, "only a variable can be instantiated")
        evident.require_defined(value)

    def instance(general: Fact) -> Fact:
        return Fact(replace(general.term, values), general.signs)

    _require(fact == instance(lemma.fact), "the conclusion is not that instance")
    unmet = Facts(map(instance, lemma.hypotheses)) - {theorem.fact for theorem in support}
    return unmet | _inherited(support)


def derivative(term: Term, t: Term) -> Term:
    """d term/dt, written so that it is undefined at any kink, pole or vertical tangent."""
    if t not in term.free or term is t:
        return num(int(term is t))
    args, moving = term.args, [i for i, arg in enumerate(term.args) if t in arg.free]
    if term.op == "add":
        return total(derivative(args[i], t) for i in moving)
    if term.op == "mul":
        return total(product([*args[:i], derivative(args[i], t), *args[i + 1 :]]) for i in moving)
    _require(term.op in ("exp", "log", "abs", "pow"), f"{term.op} cannot be differentiated")
    x, slope = args[0], derivative(args[0], t)
    if term.op == "pow" and term.data.q == 1 and term.data > 0:
        return product([num(term.data), x ** (term.data - 1), slope])
    if term.op == "exp":
        return term * slope
    factor = num(1) if term.op == "log" else term if term.op == "abs" else term * num(term.data)
    return factor * slope / x


def _mean_value(fact: Fact, premises: Premises, g: Term, t: Term, low: Term, high: Term) -> Facts:
    """If low < high, then g(high) - g(low) has a sign that g'(t) has somewhere between them.

    g is defined on the closed segment, so it is continuous there, as each operator is on its
    domain; and g' is defined on the open segment, so g is differentiable there.
    """
    ordered, ends, defined, slope = premises
    _require(t.op == REAL and t not in low.free | high.free, "t must be a new real variable")
    _require(ordered.fact == Fact(high - low, POSITIVE), "the ends are not in order")
    change = replace(g, {t: high}) - replace(g, {t: low})
    _require(ends.fact.term is change and fact.term is change, "this is not g(high) - g(low)")
    _require(defined.fact.term is g, "g is not shown to be defined between the ends")
    _require(slope.fact == Fact(derivative(g, t), fact.signs), "this is not the derivative's sign")
    inside = _inherited([defined, slope]) - {Fact(t - low, POSITIVE), Fact(high - t, POSITIVE)}
    _require(all(t not in h.term.free for h in inside), "more is assumed of t than low < t < high")
    return inside | _inherited([ordered, ends])


def _enclose(fact: Fact, premises: Premises, order: Term, *bounds: Term) -> Facts:
    """From low <= x <= high for each triple (x, low, high): the sign that ball arithmetic shows."""
    evident, box = _evident(premises), dict[Term, tuple[fmpq, fmpq]]()
    for x, low, high in zip(bounds[::3], bounds[1::3], bounds[2::3], strict=True):
        _require(x.sort == REAL and Fact(x, NONZERO), "only a real term has bounds")
        _require(low.op == high.op == "num", "bounds must be rational")
        _require(evident.signs(x - low) <= NONNEGATIVE, "a lower bound is not shown")
        _require(evident.signs(x - high) <= NONPOSITIVE, "an upper bound is not shown")
        box[x] = (low.data, high.data)
    _require(order.op == "num" and order.data.q == 1, "the order must be an integer")
    _require(signs_on_box(fact.term, box, int(order.data.p)) <= fact.signs, "the ball is too wide")
    return _inherited(premises)


def _z3(fact: Fact, premises: Premises) -> Facts:
    """Falsity, if z3 finds the premises contradictory as statements about polynomials."""
    _require(fact == FALSE, "z3 proves only contradictions")
    require_unsatisfiable(premise.fact for premise in premises)
    return _inherited(premises)


# Each axiom maps its terms to a list of facts: the conditions, then the conclusion.
AXIOMS: dict[str, Callable[..., list[tuple[Term, Signs]]]] = {
    "abs-above": lambda x: [(x, NONNEGATIVE), (make("abs", x) - x, ZERO)],
    "abs-below": lambda x: [(x, NONPOSITIVE), (make("abs", x) - -x, ZERO)],
    "power-above": lambda x, y: [(x, POSITIVE), (make("power", x, y) - exp(y * log(x)), ZERO)],
    "power-at-zero": lambda x, y: [(x, ZERO), (y, POSITIVE), (make("power", x, y) - 0, ZERO)],
    "tangent": lambda x: [(exp(x) - 1 - x, NONNEGATIVE)],
    "strict-tangent": lambda x: [(x, NONZERO), (exp(x) - 1 - x, POSITIVE)],
    "cauchy-schwarz": lambda u, v: [(norm(u) * norm(v) - inner(u, v), NONNEGATIVE)],
    "norm-of-product": lambda u, v: [(norm(u) * norm(v) - norm(u @ v), NONNEGATIVE)],
    "triangle": lambda u, v: [(norm(u) + norm(v) - norm(u + v), NONNEGATIVE)],
}


def _axiom(name: str) -> Rule:
    def rule(fact: Fact, premises: Premises, *terms: Term) -> Facts:
        *conditions, conclusion = (Fact(*pair) for pair in AXIOMS[name](*terms))
        evident = _evident(premises)
        for term in terms:
            evident.require_defined(term)
        _require(all(evident.signs(c.term) <= c.signs for c in conditions), "a condition is unmet")
        _require(fact == conclusion, "this is not the axiom's conclusion")
        return _inherited(premises)

    return rule


RULES: dict[str, Rule] = {
    "assume": _assume,
    "cases": _cases,
    "algebra": _algebra,
    "normalise": _normalise,
    "rewrite": _rewrite,
    "instantiate": _instantiate,
    "mean-value": _mean_value,
    "enclose": _enclose,
    "z3": _z3,
    **{name: _axiom(name) for name in AXIOMS},
}
