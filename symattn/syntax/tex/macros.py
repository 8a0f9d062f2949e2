"""A paper's own macros: their definitions, and their expansion up to a limit. Nothing is run."""

from dataclasses import dataclass, field

from symattn.errors import InputError
from symattn.syntax.tex.spellings import commands
from symattn.syntax.tex.tokens import Stream, TexError, Token, braced, spelled

MAX_EXPANSION = 20_000  # tokens, for one formula
MAX_TOTAL_EXPANSION = 2_000_000  # and for a whole paper
_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_OPAQUE = (
    *(rf"\{verb}DocumentCommand" for verb in ("New", "Renew", "Declare", "Provide")),
    *(r"\newcommandx", r"\DeclarePairedDelimiterX", r"\DeclarePairedDelimiterXPP"),
    *(r"\edef", r"\xdef"),
)
_FRACTIONS = (r"\frac", r"\tfrac", r"\dfrac", r"\cfrac", r"\nicefrac", r"\sfrac")
DEFINERS = commands("def gdef let DeclareMathOperator DeclarePairedDelimiter")
DEFINERS |= {*_COMMANDS, *_OPAQUE}


@dataclass(frozen=True)
class Macro:
    body: list[Token]
    parameters: int = 0
    default: list[Token] | None = None  # of an optional first argument
    is_delimiter: bool = False  # it may take a star or a size
    is_final: bool = False  # \let gave it a meaning of TeX's own, which later changes do not reach
    obstacle: str = ""  # why it cannot be expanded


@dataclass
class _Budget:
    spent: int = 0
    site: object = None  # where the last call stood: all that it gave stands there too
    before_site: int = 0
    caller: str = ""  # the macro that is written there
    endless: set[str] = field(default_factory=set)  # so that the next use fails at once

    def charge(self, call: Token, count: int) -> None:
        if self.site != (call.source, call.start):
            self.site, self.before_site = (call.source, call.start), self.spent
            self.caller = call.text
        self.spent += count
        if self.spent > self.before_site + MAX_EXPANSION:
            self.endless.add(self.caller)
        if self.spent > MAX_TOTAL_EXPANSION or self.caller in self.endless:
            raise _endless(call.saying(self.caller))


class Macros:
    def __init__(
        self, known: dict[str, Macro] | None = None, budget: _Budget | None = None
    ) -> None:
        self.known, self._budget = known or {}, budget or _Budget()
        self._is_shared = False
        self._groups: list[dict[str, Macro | None]] = []  # what each open group has replaced

    def frozen(self) -> "Macros":
        """The macros as they stand now, for a formula that is read later. The limits are shared."""
        self._is_shared = True
        return Macros(self.known, self._budget)

    def _change(self, name: str, macro: Macro | None) -> None:
        if self._is_shared:
            self.known, self._is_shared = dict(self.known), False
            self._budget.spent += len(self.known)
            if self._budget.spent > 2 * MAX_TOTAL_EXPANSION:
                raise InputError("this paper changes its macros too often to be listed")
        if macro is None:
            del self.known[name]
        else:
            self.known[name] = macro

    def enter(self) -> None:
        self._groups.append({})

    def leave(self) -> None:
        for name, macro in self._groups.pop().items() if self._groups else ():
            self._change(name, macro)

    def define(self, definer: Token, stream: Stream, is_conditional: bool = False) -> None:
        """Read the definition that follows."""
        starred = stream.take("*")
        name = spelled(stream.argument(definer))
        macro, old = self._definition(definer, name, starred, stream), self.known.get(name)
        if old and definer.text == r"\providecommand":
            return
        if old and is_conditional and spelled(old.body) != spelled(macro.body):
            macro = Macro([], obstacle=r"its meaning depends on an \if")
        if self._groups and definer.text != r"\gdef":
            self._groups[-1].setdefault(name, old)
        self._change(name, macro)

    def _definition(self, definer: Token, name: str, starred: bool, stream: Stream) -> Macro:
        match definer.text:
            case word if word in _COMMANDS:
                count, default = spelled(stream.optional(definer) or []), stream.optional(definer)
                body = stream.argument(definer)
                return Macro(body, int(count) if count in set("123456789") else 0, default)
            case r"\DeclareMathOperator":
                words = braced(stream.argument(definer), definer)
                return Macro([definer.saying(r"\operatorname"), *words])
            case r"\DeclarePairedDelimiter":
                left, right = stream.argument(definer), stream.argument(definer)
                first, *middle = map(definer.saying, (r"\left", "#", "1", r"\right"))
                return Macro([first, *left, *middle, *right], 1, is_delimiter=True)
            case r"\let":
                stream.take("=")
                other = [next(stream, definer)]
                return self.known.get(other[0].text, Macro(other, is_final=True))
            case r"\def" | r"\gdef":
                pattern = spelled(stream.until("{", definer)).replace(" ", "")
                body = stream.until("}", definer)
                if "#1#2#3#4#5#6#7#8#9".startswith(pattern):
                    return Macro(body, len(pattern) // 2)
                return Macro([], obstacle="its arguments are delimited")
        return Macro([], obstacle=rf"{definer.text} defines it; use \newcommand for {name}")

    def applied(self, call: Token, stream: Stream) -> list[Token]:
        """One step: the macro's body, at the place of the call, with its arguments put in."""
        macro = self.known[call.text]
        if macro.obstacle:
            raise TexError(f"{call.text} cannot be expanded: {macro.obstacle}", call)
        if macro.is_delimiter and not stream.take("*"):
            stream.optional(call)
        arguments = []
        if macro.default is not None:
            given = stream.optional(call)
            arguments.append(macro.default if given is None else given)
        arguments += [stream.argument(call) for _ in range(macro.parameters - len(arguments))]
        numbered = {str(n): argument for n, argument in enumerate(arguments, 1)}
        result, body = list[Token](), iter(macro.body)
        for token in body:
            if token.text == "#":
                result += numbered.get(next(body, token).text, [call.saying("#")])
            else:
                result.append(Token(token.text, call.source, call.start, token.spaced))
            if len(result) > MAX_EXPANSION:
                break
        self._budget.charge(call, len(result) + 1)
        return result

    def expanded(self, tokens: list[Token]) -> list[Token]:
        stream, result, limit = Stream(tokens), list[Token](), self._budget.spent + MAX_EXPANSION
        for token in stream:
            if macro := self.known.get(token.text):
                body = self.applied(token, stream)
                if self._budget.spent > limit:
                    raise _endless(token)
                if not macro.is_final:
                    # A letter that a macro stands for is no part of the word before it.
                    stream.push([first._replace(spaced=True) for first in body[:1]] + body[1:])
                    continue
                token = body[0]
            if token.text in _FRACTIONS:  # it takes its arguments before they are expanded
                top, bottom = stream.argument(token), stream.argument(token)
                stream.push(braced(top, token) + braced(bottom, token))
                self._budget.spent += len(top) + len(bottom)
                if self._budget.spent > limit + 10 * len(tokens):
                    raise TexError("these fractions are nested too deeply", token)
                token = token.saying(r"\frac")
            result.append(token)
        return result


def _endless(call: Token) -> TexError:
    limits = f"{MAX_EXPANSION:,} tokens a formula and {MAX_TOTAL_EXPANSION:,} a paper"
    return TexError(f"{call.text} expands past the limit of {limits}", call)
