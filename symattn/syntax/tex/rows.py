"""The rows of a display joined into one line, without what only changes how it looks."""

import re

from symattn.syntax.tex import spellings
from symattn.syntax.tex.spellings import COMPARISONS, SYMBOLS
from symattn.syntax.tex.tokens import Stream, TexError, Token, braced, spelled, two_ways

NEW_ROW = r"\newrow"  # between two statements
THIN = r"\,"
_GAP = r"\quad"
_LONGEST_REMARK = 200
_OPERATORS = frozenset(("+", "-", "/", "*", r"\cdot", r"\times", r"\odot"))
_JOINERS = frozenset((",", ";", ":", r"\land", r"\lor", r"\implies", r"\iff", r"\if", r"\in"))
_JOINERS |= {"=:", ":=", r"\forall", r"\exists", r"\otherwise"}
_PUNCTUATION = (",", ".", ";", _GAP, THIN, "&")
_REASON = re.compile(r"[(\[]?\s*(by|since|because|using|from|via)\b", re.IGNORECASE)
_ASIDE = re.compile(r"[(\[][^$]*[)\]]\W*", re.DOTALL)
_BY_CHANCE = r"\b(w\.?h\.?p|w\.p|a\.[se]\b|almost|in (expectation|probability|law))"
# A remark that limits where its row holds: it has such a word, or is a bare comparison.
_CONDITION = re.compile(
    r"^\W*(\\text\w*\W*)?(for|when|where|with|given|as)\b|\b(if|unless|provided|assum(e|ing))"
    rf"|\b(large|small)\b|{_BY_CHANCE}"
    r"|^(\\[a-z]++|(?![a-z]{3})[^\\])*?([<>=≤≥≠∈]|\\([lgn]eq?|in|forall)\b)",
    re.IGNORECASE | re.DOTALL,
)
_NO_PLAIN_RELATION = re.compile(
    r"def|triangle|Delta|\?|^\W*(\\\w+)?\W*([dpPD]|law)\W*$|^[+.]$"
    rf"|\\(sim|approx|cdot|times|to|rightarrow)\b|{_BY_CHANCE}"
)


def joined(tokens: list[Token]) -> list[Token]:
    """One line, in which NEW_ROW stands only where a row starts a new statement."""
    line: list[Token] = []
    has_relation = False
    for row in _rows(_cleaned(_without_delimiters(tokens))):
        while row and row[-1].text in _PUNCTUATION:
            row.pop()
        cells = [token for token in row if token.text != "&"]
        while cells and cells[0].text in (_GAP, THIN):
            cells.pop(0)
        if cells and line and _starts_anew(cells, line[-1], has_relation):
            line.append(cells[0].saying(NEW_ROW))
            has_relation = False
        has_relation |= _has_relation(cells)
        line += _columns(row, cells)
    return _without_gaps(line)


def _without_delimiters(tokens: list[Token]) -> list[Token]:
    tokens = [token for token in tokens if token.text[0] != "%"]
    while tokens and tokens[-1].text in (".", ",", ";"):
        tokens.pop()
    pairs = (("$", "$"), ("$$", "$$"), (r"\[", r"\]"), (r"\(", r"\)"))
    if len(tokens) > 1 and (tokens[0].text, tokens[-1].text) in pairs:
        return tokens[1:-1]
    return tokens


