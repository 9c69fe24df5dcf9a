"""Collect a document's rules: each once, and in order of name."""

import re
from collections.abc import Callable
from dataclasses import replace

from abnfc.diagnostics import Diagnostic
from abnfc.export.fmt.commented_rules import Commented, CommentedRule
from abnfc.link.namespace import Namespace
from abnfc.link.two_definitions import problems

_EXAMPLE = re.compile(r";+\s*(in)?valid\s*:", re.IGNORECASE)


def each_once(grammar: Commented) -> tuple[Commented, list[Diagnostic]]:
    """Drop restated rules. Definitions that differ all stay, with a warning."""
    space = Namespace()
    space.add(rule.definition for rule in grammar.rules)
    conflicts = {
        name: [each for each in problems(entry, False) if each.severity == "error"]
        for name, entry in space.entries.items()
    }
    comments: set[str] = set()
    kept: dict[object, CommentedRule] = {}
    for rule in grammar.rules:
        name = rule.definition.name.lower()
        is_distinct = rule.definition.incremental or conflicts[name]
        first = kept.setdefault(rule.definition if is_distinct else name, rule)
        if first is not rule:
            *_, last = first.words.values()
            last.below += [text for text in rule.comments if text not in comments]
        comments.update(rule.comments)
    found = [each for errors in conflicts.values() for each in errors]
    warnings = [replace(each, severity="warning") for each in found]
    return Commented(list(kept.values()), grammar.foot), warnings


def by_name(grammar: Commented) -> Commented:
    """Sort the rules with their comments. Comments that head or end the file stay."""
    if not grammar.rules:
        return grammar
    first, *others = grammar.rules
    cut = _count_through(first.above, lambda line: not line or _EXAMPLE.match(line))
    loose, above = first.above[:cut], first.above[cut:]
    entries = []
    for rule, gap in zip(
        grammar.rules, [*(each.above for each in others), grammar.foot], strict=True
    ):
        cut = _count_under(gap)
        entries.append((replace(rule, above=_trimmed(above)), gap[:cut]))
        above = gap[cut:]
    entries.sort(key=lambda entry: entry[0].definition.name.lower())
    rules, initial = [], ""
    for rule, under in entries:
        previous, initial = initial, rule.definition.name[0].lower()
        # An empty line separates initials, and shows which rule a comment belongs to.
        gap = [""] if previous != initial or loose or rule.above else []
        rules.append(replace(rule, above=loose + gap + rule.above))
        loose = under
    return Commented(rules, [*loose, "", *above])


def _count_under(gap: list[str]) -> int:
    """How many lines after a rule belong to it: examples, and comments before a blank line."""
    end = _count_through(gap, _EXAMPLE.match)
    return gap.index("", end) if "" in gap[end:] else end


def _count_through(lines: list[str], test: Callable[[str], object]) -> int:
    """How many lines there are up to the last that passes the test."""
    return max((n for n, line in enumerate(lines, 1) if test(line)), default=0)


def _trimmed(lines: list[str]) -> list[str]:
    text = "\n".join(lines).lstrip("\n")
    return text.split("\n") if text else []
