"""Make a module out of compiled code."""

import itertools
import sys
from collections.abc import Iterable
from types import CodeType, ModuleType
from typing import cast

from abnfc.protocols import LoadedModule

# pickle finds functions through sys.modules, which would also keep every module alive;
# so only the latest are entered there.
_REGISTERED = 32
_NAME = "_abnfc_grammar_{}"
_numbers = itertools.count()


def instance(code: Iterable[CodeType]) -> LoadedModule:
    number = next(_numbers)
    module = ModuleType(_NAME.format(number))
    for part in code:
        exec(part, vars(module))
    sys.modules[module.__name__] = module
    sys.modules.pop(_NAME.format(number - _REGISTERED), None)
    return cast(LoadedModule, module)
