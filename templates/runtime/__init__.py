"""The fixed part of every emitted module; docs/design.md has a glossary and a trace.

This is an ordinary package, which `abnfc.compile.splicing` splices into one namespace.
There, whatever begins with an underscore is private to the module rather than to a file.
"""
