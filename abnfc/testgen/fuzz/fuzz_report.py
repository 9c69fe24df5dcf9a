"""The result of a run: as text, as JSON, and as one file for each finding."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

from abnfc._files import replacing
from abnfc._showing import counted
from abnfc.testgen.fuzz.fuzz_model import TITLES, FuzzError, Kind, Verdict, one_line

_SHOWN = 20


@dataclass(frozen=True)
class SubjectAnswer:
    """What one of several subjects made of a finding's input."""

    command: str
    answer: Verdict
    detail: str

    def __str__(self) -> str:
        said = f"{self.answer.replace('-', ' ')}: {self.detail}".removesuffix(": ")
        return f"{one_line(self.command, 60)}: {said}"


@dataclass(frozen=True)
class Finding:
    """A group of disagreements that look like one bug."""

    kind: Kind
    input: str | bytes  # the smallest that shows it
    valid: bool | None  # the grammar's verdict on `input`; None if undecided
    explanation: str  # why it is invalid, or what its fields should be
    detail: str  # what the subject said
    count: int  # how many of the run's inputs showed it
    original: str | bytes  # the input that was shrunk to `input`
    source: str  # where `original` came from
    reason: str | None  # from the known file, if it is accepted there
    subjects: tuple[SubjectAnswer, ...] = ()  # empty in a run with one subject

    def __str__(self) -> str:
        verdict = {True: "valid", False: "invalid", None: "undecided"}[self.valid]
        said = [f"subject: {self.detail}"] if self.detail else []
        inputs = counted(self.count, "input")
        lines = [
            f"grammar: {self.explanation or verdict}",
            *(map(str, self.subjects) if self.subjects else said),
            f"seen in {inputs}, such as {_quoted(self.original, 60)} ({self.source})",
        ]
        heading = f"{TITLES[self.kind]}: {_quoted(self.input, 400)}"
        return "\n".join([heading, *(indent(line, "    ") for line in lines)])


@dataclass(frozen=True, repr=False)
class Report:
    """True if nothing new was found, and the run showed enough for that to count."""

    rule: str
    seed: int
    compared: int
    agreed: int
    undecided: int
    findings: tuple[Finding, ...]  # new ones
    known: tuple[Finding, ...]
    notes: tuple[str, ...]
    inconclusive: str | None = None  # why a run without findings still cannot pass

    @property
    def ok(self) -> bool:
        return self.compared > 0 and not self.findings and not self.inconclusive

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        """Short enough for pytest to show in `assert report`."""
        first = [f"{TITLES[f.kind]}: {_quoted(f.input, 30)}" for f in self.findings[:3]]
        why = [self.inconclusive] if self.inconclusive else []
        return f"<Report {'; '.join([self._totals(), *first, *why])}>"

    def __str__(self) -> str:
        blocks = [str(finding) for finding in self.findings[:_SHOWN]]
        if more := len(self.findings[_SHOWN:]):
            blocks.append(f"... and {more} more; the JSON report has them all")
        lines = [
            f"known, {TITLES[f.kind]}: {_quoted(f.input, 60)}"
            f" in {counted(f.count, 'input')}: {one_line(f.reason or '')}"
            for f in self.known
        ]
        lines += [f"note: {note}" for note in self.notes]
        return "\n\n".join([*blocks, "\n".join([*lines, self._totals()])])

    def _totals(self) -> str:
        return (
            f"{self.compared} compared, {self.agreed} agreed, {self.undecided} undecided;"
            f" {counted(len(self.findings), 'new finding')}, {len(self.known)} known"
            f" (seed {self.seed})"
        )

    def to_json(self) -> str:
        """The report as docs/reference/findings.md describes it."""
        fields: dict[str, Any] = {"version": 1, "ok": self.ok, **asdict(self)}
        if why := fields.pop("inconclusive"):
            fields["notes"] += (why,)
        for finding in *fields["findings"], *fields["known"]:
            if not finding["subjects"]:
                del finding["subjects"]
        return json.dumps(fields, indent=2, default=_text) + "\n"


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("latin-1")


def _quoted(value: str | bytes, width: int) -> str:
    """As JSON, so that it can be pasted into a known file."""
    rest = f"... ({len(value):,} long)" if len(value) > width else ""
    return json.dumps(_text(value[:width])) + rest


def prepare_files(folder: str | None, report_file: str | None) -> None:
    """Fail before the run rather than after it."""
    if folder is not None:
        Path(folder).mkdir(parents=True, exist_ok=True)
    if report_file is not None:
        path = Path(report_file)
        if not path.parent.is_dir():
            raise FuzzError(f"{path}: the report's folder does not exist")
        if path.exists() and not _is_replaceable(path):
            raise FuzzError(f"{path} is not an earlier report, so it is not replaced")


def _is_replaceable(path: Path) -> bool:
    if path.is_file():
        with suppress(ValueError, RecursionError):
            match json.loads(path.read_bytes() or b"null"):
                case None | {"compared": _, "findings": _}:
                    return True
    return False


def write_files(report: Report, folder: str | None, report_file: str | None) -> None:
    if report_file is not None:
        with replacing(report_file, report.to_json(), ()):
            pass
    if folder is None:
        return
    for finding in report.findings:
        text = finding.input
        data = text.encode() if isinstance(text, str) else text
        # The name has a hash of the content, so no other finding is overwritten.
        name = f"{finding.kind}-{hashlib.sha256(data).hexdigest()[:12]}.txt"
        with suppress(FileExistsError), Path(folder, name).open("xb") as file:
            file.write(data)
