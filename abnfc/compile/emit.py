"""Render a plan as Python source."""

import re
from collections.abc import Iterable
from functools import cache

import jinja2

from abnfc._progress import Progress, no_progress
from abnfc._resources import folder
from abnfc._version import __version__
from abnfc.compile import quoting, splicing
from abnfc.compile.header import Header
from abnfc.compile.module_parts import Parts, with_constraints
from abnfc.compile.module_plan import ModulePlan, plan
from abnfc.compile.runtime_files import Import
from abnfc.grammar.model import Grammar

_WIDTH = 88

_PUBLIC_RULES = "For each rule, the functions to call."
_INTERFACE = "The rest of the interface, which is the same for every grammar."
_PRIVATE_RULES = """\
The rules. Given a place in its rule, _match_* tells `step` all that can happen there:
read a character or a text, call a rule, skip to another place, or finish."""
_PRIVATE_GENERATORS = """
_generate_* asks `draw` for its numbered choices, and yields the rules that it calls."""
_GRAMMAR = "The grammar: its classes of characters, and its rules by name."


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


def _head(planned: ModulePlan, parts: Parts, about: str, spdx: str) -> str:
    runtime, generates = splicing.runtime(parts), "generate" in parts
    verbs = ["match", "generate"] if generates else ["match"]
    names = [f"{verb}_{rule.name}" for rule in planned.rules for verb in verbs]
    imports = {*runtime.imports}
    if generates:
        imports |= {Import("sys"), Import("typing", "Any")}
    return _render(
        "head.py.j2",
        spdx=spdx,
        docstring=quoting.docstring(about.rstrip()).replace('"""\n', '"""', 1),
        imports=splicing.import_lines(imports),
        names=sorted(["RULES", *runtime.public_names, *names], key=splicing.by_kind),
        plan=planned,
        parts=parts,
    )


def _public_functions(planned: ModulePlan, parts: Parts) -> list[str]:
    return [_render("public.py.j2", rule=rule, parts=parts) for rule in planned.rules]


def _rule_functions(planned: ModulePlan, parts: Parts) -> list[str]:
    templates = ["recognizer.py.j2", *["generator.py.j2"] * ("generate" in parts)]
    return [
        "\n\n".join(_render(template, rule=rule) for template in templates)
        for rule in planned.rules
    ]


def _table(planned: ModulePlan, parts: Parts) -> str:
    return _render("grammar.py.j2", plan=planned, parts=parts)


def draft(grammar: Grammar, parts: Parts) -> tuple[str, str]:
    """Unformatted, for use in memory: what goes before the runtime, and within it."""
    parts = with_constraints(parts, grammar)
    planned = plan(grammar, parts)
    head = _head(planned, parts, "An ABNF grammar, compiled by abnfc.", "MIT-0")
    functions = [*_public_functions(planned, parts), *_rule_functions(planned, parts)]
    return "\n".join([head, *functions]), _table(planned, parts)


def source(
    grammar: Grammar, header: Header, parts: Parts, progress: Progress = no_progress
) -> str:
    """The whole module, formatted."""
    parts = with_constraints(parts, grammar)
    planned, runtime = plan(grammar, parts), splicing.runtime(parts)
    about = _render(
        "about.txt.j2",
        header=header,
        version=__version__,
        parts=parts,
        name=planned.rules[list(grammar.rules).index(header.example)].name,
        rule=grammar.rules[header.example].title,
    )
    public = _public_functions(planned, parts)
    pieces = [*public, *_rule_functions(planned, parts)]
    functions = _formatted(progress(pieces, "Formatting"))
    head = _black(_head(planned, parts, about, header.spdx))
    table = _black(_table(planned, parts))
    private_rules = _PRIVATE_RULES + _PRIVATE_GENERATORS * ("generate" in parts)
    sections = [
        head,
        splicing.heading(_PUBLIC_RULES),
        *functions[: len(public)],
        splicing.heading(_INTERFACE) + runtime.interface,
        splicing.heading(private_rules),
        *functions[len(public) :],
        runtime.before_grammar,
        f"{splicing.heading(_GRAMMAR)}\n{table}",
        runtime.after_grammar,
    ]
    return "\n\n".join(sections)


def _formatted(pieces: Iterable[str]) -> list[str]:
    """A function at a time, as black is slow and most leave it nothing to do."""
    return [
        "\n\n".join(
            function if _is_tidy(function) else _black(function)
            for function in re.split(r"(?<=\n)\n\n(?=def )", piece)
        )
        for piece in pieces
    ]


def _is_tidy(function: str) -> bool:
    """The templates write as black does, but break no lines and space no inner `def`."""
    is_narrow = all(len(line) <= _WIDTH for line in function.split("\n"))
    return is_narrow and "    def " not in function


def _black(source: str) -> str:
    import black

    mode = black.Mode({black.mode.TargetVersion.PY310}, line_length=_WIDTH)
    return black.format_str(source, mode=mode)
