"""The file of accepted disagreements. docs/reference/findings.md describes it."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abnfc.testgen.fuzz.count_keeping import edited
from abnfc.testgen.fuzz.fault_location import locate
from abnfc.testgen.fuzz.fuzz_model import TITLES, FuzzCase, FuzzError, Kind, Oracle
from abnfc.testgen.fuzz.input_structure import TextEdit
from abnfc.testgen.fuzz.subject_panel import Inquiry, SubjectView
from abnfc.testgen.semantics.specification import has_rule
from abnfc.testgen.semantics.violations import nodes_of

_SELECTORS = "input", "pattern", "within"


@dataclass(frozen=True)
class Known:
    kind: Kind
    reason: str
    input: str | None
    pattern: re.Pattern[str] | None
    within: str | None  # a rule; see `lies_within`

    def covers(self, case: FuzzCase) -> bool:
        """Whether the entry's `input` or `pattern` fits the case."""
        if self.pattern:
            return case.kind == self.kind and bool(self.pattern.search(case.text))
        return case.kind == self.kind and case.text == self.input


def read_known(path: str | os.PathLike[str], oracle: Oracle) -> list[Known]:
    try:
        document = json.loads(Path(path).read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise FuzzError(f"{path}: not JSON in UTF-8: {error}") from None
    match document:
        case {"version": 1, "known": list(entries), **others} if not others:
            pass
        case {"version": int(version)} if version > 1:
            raise FuzzError(f"{path}: version {version} needs a newer abnfc")
        case _:
            raise FuzzError(f'{path}: expected {{"version": 1, "known": [...]}}')
    known = []
    for number, entry in enumerate(entries, 1):
        try:
            known.append(_entry(entry, oracle))
        except ValueError as error:
            raise FuzzError(f"{path}: entry {number}: {error}") from None
    return known


def _entry(entry: Any, oracle: Oracle) -> Known:
    if not isinstance(entry, dict):
        raise ValueError("expected an object")
    for key, value in entry.items():
        if key not in ("kind", "reason", *_SELECTORS):
            raise ValueError(f"unknown key {json.dumps(key)}")
        if not isinstance(value, str):
            raise ValueError(f'"{key}" must be a string')
    if entry.get("kind") not in TITLES:
        raise ValueError(f'"kind" must be one of {", ".join(TITLES)}')
    if not entry.get("reason", "").strip():
        raise ValueError('"reason" must say why the disagreement is accepted')
    if sum(key in entry for key in _SELECTORS) != 1:
        raise ValueError('give exactly one of "input", "pattern" and "within"')
    within = entry.get("within")
    if within is not None and not has_rule(oracle.specification.module, within):
        raise ValueError(f"{oracle.rule} uses no rule named {json.dumps(within)}")
    try:
        oracle.encode(entry.get("input", ""))
        pattern = re.compile(entry["pattern"]) if "pattern" in entry else None
    except UnicodeEncodeError:
        what = "a character above \\u00ff" if oracle.octets else "a lone surrogate"
        raise ValueError(f'"input" holds {what}') from None
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f'"pattern" is not a regular expression: {error}') from None
    return Known(entry["kind"], entry["reason"], entry.get("input"), pattern, within)


def lies_within(
    rule: str, case: FuzzCase, view: SubjectView, harmless: Mapping[str, str]
) -> Inquiry[bool]:
    """Whether the trouble is in that rule's part of the input.

    `harmless` has, for each rule, a text that the subject has no trouble with.
    """
    oracle = view.oracle
    if not case.valid:
        fault = locate(oracle, case.text)
        if not fault or not (tree := oracle.tree(fault.mended)):
            return False
        return any(fault.lies_in(node.start, node.end) for node in nodes_of(tree, rule))
    tree = oracle.tree(case.text)
    if not tree or not (nodes := nodes_of(tree, rule)):
        return False
    if (other := harmless.get(nodes[0].rule)) is None:
        return True  # the subject never got this rule right
    # The trouble is in the rule if it goes away when only that rule's text is replaced.
    edits: list[TextEdit] = []
    for node in nodes:
        if not edits or node.start >= edits[-1].end:
            edits.append(TextEdit(node.start, node.end, other))
    replaced = yield from view.ask_one(edited(oracle, case.text, edits))
    return bool(replaced.valid) and replaced.agreed and not replaced.kind
