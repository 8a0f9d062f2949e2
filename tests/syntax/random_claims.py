"""Random claim texts, and their values as Python and NumPy read them."""

import math
import re
from fractions import Fraction

import numpy as np
from flint import fmpq

from symattn.kernel.balls import ball
from symattn.kernel.claims import meaning
from symattn.kernel.normal import normal
from symattn.kernel.points import constant, written_out
from symattn.kernel.terms import num
from symattn.syntax.scopes import declare

SCOPE = declare("x[n] y[n] v[d]", "A[n, d] B[n, n]", indices="i < n", integers="k")
VALUES = {
    **{"n": 3, "d": 2, "i": 1, "k": -2, "s": 0.75, "t": -1.5},
    **{"x": [0.5, -1.25, 2.0], "y": [1.5, 0.25, -0.75], "v": [-0.5, 1.75]},
    "A": [[1.0, -0.5], [0.25, 2.0], [-1.5, 0.75]],
    "B": [[0.5, 1.0, -2.0], [1.25, -0.75, 0.25], [2.0, 1.5, -1.0]],
}
# Each capital with a $ is a hole: a Real, an Integer, a Vector of size n, a Matrix, a Statement.
# $J is an index in range, and $j a generator's own variable.
LEAVES = {
    "R": "s | t | 2 | 0.5 | x[$J] | A[$J, 1] | B[$J][$J] | y[-1] | A[-1, 0] | $I",
    "I": "n | k | 3 | $J | len(v) | A.shape[1]",
    "J": "i | 0 | n - 1",
    "V": "x | y | A[:, 0] | B[$J] | B[:, $J] | B[-1] | ones(n) | basis(n, $J)",
    "M": "B | eye(n)",
    "S": "$R < $R | $I == $I | $I != $I | $I <= $I < $I",
}
BRANCHES = {
    "R": """$R + $R | $R - $R | $R*$R | $R/(1 + $R**2) | -$R | ($R) | ($R)**2 | 2**(-$I)
        | ($V) @ ($V) | (($V).T @ ($M) @ ($V)) | sum($V) | mean($V) | max($V) | min($V) | prod($V)
        | max($R, $R) | norm($V) | norm($V, 1) | norm($V, inf) | norm($V, 3) | norm($M, 'fro')
        | norm($M, 1) | norm($M, inf) | trace($M) | logsumexp(tanh($V)) | ($V)[$J] | cos($R)
        | ($R if $S else $R) | sum($R*$j for $j in range(1, n + 1)) | sum([$R for $j in range(n)])
        | sum(x[$j]*$R for $j in range(n) if $S) | max($R*y[$j] for $j in range(len(y)))
        | prod(1 + $R for $j in range(i)) | sum(z*$R for z in x)
        | (array([$R, $R]) @ [s, t]) | ($I)""",
    "I": "$I + $I | $I - $I | $I*$I | ($I) // 2 | ($I) % 3 | -$I | abs($I) | min($I, $I) | ($I)",
    "V": """$V + $V | $V - ($R) | $V*$V | ($R)*$V | -$V | ($V) | ($V)**2 | (($M) @ ($V)) | (A @ v)
        | (($V) @ ($M)) | softmax(tanh($V)) | abs($V) | maximum($V, 0) | sum($M, axis=0)
        | mean($M, axis=1) | diag($M) | array([$R*x[$j] for $j in range(n)])
        | sum(B[$j]*($R) for $j in range(n)) | ($V if $S else $V)""",
    "M": """$M + $M | $M*$M | ($R)*$M | ($M).T | (($M) @ ($M)) | (A @ A.T) | outer($V, $V)
        | diag($V) | softmax(tanh($M)) | ($M)/(1 + abs($M))
        | array([[B[$j, z] + $R for z in range(n)] for $j in range(n)])""",
    "S": """$S and $S | $S or $S | not ($S) | ($S) | all(x[$j] > t for $j in range(n) if $j != i)
        | any(y[$j] > $I for $j in range(n)) | all(x < 3) | any(A < s) | any(x < y)""",
}


def random_text(random, kind, depth, bound=()):
    table = BRANCHES if depth > 0 and kind in BRANCHES else LEAVES
    choices = [choice.strip() for choice in table[kind].split("|")]
    form = random.choice([*choices, *bound, *bound] if kind == "J" else choices)
    if "$j" in form:  # a small pool, so that names shadow one another
        name = random.choice("jmp")
        inner = [j for j in bound if j != name]
        bound = [*inner, name] if "range(n)" in form else inner
        form = form.replace("$j", name)
    return re.sub(r"\$([A-Z])", lambda hole: random_text(random, hole[1], depth - 1, bound), form)


def as_claim_text(python):
    return python.replace("array(", "(")


def _softmax(z):
    return np.exp(z) / np.exp(z).sum(axis=-1, keepdims=True)


def _over(builtin, whole):
    return lambda items, **axis: (whole if isinstance(items, np.ndarray) else builtin)(
        items, **axis
    )


NUMPY = {
    **{
        name: getattr(np, name)
        for name in ["array", "ones", "eye", "diag", "outer", "trace", "mean"]
    },
    **{"tanh": np.tanh, "cos": np.cos, "maximum": np.maximum, "inf": np.inf},
    **{"norm": np.linalg.norm, "softmax": _softmax, "basis": lambda n, j: np.eye(n)[j]},
    "any": _over(any, np.any),
    **{"sum": _over(sum, np.sum), "prod": math.prod, "logsumexp": np.logaddexp.reduce},
    **{name: np.array(v) if isinstance(v, list) else v for name, v in VALUES.items()},
}


def numpy_value(python):
    return eval(python, dict(NUMPY))  # noqa: S307


def _exact(value):
    if isinstance(value, list):
        return tuple(map(_exact, value))
    return num(fmpq(*Fraction(value).as_integer_ratio()))


def point_of(term):
    return {x: _exact(VALUES[x.name]) for x in term.free}


def kernel_value(term):
    core = meaning(term)
    value = constant(written_out(core, point_of(core)))
    if ball(value, {}).rad() > 1e-9:  # at a jump of floor
        value = normal(value).term
    return float(ball(value, {}).mid())
