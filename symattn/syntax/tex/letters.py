"""A letter or a word with its scripts: a variable, an entry, a constant or a defined function."""

from dataclasses import replace

from symattn.syntax.tex import calls
from symattn.syntax.tex.context import Context
from symattn.syntax.tex.entries import position, scripted
from symattn.syntax.tex.names import (
    is_increment,
    is_star,
    is_wordlike,
    key,
    letters_in,
    name_of,
    run_of_letters,
    single_name,
)
from symattn.syntax.tex.spellings import COMPARISONS, GREEK
from symattn.syntax.tex.tokens import TexError, two_ways
from symattn.syntax.tex.trees import (
    OPERATOR,
    SYMBOL,
    WORD,
    Cursor,
    Node,
    Scripts,
    flat,
    function_named,
    split,
)
from symattn.syntax.tex.values import Value, call


def letter(context: Context, cursor: Cursor) -> Value:
    before = cursor.nodes[cursor.at - 1] if cursor.at else None
    node = _word(context, cursor)
    if node.kind == OPERATOR:
        return calls.function(context, node, cursor)
    if node.font == "blackboard":
        if node.text == "I":
            return one(context, node, cursor)
        raise TexError(
            rf"\mathbb{{{node.text}}} is not read: claims hold no probability", node.token
        )
    scripts = cursor.scripts()
    if name := context.declared.function(key(node, scripts)):
        return calls.defined(context, name, node, cursor, scripts)
    if node.text == "D" and flat(scripts.below) == "KL" and cursor.next.text in ("(", "["):
        return calls.applied(context, replace(node, text="kl"), cursor, replace(scripts, below=[]))
    value = _known(context, node, scripts)
    if value is None and node.text in ("I", "e") and node.font == "bold":
        value = _undeclared(context, node, scripts)
    is_number = value is not None or context.is_number(key(node, scripts))
    following, name = cursor.next, node.token.text
    if following.text == "(" and node.text == "sigma" and not is_number and not scripts:
        return calls.applied(context, replace(node, text="σ"), cursor, scripts)
    is_number |= node.text == "pi" or (node.text == "e" and bool(scripts.above))
    if following.text in ("(", "[") and not _multiplies(context, value, is_number, cursor):
        function = f"let {name}(z) = ... for a function"
        function = f"{name}_i for an entry" if value and value.rank else function
        raise two_ways(f"{name}(...)", rf"{name} \cdot (...) for a product", function, node.token)
    is_prose = node.kind == WORD and not node.font and node.text not in GREEK.values()
    is_beside = calls.starts_factor(following) or (before and calls.starts_factor(before))
    if is_prose and is_beside and value is None and node.text not in context.plain_names:
        word = f"let {name}(z) = ... for a function"
        raise two_ways(f"the word {name}", r"\cdot beside it for a factor", word, node.token)
    return value or _undeclared(context, node, scripts)


def _multiplies(context: Context, value: Value | None, is_number: bool, cursor: Cursor) -> bool:
    """Whether the bracket after a letter is a factor. Nobody sets one around the x of a x."""
    bracket = cursor.next
    inner = bracket.inner
    is_row = value is not None and value.rank == 1 and value.is_row != context.is_flat
    if len(split(inner, ",", ";")) > 1:
        return is_row and bracket.text == "["
    if single_name(inner) or flat(inner).isdigit():
        return False
    if bracket.is_set_off:
        return True
    if value and value.rank:
        return bracket.text == "(" and (value.rank == 2 or is_row)
    has_parts = any(node.text in ("+", "-") for node in inner[1:])
    has_parts |= any(node.text in calls.BIG_OPERATORS for node in inner)
    return is_number and (has_parts or cursor.ahead(1).text in ("^", "_"))


def _word(context: Context, cursor: Cursor) -> Node:
    """The next letter, or the several that make one name."""
    first, run = cursor.next, run_of_letters(cursor)
    is_own = len(run) > 1 and (context.declared.has(run) or run in context.plain_names)
    if is_own or is_wordlike(run):
        is_product = all(context.lookup(char) or context.is_number(char) for char in run)
        word = replace(first, kind=WORD, text=run, token=first.token.saying(run))
        if is_own and is_product:
            raise two_ways(run, " ".join(run), rf"\mathit{{{run}}}", first.token)
        if function_named(run) and not is_own and not is_product:
            word = replace(word, kind=OPERATOR)
        elif not (is_own or is_product or run in GREEK.values()):
            raise two_ways(run, " ".join(run) + " for a product", rf"\mathrm{{{run}}}", first.token)
        if not is_product:
            cursor.at += len(run)
            return word
    cursor.pop()
    if is_increment(first.text, cursor.next):
        name = f"{first.text}_{cursor.next.text}"
        if context.declared.has_stem(name) or name in context.plain_names:
            cursor.pop()
            return replace(first, text=name)
        if not (context.lookup(first.text) or context.is_number(first.text)):
            written = f"{first.token.text} {cursor.next.token.text}"
            product = written.replace(" ", r" \cdot ")
            raise two_ways(written, product, f"{written} among the declarations", first.token)
    return first


