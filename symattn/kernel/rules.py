"""Theorems, and the rules that make them. `derive` is the only way to get one.

A theorem says: at every point where all its hypotheses hold, its formula holds. A fact that holds
is defined, so no rule may conclude anything about a term without showing that it is defined.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import InitVar, dataclass

from flint import fmpq

from symattn.kernel.axioms import AXIOMS, quadratic
from symattn.kernel.balls import signs_on_box
from symattn.kernel.derivatives import derivative, is_continuous
from symattn.kernel.errors import require
from symattn.kernel.evidence import Evident
from symattn.kernel.normal import equal, normal
from symattn.kernel.operators import (
    ANY,
    FALSE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    has_sign,
    is_integer,
    is_within,
    partial_parts,
    range_facts,
)
from symattn.kernel.signs import is_total
from symattn.kernel.smt import require_unsatisfiable
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    OPERATORS,
    REAL,
    SIZE,
    Formula,
    Signs,
    Term,
    bind,
    ends,
    is_size,
    make,
    new_variable,
    num,
    opened,
    rebuilt,
    replace,
    running,
    vector,
)

_SEAL = object()
Formulas = frozenset[Formula]


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Theorem:
    seal: InitVar[object]
    hypotheses: Formulas
    fact: Formula
    rule: str
    premises: tuple["Theorem", ...]
    terms: tuple[Term, ...]
    uses_z3: bool

    def __post_init__(self, seal: object) -> None:
        require(seal is _SEAL, "only `derive` makes a theorem")


Premises = tuple[Theorem, ...]
Rule = Callable[..., Formulas]  # (conclusion, premises, *terms) -> the conclusion's hypotheses


def derive(rule: str, fact: Formula, premises: Iterable[Theorem] = (), *terms: Term) -> Theorem:
    """The theorem that `fact` follows by `rule`, or a RuleError."""
    used = tuple(premises)
    require(rule in RULES, "there is no such rule")
    require(fact.kind == "f", "a conclusion is a formula")
    for term in (fact, *terms):
        require(term.is_core and not term.loose, "rules take whole core terms")
    uses_z3 = rule == "z3"
    for premise in used:
        require(type(premise) is Theorem, "a premise is not a theorem")
        uses_z3 |= premise.uses_z3
    hypotheses = RULES[rule](fact, used, *terms)
    return Theorem(_SEAL, hypotheses, fact, rule, used, terms, uses_z3)


def _inherited(premises: Iterable[Theorem]) -> Formulas:
    return Formulas().union(*[premise.hypotheses for premise in premises])


def _evident(premises: Iterable[Theorem]) -> Evident:
    return Evident([premise.fact for premise in premises])


def _require_entails(branch: Theorem, wanted: Formula) -> None:
    known = branch.fact
    weaker = known.op == wanted.op == "fact" and known.args == wanted.args
    absurd = known.op == "fact" and not known.signs
    holds = known is wanted or absurd or (weaker and known.signs <= wanted.signs)
    require(holds, "a branch proves something else")


def _require_new(x: Term, *formulas: Term) -> None:
    require(all(x not in formula.free for formula in formulas), "a new variable escapes")


# Logic.


def _assume(fact: Formula, premises: Premises) -> Formulas:
    """A formula follows from itself."""
    require(not premises, "an assumption has no premises")
    return Formulas({fact})


def _cases(fact: Formula, premises: Premises) -> Formulas:
    """From t's possible signs, then pairs (a case on t, the formula or falsity in it): that."""
    split, cases, branches = premises[0], premises[1::2], premises[2::2]
    hypotheses, covered = split.hypotheses, Signs()
    for case, branch in zip(cases, branches, strict=True):
        require(case.fact.term is split.fact.term, "a case is about another term")
        _require_entails(branch, fact)
        hypotheses |= branch.hypotheses - {case.fact}
        covered |= case.fact.signs
    require(split.fact.signs <= covered, "a case is missing")
    return hypotheses


def _both(fact: Formula, premises: Premises) -> Formulas:
    """From each part, the conjunction."""
    require(fact is make("and", *(premise.fact for premise in premises)), "not their conjunction")
    return _inherited(premises)


def _part(fact: Formula, premises: Premises) -> Formulas:
    """From a conjunction, a part."""
    (whole,) = premises
    require(whole.fact.op == "and" and fact in whole.fact.args, "not a part of the conjunction")
    return whole.hypotheses


def _either(fact: Formula, premises: Premises) -> Formulas:
    """From a part, the disjunction."""
    (part,) = premises
    require(fact.op == "or" and part.fact in fact.args, "not a part of the disjunction")
    return part.hypotheses


def _alternatives(fact: Formula, premises: Premises) -> Formulas:
    """From a disjunction, then the formula under each of its parts: the formula."""
    options, *branches = premises
    require(options.fact.op == "or", "the first premise is no disjunction")
    hypotheses = options.hypotheses
    for option, branch in zip(options.fact.args, branches, strict=True):
        _require_entails(branch, fact)
        hypotheses |= branch.hypotheses - {option}
    return hypotheses


