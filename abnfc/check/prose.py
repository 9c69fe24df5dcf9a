"""Prose values that have one meaning, such as `<CRLF>` or `<any CHAR except ";">`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from abnfc.check.core import CORE
from abnfc.syntax import tree

# What a name means where the prose stands; None for a core rule or an undefined name.
Scope = Callable[[str], "Defined | None"]


class Defined(NamedTuple):
    branches: Sequence[tree.Node]
    scope: Scope  # where the names in the branches are looked up


class Meaning(NamedTuple):
    node: tree.Node  # ABNF without prose, to stand in the prose's place
    evidence: str  # such as "it is the name of a rule"


def meaning(prose: tree.Prose, scope: Scope, rule: str) -> Meaning | None:
    """What `prose`, which stands in the rule named `rule`, means, if that is certain."""
    name = prose.text
    if name.lower() != rule.lower() and (scope(name) or name.lower() in CORE):
        return Meaning(tree.Name(prose.span, name), "it is the name of a rule")
    return None
