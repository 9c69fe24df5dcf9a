"""Names that differ only in case, which an author meant as two."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from abnfc.diagnostics import warning
from abnfc.syntax.older.header_fields import field_name
from abnfc.syntax.tree import Definition, Name, Node, Prose, names_in, rebuilt


def told_apart(definitions: list[Definition]) -> list[Definition]:
    """`trailer` beside `Trailer` gets a name of its own, and `host` in `Host` is borrowed."""
    spellings: dict[str, dict[str, Definition]] = defaultdict(dict)
    for each in definitions:
        if not each.incremental:
            spellings[each.name.lower()].setdefault(each.name, each)
    used = {name for each in definitions for name in names_in(each)}
    taken = {name.lower() for name in used} | spellings.keys()
    renamed: dict[str, str] = {}
    borrowed: set[str] = set()
    for key, rules in spellings.items():
        first, *others = sorted(rules.values(), key=lambda rule: rule.name)
        if _are_two(first, others, used):
            numbered = (f"{others[0].name}-{number}" for number in count(2))
            renamed[others[0].name] = next(
                n for n in numbered if n.lower() not in taken
            )
        elif not others and first.name != key and _is_field_of(first, key):
            borrowed.add(key)
    if not renamed and not borrowed:
        return definitions

    def change(node: Node) -> Node:
        if isinstance(node, Name) and node.name in borrowed:
            return Prose(node.span, f"{node.name}, defined elsewhere")
        if isinstance(node, Name) and node.name in renamed:
            return replace(node, name=renamed[node.name])
        return node

    return [_changed(each, change, renamed.get(each.name)) for each in definitions]


def _are_two(first: Definition, others: list[Definition], used: set[str]) -> bool:
    """Both spellings are in use, which a mere restatement's would not be."""
    if len(others) != 1 or first.branches == others[0].branches:
        return False
    is_field = any(map(field_name, first.branches))
    is_part = first.name in names_in(others[0]) or others[0].name in names_in(first)
    is_constant = first.name.isupper() and first.name in used  # CHAR beside char
    return (is_field or is_part or is_constant) and others[0].name in used


def _is_field_of(rule: Definition, value: str) -> bool:
    """`Host = "Host" ":" host`, which would have no end."""
    is_field = len(rule.branches) == 1 and field_name(rule.branches[0])
    return bool(is_field) and value in names_in(rule)


def _changed(
    rule: Definition, change: Callable[[Node], Node], name: str | None
) -> Definition:
    branches = tuple(rebuilt(branch, change) for branch in rule.branches)
    if name:
        message = f"not ABNF: {rule.name} differs from another rule only in case, and is named {name}"
        warnings = (*rule.warnings, warning(rule.span, message, code="repaired"))
        rule = replace(rule, name=name, warnings=warnings, rewritten=True)
    if branches == rule.branches:
        return rule
    return replace(rule, branches=branches, rewritten=True)
