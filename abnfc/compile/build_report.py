"""What a build tells its caller."""

from collections.abc import Mapping
from dataclasses import dataclass

from abnfc.diagnostics import Diagnostic


class BuildError(Exception):
    """The emitted module failed its round trip, so the output was left as it was."""


@dataclass(frozen=True)
class BuildReport:
    rules: int
    round_trips: int
    untried: Mapping[str, str]  # why, by rule
    warnings: tuple[Diagnostic, ...]
    up_to_date: bool  # whether the output already held this module
    # Sentences on the unknowns, and on the comments that narrow or widen a rule.
    _remarks: tuple[str, ...] = ()
