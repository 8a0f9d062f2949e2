"""A formula as nested lists: brackets are paired, and fonts and accents are on their letters."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache

from symattn.syntax.tex import spellings
from symattn.syntax.tex.rows import THIN, joined
from symattn.syntax.tex.spellings import COMPARISONS, FUNCTIONS, GREEK
from symattn.syntax.tex.tokens import Stream, TexError, Token, two_ways
from symattn.syntax.tokens import is_name

MAX_DEPTH = 40
LETTER, WORD, OPERATOR = "letter", "word", "operator"
DIGIT, GROUP, SYMBOL = "digit", "group", "symbol"
_NOT_NAMED = (r"\sum", r"\prod", r"\sqrt", r"\abs")
_BARS = ("|", r"\|")
_SIDED = {
    **{rf"\l{name}": (r"\left", bar) for name, bar in zip(("vert", "Vert"), _BARS, strict=True)},
    **{rf"\r{name}": (r"\right", bar) for name, bar in zip(("vert", "Vert"), _BARS, strict=True)},
}
_CLOSERS = {
    "(": (")", "]"),  # as in the interval (0, 1]
    "[": ("]", ")"),
    "{": ("}",),
    r"\{": (r"\}",),
    r"\langle": (r"\rangle",),
    r"\lfloor": (r"\rfloor",),
    r"\lceil": (r"\rceil",),
}
_CLOSING = {closer for closers in _CLOSERS.values() for closer in closers}


@dataclass(slots=True)
class Node:
    kind: str
    text: str  # of a group, its opening bracket
    token: Token
    inner: list["Node"] = field(default_factory=list)
    closer: str = ""
    font: str = ""
    is_set_off: bool = False  # by a space such as \, before it

    @property
    def flat(self) -> str:
        return self.text + flat(self.inner) + self.closer


def flat(nodes: list[Node]) -> str:
    return "".join(node.flat for node in nodes)


def unwrapped(nodes: list[Node]) -> list[Node]:
    while len(nodes) == 1 and nodes[0].text == "{":
        nodes = nodes[0].inner
    return nodes


def split(nodes: list[Node], *separators: str) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node.kind == SYMBOL and node.text in separators:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts


@lru_cache(maxsize=1024)
def function_named(word: str) -> str | None:
    return FUNCTIONS.get(re.sub(r"\W", "", word).lower())


def tree(tokens: list[Token]) -> list[Node]:
    depth = 0
    for token in tokens:  # before the passes that go once more over each inner group
        depth = max(0, depth + (token.text == "{") - (token.text == "}"))
        _require_shallow(depth, token)
    return _styled(_nested(_doubled_bars(joined(tokens))))


def _require_shallow(depth: int, at: Token) -> None:
    if depth > MAX_DEPTH:
        raise TexError(f"a formula may nest at most {MAX_DEPTH} levels deep", at)


def _doubled_bars(tokens: list[Token]) -> list[Token]:
    """Between two relations, bars that all come in twos are a norm's, as in ||x||."""
    result, side = list[Token](), list[Token]()
    for token in (*tokens, None):
        if token and token.text not in COMPARISONS:
            side.append(token)
            continue
        marks = "".join("|" if t.text == "|" else "x" for t in side)
        if "|" not in marks.replace("||", ""):
            bars = iter(range(len(side)))
            side = [t for t in side if t.text != "|" or next(bars) % 2 == 0]
            side = [t.saying(r"\|") if t.text == "|" else t for t in side]
        result += [*side, token] if token else side
        side = []
    return result


@dataclass
class _Open:
    node: Node
    side: str  # \left, a size such as \big, or nothing