def _known(context: Context, node: Node, scripts: Scripts) -> Value | None:
    """The longest declared name that starts here, with the remaining scripts applied."""
    below, above = scripts.below, scripts.above
    for lower, upper in ((below, above), (below, []), ([], above), ([], [])):
        name = name_of(node.text, lower, upper, scripts.primes)
        # A name that holds a running index would stand for a new thing at each step.
        is_running = letters_in(lower + upper) & context.running.keys()
        value = None if is_running and name not in context.running else context.lookup(name)
        if name is None or value is None:
            continue
        rest = Scripts([] if lower else below, [] if upper else above, 0, scripts.token)
        if (rest.below and not value.rank) or is_star(rest.above):
            return None
        _refuse_label(node, rest.above)
        if not rest.below:  # the entries of a bold x are often set light
            context.note_spelling(value, name, node)
        context.mentions.append(context.running[name].name if name in context.running else name)
        return scripted(context, value, rest)
    return None


def _refuse_label(node: Node, above: list[Node]) -> None:
    if (len(above) == 1 and above[0].text == "(") or (
        above and above[0].kind == WORD and not above[0].font
    ):
        written = f"{node.token.text}^{{{flat(above)}}}"
        advice = f"{written} among the declarations if it is a name"
        raise two_ways(
            written, "a power without the brackets or the upright font", advice, node.token
        )


def _undeclared(context: Context, node: Node, scripts: Scripts) -> Value:
    below, above, at = scripts.below, scripts.above, node.token
    if (
        node.font != "italic"
        and not scripts.primes
        and (special := _special(context, node, scripts))
    ):
        return special
    if node.font == "bold":
        raise TexError(f"{node.text} is bold here; declare it as a vector or a matrix", at)
    for index in sorted(letters_in(below)):
        known = context.lookup(index)
        if known and (known.is_shifted or index in context.running):
            cause = f"{node.text} has the index {index} as a subscript"
            raise TexError(f"{cause}; declare it as a vector or a matrix", at)
    if flat(below) in ("+", "-") and context.is_number(node.text):
        raise two_ways(f"{at.text}_{flat(below)}", r"\max(x, 0)", "another letter", at)
    upper = above if is_star(above) else []
    name = name_of(node.text, below, upper, scripts.primes)
    if name is None or any(part.text in "+-" for part in below[1:]):
        raise TexError(f"this subscript needs a vector; declare {node.text} as one", at)
    relative = context.declared.value(node.text.partition("_")[0])
    if relative and relative.rank:
        raise TexError(f"{relative.text} is {relative.kind}; declare {name} too, or let it", at)
    if not upper:
        _refuse_label(node, above)
    value = context.real(name, at)
    context.note_spelling(value, name, node)
    context.mentions.append(value.text)
    return scripted(context, value, Scripts([], [] if upper else above, 0, scripts.token))


def _special(context: Context, node: Node, scripts: Scripts) -> Value | None:
    """The constants, the identity matrix, basis vectors and Kronecker's delta."""
    below, at = scripts.below, node.token
    rest = replace(scripts, below=[])
    if is_star(scripts.above):
        return None
    if node.text in ("e", "pi") and not below and node.font != "bold":
        if node.text in context.plain_names:
            cause = f"{node.text} is a constant in LaTeX, and a variable in this claim's plain text"
            raise TexError(f"{cause}; choose another letter, or write all parts in LaTeX", at)
        if node.text == "pi":
            return scripted(context, call("pi", nonnegative=True), rest)
        if not scripts.above:
            return call("exp", "1", nonnegative=True)
        return calls.exponential(context.term(scripts.above, at), at)
    if node.text == "I" and (context.has_arrays or node.font == "bold"):
        size = _size(context, node, below)
        return scripted(context, call("eye", size, shape=(size, size)), rest)
    indices = [context.lookup(part.text) for part in below if part.text != ","]
    are_indices = bool(below) and all(index and index.linear for index in indices)
    if node.text == "e" and below and (node.font == "bold" or context.has_arrays):
        is_sized = len(rest.above) == 1 and rest.above[0].text == "("
        size = _size(context, node, rest.above if is_sized else [])
        rest = replace(rest, above=[]) if is_sized else rest
        place = position(context, below, (size,), 0, at)
        place = f"{size} - 1" if place == "-1" else place
        return scripted(context, call("basis", size, place, shape=(size,)), rest)
    if node.text == "delta" and are_indices and len(indices) == 2:
        first, second = (part for part in below if part.text != ",")
        test = context.condition([first, Node(SYMBOL, "=", at), second], at)
        return scripted(context, _indicator(test), rest)
    return None


def _size(context: Context, node: Node, below: list[Node]) -> str:
    if not below:
        return context.sizes.open(node.token)
    size = context.term(below, node.token)
    if size.linear is None or size.is_shifted:
        raise TexError(f"the subscript of {node.text} must be a declared size", node.token)
    return size.text


def one(context: Context, node: Node, cursor: Cursor) -> Value:
    """A bold 1: the vector of ones, or an indicator."""
    scripts, at = cursor.scripts(), node.token
    test = scripts.below
    if not scripts and cursor.next.text in ("[", "(", r"\{") and _is_test(cursor.next.inner):
        test = [cursor.pop()]
    if len(test) == 1 and test[0].inner:
        test = test[0].inner
    if _is_test(test):
        return scripted(
            context, _indicator(context.condition(test, at)), replace(scripts, below=[])
        )
    if node.text != "1":
        raise TexError("an indicator needs a comparison in brackets", at)
    size = _size(context, node, scripts.below)
    return scripted(context, call("ones", size, shape=(size,)), replace(scripts, below=[]))


def _is_test(nodes: list[Node]) -> bool:
    return any(node.text in COMPARISONS for node in nodes)


def _indicator(test: str) -> Value:
    return Value(f"(1 if {test} else 0)", is_nonnegative=True)
