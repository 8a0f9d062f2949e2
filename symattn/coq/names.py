"""Users' names and notes in Coq, where they must stay text."""

import re
import unicodedata
from collections.abc import Iterable

from symattn.kernel.terms import Term

_KEYWORDS = frozenset(
    """
    _ Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set Theorem Type Variable
    as at by cofix else end exists exists2 fix for forall fun if in is let match mod of return then
    using where with IF λ Σ Π
    """.split()  # noqa: SIM905
)
# With every word that a statement can hold.
_RESERVED = _KEYWORDS | frozenset(
    """
    R True False PI Rabs Rmax Rmin exp ln sqrt sin cos tan asin acos atan sinh cosh tanh
    when integer size range floor ceil power power_defined sigmoid logit softplus relu erf gelu
    derivative differentiable near sum product maximum maximum_where minimum dot norm softmax
    logsumexp entropy top_eigenvalue basis mean kl rmsnorm layernorm frobenius opnorm attn
    attn_of_rows
    """.split()  # noqa: SIM905
)
MARK = "Written by symattn."
_HIDDEN = re.compile(r"len\((.+)\)")
_GREEK = "αβγδεζηθικμνξπρστυφχψωΓΔΘΛΞΦΨΩ"


def _identifier(name: str) -> str:
    def spelled(char: str) -> str:
        if char in _GREEK or (char.isascii() and (char.isalnum() or char == "_")):
            return char
        words = unicodedata.name(char, "").lower().split()
        return (
            re.sub(r"[^a-z0-9]", "", words[-1]).replace("lamda", "lambda")
            if words and not char.isascii()
            else "_"
        )

    letters = unicodedata.normalize("NFKD", name)  # variant forms, and accents apart
    text = "".join(spelled(char) for char in letters if not unicodedata.combining(char))
    return text if text[:1].isalpha() else f"x{text}"


def coq_names(variables: Iterable[Term]) -> dict[Term, str]:
    """Each variable's own name where Coq allows it, and otherwise one that is close to it."""
    wanted = {
        x: _identifier("d" if x.name == "dim()" else _HIDDEN.sub(r"len_\1", x.name))
        for x in variables
    }
    names = {x: name for x, name in wanted.items() if name == x.name and name not in _RESERVED}
    for x, name in wanted.items():
        while x not in names:
            if name in _RESERVED or name in names.values():
                name += "'"
            else:
                names[x] = name
    return names


def comment(lines: Iterable[str]) -> str:
    """Inside a comment Coq still reads quotes and the brackets of other comments."""

    def harmless(line: str) -> str:
        plain = "".join(char if char.isprintable() else " " for char in line)
        return plain.replace('"', "''").replace("(*", "( *").replace("*)", "* )")

    return "(* " + "\n   ".join(map(harmless, lines)).replace("\n   \n", "\n\n") + " *)"


def module_name(name: str, taken: set[str]) -> str:
    """A file's name. No two differ only in case, as some file systems would confuse them."""
    stem = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:60] or "claim"
    stem = stem if stem[0].isalpha() and stem not in _KEYWORDS else f"claim_{stem}"
    found, n = stem, 1
    while found.lower() in taken:
        n += 1
        found = f"{stem}_{n}"
    taken.add(found.lower())
    return found
