"""Named functions and norms."""

from dataclasses import replace

from symattn.syntax.tex.context import Context
from symattn.syntax.tex.entries import entry, scripted
from symattn.syntax.tex.names import run_of_letters
from symattn.syntax.tex.spellings import ENTRYWISE, words
from symattn.syntax.tex.tokens import TexError, Token, two_ways
from symattn.syntax.tex.trees import (
    DIGIT,
    GROUP,
    LETTER,
    OPERATOR,
    WORD,
    Cursor,
    Node,
    Scripts,
    flat,
    function_named,
    split,
    unwrapped,
)
from symattn.syntax.tex.values import (
    Value,
    call,
    entrywise,
    of_linear,
    power,
    raised,
)

BIG_OPERATORS = (r"\sum", r"\prod", "max", "min")
_BRACKETS = ("(", "[", r"\{")
# These have a second meaning on a square matrix, through its power series.
_SERIES = words("exp log sqrt sin cos tan sinh cosh asin acos atan abs sign")
# The ranks that each other function takes, and whether it gives a real number.
_SIGNATURES = {
    "softmax": ("1|2", False),
    "logsumexp": ("1", True),
    "entropy": ("1", True),
    "kl": ("11", True),
    "layernorm": ("10", False),
    "rmsnorm": ("10", False),
    "clip": ("000|100|200", False),
    "trace": ("2", True),
    "attn": ("212", True),
    **dict.fromkeys(("mean", "sum", "prod", "len", "max", "min"), ("1|2", True)),
}
_FACTORS = (r"\frac", r"\sqrt", r"\sum", r"\prod", r"\norm", r"\abs")
_SPECTRAL = ("2", "op", "spec", r"2\to2", r"2\rightarrow2")


def starts_factor(node: Node) -> bool:
    return node.kind in (LETTER, WORD, OPERATOR, DIGIT, GROUP) or node.text in _FACTORS


def function(context: Context, node: Node, cursor: Cursor) -> Value:
    scripts = cursor.scripts()
    if name := context.declared.function(node.text):
        return defined(context, name, node, cursor, scripts)
    if function_named(node.text) is None:
        raise TexError(f"unknown function {node.text}; define it with let", node.token)
    return applied(context, node, cursor, scripts)


def defined(context: Context, name: str, node: Node, cursor: Cursor, scripts: Scripts) -> Value:
    if cursor.next.text != "(" or scripts.above:
        raise TexError(f"{name} is a function, and needs its arguments in brackets", node.token)
    arguments = _arguments(context, cursor.pop())
    sized = [replace(x, shape=tuple(map(context.sizes.filled, x.shape))) for x in arguments]
    result = call(name, *arguments, shape=context.declared.shape_of_call(name, sized, node.token))
    result = replace(result, is_row=result.rank == 1 and context.is_flat)
    return scripted(context, result, cursor.scripts())


def _arguments(context: Context, group: Node) -> list[Value]:
    return [context.term(part, group.token) for part in split(group.inner, ",", r"\|")]


