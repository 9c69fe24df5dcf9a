"""What an edit did to each rule of a grammar."""

from dataclasses import dataclass, field
from typing import NamedTuple

from abnfc._progress import Progress
from abnfc.compare import Finding, Proof, Witness
from abnfc.compare.blame import Blame
from abnfc.compare.caller_effects import Spread
from abnfc.compare.edition import Edition
from abnfc.compare.rule_pairing import paired, reads_alike
from abnfc.grammar.analysis import reachable
from abnfc.grammar.model import Grammar, Rule

# Lower than for one rule, as there may be hundreds of searches.
MAX_STEPS = 100_000
COUNT = 200


class Blamed(NamedTuple):
    finding: Finding
    cause: Rule | None  # of a witness, if that lies in another rule


@dataclass(frozen=True)
class Change:
    old: Rule
    new: Rule
    only_old: Blamed
    only_new: Blamed
    is_edited: bool  # False if only the rules that it uses have changed

    @property
    def causes(self) -> list[Rule]:
        return [each.cause for each in (self.only_old, self.only_new) if each.cause]

    @property
    def is_own(self) -> bool:
        """Whether its own definition causes a difference."""
        return any(
            isinstance(each.finding, Witness) and not each.cause
            for each in (self.only_old, self.only_new)
        )


@dataclass
class Changes:
    """The rules by what happened to them. Borrowed ones count if changed or undecided."""

    added: list[Rule] = field(default_factory=list)
    removed: list[Rule] = field(default_factory=list)
    renamed: list[tuple[Rule, Rule]] = field(default_factory=list)
    rewritten: list[Rule] = field(default_factory=list)  # but equal
    unchanged: list[Rule] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)  # causes first
    undecided: list[Change] = field(default_factory=list)
    has_other_roots: bool = False  # a rule came or went that no lasting rule uses


def compare_grammars(
    old_grammar: Grammar,
    new_grammar: Grammar,
    progress: Progress,
    max_steps: int = MAX_STEPS,
    count: int = COUNT,
) -> Changes:
    old, new = Edition(old_grammar), Edition(new_grammar)
    pairs = paired(old, new)
    back = {other: key for key, other in pairs.items()}
    alike = {
        key
        for key, other in pairs.items()
        if reads_alike(old_grammar.rules[key], new_grammar.rules[other], pairs)
    }
    lost = Spread(old, new, pairs, alike)
    gained = Spread(new, old, back, {pairs[key] for key in alike})
    only_old = _findings(lost, progress, "Comparing old with new", max_steps, count)
    only_new = _findings(gained, progress, "Comparing new with old", max_steps, count)

    changes = Changes(
        added=_own_besides(new_grammar, back),
        removed=_own_besides(old_grammar, pairs),
        has_other_roots=_has_roots(old_grammar, pairs) or _has_roots(new_grammar, back),
    )
    for other, rule in new_grammar.rules.items():
        if key := back.get(other):
            findings = only_old[key], only_new[other]
            _file(
                Change(old_grammar.rules[key], rule, *findings, key not in alike),
                changes,
            )
    changes.changed.sort(key=lambda change: not change.is_own)
    return changes


def _findings(
    spread: Spread, progress: Progress, label: str, max_steps: int, count: int
) -> dict[str, Blamed]:
    found, blame = {}, Blame(spread.one, spread.other, spread.pairs)
    keys = [key for key in spread.one.callees_first if key in spread.pairs]
    for key in progress(keys, label):
        finding = spread.finding(key, max_steps, count)
        cause = blame.cause(key, finding.text) if isinstance(finding, Witness) else key
        rule = None if cause == key else spread.one.grammar.rules[cause]
        found[key] = Blamed(finding, rule)
    return found


def _file(change: Change, changes: Changes) -> None:
    old, new = change.old, change.new
    findings = change.only_old.finding, change.only_new.finding
    is_own = not (old.origin and new.origin)
    is_renamed = old.name.lower() != new.name.lower()
    if is_own and is_renamed:
        changes.renamed.append((old, new))
    if any(isinstance(each, Witness) for each in findings):
        changes.changed.append(change)
    elif not all(isinstance(each, Proof) for each in findings):
        changes.undecided.append(change)
    elif is_own and not is_renamed:
        (changes.rewritten if change.is_edited else changes.unchanged).append(new)


def _own_besides(grammar: Grammar, pairs: dict[str, str]) -> list[Rule]:
    return [r for r in grammar.rules.values() if not r.origin and r.key not in pairs]


def _has_roots(grammar: Grammar, pairs: dict[str, str]) -> bool:
    return len(reachable(grammar, pairs).rules) < len(grammar.rules)
