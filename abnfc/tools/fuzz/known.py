"""The file of accepted disagreements. docs/fuzzing.md describes it."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abnfc.tools.fuzz.model import TITLES, Case, FuzzError, Kind


@dataclass(frozen=True)
class Known:
    kind: Kind
    reason: str
    input: str | None
    pattern: re.Pattern[str] | None

    def covers(self, case: Case) -> bool:
        if self.pattern:
            return case.kind == self.kind and bool(self.pattern.search(case.text))
        return case.kind == self.kind and case.text == self.input


def read_known(path: str | os.PathLike[str], octets: bool) -> list[Known]:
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
            known.append(_entry(entry, octets))
        except ValueError as error:
            raise FuzzError(f"{path}: entry {number}: {error}") from None
    return known


def _entry(entry: Any, octets: bool) -> Known:
    if not isinstance(entry, dict):
        raise ValueError("expected an object")
    for key, value in entry.items():
        if key not in ("kind", "input", "pattern", "reason"):
            raise ValueError(f"unknown key {json.dumps(key)}")
        if not isinstance(value, str):
            raise ValueError(f'"{key}" must be a string')
    if entry.get("kind") not in TITLES:
        raise ValueError(f'"kind" must be one of {", ".join(TITLES)}')
    if not entry.get("reason", "").strip():
        raise ValueError('"reason" must say why the disagreement is accepted')
    if ("input" in entry) == ("pattern" in entry):
        raise ValueError('give exactly one of "input" and "pattern"')
    try:
        entry.get("input", "").encode("latin-1" if octets else "utf-8")
        pattern = re.compile(entry["pattern"]) if "pattern" in entry else None
    except UnicodeEncodeError:
        what = "a character above \\u00ff" if octets else "a lone surrogate"
        raise ValueError(f'"input" holds {what}') from None
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f'"pattern" is not a regular expression: {error}') from None
    return Known(entry["kind"], entry["reason"], entry.get("input"), pattern)
