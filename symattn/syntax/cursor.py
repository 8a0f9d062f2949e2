"""A place in a claim's tokens, and advice for what is found there unexpectedly."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from symattn.kernel.errors import TermError, Unable
from symattn.syntax.functions import is_function
from symattn.syntax.tokens import ClaimError, Token, tokenize

# These are words of the language only after an operand, so each can still name a variable.
KEYWORDS = ("and", "or", "if", "else", "for", "in", "not")
OPENERS, CLOSERS = ("(", "[", "⟨"), (")", "]", "⟩")
ADVICE = {
    "=": "write == for equality, not =",
    "=<": "write <=",
    "=>": "write >=; an implication's premise is an assumption",
    "implies": "an implication's premise is an assumption; or write: not A or B",
    "for": "write all(... for j in range(n)), sum(... for j in range(n)), or ... for all j",
    **dict.fromkeys(("where", "when", "whenever"), "give a condition as an assumption"),
    "iff": "state each direction as a claim, with its premise as an assumption",
    "forall": "write ... for all j, or all(... for j in range(n))",
    "in": "write a range as comparisons, such as 0 <= x <= 1",
    "not": "'not' stands before a comparison",
    "else": "this 'else' has no 'if'",
    ":": "a slice is only ':', as in X[:, k]; for a part, write sum(x[j] for j in range(a, b))",
}


def is_word(token: Token) -> bool:
    """Whether this is a name even when an operand has just ended."""
    return token.kind == "name" and token.text not in KEYWORDS


class Text:
    """A text's tokens, with where the `for` of each generator stands."""

    def __init__(self, written: str, start: int = 0) -> None:
        self.written = written
        self.tokens = [token for token in tokenize(written) if token.index >= start]
        self.first_for: dict[int, int] = {}  # by the first token of the body
        self.closer: dict[int, int] = {}  # by the opening bracket
        starts = [0]
        for at, token in enumerate(self.tokens):
            if token.text in OPENERS:
                starts.append(at + 1)
            elif token.text in CLOSERS and starts[1:]:
                self.closer[starts.pop() - 1] = at
            elif token.text == "for" and is_word(self.tokens[at + 1]):
                self.first_for.setdefault(starts[-1], at)


class Cursor:
    def __init__(self, text: Text) -> None:
        self.text, self.at = text, 0

    def peek(self, ahead: int = 0) -> Token:
        tokens = self.text.tokens
        return tokens[max(0, min(self.at + ahead, len(tokens) - 1))]

    @property
    def next(self) -> Token:
        return self.text.tokens[self.at]

    def sees(self, *words: str) -> bool:
        return all(self.peek(n).text == word for n, word in enumerate(words))

    def advance(self) -> Token:
        token = self.next
        self.at += token.kind != "end"
        return token

    def take(self, *words: str) -> Token | None:
        return self.advance() if self.next.text in words else None

    def expect(self, word: str) -> None:
        if not self.take(word):
            self.unexpected(f"expected {word!r}")

    def expect_end(self) -> None:
        if self.next.kind != "end":
            self.unexpected("expected an operator or the end")

    def name(self) -> Token:
        if self.next.kind != "name":
            self.fail(f"expected a name, but found {self.found}")
        return self.advance()

    @property
    def found(self) -> str:
        return repr(self.next.text) if self.next.text else "the end"

    def since(self, token: Token) -> str:
        """The text from that token up to the next one, or its end if it is long."""
        shown = self.text.written[token.index : self.next.index].strip()
        return shown if len(shown) <= 40 else f"...{shown[-30:]}"

    def fail(self, cause: str, token: Token | None = None) -> NoReturn:
        raise ClaimError(cause, self.text.written, (token or self.next).index)

    @contextmanager
    def blaming(self, token: Token) -> Iterator[None]:
        try:
            yield
        except (TermError, Unable) as error:
            self.fail(str(error), token)

    def unexpected(self, wanted: str) -> NoReturn:
        token, before = self.next, self.peek(-1)
        if token.text in ADVICE:
            self.fail(ADVICE[token.text])
        if token.text == "," and wanted.endswith("the end"):
            self.fail("join statements with 'and', and write a decimal with a point")
        is_operand = token.kind in ("name", "number") or token.text in ("(", "√", "⟨", "‖", "|")
        if is_operand and token.text not in KEYWORDS and wanted != "expected '|'":
            self.fail(self._missing_operator(before, token))
        self.fail(f"{wanted}, but found {self.found}")

    def _missing_operator(self, before: Token, token: Token) -> str:
        if before.kind == "name" and is_function(before.text.rstrip("_0123456789")):
            is_alone = token.kind in ("name", "number") and self.peek(1).kind != "name"
            argument = token.text if is_alone and self.peek(1).text != "(" else "..."
            function = before.text.replace("_", "")
            return f"a function's argument needs brackets: write {function}({argument})"
        if before.text == "|" and token.text.startswith("_"):
            return "write a norm as ‖x‖₁ or norm(x, 1)"
        if before.text in CLOSERS and token.text.startswith("_"):
            return "write a subscript in square brackets, as in softmax(x)[i]"
        if before.kind == "number" and (token.kind == "number" or token.text.startswith("_")):
            return "write a number with no space or underscore in it"
        if {before.kind, token.kind} <= {"name", "number"} and not before.text.startswith("_"):
            return (
                f"an operator is missing: write {before.text}*{token.text} for a product of "
                f"numbers, or {before.text} @ {token.text} for a matrix product"
            )
        return "an operator is missing: write * for a product, or @ between vectors and matrices"
