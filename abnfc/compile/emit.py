"""Render a plan as Python source."""

import shlex
from collections.abc import Iterable
from functools import cache

import jinja2

from abnfc._progress import Progress, no_progress
from abnfc._resources import folder
from abnfc.check.model import Grammar
from abnfc.compile import quoting, runtime
from abnfc.compile.plan import Plan, plan
from abnfc.options import Options, as_flags, file_names


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


def _pieces(planned: Plan, about: str) -> list[str]:
    """The head of the module, then each rule."""
    docstring = quoting.docstring(about.rstrip()).replace('"""\n', '"""', 1)
    head = _render("head.py.j2", docstring=docstring, plan=planned)
    return [head, *(_render("rule.py.j2", rule=rule) for rule in planned.rules)]


def _joined(head: str, *rules: str) -> str:
    heading = f"# {'-' * 86}\n# The rules.\n"
    return "\n\n".join([head, runtime.before_rules(), heading, *rules])


def draft(grammar: Grammar) -> str:
    """The source up to the end of the rules, unformatted, for use in memory."""
    return _joined(*_pieces(plan(grammar), "An ABNF grammar, compiled by abnfc."))


def source(
    grammar: Grammar,
    paths: Iterable[str],
    options: Options,
    progress: Progress = no_progress,
) -> str:
    """The whole module, formatted."""
    import black

    planned = plan(grammar)
    files = file_names(paths)
    main = grammar.find(options.start[0]) if options.start else None
    index = list(grammar.rules).index(main.key) if main else 0
    about = _render(
        "about.txt.j2",
        source=", ".join(files),
        command=shlex.join(["abnfc", "build", *files, *as_flags(options)]),
        name=planned.rules[index].name,
        rule=list(grammar.rules.values())[index].name,
    )
    # A piece at a time gives the same bytes as the whole, sooner and in less memory.
    mode = black.Mode(target_versions={black.mode.TargetVersion.PY310})
    pieces = progress(_pieces(planned, about), "Formatting")
    formatted = _joined(*(black.format_str(piece, mode=mode) for piece in pieces))
    return f"{formatted}\n\n{runtime.after_rules()}"