def _cleaned(tokens: list[Token]) -> list[Token]:
    stream, result = Stream(tokens), list[Token]()
    wide_before = False
    for token in stream:
        text = SYMBOLS.get(token.text, token.text)
        is_wide = text in spellings.WIDE_SPACES
        if text in spellings.UNSEEN:
            continue
        if text in spellings.UNSEEN_WITH_ARGUMENT or text == r"\hspace":
            stream.take("*")
            argument = spelled(stream.argument(token))
            if text == r"\tag" and not _REASON.match(argument):
                _refuse_condition(argument, token)
            result += [token.saying(_GAP)] if text == r"\hspace" else []
        elif text in spellings.GAPS or (is_wide and wide_before):
            result.append(token.saying(_GAP))
        elif is_wide or text in spellings.NARROW_SPACES:
            result.append(token.saying(THIN))
        elif text in spellings.TEXTS:
            _text(token, stream, result)
        elif (replacement := _replacement(token, stream)) is not None:
            stream.push(replacement)
        elif text in ("<", ">", ":", "=") and stream.take("="):
            result.append(token.saying("=" if text == "=" else text + "="))
        elif text == "=" and stream.take(":"):
            result.append(token.saying("=:"))
        elif (text == r"\not" or (text == "!" and token.spaced)) and stream.take("="):
            result.append(token.saying("!="))
        else:
            result.append(token.saying(text))
        wide_before = is_wide
    return result


def _replacement(token: Token, stream: Stream) -> list[Token] | None:
    """What is left of a command that decorates its argument."""
    match token.text:
        case r"\textcolor" | r"\underbrace" | r"\overbrace" as text:
            if text == r"\textcolor":
                stream.argument(token)
            inner = stream.argument(token)
            if text != r"\textcolor" and stream.take("_" if text == r"\underbrace" else "^"):
                stream.argument(token)
            return braced(inner, token)
        case text if text in spellings.WRAPPERS:
            return stream.argument(token)
        case text if text in spellings.BOXES:
            return braced(stream.argument(token), token)
        case r"\overset" | r"\stackrel" | r"\underset":
            label, inner = stream.argument(token), stream.argument(token)
            words = {SYMBOLS.get(part.text, part.text) for part in inner}
            if token.text == r"\underset" and not words & COMPARISONS:
                return [*inner, token.saying("_"), *braced(label, token)]
            written = spelled(label)
            is_odd = _NO_PLAIN_RELATION.search(written) and "(" not in written
            if is_odd or not words & COMPARISONS:
                raise TexError(f"the mark {written} may change what this sign means", token)
            return inner
        case r"\intertext" | r"\shortintertext":
            stream.argument(token)
            return []
        case r"\begin" | r"\end":
            name = spelled(stream.argument(token)).removesuffix("*")
            if name not in spellings.ROW_ENVIRONMENTS:
                return [token.saying(f"{token.text}{{{name}}}")]
            if token.text == r"\begin" and name in ("alignat", "alignedat"):
                stream.argument(token)
            has_option = token.text == r"\begin" and name in ("aligned", "gathered")
            place = stream.optional(token) if has_option else None
            if place and spelled(place) not in set("tbc"):
                return [token.saying("["), *place, token.saying("]")]
            return []
    return None


def _refuse_condition(remark: str, at: Token) -> None:
    if _CONDITION.search(remark[:_LONGEST_REMARK]):
        condition, reason = r"\text{ if } before a condition", "'by' before a reason"
        raise two_ways(f"the remark '{remark[:40]}'", condition, reason, at)


def _text(command: Token, stream: Stream, result: list[Token]) -> None:
    """Words become keywords, a name, or nothing when they give the reason for a step."""
    inner = stream.argument(command)
    is_set_apart = bool(result) and result[-1].text in (_GAP, "&")
    written = spelled(inner)
    if is_set_apart and _ASIDE.fullmatch(written) and not _REASON.match(written):
        _refuse_condition(written, command)
    if is_set_apart and (_REASON.match(written) or _ASIDE.fullmatch(written)):
        rest = []
        while stream.peek() not in ("", r"\\", r"\end"):
            rest.append(next(stream))
        if not any(SYMBOLS.get(t.text, t.text) in COMPARISONS | _OPERATORS for t in rest):
            return
        stream.push(rest)
    pieces: list[list[Token]] = [[]]
    for token in inner:
        if token.text in ("$", r"\(", r"\)"):
            pieces.append([])
        else:
            pieces[-1].append(token)
    replacement = []
    for n, piece in enumerate(pieces):
        words = "".join(t.text for t in piece if t.text not in spellings.WIDE_SPACES).strip(",.")
        if n % 2:
            replacement += piece
        elif words.lower() in spellings.KEYWORDS:
            replacement.append(command.saying(spellings.KEYWORDS[words.lower()]))
        elif re.search(r"\w \w", spelled(piece)) or words in ("where", "with", "then", "so", "as"):
            raise TexError(f"the words {spelled(piece)!r} are not read", command)
        elif words:
            replacement += [command.saying(r"\mathrm"), *braced(piece, command)]
        elif piece:
            replacement.append(command.saying(","))
    stream.push(replacement)


