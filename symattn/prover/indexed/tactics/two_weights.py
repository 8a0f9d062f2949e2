"""A softmax of two scores is the sigmoid of their gap, whose slope is at most 1/4."""

from symattn.kernel.normal import normal
from symattn.kernel.operators import NONNEGATIVE, exp, has_sign
from symattn.kernel.rules import Theorem
from symattn.kernel.terms import Term, num, replace
from symattn.prover.indexed.abstraction import abstractly
from symattn.prover.indexed.collecting import collected
from symattn.prover.indexed.forms import absolute, operators_in, outer_parts
from symattn.prover.indexed.setting import Goal

_FOR_THE_SLOPE = 3  # the last round of the scalar prover


def by_two_weights(goal: Goal) -> Theorem | None:
    """|c (sigmoid(p) - sigmoid(q))| <= |c| |p - q|/4, however the weights are written."""
    for size in outer_parts(goal.term) if goal.is_inequality and goal.effort.bounds else ():
        if size.op == "abs" and len(gaps := _gaps(size)) == 2:
            return _bounded(goal, size, *gaps)
    return None


def _gaps(term: Term) -> list[Term]:
    totals = [x for x in outer_parts(term) if x.op == "add"]
    pairs = [x.args for x in totals if [arg.op for arg in x.args] == ["exp", "exp"]]
    return [collected(first.args[0] - second.args[0]) for first, second in pairs]


def _bounded(goal: Goal, size: Term, p: Term, q: Term) -> Theorem | None:
    setting, change = goal.setting, (num(1) + exp(-p)) ** -1 - (num(1) + exp(-q)) ** -1
    setting.search.tick(size.size // 10)
    if not normal(change).top.terms:
        return None
    scale = absolute(normal(size.args[0] / change).term)
    if "exp" in operators_in(scale):
        return None
    new = scale * absolute(p - q) / 4
    found = setting.show(replace(goal.fact, {size: new}), goal.effort)
    slope = has_sign(absolute(p - q) / 4 - absolute(change), NONNEGATIVE)
    steep = abstractly(setting, slope, [], [p, q], _FOR_THE_SLOPE)
    bound = setting.since(new - size, NONNEGATIVE, scale * slope.term, steep)
    joined = abstractly(setting, goal.fact, [found, bound], [size, new])
    return setting.search.remarked(joined, "by the slope of sigmoid, {}", bound.fact)
