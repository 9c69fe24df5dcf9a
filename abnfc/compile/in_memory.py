"""Compile a checked grammar to a module in memory."""

import __future__

from functools import cache
from types import CodeType

from abnfc.compile import emit, splicing
from abnfc.compile.module_object import instance
from abnfc.compile.module_parts import ALL, Parts, with_constraints
from abnfc.grammar.model import Grammar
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
