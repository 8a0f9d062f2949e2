"""Points read from z3's models. z3 treats exp and log as unknowns, so each is a place to look."""

from collections.abc import Iterator
from typing import Any

from flint import arb, fmpq, fmpz

from symattn.kernel.normal import normal
from symattn.kernel.polynomials import rational
from symattn.kernel.smt import Problem
from symattn.kernel.terms import INTEGER, REAL, Term, bind, num
from symattn.prover.counterexamples.simplest import roundings
from symattn.prover.counterexamples.target import Assignment
from symattn.prover.engine.roots import roots
from symattn.prover.numeric import midpoint, value_of


def points_from_z3(problem: Problem, seconds: float, work: int) -> Iterator[Assignment]:
    solver = problem.solver(seconds, work)
    if str(solver.check()) != "sat":
        return
    model = solver.model()
    found = {str(name): model[name] for name in model.decls() if name.arity() == 0}
    values: dict[Term, fmpq] = {}
    algebraic: dict[Term, Any] = {}
    for (atom, unit), name in problem.names.items():
        if (value := found.get(name.strip("|"))) is None:
            continue
        irrational = hasattr(value, "approx")
        near = _rational(value.approx(60) if irrational else value)
        if atom.op == INTEGER:
            values[atom] = fmpq(near.floor())
        elif atom.op == REAL:
            values[atom] = near
            if irrational:
                algebraic[atom] = value
        elif atom.op == "exp" and atom.args[0].op == REAL and near > 0:
            values.setdefault(atom.args[0], midpoint(arb(near).log()) / rational(unit))
    point = {x: num(value) for x, value in values.items()}
    yield point
    yield from roundings(values)
    if algebraic:
        yield point | {x: _closed_form(x, root, values[x]) for x, root in algebraic.items()}


def _rational(value: Any) -> fmpq:
    return fmpq(fmpz(value.numerator().as_string()), fmpz(value.denominator().as_string()))


def _closed_form(x: Term, root: Any, near: fmpq) -> Term:
    """An algebraic number in radicals where its polynomial allows, or else in an interval."""
    polynomial = num(0)
    for coefficient in reversed(list(root.poly())):
        polynomial = polynomial * x + num(_rational(coefficient))
    for candidate in roots(normal(polynomial).top, x):
        if (value := value_of(candidate, {})) is not None and abs(value - near) < 1e-30:
            return candidate
    width = fmpq(1, 10**16)
    low = (near / width).floor() * width
    return bind("root", x, num(low), num(low + width), normal(polynomial).term)
