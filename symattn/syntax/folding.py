"""Core terms turned back into notation, to explain proofs. No verdict depends on this."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from flint import fmpq

from symattn.kernel.claims import compare, meaning
from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.notation import at
from symattn.kernel.operators import FUNCTIONS, HALF, POSITIVE, is_within
from symattn.kernel.terms import (
    INDEX,
    OPERATORS,
    REAL,
    Term,
    bind,
    ends,
    is_whole_range,
    make,
    num,
    opened,
    product,
    rebuilt,
    running,
    total,
    variable,
)
from symattn.syntax.printing import SIGN_OF, divisor, without_minus

_X, _Y = variable("#x"), variable("#y")
_PLAIN = ("add", "mul", "pow", "power", "num", "item", "last", "len", *FUNCTIONS)
_NEUTRAL = {"sum": num(0), "prod": num(1)}
_LARGEST, _LARGEST_NORMALISED = 5_000, 200


def folded(term: Term, known: Iterable[Term] = ()) -> Term:
    """A term or formula that agrees with this one wherever this one is defined.

    `known` holds notation, such as a claim's statements, whose parts are recognised first.
    """
    return term if term.size > _LARGEST or term.loose else _Folder(known).fold(term)


def _named_parts(term: Term, seen: set[Term]) -> Iterator[Term]:
    if term not in seen:
        seen.add(term)
        for arg in term.args:
            yield from _named_parts(arg, seen)
        if term.args and not term.loose and term.kind in "rv" and term.op not in _PLAIN:
            yield term


@cache
def _real_functions() -> list[tuple[Term, Term]]:
    """Each named real function at #x and #y, after its meaning; the most specific come first."""
    unary = [op for op, record in OPERATORS.items() if record.unfold and record.takes == "[rvm]"]
    calls = [*(make(op, _X) for op in unary), make("max", _X, _Y), make("min", _X, _Y)]
    return sorted(((meaning(call), call) for call in calls), key=lambda pair: -pair[0].size)


def _matches(pattern: Term, term: Term, found: dict[Term, Term]) -> bool:
    if pattern in (_X, _Y):
        return found.setdefault(pattern, term) is term
    if (pattern.op, pattern.data, len(pattern.args)) != (term.op, term.data, len(term.args)):
        return False
    return all(_matches(a, b, found) for a, b in zip(pattern.args, term.args, strict=True))


class _Folder:
    def __init__(self, known: Iterable[Term]) -> None:
        seen: set[Term] = set()
        parts = [part for whole in known for part in _named_parts(whole, seen)]
        self._vectors = [part for part in parts if part.shape]
        self._done: dict[Term, Term] = {}
        self._indices: set[Term] = set()
        for part in parts:
            if not part.shape:
                self._learn(meaning(part), part)

    def _learn(self, core: Term, notation: Term) -> None:
        if core.size > notation.size:
            self._done.setdefault(core, notation)
        if notation.size < core.size <= _LARGEST_NORMALISED:
            with suppress(Unable):
                form = normal(core).term
                if form.size > notation.size and form.free == core.free:
                    self._done.setdefault(form, notation)

    def fold(self, term: Term) -> Term:
        for j in sorted(term.free - self._indices, key=lambda x: x.name):
            self._indices.add(j)
            for part in self._vectors if j.op == INDEX else ():
                if part.shape == j.sizes:
                    self._learn(at(meaning(part), j), make("item", part, j))
        if term not in self._done:
            self._done[term] = self._fold(term)
        return self._done[term]

    def _fold(self, term: Term) -> Term:
        if not term.args or (not term.is_core and term.op != "list"):
            return term
        for pattern, call in _real_functions():
            found: dict[Term, Term] = {}
            if _matches(pattern, term, found):
                return rebuilt(call, (self.fold(found[x]) for x in call.args))
        if OPERATORS[term.op].binds_from is not None:
            return self._binder(term)
        if term.op == "given":
            return self.fold(term.args[0])
        args = [self.fold(arg) for arg in term.args]
        match term.op:
            case "entry":
                array = args[0]
                for written, j in zip(term.args[1:], args[1:], strict=True):
                    is_last = written is array.shape[0] - 1
                    array = make("last", array) if is_last else make("item", array, j)
                return array
            case "if" if term.signs in SIGN_OF:
                return make("where", _test(args[0], SIGN_OF[term.signs]), *args[1:])
            case "add":
                return total(arg for arg in args if arg is not num(0))
            case "mul":
                return _product(args)
            case "pow":
                return _power(args[0], term)
            case "log" if scores := _scores(args[0]):
                return make("logsumexp", scores)
        return rebuilt(term, args)

    def _binder(self, term: Term) -> Term:
        first = OPERATORS[term.op].binds_from or 0
        if term.op in ("diff", "root"):
            j = variable(running(num(0), num(0)).name, REAL)
        else:
            j = running(*ends(term))
        outside = [self.fold(arg) for arg in term.args[:first]]
        inside = [self.fold(opened(term, j, n)) for n in range(first, len(term.args))]
        if term.op == "vector":
            return _lifted(inside[0], j) or bind("vector", j, term.args[0], inside[0])
        if term.op not in ("sum", "prod", "greatest"):
            return bind(term.op, j, *outside, *inside)
        op, body = "max-of" if term.op == "greatest" else f"{term.op}-of", inside[-1]
        if term.op == "greatest" and inside[0] is not num(1):
            count = inside[0]
            is_test = count.op == "where" and count.args[1:] == (num(1), num(0))
            test = count.args[0] if is_test else compare(count, SIGN_OF[POSITIVE], num(0))
            body = make("only", test, body)
        elif is_whole_range(*ends(term)) and (whole := _over_entries(op, body, j)):
            return whole
        elif body.op == "where" and body.args[2] is _NEUTRAL.get(term.op):
            body = make("only", *body.args[:2])
        if body.op == op and body.args[0].kind == "g" and op != "max-of":
            body = body.args[0]
        return make(op, bind("each", j, *outside, body))


