"""What stands in brackets or in an environment: inner products, lists, matrices and cases."""

from dataclasses import replace

from symattn.syntax.tex import calls
from symattn.syntax.tex.context import Context
from symattn.syntax.tex.entries import scripted
from symattn.syntax.tex.ranges import Range
from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tex.trees import (
    DIGIT,
    OPERATOR,
    Cursor,
    Node,
    flat,
    split,
)
from symattn.syntax.tex.values import (
    Value,
    entrywise,
)


def bracketed(context: Context, group: Node, cursor: Cursor) -> Value:
    at, opener = group.token, group.text
    if opener in ("|", r"\|"):
        return calls.barred(context, group, cursor)
    scripts, parts = cursor.scripts(), split(group.inner, ",")
    if opener + group.closer in ("(]", "[)"):
        raise TexError("these brackets do not match", at)
    if opener.startswith(r"\begin"):
        value = _environment(context, group)
    elif any(node.text in ("=", r"\in") for node in scripts.below):
        return _built(context, group, Range(context, scripts.below, scripts.above, at))
    elif opener == r"\langle":
        parts = split(group.inner, ",", ":")
        if len(parts) != 2:
            raise TexError("an inner product has two parts, with a comma between", at)
        left, right = (context.term(part, at) for part in parts)
        value = context.sizes.inner(left, right, at)
        scripts = replace(scripts, below=[]) if flat(scripts.below) == "F" else scripts
    elif len(parts) > 1 and opener in ("(", "["):
        value = calls.listed(context, [context.term(part, at) for part in parts], at)
        if flat(scripts.above) in ("T", r"\top") and value.rank == 1:  # a column, set in a line
            scripts = replace(scripts, above=[])
        elif value.rank == 2:
            raise two_ways(
                "a list of vectors",
                r"\begin{pmatrix} a^\top \\ b^\top \end{pmatrix}",
                "its transpose",
                at,
            )
    else:
        value = context.term(group.inner, at)
    if opener in (r"\lfloor", r"\lceil"):
        value = entrywise(opener[2:], value)
    if opener == "{" and _shows_apart(group, bool(scripts)):
        raise two_ways("a group in braces, which are not printed,", "round brackets", "none", at)
    return scripted(context, value, scripts)


def _shows_apart(group: Node, has_scripts: bool) -> bool:
    """Whether the page shows something else than the source groups, as with {a + b}^2."""
    if len(split(group.inner, "+", "-")) > 1:
        return True
    cursor = Cursor(group.inner, group.token)
    first = cursor.pop()
    while first.kind == cursor.next.kind == DIGIT:
        cursor.pop()
    cursor.scripts()
    if first.kind == OPERATOR and cursor.next.text == "(":
        cursor.pop()
        cursor.scripts()
    return has_scripts and bool(cursor.next.text)


def _built(context: Context, group: Node, indices: Range) -> Value:
    r"""The vector (x_j)_{j=1}^n."""
    with indices.entered():
        body = context.term(group.inner, group.token)
    clauses, (index, *others) = indices.clauses(), indices.indices
    if others or " if " in clauses or index.low != 1 or index.end is None or body.rank == 2:
        raise TexError("a vector is built over one index, from 1 to a size", group.token)
    if body.rank and not body.is_row:
        raise two_ways("a list of vectors", "its rows transposed", "its transpose", group.token)
    return Value(f"[{body.text} {clauses}]", shape=(index.end, *body.shape))


def _environment(context: Context, group: Node) -> Value:
    at, name = group.token, group.text.removeprefix(r"\begin{").removesuffix("}")
    rows = [split(row, "&") for row in split(group.inner, r"\\") if row]
    if name in ("cases", "dcases") and rows:
        return _cases(context, rows, at)
    if name not in ("pmatrix", "bmatrix") or not rows:
        raise TexError(f"the environment {name} is not read", at)
    cells = [[context.term(cell, at) for cell in row] for row in rows]
    if all(len(row) == 1 and (row[0].is_row or not row[0].rank) for row in cells):
        return calls.listed(context, [row[0] for row in cells], at)
    if any(cell.rank for row in cells for cell in row):
        raise TexError("a matrix of blocks is not read", at)
    lists = [calls.listed(context, row, at) for row in cells]
    return calls.listed(context, lists, at) if lists[1:] else replace(lists[0], is_row=True)


def _cases(context: Context, rows: list[list[list[Node]]], at: Token) -> Value:
    texts, values = [], []
    otherwise = "1/0"  # where no case applies, it is undefined
    for row in rows:
        if len(row) != 2:
            raise TexError("a case is a value, then &, then a condition", at)
        body, test = (_trimmed(cell) for cell in row)
        with context.guarded():
            values.append(value := context.term(body, at))
            if flat(test) == r"\otherwise" and row is rows[-1]:
                otherwise = value.text
            else:
                texts.append(f"{value.text} if {context.condition(test, at)} else ")
        if value.kind != values[0].kind:
            raise TexError(f"one case is {values[0].kind} and another is {value.kind}", at)
        context.sizes.match(value.shape, values[0].shape, at)
    return Value(f"({''.join(texts)}{otherwise})", shape=value.shape, is_row=value.is_row)


def _trimmed(cell: list[Node]) -> list[Node]:
    while cell and cell[-1].text in (",", ".", ";"):
        cell = cell[:-1]
    while cell and cell[0].text in (",", r"\if"):
        cell = cell[1:]
    return cell
