"""What reading one claim may use. A short text can stand for a huge term, and is refused early."""

from symattn.kernel.claims import MAX_CLAIM_SIZE, meaning, outcomes
from symattn.kernel.errors import TermError
from symattn.kernel.terms import Term
from symattn.syntax.constants import Constants

MAX_NESTING = 40
MAX_WRITTEN_OUT = 200_000


class Allowance:
    def __init__(self) -> None:
        self.constants = Constants()
        self.depth = 0
        self._tokens_left = MAX_WRITTEN_OUT
        self._subscripts: dict[Term, list[Term]] = {}

    def deeper(self) -> None:
        self.depth += 1
        self.check_depth(0)

    def check_depth(self, more: int) -> None:
        if self.depth + more > MAX_NESTING:
            raise TermError(f"a claim may nest at most {MAX_NESTING} levels deep")

    def read_again(self, tokens: int) -> None:
        self._tokens_left -= tokens
        if self._tokens_left < 0:
            raise TermError(
                f"written out, a claim's calls may have at most {MAX_WRITTEN_OUT:,} symbols"
            )

    def charged(self, term: Term) -> Term:
        if term.size > MAX_CLAIM_SIZE:
            raise TermError(f"a claim may have at most {MAX_CLAIM_SIZE:,} symbols")
        return term

    def whole(self, term: Term) -> Term:
        (outcomes if self.charged(term).kind == "s" else meaning)(term)
        return term

    def note_subscript(self, subscript: Term, size: Term) -> None:
        for x in subscript.free:
            sizes = self._subscripts.setdefault(x, [])
            if x is subscript and size not in sizes:
                sizes.append(size)

    def sizes_subscripted_by(self, j: Term) -> list[Term] | None:
        """Of each x in an x[j]. None if j is not even a part of any subscript."""
        return self._subscripts.get(j)
