"""Sums, products and their factors, with the precedence that readers give them."""

import re
from dataclasses import replace

from symattn.syntax.tex import calls, letters
from symattn.syntax.tex.calls import BIG_OPERATORS, starts_factor
from symattn.syntax.tex.context import Context, Index
from symattn.syntax.tex.entries import scripted
from symattn.syntax.tex.groups import bracketed
from symattn.syntax.tex.names import single_name
from symattn.syntax.tex.ranges import Range
from symattn.syntax.tex.spellings import INDEX_LETTERS
from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tex.trees import (
    DIGIT,
    GROUP,
    LETTER,
    OPERATOR,
    WORD,
    Cursor,
    Node,
    flat,
    split,
    unwrapped,
)
from symattn.syntax.tex.values import (
    Value,
    call,
    entrywise,
    negated,
    of_linear,
    raised,
    require_short,
)

MAX_DIGITS = 1000
_TIMES = (r"\cdot", r"\times", "*")
_BY_ENTRIES = {r"\odot": "*", r"\circ": "*", r"\oslash": "/"}
_ADVICE = {
    r"\dots": r"write a \sum or a \prod",
    r"\pm": "state each sign by itself",
    r"\infty": "leave the bound out",
    **dict.fromkeys((":=", "=:"), "give a definition with let"),
    "!": r"write a factorial with \prod",
    ",": "write a number without commas",
    **dict.fromkeys((r"\approx", r"\sim", r"\lesssim", r"\gtrsim", r"\ll"), "it is not exact"),
    **dict.fromkeys((r"\nabla", r"\partial"), r"write \frac{d}{dt} before a term"),
}


def unexpected(node: Node) -> TexError:
    if not node.text:
        return TexError("a term is missing after this", node.token)
    advice = f"; {_ADVICE[node.text]}" if node.text in _ADVICE else ""
    return TexError(f"{node.text} is not read here{advice}", node.token)


def term(context: Context, nodes: list[Node], around: Token) -> Value:
    nodes = unwrapped(nodes)
    if len(halves := split(nodes, r"\over")) == 2:
        top, bottom = (term(context, half, around) for half in halves)
        return context.sizes.divide(top, bottom, around)
    cursor, outer = Cursor(nodes, around), context.dangling
    context.dangling = set()
    sign = cursor.take("+", "-")
    value = _summand(context, cursor, sign)
    value = negated(value) if sign and sign.text == "-" else value
    while sign := cursor.take("+", "-"):
        dangling, start = set(context.dangling), len(context.mentions)
        part = _summand(context, cursor, sign)
        for name in dangling.intersection(context.mentions[start:]):
            raise two_ways(
                f"{name} after the end of its operator's term",
                "brackets around all that it governs",
                "brackets around the operator and its term",
                sign.token,
            )
        value = context.sizes.add(value, sign.token, part)
    if cursor.next.text:
        raise unexpected(cursor.next)
    context.dangling = outer
    require_short(value.text, around)
    return value


def _summand(context: Context, cursor: Cursor, sign: Node | None) -> Value:
    is_alone = cursor.ahead(1).text in ("", "+", "-") and not (sign and sign.text == "-")
    if cursor.next.text == "{" and is_alone:
        return term(context, [cursor.pop()], cursor.next.token)
    return _product(context, cursor, [])[0]


def _product(
    context: Context, cursor: Cursor, indices: list[Index]
) -> tuple[Value, list[tuple[Value, Token]]]:
    """A product under these indices, and its factors after the last one that holds an index."""
    sizes, names = context.sizes, {index.name for index in indices}
    trailing: list[tuple[Value, Token]] = []

    def governed() -> Value:
        start, at = len(context.mentions), cursor.next.token
        value = factor(context, cursor)
        if names.intersection(context.mentions[start:]):
            trailing.clear()
        else:
            trailing.append((value, at))
        return value

    def run() -> tuple[Value, int]:
        """Factors side by side, and how many of them are vectors or matrices."""
        sign = cursor.take("-")
        value = last = governed()
        arrays = int(value.rank > 0)
        while starts_factor(cursor.next) and not _rebinds(context, cursor, 0, indices):
            node = cursor.next
            _refuse_touching_numbers(cursor)
            following = governed()
            _refuse_likely_array(context, last, following, node)
            value, last = sizes.multiply(value, following, node.token), following
            arrays += following.rank > 0
        return negated(value) if sign else value, arrays

    value, arrays = run()
    while cursor.next.text in (*_TIMES, *_BY_ENTRIES, "/"):
        if _rebinds(context, cursor, 1, indices):
            break
        sign = cursor.pop()
        at = sign.token
        if sign.text == "/":
            context.is_enclosed = cursor.next.text in BIG_OPERATORS
            value = sizes.divide(value, governed(), at)
            if starts_factor(cursor.next):
                raise two_ways("a/b c", r"\frac{a}{b} c", r"\frac{a}{b c}", cursor.next.token)
            continue
        right, more = run()
        are_vectors = value.rank == 1 and value.kind == right.kind
        if sign.text in _BY_ENTRIES:
            if max(arrays, more) > 1 or not (value.rank and right.rank):
                raise two_ways(f"{sign.text} here", r"(A B) \odot C", r"A (B \odot C)", at)
            value, more = sizes.spread(value, _BY_ENTRIES[sign.text], right, at), 0
        elif are_vectors and sign.text == r"\cdot" and cursor.next.text != r"\cdot":
            value = sizes.inner(value, right, at)
        elif sign.text == "*" and value.rank == right.rank == 2:
            raise two_ways("* between matrices", "A B", r"A \odot B", at)
        else:
            value = sizes.multiply(value, right, at)
        arrays += more
    return value, trailing


