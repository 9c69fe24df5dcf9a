"""The cache: tables of what has been worked out, which can be dropped at any time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

# Roughly, in bytes: an entry of a table, and each thing that it lists.
_ENTRY_SIZE = 400
_PART_SIZE = 64


class _Cache:
    """It needs no lock, because a value is stored only when it is complete and a
    duplicate does no harm.
    """

    def __init__(self) -> None:
        self.size, self.limit = 0, 80 << 20
        self._tables: list[tuple[dict[Any, Any], Callable[[Any], object] | None]] = []

    def table(self, unlink: Callable[[Any], object] | None = None) -> dict[Any, Any]:
        """A new table. When a value is dropped, `unlink` cuts its links to other values.
        Otherwise a run that still holds the value would keep them all in memory.
        """
        table: dict[Any, Any] = {}
        self._tables.append((table, unlink))
        return table

    def keep(
        self, table: dict[_Key, _Value], key: _Key, value: _Value, parts: int = 0
    ) -> _Value:
        self.size += _ENTRY_SIZE + _PART_SIZE * parts
        return table.setdefault(key, value)

    def clear(self) -> None:
        for table, unlink in self._tables:
            values = list(table.values())
            table.clear()
            if unlink:
                for value in values:
                    unlink(value)
        self.size = 0
