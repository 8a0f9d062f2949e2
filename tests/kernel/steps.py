"""Short ways to write terms and steps in the tests of the rules."""

import pytest

from symattn.kernel.claims import formula, meaning
from symattn.kernel.errors import RuleError
from symattn.kernel.operators import has_sign
from symattn.kernel.rules import derive
from symattn.syntax.parser import parse_term
from symattn.syntax.scopes import declare
from symattn.syntax.statements import make_claim

SCOPE = declare(vectors="a[n] b[n] v[m]", matrices="W[n, n]", indices="i < n", integers="k")


def term(text):
    return meaning(parse_term(text, SCOPE)) if isinstance(text, str) else text


def claim(show, *assumed):
    return make_claim(show, list(assumed), SCOPE)


def stated(text):
    return formula(claim(text).show[0])


def assume(what, signs=None):
    """A term with its signs, a formula, or the text of a statement."""
    if signs is not None:
        return derive("assume", has_sign(term(what), signs))
    return derive("assume", stated(what) if isinstance(what, str) else what)


def evident(what, signs, *premises):
    return derive("algebra", has_sign(term(what), signs), premises, term(what))


def refused(cause):
    return pytest.raises(RuleError, match=cause)
