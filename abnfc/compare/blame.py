"""Find the rule whose definition is the reason for a witness."""

from contextlib import suppress

from abnfc.compare.edition import Edition
from abnfc.protocols import Node


class Blame:
    """Explains the strings that a rule of `one` accepts and its partner in `other` rejects."""

    def __init__(self, one: Edition, other: Edition, pairs: dict[str, str]) -> None:
        self.one, self.other, self.pairs = one, other, pairs
        self.causes: dict[tuple[str, str], str] = {}  # by rule and witness

    def cause(self, key: str, witness: str) -> str:
        """The innermost rule in the witness's tree whose partner rejects its part."""
        cause = key
        with suppress(self.one.module.Undecided):
            node = self.one.module.parse(key, witness)
            while inner := self._rejected_below(cause, node):
                cause, node = inner
                if (cause, node.text) in self.causes:
                    cause = self.causes[cause, node.text]
                    break
        self.causes[key, witness] = cause
        return cause

    def _rejected_below(
        self, key: str, node: Node[str]
    ) -> tuple[str, Node[str]] | None:
        """The outermost node below `node` whose rule's partner rejects its text.

        A rule that the partner of `key` no longer uses is passed through.
        """
        used = self.other.side(self.pairs[key]).grammar.rules
        todo = [(key, node)]
        for caller, parent in todo:
            rules = (self.one.grammar.rules[each] for each in self.one.calls[caller])
            keys = {name: r.key for r in rules for name in (r.name, r.title)}
            for child in parent.children:
                callee = keys[child.rule]
                if self.pairs.get(callee) not in used:
                    todo.append((callee, child))
                elif self.other.side(self.pairs[callee]).verdict(child.text) is False:
                    return callee, child
        return None
