"""SymPy and cvc5, as a researcher would use them on a scalar claim."""

import time
from itertools import count

import sympy
from sympy.calculus.util import minimum

from symattn.kernel.claims import COMPARISONS
from symattn.kernel.signs import domain
from symattn.kernel.terms import REAL, partial_parts

OPERATORS = {signs: word for word, signs in COMPARISONS.items()}


def timed(prover, claim, seconds):
    began = time.perf_counter()
    scalar = all(x.sort == REAL for x in claim.variables)
    return prover(claim, seconds) if scalar else "unknown", time.perf_counter() - began


def _expression(term, symbols):
    args = [_expression(arg, symbols) for arg in term.args]
    if term.op == REAL:
        return symbols[term.data]
    if term.op in ("num", "pow"):
        number = sympy.Rational(int(term.data.p), int(term.data.q))
        return args[0] ** number if args else number
    functions = {"add": sympy.Add, "mul": sympy.Mul, "power": sympy.Pow, "abs": sympy.Abs}
    return (functions.get(term.op) or getattr(sympy, term.op))(*args)


def _relation(fact, symbols):
    return sympy.Rel(_expression(fact.term, symbols), 0, OPERATORS[fact.signs])


def _symbols_and_ranges(claim):
    """Symbols that know their signs, and the set that its own assumptions leave to each."""
    plain = {x.data: sympy.Symbol(x.data, real=True) for x in claim.variables}
    ranges = dict.fromkeys(plain, sympy.S.Reals)
    for relation in claim.assume:
        if len(relation.fact.term.free) == 1:
            (x,) = relation.fact.term.free
            allowed = sympy.solveset(_relation(relation.fact, plain), plain[x.data], sympy.S.Reals)
            ranges[x.data] &= allowed
    signs = {
        "positive": sympy.Interval.open(0, sympy.oo),
        "nonnegative": sympy.Interval(0, sympy.oo),
    }
    symbols = {
        name: sympy.Symbol(
            name, real=True, **{s: True for s in signs if allowed.is_subset(signs[s])}
        )
        for name, allowed in ranges.items()
    }
    return symbols, ranges


def _sympy_decides(fact, symbols, ranges):
    gap, word = _expression(fact.term, symbols), OPERATORS[fact.signs]
    for form in (lambda e: e, sympy.cancel, sympy.simplify, sympy.factor):
        if (answer := sympy.Rel(form(gap), 0, word)) in (sympy.true, sympy.false):
            return bool(answer)
    if len(symbols) != 1:
        return None
    (x,), (allowed,) = symbols.values(), ranges.values()
    attempts = [lambda: allowed.is_subset(sympy.solveset(sympy.Rel(gap, 0, word), x, allowed))]
    if word in (">=", "<="):
        attempts.insert(0, lambda: bool(minimum(gap if word == ">=" else -gap, x, allowed) >= 0))
    for attempt in attempts:
        try:
            return attempt()
        except (NotImplementedError, TypeError, ValueError):
            continue
    return None


def with_sympy(claim, seconds):
    """SymPy is not asked whether the parts of a claim are defined, which only spares it work."""
    symbols, ranges = _symbols_and_ranges(claim)
    answers = [_sympy_decides(relation.fact, symbols, ranges) for relation in claim.show]
    return "refuted" if False in answers else "proved" if all(answers) else "unknown"


class _SmtText:
    """Logs, roots and quotients become new unknowns, defined where their arguments allow."""

    def __init__(self):
        self.lines, self._names, self._numbers = [], {}, count()

    def fact(self, fact):
        word = {"==": "=", "!=": "distinct"}.get(OPERATORS[fact.signs], OPERATORS[fact.signs])
        return f"({word} {self.term(fact.term)} 0.0)"

    def defined_and_true(self, fact):
        parts = [domain(part) for part in partial_parts(fact.term)]
        return f"(and true {' '.join(map(self.fact, [*parts, fact]))})"

    def term(self, term):
        if term not in self._names:
            self._names[term] = self._new(term, [self.term(arg) for arg in term.args])
        return self._names[term]

    def _new(self, term, args):
        if term.op == "num":
            size = f"(/ {abs(term.data.p)}.0 {term.data.q}.0)"
            return size if term.data >= 0 else f"(- {size})"
        if term.op in ("add", "mul", "exp", "abs"):
            return f"({ {'add': '+', 'mul': '*'}.get(term.op, term.op) } {' '.join(args)})"
        if term.op == "pow" and term.data.q == 1 and term.data >= 0:
            return _power(args[0], term.data.p)
        y = f"y{next(self._numbers)}"
        self.lines.append(f"(declare-const {y} Real)")
        if term.op == "log":
            meaning = f"(= (exp {y}) {args[0]})"
        elif term.op == "pow":
            left, right = _power(y, term.data.q), _power(args[0], abs(term.data.p))
            meaning = f"(= {left} {right})" if term.data > 0 else f"(= (* {left} {right}) 1.0)"
            meaning = meaning if term.data.q == 1 else f"(and (>= {y} 0.0) {meaning})"
        if term.args:
            self.lines.append(f"(assert (=> {self.fact(domain(term))} {meaning}))")
        return y


def _power(base, n):
    return f"(* 1.0 1.0 {' '.join([base] * int(n))})"


def with_cvc5(claim, seconds):
    import cvc5

    facts = [relation.fact for relation in claim.assume + claim.show]
    if any(part.op == "power" for fact in facts for part in partial_parts(fact.term)):
        return "unknown"
    text = _SmtText()
    assumed = [text.defined_and_true(relation.fact) for relation in claim.assume]
    shown = " ".join(text.defined_and_true(relation.fact) for relation in claim.show)
    lines = [*text.lines, f"(assert (and true {' '.join(assumed)} (not (and true {shown}))))"]
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(round(1000 * seconds)))
    parser = cvc5.InputParser(solver)
    source = "\n".join(["(set-logic QF_NRAT)", *lines])
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, source, "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    answer = solver.checkSat()
    return "proved" if answer.isUnsat() else "refuted" if answer.isSat() else "unknown"
