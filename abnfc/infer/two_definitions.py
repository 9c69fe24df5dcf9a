"""Choose between an RFC's two definitions of one name, where its text shows how."""

import re
from collections.abc import Callable, Hashable
from dataclasses import replace

from abnfc.diagnostics import warning
from abnfc.grammar.core_rules import CORE, OWS
from abnfc.grammar.model import Call, Expr, Unknown
from abnfc.grammar.shapes import shape
from abnfc.link.grammar_file import GrammarFile
from abnfc.link.namespace import Entry, Namespace, restates
from abnfc.syntax import tree
from abnfc.syntax.lowering import either, lower

_ASIDE = re.compile(
    r"example|non-?standard|non-?normative|informative|changes|differences|IANA"
    r"|registration|compatibility|historic",
    re.IGNORECASE,
)
_COLLECTED = re.compile(r"formal|collected|complete|normative|\bA?BNF|grammar", re.I)
_NARROWS = re.compile(
    r"\b(?:In case|If|When)\b[^.]*\b(?:further restricted|SHOULD conform)\b[^.]*:$"
)
_MAX_WRITTEN_OUT = 50  # rules, to tell whether two definitions mean the same
_MIN_COPIED = 5  # alternatives; fewer could be a choice of some, made on purpose


def settle_conflicts(reading: GrammarFile) -> None:
    """Drop the definitions that yield. What is left in conflict is an unknown."""
    space = Namespace()
    space.add(reading.definitions)
    outcomes: dict[int, tree.Definition | None] = {}
    for entry in space.entries.values():
        if not _agree(entry.bases, entry):
            outcomes |= _outcomes(entry, reading)
    kept = (outcomes.get(id(each), each) for each in reading.definitions)
    reading.definitions = list(filter(None, kept))


def _agree(bases: list[tree.Definition], entry: Entry) -> bool:
    return all(restates(bases[0], other, entry.increments) for other in bases[1:])


def _outcomes(entry: Entry, reading: GrammarFile) -> dict[int, tree.Definition | None]:
    """What becomes of each definition, by its identity."""
    bases = entry.bases
    is_sound = not any(each.errors for each in bases)
    if is_sound and len({_written_out(each, entry.home) for each in bases}) == 1:
        return dict.fromkeys(map(id, bases[1:]))
    tests: dict[str, Callable[[tree.Definition], object]] = {
        "is only prose": lambda each: not _is_prose(each),
        "stands in an example or an aside": lambda each: not any(
            map(_ASIDE.search, reading.headings(each.span))
        ),
        "stands outside the formal grammar": lambda each: any(
            map(_COLLECTED.search, reading.headings(each.span))
        ),
        "only narrows it for one use": lambda each: not _narrows(each, reading),
        "is a copy that breaks off": lambda each: not any(
            _breaks_off(each, other) for other in bases
        ),
    }
    best = bases
    for why, is_better in tests.items():
        best = list(filter(is_better, best)) or best
        if _agree(best, entry):
            others = [each for each in bases if not any(each is b for b in best)]
            message = f"rule {best[0].name} has two different definitions; this one is taken, as the other {why}"
            note = others[0].span, "the other is here"
            doubt = warning(best[0].span, message, note, code="two-definitions")
            winner = replace(best[0], warnings=(*best[0].warnings, doubt))
            return {id(best[0]): winner} | dict.fromkeys(map(id, others))
    return {}


def _narrows(definition: tree.Definition, reading: GrammarFile) -> bool:
    """Whether the sentence that leads up to its run of rules says so."""
    in_rules = {n for block in reading.source.blocks for n, _ in block.lines}
    above = [
        line.text.strip()
        for line in reading.citations.lines
        if line.text and line.number < definition.span.line
        if line.number not in in_rules
    ]
    return bool(_NARROWS.search(" ".join(above[-3:])))


def _breaks_off(copy: tree.Definition, whole: tree.Definition) -> bool:
    count = len(copy.branches)
    is_shorter = _MIN_COPIED <= count < len(whole.branches)
    return is_shorter and whole.branches[:count] == copy.branches


def _is_prose(definition: tree.Definition) -> bool:
    branches = definition.branches
    return len(branches) == 1 and isinstance(branches[0], tree.Prose)


def _written_out(definition: tree.Definition, space: Namespace) -> Hashable:
    """Its shape, with the rules that it names put in their places."""
    budget = iter(range(_MAX_WRITTEN_OUT))

    def resolve(node: tree.Name | tree.Prose) -> Expr:
        if isinstance(node, tree.Prose):
            return Unknown(node.text)
        key = node.name.lower()
        if entry := space.entries.get(key):
            is_plain = len(entry.definitions) == 1 and entry.is_defined
            if is_plain and _is_shallow(entry) and next(budget, None) is not None:
                return either(lower(each, resolve, OWS) for each in entry.branches)
        elif key in CORE:
            return CORE[key].body
        return Call(key)

    return shape(either(lower(each, resolve, OWS) for each in definition.branches))


def _is_shallow(entry: Entry) -> bool:
    """Without groups or lists, so that writing it out neither nests nor doubles."""
    nodes = (node for branch in entry.branches for node in tree.walk(branch))
    return not entry.head.errors and not any(
        isinstance(node, tree.Group) or getattr(node, "is_list", False)
        for node in nodes
    )
