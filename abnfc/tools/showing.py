"""Moved to `abnfc._showing`."""

from abnfc._showing import printable, some

__all__ = ["printable", "some"]
