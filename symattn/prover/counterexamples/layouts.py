"""The whole numbers that fix a claim's extent: sizes, indices, and integers that end a range."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice
from math import prod

from symattn.kernel.claims import Claim, formula, joined
from symattn.kernel.errors import Unable
from symattn.kernel.points import TRUE, Value, holds
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    OPERATORS,
    SIZE,
    Formula,
    Term,
    ends,
    is_whole_range,
    num,
    variable,
)
from symattn.prover.budget import Search
from symattn.prover.shapes import all_parts

RANGES = ("sum", "prod", "greatest", "all", "any", "vector")
MOST_WORK = 400_000  # subterms that the kernel may have to write out; about a second
_LONGEST_FREE = 6  # a longer array has runs of equal entries
_SMALL = [0, *(n * sign for n in range(1, 13) for sign in (1, -1))]


@dataclass(frozen=True)
class Layout:
    whole: Mapping[Term, int]
    runs: Mapping[Term, tuple[int, ...]] = field(default_factory=dict)  # of equal entries, by size

    def length(self, size: Term) -> int:
        if size.op in ("add", "mul"):
            return (sum if size.op == "add" else prod)(map(self.length, size.args))
        return int(size.number) if size.op == "num" else self.whole[size]

    def runs_of(self, size: Term) -> tuple[int, ...]:
        n = self.length(size)
        return self.runs.get(size) or ((1,) * n if n <= _LONGEST_FREE else (1, 1, n - 2))

    @property
    def sizes(self) -> dict[Term, int]:
        return {x: n for x, n in self.whole.items() if x.op == SIZE}

    def generic(self, x: Term) -> Value:
        """The variable's value, with an unknown for each run of its entries."""

        def filled(name: str, shape: tuple[Term, ...]) -> Value:
            if not shape:
                return variable(name)
            runs = enumerate(self.runs_of(shape[0]))
            return tuple(part for k, n in runs for part in [filled(f"{name}[{k}]", shape[1:])] * n)

        if x.op == ARRAY:
            return filled(x.name, x.shape)
        return num(self.whole[x]) if x in self.whole else x