def _rebinds(context: Context, cursor: Cursor, skip: int, indices: list[Index]) -> bool:
    r"""Whether a big operator over the same letter follows, as in \sum_j x_j \sum_j y_j."""
    if not indices or cursor.ahead(skip).text not in BIG_OPERATORS:
        return False
    below = Cursor(cursor.nodes[cursor.at + skip + 1 :][:4], cursor.next.token).scripts().below
    index = context.running.get(below[0].text) if below else None
    return any(index is own for own in indices)


def _refuse_touching_numbers(cursor: Cursor) -> None:
    node, before = cursor.next, cursor.nodes[cursor.at - 1]
    is_touching = before.kind == DIGIT or (before.kind == LETTER and not node.is_set_off)
    if node.kind == DIGIT and not node.font and is_touching:
        raise two_ways("this number", r"\cdot before it", "braces around all of it", node.token)
    is_script = cursor.at > 1 and cursor.nodes[cursor.at - 2].text in ("^", "_")
    if before.kind != DIGIT or is_script:
        return
    if node.text == r"\frac" and all(flat(unwrapped([cursor.ahead(n)])).isdigit() for n in (1, 2)):
        raise two_ways("a number before a fraction", "+ between them", r"\cdot", node.token)
    sign = cursor.ahead(1)
    is_signed = sign.text in ("-", "+") and not sign.token.spaced
    if node.text in ("e", "E") and is_signed and cursor.ahead(2).kind == DIGIT:
        raise two_ways("1e-5", "10^{-5}", r"1 \cdot e - 5", node.token)


def _refuse_likely_array(context: Context, left: Value, right: Value, node: Node) -> None:
    """In W x, a letter that nobody declared is seldom meant as a real number."""
    if right.text.startswith(("eye(", "ones(")):
        return
    if left.rank and right.text in context.reals:
        name = right.text
    elif right.rank and re.fullmatch("[A-Z](_.*)?", left.text) and left.text in context.reals:
        name = left.text
    else:
        return
    declared = f"{name} among the vectors or matrices"
    raise two_ways(
        f"{name} beside an array", r"\cdot between if it is a number", declared, node.token
    )


def factor(context: Context, cursor: Cursor) -> Value:
    node, is_enclosed = cursor.next, context.is_enclosed
    context.is_enclosed = False
    if node.kind == DIGIT or (node.text == "." and cursor.ahead(1).kind == DIGIT):
        return _number(context, cursor)
    if node.kind in (LETTER, WORD):
        return letters.letter(context, cursor)
    cursor.pop()
    if node.text in BIG_OPERATORS and (node.kind != OPERATOR or cursor.next.text in ("_", "^")):
        return _big_operator(context, node, cursor, is_enclosed)
    if node.kind == OPERATOR:
        return calls.function(context, node, cursor)
    if node.kind == GROUP:
        return bracketed(context, node, cursor)
    if node.text == r"\frac":
        return _fraction(context, node, cursor)
    if node.text == r"\sqrt":
        degree = cursor.pop().inner if cursor.next.text == "[" else None
        inside = term(context, cursor.argument(node), node.token)
        root = calls.real_function("sqrt", inside, node.token)
        if degree is not None:
            order = term(context, degree, node.token)
            root = raised(inside, context.sizes.divide(Value("1"), order, node.token))
            if (order.constant or 0) % 2 and not inside.is_nonnegative:
                size = raised(entrywise("abs", inside), Value(f"(1/{order.text})"))
                root = context.sizes.spread(entrywise("sign", inside), "*", size, node.token)
        return scripted(context, root, cursor.scripts())
    if node.text in (r"\norm", r"\abs"):
        cursor.take("*")
        bars = Node(
            GROUP, "|" if node.text == r"\abs" else r"\|", node.token, cursor.argument(node)
        )
        return calls.barred(context, bars, cursor)
    raise unexpected(node)


