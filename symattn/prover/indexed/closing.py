"""Closing a goal by the scalar prover, with each sum an unknown and the facts known of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import FALSE, ZERO, domain, exp, has_sign
from symattn.kernel.polynomials import factors, rational
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.signs import signs_by_form
from symattn.kernel.terms import ARRAY, REAL, Formula, Term, ends, num, opened, product, rebuilt
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.forms import (
    AGGREGATES,
    OPAQUE,
    aggregates,
    opaque_parts,
    operators_in,
    outer_parts,
    sides,
    unique,
    whole_parts,
)
from symattn.prover.indexed.grounding import bounds_on_terms, ground, places_for, sign_of
from symattn.prover.indexed.setting import Effort, Setting

_MOST_FACTS = 28


def unknowns(term: Term) -> list[Term]:
    """What the scalar prover takes for variables."""
    if term.op in OPAQUE or not term.args:
        return [term] if (term.free or term.args) and term.op != ARRAY else []
    return unique(x for arg in term.args for x in unknowns(arg))


def normalised(setting: Setting, theorem: Theorem) -> Theorem:
    setting.search.tick(1 + min(theorem.fact.size, 3000) // 20)
    fact = has_sign(normal(theorem.fact.term).term, theorem.fact.signs)
    found = theorem if fact is theorem.fact else derive("normalise", fact, [theorem])
    setting.note_defined(found)
    return found


def normal_form(setting: Setting, term: Term) -> Term:
    """The normal form of a term that is defined here. It is then known to be defined too."""
    return normalised(setting, setting.defined(term)).fact.term


def closed(
    setting: Setting,
    goal: Formula,
    extra: Sequence[Theorem] = (),
    last_round: int = 0,
    expand: bool = False,
) -> Theorem:
    """With `expand`, the unknowns are the sums of the normal form, and not those as written."""
    if not (expand or extra or aggregates(goal.term)):  # most goals need only what is said of them
        known = [t for t in ground(setting, places_for(setting, goal.term)) if t.fact.op == "fact"]
        with suppress(Unable):
            return abstractly(setting, goal, _only_about(goal.term, known))
    term = normal_form(setting, goal.term) if expand else goal.term
    facts, wanted = _facts(setting, goal.term, term, extra, expand), has_sign(term, goal.signs)
    found = None
    if not extra and len(facts) > len(near := _only_about(term, facts)) + 2:
        with suppress(Unable):
            found = abstractly(setting, wanted, near, last_round=min(1, last_round))
    found = found or abstractly(setting, wanted, facts, last_round=last_round)
    return found if term is goal.term else setting.since(goal.term, goal.signs, term, found)


def _only_about(term: Term, facts: Sequence[Theorem]) -> list[Theorem]:
    own = set(unknowns(term))
    return [t for t in facts if all(x in own or not x.args for x in unknowns(t.fact))]


def contradiction(setting: Setting, last_round: int = 0) -> Theorem:
    places = places_for(setting, *(theorem.fact for theorem in setting.known))
    facts = [theorem for theorem in ground(setting, places) if theorem.fact.op == "fact"]
    parts = unique(part for theorem in facts for part in opaque_parts(theorem.fact))
    with setting.shared.aside() as allowed:
        wholes = [part for part in parts if allowed and part.op in AGGREGATES]
        about = [t for part in wholes if (t := sign_of(setting, part))]
        about += [t for part in wholes for t in bounds_on_terms(setting, part, places)]
    premises = [*facts[-_MOST_FACTS:], *about]
    with suppress(Unable):
        return abstractly(setting, FALSE, premises, last_round=last_round)
    expanded = [normalised(setting, theorem) for theorem in premises]
    return abstractly(setting, FALSE, expanded, last_round=last_round)


def _facts(
    setting: Setting, written: Term, term: Term, extra: Sequence[Theorem], expand: bool
) -> list[Theorem]:
    def shaped(theorems: Sequence[Theorem]) -> list[Theorem]:
        return [normalised(setting, theorem) if expand else theorem for theorem in theorems]

    places = places_for(setting, written, *(theorem.fact for theorem in extra))
    if not places and _needs_an_entry(setting, term):
        places = (num(0),)
    facts, reached = shaped(extra), unknowns(term)
    reached = unique([*reached, *(x for theorem in facts for x in unknowns(theorem.fact))])
    rest = shaped([theorem for theorem in ground(setting, places) if theorem.fact.op == "fact"])
    reached = unique([*reached, *_known_sums_of(reached, rest, places)])
    links = [] if expand else _links(setting, reached, rest)
    links += _coincidences(setting, reached, rest, links)
    reached = unique([*reached, *(x for link in links for x in unknowns(link.fact))])
    for _ in range(3):
        linked = [t for t in rest if _is_linked(t, reached)]
        facts, rest = facts + linked, [theorem for theorem in rest if theorem not in linked]
        reached = unique([*reached, *(x for theorem in linked for x in unknowns(theorem.fact))])
    if "exp" in operators_in(term):
        facts += shaped([t for fact in facts if (t := _exponentiated(setting, fact))])
    sums = [x for x in reached if x.op in AGGREGATES]
    if expand:  # a sum of squares is evidently not negative only as it is written
        sources = (written, *(theorem.fact for theorem in (*extra, *setting.known)))
        inner = [p for source in sources for p in whole_parts(source) if p.op in AGGREGATES]
        sums = unique(sums + [p for p in inner if _is_among(p, reached)])
    with setting.shared.aside() as allowed:
        signs = shaped([t for part in sums if allowed and (t := sign_of(setting, part))])
        entries = {x for x in reached if x.op == "entry"}
        near = [part for part in sums if allowed and places and _reads_any(part, entries)]
        bounds = shaped([t for part in near for t in bounds_on_terms(setting, part, places)])
    bounds = [t for t in bounds if all(x in reached or not x.args for x in unknowns(t.fact))]
    gathered = (*links, *facts[:_MOST_FACTS], *signs, *bounds, *shaped(_domains(setting, written)))
    return list({t.fact: t for t in gathered if unknowns(t.fact)}.values())


def _needs_an_entry(setting: Setting, term: Term) -> bool:
    """Whether only a bound on entries may speak of the goal, as abs(x) <= t does of t >= 0."""
    general = (t.fact for t in setting.known if t.fact.op == "all")
    own = {x for x in term.free if x.op == REAL}
    return not opaque_parts(term) and any(own & fact.free for fact in general)


def _domains(setting: Setting, term: Term) -> list[Theorem]:
    """What was proved to show that the term is defined, which the scalar prover must show too."""
    needed = (domain(part) for part in outer_parts(term) if part.op in ("log", "pow"))
    unclear = (fact for fact in needed if fact and not signs_by_form(fact.term) <= fact.signs)
    return [setting.proved[fact] for fact in unclear if fact in setting.proved]


def _known_sums_of(
    reached: list[Term], facts: list[Theorem], places: tuple[Term, ...]
) -> Iterator[Term]:
    """The sums and maxima in known facts that run over entries which are in play."""
    entries = {x for x in reached if x.op == "entry"}
    for whole in (whole for theorem in facts for whole in aggregates(theorem.fact) if entries):
        for j in places if whole.op in ("sum", "greatest") else ():
            own = {x for x in unknowns(opened(whole, j)) if x.op == "entry"}
            if own and own <= entries:
                yield whole


def _exponentiated(setting: Setting, theorem: Theorem) -> Theorem | None:
    """From a >= log(b), that exp(a) >= b, which a goal about exponentials can use."""
    left, right = sides(theorem.fact.term)
    if (left.op == "log") == (right.op == "log") or opaque_parts(theorem.fact):
        return None
    with suppress(Unable):
        raised = has_sign(exp(left) - exp(right), theorem.fact.signs)
        return abstractly(setting, raised, [theorem], [left, right], last_round=1)
    return None


def _is_linked(theorem: Theorem, reached: list[Term]) -> bool:
    """A fact about other sums says nothing of ours just because it shares a variable."""
    own = unknowns(theorem.fact)
    opaque = [x for x in own if x.args]
    if len(opaque) == 1 and len(own) > 1 and any(x in reached for x in own):
        return opaque[0] in reached or opaque[0].op != "entry" or len(own) == 2
    return any(x in reached for x in opaque or own)


def _is_among(part: Term, reached: list[Term]) -> bool:
    with suppress(Unable):
        own = [x for x in unknowns(normal(part).term) if x.args]
        return bool(own) and all(x in reached for x in own)
    return False


def _reads_any(whole: Term, entries: set[Term]) -> bool:
    return whole.op in ("sum", "greatest") and (
        any(entry.args[0] in whole.free for entry in entries)
        or whole.args[-1].size > 6
        or not entries
    )


def _links(setting: Setting, reached: list[Term], facts: list[Theorem]) -> list[Theorem]:
    """Equations between unknowns that are written differently but differ by a plain factor."""
    own = [x for x in reached if x.args]
    cores: dict[Term, list[tuple[Term, Term]]] = {}
    for part in unique([*own, *(x for theorem in facts for x in opaque_parts(theorem.fact))]):
        with suppress(Unable):
            factor, core = _split(setting, part)
            cores.setdefault(core, []).append((part, factor))

    def equations() -> Iterator[Term]:
        for core, parts in cores.items():
            if core is num(1):
                yield from (part - factor for part, factor in parts if part in own)
            elif len(parts) > 1 and any(part in own for part, _ in parts):
                first, scale = min(parts, key=lambda pair: bool(pair[1].free))
                base = core if scale.free else first / scale
                yield from (
                    part - factor * base
                    for part, factor in parts
                    if scale.free or part is not first
                )

    found = []
    for equation in equations():
        with suppress(Unable):
            found.append(setting.since(equation, ZERO, num(0)))
    return found


def _coincidences(
    setting: Setting, reached: list[Term], facts: list[Theorem], links: list[Theorem]
) -> list[Theorem]:
    """Equations between sums that agree at all samples, though only what is known makes them."""
    own = [x for x in reached if x.op == "sum"]
    others = unique([*own, *(x for t in facts for x in aggregates(t.fact) if x.op == "sum")])
    linked, found = {x for link in links for x in opaque_parts(link.fact)}, []
    with setting.shared.aside() as allowed:
        for n, a in enumerate(own if allowed and setting.shared.asides == 1 else ()):
            for b in others[n + 1 : 12]:
                ratio = setting.samples.ratio(a, b) if ends(a) == ends(b) else None
                if ratio and abs(abs(ratio) - 1) < 1e-6 and not {a, b} <= linked:
                    equation = has_sign(a - b * round(ratio), ZERO)
                    found.append(setting.attempt(equation, Effort(1)))
    return [theorem for theorem in found if theorem]


def _split(setting: Setting, part: Term) -> tuple[Term, Term]:
    """(f, c) with part = f c, where only c holds sums and entries."""

    def split() -> tuple[Term, Term]:
        if part.op == "entry":
            return num(1), rebuilt(part, [part.args[0], *(normal(j).term for j in part.args[1:])])
        normal_form(setting, part)
        ratio = normal(part)
        if not ratio.top.terms:
            return num(0), num(1)
        (above, upper), (below, lower) = factors(ratio.top), factors(ratio.bottom)
        powers = [f.term ** rational(k) for f, k in upper.items()]
        powers += [f.term ** -rational(k) for f, k in lower.items()]
        simple = [power for power in powers if not opaque_parts(power)]
        return product([num(above / below), *simple]), product(p for p in powers if p not in simple)

    return setting.home(part).noted(("split", part), split)
