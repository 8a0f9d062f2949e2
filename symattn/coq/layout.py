"""A long statement in lines that break where it binds most loosely."""

import re

_WIDTH, _DEEPEST = 100, 40
# The spaces at which to break, loosest first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"(?<=,) |(?<=->) |(?<==>) |(?<=;) ",
        r"(?<=\\/) ",
        r"(?<=/\\) ",
        r" (?=(?:<=|>=|<>|<|>|=) )",
        r" (?=[-+] )",
        r" (?=[*/] )",
        r" ",
    )
]


def _pieces(text: str) -> list[str]:
    depth, depths = 0, []
    for char in text:
        depth += (char in "([") - (char in ")]")
        depths.append(depth)
    spaces = [n for n, char in enumerate(text) if char == " "]
    outermost = min((depths[n] for n in spaces), default=0)
    for pattern in _BREAKS:
        if cuts := [x.start() for x in pattern.finditer(text) if depths[x.start()] == outermost]:
            return [text[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True)]
    return [text]


def laid_out(text: str, indent: int, hanging: int = 2) -> list[str]:
    if indent + len(text) <= _WIDTH or len(pieces := _pieces(text)) == 1:
        return [" " * indent + text]
    deeper = min(indent + hanging, _DEEPEST)
    lines = laid_out(pieces[0], indent, hanging + 2)
    is_whole = len(lines) == 1
    for piece in pieces[1:]:
        if is_whole and len(lines[-1]) + 1 + len(piece) <= _WIDTH:
            lines[-1] += f" {piece}"
        else:
            added = laid_out(piece, deeper)
            lines, is_whole = lines + added, len(added) == 1
    return lines
