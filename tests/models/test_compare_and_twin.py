import json
from fractions import Fraction
from random import Random

import pytest

import symattn
from symattn import Attention, MultiHead, Transformer, compare, twin
from symattn.models.equivalence.twins import NoTwin

W, MINUS_W, ZERO = [[1, 2], [3, 4]], [[-1, -2], [-3, -4]], [[0, 0], [0, 0]]
TINY = Fraction(1, 10**40)
HEAD = Attention(W, [1, -1])


def separated(first, second, length):
    result = compare(first, second)
    assert not result.equal
    assert len(result.witness) == length
    assert result.outputs == (first(result.witness), second(result.witness))
    assert result.outputs[0] != result.outputs[1]
    return result.witness


@pytest.mark.parametrize("dim", [1, 3, 40])
def test_one_tiny_entry_gives_a_sparse_witness(dim):
    target = symattn.random_target(dim, seed=1)
    rows = [list(row) for row in target.score_matrix]
    rows[-1][dim // 2] += symattn.Attention([[TINY]], [1]).score_matrix[0][0]
    witness = separated(target, Attention(rows, target.value_vector), 2)
    entries = [entry for row in witness for entry in row if entry]
    assert len(entries) <= 3
    assert set(entries) <= {1, -1, 2}


def test_a_difference_that_first_shows_at_length_three():
    pair, flat = MultiHead([(W, [1, 2]), (MINUS_W, [1, 2])]), Attention(ZERO, [2, 4])
    separated(pair, flat, 3)
    assert [compare(pair, flat, max_length=n).equal for n in (1, 2, 3)] == [True, True, False]
    assert "they differ at length 3" in compare(pair, flat, max_length=2).reasons


def test_many_saturated_heads_that_differ_slightly():
    heads = [([[10**9 * k]], [k]) for k in range(1, 13)]
    moved = [([[10**9 * k + TINY]], [k]) for k in range(1, 13)]
    result = compare(MultiHead(heads), MultiHead(moved))
    assert (result.outputs[0] - result.outputs[1]).leading_digits()


def test_reasons_name_the_heads_that_merge_and_cancel():
    heads = [(W, [3, 0]), (ZERO, [1, 1]), (W, [-2, -1]), (ZERO, [-1, -1]), (MINUS_W, [0, 0])]
    assert compare(MultiHead(heads), HEAD).reasons == (
        "head 4 of A has v = 0, so it adds nothing",
        "heads 0, 2 of A and head 0 of B share W, and merge to the same v",
        "heads 1, 3 of A share W, and their v cancel",
    )


def test_a_bump_in_a_thin_cone_is_found():
    slope = Fraction(355, 113)
    A = [[1, 1, 1], [-slope + TINY, -slope, -slope - TINY]]
    bump, nothing = Transformer(W, A, [1, -2, 1]), Transformer(W, A, [0, 0, 0])
    separated(bump, nothing, 1)
    separated(bump, Transformer([[1, 2 + TINY], [3, 4]], A, [1, -2, 1]), 2)
    assert compare(nothing, Transformer(ZERO, [[1], [1]], [0])).equal


def test_transformers_against_heads():
    linear = Transformer(W, [[1, -1], [-1, 1]], [1, -1])
    assert compare(linear, HEAD).equal
    separated(linear, Attention(MINUS_W, [1, -1]), 2)
    separated(Transformer(W, [[2], [-2]], [1]), HEAD, 1)


def test_bad_input():
    with pytest.raises(symattn.InputError, match="dimensions 2 and 1"):
        compare(HEAD, Attention([[1]], [1]))
    with pytest.raises(symattn.InputError, match="at least 1"):
        compare(HEAD, HEAD, max_length=0)
    with pytest.raises(symattn.InputError, match="expected a model"):
        twin("head.json")
    with pytest.raises(symattn.InputError, match="did you mean 'split'"):
        twin(HEAD, "splt")


def crowded_model(random, dim):
    """So few parameters to choose from that models often coincide."""

    def matrix(columns, spread):
        return [[random.randint(-spread, spread) for _ in range(columns)] for _ in range(dim)]

    def scores():
        factor = random.choice((0, 1, -1))
        return [[factor * (i - j + (dim == 1)) for j in range(dim)] for i in range(dim)]

    if random.random() < 0.3:
        units = random.randint(1, 3)
        return Transformer(
            scores(), matrix(units, 1), [random.randint(-1, 1) for _ in range(units)]
        )
    heads = [(scores(), [random.randint(-1, 1)] * dim) for _ in range(random.randrange(5))]
    return MultiHead(heads, dim)


def agree(first, second, length, random):
    inputs = (
        [[Fraction(random.randint(-99, 99), 37) for _ in range(first.dim)] for _ in range(length)]
        for _ in range(4)
    )
    return all(first(X) == second(X) for X in inputs)


@pytest.mark.parametrize("seed", range(20))
def test_verdicts_agree_with_evaluation(seed):
    random = Random(seed)
    for _ in range(30):
        dim = random.randint(1, 2)
        first, second = crowded_model(random, dim), crowded_model(random, dim)
        result = compare(first, second)
        shortest = 5 if result.equal else len(separated(first, second, len(result.witness)))
        for length in range(1, 5):
            assert compare(first, second, max_length=length).equal == (length < shortest)
            assert length >= shortest or agree(first, second, length, random)


@pytest.mark.parametrize("seed", range(20))
def test_twins_are_other_parameters_for_the_same_function(seed, tmp_path):
    random = Random(seed)
    for _ in range(4):
        target = crowded_model(random, random.randint(1, 2))
        symattn.save(target, tmp_path / "target.json")
        kinds = ["rescale"] if target.kind == "transformer" else ["split", "cancel", "factors"]
        for kind in kinds:
            try:
                other = twin(target, kind, seed=seed)
            except NoTwin:
                assert not any(target.A) and not any(target.w_o)
                continue
            symattn.save(other, tmp_path / "twin.json")
            assert (tmp_path / "twin.json").read_text() != (tmp_path / "target.json").read_text()
            assert compare(target, other).equal
            assert agree(target, other, 3, random)
        if target.kind != "transformer":
            other = twin(target, "length-two", seed=seed)
            assert agree(target, other, 2, random)
            separated(target, other, 3)


@pytest.mark.parametrize("K", [[[1, 2], [0, 1], [3, 1]], [[0, 0]]])
def test_a_factored_head_gets_other_factors(K):
    target = Attention(K=K, Q=K, V=[[1, 1]], w_o=[2])
    other = twin(target, "factors")
    assert other == target
    assert other.factors.K != target.factors.K
    assert "factors differ" in compare(target, other).reasons[0]


@pytest.mark.parametrize(
    ("heads", "kind", "fewest"),
    [
        ([(W, [1, 2])], "split", 2),
        ([(W, [1, 2]), (W, [0, 1])], "split", 2),
        ([(W, [1, 2])], "cancel", 3),
        ([(W, [1, 2])], "length-two", 2),
        ([(ZERO, [1, 2])], "length-two", 2),
        ([], "length-two", 3),
        # Here both heads can change sign, and the sum of all v stays 0.
        ([(W, [1, 2]), ([[1, 0], [0, 1]], [-1, -2])], "length-two", 2),
        ([(W, [1, 2]), ([[1, 0], [0, 1]], [1, 0])], "length-two", 3),
    ],
)
def test_the_smallest_twin(heads, kind, fewest):
    target = MultiHead(heads, 2)
    other = twin(target, kind, heads=fewest)
    assert len(other.heads) == fewest
    assert other != target
    assert compare(target, other, max_length=2).equal
    with pytest.raises(NoTwin):
        twin(target, kind, heads=fewest - 1)


def test_commands(tmp_path, cli):
    head, other = tmp_path / "head.json", tmp_path / "twin.json"
    symattn.save(HEAD, head)
    refused = cli("twin", head, "--out", other, "--kind", "rescale", "--json")
    assert (refused.status, refused.json["exists"], other.exists()) == (1, False, False)
    assert cli("twin", head, "--out", head).status == 2
    assert cli("twin", head, "--out", other, "--kind", "length-two").status == 0
    short = cli("compare", head, other, "--max-length", 2, "--json")
    assert (short.status, short.json["equal"], short.json["witness"]) == (0, True, None)
    run = cli("compare", head, other, "--json")
    assert (run.status, run.json["equal"]) == (1, False)
    outputs = [cli("eval", x, json.dumps(run.json["witness"])).out.strip() for x in (head, other)]
    assert outputs == run.json["outputs"]


def test_results_show_as_mathematics_and_print_at_any_size():
    one, vast = symattn.Attention([[1]], [1]), symattn.Attention([[10**5000]], [2])
    assert symattn.compare(one, one)._repr_latex_() == r"$A(X) = B(X) \text{ for all } X$"
    assert r"A(X) = 1 \neq 2 = B(X)" in symattn.compare(one, vast)._repr_latex_()
    assert "exact, from 2 queries" in symattn.learn(symattn.oracle(one))._repr_latex_()
    assert "status='bounded'" in repr(symattn.learn(symattn.oracle(vast, "bits:64")))


def test_a_twin_does_not_replace_its_target(tmp_path, cli):
    symattn.save(target := symattn.random_target(2), path := tmp_path / "target.json")
    run = cli("twin", path, "--out", path)
    assert run.status == 2 and "overwrite" in run.err and symattn.load(path) == target
