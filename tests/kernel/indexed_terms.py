"""Random terms with binders, and points at sizes 1 to 5 where they are often undefined."""

from fractions import Fraction

from flint import fmpq

from symattn.kernel.claims import compare
from symattn.kernel.operators import COMPARISONS, HALF, ZERO, conditional, given
from symattn.kernel.terms import (
    ARRAY,
    INDEX,
    INTEGER,
    SIZE,
    bind,
    make,
    new_variable,
    num,
    running,
    variable,
    vector,
)

n, m = variable("n", SIZE), variable("m", SIZE)
i, k, t = variable("i", INDEX, n), variable("k", INTEGER), variable("t")
x, y, A = variable("x", ARRAY, n), variable("y", ARRAY, n), variable("A", ARRAY, n, m)
ARRAYS = {(n,): [x, y], (n, m): [A]}
_VALUES = [[Fraction(v, 2) for v in row] for row in ((-2, 0, 1, 2, 4), (1, 2, 3, 6), (0, 2, 2, 5))]


def points(random, sizes=(1, 2, 3, 4, 5)):
    for size in sizes:
        choices, width = random.choice(_VALUES), random.randint(1, 3)
        whole = {n: size, m: width, i: random.randrange(size), k: random.randint(-1, 4)}
        yield {name: Fraction(number) for name, number in whole.items()} | {
            t: random.choice(choices),
            x: random.choices(choices, k=size),
            y: random.choices(choices, k=size),
            A: [random.choices(choices, k=width) for _ in range(size)],
        }


def kernel_point(point):
    def written(value):
        if isinstance(value, list):
            return tuple(map(written, value))
        return num(fmpq(value.numerator, value.denominator))

    return {name: written(value) for name, value in point.items()}


class Core:
    """Core terms. `places` holds the variables of the binders around the term."""

    def __init__(self, random, binders=("sum", "sum", "sum", "prod", "greatest")):
        self.pick, self.binders = random.choice, binders

    def integer(self, places):
        j = self.pick([*places, *places, *places, i, k])
        return self.pick([j, j, j, j, j, j + 1, n - 1, num(0)])

    def limits(self, places, whole=False):
        j = self.integer(places)
        ranges = [(0, n)] * 6 + [(0, m), (0, j), (j, n), (1, n), (0, n - 1), (0, 2), (1, 0), (k, j)]
        ranges += [] if whole else [(HALF, n), (0, t), (t**-1, 3), (-HALF, 2)]
        return [num(end) if isinstance(end, int | fmpq) else end for end in self.pick(ranges)]

    def leaf(self, places):
        j = self.integer(places)
        entries = [make("entry", x, j), make("entry", y, j)] * 2
        entries.append(make("entry", A, j, self.integer(places)))
        return self.pick([*entries, j, t, t, n, num(self.pick([-1, 1, 2]))])

    def binder(self, op, depth, places=(), whole=False):
        low, high = self.limits(places, whole)
        j = running(low, high)
        test = self.pick([num(1), self.term(0, (j,)), (j - i) ** 2])
        tests = [test] if op == "greatest" else []
        return bind(op, j, low, high, *tests, self.term(depth, (*places, j)))

    def term(self, depth, places=(), whole=False):
        if depth == 0:
            return self.leaf(places)
        op = self.pick([*self.binders, *("add", "mul") * 3, "pow", "pow", "function", "if", "at"])
        if op in self.binders:
            return self.binder(op, depth - 1, places, whole)
        a, b = self.term(depth - 1, places), self.term(self.pick([0, depth - 1]), places)
        match op:
            case "pow":
                return a ** self.pick([-1, -1, 2, 2, HALF])
            case "function":
                name = self.pick(["exp", "log", "abs", "floor", "given"])
                return given(a, b**-1) if name == "given" else make(name, a)
            case "if":
                return conditional(self.leaf(places), self.pick([*COMPARISONS.values()]), a, b)
            case "at":
                gap = self.integer(places) - self.integer(places)
                return conditional(gap, ZERO, a, self.pick([num(0), b]))
        return make(op, a, b)


