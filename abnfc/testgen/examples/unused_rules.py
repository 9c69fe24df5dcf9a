"""Find the rules of a grammar that no example uses."""

from collections.abc import Iterable
from contextlib import suppress

from abnfc.documents import bundled_grammars
from abnfc.grammar.analysis import calls, closure
from abnfc.link import CheckedGrammar
from abnfc.protocols import Module
from abnfc.testgen.examples.example import Outcome


def unused_rules(
    checked: CheckedGrammar, module: Module, outcomes: Iterable[Outcome], **limits: int
) -> list[str]:
    """The names of the user's own rules that no example names or has in its tree."""
    unused = {
        key: entry.head.name
        for key, entry in checked.main.entries.items()
        if not bundled_grammars.find(entry.head.span.file)
    }
    used: set[str] = set()
    for outcome in outcomes:
        if used.issuperset(unused):
            break
        used.add(outcome.key)
        if outcome.result == "passed" and outcome.example.is_valid:
            with suppress(module.Undecided):
                nodes = [
                    module.parse(outcome.key, outcome.example.text, keep=None, **limits)
                ]
                for node in nodes:
                    nodes += node.children
                used.update(node.rule.lower() for node in nodes)
    # The operands of a constraint such as `<A except B>` make no nodes.
    rules = checked.grammar.rules
    operands = (
        set(checked.uses[key]).difference(calls(rules[key].body))
        for key in used & rules.keys()
    )
    used |= closure(set().union(*operands), lambda key: checked.uses.get(key, ()))
    return [name for key, name in unused.items() if key not in used]
