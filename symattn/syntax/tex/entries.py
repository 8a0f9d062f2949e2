"""Subscripts and superscripts on a value. LaTeX counts entries from 1, and plain text from 0."""

from dataclasses import replace

from symattn.syntax.tex.context import Context, FreeIndex
from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tex.trees import DIGIT, LETTER, Node, Scripts, flat, split
from symattn.syntax.tex.values import (
    ATOM,
    PRODUCT,
    Value,
    entrywise,
    of_linear,
    power,
    raised,
    transposed,
)

_WHOLE = (":", r"\cdot", "*", r"\bullet")


def scripted(context: Context, value: Value, scripts: Scripts) -> Value:
    at = scripts.token
    if scripts.primes:
        raise TexError(r"a prime is read only in a name; write \frac{d}{dt} or ^\top", at)
    if flat(scripts.below) == "+":
        value = entrywise("relu", value)
    elif scripts.below:
        whole, value = value, entry(context, value, scripts.below, at)
        if whole.rank == 2 and not value.rank and flat(scripts.above) in ("T", r"\top"):
            raise two_ways("a transposed entry", r"(A^\top)_{ij}", "A_{ij}", at)
        if whole.rank == 2 and not value.rank and flat(scripts.above) == "-1":
            raise two_ways("A^{-1}_{ij}", "1/A_{ij}", "a matrix for the inverse", at)
    return superscripted(context, value, scripts.above, at) if scripts.above else value


def superscripted(context: Context, value: Value, above: list[Node], at: Token) -> Value:
    if _is_transpose(context, value, above):
        return transposed(value, at)
    if above[0].text in (r"\odot", r"\circ") and above[1:]:
        exponent = context.term(above[1:], at)
        if value.rank == 2:  # where ** is the matrix power
            if not 1 <= (count := exponent.constant or 0) <= 8:
                raise TexError("a matrix's entries are raised only to 1, 2, ... or 8", at)
            text = "*".join([value.within(ATOM)] * count)
            return Value(text, PRODUCT, value.shape)
        context.sizes.common(value, exponent, "take a power of", at)
        return raised(value, exponent)
    return power(value, context.term(above, at), at)


def _is_transpose(context: Context, value: Value, above: list[Node]) -> bool:
    mark = above[0]
    if flat(above) != "T" or mark.font == "italic":
        return flat(above) == r"\top"
    if mark.font or context.lookup("T") is None:
        # On undeclared letters, x^T y must not pass for a power.
        return bool(mark.font or value.rank or not any(map(str.isdigit, value.text.split())))
    if value.rank == 2 and value.shape[0] == value.shape[1]:
        raise two_ways("^T, where T is a variable,", r"^\top", "the product out", mark.token)
    return value.rank > 0


def _subscripts(value: Value, below: list[Node]) -> list[list[Node]]:
    parts = split(below, ",")
    if value.rank < 2 or len(parts) > 1:
        return parts
    singles: list[list[Node]] = []
    for node in below:
        if node.kind in (LETTER, DIGIT) or node.text in _WHOLE:
            singles.append([node])
        elif singles and (node.text == "'" or (node.text == "^" and len(below) > 2)):
            singles[-1].append(node)
        else:
            return parts
    if len(singles) == 2 and singles[0][0].kind == DIGIT and singles[1][0].kind == LETTER:
        raise two_ways("this subscript", "A_{2,i}", "A_{2i,:}", below[0].token)
    return singles if len(singles) == 2 else parts


def entry(context: Context, value: Value, below: list[Node], at: Token) -> Value:
    parts = _subscripts(value, below)
    if not value.rank:
        raise TexError(f"{value.text} is a real number here, and has no entries", at)
    if len(parts) > value.rank:
        raise TexError(f"{value.kind} does not take {len(parts)} subscripts", at)
    if len(parts) == 2 and flat(parts[0]) in _WHOLE:
        column = entry(context, transposed(value, at), parts[1], at)
        return replace(column, is_row=False, is_matrix_row=False)
    if len(parts) == 2 and flat(parts[1]) in _WHOLE:
        parts.pop()
    places = [position(context, part, value.shape, axis, at) for axis, part in enumerate(parts)]
    return Value(
        f"{value.within(ATOM)}[{', '.join(places)}]",
        shape=value.shape[len(parts) :],
        is_nonnegative=value.is_nonnegative,
        is_row=len(parts) < value.rank and context.is_flat,
        is_matrix_row=len(parts) < value.rank,
    )


def position(
    context: Context, nodes: list[Node], shape: tuple[str, ...], axis: int, at: Token
) -> str:
    """One subscript, counted from 0."""
    size, mentioned = context.sizes.resolved(shape[axis]), len(context.mentions)
    if nodes and (nodes[0].text == "-" or (len(nodes) == 1 and nodes[0].text in ("(", "["))):
        cause = "papers give such a subscript other meanings, as the rank or all but one entry"
        raise TexError(f"{cause}; write the position plainly", nodes[0].token)
    subscript = context.integer(nodes, at)
    at = nodes[0].token
    if subscript.linear is None:
        loose = [name for name in context.mentions[mentioned:] if name in context.reals]
        if loose == [flat(nodes)]:
            raise FreeIndex(loose[0], size, at)
        advice = f"; declare {loose[0]} as an index or an integer" if loose else ""
        raise TexError(f"a subscript must be one integer{advice}", at)
    first = subscript.linear.get("", 0)
    running = {index.name: index for index in context.running.values()}
    is_known = not context.guards
    for name, count in subscript.linear.items():
        if index := running.get(name):
            if subscript.linear == index.value.linear:
                index.axes.add(size)
            else:
                index.is_moved = True
            if index.end != size and "\0" not in size and index.end in shape:
                cause = f"{flat(nodes)} runs to {index.end}, but this subscript ends at {size}"
                raise TexError(f"{cause}; one subscript picks a matrix's row", at)
            is_known &= index.low is not None and count > 0
            first += count * ((index.low or 0) - index.offset)
        elif name:
            is_known = False
    if first < 1 and (is_known or subscript.constant is not None):
        raise TexError(f"entries count from 1 in LaTeX, and this subscript reaches {first}", at)
    is_last = subscript.text == size and not size.isdigit()
    return "-1" if is_last else of_linear(subscript.linear, -1).text
