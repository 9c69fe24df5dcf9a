"""Write HTTP's `#` lists out in standard ABNF."""

from copy import deepcopy
from dataclasses import replace

from abnfc.export.fmt.commented_rules import CommentedRule
from abnfc.grammar import model
from abnfc.link.namespace import Namespace
from abnfc.syntax import tree
from abnfc.syntax.lowering import lower
from abnfc.syntax.parser import parse
from abnfc.syntax.source import plain

_ITEM, _BLANKS = model.Call("item"), model.Call("blanks")


def expanded(
    rules: list[CommentedRule], recipient: bool, may_borrow: bool
) -> list[CommentedRule]:
    """Write out the lists. With `may_borrow`, a borrowed `OWS` is taken to be HTTP's."""
    spelling = _blanks([rule.definition for rule in rules], may_borrow)
    (blanks,) = parse(plain("", f"blanks = {spelling}")).definitions[0].branches

    def go(node: tree.Node) -> tree.Node:
        match node:
            case tree.Repeat(is_list=True):
                return _list(replace(node, body=go(node.body)), blanks, recipient)
            case tree.Group() | tree.Repeat():
                return replace(node, body=go(node.body))
            case tree.Sequence():
                return _sequence([go(item) for item in node.items])
            case tree.Choice():
                return replace(node, branches=tuple(map(go, node.branches)))
        return node

    return [
        replace(rule, definition=replace(rule.definition, branches=branches))
        for rule in rules
        for branches in [tuple(map(go, rule.definition.branches))]
    ]


def _blanks(definitions: list[tree.Definition], may_borrow: bool) -> str:
    """Around its commas a list has the grammar's own OWS, or else spaces and tabs."""
    space = Namespace()
    space.add(definitions)
    if (ows := space.entries.get("ows")) and (ows.is_defined or may_borrow):
        return "OWS"
    return "*(%x20 / %x09)" if "wsp" in space.entries else "*WSP"


def _list(node: tree.Repeat, blanks: tree.Node, recipient: bool) -> tree.Node:
    """What the checker makes of the list, turned back into syntax."""
    span = node.span
    # Comments are tied to the original nodes, so they follow the last copy of the item.
    items = [node.body, deepcopy(node.body)]

    def written(expr: model.Expr) -> tree.Node:
        match expr:
            case model.Concatenation(parts):
                return _sequence([written(part) for part in parts])
            case model.Repetition(body, 0, 1):
                return tree.Group(span, written(body), optional=True)
            case model.Repetition(body, low, high):
                group = tree.Group(span, written(body), optional=False)
                return tree.Repeat(span, group, low, high, is_list=False)
            case model.Text(value):
                return tree.String(span, value, sensitive=False)
        return items.pop() if expr == _ITEM else blanks

    pattern = replace(node, body=tree.Name(span, "item"))
    whole = written(lower(pattern, lambda _: _ITEM, _BLANKS, recipient))
    if node.high == 0:  # the item is never there, but its comments must stay
        return _sequence([replace(node, is_list=False), whole])
    return whole


def _sequence(parts: list[tree.Node]) -> tree.Sequence:
    items = [
        item
        for part in parts
        for item in (part.items if isinstance(part, tree.Sequence) else [part])
    ]
    return tree.Sequence(items[0].span, tuple(items))
