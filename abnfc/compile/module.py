"""Compile a checked grammar to a module in memory."""

import __future__

from functools import cache
from types import CodeType, ModuleType
from typing import cast

from abnfc.check.model import Grammar
from abnfc.compile import emit, runtime
from abnfc.compile.instance import instance


@cache
def _runtime_code() -> CodeType:
    flags = __future__.annotations.compiler_flag
    return cast(
        CodeType, compile(runtime.after_rules(), "<abnfc runtime>", "exec", flags)
    )


def code(grammar: Grammar) -> tuple[CodeType, ...]:
    return compile(emit.draft(grammar), "<abnfc rules>", "exec"), _runtime_code()


def load(grammar: Grammar) -> ModuleType:
    return instance(code(grammar))
