"""How a long job lets its caller show progress."""

from collections.abc import Callable, Iterable
from typing import Any

# Wraps a long job: (items, what is being done) -> the same items.
Progress = Callable[[list[Any], str], Iterable[Any]]


def no_progress(items: list[Any], label: str) -> Iterable[Any]:
    return items