class Extent:
    """What a claim, or its assumptions alone, need to be written out."""

    def __init__(self, claim: Claim, refuting: bool) -> None:
        self.variables = claim.variables
        self.assumed = [formula(statement) for statement in claim.assume]
        self.shown = [formula(statement) for statement in claim.show] if refuting else []
        self.wholes = [joined("and", *parts or [TRUE]) for parts in (self.assumed, self.shown)]
        self.assumed_parts = all_parts(self.wholes[0])
        self.parts = list(dict.fromkeys(p for f in self.assumed + self.shown for p in all_parts(f)))
        places = [end for part in self.parts if part.op in RANGES for end in ends(part)]
        places += [j for part in self.parts if part.op == "entry" for j in part.args[1:]]
        counting = {x for place in places for x in place.free if x.op == INTEGER}
        self.sizes = [x for x in self.variables if x.op == SIZE]
        self.counters = [x for x in self.variables if x in counting]
        self.indices = [x for x in self.variables if x.op == INDEX]
        self.has_eigenvalues = any(part.op == "top" for part in self.parts)
        self._discrete = self.sizes + self.counters + self.indices
        self._conditions = [f for f in self.assumed if f.free and f.free <= set(self._discrete)]

    @cached_property
    def is_exchangeable(self) -> bool:
        """Whether entries count only by their values, and by their order against an index."""
        places = {part for part in self.parts if part.op in ("bound", INDEX)}
        tests = {a - b for a in places for b in places if INDEX in (a.op, b.op)}
        negated = {-place for place in places}
        for part in self.parts:
            if part.op == "entry":
                pairs = zip(part.args[1:], part.args[0].shape, strict=True)
                is_fine = all(
                    j in places or j in (num(0), n - 1) or n.op == "num" for j, n in pairs
                )
            elif part.op in RANGES:
                is_fine = is_whole_range(*ends(part)) and part.op != "vector"
                is_fine &= ends(part)[1].op in (SIZE, "num") and part.args[-1] not in places
            else:
                used = (
                    part.args[1:]
                    if part.op in ("fact", "if") and part.args[0] in tests
                    else part.args
                )
                is_fine = part in tests | negated or (places | negated | tests).isdisjoint(used)
            if not is_fine:
                return False
        return True

    def work(self, layout: Layout) -> int:
        """About how many subterms there are, written out."""
        seen: dict[tuple[Term, tuple[int, ...]], int] = {}

        def reach(end: Term, lengths: tuple[int, ...]) -> int:
            if end.op == "num" or end in layout.whole:
                return abs(layout.length(end))
            inside = [reach(arg, lengths) for arg in end.args]
            return (prod if end.op == "mul" else sum)(inside) if inside else max(lengths, default=1)

        def visit(part: Term, lengths: tuple[int, ...]) -> None:
            key = part, tuple(n for k, n in enumerate(lengths) if part.loose >> k & 1)
            if key not in seen:
                first = OPERATORS[part.op].binds_from or len(part.args)
                length = reach(ends(part)[1], lengths) if part.op in RANGES else 1
                seen[key] = prod(key[1]) * length
                for n, arg in enumerate(part.args):
                    visit(arg, lengths if n < first else (length, *lengths))

        for whole in self.assumed + self.shown:
            visit(whole, ())
        arrays = [x.shape for x in self.variables if x.shape]
        return sum(seen.values()) + sum(prod(map(layout.length, shape)) for shape in arrays)

    def layouts(self, search: Search, only_sizes: bool = False) -> Iterator[Layout]:
        """Those that the assumptions on whole numbers allow, smallest first."""
        variables, indices = (self.sizes, []) if only_sizes else (self._discrete, self.indices)
        options, tried = [self._values(x) for x in variables], count(1)
        for rank in range(1 + sum(len(values) - 1 for values in options)):
            for choice in _of_rank(options, rank):
                layout = Layout(dict(zip(variables, choice, strict=True)))
                search.tick(int(next(tried) % 10 == 0))
                if all(layout.whole[i] < layout.length(i.sizes[0]) for i in indices):
                    search.tick(len(self._conditions))
                    if self.allows(layout.whole):
                        yield layout

    def _values(self, x: Term) -> list[int]:
        """The least values that the assumptions on x alone allow, with some near their numbers."""
        numbers = (p.number for f in self._conditions for p in all_parts(f) if p.op == "num")
        near = {int(abs(number).floor()) + step for number in numbers for step in (-1, 0, 1, 2)}
        far = near | {-n for n in near} | {2**k for k in range(4, 21)}
        lowest = {SIZE: 1, INDEX: 0}.get(x.op)
        values = dict.fromkeys([*_SMALL, *sorted(sorted(far, reverse=True), key=abs)])
        allowed = (n for n in values if (lowest is None or n >= lowest) and self.allows({x: n}))
        is_tied = any(x in f.free and len(f.free) > 1 for f in self._conditions)
        return list(islice(allowed, 24 if is_tied or x.op != SIZE else 8))

    def diagonal(self, rank: int) -> Layout | None:
        """The sizes, each at the same place among its values, if the assumptions allow that."""
        whole = {x: values[rank] for x in self.sizes if len(values := self._values(x)) > rank}
        return Layout(whole) if len(whole) == len(self.sizes) and self.allows(whole) else None

    def allows(self, whole: Mapping[Term, int]) -> bool:
        """Whether the assumptions that are about just these variables hold."""
        return all(_may_hold(f, whole) for f in self._conditions if f.free <= whole.keys())


def _may_hold(condition: Formula, whole: Mapping[Term, int]) -> bool:
    is_long = any(part.op in RANGES for part in all_parts(condition))
    if not is_long or max(map(abs, whole.values())) < 100:
        with suppress(Unable):
            return holds(condition, {x: num(n) for x, n in whole.items()})
    return True


def _of_rank(options: list[list[int]], rank: int) -> Iterator[tuple[int, ...]]:
    """One value from each list, at places that add up to the rank."""
    if not options:
        yield from [()] if rank == 0 else []
        return
    for place, value in enumerate(options[0][: rank + 1]):
        yield from ((value, *rest) for rest in _of_rank(options[1:], rank - place))
