"""Claims with known answers, and false ones that the search must fail to prove."""

import json
from pathlib import Path
from random import Random

import pytest
from flint import fmpq

from symattn.certificates.documents import certificate_text, read_certificate
from symattn.kernel.claims import Claim, compare
from symattn.kernel.terms import num
from symattn.prover.budget import OutOfTime, Search
from symattn.prover.outcomes import Options, Unknown
from symattn.prover.results import result_of_outcome
from symattn.prover.settling import settle
from symattn.syntax.claim_files import read_claims
from symattn.syntax.printing import claim_lines


def entries(*names):
    folder = Path(__file__).parent / "claims"
    return [entry for name in names for entry in read_claims(folder / f"{name}.toml")]


NEED_A_SCRIPT = {"entropy-collapse", "one-token-influence", "cover-budget"}
ENTRIES = entries("activations", "classical", "false", "vectors", "any-size", "wider", "everyday")
ENTRIES = [entry for entry in ENTRIES if entry.name not in NEED_A_SCRIPT]
TRUE, FALSE = ([e for e in ENTRIES if e.notes["expect"] == word] for word in ("proved", "refuted"))
NEVER = 3600  # seconds. Steps end each search here, so a slow machine tests the same
BLIND_STEPS = 1000


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_the_verdict_is_right_and_its_certificate_replays(entry):
    result = result_of_outcome(entry.name, entry.claim, settle(entry.claim, NEVER), 0)
    assert result.verdict == entry.notes["expect"], result.reason
    again = read_certificate(json.loads(certificate_text(result.certificate)))
    assert (again.kind, again.claim, again.trusts) == (result.verdict, entry.claim, result.trusts)


def is_proved_blindly(claim):
    """Neither a counterexample nor a sample may save the search from trying a wrong step."""
    tick = Search.tick

    def counted(search, steps=1):
        if search.spent > BLIND_STEPS and not search.use_samples:
            raise OutOfTime
        tick(search, steps)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Search, "tick", counted)
        verdict = settle(claim, NEVER, Options(refute=False, prune=False)).verdict
    return not isinstance(verdict, Unknown) or verdict.implication_holds


@pytest.mark.parametrize("entry", FALSE, ids=lambda entry: entry.name)
def test_a_blind_search_proves_no_false_claim(entry):
    assert not is_proved_blindly(entry.claim)


def mutated(claim, rng):
    assume, (first, *rest) = list(claim.assume), claim.show
    (left, right), comparison = first.args, first.name
    change = rng.choice(["drop", "strict", "scale", "shift"])
    if change == "drop" and assume:
        assume.pop(rng.randrange(len(assume)))
    elif change == "strict" and comparison in ("<=", ">="):
        comparison = comparison[0]
    elif change == "shift" and right.kind == "r":
        right += num(fmpq(-1 if "<" in comparison else 1, 10 ** rng.randint(1, 12)))
    else:
        right *= num(fmpq(rng.choice([90, 99, 101, 110]), 100))
    return Claim(tuple(assume), (compare(left, comparison, right), *rest))


@pytest.mark.parametrize("seed", range(3))
def test_a_blind_search_proves_no_false_mutation_of_a_claim_that_it_proves(seed):
    """As the same steps prove the true claim, they are enough to reach a wrong proof."""
    rng, tested = Random(seed), 0
    comparisons = [entry for entry in TRUE if entry.claim.show[0].op == "compare"]
    for entry in rng.sample(comparisons, len(comparisons)):
        claim = mutated(entry.claim, rng)
        verdict = settle(claim, NEVER, Options(prove=False, levels=1)).verdict
        if not isinstance(verdict, Unknown) and is_proved_blindly(entry.claim):
            assert not is_proved_blindly(claim), claim_lines(claim)
            if (tested := tested + 1) == 12:
                break
    assert tested == 12
