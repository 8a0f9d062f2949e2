"""Claims of the first release keep their meaning, though they use words of today's language."""

import pytest

import symattn
from symattn.syntax.printing import claim_lines
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

WORDS = "not or if else for in all any range len sum pi e inf n dim axis psd diff ones shape"
FORMS = [
    ("# - x > 0 and # + x > #", {}),
    ("#*x <= -# and (# - 1)**2 >= #/2", {}),
    ("# - v == W @ # and # @ v > 0", {"vectors": "# v", "matrices": "W"}),
    ("# + W == #.T", {"matrices": "# W"}),
    ("#[-1] == sum(#, #[i]) and sum((#), #[i]) == sum(+#, #[i])", {"sequences": "#"}),
]


@pytest.mark.parametrize("word", WORDS.split())
@pytest.mark.parametrize(("form", "declared"), FORMS)
def test_a_word_of_the_language_can_be_a_variable(word, form, declared):
    def read(name, written):
        scope = declare(**{key: names.replace("#", name) for key, names in declared.items()})
        return make_claim(written.replace("#", name), (), scope)

    shown = claim_lines(read(word, form))[-1]
    plain = claim_lines(read("Q", form))[-1]
    assert shown.replace("(not)", "not") == plain.replace("Q", word)
    assert read(word, shown.removeprefix("show ")) == read(word, form)


def test_a_variable_named_not_is_pointed_out_whatever_the_verdict():
    result = symattn.check("not -y > 0", ["not -x > 0", "y < x"], timeout=120)
    assert result.verdict == "proved"
    assert result.warnings == [
        "'not' is read as a variable here; for a negation, write not (-x > 0)"
    ]


def test_many_powers_of_matrices_are_read():
    names = [f"A{k}" for k in range(100)]
    written = " + ".join(f"{name}**8" for name in names) + " == A0"
    assert len(make_claim(written, (), declare(matrices=names)).variables) == 101
