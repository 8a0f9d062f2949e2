"""Random and degenerate targets for the learners' property tests, and their true errors."""

from fractions import Fraction

from hypothesis import strategies as st

from symattn import Attention, MultiHead, Transformer
from symattn.numbers.matrices import squared_distance
from symattn.numbers.rationals import to_rational

small = st.one_of(st.fractions(-5, 5, max_denominator=12), st.just(0))
extreme = st.one_of(small, st.sampled_from([10**6, -(10**6), Fraction(1, 10**12)]))


def vectors(dim, entries=small):
    return st.lists(entries, min_size=dim, max_size=dim)


@st.composite
def heads(draw, entries=extreme, most_dim=3):
    dim = draw(st.integers(1, most_dim))
    vector = vectors(dim, entries)
    return Attention([draw(vector) for _ in range(dim)], draw(vector.filter(any)))


def impostors():
    """Targets that are not one head, though the first two pass for one up to length 2."""
    W, minus_W = [[1, 0], [2, 1]], [[-1, 0], [-2, -1]]
    return [
        MultiHead([(W, [1, 2]), (minus_W, [1, 2])]),
        MultiHead([([[1, 1], [0, 3]], [1, 1]), (W, [1, 0]), (minus_W, [1, 0])]),
        MultiHead([(W, [1, 2]), (minus_W, [-1, -2])]),
        MultiHead([(W, [3, 0]), ([[1, 2], [3, 5]], [-2, 1])]),
        Transformer(W, [[1, 2], [1, -1]], [1, 1]),
    ]


def within(found, true, bound):
    return squared_distance(found, true) <= to_rational(bound) ** 2


def keeps_its_bounds(result, target):
    v = target.value_vector
    if result.v_up_to_scale:
        v = [entry / max(map(abs, v)) for entry in v]
    return within(result.model.score_matrix, target.score_matrix, result.error_bound) and within(
        [result.model.value_vector], [v], result.v_error_bound
    )
