"""Compile a checked grammar to a module in memory."""

import __future__

import itertools
import sys
from functools import cache
from types import CodeType, ModuleType

from abnfc.check.analysis import reachable
from abnfc.check.model import Grammar
from abnfc.compile import emit, runtime

# pickle finds functions through sys.modules, which would also keep every module alive;
# so only the latest are entered there.
_REGISTERED = 32
_NAME = "_abnfc_grammar_{}"
_numbers = itertools.count()


def narrowed(grammar: Grammar, start: tuple[str, ...]) -> Grammar:
    """Only what the start rules reach, if any are named."""
    keys = [rule.key for name in start if (rule := grammar.find(name))]
    return reachable(grammar, keys) if keys else grammar


@cache
def _runtime_code() -> CodeType:
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(runtime.after_rules(), "<abnfc runtime>", "exec", flags)
    return code


def load(grammar: Grammar) -> ModuleType:
    number = next(_numbers)
    module = ModuleType(_NAME.format(number))
    exec(compile(emit.draft(grammar), "<abnfc rules>", "exec"), vars(module))
    exec(_runtime_code(), vars(module))
    sys.modules[module.__name__] = module
    sys.modules.pop(_NAME.format(number - _REGISTERED), None)
    return module
