"""The textbook's words for vectors and matrices, found again in a term that the kernel unfolded.

A word's definition in Textbook.v is the very text of its pattern, so Coq needs no lemma for it.
Patterns are therefore compared as they read, not as they are built.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from symattn.coq.reading import named_reading, sides
from symattn.kernel.claims import meaning
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    SIZE,
    VARIABLES,
    Term,
    bind,
    generic,
    make,
    num,
    opened,
    over,
    remembered,
    replace,
    variable,
)

_MOST_TOKENS = 4
_BINDERS = ("sum", "prod", "greatest", "vector")


@dataclass(frozen=True)
class Phrase:
    """A word and its arguments. The tokens, if any, follow as one list."""

    word: str
    arguments: tuple[Term, ...]
    tokens: tuple[Term, ...] = ()


@cache
def _patterns() -> list[tuple[Phrase, Term]]:
    """Each word comes before those that it is made of."""
    n, m, eps = variable("#n", SIZE), variable("#m", SIZE), variable("#eps")
    i, k = (variable(name, INDEX, n) for name in ("#i", "#k"))
    low, high = (variable(name, INTEGER) for name in ("#low", "#high"))
    x, y, *tokens = (variable(f"#x{count}", ARRAY, n) for count in range(2 + _MOST_TOKENS))
    A, W = variable("#A", ARRAY, m, n), variable("#W", ARRAY, n, n)

    def whole(op: str, *args: Term) -> Term:
        return meaning(make(op, *args))

    found = [
        (Phrase("attn_of_rows", (m, n, W, x, A)), whole("attn", W, x, A)),
        (Phrase("layernorm", (n, x, eps, i)), opened(whole("layernorm", x, eps), i)),
        (Phrase("rmsnorm", (n, x, eps, i)), opened(whole("rmsnorm", x, eps), i)),
        (Phrase("softmax", (n, x, i)), opened(whole("softmax", x), i)),
        (Phrase("basis", (i, k)), opened(whole("basis", n, i), k)),
        (Phrase("frobenius", (m, n, A)), whole("norm", A)),
        (Phrase("opnorm", (m, n, A)), whole("opnorm", A)),
        (Phrase("kl", (n, x, y)), whole("kl", x, y)),
        (Phrase("dot", (n, x, y)), whole("matmul", x, y)),
        *((Phrase(op, (n, x)), whole(op, x)) for op in ("logsumexp", "norm", "entropy", "mean")),
        (
            Phrase("minimum", (low, high, x)),
            -over("greatest", low, high, lambda j: -make("entry", x, j)),
        ),
    ]
    lists = [tuple(tokens[:count]) for count in range(1, _MOST_TOKENS + 1)]
    return [
        *((Phrase("attn", (n, W, x), X), whole("attn", W, x, make("list", *X))) for X in lists),
        *found,
    ]


@remembered
def phrase_of(term: Term) -> Phrase | None:
    for phrase, pattern in _patterns() if term.op != "given" else ():
        match = _Match(term)
        if match.fits(pattern, term, {}) and match.is_complete():
            arguments, tokens = (
                tuple(match.values[x] for x in part) for part in (phrase.arguments, phrase.tokens)
            )
            if phrase.word != "dot" or all(x.args[1].loose for x in arguments[1:]):
                return Phrase(phrase.word, arguments, tokens)
    return None


def _bare(term: Term) -> Term:
    while term.op == "given":
        term = term.args[0]
    return term


def _parts(term: Term) -> tuple[object, tuple[Term, ...]]:
    """How a term reads, and the operands that are outside any binder."""
    if term.op in _BINDERS:
        return term.op, term.args[: 1 if term.op == "vector" else 2]
    if term.op == "if":
        return term.signs, (*sides(term.args[0]), *term.args[1:])
    if term.op == "top":
        return term.op, term.args
    if term.op in (*VARIABLES, "entry", "diff", "root"):
        return term, ()
    reading = named_reading(term)
    return (reading.lemma, reading.others), reading.operands


class _Match:
    def __init__(self, whole: Term) -> None:
        self.whole, self.values = whole, dict[Term, Term]()
        self._entries: list[tuple[Term, Term, dict[Term, Term]]] = []

    def fits(self, pattern: Term, term: Term, places: dict[Term, Term]) -> bool:
        """`places` has the term's variable for each of the pattern's that is bound around it."""
        pattern, term = _bare(pattern), _bare(term)
        if pattern.op == "entry":
            array, *subscripts = pattern.args
            if len(set(subscripts) & set(places)) < len(subscripts):
                self._entries.append((pattern, term, places))
                return True
            for j in reversed(subscripts):
                term = bind("vector", places[j], num(1), term)
            return self._takes(array, term, places)
        if pattern.op in VARIABLES:
            return (pattern.op != INDEX or term.op == INDEX) and self._takes(pattern, term, places)
        (kind, wanted), (other, found) = _parts(pattern), _parts(term)
        pairs = zip(wanted, found, strict=True)
        if kind != other or not all(self.fits(a, b, places) for a, b in pairs):
            return False
        if pattern.op not in _BINDERS:
            return True
        j, k = generic(pattern, *places), generic(term, self.whole, *places.values())
        return all(
            self.fits(opened(pattern, j, n), opened(term, k, n), {**places, j: k})
            for n in range(len(wanted), len(pattern.args))
        )

    def _takes(self, x: Term, value: Term, places: dict[Term, Term]) -> bool:
        is_outside = value.free.isdisjoint(places.values())
        return is_outside and self.values.setdefault(x, value) is value

    def is_complete(self) -> bool:
        """Whether the entries at other places, such as softmax's own, are the arrays' too."""
        for entry, term, places in self._entries:
            choices = (x for x in self._choices(entry, places) if self._entry(entry, x) is term)
            if (values := next(choices, None)) is None:
                return False
            self.values |= {x: value for x, value in values.items() if x not in places}
        return True

    def _choices(self, entry: Term, places: dict[Term, Term]) -> Iterator[dict[Term, Term]]:
        scalars = {x: value for x, value in self.values.items() if not x.shape} | places
        unknown = [j for j in entry.args[1:] if j.op == INDEX and j not in scalars]
        if not unknown:
            yield scalars
            return
        for i in sorted((x for x in self.whole.free if x.op == INDEX), key=lambda x: x.order):
            yield scalars | dict.fromkeys(unknown, i)

    def _entry(self, entry: Term, scalars: dict[Term, Term]) -> Term:
        value = self.values[entry.args[0]]
        for j in entry.args[1:]:
            value = opened(value, replace(j, scalars))
        return value
