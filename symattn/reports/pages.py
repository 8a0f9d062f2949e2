"""HTML pages from templates. Every value is escaped, unless it is `markupsafe.Markup`."""

from functools import cache
from typing import TYPE_CHECKING, Any

from symattn.files.plain import printable

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: Any) -> str:
    """Fill in a file of `templates/`, such as "stress.html.jinja"."""
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("symattn.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Direction overrides and the like survive escaping, and would reorder the page's text.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
