"""The name under which check/binding.py knows `older.fields`."""

from abnfc.syntax.older.fields import colon_end

__all__ = ["colon_end"]
