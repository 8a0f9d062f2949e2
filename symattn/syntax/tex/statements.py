"""Chains of comparisons, joined by words and quantifiers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

from symattn.syntax.tex.context import Context
from symattn.syntax.tex.names import index_name, single_name
from symattn.syntax.tex.ranges import Range
from symattn.syntax.tex.rows import NEW_ROW
from symattn.syntax.tex.spellings import COMPARISONS
from symattn.syntax.tex.terms import unexpected
from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tex.trees import SYMBOL, Node, flat, split, unwrapped
from symattn.syntax.tex.values import Value, of_linear, require_short

OR, AND, NOT, CHAIN = range(4)
_QUANTIFIERS = (r"\forall", r"\exists", r"\if")
_RELATIONS = COMPARISONS | {r"\in"}
_LOGIC = _RELATIONS | {*_QUANTIFIERS, r"\land", r"\lor", r"\neg", r"\implies", r"\iff", "psd"}


@dataclass(frozen=True)
class Link:
    """One comparison of a chain, with all that stands over it."""

    text: str
    at: Token


@dataclass(frozen=True)
class Clause:
    text: str
    binding: int
    links: list[Link] = field(default_factory=list)

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def wrapped(self, before: str, after: str, binding: int, inner: int = OR) -> "Clause":
        links = [Link(f"{before}({link.text}){after}", link.at) for link in self.links]
        return Clause(f"{before}{self.within(inner)}{after}", binding, links)


def _whole(text: str, binding: int, at: Token) -> Clause:
    return Clause(text, binding, [Link(text, at)])


def _both(clauses: list[Clause]) -> Clause:
    if len(clauses) == 1:
        return clauses[0]
    text = " and ".join(clause.within(AND) for clause in clauses)
    return Clause(text, AND, [link for clause in clauses for link in clause.links])


class Statements:
    """`is_goal` marks the outermost statement of what is to be shown."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.premises: list[Clause] = []  # a goal's own conditions, which become assumptions
        self._has_one_part = True
        self._loose: set[str] = set()  # the indices of each "for all" with no bracket since

    def rows(self, nodes: list[Node], at: Token, is_goal: bool) -> Clause:
        rows = split(unwrapped(nodes), NEW_ROW)
        self._has_one_part = len(rows) == 1
        self._loose = {index.name for index in self._context.running.values()}
        marked = [any(node.text in _QUANTIFIERS for node in row) for row in rows]
        if any(marked) and not all(marked):
            row = rows[marked.index(True)]
            raise two_ways(
                "a condition on one of several rows",
                "it on each row",
                "that row in its own display",
                next(node.token for node in row if node.text in _QUANTIFIERS),
            )
        return _both([self.sentence(row, at, is_goal) for row in rows])

    def sentence(self, nodes: list[Node], at: Token, is_goal: bool = False) -> Clause:
        nodes = _trimmed(unwrapped(nodes))
        if not nodes:
            raise TexError("a statement is missing here", at)
        places = [n for n, node in enumerate(nodes) if node.text in _QUANTIFIERS]
        if places[:1] == [0]:
            head, body = _prefix(nodes)
            return self._quantified(nodes[0], head, body, is_goal)
        if places:
            words = {nodes[n].text == r"\exists" for n in places}
            if len(words) > 1:
                raise two_ways("this order of quantifiers", r"\forall first", r"\exists first", at)
            for start, stop in pairwise([*places, len(nodes)]):
                _refuse_second_claim(nodes[start + 1 : stop], is_last=stop == len(nodes))
            last = places[-1]
            head = _trimmed(nodes[last + 1 :])
            return self._quantified(nodes[last], head, nodes[:last], is_goal)
        first, *_ = split(nodes, ",")
        tail = nodes[len(first) + 1 :]
        if _is_statement(first) and _is_written_range(tail):
            return self._quantified(Node(SYMBOL, r"\forall", at), tail, first, is_goal)
        return self._implication(nodes, is_goal)

    def _quantified(self, word: Node, head: list[Node], body: list[Node], is_goal: bool) -> Clause:
        context, at = self._context, word.token
        if not head:
            raise TexError("a range or a condition is missing after this", at)
        if self._names_index(head) or word.text == r"\exists":
            if word.text == r"\exists" and not self._names_index(head):
                raise TexError("claims say 'there is' only of an index", at)
            indices = Range(context, head, [], at, binds_all=True)
            with indices.entered(), self._under(self._loose | {j.name for j in indices.indices}):
                clause = self.sentence(body, at, is_goal and word.text != r"\exists")
            if word.text == r"\exists":
                return _whole(f"any({clause.text} {indices.clauses()})", CHAIN, at)
            return clause.wrapped("all(", f" {indices.clauses()})", CHAIN)
        if word.text == r"\forall" and not is_goal:
            raise TexError("'for all' is read here only over an index that picks entries", at)
        start = len(context.mentions)
        tests = self._listed(head, may_be_bare=word.text == r"\forall")
        return self._given(tests, start, body, at, is_goal)

    @contextmanager
    def _under(self, loose: set[str]) -> Iterator[None]:
        before, self._loose = self._loose, loose
        try:
            yield
        finally:
            self._loose = before

    def _refuse_loose(self, condition: list[str], conclusion: list[str], at: Token) -> None:
        """`A if x_i > 0 for all i` asks it of all entries, and not of each one in turn."""
        for name in sorted(self._loose.intersection(condition).difference(conclusion)):
            raise two_ways(
                f"a condition on {name}, beside a statement without {name},",
                rf"(\forall {name}: A) \implies B for all entries at once",
                rf"\forall {name}: (A \implies B) for each in turn",
                at,
            )

    def _given(
        self, tests: list[Clause], start: int, body: list[Node], at: Token, is_goal: bool
    ) -> Clause:
        """The body under tests, whose names are the mentions from `start` on."""
        mentions, middle = self._context.mentions, len(self._context.mentions)
        with self._context.guarded(bool(tests)):
            clause = self.sentence(body, at, is_goal)
        self._refuse_loose(mentions[start:middle], mentions[middle:], at)
        if not tests or (is_goal and self._has_one_part and not self._context.running):
            self.premises[:0] = tests
            return clause
        return implied(tests, clause)

    def _names_index(self, head: list[Node]) -> bool:
        context = self._context
        if _is_written_range(head):
            return True
        sides = split(split(head, ",", ":")[0], *_RELATIONS)
        names = [name for name in map(single_name, sides) if name in context.subscripts]
        return any(len(sides) == 1 or context.lookup(name) is None for name in names)

    def _implication(self, nodes: list[Node], is_goal: bool) -> Clause:
        arrows = [node for node in nodes if node.text in (r"\implies", r"\iff")]
        joiners = [node for node in nodes if node.text in (r"\implies", r"\iff", r"\lor")]
        if joiners and sum(map(_is_statement, split(nodes, ",", ";"))) > 1:
            raise two_ways(
                "a comma beside this word", "(A, B) before it", "A by itself", joiners[0].token
            )
        if not arrows:
            return self._connected(nodes, is_goal)
        at, parts = arrows[0].token, split(nodes, r"\implies", r"\iff")
        if len(arrows) > 1:
            raise two_ways("a chain of arrows", "each step by itself", "brackets", arrows[1].token)
        mentions, start = self._context.mentions, len(self._context.mentions)
        left = self.sentence(parts[0], at)
        if arrows[0].text == r"\implies":
            return self._given([left], start, parts[1], at, is_goal)
        middle = len(mentions)
        right = self.sentence(parts[1], at)
        self._refuse_loose(mentions[start:middle], mentions[middle:], at)
        self._refuse_loose(mentions[middle:], mentions[start:middle], at)
        require_short(left.text + right.text, at)
        return _both([implied([left], right), implied([right], left)])

    def _connected(self, nodes: list[Node], is_goal: bool) -> Clause:
        at = nodes[0].token
        options, parts = split(nodes, r"\lor"), split(nodes, r"\land")
        if len(options) > 1 and len(parts) > 1:
            raise two_ways("'and' beside 'or'", "(A and B) or C", "A and (B or C)", at)
        if len(options) > 1:
            texts = (self.sentence(option, at).within(AND) for option in options)
            return _whole(" or ".join(texts), OR, at)
        if len(parts) > 1:
            return _both([self.sentence(part, at) for part in parts])
        items = split(nodes, ",", ";")
        if is_goal and sum(map(_is_statement, items)) > 1:
            comma = next(node.token for node in nodes if node.text in (",", ";"))
            raise two_ways(
                "a comma or a gap between two statements",
                r"\text{ and } to claim both",
                r"\text{ if } before a condition",
                comma,
            )
        return _both(self._listed(nodes, may_be_bare=False))

    def _listed(self, nodes: list[Node], may_be_bare: bool) -> list[Clause]:
        """Statements between commas, where `a, b > 0` speaks of both."""
        clauses, waiting = list[Clause](), list[list[Node]]()
        items = [item for item in split(nodes, ",", ";", r"\land") if item]
        for before, item in pairwise([[], *items]):
            if not _is_statement(item):
                waiting.append(item)
                continue
            first, *_ = split(item, *_RELATIONS)
            ends = split(before, *_RELATIONS)
            if len(ends) > 1 and single_name(ends[-1]) and single_name(first):
                signs = {node.text[0] for node in before + item if node.text in _RELATIONS}
                if signs in ({"<"}, {">"}):
                    both = r"0 < a \text{ and } b < 1"
                    raise two_ways("0 < a, b < 1", both, "a chain for each", item[0].token)
            for subject in waiting:
                if (clauses and not single_name(subject)) or flat(subject).isdigit():
                    raise unexpected(next(node for node in nodes if node.text == ","))
                clauses += self._simple(subject + item[len(first) :], may_be_bare)
            clauses += self._simple(item, may_be_bare)
            waiting = []
        for item in waiting:
            if clauses and flat(item)[0].isdigit():
                raise unexpected(next(node for node in nodes if node.text in ",;"))
            self._context.term(item, item[0].token)
            if not (may_be_bare and single_name(item)):
                raise TexError(r"expected a comparison such as \le or =", item[-1].token)
        if not clauses and not may_be_bare:
            raise TexError("a statement is missing here", nodes[0].token)
        return clauses

    def _simple(self, nodes: list[Node], may_be_empty: bool) -> list[Clause]:
        first, at = nodes[0], nodes[0].token
        if first.text == r"\neg":
            return [_whole(f"not ({self.sentence(nodes[1:], at).text})", NOT, at)]
        if len(nodes) == 1:
            with self._under(set()):
                return [self.sentence(first.inner, at)]
        if first.text == "psd" and len(nodes) == 2:
            return [_whole(f"psd({self._context.term(nodes[1:], at).text})", CHAIN, at)]
        if any(node.text == r"\in" for node in nodes):
            return self._member(nodes, may_be_empty)
        return [self._chain(_without_naming(nodes))]

    def _member(self, nodes: list[Node], may_be_empty: bool) -> list[Clause]:
        (subject, region, *others), at = split(nodes, r"\in"), nodes[0].token
        ends = split(region[0].inner, ",") if len(region) == 1 else []
        if not others and len(ends) == 2 and region[0].text in "([":
            signs = ["<=" if end in "[]" else "<" for end in (region[0].text, region[0].closer)]
            low, high = ([Node(SYMBOL, sign, at)] for sign in signs)
            chain = subject if flat(ends[0]) == r"-\infty" else ends[0] + low + subject
            chain = chain if flat(ends[1]).lstrip("+") == r"\infty" else chain + high + ends[1]
            return [self._chain(chain)]
        value, written = self._context.term(subject, at), flat(region).translate(_NO_BRACES)
        sizes = r"\times".join(map(self._context.sizes.resolved, value.shape))
        is_declared = written == (f"R^{sizes}" if sizes else "R")
        if others or not (is_declared or (written == "Z" and value.linear is not None)):
            raise TexError("this set is not read, or differs from what is declared", at)
        return [] if may_be_empty else [_whole("0 == 0", CHAIN, at)]

    def _chain(self, nodes: list[Node]) -> Clause:
        signs = [node for node in nodes if node.text in COMPARISONS]
        around = [node.token for node in (signs or nodes)[:1] + signs]
        parts = zip(split(nodes, *COMPARISONS), around, strict=True)
        sides = [self._context.term(part, at) for part, at in parts]
        if not signs:
            raise TexError(r"expected a comparison such as \le or =", nodes[-1].token)
        if all(side.linear is not None for side in sides) and any(s.is_shifted for s in sides):
            sides = [of_linear(side.linear or {}, -1) for side in sides]
        pairs = zip(pairwise(sides), signs, strict=True)
        links = [Link(self._link(a, sign, b), sign.token) for (a, b), sign in pairs]
        if any(link.text.startswith("psd(") for link in links):
            return Clause(" and ".join(link.text for link in links), AND, links)
        rest = (f" {_sign(s)} {side.text}" for s, side in zip(signs, sides[1:], strict=True))
        return Clause(sides[0].text + "".join(rest), CHAIN, links)

    def _link(self, left: Value, sign: Node, right: Value) -> str:
        sizes, at = self._context.sizes, sign.token
        shaped = sizes.common(left, right, "compare", at)
        if sign.text in (r"\succeq", r"\preceq"):
            if shaped.rank < 2:
                raise TexError(
                    rf"{sign.text} is read between matrices; declare them, or write \ge", at
                )
            larger, smaller = (left, right) if sign.text == r"\succeq" else (right, left)
            sizes.match(shaped.shape[:1], shaped.shape[1:], at)
            gap = larger if smaller.constant == 0 else sizes.add(larger, at.saying("-"), smaller)
            return f"psd({gap.text})"
        if shaped.rank == 2 and sign.text not in ("=", "!="):
            raise two_ways("an order on matrices", r"A \preceq B", r"A_{ij} \le B_{ij}", at)
        return f"{left.text} {_sign(sign)} {right.text}"


