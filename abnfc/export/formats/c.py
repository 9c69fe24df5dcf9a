"""A header for C99 and C++."""

from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import snake_case
from abnfc.export.validator_plan import (
    Literals,
    ValidatorPlan,
    character_literal,
    function_names,
    validator_plan,
)


def plan(job: ExportJob) -> ValidatorPlan:
    names = function_names(job, snake_case)
    literals = Literals(character_literal, "{{{}}}", "-1", "-1")
    return validator_plan(job, names, literals, f"abnfc_{names[job.keys[0]]}")