def applied(context: Context, node: Node, cursor: Cursor, scripts: Scripts) -> Value:
    """A function of the language, whose own scripts have been read."""
    name, at = function_named(node.text) or "sigmoid", node.token
    after = Scripts([], [], 0, at)
    if cursor.next.text in _BRACKETS:
        group = cursor.pop()
        arguments, after = _arguments(context, group), cursor.scripts()
        is_compound = len(group.inner) > 1 and name == "log"
        if (is_compound or group.text != "(") and after.above and name in ENTRYWISE:
            raise two_ways(rf"\{name}(...)^2", rf"(\{name}(...))^2", rf"\{name}((...)^2)", at)
        if is_compound and cursor.next.text == "(" and not cursor.next.is_set_off:
            raise two_ways(r"\log(a)(b)", r"\log(a) \cdot (b)", r"\log((a)(b))", at)
    elif cursor.next.text == "{" and flat(cursor.next.inner[:1]) == "-" and name == "exp":
        arguments = _arguments(context, cursor.pop())
    else:
        arguments = [_bare_argument(context, node, cursor)]
    if scripts.primes:
        raise TexError(r"a prime on a function is not read; write \frac{d}{dt} before it", at)
    if node.text == "σ" and arguments[0].rank:
        raise two_ways(
            r"\sigma of a vector", r"\operatorname{softmax}", r"\operatorname{sigmoid}", at
        )
    is_entrywise = flat(scripts.above) in (r"\circ", r"\odot")
    value = _value(context, name, arguments, at, is_entrywise)
    if scripts.below:
        value = _subscripted(context, name, arguments[0], value, scripts)
    if scripts.above and not is_entrywise:
        exponent = context.term(scripts.above, at)
        if scripts.above[0].text == "(" or (exponent.constant or 0) < 1:
            raise two_ways(
                "this power of a function", rf"({at.text} x)^{{-1}}", "its inverse by name", at
            )
        value = power(value, exponent, at)
    return scripted(context, value, after)


def _bare_argument(context: Context, node: Node, cursor: Cursor) -> Value:
    name, start = node.token.text, cursor.at
    is_operator = _is_function(cursor)
    if not starts_factor(cursor.next):
        raise TexError(f"{name} needs its argument in brackets", node.token)
    if cursor.next.text in BIG_OPERATORS:
        context.is_enclosed = True
    argument = context.factor(cursor)
    if cursor.nodes[start].text == "{" and not is_operator and cursor.at > start + 1:
        raise two_ways(f"{name}{{x}}^2", f"({name} x)^2", f"{name}(x^2)", node.token)
    if cursor.next.text == "/":
        raise two_ways(f"{name} x/y", f"{name}(x)/y", f"{name}(x/y)", cursor.next.token)
    if starts_factor(cursor.next) and not _is_function(cursor):
        raise two_ways(f"{name} x y", f"{name}(x) y", f"{name}(x y)", cursor.next.token)
    return argument


def _is_function(cursor: Cursor) -> bool:
    node = cursor.next
    return node.kind == OPERATOR or function_named(run_of_letters(cursor)) is not None


def _subscripted(
    context: Context, name: str, argument: Value, value: Value, scripts: Scripts
) -> Value:
    at = scripts.token
    if name == "log" and flat(scripts.below) in ("2", "10"):
        return entrywise("log" + flat(scripts.below), argument)
    if name == "log":
        return context.sizes.divide(value, call("log", context.term(scripts.below, at)), at)
    if name == "softmax" and value.rank == 1:
        return entry(context, value, scripts.below, at)
    raise TexError(f"a subscript on {name} is not read", at)


def exponential(exponent: Value, at: Token) -> Value:
    return real_function("exp", exponent, at)


def real_function(name: str, value: Value, at: Token, is_entrywise: bool = False) -> Value:
    is_square = value.rank == 2 and value.shape[0] == value.shape[1]
    if is_square and name in _SERIES and not is_entrywise:
        raise TexError(
            f"{name} of a square matrix reads two ways: the matrix function, which claims lack, "
            rf"or entry by entry, which is written \operatorname{{{name}}}^\circ(A)",
            at,
        )
    return entrywise(name, value)