_NO_BRACES = str.maketrans("", "", "{}")


def implied(tests: list[Clause], clause: Clause) -> Clause:
    return clause.wrapped(f"not ({_both(tests).text}) or ", "", OR, AND)


def _sign(node: Node) -> str:
    return "==" if node.text == "=" else node.text


def _refuse_second_claim(head: list[Node], is_last: bool) -> None:
    """After `A if x > 0,` may come one more condition, or a statement of its own."""
    for item in split(split(head, ":")[0], ",", ";", r"\land")[1:]:
        sides = split(item, *COMPARISONS)
        if len(sides) > 1 and not (is_last and any(map(index_name, sides))):
            raise two_ways(
                "a statement after a condition",
                "it as an assumption",
                "it as a claim by itself",
                item[0].token,
            )


def _without_naming(nodes: list[Node]) -> list[Node]:
    """`c := a < b` and `a < b =: c` say a < b, and name a side."""
    first, *after = split(nodes, ":=")
    *before, last = split(nodes, "=:")
    for name, rest in ((first, after), (last, before)):
        is_named = len(rest) == 1 and single_name(name) and _is_statement(rest[0])
        if is_named and flat(name) not in flat(rest[0]):
            return _without_naming(rest[0])
    return nodes


def _trimmed(nodes: list[Node]) -> list[Node]:
    marks = [n for n, node in enumerate(nodes) if node.text not in (",", ".", ";")]
    if marks and marks[0] and nodes[marks[0] - 1].text == ".":  # as in .5
        marks[0] -= 1
    return nodes[marks[0] : marks[-1] + 1] if marks else []


