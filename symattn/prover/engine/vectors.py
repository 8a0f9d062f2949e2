"""Facts about products of vectors, after which each product is just a real unknown."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, product

from flint import fmpq

from symattn.kernel.bilinear import Combination, Word, spelt, transposed, written
from symattn.kernel.claims import NONNEGATIVE, ZERO, gap
from symattn.kernel.definitions import norm
from symattn.kernel.normal import BILINEAR, equal, normal
from symattn.kernel.polynomials import Ratio
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import (
    MATRIX,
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
from symattn.prover.engine import steps
from symattn.prover.engine.context import Context
from symattn.prover.engine.goals import Prover
from symattn.prover.shapes import all_parts, ordered, unknowns

_MOST_EQUATIONS = 150
_MOST_FACTS = 60
_PRODUCTS = ("matmul", "frobenius")
Rule = tuple[Word, Term, Theorem]  # a word, an equal term, and the equation


def products_in(terms: Iterable[Term]) -> list[Term]:
    parts = (part for term in terms for part in all_parts(term))
    return [p for p in ordered(parts) if p.op in _PRODUCTS and not has_token(p)]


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
            scale = -1 / (parts[word].constant or fmpq(1))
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


def _exposed(part: Term, word: Word) -> Iterator[Term]:
    """Ways to write a product of two words so that `word` is a subterm of it."""
    u, v = map(_letters, part.args)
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
        solved = x not in new.free or not BILINEAR.combination(new)
        if len(word) == 1 and x.op in SORTS and x not in context.rewrites and settled and solved:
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
        if part.sort == REAL and part.op in _PRODUCTS:
            for way in _exposed(part, word):
                with suppress(RuleError):
                    before = _with_part(x, part, way)
                    after = replace(before, {old: new})
                    same = replace(before - after, {old: new})
                    support = [equation, *context.support(same)]
                    if equal(same, num(0)):
                        zero = steps.algebra(same, ZERO, num(0), support)
                        yield steps.rewritten(zero, before - after, equation, old, new)


def inequalities(context: Context, terms: list[Term]) -> tuple[list[Theorem], list[Theorem]]:
    """Inequalities between the terms' own products, and those that bring in new products."""
    atoms = [x for term in terms for x in _unknowns_of(context, term)]
    found = _inequalities(context, terms, atoms)
    direct = [t for t in found if set(_unknowns_of(context, t.fact.term)) <= set(atoms)]
    return direct, [theorem for theorem in found if theorem not in direct]


def _inequalities(context: Context, terms: list[Term], atoms: list[Term]) -> list[Theorem]:
    """Instances of Cauchy-Schwarz, the triangle inequality and |AB| <= |A||B|."""
    lengths = {normal(inner(u, u)): u for u in _measured(terms)}
    measured = list(lengths.values())
    found = [context.algebra(inner(u, u), NONNEGATIVE, inner(u, u)) for u in measured]
    instances = [*_on_products(products_in(atoms) + products_in(terms))]
    instances += [("triangle", u, v) for u, v in _triangles(lengths)]
    mixed = {x for x in atoms if x.op in _PRODUCTS and x.args[0] is not x.args[1]}
    mixed -= {x for u in measured for x in unknowns(normal(inner(u, u)).term)} - set(_bare(terms))
    for u, v in combinations(measured, 2):
        if u.sort == v.sort and _is_relevant(inner(u, v), mixed):
            instances += [("cauchy-schwarz", u, v), ("cauchy-schwarz", u, -v)]
    for name, u, v in list(dict.fromkeys(instances))[:_MOST_FACTS]:
        with suppress(RuleError):
            found.append(steps.axiom(name, [u, v], *context.support(u, v)))
    vectors = [u for u in measured if u.sort == VECTOR]
    for W, u, v in product((u for u in measured if u.sort == MATRIX), vectors, vectors):
        if len(found) < 2 * _MOST_FACTS and _is_relevant(u @ (W @ v), mixed):
            found += [_score_bound(context, u, W, w) for w in (v, -v)]
    return found


def _bare(terms: list[Term]) -> list[Term]:
    """The atoms of the products that the terms write out, as opposed to those inside norms."""
    crossed = [p for p in products_in(terms) if p.sort == REAL and p.args[0] is not p.args[1]]
    return [x for part in crossed for x in unknowns(normal(part).term)]


def _is_relevant(term: Term, atoms: set[Term]) -> bool:
    """Whether at least half of the term's products are among these."""
    found = unknowns(normal(term).term)
    return bool(found) and 2 * len(atoms.intersection(found)) >= len(found)


def _on_products(products: list[Term]) -> Iterator[tuple[str, Term, Term]]:
    for part in products:
        u, v = part.args
        if part.sort != REAL:
            yield "norm-of-product", u, v
        elif u is not v:
            yield from (("cauchy-schwarz", u, v), ("cauchy-schwarz", u, -v))


def _triangles(lengths: dict[Ratio, Term]) -> Iterator[tuple[Term, Term]]:
    for u in lengths.values():
        while u.op == "add":
            u, last = total(u.args[:-1]), u.args[-1]
            yield u, last
    for u, v in combinations(lengths.values(), 2):
        for w in (v, -v) if u.sort == v.sort else ():
            if normal(inner(u + w, u + w)) in lengths:
                yield u, w


def _score_bound(context: Context, u: Term, W: Term, v: Term) -> Theorem:
    """u.Wv <= |u| |W| |v|."""
    support = context.support(u, W, v)
    outer = steps.axiom("cauchy-schwarz", [u, W @ v], *support)
    inside = steps.axiom("norm-of-product", [W, v], *support)
    bound = norm(u) * norm(W) * norm(v) - u @ (W @ v)
    witness = outer.fact.term + norm(u) * inside.fact.term
    return context.algebra(bound, NONNEGATIVE, witness, outer, inside)
