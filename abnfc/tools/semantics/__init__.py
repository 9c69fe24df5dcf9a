"""What a standard says in words: values, checks and fields. See docs/semantics.md."""

from abnfc.tools.semantics.loading import Given, bundled_names, load
from abnfc.tools.semantics.model import Semantics, SemanticsError
from abnfc.tools.semantics.specification import Specification, specify
from abnfc.tools.semantics.violations import Violation

__all__ = [
    "Given",
    "Semantics",
    "SemanticsError",
    "Specification",
    "Violation",
    "bundled_names",
    "load",
    "specify",
]
