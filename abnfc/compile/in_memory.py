"""Compile a checked grammar to a module in memory."""

import __future__

import warnings
from functools import cache
from types import CodeType

from abnfc.compile import emit, splicing
from abnfc.compile.module_kind import ModuleKind
from abnfc.compile.module_object import instance
from abnfc.compile.module_parts import ALL, Parts, with_constraints
from abnfc.compile.table_module import table_draft
from abnfc.compile.table_plan import requested_plan
from abnfc.grammar.model import Grammar
from abnfc.link import CheckedGrammar
from abnfc.protocols import LoadedModule


def _compiled(source: str, name: str) -> CodeType:
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(source, f"<abnfc {name}>", "exec", flags)
    return code


@cache
def _runtime_code(parts: Parts) -> tuple[CodeType, CodeType]:
    runtime = splicing.runtime(parts)
    before = _compiled(runtime.interface + runtime.before_grammar, "runtime")
    return before, _compiled(runtime.after_grammar, "runtime")


def code(grammar: Grammar, parts: Parts = ALL) -> tuple[CodeType, ...]:
    functions, table = emit.draft(grammar, parts)
    before, after = _runtime_code(with_constraints(parts, grammar))
    return _compiled(functions, "rules"), before, _compiled(table, "grammar"), after


def load(grammar: Grammar, parts: Parts = ALL) -> LoadedModule:
    return instance(code(grammar, parts))


def load_kind(checked: CheckedGrammar, kind: ModuleKind, source: str) -> LoadedModule:
    """A full module or a table module. `source` names the grammar in messages."""
    if not kind.tables:
        return load(checked.narrowed)
    plan = requested_plan(checked, kind, source)
    for message in plan.refusals():
        warnings.warn(message, stacklevel=3)
    return instance([_compiled(table_draft(plan), "tables")])
