"""The kernel's `attn` is the function that the oracle computes."""

from fractions import Fraction
from random import Random

import pytest
import sympy
from flint import fmpq

import symattn
from symattn.kernel.claims import meaning
from symattn.kernel.normal import normal
from symattn.kernel.points import written_out
from symattn.kernel.terms import num
from symattn.numbers.symbolic import from_sympy
from symattn.syntax.parser import parse_term
from symattn.syntax.scopes import declare
from symattn.syntax.shapes import SHARED


def as_terms(value):
    if isinstance(value, list):
        return tuple(map(as_terms, value))
    return num(fmpq(value.numerator, value.denominator))


def as_sympy(term):
    args = list(map(as_sympy, term.args))
    if term.op in ("num", "pow"):
        number = sympy.Rational(int(term.data.p), int(term.data.q))
        return args[0] ** number if args else number
    return {"add": sympy.Add, "mul": sympy.Mul, "exp": sympy.exp}[term.op](*args)


@pytest.mark.parametrize("seed", range(12))
def test_symbolic_attention_equals_the_forward_pass(seed):
    rng = Random(seed)
    dim, length = rng.randint(1, 3), rng.randint(1, 4)

    def rows(count):
        return [
            [Fraction(rng.randint(-5, 5), rng.randint(1, 4)) for _ in range(dim)]
            for _ in range(count)
        ]

    W, (v,), X = rows(dim), rows(1), rows(length)
    names = [f"x{i}" for i in range(length)]
    scope = declare(["v", *names], "W", "X")
    values = {"W": W, "v": v, "X": X, **dict(zip(names, X, strict=True))}
    point = {scope.term_of(name): as_terms(value) for name, value in values.items()}
    point |= {SHARED: num(dim), scope.term_of("X").shape[0]: num(length)}
    answer = symattn.oracle(symattn.Attention(W, v))(X)
    for sequence in ("X", f"[{', '.join(names)}]"):
        term = meaning(parse_term(f"attn(W, v, {sequence})", scope))
        for form in (term, normal(term).term):
            assert from_sympy(as_sympy(written_out(form, point))) == answer
