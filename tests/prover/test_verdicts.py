"""Claims with known answers, and false ones that the search must fail to prove."""

import json
from pathlib import Path
from random import Random

import pytest
from flint import fmpq

from symattn.certificates.documents import certificate_text, read_certificate, write_certificate
from symattn.syntax.claim_files import read_claims
from symattn.syntax.printing import claim_lines
from symattn.kernel.claims import Claim, Relation
from symattn.kernel.terms import REAL, num
from symattn.prover.settling import Options, Unknown, settle

FILES = sorted((Path(__file__).parent / "claims").glob("*.toml"))
ENTRIES = [entry for path in FILES for entry in read_claims(path)]
TRUE, FALSE = ([e for e in ENTRIES if e.notes["expect"] == word] for word in ("proved", "refuted"))
# Neither a counterexample nor a sample may save the search from trying a wrong step.
BLIND = Options(refute=False, prune=False)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_the_verdict_is_right_and_its_certificate_replays(entry):
    verdict = settle(entry.claim, 90)
    assert getattr(verdict, "kind", verdict) == entry.notes["expect"]
    again = read_certificate(json.loads(certificate_text(write_certificate(verdict, entry.name))))
    assert (again.kind, again.claim, again.trusts) == (verdict.kind, entry.claim, verdict.trusts)


def assert_unprovable(claim):
    outcome = settle(claim, 0.25, BLIND)
    assert isinstance(outcome, Unknown) and not outcome.implication_holds, claim_lines(claim)


@pytest.mark.parametrize("entry", FALSE, ids=lambda entry: entry.name)
def test_a_blind_search_proves_no_false_claim(entry):
    assert_unprovable(entry.claim)


def test_a_blind_search_still_proves_true_claims():
    for name in ("log-below-line", "softplus-window", "cauchy-schwarz"):
        claim = next(entry.claim for entry in TRUE if entry.name == name)
        assert settle(claim, 90, BLIND).kind == "proved"


def mutated(claim, rng):
    assume, (first, *rest) = list(claim.assume), claim.show
    left, comparison, right = first.left, first.comparison, first.right
    change = rng.choice(["drop", "strict", "scale", "shift"])
    if change == "drop" and assume:
        assume.pop(rng.randrange(len(assume)))
    elif change == "strict" and comparison in ("<=", ">="):
        comparison = comparison[0]
    elif change == "shift" and right.sort == REAL:
        right += num(fmpq(-1 if "<" in comparison else 1, 10 ** rng.randint(1, 12)))
    else:
        right *= num(fmpq(rng.choice([90, 99, 101, 110]), 100))
    return Claim(tuple(assume), (Relation(left, comparison, right), *rest))


@pytest.mark.parametrize("seed", range(4))
def test_a_blind_search_proves_no_false_mutation(seed):
    rng, false = Random(seed), []
    for entry in rng.sample(TRUE, len(TRUE)):
        claim = mutated(entry.claim, rng)
        if not isinstance(settle(claim, 2, Options(prove=False, levels=1)), Unknown):
            false.append(claim)
        if len(false) == 12:
            break
    assert len(false) == 12
    for claim in false:
        assert_unprovable(claim)
