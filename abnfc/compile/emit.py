"""Render a plan as Python source."""

import re
from collections.abc import Iterable
from pathlib import Path

from abnfc._progress import Progress, no_progress
from abnfc._version import __version__
from abnfc.compile import splicing
from abnfc.compile.header import Header
from abnfc.compile.module_parts import Parts, with_constraints
from abnfc.compile.module_plan import ModulePlan, plan
from abnfc.compile.rendering import WIDTH, blackened, module_docstring, render
from abnfc.compile.runtime_files import Import
from abnfc.compile.shared_runtime import RuntimeLink, runtime_link
from abnfc.grammar.model import Grammar

_PUBLIC_RULES = "For each rule, the functions to call."
_INTERFACE = "The rest of the interface, which is the same for every grammar."
_PRIVATE_RULES = """\
The rules. Given a place in its rule, _match_* tells `step` all that can happen there:
read a character or a text, call a rule, skip to another place, or finish."""
_PRIVATE_GENERATORS = """
_generate_* asks `draw` for its numbered choices, and yields the rules that it calls."""
_GRAMMAR = "The grammar: its classes of characters, and its rules by name."
_LONG_SET = re.compile(
    r"^(?P<opening>(?P<indent> +)(?:step|draw)\.char\(\n)"
    r"(?P<arguments>(?:(?P=indent)    \S.*,\n){2,})(?P=indent)\)\n",
    re.MULTILINE,
)


def _head(
    planned: ModulePlan,
    parts: Parts,
    about: str,
    spdx: str,
    link: RuntimeLink | None = None,
) -> str:
    runtime, generates = splicing.runtime(parts), "generate" in parts
    verbs = ["match", "generate"] if generates else ["match"]
    names = [f"{verb}_{rule.name}" for rule in planned.rules for verb in verbs]
    imports = {*(link or runtime).imports}
    if generates:
        imports |= {Import("sys"), Import("typing", "Any")}
    return render(
        "head.py.j2",
        spdx=spdx,
        docstring=module_docstring(about),
        imports=splicing.import_lines(imports),
        names=sorted(["RULES", *runtime.public_names, *names], key=splicing.by_kind),
        plan=planned,
        parts=parts,
    )


def _public_functions(planned: ModulePlan, parts: Parts) -> list[str]:
    return [render("public.py.j2", rule=rule, parts=parts) for rule in planned.rules]


def _rule_functions(planned: ModulePlan, parts: Parts) -> list[str]:
    templates = ["recognizer.py.j2", *["generator.py.j2"] * ("generate" in parts)]
    return [
        "\n\n".join(render(template, rule=rule) for template in templates)
        for rule in planned.rules
    ]


def _table(planned: ModulePlan, parts: Parts) -> str:
    return render("grammar.py.j2", plan=planned, parts=parts)


def draft(grammar: Grammar, parts: Parts) -> tuple[str, str]:
    """Unformatted, for use in memory: what goes before the runtime, and within it."""
    parts = with_constraints(parts, grammar)
    planned = plan(grammar, parts)
    head = _head(planned, parts, "An ABNF grammar, compiled by abnfc.", "MIT-0")
    functions = [*_public_functions(planned, parts), *_rule_functions(planned, parts)]
    return "\n".join([head, *functions]), _table(planned, parts)


def source(
    grammar: Grammar,
    header: Header,
    parts: Parts,
    progress: Progress = no_progress,
    shared: Path | None = None,
) -> str:
    """The whole module, formatted. With `shared`, it imports its runtime from there."""
    parts = with_constraints(parts, grammar)
    planned, runtime = plan(grammar, parts), splicing.runtime(parts)
    about = render(
        "about.txt.j2",
        header=header,
        version=__version__,
        parts=parts,
        name=planned.rules[list(grammar.rules).index(header.example)].name,
        rule=grammar.rules[header.example].title,
        shared=shared and shared.name,
    )
    public = _public_functions(planned, parts)
    pieces = [*public, *_rule_functions(planned, parts)]
    functions = _formatted(progress(pieces, "Formatting"))
    table = f"{splicing.heading(_GRAMMAR)}\n{blackened(_table(planned, parts))}"
    explanation = _PRIVATE_RULES + _PRIVATE_GENERATORS * ("generate" in parts)
    public = [splicing.heading(_PUBLIC_RULES), *functions[: len(public)]]
    private = [splicing.heading(explanation), *functions[len(planned.rules) :]]
    if shared:
        link = runtime_link(shared, parts, "".join([*functions, table]), header.command)
        head = _head(planned, parts, about, header.spdx, link) + link.statements
        rest = [*private, table + link.after_grammar]
    else:
        head = _head(planned, parts, about, header.spdx)
        interface = splicing.heading(_INTERFACE) + runtime.interface
        before, after = runtime.before_grammar, runtime.after_grammar
        rest = [interface, *private, before, table, after]
    return "\n\n".join([blackened(head), *public, *rest])


def _formatted(pieces: Iterable[str]) -> list[str]:
    """A function at a time, as black is slow and most leave it nothing to do."""
    return [
        "\n\n".join(
            function if _is_tidy(function) else _packed(blackened(function))
            for function in re.split(r"(?<=\n)\n\n(?=def )", piece)
        )
        for piece in pieces
    ]


def _packed(function: str) -> str:
    """Black gives each range of a large set of characters a line. Fill the lines instead."""

    def filled(call: re.Match[str]) -> str:
        indent, lines = call["indent"], [""]
        for argument in map(str.strip, call["arguments"].splitlines()):
            if len(f"{indent}   {lines[-1]} {argument}") > WIDTH:
                lines.append("")
            lines[-1] += f" {argument}"
        arguments = "".join(f"{indent}   {line}\n" for line in lines)
        return f"{call['opening']}{arguments}{indent})  # fmt: skip\n"

    return _LONG_SET.sub(filled, function)


def _is_tidy(function: str) -> bool:
    """The templates write as black does, but break no lines and space no inner `def`."""
    is_narrow = all(len(line) <= WIDTH for line in function.split("\n"))
    return is_narrow and "    def " not in function
