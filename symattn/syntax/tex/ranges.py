"""What stands under a sum or after a quantifier: its indices, their ranges, and its conditions."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from symattn.syntax.shapes import UndeclaredSize
from symattn.syntax.tex.context import Context, Index
from symattn.syntax.tex.names import index_name, letters_in
from symattn.syntax.tex.spellings import COMPARISONS
from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tex.trees import SYMBOL, Node, flat, split, unwrapped
from symattn.syntax.tex.values import Linear, combined, of_linear

_RISING, _FALLING = {"<": 1, "<=": 0}, {">": "<", ">=": "<="}
_End = tuple[list[Node], int]  # a term, and what to add to it to get the first or the last value


@dataclass
class _Run:
    name: str
    at: Token
    low: _End | None = None
    high: _End | None = None
    peer: list[Node] | None = None  # the i of j != i, whose size may stand in for its own
    is_ordered: bool = False  # given by inequalities, which do not say that it is an integer
    first: Linear | None = None
    last: Linear | None = None
    index: Index = field(default_factory=lambda: Index("", 0))


class Range:
    """Enter it to read the body. Then `clauses` knows the ranges that only the body tells."""

    def __init__(
        self,
        context: Context,
        below: list[Node],
        above: list[Node],
        at: Token,
        binds_all: bool = False,
        may_be_real: bool = False,
    ) -> None:
        self._context, self._at = context, at
        self._binds_all = binds_all  # whether both new letters of `i < j` run, as after "for all"
        self._may_be_real = may_be_real or binds_all  # as t is in the maximum over 0 <= t <= 1
        self._runs: dict[str, _Run] = {}
        self._conditions: list[list[Node]] = []
        self._tests: list[str] = []
        if below[:1] and below[0].text == r"\substack":
            below = unwrapped(below[1:])
        head, *tails = split(below, ":")
        self._read(_items(head, at))
        for condition in self._conditions:
            sides = set(map(index_name, split(condition, *COMPARISONS)))
            if binds_all and not self._runs.keys() & sides:
                raise two_ways(
                    "a statement after a range",
                    r"\text{ such that } before a condition",
                    "another claim by itself",
                    condition[0].token,
                )
            if self._runs and not self._runs.keys() & (sides | letters_in(condition)):
                raise two_ways(
                    "a part of a range with none of its indices",
                    "a new letter for another index",
                    "a colon before a condition",
                    condition[0].token,
                )
        self._conditions += tails
        if not self._runs:
            raise TexError("this names no new index; give it a letter that is not in use", at)
        for run in self._runs.values() if above else ():
            if run.high:
                raise TexError(f"{run.name} has two upper ends", at)
            run.high = (above, 0)

    @property
    def indices(self) -> list[Index]:
        return [run.index for run in self._runs.values()]

    @property
    def names(self) -> list[str]:
        return list(self._runs)

    def _read(self, items: list[list[Node]]) -> None:
        waiting: list[_Run] = []  # the i of `i, j = 1`
        for item in items[self._between_ends(items) :]:
            sides = split(item, *COMPARISONS, r"\in")
            signs = [n.text for n in item if n.text in COMPARISONS or n.text == r"\in"]
            name = index_name(sides[0])
            is_new = name is not None and name not in self._runs
            if name and is_new and signs in ([], ["="], [r"\in"]):
                waiting.append(self._run(name, item[0].token))
                if signs:
                    for run in waiting:
                        self._member(run, sides[0], signs[0], sides[1])
                    waiting = []
            elif not self._ordered(sides, signs, waiting):
                self._conditions.append(item)

    def _between_ends(self, items: list[list[Node]]) -> int:
        """Take in `1 <= i, j <= n`, and say how many items that was."""
        (low, *first), sign = split(items[0], *_RISING), _sign_in(items[0])
        if len(first) != 1 or not flat(low).isdigit():
            return 0
        names = [index_name(first[0])]
        for item in items[1:]:
            letter, *high = split(item, *_RISING)
            names.append(index_name(letter))
            if None in names or len(high) > 1 or len(set(names)) < len(names):
                break
            if high:
                for name in filter(None, names):
                    run = self._run(name, self._at)
                    run.low, run.high = (low, _RISING[sign]), (high[0], -_RISING[_sign_in(item)])
                    run.is_ordered = True
                return len(names)
        return 0

    def _run(self, name: str, at: Token) -> _Run:
        return self._runs.setdefault(name, _Run(name, at))

    def _member(self, run: _Run, letter: list[Node], sign: str, right: list[Node]) -> None:
        if sign == "=" and not any(node.text == r"\dots" for node in right):
            run.low = (right, 0)
            return
        whole, *removed = split(right, r"\setminus")
        for part in removed:
            if len(part) != 1 or part[0].text != r"\{":
                raise TexError("only a set that is written out can be left out", run.at)
            for item in split(part[0].inner, ","):
                self._conditions.append([*letter, Node(SYMBOL, "!=", run.at), *item])
        opener = whole[0].text if len(whole) == 1 else ""
        items = split(whole[0].inner if opener in ("[", r"\{") else whole, ",")
        texts = [flat(item) for item in items]
        if opener == "[" and len(items) == 1:
            run.high = (items[0], 0)
        elif opener != "[" and r"\dots" in texts[1:-1] and self._counts_up(items):
            run.low, run.high = (items[0], 0), (items[-1], 0)
        else:
            raise TexError(r"this set is not read; write [n] or \{a, \dots, b\}", run.at)
        run.low = run.low or ([], 1)

    def _counts_up(self, items: list[list[Node]]) -> bool:
        if len(items) != 4:
            return len(items) == 3
        first, second = (self._integer(item) for item in items[:2])
        return combined((1, second), (-1, first)) == {"": 1}

    def _ordered(self, sides: list[list[Node]], signs: list[str], waiting: list[_Run]) -> bool:
        """Take in `1 <= i < j <= n` or `j != i`, if it names a new index."""
        names = [index_name(side) for side in sides]
        fresh = [n for n in names if n and n not in self._runs and not self._context.lookup(n)]
        letters = {letter for side in sides for letter in letters_in(side)}
        # The k of `j != k` beside a running j is not this range's own.
        is_own = fresh[:1] == names[:1] or not self._runs.keys() & letters
        if set(signs) <= _FALLING.keys():
            sides, names, signs = sides[::-1], names[::-1], [_FALLING[s] for s in signs[::-1]]
        is_rising = set(signs) <= _RISING.keys()
        if len(sides) > 2 and is_rising and not self._runs:
            fresh = [name for name in names[1:-1] if name]
        if len(sides) == 2 and self._runs and not is_own:
            return False
        if not fresh or not signs or not (is_rising or signs == ["!="]):
            return False
        if len(sides) == 2 and len(fresh) == 2:
            a, b = fresh
            if self._binds_all:
                self._runs |= {name: _Run(name, self._at) for name in fresh}
                return False
            raise two_ways(
                f"a range that relates the new letters {a} and {b}",
                f"{a}, {b} : ... to run over both",
                "the fixed one among the declarations",
                self._at,
            )
        is_shared = not {run.name for run in waiting} & letters
        if signs == ["!="] and waiting and is_shared:
            raise two_ways(r"i, j \ne k", r"i \ne k, j \ne k", r"i, j : j \ne k", self._at)
        if signs == ["!="]:
            self._run(fresh[0], self._at).peer = sides[names[0] == fresh[0]]
            return False
        if len(sides) > 2 and fresh != names[1:-1]:
            return False
        for name in fresh:
            place, run = names.index(name), self._run(name, self._at)
            run.is_ordered = True
            if place:
                run.low = (sides[place - 1], _RISING[signs[place - 1]])
            if place < len(signs):
                run.high = (sides[-1], -_RISING[signs[-1]])
                if len(sides) == 2:
                    run.peer = sides[-1]
            else:
                run.peer = sides[0]
        if len(sides) == 2 and is_shared:
            for other in waiting:
                other.low, other.high, other.is_ordered = run.low, run.high, True
        return True

    def _integer(self, nodes: list[Node], offset: int = 0) -> Linear:
        context = self._context
        value = context.integer(nodes, self._at) if nodes else of_linear({})
        if value.linear is None:
            # Where entries are picked, an undeclared end may or may not be their number.
            loose = [node.text for node in nodes if node.text in context.reals]
            if len(loose) == 1 and loose[0] not in "ij" and not context.subscripts & {*self._runs}:
                raise UndeclaredSize(loose[0])
            advice = "declare its letters as sizes, as in x[n], or as integers"
            raise TexError(f"the end {value.text} is not an integer; {advice}", nodes[0].token)
        return combined((1, value.linear), (offset, {"": 1}))

    @contextmanager
    def entered(self) -> Iterator[None]:
        context = self._context
        with ExitStack() as stack:
            for run in self._runs.values():
                run.first = self._integer(*run.low) if run.low else None
                run.last = self._integer(*run.high) if run.high else None
                low = 1 if run.first is None else of_linear(run.first).constant
                if run.last == {"": 1} and not run.is_ordered and (low is None or low > 1):
                    raise TexError("a range that runs downwards is empty; swap its ends", run.at)
                counts_entries = run.name in context.subscripts and (low is None or low > 0)
                run.index = context.new_index(run.name, int(counts_entries or run.low is None))
                run.index.low = low
                run.index.end = None if run.last is None else of_linear(run.last).text
                stack.enter_context(context.binding({run.name: run.index}))
            with context.guarded():
                self._tests = [context.condition(nodes, self._at) for nodes in self._conditions]
            stack.enter_context(context.guarded(bool(self._tests)))
            yield

    def clauses(self) -> str:
        parts = []
        for run in self._runs.values():
            if self._may_be_real and run.is_ordered and not (run.index.axes or run.index.is_moved):
                cause = f"{run.name} may be real here, and claims run only through integers"
                raise TexError(rf"{cause}; for those, write \{{a, \dots, b\}}", run.at)
            first, last, offset = run.first, run.last, run.index.offset
            if first is None or last is None:
                size = self._size(run, needs_end=last is None)
                first = {"": 1} if first is None else first
                last = size if last is None else last
            start, stop = of_linear(first, -offset).text, of_linear(last, 1 - offset).text
            ends = stop if start == "0" else f"{start}, {stop}"
            parts.append(f"for {run.index.name} in range({ends})")
        tests = " and ".join(f"({test})" if self._tests[1:] else test for test in self._tests)
        return " ".join(parts) + (f" if {tests}" if tests else "")

    def _size(self, run: _Run, needs_end: bool) -> Linear:
        """A range that is left out is that of the entries which the index picks."""
        axes = {self._context.sizes.resolved(axis) for axis in run.index.axes}
        axes = {axis for axis in axes if "\0" not in axis}
        if not axes and run.peer and (name := index_name(run.peer)):
            peer = self._context.running.get(name)
            size = peer.end if peer else self._context.declared.size_of_index(name)
            axes = {size} if size and (not peer or peer.low == 1) else set()
        if not axes or (needs_end and (len(axes) > 1 or run.index.is_moved)):
            advice = f"write both ends, as in {run.name}=1 below and n above"
            raise TexError(f"the subscripts do not tell the range of {run.name}; {advice}", run.at)
        size = min(axes)
        return {"": int(size)} if size.isdigit() else {size: 1}


def _sign_in(item: list[Node]) -> str:
    return next((node.text for node in item if node.text in _RISING), "")


def _items(nodes: list[Node], at: Token) -> list[list[Node]]:
    r"""The parts between commas, with `j = 1, \dots, n` kept as one."""
    items = split(nodes, ",", r"\\", ";", r"\land")
    if not all(items):
        raise TexError("a range has an empty part", at)
    dots = next((n for n, item in enumerate(items) if flat(item) == r"\dots"), None)
    if dots is None:
        return items
    start = max((n for n in range(dots) if any(x.text == "=" for x in items[n])), default=0)
    comma = Node(SYMBOL, ",", nodes[0].token)
    merged = [node for item in items[start : dots + 2] for node in (*item, comma)][:-1]
    return [*items[:start], merged, *items[dots + 2 :]]
