"""An annotation with which a display can be read. It is a guess, and only a person adopts it."""

import re
from collections.abc import Iterator

from symattn.errors import InputError
from symattn.syntax.scopes import Scope, declare, with_size
from symattn.syntax.shapes import UndeclaredSize
from symattn.syntax.tex.declarations import declarations_of
from symattn.syntax.tex.formulas import Company, Formula, confirm, read_formula
from symattn.syntax.tex.names import is_star, is_wordlike, name_of, run_of_letters
from symattn.syntax.tex.spellings import GREEK
from symattn.syntax.tex.trees import DIGIT, LETTER, Cursor, Node, flat, function_named, split

Shapes = dict[str, tuple[str, ...]]
_OF_ARRAYS = ("softmax", "logsumexp", "entropy", "kl", "layernorm", "rmsnorm", "diag", "trace")
_SCALARS = frozenset("cdijlmntLNT") | frozenset(GREEK.values())
_INDICES = frozenset(("i", "j", "k", "l", "t", "ell"))


def stated_shapes(formula: Formula) -> Shapes:
    r"""What a formula in the text, such as x \in \mathbb{R}^n, says."""
    if not any(node.text == r"\in" for node in formula.nodes):
        return {}
    written = declarations_of("vectors", formula)
    return {
        name: tuple(sizes.split(", ")) for name, sizes in re.findall(r"([^\s,]+)\[(.*?)]", written)
    }


class _Clues:
    def __init__(self, formula: Formula) -> None:
        self.names: set[str] = set()
        self.ranks: dict[str, int] = {}
        self.picked: dict[str, list[str]] = {}  # by name, the indices in its subscript
        self.ends: dict[str, str] = {}  # by index
        self.free: dict[str, tuple[str, int]] = {}  # by index, an array and an axis
        self._bound: set[str] = set()
        self._walk(formula.nodes, is_array=False)

    def _walk(self, nodes: list[Node], is_array: bool) -> None:
        if not nodes:
            return
        cursor, before, function = Cursor(nodes, nodes[0].token), set(self._bound), None
        while cursor.next.text:
            if is_wordlike(run := run_of_letters(cursor)):
                cursor.at, function = cursor.at + len(run), function_named(run)
                continue
            node, scripts = cursor.pop(), cursor.scripts()
            is_turned = flat(scripts.above) in ("T", r"\top")
            if node.text in (r"\sum", r"\prod", "max", "min"):
                self._range(scripts.below, scripts.above)
            elif node.text in (r"\forall", r"\exists"):
                before.add(cursor.next.text)
                self.free.pop(cursor.next.text, None)
                self._bound.add(cursor.next.text)
            elif node.kind == LETTER:
                above = scripts.above if is_star(scripts.above) else []
                is_shaped = is_turned or node.font == "bold" or (is_array and len(nodes) == 1)
                self._letter(node, scripts.below, above, scripts.primes, is_shaped, is_array)
            holds_arrays = node.text in (r"\|", r"\langle") or function in _OF_ARRAYS or is_turned
            self._walk(node.inner, holds_arrays or (is_array and node.text != "|"))
            self._walk([] if is_turned else scripts.above, is_array=False)
            function = function_named(node.text) if node.kind != LETTER else None
            is_array |= is_turned
            is_array &= not (node.text in ("<=", ">=", "<", ">", "=") and not node.inner)
        self._bound = before

    def _range(self, below: list[Node], above: list[Node]) -> None:
        head = split(below, "=", r"\in", "!=", "<", "<=", ":")
        indices = head[1] if flat(head[0]).isdigit() and head[1:] else head[0]
        last = above or (
            below[-1].inner if below and below[-1].text == "[" else head[2:] and head[-1]
        )
        for index in (node.text for node in indices if node.kind == LETTER):
            self._bound.add(index)
            if last and last[0].kind == LETTER and last[0].text not in _INDICES - {"t", "k"}:
                self.ends.setdefault(index, last[0].text)

    def _letter(
        self,
        node: Node,
        below: list[Node],
        above: list[Node],
        primes: int,
        is_shaped: bool,
        is_array: bool,
    ) -> None:
        parts = [part for part in below if part.kind == LETTER]
        indices = [part.text for part in parts if part.text in _INDICES | self._bound]
        is_picked = (
            bool(indices) and len(indices) == len(parts) and (node.text, *indices) != ("d", "k")
        )
        name = name_of(node.text, [] if is_picked else below, above, primes)
        if name is None or node.text in ("e", "I") or node.font == "blackboard":
            return
        self.names.add(name)
        if is_picked:
            self.picked[name] = indices[:2]
            is_row = (is_shaped and node.font != "bold") or (
                is_array and node.text not in _SCALARS | {*"apw"}
            )
            rank = min(2, len(indices) + is_row)
            for axis, index in enumerate(indices[:2]):
                if index not in self._bound:
                    self.free.setdefault(index, (name, axis))
        elif is_shaped or (is_array and node.text not in _SCALARS and not _is_numbered(below)):
            rank = 2 if node.text[0].isupper() else 1
        else:
            return
        self.ranks[name] = max(rank, self.ranks.get(name, 0))


def _is_numbered(below: list[Node]) -> bool:
    return bool(below) and below[0].kind == DIGIT


def _guesses(clues: _Clues, stated: Shapes) -> Iterator[Shapes]:
    size = next(iter(clues.ends.values()), "n")

    def shape(name: str, rank: int, other: str) -> tuple[str, ...]:
        picked = [clues.ends.get(index, size) for index in clues.picked.get(name, [])]
        return (*picked, other, other)[:rank]

    has_rows = any(rank > len(clues.picked.get(n, "..")) for n, rank in clues.ranks.items())
    others = [other for name in sorted(clues.names) for other in stated.get(name, ())[::-1]]
    for other in dict.fromkeys([*others[:3], "d" if has_rows else size, size]):
        shapes = {name: shape(name, rank, other) for name, rank in clues.ranks.items()}
        yield shapes | {name: stated[name] for name in clues.names & stated.keys()}
        yield shapes
        yield shapes | {name: shape(name, len(ix), other) for name, ix in clues.picked.items()}
    for name in sorted(n for n in shapes if n.islower() and n not in clues.picked)[:6]:
        yield {other: sizes for other, sizes in shapes.items() if other != name}


def _try(formula: Formula, scope: Scope) -> None:
    try:
        reading = read_formula(formula, scope, Company(), is_goal=True)
        confirm([*reading.premises, reading.text], scope, formula.at)
    except UndeclaredSize as needed:
        _try(formula, with_size(scope, needed.name))


def suggested(formula: Formula, stated: Shapes) -> str:
    """The text after `% symattn:`. Raises the first guess's error if no guess can be read."""
    clues, errors, tried = _Clues(formula), list[InputError](), set[str]()
    for shapes in _guesses(clues, stated):
        declared = {
            key: " ".join(
                f"{n}[{', '.join(s)}]" for n, s in sorted(shapes.items()) if len(s) == rank
            )
            for rank, key in ((1, "vectors"), (2, "matrices"))
        }
        declared["indices"] = ", ".join(
            f"{index} < {shapes[name][axis]}"
            for index, (name, axis) in clues.free.items()
            if axis < len(shapes.get(name, ()))
        )
        text = "; ".join(f"{key} {names}" for key, names in declared.items() if names)
        if text in tried:
            continue
        tried.add(text)
        try:
            _try(
                formula, declare(declared["vectors"], declared["matrices"], (), declared["indices"])
            )
        except InputError as error:
            errors.append(error)
        else:
            return text
    raise errors[0]