def _value(
    context: Context, name: str, arguments: list[Value], at: Token, is_entrywise: bool
) -> Value:
    first, ranks = arguments[0], "".join(str(argument.rank) for argument in arguments)
    if name in ENTRYWISE.values() and len(arguments) == 1:
        return real_function(name, first, at, is_entrywise)
    if name in ("max", "min") and len(arguments) > 1:
        for argument in arguments[1:]:
            if argument.rank:
                first = (
                    context.sizes.common(first, argument, "compare", at) if first.rank else argument
                )
        return replace(call(name, *arguments, shape=first.shape), is_row=first.is_row)
    if name in ("softmax", "logsumexp") and len(arguments) > 1 and set(ranks) == {"0"}:
        first = listed(context, arguments, at)
        arguments, ranks = [first], "1"
    if name == "diag" and ranks == "1":
        return call(name, first, shape=first.shape * 2)
    if name == "outer" and ranks == "11":
        return call(name, *arguments, shape=first.shape + arguments[1].shape)
    wanted, is_real = _SIGNATURES.get(name, ("", True))
    if ranks not in wanted.split("|"):
        kinds = " and ".join(argument.kind for argument in arguments)
        advice = "" if first.rank else "; declare its vectors and matrices"
        raise TexError(f"{name} does not apply to {kinds}{advice}", at)
    if name == "kl":
        context.sizes.common(first, arguments[1], "compare", at)
    if name == "trace":
        context.sizes.match(first.shape[:1], first.shape[1:], at)
    if name == "len":
        return of_linear({context.sizes.filled(first.shape[0]): 1})
    result = call(name, *arguments) if is_real else entrywise(name, *arguments)
    return replace(result, is_nonnegative=name == "softmax")


def listed(context: Context, items: list[Value], at: Token) -> Value:
    for item in items:
        if item.rank != items[0].rank or item.rank == 2:
            raise TexError("a list holds only real numbers, or only vectors", at)
        context.sizes.match(item.shape, items[0].shape, at)
    text = f"[{', '.join(item.text for item in items)}]"
    return Value(text, shape=(str(len(items)), *items[0].shape))


def barred(context: Context, group: Node, cursor: Cursor) -> Value:
    """An absolute value or a norm."""
    at, scripts = group.token, cursor.scripts()
    value, kind = context.term(group.inner, at), flat(unwrapped(scripts.below))
    if group.text == "|" and not (value.rank and kind):
        if value.rank == 1:
            raise two_ways("|x| for a vector", r"\|x\|_2", r"\operatorname{abs}(x) by entries", at)
        if value.rank == 2:
            raise two_ways("|W| for a matrix", r"\|W\|_F", r"\operatorname{abs}^\circ(W)", at)
        return scripted(context, call("abs", value, nonnegative=True), scripts)
    if not value.rank:
        cause = f"{value.text} is a real number here, so it has no norm"
        raise TexError(f"{cause}; declare its vectors and matrices, or write single bars", at)
    norm = _matrix_norm(value, kind, at) if value.rank == 2 else _vector_norm(value, kind, at)
    return scripted(context, replace(norm, is_nonnegative=True), replace(scripts, below=[]))


def _vector_norm(value: Value, kind: str, at: Token) -> Value:
    kind = kind.removeprefix("ell_").removeprefix("L_").strip("{}")
    if kind in ("", "2", "F"):
        return call("norm", value)
    if kind in ("1", r"\infty", "max"):
        return call("norm", value, "1" if kind == "1" else "inf")
    if kind.isdecimal() and len(kind) < 4 and int(kind) > 2:
        total = call("sum", raised(call("abs", value), Value(kind)))
        return raised(total, Value(f"(1/{kind})"))
    raise TexError(rf"the norm {kind} is not read; write 1, 2, \infty, or its sum", at)


def _matrix_norm(value: Value, kind: str, at: Token) -> Value:
    if kind.lower() in ("f", "fro"):
        return call("norm", value)
    if kind.lower() in _SPECTRAL:
        return call("opnorm", value)
    if kind == "max":
        return call("max", call("abs", value))
    if not kind:
        raise two_ways(r"\|W\| for a matrix", r"\|W\|_F (Frobenius)", r"\|W\|_2 (spectral)", at)
    if kind in ("1", r"\infty"):
        induced = r"\max_j \sum_i |W_{ij}|" if kind == "1" else r"\max_i \sum_j |W_{ij}|"
        by_entries = r"\sum_{i,j} |W_{ij}|" if kind == "1" else r"\max_{i,j} |W_{ij}|"
        raise two_ways(rf"\|W\|_{kind} for a matrix", induced, by_entries, at)
    raise TexError(f"the matrix norm {kind} is not read; write F, 2, or its sum", at)