def _ranging(binder: Formula, op: str, j: Term) -> set[Formula]:
    """What may be assumed of a new variable j that stands for any place in the binder's range."""
    require(binder.op == op, f"expected a formula with {op}")
    limits = ends(binder)
    require(
        j.op == INTEGER or (j.op == INDEX and limits == (num(0), *j.sizes)), "j has another range"
    )
    _require_new(j, binder)
    return set(range_facts(j, *limits))


def _generalise(fact: Formula, premises: Premises, j: Term, *also: Formula) -> Formulas:
    """From the body at a new j in range: the body at all j."""
    (body,) = premises
    hypotheses = body.hypotheses - _ranging(fact, "all", j) - set(also)
    _require_entails(body, opened(fact, j))
    _require_new(j, *hypotheses)
    require(all(map(is_total, ends(fact))), "the ends of the range may be undefined")
    return hypotheses


def _induction(fact: Formula, premises: Premises, j: Term) -> Formulas:
    """Like `generalise`, and the body at j may rest on the body at all places before j."""
    return _generalise(fact, premises, j, rebuilt(fact, [fact.args[0], j, *fact.args[2:]]))


def _specialise(fact: Formula, premises: Premises, j: Term) -> Formulas:
    """From the body at all places, and that j is in range: the body at j."""
    general, *support = premises
    require(general.fact.op == "all" and fact is opened(general.fact, j), "not the body at j")
    require(_evident(support).shows_within(j, *ends(general.fact)), "j may be out of range")
    return _inherited(premises)


def _exhibit(fact: Formula, premises: Premises, j: Term) -> Formulas:
    """From the body at j, and that j is in range: the body at some place."""
    body, *support = premises
    require(fact.op == "any" and body.fact is opened(fact, j), "not the body at j")
    require(_evident(support).shows_within(j, *ends(fact)), "j may be out of range")
    return _inherited(premises)


def _choose(fact: Formula, premises: Premises, j: Term) -> Formulas:
    """From the body at some place, and the formula given the body at a new j: the formula."""
    some, branch = premises
    hypotheses = branch.hypotheses - _ranging(some.fact, "any", j) - {opened(some.fact, j)}
    _require_entails(branch, fact)
    _require_new(j, fact, *hypotheses)
    return hypotheses | some.hypotheses


def attaining(top: Term, u: Term) -> tuple[Formula, Formula]:
    """That the array u is a unit vector at which top(A) is attained."""
    form, length = quadratic(top, vector(u.shape[0], lambda j: make("entry", u, j)))
    return has_sign(length - 1, ZERO), has_sign(top - form, ZERO)


def _eigenvector(fact: Formula, premises: Premises, top: Term, u: Term) -> Formulas:
    """From the formula given a new vector u that attains top(A), and that A is defined: that."""
    branch, *support = premises
    require(u.op == ARRAY and _evident(support).is_defined(top), "the matrix may be undefined")
    hypotheses = branch.hypotheses - set(attaining(top, u))
    _require_entails(branch, fact)
    _require_new(u, fact, top, *hypotheses)
    return hypotheses | _inherited(support)


# Equality.


def _algebra(fact: Formula, premises: Premises, witness: Term) -> Formulas:
    """A term has the signs that are evident of it, and of any witness with its normal form."""
    evident = _evident(premises)
    require(witness.kind == "r", "the witness is not real")
    require(evident.is_defined(fact.term) and evident.is_defined(witness), "it may be undefined")
    if fact.signs != ANY:
        possible = evident.if_defined(fact.term) & evident.if_defined(witness)
        require(possible <= fact.signs, "the sign is not evident from the witness")
    require(equal(fact.term, witness), "the witness has another normal form")
    return _inherited(premises)


def _normalise(fact: Formula, premises: Premises) -> Formulas:
    """A fact about a term is one about its normal form."""
    (source,) = premises
    require(fact is has_sign(normal(source.fact.term).term, source.fact.signs), "not its form")
    return source.hypotheses


def _rewrite(fact: Formula, premises: Premises, old: Term, new: Term) -> Formulas:
    """From old = new, a formula and the same one with new in place of old are equivalent."""
    equation, source = premises
    require(equation.fact is has_sign(old - new, ZERO), "the equation is not old = new")
    pairs = ((source.fact, fact), (fact, source.fact))
    require(any(replace(a, {old: new}) is b for a, b in pairs), "the formulas differ otherwise")
    return _inherited(premises)


