"""Heads come in no order, so two lists of them must be paired before they are compared."""

from collections.abc import Sequence
from typing import Any


def pair_heads(costs: Sequence[Sequence[Any]]) -> list[int]:
    """For each row of a square table, a column of its own, such that the worst cost is least.

    Costs are only compared. So for "is there a pairing whose pairs are all near?", give the truth
    values of "is not near", and look at those chosen.
    """
    row_of: dict[int, int] = {}
    for row in range(len(costs)):
        _place(row, costs, row_of)
    return sorted(row_of, key=row_of.__getitem__)


def _place(new: int, costs: Sequence[Sequence[Any]], row_of: dict[int, int]) -> None:
    """Add a row to the pairing, along the path of swaps whose dearest step is cheapest."""
    # For each column not yet reached: its cheapest step, and the column whose row would take it.
    offers: dict[int, tuple[Any, int | None]] = {
        column: (cost, None) for column, cost in enumerate(costs[new])
    }
    came_from: dict[int, int | None] = {}
    while True:
        column = min(offers, key=lambda column: (offers[column][0], column in row_of))
        came_from[column] = offers.pop(column)[1]
        if column not in row_of:
            break
        for other, (cost, _) in offers.items():
            if costs[row_of[column]][other] < cost:
                offers[other] = costs[row_of[column]][other], column
    while (previous := came_from[column]) is not None:
        row_of[column], column = row_of[previous], previous
    row_of[column] = new
