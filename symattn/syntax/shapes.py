"""Sizes and shapes, as claims declare them and as messages name them."""

from symattn.errors import InputError
from symattn.kernel.errors import TermError
from symattn.kernel.terms import ARRAY, SIZE, Term, variable

# The size of an array that is declared with none. No name that a user can write holds a bracket.
SHARED = variable("dim()", SIZE)


class UndeclaredSize(InputError):
    """A name stands where only a size can, so the claim is to be read again with it as one."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} stands for a size; declare it as one, as in x[{name}]")
        self.name = name


def sequence(name: str) -> Term:
    return variable(name, ARRAY, variable(f"len({name})", SIZE), SHARED)


def is_sequence(term: Term) -> bool:
    return term.op == ARRAY and term.sizes[0].data == f"len({term.name})"


def is_hidden(size: Term) -> bool:
    return size.op == SIZE and "(" in size.name


def size_text(size: Term) -> str:
    if size.op in ("add", "mul"):
        return f"({(' + ' if size.op == 'add' else '*').join(map(size_text, size.args))})"
    return "the shared dimension" if size is SHARED else str(size.data)


def described(term: Term) -> str:
    """As in "a vector of size n"."""
    if not term.shape:
        return "a real number" if term.kind == "r" else "a statement"
    noun = "a vector" if len(term.shape) == 1 else "a matrix"
    if set(term.shape) == {SHARED}:
        return f"{noun} with no declared size"
    if is_hidden(term.shape[0]) and term.shape[1:] == (SHARED,):
        return "a sequence"
    return f"{noun} of size {' x '.join(map(size_text, term.shape))}"


def mismatch(verb: str, left: Term, right: Term, hint: str = "") -> TermError:
    shapes = f"{described(left)} and {described(right)}"
    return TermError(f"shape mismatch: cannot {verb} {shapes}{hint}")
