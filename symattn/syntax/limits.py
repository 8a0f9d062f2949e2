"""What reading one claim may use. A short text can stand for a huge term, and is refused early."""

from collections.abc import Iterator
from contextlib import contextmanager

from symattn.kernel.claims import MAX_CLAIM_SIZE, meaning, outcomes
from symattn.kernel.errors import TermError
from symattn.kernel.terms import WATCHER, Term, remembered
from symattn.syntax.constants import Constants
from symattn.syntax.tokens import Token

MAX_NESTING = 40
# One level of a text is up to six operators, as in 1 - t/exp(...)**2. With `let` they can stack in
# ways that take more of Python's stack to print.
MAX_HEIGHT, MAX_HEIGHT_WITH_LET = 250, 170
MAX_STEPS, STEPS_PER_TOKEN = 50_000, 20
STEPS_PER_PRODUCT = 1_000  # enough for the eighth power of a matrix


class TooCostly(Exception):
    """No kernel error, since nothing in the kernel may catch it and go on."""


class Allowance:
    """Of one claim with its assumptions, or of the definitions that are declared together."""

    def __init__(self) -> None:
        self.depth = 0
        self.constants = Constants()
        self._steps_left = MAX_STEPS

    def start(self, tokens: list[Token]) -> None:
        """For the next text. A long text earns the steps that its plain reading takes."""
        self.depth, self.constants = 0, Constants()
        products = sum(token.text in ("@", "·", "**") or token.kind == "raised" for token in tokens)
        self._steps_left += STEPS_PER_TOKEN * len(tokens) + STEPS_PER_PRODUCT * products

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TermError(f"a claim may nest at most {MAX_NESTING} levels deep")

    def spend(self, steps: int = 1) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooCostly(
                f"written out, it is too large: a claim may take at most {MAX_STEPS:,} steps more "
                "than its text. State one layer at a time, or use a size n in place of a long list"
            )

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Each term that is built or looked up inside is a step."""
        before = WATCHER.set(lambda term: self.spend())
        try:
            yield
        finally:
            WATCHER.reset(before)


@remembered
def _height(term: Term) -> int:
    # The kernel reads `a or b or c` as `a or (b or c)`, and gives each two levels.
    own = 2 * len(term.args) if term.op in ("both", "either") else 1
    return own + max(map(_height, term.args), default=0)


def within_limits(term: Term) -> Term:
    if term.size > MAX_CLAIM_SIZE:
        raise TermError(f"a claim may have at most {MAX_CLAIM_SIZE:,} symbols")
    return term


def unfold(whole: Term, has_let: bool) -> None:
    """Work out the meaning now, while steps are counted and a fault can be given its place."""
    most = MAX_HEIGHT_WITH_LET if has_let else MAX_HEIGHT
    for part in whole.args if within_limits(whole).op == "both" else [whole]:
        if _height(part) > most:
            raise TermError(
                f"written out, a claim may be at most {most} operators deep, "
                "where each 'or', and each 'and' in brackets, counts twice"
            )
        if part.kind == "s":
            outcomes(part)
        else:
            meaning(part)
