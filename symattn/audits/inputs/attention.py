"""Q, K, V and masks. Most cases put rows of scores in K's columns, for each query to pick one."""

from collections.abc import Iterator, Sequence

import numpy as np

from symattn.audit.inputs.draws import Draws, Inputs, edge_lengths
from symattn.audit.inputs.scores import drawn_mask, drawn_row, pairs, telling_rows
from symattn.audit.precision import Array
from symattn.audit.task import Case, Task

_NARROW = (1, 1, 2, 3, 4, 5, 8)
_WIDE = (7, 15, 16, 17, 24, 32, 33, 48, 63, 64, 65, 80, 96, 127, 128, 129, 192, 256, 257)
_LONGEST_WHEN_WIDE = 130
# A causal case has as many queries as keys, so long ones are few.
_LONGEST_DRAWN_CAUSAL = 400


def _ladder(task: Task) -> Iterator[Case]:
    for row in pairs(task.precision.limit):
        n = len(row)
        # Without a mask the second query turns the scores round, which sets the rows far apart.
        Q = np.array([[1.0], [1.0 if task.mask != "none" or row[0] == row[-1] else -1.0]])[:n]
        case = {"Q": Q, "K": np.array(row)[:, None], "V": np.eye(n)}
        if task.mask == "boolean":
            yield case | {"mask": np.tri(n, dtype=bool)}
            case["mask"] = np.tri(n, dtype=bool)[:, ::-1]
        yield case


def _at_length(task: Task, draws: Draws, n: int) -> Iterator[Case]:
    for turn in range(3):
        rows = telling_rows(draws, n)
        m = n if task.mask == "causal" else 4
        # The last query matters most when it alone sees every key, so it takes each row in turn.
        picks = (np.arange(m)[::-1] + turn) % 4
        K = np.stack(rows[:4] if turn < 2 else rows[2:], axis=1)
        V = np.stack([_ramp(n), _step(draws, n), _step(draws, n)], axis=1)
        case = {"Q": 2 * np.eye(4)[picks], "K": K, "V": V}
        if task.mask == "boolean":
            case["mask"] = _masks(draws, m, n) if turn else np.ones((m, n), dtype=bool)
            case["mask"][0] = np.arange(n) == n - 1
        yield case
    if task.mask != "causal":
        yield _case(task, draws, n, min(n, 3), 2, 2)


def _drawn(task: Task, draws: Draws, longest: int) -> Case:
    wide = draws.chance(0.2)
    if wide:
        longest = min(longest, _LONGEST_WHEN_WIDE)
    elif task.mask == "causal":
        longest = min(longest, _LONGEST_DRAWN_CAUSAL)
    n = draws.length(longest)
    r, e = (draws.one_of(_WIDE if wide and draws.chance(0.6) else _NARROW) for _ in "re")
    if task.mask == "causal" or (n <= 40 and draws.chance(0.15)):
        return _case(task, draws, n, n, r, e)
    many = n <= 80 and draws.chance(0.08)
    return _case(task, draws, draws.one_of(edge_lengths(128) if many else (1, 2, 2, 3)), n, r, e)


def _case(task: Task, draws: Draws, m: int, n: int, r: int, e: int) -> Case:
    limit = task.precision.limit
    Q, K = _dense(draws, m, n, r) if draws.chance(0.25) else _picking(draws, m, n, r)
    if draws.chance(0.15):
        # The same scores from factors of very different sizes.
        room = limit / max(abs(Q).max(), abs(K).max(), 1)
        factor = 2.0 ** (draws.sign() * int(np.log2(draws.size(max(room, 1)))))
        Q, K = Q * factor, K / factor
    columns = [draws.one_of(_COLUMNS)(draws, n) for _ in range(min(e, 8))]
    V = np.stack(columns, axis=1)[:, np.arange(e) % len(columns)] * (1 + np.arange(e) // 8)
    case = {"Q": Q, "K": K, "V": V}
    if task.mask == "boolean":
        case["mask"] = _masks(draws, m, n)
        hidden = ~case["mask"][0]
        if hidden.any() and draws.chance(0.5):
            V[:, 0] = hidden
        if draws.chance(0.3):
            K[hidden] = np.sign(Q[0]) * draws.size(limit) / max(abs(Q).sum(axis=1).max(), 1)
    if draws.chance(0.3):
        room = limit / max(abs(V).sum(axis=0).max(), 1)
        V *= draws.size(max(room, 1)) ** draws.sign()
    return case


def _picking(draws: Draws, m: int, n: int, r: int) -> tuple[Array, Array]:
    Q, K = np.zeros((m, r)), np.zeros((n, r))
    used = np.unique([draws.place(r) for _ in range(min(m, 4))])
    for column in used:
        K[:, column] = drawn_row(draws, n, draws.precision.limit / np.sqrt(r))
    scales = draws.random.choice((1, 1, 1, -1, 1 / 64), m) if draws.chance(0.3) else 1
    Q[np.arange(m), draws.random.choice(used, m)] = np.sqrt(r) * scales
    return Q, K


def _dense(draws: Draws, m: int, n: int, r: int) -> tuple[Array, Array]:
    Q, K = draws.normal(m, r), draws.normal(n, r)
    if draws.chance(0.4):
        Q *= np.exp(draws.random.uniform(-2, 4, (m, 1)))
    if draws.chance(0.3):
        K += draws.sign() * np.sign(Q[0]) * draws.between(1, 100) / np.sqrt(r)
    return Q, K


def _masks(draws: Draws, m: int, n: int) -> Array:
    kinds: Sequence[Array] = [drawn_mask(draws, n) for _ in range(draws.one_of((1, 4, 4)))]
    return np.stack(kinds)[np.arange(m) % len(kinds)]


def _ramp(n: int) -> Array:
    """Values that tell the last key from the others, and from padding."""
    values = np.linspace(-0.5, 0.5, n)
    values[-1] = 2
    return values


def _step(draws: Draws, n: int) -> Array:
    """0 up to a place, so that a causal row before it must give 0."""
    return (np.arange(n) >= draws.place(n)) * 1.0


_COLUMNS = (
    lambda draws, n: draws.normal(n),
    lambda draws, n: draws.normal(n),
    lambda draws, n: np.ones(n),
    lambda draws, n: draws.normal(n) / 16 + 1,
    lambda draws, n: (-1.0) ** np.arange(n),
    lambda draws, n: (np.arange(n) == draws.place(n)) * 1.0,
    lambda draws, n: (np.arange(n) > 0) * 1.0,
    _step,
)

INPUTS = Inputs(_ladder, _at_length, _drawn)
