"""Rules that a document only shows: an example, or an old rule that it replaces."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from abnfc.documents.plain.candidate_facts import CandidateFacts
from abnfc.documents.plain.rule_candidates import Candidate

_QUOTES_OLD = re.compile(
    r"(?i:\b(?:old|existing|current(?:ly)?|original(?:ly)?|previous(?:ly)?)\b)"
    r"|RFC ?(?!5234|4234|2234)\d"
)
_BRINGS_NEW = re.compile(
    r"\bnew\b.{0,20}:|\b(?:is|are) (?:\w+ )?(?:replaced|changed|updated|redefined|extended)\b"
    r"|\b(?:replaces|modifies|changes|updates|redefines)\b|should read|\bcorrect(?:ed)? A?BNF"
    r"|^new\b",
    re.IGNORECASE,
)
_MAX_RIVALS = 20


class Shown(NamedTuple):
    candidate: Candidate
    rivals: list[Candidate]  # other definitions of its name, to which it yields
    why: str


def shown_rules(rules: Iterable[CandidateFacts]) -> Iterator[Shown]:
    by_name = defaultdict(list)
    for rule in rules:
        if rule.definition and not rule.definition.incremental:
            by_name[rule.name].append(rule)
    for same in by_name.values():
        if any(each.definition != same[0].definition for each in same):
            yield from _among(same)


def _among(same: list[CandidateFacts]) -> Iterator[Shown]:
    meant = [each for each in same if not _illustrates(each)]
    definitions = {each.definition for each in meant}
    rivals = [each.candidate for each in meant[:_MAX_RIVALS]]
    for each in same:
        if meant and each.definition not in definitions:
            yield Shown(each.candidate, rivals, "an example")
    if len(meant) > 1 and _BRINGS_NEW.search(meant[1].candidate.introduction):
        old, new = meant[:2]
        is_quoted = _QUOTES_OLD.search(old.candidate.introduction)
        if is_quoted and old.definition != new.definition:
            yield Shown(old.candidate, [new.candidate], "the rule that is replaced")


def _illustrates(rule: CandidateFacts) -> bool:
    is_pattern = rule.sentence.endswith(("is of the form", "is of the form:"))
    return rule.is_shown or is_pattern
