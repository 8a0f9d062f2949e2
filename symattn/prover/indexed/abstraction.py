"""Handing an obligation to the scalar prover, with a variable for each part it need not see."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from symattn.kernel.axioms import AXIOMS
from symattn.kernel.errors import Unable
from symattn.kernel.operators import FALSE, NONNEGATIVE, ZERO, has_sign, is_integer
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import INTEGER, REAL, Formula, Term, rebuilt, variable
from symattn.prover.indexed.forms import OPAQUE, is_root, opaque_parts, outer_parts, unique
from symattn.prover.indexed.setting import Setting, assume
from symattn.prover.scalar import ScalarHints, ScalarProving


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
) -> Theorem:
    """The goal, if it follows from the premises whatever the hidden terms and the sums are."""
    hidden = list(hidden)
    if roots := [] if hidden else _lengths(setting, goal, premises):
        premises, hidden = (
            [*premises, *(fact for _, facts in roots for fact in facts)],
            [r for r, _ in roots],
        )
    abstract, search = Abstraction(setting, hidden), setting.search
    wanted, given = abstract(goal), {abstract(premise.fact): premise for premise in premises}
    key = ("hinted" if hints else "scalar", *given)
    if key not in setting.shared.notes:
        assumed = list(map(assume, given))
        setting.shared.notes[key] = ScalarProving(assumed, search, hints or ScalarHints()), {}
    proving, tried = setting.shared.notes[key]
    remarks = search.remarks
    search.remarks = {} if abstract.names else remarks  # they would name our variables
    try:
        for n in range(last_round + 1):
            if (wanted, n) not in tried:
                search.tick(4)
                tried[wanted, n] = (
                    proving.contradiction(n) if goal is FALSE else proving.prove(wanted, n)
                )
            if found := tried[wanted, n]:
                break
        else:
            raise Unable("the scalar prover finds no proof")
    finally:
        search.remarks = remarks
    used = [premise for fact, premise in given.items() if fact in found.hypotheses]
    for premise in used:
        setting.note_defined(premise)
    mentioned = {x for fact in (found.fact, *found.hypotheses) for x in fact.free}
    values = {x: term for x, term in abstract.values.items() if x in mentioned}
    pairs = [term for pair in values.items() for term in pair]
    return derive("instantiate", goal, [found, *used, *setting.support(*values.values())], *pairs)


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