class Notation(Core):
    """Terms and statements as claims have them."""

    def generator(self, places, body):
        low, high = self.limits(places, whole=True)
        j = running(low, high)
        inner = (*places, j)
        rest = self.pick([body] * 4 + [lambda places: self.generator(places, body)])(inner)
        if self.pick([True, False, False]):
            rest = make("only", self.condition(0, inner), rest)
        return bind("each", j, low, high, rest)

    def array(self, depth, places, *shape):
        def part(*sizes):
            return self.array(depth - 1, places, *sizes)

        if not shape:
            return self.real(max(depth, 0), places)
        size, *rest = shape
        if depth <= 0 and shape in ARRAYS:
            return self.pick(ARRAYS[shape])
        if depth <= 0 and size.op == "num":
            return make("list", part(*rest), part(*rest))
        other = self.pick([n, m, num(2)])
        ways = [lambda: vector(size, lambda j: self.array(depth - 1, (*places, j), *rest))]
        if depth <= 0:
            return ways[0]()
        ways += [
            lambda: make(self.pick(["add", "mul", "max"]), part(*shape), part(*shape)),
            lambda: part(*shape) / part(),
            lambda: make(self.pick(["log", "abs", "softmax", "sign"]), part(*shape)),
            lambda: part(size, other) @ part(other, *rest),
            lambda: make("where", self.condition(0, places), part(*shape), part(*shape)),
            lambda: make("sum-of", self.generator(places, lambda p: self.array(0, p, *shape))),
        ]
        if not rest:
            ways += [
                lambda: part(other) @ part(other, size),
                lambda: make("item", part(other, size), self.integer(places)),
                lambda: make("basis", size, self.integer(places)) + make("ones", size),
                lambda: make(self.pick(["rmsnorm", "layernorm"]), part(size), part()),
            ]
        else:
            ways += [
                lambda: make("transpose", part(*rest, size)),
                lambda: make("outer", part(size), part(*rest)),
            ]
        if rest == [size]:
            ways += [lambda: make("diag", part(size)) + make("eye", size)] * 2
        return self.pick(ways)()

    def real(self, depth, places=()):
        if depth == 0:
            entry = make("item", self.pick([x, y]), self.integer(places))
            plain = self.pick([entry, entry, entry, t, self.integer(places), num(1)])
            return self.pick([plain] * 5 + [plain**-1])
        size, other = self.pick([n, n, m, num(2)]), self.pick([m, num(2)])

        def part(*sizes):
            return self.array(depth - 1, places, *sizes)

        def body(inner):
            return self.real(depth - 1, inner)

        folds = ["sum-of", "prod-of", "max-of", "min-of"]
        of_vectors = [*folds, "last", "len", "mean", "norm", "norm1", "norminf"]
        ways = [
            *[lambda: make(self.pick(folds), self.generator(places, body))] * 5,
            *[lambda: make(self.pick([*of_vectors, "logsumexp", "entropy"]), part(size))] * 5,
            lambda: make(self.pick([*folds, "mean", "norm", "len"]), part(size, other)),
            lambda: make("opnorm", part(num(2), size)),
            lambda: make(self.pick(["matmul", "kl"]), part(size), part(size)),
            lambda: make("item", part(size), self.integer(places)),
            lambda: make("trace", part(size, size)),
            lambda: make("attn", part(other, other), part(other), part(size, other)),
            lambda: make(self.pick(["add", "mul", "min", "max"]), part(), part()),
            lambda: make("where", self.condition(1, places), part(), part()),
        ]
        return self.pick(ways)()

    def slope(self, *shape):
        s = new_variable()
        moved = self.array(1, (), *shape) * s + make("abs", self.array(0, (), *shape) - s)
        return bind("diff", s, t, moved)

    def comparison(self, places):
        shape = self.pick([(), (), (), (n,), (num(2),), (n, m)])
        signs = ["==", "!="] if len(shape) == 2 else list(COMPARISONS)
        left, right = (self.array(0, places, *s) for s in (shape, self.pick([(), shape])))
        left = self.pick([left, left, left**-1])
        return compare(left, self.pick(signs), right)

    def condition(self, depth, places, ops=("both", "either", "not")):
        op = self.pick([*ops, "compare"]) if depth else "compare"
        if op == "compare":
            return self.comparison(places)
        if op == "psd":
            rows = self.array(0, places, num(2), num(2))
            return make("psd", self.pick([rows, rows + make("transpose", rows)]))
        if op in ("every", "some"):
            return make(op, self.generator(places, lambda p: self.condition(depth - 1, p, ops)))
        count = 1 if op == "not" else self.pick([2, 2, 3])
        return make(op, *(self.condition(depth - 1, places, ops) for _ in range(count)))

    def statement(self, depth):
        return self.condition(depth, (), ("both", "either", "not", "psd", *("every", "some") * 2))