def substituted(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with values for variables, all at once. An array's value is a `vector`."""
    done = dict(values)

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = part if part.free.isdisjoint(values) else changed(part)
        return done[part]

    def changed(part: Term) -> Term:
        if part.op == "entry" and part.args[0] in values:
            value = values[part.args[0]]
            everywhere = not partial_parts(value)
            for j in map(visit, part.args[1:]):
                fits = is_within(j, value.shape[0]) or (everywhere and not partial_parts(j))
                require(fits, "an array is read where its value may be undefined")
                value = opened(value, j)
            return value
        if (first := OPERATORS[part.op].binds_from) is None:
            return rebuilt(part, map(visit, part.args))
        outer = [visit(arg) for arg in part.args[:first]]
        limits = outer if first == 2 else [num(0), *outer]
        j = new_variable() if part.op in ("diff", "root") else running(limits[0], limits[1])
        inner = [visit(opened(part, j, n)) for n in range(first, len(part.args))]
        return bind(part.op, j, *outer, *inner)

    return visit(term)


def _instantiate(fact: Formula, premises: Premises, *pairs: Term) -> Formulas:
    """A theorem holds with defined terms for its variables. Further premises meet hypotheses."""
    lemma, *support = premises
    values = dict(zip(pairs[::2], pairs[1::2], strict=True))
    evident = _evident(support)
    for x, value in values.items():
        fits = x.op == REAL or (x.op == INTEGER and is_integer(value))
        fits |= (x.op == SIZE and is_size(value)) or (x.op == ARRAY and value.op == "vector")
        if x.op == INDEX:
            fits = evident.shows_within(value, num(0), substituted(x.sizes[0], values))
        require(fits and x.kind == value.kind, "a value does not fit its variable")
        require(evident.is_defined(value), "a value may be undefined")
    for j in {x for formula in (lemma.fact, *lemma.hypotheses) for x in formula.free}:
        resized = j.op == INDEX and not j.sizes[0].free.isdisjoint(values)
        require(j in values or not resized, "an index needs a value when its size gets one")
    require(fact is substituted(lemma.fact, values), "the conclusion is not that instance")
    needed = Formulas(substituted(hypothesis, values) for hypothesis in lemma.hypotheses)
    return needed - {theorem.fact for theorem in support} | _inherited(support)


# Analysis.


def _mean_value(
    fact: Formula, premises: Premises, g: Term, t: Term, low: Term, high: Term
) -> Formulas:
    """If low < high, then g(high) - g(low) has a sign that g'(t) has somewhere between them.

    g is defined and continuous on the closed segment; and g' is defined on the open segment, so g
    is differentiable there.
    """
    ordered, at_ends, defined, slope = premises
    require(t.op == REAL and t not in low.free | high.free, "t must be a new real variable")
    require(is_continuous(g, t), "g may jump")
    require(ordered.fact is has_sign(high - low, POSITIVE), "the ends are not in order")
    change = replace(g, {t: high}) - replace(g, {t: low})
    require(at_ends.fact.term is change and fact.term is change, "this is not g(high) - g(low)")
    require(defined.fact.term is g, "g is not shown to be defined between the ends")
    require(slope.fact is has_sign(derivative(g, t), fact.signs), "not the derivative's sign")
    between = {has_sign(t - low, POSITIVE), has_sign(high - t, POSITIVE)}
    inside = _inherited([defined, slope]) - between
    _require_new(t, *inside)
    return inside | _inherited([ordered, at_ends])


def _enclose(fact: Formula, premises: Premises, order: Term, *bounds: Term) -> Formulas:
    """From low <= x <= high for each triple (x, low, high): the sign that ball arithmetic shows."""
    evident, box = _evident(premises), dict[Term, tuple[fmpq, fmpq]]()
    for x, low, high in zip(bounds[::3], bounds[1::3], bounds[2::3], strict=True):
        require(x.kind == "r" and low.op == high.op == "num", "bounds must be rational")
        require(evident.signs(x - low) <= NONNEGATIVE, "a lower bound is not shown")
        require(evident.signs(x - high) <= NONPOSITIVE, "an upper bound is not shown")
        box[x] = (low.number, high.number)
    require(order.op == "num" and is_integer(order), "the order must be an integer")
    require(signs_on_box(fact.term, box, int(order.number)) <= fact.signs, "the ball is too wide")
    return _inherited(premises)


def _z3(fact: Formula, premises: Premises) -> Formulas:
    """Falsity, if z3 finds the premises contradictory as statements about polynomials."""
    require(fact is FALSE, "z3 proves only contradictions")
    require_unsatisfiable(premise.fact for premise in premises)
    return _inherited(premises)


def _axiom(name: str) -> Rule:
    def rule(fact: Formula, premises: Premises, *terms: Term) -> Formulas:
        defined, conditions, conclusion = AXIOMS[name](*terms)
        evident = _evident(premises)
        require(all(map(evident.is_defined, defined)), "a term may be undefined")
        require(all(map(evident.shows, conditions)), "a condition is unmet")
        require(fact is conclusion, "this is not the axiom's conclusion")
        return _inherited(premises)

    return rule


RULES: dict[str, Rule] = {
    "assume": _assume,
    "cases": _cases,
    "both": _both,
    "part": _part,
    "either": _either,
    "alternatives": _alternatives,
    "generalise": lambda fact, premises, j: _generalise(fact, premises, j),
    "induction": _induction,
    "specialise": _specialise,
    "exhibit": _exhibit,
    "choose": _choose,
    "eigenvector": _eigenvector,
    "algebra": _algebra,
    "normalise": _normalise,
    "rewrite": _rewrite,
    "instantiate": _instantiate,
    "mean-value": _mean_value,
    "enclose": _enclose,
    "z3": _z3,
    **{name: _axiom(name) for name in AXIOMS},
}