def _test(difference: Term, sign: str) -> Term:
    if difference.op == "add" and len(difference.args) == 2:
        for left, other in (difference.args, difference.args[::-1]):
            if right := without_minus(other):
                return compare(left, sign, right)
    return compare(difference, sign, num(0))


def _lifted(entry: Term, j: Term) -> Term | None:
    """The array whose entry or row j this is, if notation can say it without a generator."""
    args = entry.args
    moving = [j in arg.free for arg in args]
    if entry.op == "item" and moving == [False, True]:
        return args[0] if args[1] is j and args[0].shape[:1] == j.sizes else None
    if entry.op == "item" and moving == [True, False] and entry.kind == "r":
        rows = _lifted(args[0], j)
        return rows and make("item", _transposed(rows), args[1])
    if entry.op == "where" and args[1:] == (num(1), num(0)) and args[0].data == "==":
        others = [side for side in args[0].args if j not in side.free]
        is_basis = j in args[0].args and others and is_within(others[0], j.sizes[0])
        return make("basis", j.sizes[0], others[0]) if is_basis else None
    if entry.op == "matmul" and sum(moving) == 1 and args[moving.index(True)].kind == "v":
        rows, other = _lifted(args[moving.index(True)], j), args[moving.index(False)]
        if rows and rows.op == "transpose" and other.kind == "v":
            return other @ rows.args[0]
        return rows and rows @ (other if moving[0] or other.kind == "v" else _transposed(other))
    is_entrywise = OPERATORS[entry.op].takes.startswith("[rvm]") and entry.kind in "rv"
    if not (is_entrywise and any(moving)) or (entry.shape and entry.op in ("pow", "power")):
        return None
    lifted = [_lifted(arg, j) if j in arg.free else arg for arg in args]
    parts = [part for part in lifted if part and len(part.shape) in (0, len(entry.shape) + 1)]
    is_spread = any(arg.shape and j not in arg.free for arg in args)
    return rebuilt(entry, parts) if len(parts) == len(args) and not is_spread else None


def _transposed(matrix: Term) -> Term:
    return matrix.args[0] if matrix.op == "transpose" else make("transpose", matrix)


def _over_entries(op: str, body: Term, j: Term) -> Term | None:
    if op == "sum-of" and body.op == "pow" and body.number == 2 and body.args[0].op == "norm":
        rows = _lifted(body.args[0].args[0], j) if body.args[0].args[0].kind == "v" else None
        return rows and make("norm", rows) ** 2
    if op == "sum-of" and (named := _divergence(body, j) or _trace(body, j)):
        return named
    array = _lifted(body, j)
    if array is None:
        return None
    if array.op == "abs" and op != "prod-of":
        return make("norm1" if op == "sum-of" else "norminf", *array.args)
    if op == "max-of" and (positive := without_minus(array)) and array.args[0] is num(-1):
        return -make("min-of", positive)
    if op == "sum-of" and array.op == "pow" and array.number == 2:
        return make("norm", *array.args) ** 2
    if op == "sum-of" and array.op == "mul":
        vectors = [arg for arg in array.args if arg.shape]
        if len(vectors) == 2 and not any(map(divisor, vectors)):
            return _product(
                [*(arg for arg in array.args if not arg.shape), vectors[0] @ vectors[1]]
            )
    return make(op, array)


