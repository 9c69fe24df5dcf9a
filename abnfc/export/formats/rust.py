"""A Rust module, which `include!` can take too."""

from functools import partial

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
    literals = Literals(
        partial(character_literal, prefix="b"), "({})", "POP", "NO_PUSH"
    )
    return validator_plan(job, function_names(job, snake_case), literals)
