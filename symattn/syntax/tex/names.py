r"""The plain name of a decorated letter: \hat{\beta}_1' is beta_hat_1', and W^Q is W_up_Q."""

import re
from functools import lru_cache

from symattn.syntax.tex.spellings import GREEK
from symattn.syntax.tex.trees import (
    DIGIT,
    LETTER,
    OPERATOR,
    WORD,
    Cursor,
    Node,
    Scripts,
    function_named,
    greek_name,
    unwrapped,
)

_SIGNS = {"*": "star", "+": "plus", "-": "minus", r"\infty": "inf", ",": "_"}
_WORDS = frozenset(GREEK.values())


def label(nodes: list[Node]) -> str | None:
    """A script as a part of a name, if it can be one."""
    parts = []
    for node in nodes:
        if node.kind in (LETTER, WORD, OPERATOR, DIGIT) and re.fullmatch(r"\w+", node.text):
            parts.append(node.text)
        elif node.text in _SIGNS:
            parts.append(_SIGNS[node.text])
        elif node.text in ("(", "{") and (inner := label(node.inner)):
            parts.append(inner)
        elif node.text == "_":
            parts.append("_")
        else:
            return None
    return "".join(parts) or None


def is_star(nodes: list[Node]) -> bool:
    return len(nodes) == 1 and nodes[0].text == "*"


def name_of(base: str, below: list[Node], above: list[Node], primes: int) -> str | None:
    if not (below or above):
        return base + "'" * primes
    lower, upper = label(below), label(above)
    if (below and not lower) or (above and not upper):
        return None
    parts = [base, "star" if is_star(above) else upper and f"up_{upper}", lower]
    return "_".join(filter(None, parts)) + "'" * primes


def single_name(nodes: list[Node]) -> str | None:
    """The name, if the nodes are one letter or word with its scripts, or a letter after Δ."""
    nodes = unwrapped(nodes)
    if not nodes:
        return None
    cursor = Cursor(nodes, nodes[0].token)
    name = take_name(cursor, may_be_word=False)
    return None if cursor.next.text else name


def take_name(cursor: Cursor, may_be_word: bool = True) -> str | None:
    """In a declaration, letters that touch are one name."""
    if cursor.next.kind not in (LETTER, WORD, OPERATOR):
        return None
    run = run_of_letters(cursor) if may_be_word else ""
    base = run or cursor.next.text
    cursor.at += len(run) or 1
    if is_increment(base, cursor.next):
        base += "_" + cursor.pop().text
    scripts = cursor.scripts()
    above = scripts.above
    is_power = not may_be_word and above and above[0].kind == DIGIT
    return None if is_power else name_of(base, scripts.below, above, scripts.primes)


def letters_in(nodes: list[Node]) -> set[str]:
    inner = (letter for node in nodes for letter in letters_in(node.inner))
    return {*inner, *(node.text for node in nodes if node.kind == LETTER)}


def index_name(nodes: list[Node]) -> str | None:
    """A name that can run: j, j' or j_1, but not an entry such as x_j."""
    return single_name(nodes) if len(letters_in(nodes)) == 1 else None


def is_increment(letter: str, following: Node) -> bool:
    return letter in ("Delta", "delta") and following.kind == LETTER and not following.is_set_off


@lru_cache(maxsize=1024)
def look(name: str) -> str:
    """The same for all names that one piece of LaTeX can stand for, as β and beta."""
    spelled = name if name.isascii() else "".join(greek_name(char) for char in name)
    return re.sub(r"^(var)?epsilon", "eps", spelled)


def run_of_letters(cursor: Cursor) -> str:
    """The letters that are typed from here with no space between them."""
    run, first = "", cursor.next
    while (node := cursor.ahead(len(run))).kind == LETTER and len(run) < 40:
        is_apart = node.token.spaced or node.is_set_off or node.font != first.font
        if len(node.text) > 1 or (run and is_apart):
            break
        run += node.text
    return run


def is_wordlike(run: str) -> bool:
    return len(run) > 3 or (len(run) > 1 and (run in _WORDS or function_named(run) is not None))


def key(letter: Node, scripts: Scripts) -> str:
    return name_of(letter.text, scripts.below, [], scripts.primes) or letter.text


def survey(nodes: list[Node], numbers: set[str], subscripts: set[str]) -> None:
    """Gather the names that stand where no function could, and the letters in subscripts."""
    if not nodes:
        return
    cursor = Cursor(nodes, nodes[0].token)
    while cursor.next.text:
        if cursor.next.kind == LETTER and is_wordlike(run := run_of_letters(cursor)):
            cursor.at += len(run)
            continue
        node = cursor.pop()
        survey(node.inner, numbers, subscripts)
        scripts = cursor.scripts()
        is_range = node.text in (r"\sum", r"\prod", "max", "min")
        survey(scripts.below, set() if is_range else subscripts, subscripts)
        survey(scripts.above, numbers, subscripts)
        is_applied = cursor.next.text in ("(", "[") or is_increment(node.text, cursor.next)
        if node.kind in (LETTER, WORD) and not is_applied:
            numbers.add(key(node, scripts))