def _nesting(token: Token) -> int:
    opens = token.text == "{" or token.text.startswith(r"\begin{")
    return opens - (token.text == "}" or token.text.startswith(r"\end{"))


def _rows(tokens: list[Token]) -> list[list[Token]]:
    rows: list[list[Token]] = [[]]
    stream, depth = Stream(tokens), 0
    for token in stream:
        depth += _nesting(token)
        if token.text == "{" and stream.take("}"):
            depth -= 1
            if stream.peek() in ("_", "^"):
                raise TexError("a script on an empty group is not read", token)
            continue
        if token.text == r"\\":
            stream.take("*")
            space = stream.optional(token)
            if space and not re.fullmatch(r"[-\d. ]+(pt|mm|cm|e[mx]|in|\\\w+)", spelled(space)):
                stream.push([token.saying("["), *space, token.saying("]")])
        if token.text == r"\\" and not depth:
            rows.append([])
        else:
            rows[-1].append(token)
    return rows


def _outermost(tokens: list[Token]) -> list[Token]:
    found, depth = [], 0
    for token in tokens:
        depth += _nesting(token)
        found += [] if depth else [token]
    return found


def _has_relation(tokens: list[Token]) -> bool:
    return any(token.text in COMPARISONS for token in _outermost(tokens))


def _starts_anew(cells: list[Token], last: Token, has_relation: bool) -> bool:
    first = cells[0]
    if last.text in _OPERATORS | COMPARISONS | _JOINERS or first.text in COMPARISONS | _JOINERS:
        return first.text == r"\forall" and len(cells) > 1 and _is_prefix(cells)
    if first.text not in _OPERATORS and not _has_relation(cells):
        raise two_ways(
            "a row with no relation of its own",
            r"\cdot before it to continue a product",
            "its relation on the same row",
            first,
        )
    if first.text not in _OPERATORS:
        return True
    if first.text == "-" and has_relation and _has_relation(cells):
        raise two_ways(
            "a row that starts with a minus sign and has its own relation",
            "the sign at the end of the row above to continue it",
            r"\text{and} before it",
            first,
        )
    return False


def _is_prefix(cells: list[Token]) -> bool:
    return any(token.text == ":" for token in _outermost(cells))


def _columns(row: list[Token], cells: list[Token]) -> list[Token]:
    """The row without its alignment marks. One between two terms parts them, as a gap does."""
    outermost, result = set(map(id, _outermost(row))), list[Token]()
    for token in row:
        is_mark = token.text == "&" and id(token) in outermost
        if result or (cells and token is cells[0]):
            result.append(token.saying(_GAP) if is_mark else token)
    return result


def _without_gaps(line: list[Token]) -> list[Token]:
    """A wide gap between two terms parts them, as a comma does. Any other means nothing."""
    result: list[Token] = []
    gap = None
    for token in line:
        if token.text == _GAP or (gap and token.text == THIN):
            gap = gap or token
            continue
        if gap:
            while result and result[-1].text == THIN:
                result.pop()
            binding = _OPERATORS | COMPARISONS | _JOINERS | {NEW_ROW, "&", r"\\"}
            if result and result[-1].text not in binding and token.text not in binding - {"-"}:
                result.append(gap.saying(","))
        result.append(token)
        gap = None
    return result
