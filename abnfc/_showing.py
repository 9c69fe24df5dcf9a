"""Users' text in messages and pages."""

from collections.abc import Mapping, Sequence


def printable(text: str) -> str:
    """Control characters must not reach a terminal or a page."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def masked(text: str) -> str:
    """Like `printable`, but one character for each, so that columns stay."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def by_value(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    """For each reason, the names that have it."""
    names: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names.setdefault(reason, []).append(name)
    return names
