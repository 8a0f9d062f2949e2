"""LaTeX files from templates. Every value is escaped, unless it passes through `math`."""

from typing import Any

from symattn.files.plain import printable
from symattn.syntax.latex import letter_latex

_SPECIAL = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "[]-'"},  # braces keep them out of options and ligatures
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "\n": " ",
}
_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿß"


class _Formula(str):
    """LaTeX that was made from a term."""


def escaped(text: str) -> str:
    def one(char: str) -> str:
        if char.isascii() or char.lower() in _ACCENTED:
            return _SPECIAL.get(char, char)
        symbol = letter_latex(char)
        return f"${symbol}$" if symbol.startswith("\\") else f"{{[}}U+{ord(char):04X}{{]}}"

    return "".join(map(one, printable(text)))


def render_tex(template: str, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("symattn.reports"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: value if isinstance(value, _Formula) else escaped(str(value)),
    )
    environment.filters["math"] = _Formula
    return environment.get_template(template).render(**values)
