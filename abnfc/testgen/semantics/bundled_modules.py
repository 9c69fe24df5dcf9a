"""The profiles, compiled for the bundled semantics to ask them about lengths."""

from functools import cache

from abnfc.compile import in_memory
from abnfc.documents import bundled_grammars
from abnfc.link import Options, check_files
from abnfc.protocols import LoadedModule


@cache
def bundled_module(name: str) -> LoadedModule:
    """A profile or a bundled standard, even where a user's file has the same name."""
    path = str(bundled_grammars.named(name).path)
    return in_memory.load(check_files([path], Options()).grammar)
