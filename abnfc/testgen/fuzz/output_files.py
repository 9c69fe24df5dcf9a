"""The files that a run leaves. Nothing is replaced but an earlier report."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from abnfc._files import replacing
from abnfc.testgen.fuzz.fuzz_model import FuzzError
from abnfc.testgen.fuzz.fuzz_report import Report


def prepare(folder: str | None, report_file: str | None) -> None:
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


def write(report: Report, folder: str | None, report_file: str | None) -> None:
    if report_file is not None:
        with replacing(report_file, report.to_json(), ()):
            pass
    if folder is None:
        return
    for finding in report.findings:
        text = finding.input
        data = text.encode() if isinstance(text, str) else text
        # Named after its content, a finding never meets another's file.
        name = f"{finding.kind}-{hashlib.sha256(data).hexdigest()[:12]}.txt"
        with suppress(FileExistsError), Path(folder, name).open("xb") as file:
            file.write(data)