def _is_statement(nodes: list[Node]) -> bool:
    if len(nodes) == 1 and nodes[0].text in ("(", "[", "{"):
        return _is_statement(nodes[0].inner)
    return any(node.text in _LOGIC for node in nodes)


def _is_written_range(nodes: list[Node]) -> bool:
    r"""Such as `i, j \in [n]` and `i = 1, \dots, n`."""
    subjects, *rest = split(nodes, r"\in", "=")
    if not (rest and rest[0] and all(map(single_name, split(subjects, ",")))):
        return False
    region = rest[0][0]
    is_first_n = region.text == "[" and len(split(region.inner, ",")) == 1
    is_listed = any(node.text == r"\dots" for node in rest[0] + region.inner)
    return is_listed or (is_first_n and nodes[len(subjects)].text == r"\in")


def _prefix(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """The range after a leading quantifier, and the statement that it governs."""
    inner = next((n for n, x in enumerate(nodes) if n and x.text in _QUANTIFIERS), len(nodes))
    colons = [n for n, node in enumerate(nodes[:inner]) if node.text == ":"]
    commas = [n for n, node in enumerate(nodes[:inner]) if node.text == ","]
    if colons:
        return nodes[1 : colons[-1]], nodes[colons[-1] + 1 :]
    if inner < len(nodes) or (not commas and _is_statement(nodes[-1:]) and nodes[-1].inner):
        inner = min(inner, len(nodes) - 1)
        if not any(_is_statement(item) for item in split(nodes[1:inner], ",")[1:]):
            return _trimmed(nodes[1:inner]), nodes[inner:]
    elif commas:
        head = nodes[1 : commas[-1]]
        later = (split(item, *COMPARISONS) for item in split(head, ",")[1:])
        if all(len(sides) == 1 or index_name(sides[0]) for sides in later):
            return head, nodes[commas[-1] + 1 :]
    raise TexError("where does this range end? Put a colon before the statement", nodes[0].token)
