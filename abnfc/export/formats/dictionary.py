"""A rule's keywords and punctuation, as a dictionary for AFL++ and libFuzzer.

A dictionary gives no verdicts, so unknowns and constraints do not stop it.
"""

from abnfc.export.exactness import live_rules
from abnfc.export.export_job import ExportJob
from abnfc.grammar.model import Text, walk

_MAX_ENTRY = 64  # octets; libFuzzer drops a longer entry


def plan(job: ExportJob) -> dict[str, list[str]]:
    """By the name of a rule, the entries that first appear in it, escaped."""
    seen: set[bytes] = set()
    entries: dict[str, list[str]] = {}
    for rule in live_rules(job.grammar, job.keys).rules.values():
        for text in (each for each in walk(rule.body) if isinstance(each, Text)):
            for entry in _entries(text.value, job.octets):
                if entry not in seen:
                    seen.add(entry)
                    entries.setdefault(rule.title, []).append(_escaped(entry))
    return entries


def _entries(text: str, octets: bool) -> list[bytes]:
    try:
        data = text.encode("latin-1" if octets else "utf-8")
    except UnicodeEncodeError:  # no input can hold it
        return []
    return [data[at : at + _MAX_ENTRY] for at in range(0, len(data), _MAX_ENTRY)]


def _escaped(entry: bytes) -> str:
    return "".join(
        (
            chr(octet)
            if 0x20 <= octet < 0x7F and octet not in b'"\\'
            else f"\\x{octet:02X}"
        )
        for octet in entry
    )
