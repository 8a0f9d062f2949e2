"""The one rule that rests on z3: these sign conditions on polynomials have no real solution.

z3 sees only polynomials. Each atom is a real unknown, of which it is told that an exponential is
positive and that a radical is the nonnegative root of its square.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from flint import fmpq

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.operators import COMPARISONS, NONNEGATIVE, ZERO
from symattn.kernel.polynomials import SQUARES, Exponent, Poly, units
from symattn.kernel.terms import Formula, Signs, Term

if TYPE_CHECKING:
    import z3

time_limit: ContextVar[float] = ContextVar("seconds that z3 may take", default=60.0)
work_limit: ContextVar[int] = ContextVar("z3's own count of its steps; 0 for no limit", default=0)
MAX_DEGREE = 64
_OPERATORS = {s: {"==": "=", "!=": "distinct"}.get(op, op) for op, s in COMPARISONS.items()}


class Satisfiable(Unable):
    """The polynomials have a solution, though the atoms that they are in may have none."""


@contextmanager
def limited(work: int, seconds: float) -> Iterator[None]:
    tokens = work_limit.set(work), time_limit.set(seconds)
    try:
        yield
    finally:
        work_limit.reset(tokens[0])
        time_limit.reset(tokens[1])


class Problem:
    def __init__(self, facts: Iterable[Formula]) -> None:
        self.names: dict[tuple[Term, Exponent], str] = {}
        ratios = [(normal(fact.term), fact.signs) for fact in facts if fact.signs in _OPERATORS]
        rows = [(ratio.top * ratio.bottom, signs) for ratio, signs in ratios]
        radicals = set()
        for poly, _ in rows:  # grows, as one radical's square can hold another
            for atom in poly.atoms:
                if atom in SQUARES and atom not in radicals:
                    radicals.add(atom)
                    rows.append((Poly.of({atom: 1}), NONNEGATIVE))
                    rows.append((Poly([(frozenset({(atom, 2)}), fmpq(1))]) - SQUARES[atom], ZERO))
        self._units = units(poly for poly, _ in rows)
        lines = [self._assertion(poly, signs) for poly, signs in rows]
        for (atom, _), name in sorted(self.names.items(), key=lambda item: item[1]):
            positive = atom.op == "exp" or atom in SQUARES
            bound = f"(assert ({'>' if atom.op == 'exp' else '>='} {name} 0))" if positive else ""
            lines.insert(0, f"(declare-const {name} Real){bound}")
        self.text = "\n".join(lines)

    def _assertion(self, poly: Poly, signs: Signs) -> str:
        # Multiplying by a positive monomial clears the negative exponents.
        least = poly.content()[0].items()
        if shift := {a: -e for a, e in least if e < 0 and self._units[a][1] <= MAX_DEGREE}:
            poly *= Poly.of(shift)
        summands = []
        for monomial, c in poly.terms.items():
            parts = [f"(/ {c.p} {c.q})" if c > 0 else f"(- (/ {-c.p} {c.q}))"]
            for atom, e in monomial:
                unit, degree = self._units[atom]
                if degree > MAX_DEGREE:
                    if atom.op != "exp":
                        raise Unable("a degree is too high for z3")
                    unit = e  # forgets how this power relates to the others, which is safe
                self.names[atom, unit] = f"|x{list(self._units).index(atom)} {unit}|"
                parts += [self.names[atom, unit]] * (e // unit)
            summands.append(f"(* 1 {' '.join(sorted(parts))})")
        return f"(assert ({_OPERATORS[signs]} (+ 0 0 {' '.join(sorted(summands))}) 0))"

    def solver(self, seconds: float, work: int = 0) -> "z3.Solver":
        import z3

        # In a context of its own, its work does not depend on earlier problems.
        solver = z3.Tactic("qfnra-nlsat", z3.Context()).solver()
        solver.set("timeout", max(1, round(1000 * seconds)))
        solver.set("rlimit", work)
        solver.from_string(self.text)
        return solver


def require_unsatisfiable(facts: Iterable[Formula]) -> None:
    answer = str(Problem(facts).solver(time_limit.get(), work_limit.get()).check())
    if answer != "unsat":
        raise (Satisfiable if answer == "sat" else Unable)(f"z3 answers {answer}")