def _nested(tokens: list[Token]) -> list[Node]:
    if not tokens:
        return []
    opened, stream, is_set_off = [_Open(Node(GROUP, "", tokens[0]), "")], Stream(tokens), False
    for token in stream:
        if token.text == THIN:
            is_set_off = True
            continue
        side, token = _sided(token, stream)
        text, top = token.text, opened[-1]
        is_bar = text in _BARS
        if side and text == ".":
            continue
        if is_bar and side != r"\left" and (side == r"\right" or _closes(top, text, side)):
            _close(opened, token)
        elif is_bar or text in _CLOSERS or text.startswith(r"\begin{"):
            _require_shallow(len(opened), token)
            opened.append(_Open(Node(GROUP, text, token, is_set_off=is_set_off), side))
        elif text in _CLOSING or text.startswith(r"\end{"):
            if top.node.text == r"\|" and top.side != r"\left" and len(opened) > 2:
                opened.pop()  # the lone bar of KL(p \| q)
                opened[-1].node.inner.extend([Node(SYMBOL, r"\|", top.node.token), *top.node.inner])
            _close(opened, token)
        else:
            top.node.inner.append(_leaf(token, is_set_off))
        is_set_off = False
    if len(opened) > 1:
        raise TexError(f"this {opened[-1].node.text} is never closed", opened[-1].node.token)
    return opened[0].node.inner


def _sided(token: Token, stream: Stream) -> tuple[str, Token]:
    """A delimiter, with what is known of the side on which it stands."""
    side = token.text
    if side in spellings.OPENING | spellings.CLOSING | spellings.SIZES:
        token = next(iter(stream.argument(token)), token)
        token = token.saying({"<": r"\langle", ">": r"\rangle"}.get(token.text, token.text))
        if side not in spellings.SIZES:
            side = r"\left" if side in spellings.OPENING else r"\right"
    else:
        side = ""
    side, text = _SIDED.get(token.text, (side, token.text))
    return side, token.saying(text)


def _closes(top: _Open, bar: str, side: str) -> bool:
    if (top.node.text, top.side) != (bar, side) or not top.node.inner:
        return False
    last = top.node.inner[-1]
    return last.kind not in (SYMBOL, OPERATOR) or last.text in (r"\top", "'", "*", r"\infty")


def _close(opened: list[_Open], token: Token) -> None:
    top = opened.pop()
    node = top.node
    if not opened or token.text not in _CLOSERS.get(node.text, [node.text.replace("begin", "end")]):
        raise TexError(f"this {token.text} does not close the bracket before it", token)
    siblings = opened[-1].node.inner
    is_signed = node.text in _BARS and not top.side and flat(node.inner[:1]) in ("+", "-")
    follows_term = is_signed and siblings and siblings[-1].kind != SYMBOL
    if follows_term and any(sibling.text == node.text for sibling in siblings):
        raise two_ways("this run of bars", r"\left| and \right| to nest", r"\cdot between", token)
    siblings.append(replace(node, closer=token.text))


def _leaf(token: Token, is_set_off: bool) -> Node:
    text = token.text
    if text in GREEK:
        kind, text = LETTER, GREEK[text]
    elif len(text) == 1 and unicodedata.category(text) in ("Lu", "Ll"):
        kind, text = LETTER, greek_name(text)
    elif text[0] == "\\" and text[1:] in FUNCTIONS and text not in _NOT_NAMED:
        kind, text = OPERATOR, text[1:]
    else:
        kind = DIGIT if text in set("0123456789") else SYMBOL
    return Node(kind, text, token, is_set_off=is_set_off)


def greek_name(letter: str) -> str:
    """The name that a typed Greek letter has as a command. Any other letter stays."""
    plain = unicodedata.normalize("NFKC", letter)[0]
    words = unicodedata.name(plain, "").split()
    if words[:1] != ["GREEK"]:
        is_styled = re.match("MATHEMATICAL (BOLD|ITALIC)", unicodedata.name(letter, ""))
        return plain if is_styled else letter
    name = words[-1].replace("LAMDA", "LAMBDA")
    name = name.lower() if "SMALL" in words else name.title()
    return "eps" if letter == "ε" else GREEK.get(f"\\{name}", letter)


