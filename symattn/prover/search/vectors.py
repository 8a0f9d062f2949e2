"""Facts about products of vectors, after which each product is just a real unknown."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations

from symattn.kernel.bilinear import Combination, Word, spelt, transposed, written
from symattn.kernel.claims import NONNEGATIVE, ZERO, gap
from symattn.kernel.normal import BILINEAR, equal, normal
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import (
    REAL,
    SORTS,
    VECTOR,
    RuleError,
    Term,
    build,
    has_token,
    inner,
    num,
    replace,
    total,
)
from symattn.prover.search import steps
from symattn.prover.search.context import Context
from symattn.prover.search.goals import Prover
from symattn.prover.shapes import all_parts, ordered, unknowns

_MOST_EQUATIONS = 150
_MOST_FACTS = 60
Rule = tuple[Word, Term, Theorem]  # a word, an equal term, and the equation


def products_in(terms: Iterable[Term]) -> list[Term]:
    parts = (part for term in terms for part in all_parts(term))
    return [p for p in ordered(parts) if p.op in ("matmul", "frobenius") and not has_token(p)]


def _measured(terms: Iterable[Term]) -> list[Term]:
    """The vectors and matrices whose norms the terms mention."""
    return [p.args[0] for p in products_in(terms) if p.sort == REAL and p.args[0] is p.args[1]]


def word_rules(prover: Prover, terms: list[Term]) -> list[Rule]:
    """For each vector or matrix known to vanish, its longest word in terms of the others."""
    rules = []
    for u in _measured(terms):
        zero = prover.prove(inner(u, u), ZERO)
        parts = BILINEAR.combination(u) if zero else {}
        solvable = [word for word, c in parts.items() if c.constant is not None]
        if zero and solvable:
            word = max(solvable, key=lambda w: (_is_alone(w, parts), len(w), spelt(w).order))
            scale = -1 / (parts[word].constant or 1)
            rest = {w: c.scaled(scale) for w, c in parts.items() if w != word}
            new = written(rest) if rest else num(0) * spelt(word)
            witness = inner(u, u) * num(scale**2)
            equation = prover.context.algebra(gap(spelt(word), new), ZERO, witness, zero)
            rules.append((word, new, equation))
    return rules


def _is_alone(word: Word, parts: Combination) -> bool:
    """Whether the word is a variable that the rest of the combination does not mention."""
    others = (t for w, c in parts.items() if w != word for t in (spelt(w), c.term))
    return len(word) == 1 and word[0].op in SORTS and all(word[0] not in t.free for t in others)


def _letters(term: Term) -> Word:
    return (term.args[0], *_letters(term.args[1])) if term.op == "matmul" else (term,)


def _exposed(product: Term, word: Word) -> Iterator[Term]:
    """Ways to write a product of two words so that `word` is a subterm of it."""
    u, v = map(_letters, product.args)
    for a, b in ((u, v), (v, u)):
        if a[-1].sort == VECTOR:
            chains = [(a[-1], transposed(a[:-1]) + b)]
        else:
            ring = transposed(a) + b
            turns = (ring[i:] + ring[:i] for i in range(len(ring)))
            chains = [(transposed(turn[:1])[0], turn[1:]) for turn in turns]
        for start, chain in chains:
            for i in range(len(chain)):
                if chain[i : i + len(word)] == word:
                    yield inner(start, spelt((*chain[:i], spelt(word), *chain[i + len(word) :])))


def _with_part(term: Term, old: Term, new: Term) -> Term:
    """Like `replace`, but also under a sum. The kernel checks that the value is unchanged."""
    if term is old or old not in all_parts(term):
        return new if term is old else term
    return build(term.op, tuple(_with_part(arg, old, new) for arg in term.args), term.data)


def use_equations(context: Context, rules: list[Rule], terms: list[Term]) -> None:
    """Eliminate variables, and equate each product with what the other rules turn it into."""
    for word, new, equation in rules:
        x = word[0]
        settled = not any(old.op in SORTS and old in new.free for old in context.rewrites)
        if len(word) == 1 and x.op in SORTS and x not in context.rewrites and settled:
            if x not in new.free or not BILINEAR.combination(new):
                context.substitute(x, new, equation)
    pending = list(ordered(x for term in terms for x in _unknowns_of(context, term)))
    seen, equations = set(pending), []
    for x in pending:
        for rule in rules:
            for equation in _applied(context, x, rule):
                equations.append(equation)
                fresh = [y for y in _unknowns_of(context, equation.fact.term) if y not in seen]
                seen.update(fresh)
                pending += fresh * (len(equations) < _MOST_EQUATIONS)
    for equation in equations:
        context.add(equation)


def _unknowns_of(context: Context, term: Term) -> tuple[Term, ...]:
    for old, (new, _) in context.rewrites.items():
        term = replace(term, {old: new})
    with suppress(RuleError):
        return unknowns(normal(term).term)
    return ()


def _applied(context: Context, x: Term, rule: Rule) -> Iterator[Theorem]:
    """Equations between the unknown and what one use of the rule makes of it."""
    word, new, equation = rule
    old = spelt(word)
    for part in all_parts(x):
        if part.sort == REAL and part.op in ("matmul", "frobenius"):
            for way in _exposed(part, word):
                with suppress(RuleError):
                    before = _with_part(x, part, way)
                    after = replace(before, {old: new})
                    same = replace(before - after, {old: new})
                    support = [equation, *context.support(same)]
                    if equal(same, num(0)):
                        zero = steps.algebra(same, ZERO, num(0), support)
                        yield steps.rewritten(zero, before - after, equation, old, new)


def inequalities(context: Context, terms: list[Term]) -> list[Theorem]:
    """Instances of Cauchy-Schwarz, the triangle inequality and |AB| <= |A||B| for these terms."""
    atoms = [x for term in terms for x in _unknowns_of(context, term)]
    instances: dict[tuple[str, Term, Term], None] = {}
    for product in products_in(atoms) + products_in(terms):
        u, v = product.args
        if product.sort != REAL:
            instances["norm-of-product", u, v] = None
        elif u is not v:
            instances |= dict.fromkeys([("cauchy-schwarz", u, v), ("cauchy-schwarz", u, -v)])
    measured = _measured(terms)
    for u in measured:
        while u.op == "add":
            u, last = total(u.args[:-1]), u.args[-1]
            instances["triangle", u, last] = None
    lengths = {normal(inner(u, u)): u for u in measured}
    for u, v in combinations(lengths.values(), 2):
        for w in (v, -v) if u.sort == v.sort else ():
            if normal(inner(u + w, u + w)) in lengths:
                instances["triangle", u, w] = None
    found = [context.algebra(inner(u, u), NONNEGATIVE, inner(u, u)) for u in measured]
    for name, u, v in list(instances)[:_MOST_FACTS]:
        with suppress(RuleError):
            found.append(steps.axiom(name, [u, v], *context.support(u, v)))
    return found
