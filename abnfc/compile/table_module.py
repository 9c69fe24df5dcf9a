"""Render a `TablePlan` as Python source."""

from abnfc._version import __version__
from abnfc.compile import splicing
from abnfc.compile.header import Header
from abnfc.compile.module_kind import ModuleKind
from abnfc.compile.rendering import blackened, module_docstring, render
from abnfc.compile.table_plan import TablePlan


def table_draft(
    plan: TablePlan, about: str = "Tables made by abnfc.", spdx: str = "MIT-0"
) -> str:
    """Unformatted, for use in memory."""
    names = ["RULES", "Mismatch", "accepts", "explain"]
    names += [f"match_{rule.name}" for rule in plan.rules]
    return render(
        "table_module.py.j2",
        spdx=spdx,
        docstring=module_docstring(about),
        names=sorted(names, key=splicing.by_kind),
        plan=plan,
    )


def table_source(plan: TablePlan, header: Header, kind: ModuleKind) -> str:
    """The whole module, formatted."""
    example = next((r for r in plan.rules if r.key == header.example), plan.rules[0])
    about = render(
        "table_about.txt.j2",
        header=header,
        version=__version__,
        kind=kind,
        example=example,
    )
    return blackened(table_draft(plan, about, header.spdx))
