"""Handing an obligation to the scalar prover, with a variable for each part it need not see."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product as choices

from symattn.kernel.axioms import AXIOMS
from symattn.kernel.errors import Unable
from symattn.kernel.evidence import Evident
from symattn.kernel.normal import equal
from symattn.kernel.operators import FALSE, NONNEGATIVE, ZERO, has_sign, is_integer
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import INTEGER, REAL, Formula, Term, rebuilt, total, variable
from symattn.prover.indexed.forms import OPAQUE, is_root, opaque_parts, outer_parts, unique
from symattn.prover.indexed.setting import Setting, assume
from symattn.prover.scalar import ScalarHints, ScalarProving

_MOST_ADDED, _SHORT = 4, 60


class Abstraction:
    def __init__(self, setting: Setting, hidden: Iterable[Term] = ()) -> None:
        self._setting = setting
        self._hidden = {term for term in hidden if term.free}
        self.names: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Term:
        if term not in self.names:
            if not (term.op in OPAQUE or term in self._hidden or self._hides_undefined(term)):
                return rebuilt(term, map(self, term.args)) if term.args else term
            kind = INTEGER if is_integer(term) else REAL
            self.names[term] = variable(f"#v{len(self.names)}", kind)
        return self.names[term]

    def _hides_undefined(self, term: Term) -> bool:
        """A variable always has a value, which a sum in a branch not taken may lack."""
        with suppress(Unable):
            self._setting.support(*opaque_parts(term) if term.op == "if" else ())
            return False
        return True

    @property
    def values(self) -> dict[Term, Term]:
        return {x: term for term, x in self.names.items()}


def abstractly(
    setting: Setting,
    goal: Formula,
    premises: Sequence[Theorem] = (),
    hidden: Iterable[Term] = (),
    last_round: int = 0,
    hints: ScalarHints | None = None,
    witness: Term | None = None,
) -> Theorem:
    """The goal, if it follows from the premises whatever the hidden terms and the sums are.

    A witness is equal to the goal's term, and has its sign evidently. That spares the search.
    """
    hidden = list(hidden)
    if roots := [] if hidden else _lengths(setting, goal, premises):
        premises, hidden = (
            [*premises, *(fact for _, facts in roots for fact in facts)],
            [r for r, _ in roots],
        )
    abstract = Abstraction(setting, hidden)
    wanted, given = abstract(goal), {abstract(premise.fact): premise for premise in premises}
    setting.search.tick(2)
    witnesses = [abstract(witness)] if witness else _added_up(list(given)) if hidden else []
    found = _by_a_witness(wanted, list(given), witnesses) or _by_the_scalar_prover(
        setting, wanted, list(given), last_round, hints, bool(abstract.names)
    )
    used = [premise for fact, premise in given.items() if fact in found.hypotheses]
    for premise in used:
        setting.note_defined(premise)
    mentioned = {x for fact in (found.fact, *found.hypotheses) for x in fact.free}
    values = {x: term for x, term in abstract.values.items() if x in mentioned}
    pairs = [term for pair in values.items() for term in pair]
    return derive("instantiate", goal, [found, *used, *setting.support(*values.values())], *pairs)


def _added_up(facts: list[Formula]) -> list[Term]:
    """The ways to add up a few facts, as the links of a chain are."""
    if len(facts) > _MOST_ADDED or any(fact.op != "fact" for fact in facts):
        return []
    ways = [[f.term * side for side in (1, -1) if -side not in f.signs] for f in facts]
    return [total(parts) for parts in choices(*filter(None, ways))]


def _by_a_witness(goal: Formula, facts: list[Formula], witnesses: list[Term]) -> Theorem | None:
    evident = Evident(facts)
    for witness in witnesses if goal.size < _SHORT and evident.is_defined(goal.term) else ():
        if evident.shows(has_sign(witness, goal.signs)) and equal(goal.term, witness):
            return derive("algebra", goal, map(assume, facts), witness)
    return None


def _by_the_scalar_prover(
    setting: Setting,
    goal: Formula,
    facts: list[Formula],
    last_round: int,
    hints: ScalarHints | None,
    is_renamed: bool,
) -> Theorem:
    search, key = setting.search, ("hinted" if hints else "scalar", *facts)
    if key not in setting.shared.notes:
        assumed = list(map(assume, facts))
        setting.shared.notes[key] = ScalarProving(assumed, search, hints or ScalarHints()), {}
    proving, tried = setting.shared.notes[key]
    remarks = search.remarks
    search.remarks = {} if is_renamed else remarks  # they would name our variables
    try:
        for n in range(last_round + 1):
            if (goal, n) not in tried:
                search.tick(4)
                tried[goal, n] = (
                    proving.contradiction(n) if goal is FALSE else proving.prove(goal, n)
                )
            if tried[goal, n]:
                found: Theorem = tried[goal, n]
                return found
    finally:
        search.remarks = remarks
    raise Unable("the scalar prover finds no proof")


def _lengths(
    setting: Setting, goal: Formula, premises: Sequence[Theorem]
) -> list[tuple[Term, list[Theorem]]]:
    """The roots of single sums, with facts that let the scalar prover do without the roots."""

    def facts(root: Term) -> list[Theorem]:
        with suppress(Unable):
            square = has_sign(root.args[0] - root**2, ZERO)
            defined = setting.evidently(root, NONNEGATIVE)
            return [defined, abstractly(setting, square, [defined], root.args)]
        return []

    parts = unique(p for f in (goal, *(t.fact for t in premises)) for p in outer_parts(f))
    roots = [part for part in parts if is_root(part) and part.args[0].op == "sum"]
    found = [(root, setting.noted(("root", root), partial(facts, root))) for root in roots]
    return [pair for pair in found if pair[1]]


def axiom(setting: Setting, name: str, *terms: Term) -> Theorem:
    """An axiom's conclusion, with its conditions proved here."""
    defined, conditions, conclusion = AXIOMS[name](*terms)
    premises = [*setting.support(*defined), *map(setting.show, conditions)]
    return derive(name, conclusion, premises, *terms)
