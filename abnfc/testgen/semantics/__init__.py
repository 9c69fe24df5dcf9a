"""What a standard says in words: values, checks and fields. See docs/how-to/semantics.md."""

from abnfc.testgen.semantics.semantics_entries import Semantics, SemanticsError
from abnfc.testgen.semantics.semantics_files import Given, bundled_names, load
from abnfc.testgen.semantics.specification import Specification, specify
from abnfc.testgen.semantics.violations import Violation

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
