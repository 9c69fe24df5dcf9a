"""The former place of `abnfc.syntax.lowering`."""

from abnfc.syntax.lowering import either, lower, published_lists

__all__ = ["either", "lower", "published_lists"]
