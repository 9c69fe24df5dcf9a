"""A file of a Go package."""

import re

from abnfc._showing import printable
from abnfc.export.exactness import NoExport
from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import camel_case
from abnfc.export.validator_plan import (
    Literals,
    ValidatorPlan,
    character_literal,
    function_names,
    validator_plan,
)

_KEYWORDS = """break case chan const continue default defer else fallthrough for func go
    goto if import interface map package range return select struct switch type var"""


def plan(job: ExportJob) -> ValidatorPlan:
    is_name = re.fullmatch(r"[A-Za-z]\w*", job.package, re.ASCII)
    if not is_name or job.package in _KEYWORDS.split():
        raise NoExport(f"a Go package cannot be named '{printable(job.package)}'")
    names = function_names(job, camel_case)
    prefix = f"abnf{names[job.keys[0]]}"
    literals = Literals(character_literal, "{{{}}}", "-1", "-1")
    return validator_plan(job, names, literals, prefix)
