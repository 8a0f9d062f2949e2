"""A claim's declarations, as the LaTeX reader sees them."""

from dataclasses import replace

from symattn.errors import InputError
from symattn.kernel.claims import meaning
from symattn.kernel.operators import is_integer
from symattn.kernel.terms import ARRAY, INDEX, INTEGER, SIZE, Term, is_size, variable
from symattn.syntax.parser import parse_term
from symattn.syntax.scopes import Scope
from symattn.syntax.shapes import is_hidden, size_text
from symattn.syntax.tex.names import look
from symattn.syntax.tex.tokens import TexError, Token
from symattn.syntax.tex.values import Shape, Value, of_linear
from symattn.syntax.tokens import ClaimError


class Declared:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._looks: dict[str, list[str]] = {}
        for name in (*scope.terms, *scope.functions):
            self._looks.setdefault(look(name), []).append(name)
        self._sizes: dict[str, Term] = {}

    def _spelled(self, name: str) -> str | None:
        r"""The declared name that this stands for: \beta is beta, or else β."""
        alike = self._looks.get(look(name), [])
        return name if name in alike else alike[0] if len(alike) == 1 else None

    def has(self, name: str) -> bool:
        return self._spelled(name) is not None

    def has_stem(self, name: str) -> bool:
        return any(f"{known}_".startswith(f"{look(name)}_") for known in self._looks)

    @property
    def has_arrays(self) -> bool:
        return any(term.shape for term in self.scope.terms.values())

    @property
    def only_size(self) -> str | None:
        sizes = {size for term in self.scope.terms.values() for size in term.shape}
        return self._size(sizes.pop()) if len(sizes) == 1 else None

    def function(self, name: str) -> str | None:
        spelled = self._spelled(name)
        return spelled if spelled in self.scope.functions else None

    def value(self, name: str) -> Value | None:
        name = self._spelled(name) or ""
        term = self.scope.term_of(name)
        if term is None or term.kind == "s":
            return None
        if term.op == INDEX:
            return replace(of_linear({name: 1}, 1), is_shifted=True, is_nonnegative=True)
        if term.op in (SIZE, INTEGER) or (not term.shape and is_integer(meaning(term))):
            return replace(of_linear({name: 1}), is_nonnegative=is_size(term))
        return Value(name, shape=self._shape(term))

    def size_of_index(self, name: str) -> str | None:
        term = self.scope.term_of(self._spelled(name) or "")
        return self._size(term.sizes[0]) if term and term.op == INDEX else None

    def _shape(self, term: Term) -> Shape:
        return tuple(map(self._size, term.shape))

    def _size(self, size: Term) -> str:
        text = size_text(size)
        if is_hidden(size):
            arrays = [(name, x) for name, x in self.scope.terms.items() if size in x.shape]
            name, array = min(arrays, key=lambda pair: pair[1].shape.index(size))
            text = f"len({name})" if array.shape[0] is size else f"len({name}.T)"
        self._sizes[text] = size
        return text

    def shape_of_call(self, name: str, arguments: list[Value], at: Token) -> Shape:
        """Of a function that `let` defines. Variables stand in for its arguments."""
        is_plain = self.scope.functions[name].translate is None
        if is_plain and any(argument.is_shifted for argument in arguments):
            cause = f"{name} is defined in plain text, which counts from 0"
            raise TexError(f"{cause}; define it in LaTeX to give it an index", at)
        stand_ins = {}
        for n, argument in enumerate(arguments):
            sizes = [self._sizes.get(s) or parse_term(s, self.scope) for s in argument.shape]
            op = ARRAY if sizes else "real" if argument.linear is None else INTEGER
            stand_ins[f"argument'{n}"] = variable(f"argument'{n}", op, *sizes)
        scope = replace(self.scope, terms={**self.scope.terms, **stand_ins})
        try:
            return self._shape(parse_term(f"{name}({', '.join(stand_ins)})", scope))
        except (ClaimError, InputError) as error:
            raise TexError(cause_of(error), at) from None


def cause_of(error: InputError) -> str:
    """Without the column, which is one of a translation that the user never saw."""
    return error.cause if isinstance(error, ClaimError) else str(error)
