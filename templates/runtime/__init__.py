"""The fixed part of every emitted module.

These files are never imported by abnfc. `abnfc.compile.runtime` splices them in, without
their imports and with each docstring as a heading, so they share one namespace.
"""

# What templates/head.py.j2 defines for each grammar.
_RANGE_STARTS: str
_RANGE_CLASSES: str