def _divergence(body: Term, j: Term) -> Term | None:
    """The sum of `0 if p[j] == 0 else p[j]*log(p[j]/q[j])`, or of the same without q."""
    if body.op != "where" or body.args[0].data != "==" or body.args[0].args[1] is not num(0):
        return None
    weight, then, otherwise = body.args[0].args[0], *body.args[1:]
    logarithm, p = otherwise.args[-1] if otherwise.args else otherwise, _lifted(weight, j)
    if not (p and then is num(0) and logarithm.op == "log"):
        return None
    if otherwise is not _product([weight, logarithm]):
        return None
    ratio = logarithm.args[0]
    if ratio is weight:
        return -make("entropy", p)
    below = divisor(ratio.args[-1]) if ratio.op == "mul" else None
    q = below and ratio is _product([weight, below**-1]) and _lifted(below, j)
    return make("kl", p, q) if q else None


def _trace(body: Term, j: Term) -> Term | None:
    is_diagonal = body.op == "item" and body.args[1] is j and body.args[0].shape == j.sizes
    rows = _lifted(body.args[0], j) if is_diagonal else None
    return rows and make("trace", rows)


def _scores(term: Term) -> Term | None:
    """The x of sum(exp(x))."""
    is_total_weight = term.op == "sum-of" and term.args[0].op == "exp" and term.args[0].kind == "v"
    return term.args[0].args[0] if is_total_weight else None


def _weighted(factor: Term, scores: Term) -> Term | None:
    """factor/sum(exp(scores)), if softmax says it."""
    weights, exponentials = make("softmax", scores), make("exp", scores)
    if factor.op == "matmul" and exponentials in factor.args and factor.kind == "r":
        return weights @ factor.args[factor.args[0] is exponentials]
    if factor.op == "exp":
        for j in sorted(factor.free, key=lambda x: x.name):
            if j.op == INDEX and _lifted(factor, j) is exponentials:
                return make("item", weights, j)
        entry = factor.args[0]
        if entry.op in ("item", "last") and entry.args[0] is scores:
            return rebuilt(entry, [weights, *entry.args[1:]])
    return None


def _as_divisor(factor: Term) -> Term:
    is_below = factor.op == "pow" and factor.number < 0 and factor.number != -1
    return (factor.args[0] ** -factor.number) ** -1 if is_below else factor


def _product(args: list[Term]) -> Term:
    factors = [f for arg in args for f in (arg.args if arg.op == "mul" else [arg])]
    if len(factors) > 1:
        factors = [_as_divisor(factor) for factor in factors]
    scale = num(1)
    for number in (f for f in factors if f.op == "num"):
        scale = num(scale.number * number.number)
    above = [f for f in factors if f.op != "num" and not divisor(f)]
    below = []
    for part in (part for f in factors if (part := divisor(f))):
        scores = _scores(part)
        quotients = ((n, _weighted(f, scores)) for n, f in enumerate(above)) if scores else ()
        n, quotient = next(((n, q) for n, q in quotients if q), (0, None))
        means = (
            n
            for n, f in enumerate(above)
            if f.op == "sum-of" and f.args[0].kind == "v" and f.args[0].shape == (part,)
        )
        if part in above:
            above.remove(part)
        elif quotient:
            above[n] = quotient
        elif (place := next(means, None)) is not None:
            above[place] = make("mean", *above[place].args)
        else:
            below.append(part**-1)
    if scale.number.p in (1, -1) and 1 < scale.number.q < 1000 and above:  # x/2, not 1/2*x
        scale, below = num(fmpq(scale.number.p)), [num(fmpq(scale.number.q)) ** -1, *below]
    if below and not above and scale is num(-1):
        above = [num(1)]  # which prints as -1/x
    has_scale = scale is not num(1) or not above
    return product([scale, *above, *below] if has_scale else [*above, *below])


def _power(base: Term, power: Term) -> Term:
    exponent = power.number
    if base.op == "pow" and base.number == 2 and base.args[0].op == "norm":
        return base.args[0] if exponent == HALF else base.args[0] ** (2 * exponent)
    if exponent == HALF and base.op == "abs" and base.args[0].op == "top":
        square = base.args[0].args[0]
        if square.op == "matmul" and square.args[0] is _transposed(square.args[1]):
            return make("opnorm", square.args[1])
    if exponent == -1 and base.op == "add" and len(base.args) == 2 and num(1) in base.args:
        other = base.args[base.args[0] is num(1)]
        if other.op == "exp":
            return make("sigmoid", without_minus(other.args[0]) or -other.args[0])
    return base**exponent
