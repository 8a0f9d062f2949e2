"""Seeded noise for the readers of claims and certificates: each gives a result or a clear error."""

import json
from collections import Counter
from random import Random

import pytest

from symattn.certificates.documents import checksum, read_certificate, write_certificate
from symattn.errors import InputError
from symattn.kernel.errors import RuleError
from symattn.prover.settling import settle
from symattn.syntax.claim_files import read_claims
from symattn.syntax.latex import claim_latex
from symattn.syntax.printing import claim_lines, statements_text
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

SCOPE = declare("a b u[n]", "W A[n, n]", "X", "m < n", let="f(z) = z + u; p = softmax(u)")
CLAIMS = [
    "0 <= sigmoid ( x ) * ( 1 - y ) <= 1 / 4 and x != - 2.5e-3",
    "attn ( W , a , [ a + b , - b ] ) == a @ W .T @ b / ‖ a ‖ ²",
    "sum ( X , exp ( X [ i ] · a ) ) > X [ - 1 ] @ relu ( b )",
    "softmax ( [ x , y ] ) [ 0 ] ≥ clip ( | x | , √ 2 , x ** - y ) ^ 3",
    "all ( p [ j ] > 2 x for j in range ( 1 , n ) if j != m ) or not psd ( A )",
    "⟨ f ( p ) , A [ : , m ] ⟩ < ‖ u ‖ _∞ + u [ k // 2 ] + u [ k ] for all k != m",
    "diff ( norm ( [ x * u [ j ] for j in range ( n ) ] , 1 ) , x ) > ( 1 if x > 0 else y )",
]
WORDS = sorted({word for claim in CLAIMS for word in claim.split()})
WORDS += ["", "1e99999", "⁻¹", "½", "\0", "\ud800", "=", "T", "'", "٣", "max", "norm", "9" * 5000]
WORDS += ["%", ".shape", "'fro'", "axis", "inf", "ones", "any", "mean", "min", "×"]
JUNK = [None, True, -1, 0, 1, 2, 7, 1.5, 10**30, "", "0", "1/0", "+", "-0+", "x", [], [[]], [0], {}]
JUNK += ["num", "pow", "sum", "vector", "z3", "cases", "assume", "proved", "vacuous", "<", "=="]


def garbled(random):
    words = random.choice(CLAIMS).split()
    for _ in range(random.randint(1, 2)):
        at = random.randrange(len(words))
        words[at : at + random.randint(0, 1)] = [random.choice(WORDS)]
    return random.choice([" ", ""]).join(words)


def test_a_garbled_claim_is_refused_or_prints_as_a_claim_that_parses():
    random, accepted = Random(0), 0
    for written in (garbled(random) for _ in range(2000)):
        try:
            claim = make_claim(written, (), SCOPE)
        except InputError:
            continue
        again = make_claim(statements_text(claim.show), (), SCOPE)
        assert again.variables == claim.variables, written
        assert claim_latex(claim)
        accepted += 1
    assert accepted > 50


def test_a_claim_file_with_a_wrong_value_is_read_or_refused_by_name(tmp_path):
    path, outcomes = tmp_path / "claims.toml", Counter()
    table = {"name": '"n"', "vectors": '["a"]', "assume": '["x > 0"]', "show": '"x >= 0"'}
    for key in (*table, "matrices", "indices", "let", "note", "other"):
        for junk in ("1", "nan", "true", '""', '"x"', "[]", "[1]", "[[]]", "{}", "2020-01-01", "'"):
            lines = (f"{k} = {v}" for k, v in (table | {key: junk}).items())
            path.write_text("\n".join(["[[claim]]", *lines]))
            try:
                outcomes[len(read_claims(path))] += 1
            except InputError as error:
                assert str(path) in str(error)
                outcomes["refused"] += 1
    assert set(outcomes) == {1, "refused"}


def slots(part):
    """Each place in a JSON value that holds another, as (container, key)."""
    if isinstance(part, dict | list):
        for key in part if isinstance(part, dict) else range(len(part)):
            yield part, key
            yield from slots(part[key])


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("log(1 + x) <= x", "x > 0"),
        ("abs(x) + abs(y) >= x - y", ()),
        ("a @ W @ b == b @ W @ a", ()),
        ("x > 1", "exp(x) < 0"),
    ],
)
def test_a_damaged_certificate_is_rejected_or_earns_the_same_verdict(show, assume):
    verdict = settle(make_claim(show, assume, SCOPE), 120).verdict
    written, random, rejected = json.dumps(write_certificate(verdict, "c")), Random(0), 0
    for _ in range(200):
        document = json.loads(written)
        container, key = random.choice(list(slots(document)))
        container[key] = random.choice(JUNK)
        document["sha256"] = checksum(document)
        try:
            found = read_certificate(document)
        except RuleError:
            rejected += 1
            continue
        assert found.kind == verdict.kind
        assert claim_lines(found.claim) == claim_lines(verdict.claim)
    assert rejected > 100
