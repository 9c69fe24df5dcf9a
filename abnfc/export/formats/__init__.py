"""The formats of `abnfc export`.

A format is two files: a module here, whose `plan(job)` works out all that is to be
written or raises `NoExport`, and `templates/export/NAME.j2`, which lays that plan out.
"""

import importlib
import pkgutil
import re
from collections.abc import Iterable

from abnfc._showing import printable
from abnfc.compile.rendering import new_environment
from abnfc.export.export_job import ExportJob

FORMATS = sorted(module.name for module in pkgutil.iter_modules(__path__))


def export(job: ExportJob, format_name: str) -> str:
    plan = importlib.import_module(f"{__name__}.{format_name}").plan(job)
    templates = new_environment("export")
    templates.filters["comment"] = comment
    return templates.get_template(f"{format_name}.j2").render(job=job, plan=plan)


def comment(lines: Iterable[str], prefix: str) -> str:
    """Lines behind a comment's mark, where no text can end or prolong the comment."""
    return "\n".join((prefix + _inert(line, prefix)).rstrip() for line in lines)


def _inert(line: str, prefix: str) -> str:
    line = printable(line).rstrip()
    if "*" in prefix:
        line = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", " ", line)
    # In C, a backslash or its trigraph at the end would join the next line to this one.
    return line + " ." * line.endswith(("\\", "??/"))
