"""The scalar prover against an independent evaluator, on seeded random facts."""

from contextlib import suppress
from random import Random

import pytest
from kernel.reference import (
    CIRCULAR,
    EVERY,
    JUMPING,
    NAMED,
    SKIPPED,
    Unclear,
    is_true,
    random_point,
    real_term,
    sign,
    value,
)

from symattn.kernel.claims import meaning
from symattn.kernel.operators import has_sign
from symattn.kernel.rules import derive
from symattn.kernel.terms import Signs
from symattn.prover.budget import Search
from symattn.prover.scalar import ScalarProving
from symattn.syntax.printing import formula_text

KINDS = {"named": NAMED, "circular": CIRCULAR, "jumping": JUMPING, "every": EVERY}
STEPS = 700


def true_at(point, random, depth, operators):
    """A fact that holds at the point, and so is often true all around it."""
    while True:
        term = meaning(real_term(random, depth, operators) - real_term(random, 1, operators))
        with suppress(*SKIPPED):
            seen = sign(value(term, point))
            return has_sign(term, Signs({seen, random.choice([seen, 0, random.randint(-1, 1)])}))


def proved_at_random(random, operators, prune, round, steps=STEPS):
    """Try one random goal. If it is proved, check it wherever the given facts hold."""
    point = random_point(random)
    given = [true_at(point, random, random.randint(0, 1), operators) for _ in range(3)]
    given, goal = given[: random.randint(0, 3)], true_at(point, random, 2, operators)
    search, found = Search({"x", "y", "k"}, use_samples=prune), None
    with search.allowing(steps):
        found = ScalarProving([derive("assume", fact) for fact in given], search).prove(goal, round)
    if found is None:
        return False
    assert found.fact is goal and found.hypotheses <= set(given)
    for other in [point, *(random_point(random) for _ in range(30))]:
        with suppress(Unclear):
            if all(is_true(fact, other) for fact in given):
                assert is_true(goal, other), [*map(formula_text, [*given, goal]), other]
    return True


# Without pruning by samples, false goals reach the rules. No rule may refuse a step either way.
@pytest.mark.parametrize("prune", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_what_is_proved_holds_at_every_point_that_is_tried(kind, prune):
    random = Random(0)
    assert sum(proved_at_random(random, KINDS[kind], prune, 4) for _ in range(14)) >= 2