def _styled(nodes: list[Node]) -> list[Node]:
    result: list[Node] = []  # from the right, so that an argument is ready before its command
    for node in reversed(nodes):
        text = spellings.FONT_SWITCHES.get(node.text, node.text)
        if node.kind == GROUP:
            node = replace(node, inner=_styled(node.inner))
            only = node.inner[0] if node.text == "{" and len(node.inner) == 1 else None
            if only and only.kind != DIGIT and only.text != "[":
                node = replace(only, is_set_off=node.is_set_off)
        elif text in spellings.FONTS or text in spellings.ACCENTS or text == r"\operatorname":
            if text == r"\operatorname" and flat(result[-1:]) == "*":
                result.pop()
            if not result:
                raise TexError(f"{text} lacks an argument", node.token)
            taken = len(result) if node.text in spellings.FONT_SWITCHES else 1
            argument = unwrapped([result.pop() for _ in range(taken)])
            first, *others = _applied(text, argument, node.token)
            result += reversed(others)
            node = replace(first, is_set_off=node.is_set_off, token=node.token.saying(first.flat))
        result.append(node)
    return result[::-1]


def _applied(command: str, nodes: list[Node], token: Token) -> list[Node]:
    if not nodes:
        raise TexError(f"{command} lacks an argument", token)
    first, word = nodes[0], flat(nodes).replace(r"\_", "_")
    if command in spellings.ACCENTS:
        if first.kind not in (LETTER, WORD) or (nodes[1:] and nodes[1].text not in "_^'"):
            raise TexError(f"{command} is read only on one letter, as a part of its name", token)
        return [replace(first, text=f"{first.text}_{spellings.ACCENTS[command]}"), *nodes[1:]]
    font = spellings.FONTS.get(command)
    is_word = re.fullmatch(r"[^\W\d][\w-]*", word) and "_" not in (node.text for node in nodes)
    if font == "italic" and len(nodes) > 1 and is_name(word) and not function_named(word):
        return [Node(WORD, word, token, font=font)]
    if font is None or (is_word and len(nodes) > 1 and function_named(word)):
        return [Node(OPERATOR, word, token)]
    if font == "upright" and is_word and len(nodes) > 1:
        return [Node(WORD, word, token)]
    if font == "upright" and len(nodes) > 1:
        raise TexError(f"{word} in {command} is neither a name nor a function", token)
    if font == "italic" and len(nodes) > 1:
        return nodes
    return _in_font(nodes, font)


def _in_font(nodes: list[Node], font: str) -> list[Node]:
    result: list[Node] = []
    for node in nodes:
        if result and result[-1].text in ("_", "^"):
            result.append(node)
        elif font == "cal" and node.kind == LETTER:
            result.append(replace(node, text=f"{node.text}_cal"))
        else:
            result.append(replace(node, font=node.font or font, inner=_in_font(node.inner, font)))
    return result


class Cursor:
    """A place in one list of nodes."""

    def __init__(self, nodes: list[Node], around: Token) -> None:
        self.nodes, self.at = nodes, 0
        self._end = Node(SYMBOL, "", nodes[-1].token if nodes else around)

    def ahead(self, count: int) -> Node:
        return self.nodes[self.at + count] if self.at + count < len(self.nodes) else self._end

    @property
    def next(self) -> Node:
        return self.nodes[self.at] if self.at < len(self.nodes) else self._end

    def pop(self) -> Node:
        node = self.next
        self.at += 1
        return node

    def take(self, *texts: str) -> Node | None:
        node = self.next
        return self.pop() if node.text in texts and node.kind == SYMBOL else None

    def argument(self, command: Node) -> list[Node]:
        if not self.next.text:
            raise TexError(f"{command.text} lacks an argument", command.token)
        return unwrapped([self.pop()])

    def scripts(self) -> "Scripts":
        below = above = None
        primes, token = 0, self.next.token
        while mark := self.take("_", "^", "'"):
            if mark.text == "'":
                primes += 1
            elif (below if mark.text == "_" else above) is not None:
                raise TexError("two scripts of one kind need brackets", mark.token)
            elif mark.text == "_":
                below = self.argument(mark)
            else:
                above = self.argument(mark)
                while above and above[0].text == "'":
                    primes, above = primes + 1, above[1:]
        return Scripts(below or [], above or [], primes, token)


@dataclass(slots=True)
class Scripts:
    below: list[Node]
    above: list[Node]
    primes: int
    token: Token

    def __bool__(self) -> bool:
        return bool(self.below or self.above or self.primes)
