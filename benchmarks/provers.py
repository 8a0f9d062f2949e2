"""symattn, and SymPy and cvc5 as a researcher would use them, each on one claim."""

import os
import signal
import time
from functools import cache
from itertools import count
from unittest.mock import patch

import sympy
from sympy.calculus.util import minimum

from symattn.kernel.claims import formula
from symattn.kernel.operators import COMPARISONS, domain, has_sign, partial_parts
from symattn.kernel.terms import INTEGER, REAL
from symattn.prover.jobs import settled
from symattn.prover.outcomes import Options
from symattn.prover.scalar import is_scalar
from symattn.prover.shapes import all_parts
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

PATIENCE = 30  # the clock may run so many times longer than the CPU time that is allowed
VERDICTS = ("unknown", "proved", "refuted")
OPERATORS = {signs: word for word, signs in COMPARISONS.items()}


def answer(name, claim, seconds):
    """The verdict, the CPU time, and symattn's result. A process ends when its time is up."""
    if name != "symattn":
        return (*_in_a_copy(name, claim, seconds), None)
    began = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        # A longer timeout would buy more rounds than `check` gets, so its clock is CPU time.
        with patch("time.monotonic", time.process_time):
            result = settled("claim", claim, seconds, Options())
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return result.verdict, time.process_time() - began, result


@cache
def _warm_up(name):
    ask(name, make_claim("0 <= exp(x) - x**2/9", ["x == 1"], declare()))


def _in_a_copy(name, claim, seconds):
    """The rivals often run out of time, and a forked copy ends with no need to load them again."""
    _warm_up(name)
    if (child := os.fork()) == 0:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        verdict = "unknown"
        try:
            verdict = ask(name, claim)
        finally:
            os._exit(VERDICTS.index(verdict))
    _, status, usage = os.wait4(child, 0)
    return VERDICTS[max(0, os.waitstatus_to_exitcode(status))], usage.ru_utime + usage.ru_stime


def ask(name, claim):
    """A rival gets the claim as facts about numbers, with named functions written out."""
    assume, show = ([formula(s) for s in statements] for statements in (claim.assume, claim.show))
    scalar = all(map(is_scalar, assume + show))
    scalar = scalar and all(x.op in (REAL, INTEGER) for x in claim.variables)
    prover = {"SymPy": with_sympy, "cvc5": with_cvc5}[name]
    return prover(claim.variables, assume, show) if scalar else "unknown"


def _expression(term, symbols):
    args = [_expression(arg, symbols) for arg in term.args]
    if term.op in (REAL, INTEGER):
        return symbols[term.name]
    if term.op in ("num", "pow"):
        number = sympy.Rational(int(term.number.p), int(term.number.q))
        return args[0] ** number if args else number
    if term.op == "if":
        test = sympy.Rel(args[0], 0, OPERATORS[term.signs])
        return sympy.Piecewise((args[1], test), (args[2], True))
    if term.op in ("pi", "given"):
        return args[0] if args else sympy.pi
    functions = {"add": sympy.Add, "mul": sympy.Mul, "power": sympy.Pow, "abs": sympy.Abs}
    return (functions.get(term.op) or getattr(sympy, term.op))(*args)


def _relation(fact, symbols):
    return sympy.Rel(_expression(fact.term, symbols), 0, OPERATORS[fact.signs])


def _symbols_and_ranges(variables, assume):
    """Symbols that know their signs, and the set that its own assumptions leave to each."""
    plain = {x.name: sympy.Symbol(x.name, real=True) for x in variables}
    ranges = {x.name: sympy.S.Reals if x.op == REAL else sympy.S.Integers for x in variables}
    for fact in assume:
        if len(fact.free) == 1:
            (x,) = fact.free
            ranges[x.name] &= sympy.solveset(_relation(fact, plain), plain[x.name], sympy.S.Reals)
    signs = {
        "integer": sympy.S.Integers,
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


def with_sympy(variables, assume, show):
    """SymPy is not asked whether the parts of a claim are defined, which only spares it work."""
    symbols, ranges = _symbols_and_ranges(variables, assume)
    answers = [_sympy_decides(fact, symbols, ranges) for fact in show]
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
            size = f"(/ {abs(term.number.p)}.0 {term.number.q}.0)"
            return size if term.number >= 0 else f"(- {size})"
        if term.op == "pi":
            return "real.pi"
        if term.op == "floor":
            return f"(to_real (to_int {args[0]}))"
        if term.op == "given":
            return args[0]
        if term.op == "if":
            return f"(ite {self.fact(has_sign(term.args[0], term.signs))} {args[1]} {args[2]})"
        if term.op in ("add", "mul", "exp", "abs", "sin", "cos"):
            return f"({ {'add': '+', 'mul': '*'}.get(term.op, term.op) } {' '.join(args)})"
        if term.op == "pow" and term.number.q == 1 and term.number >= 0:
            return _power(args[0], term.number.p)
        y = f"y{next(self._numbers)}"
        self.lines.append(f"(declare-const {y} Real)")
        if term.op == INTEGER:
            self.lines.append(f"(assert (is_int {y}))")
        elif term.op == "atan":
            return f"(arctan {args[0]})"
        elif term.op == "asin":
            meaning = f"(and (= (sin {y}) {args[0]}) (<= (abs (* 2.0 {y})) real.pi))"
        elif term.op == "log":
            meaning = f"(= (exp {y}) {args[0]})"
        elif term.op == "pow":
            left, right = _power(y, term.number.q), _power(args[0], abs(term.number.p))
            meaning = f"(= {left} {right})" if term.number > 0 else f"(= (* {left} {right}) 1.0)"
            meaning = meaning if term.number.q == 1 else f"(and (>= {y} 0.0) {meaning})"
        if term.args:
            self.lines.append(f"(assert (=> {self.fact(domain(term))} {meaning}))")
        return y


def _power(base, n):
    return f"(* 1.0 1.0 {' '.join([base] * int(n))})"


def with_cvc5(variables, assume, show):
    import cvc5

    facts = assume + show
    # It has no erf and no general power, and a branch's domain is not written out here.
    unknown = any(part.op == "erf" for fact in facts for part in all_parts(fact))
    if unknown or not all(domain(part) for fact in facts for part in partial_parts(fact)):
        return "unknown"
    text = _SmtText()
    assumed = [text.defined_and_true(fact) for fact in assume]
    shown = " ".join(text.defined_and_true(fact) for fact in show)
    whole = any(part.op in (INTEGER, "floor") for fact in facts for part in all_parts(fact))
    lines = [*text.lines, f"(assert (and true {' '.join(assumed)} (not (and true {shown}))))"]
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    source = "\n".join([f"(set-logic {'QF_NIRAT' if whole else 'QF_NRAT'})", *lines])
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, source, "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    answer = solver.checkSat()
    return "proved" if answer.isUnsat() else "refuted" if answer.isSat() else "unknown"