def _number(context: Context, cursor: Cursor) -> Value:
    first, digits = cursor.next, ""
    is_longer = cursor.ahead(1).text in set("023456789.") and cursor.ahead(1).font == first.font
    if first.font in ("bold", "blackboard") and first.text == "1" and not is_longer:
        return letters.one(context, cursor.pop(), cursor)
    while (node := cursor.next).kind == DIGIT or (
        node.text == "." and "." not in digits and cursor.ahead(1).kind == DIGIT
    ):
        if digits and (node.token.spaced or node.is_set_off or node.font != first.font):
            break
        digits += cursor.pop().text
    if len(digits) > MAX_DIGITS:
        raise TexError(f"a number may have at most {MAX_DIGITS:,} digits", first.token)
    value = Value(digits) if "." in digits else of_linear({"": int(digits)})
    scripts = cursor.scripts()
    if first.font == "bold" and digits == "0":
        scripts = replace(scripts, below=[])
    return scripted(context, replace(value, is_nonnegative=True), scripts)


def _fraction(context: Context, node: Node, cursor: Cursor) -> Value:
    top, bottom, at = cursor.argument(node), cursor.argument(node), node.token
    marks = {flat(top[:1]), flat(bottom[:1])}
    if marks in ({"d"}, {r"\partial"}) and any(n.kind in (LETTER, WORD) for n in bottom[1:2]):
        name = single_name(bottom[1:])
        if len(top) > 1 or name is None:
            advice = r"\frac{\partial}{\partial t} before a term for a derivative"
            raise two_ways("this fraction", advice, r"d \cdot t for a product", at)
        variable = term(context, bottom[1:], at)
        if variable.text not in context.reals:
            raise TexError("a derivative is read only with respect to a real variable", at)
        start = len(context.mentions)
        body = factor(context, cursor)
        if not any(n == variable.text or context.lookup(n) for n in context.mentions[start:]):
            raise TexError(f"this term does not hold {variable.text}; define it with let", at)
        if starts_factor(cursor.next) or cursor.next.text in (*_TIMES, "/"):
            raise two_ways("this derivative", "brackets around its term", "around itself", at)
        return entrywise("diff", body, variable)
    value = context.sizes.divide(term(context, top, at), term(context, bottom, at), at)
    scripts = cursor.scripts()
    if scripts:
        raise two_ways(r"\frac{a}{b}^2", r"\left(\frac{a}{b}\right)^2", r"\frac{a^2}{b}", at)
    return value


def _big_operator(context: Context, node: Node, cursor: Cursor, is_enclosed: bool) -> Value:
    name, at, scripts = node.text.lstrip("\\"), node.token, cursor.scripts()
    below = scripts.below
    if not below:
        unbound = [x for x in sorted(context.subscripts & INDEX_LETTERS) if not context.lookup(x)]
        if len(unbound) != 1 or scripts.above:
            raise TexError(rf"this needs an index, as in {at.text}_{{j=1}}^n", at)
        below = [Node(LETTER, unbound[0], at)]
    start = len(context.mentions)
    indices = Range(context, below, scripts.above, at, may_be_real=name in ("max", "min"))
    with indices.entered():
        inside_from = len(context.mentions)
        body, trailing = _product(context, cursor, indices.indices)
    own = {index.name for index in indices.indices}
    # One reader takes such a factor to be under the operator, and another does not.
    for value, place in trailing if own.intersection(context.mentions[inside_from:]) else ():
        may_move = name == "sum" or (name != "prod" and value.is_nonnegative)
        if is_enclosed or not may_move:
            inside, outside = f"{at.text}_j (x_j y)", f"({at.text}_j x_j) y"
            raise two_ways(f"a factor with no index after {at.text}", inside, outside, place)
    context.mentions[start:] = [n for n in context.mentions[start:] if n not in own]
    outer = context.running
    context.dangling |= {outer[name].name if name in outer else name for name in indices.names}
    if body.rank and name != "sum":
        raise TexError(f"only a sum runs over {body.kind}", at)
    result = call(name, f"{body.text} {indices.clauses()}", shape=body.shape)
    return replace(result, is_row=body.is_row, is_nonnegative=body.is_nonnegative)
