"""Fill in a template, and format Python source."""

from functools import cache

import jinja2

from abnfc._resources import folder
from abnfc.compile import quoting

WIDTH = 88


def new_environment(within: str = "", *, html: bool = False) -> jinja2.Environment:
    """For `templates/`, or for a folder within it. With `html`, values are escaped."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder("templates") / within),
        undefined=jinja2.StrictUndefined,
        autoescape=html,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


@cache
def _templates() -> jinja2.Environment:
    environment = new_environment()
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
