"""The runtime as a file that several modules share, and the lines that import it.

The runtime's files are written for one grammar, which they know as `_GRAMMAR`. In the
shared file that is an empty stand-in. A module gets its own copies of the functions and
classes that use the grammar, and it repeats the few statements that use it at once.
"""

import ast
import errno
import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from abnfc._version import __version__
from abnfc.compile import module_parts, quoting, splicing
from abnfc.compile.module_kind import UnfitOptions
from abnfc.compile.rendering import blackened, render
from abnfc.compile.runtime_files import Import, RuntimeDefinition, names_in
from abnfc.grammar.analysis import closure

_TITLE = "The shared runtime of modules that were compiled by abnfc"
_PLACEHOLDER = "<version>"
_OWN_IMPORTS = {
    Import("types", "FunctionType"),
    Import("typing", "Any"),
    Import("typing", "cast"),
}
_LINK_IMPORTS = {
    Import("importlib", "import_module"),
    Import("os.path", "dirname"),
    Import("shlex", "quote"),
    Import("sys"),
    Import("typing", "TYPE_CHECKING"),
}


@dataclass(frozen=True)
class SharedRuntime:
    source: str
    version: str  # changes with the text, and not only with abnfc's version
    repeated: list[RuntimeDefinition]  # in each module


@dataclass(frozen=True)
class RuntimeLink:
    """What a module has in place of the runtime."""

    imports: set[Import]
    statements: str  # after the imports
    after_grammar: str


@cache
def shared_runtime() -> SharedRuntime:
    runtime = splicing.runtime(tuple(module_parts.FILES))
    bound = _using_the_grammar(runtime)
    names = {each.name for each in bound}
    repeated = [each for each in bound if not _can_be_copied(each, names)]
    copied = names - {each.name for each in repeated}
    head = render(
        "shared_runtime.py.j2",
        title=_TITLE,
        version=__version__,
        placeholder=_PLACEHOLDER,
        imports=splicing.import_lines(runtime.imports | _OWN_IMPORTS),
        names=sorted(set(runtime.public_names) - names, key=splicing.by_kind),
        copied=sorted(copied, key=splicing.by_kind),
    )
    sections = [
        blackened(head),
        splicing.heading("The interface.") + runtime.interface,
        runtime.before_grammar,
        runtime.stand_in,
        runtime.after_grammar,
    ]
    source = "\n\n".join(sections)
    version = f"{__version__}+{hashlib.sha256(source.encode()).hexdigest()[:12]}"
    return SharedRuntime(source.replace(_PLACEHOLDER, version, 1), version, repeated)


def runtime_path(given: str, output: str) -> Path:
    """Where the runtime of the module `output` goes. A bare name is put beside it."""
    path = Path(output).parent / Path(given).name
    if os.path.dirname(given) and Path(given).parent.resolve() != path.parent.resolve():
        raise UnfitOptions(
            f"the runtime must be beside the module: use --runtime {path}"
        )
    if path.resolve() == Path(output).resolve():
        raise UnfitOptions("the runtime and the module cannot be the same file")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(300)
        if start and f'"""{_TITLE}'.encode() not in start:
            message = "it is not a runtime that abnfc wrote, so it will not be replaced"
            raise FileExistsError(errno.EEXIST, message, str(path))
    return path


def _grammar_names(runtime: splicing.Runtime) -> set[str]:
    """The names that each module defines for its own grammar."""
    (file,) = (each for each in runtime.files if each.name == splicing.STAND_IN)
    return {each.name for each in file.definitions}


def _using_the_grammar(runtime: splicing.Runtime) -> list[RuntimeDefinition]:
    """The definitions that use the grammar, directly or through others."""
    grammar = _grammar_names(runtime)
    others = [d for f in runtime.files for d in f.definitions if d.name not in grammar]
    names = closure(grammar, lambda name: (d.name for d in others if name in d.uses))
    return [each for each in others if each.name in names]


def _can_be_copied(definition: RuntimeDefinition, bound: set[str]) -> bool:
    """Whether it is a plain function or class that can be defined without the grammar."""
    is_decorated = getattr(definition.node, "decorator_list", None)
    return (
        definition.is_block
        and (definition.is_overload or not is_decorated)
        and bound.isdisjoint(definition.needs)
    )


def runtime_link(
    path: Path, parts: module_parts.Parts, code: str, command: str
) -> RuntimeLink:
    """For a module beside `path` that has this `code`, and that `command` builds again."""
    shared, runtime = shared_runtime(), splicing.runtime(parts)
    defined = {each.name for file in runtime.files for each in file.definitions}
    repeated = [each for each in shared.repeated if each.name in defined]
    after_grammar = "".join(each.text for each in repeated)
    module = ast.parse(code + after_grammar)
    mentioned = names_in(module) | set(runtime.public_names)
    own = {each.name for each in repeated} | _grammar_names(runtime)
    refusal = (
        f"{path.name} is not the version of the runtime that this module was built with."
        f" Build each module that shares it again; for this one, run: {command} -o "
    )
    statements = render(
        "shared_import.py.j2",
        name=path.stem,
        version=shared.version,
        refusal=quoting.wrapped_words(refusal),
        is_in_package=path.with_name("__init__.py").exists(),
        names=sorted(mentioned & defined - own, key=splicing.by_kind),
    )
    imports = {each for each in runtime.imports if each.binds in mentioned}
    return RuntimeLink(imports | _LINK_IMPORTS, statements, after_grammar)
