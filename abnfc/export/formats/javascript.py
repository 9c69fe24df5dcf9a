"""An ES module."""

import json

from abnfc.export.export_job import ExportJob
from abnfc.export.identifiers import camel_case
from abnfc.export.validator_plan import (
    Literals,
    ValidatorPlan,
    function_names,
    validator_plan,
)


def plan(job: ExportJob) -> ValidatorPlan:
    literals = Literals(_character, "[{}]", "POP", "null")
    return validator_plan(job, function_names(job, camel_case), literals)


def _character(byte: int) -> str:
    return json.dumps(chr(byte)) if 0x20 <= byte < 0x7F else f'"\\x{byte:02x}"'
