"""How a profile builds on the grammars that its `; Based on:` line names."""

from collections.abc import Iterable, Sequence

from abnfc.syntax import tree

# In a profile, `counted--message-body` is a variant of the rule `message-body`: a rule
# of its own, whose nodes answer to the name `message-body`.
VARIANT_MARK = "--"


def with_inherited(
    own: Sequence[tree.Definition], bases: Iterable[Sequence[tree.Definition]]
) -> list[tree.Definition]:
    """A profile's definitions, and those of its bases that it does not replace."""
    replaced = {each.name.lower() for each in own if not each.incremental}
    inherited = (d for base in bases for d in base if d.name.lower() not in replaced)
    # The `=/` of a base come before those of the profile.
    rules = [each for each in own if not each.incremental]
    return [*rules, *inherited, *(each for each in own if each.incremental)]
