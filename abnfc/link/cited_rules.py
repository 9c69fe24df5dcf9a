"""The rules of the cited RFCs, as `infer` asks for them when it binds a name."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from abnfc.grammar.core_rules import CORE
from abnfc.infer.ranked_evidence import RfcRule
from abnfc.link.namespace import Entry, restates
from abnfc.syntax import tree

if TYPE_CHECKING:
    from abnfc.link.grammar_file import GrammarFile
    from abnfc.link.resolver import Resolver

_MAX_COMPARED = 200  # rules that are looked at to tell whether two rules agree
_HEADER_FIELD = re.compile(r"[A-Z][\w-]+:")


class CitedRules:
    """Implements `ranked_evidence.RfcRules` for the names that one file borrows."""

    def __init__(self, borrower: "GrammarFile", resolver: "Resolver") -> None:
        self.borrower, self.resolver, self.loader = borrower, resolver, resolver.loader
        self.entries: dict[RfcRule, Entry] = {}

    def is_at_hand(self, number: int) -> bool:
        return self.loader.is_at_hand(number)

    def updated_by(self, number: int) -> Sequence[int]:
        cited = self.loader.cited(number)
        return cited.document.updates if cited else ()

    def may_define(self, number: int, name: str) -> bool:
        return self.loader.may_define(number, name.lower())

    def defined(self, number: int, name: str) -> RfcRule | None:
        cited = self.loader.cited(number, name.lower())
        return self._rule(_entry(cited, name)) if cited else None

    def borrowed(self, number: int, name: str) -> RfcRule | None:
        key = name.lower()
        cited = self.loader.may_mention(number, key) and self.loader.cited(number, key)
        return self._rule(self.resolver.borrowed_by(cited, key)) if cited else None

    def _rule(self, entry: Entry | None) -> RfcRule | None:
        if not entry or entry.home is self.borrower.space and not entry.is_defined:
            return None
        home = self.loader.reading_at(entry.head.span)
        rule = RfcRule(
            entry.key,
            entry.head.name,
            home.number,
            bool(entry.bases),
            entry.is_defined,
            entry.head.name.lower() in home.added,
        )
        self.entries[rule] = entry
        return rule

    def agree(self, first: RfcRule, other: RfcRule) -> bool:
        resolve = self.resolver.name
        pairs = [(self.entries[first], self.entries[other])]
        for pair in pairs:  # the rules that a pair uses are appended to the list
            ours, theirs = map(self.resolver.original, pair)
            if ours is theirs:
                continue
            if len(pairs) > _MAX_COMPARED or not restates(_whole(ours), _whole(theirs)):
                return False
            their_uses = {use.name.lower(): use for use in _uses(theirs)}
            for use in _uses(ours):
                left = resolve(use, ours.home).entry
                right = resolve(
                    their_uses.get(use.name.lower(), use), theirs.home
                ).entry
                if not (left and right) and use.name.lower() not in CORE:
                    return False
                if left and right and (left, right) not in pairs:
                    pairs.append((left, right))
        return True


def _entry(cited: "GrammarFile", name: str) -> Entry | None:
    """The rule of that name, allowing for `absoluteURI` in place of `absolute-URI`.

    `host` never means the header field `Host`. Where an RFC has both, its patch calls
    the first `host-2`.
    """
    key, entries = name.lower(), cited.space.entries
    keys = key, key.replace("-", ""), key.replace("-", "_"), key.replace("_", "-")
    entry = next(filter(None, map(entries.get, keys)), None)
    is_other_case = entry and name.islower() and entry.head.name.istitle()
    if entry and is_other_case and name.isalpha() and _is_header_field(entry):
        return entries.get(f"{name}-2")
    return entry


def _is_header_field(entry: Entry) -> bool:
    nodes = tree.nodes_in(entry.head)
    strings = [node.value for node in nodes if isinstance(node, tree.String)]
    return bool(_HEADER_FIELD.match("".join(strings[:3])))


def _whole(entry: Entry) -> tree.Definition:
    head = entry.head
    return tree.Definition(head.span, head.name, False, (*entry.branches,), head.errors)


def _uses(entry: Entry) -> Iterator[tree.Name]:
    return (
        node for node in tree.nodes_in(_whole(entry)) if isinstance(node, tree.Name)
    )
