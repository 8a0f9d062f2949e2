"""What can be proved of a claim at fixed small sizes, when no proof for every size is found."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from symattn.kernel.errors import Unable
from symattn.kernel.normal import normal
from symattn.kernel.points import Value, holds, written_out
from symattn.kernel.rules import Theorem, derive
from symattn.kernel.terms import INDEX, SIZE, Formula, Term, num, variable
from symattn.prover.budget import Search
from symattn.prover.scalar import ScalarProving, is_scalar

_LARGEST, _STEPS, _LAST_ROUND = 4, 5000, 2


def proved_up_to(given: Sequence[Theorem], goals: Sequence[Formula], search: Search) -> int:
    """The greatest m such that the goals are proved wherever no size is above m.

    It is 0 if the assumptions on sizes and indices exclude all of that.
    """
    assumed, proved, is_empty = [theorem.fact for theorem in given], 0, True
    variables = sorted({x for f in (*assumed, *goals) for x in f.free}, key=lambda x: x.name)
    with search.allowing(_STEPS), suppress(Unable):
        while proved < _LARGEST and any(x.op == SIZE for x in variables):
            points = [p for p in _points(variables, proved + 1) if _is_allowed(assumed, p)]
            if not all(_holds(assumed, goals, point, search) for point in points):
                break
            proved, is_empty = proved + 1, is_empty and not points
    return 0 if is_empty else proved


def _is_allowed(assumed: list[Formula], point: dict[Term, Value]) -> bool:
    on_sizes = (f for f in assumed if all(x.op in (SIZE, INDEX) for x in f.free))
    return all(holds(formula, point) for formula in on_sizes)


def _points(variables: list[Term], largest: int) -> Iterator[dict[Term, Value]]:
    """Each choice of sizes with this greatest one, and of indices, with variables for entries."""
    sizes = [x for x in variables if x.op == SIZE]
    indices = [x for x in variables if x.op == INDEX]
    for chosen in product(range(1, largest + 1), repeat=len(sizes)):
        point: dict[Term, Value] = dict(zip(sizes, map(num, chosen), strict=True))

        def length(size: Term, point: dict[Term, Value] = point) -> int:
            return int(normal(written_out(size, point)).constant or 0)

        if largest in chosen:
            arrays = {x: _entries(x.name, list(map(length, x.shape))) for x in variables if x.shape}
            for places in product(*(range(length(i.sizes[0])) for i in indices)):
                yield point | arrays | dict(zip(indices, map(num, places), strict=True))


def _entries(name: str, lengths: list[int]) -> Value:
    if not lengths:
        return variable(name)
    return tuple(_entries(f"{name}[{j}]", lengths[1:]) for j in range(lengths[0]))


def _facts(formula: Formula) -> list[Formula]:
    return (
        [fact for part in formula.args for fact in _facts(part)]
        if formula.op == "and"
        else [formula]
    )


def _holds(
    assumed: list[Formula], goals: Sequence[Formula], point: dict[Term, Value], search: Search
) -> bool:
    known = [fact for formula in assumed for fact in _facts(written_out(formula, point))]
    for options in [formula for formula in known if formula.op == "or"]:
        possible = [part for part in options.args if part.free or holds(part, {})]
        known += _facts(possible[0]) if len(possible) == 1 else []
    proving = ScalarProving([derive("assume", fact) for fact in known if is_scalar(fact)], search)
    return all(
        is_scalar(fact) and any(proving.prove(fact, n) for n in range(_LAST_ROUND + 1))
        for goal in goals
        for fact in _facts(written_out(goal, point))
    )
