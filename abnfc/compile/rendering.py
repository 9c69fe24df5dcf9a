"""Fill in a template, and format Python source."""

from functools import cache

import jinja2

from abnfc._resources import folder
from abnfc.compile import quoting

WIDTH = 88


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["string_literal"] = quoting.string
    return environment


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


def module_docstring(text: str) -> str:
    """A literal whose text begins on its first line."""
    return quoting.docstring(text.rstrip()).replace('"""\n', '"""', 1)


def blackened(source: str) -> str:
    import black

    mode = black.Mode({black.mode.TargetVersion.PY310}, line_length=WIDTH)
    return black.format_str(source, mode=mode)
