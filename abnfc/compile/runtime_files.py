"""Read a file of templates/runtime as its imports and its definitions."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple


class SpliceError(Exception):
    """The runtime works as a package, but would not as one module."""


class Import(NamedTuple):
    module: str
    name: str | None = None  # None is the module itself

    @property
    def binds(self) -> str:
        return self.name or self.module.partition(".")[0]


@dataclass(frozen=True, eq=False)
class RuntimeDefinition:
    name: str
    text: str  # with the blank lines and the comments above it
    node: ast.stmt

    @property
    def is_public(self) -> bool:
        return not self.name.startswith("_")

    @property
    def is_block(self) -> bool:
        return isinstance(self.node, (ast.FunctionDef, ast.ClassDef))

    @property
    def is_overload(self) -> bool:
        return self.text.lstrip().startswith("@overload")

    @cached_property
    def needs(self) -> set[str]:
        """The names that must have values by the time that it is defined."""
        return set(_evaluated_names(self.node))

    @cached_property
    def mentions(self) -> set[str]:
        """Every name in it."""
        return names_in(self.node)

    @cached_property
    def uses(self) -> set[str]:
        """The names that it may look up when it runs, which annotations never do."""
        return set(_evaluated_names(self.node, with_bodies=True))


@dataclass(frozen=True)
class RuntimeFile:
    name: str
    heading: str
    imports: list[Import]  # from the standard library
    uses: list[str]  # other files
    definitions: list[RuntimeDefinition]


def read(path: Path) -> RuntimeFile:
    text = path.read_text("utf-8")
    tree, lines = ast.parse(text, path.name), text.splitlines(keepends=True)
    if not (heading := ast.get_docstring(tree)):
        raise SpliceError(f"{path.name} must open with a docstring")
    file = RuntimeFile(path.stem, heading, [], [], [])
    for previous, node in zip(tree.body, tree.body[1:], strict=False):
        where = f"{path.name}:{node.lineno}"
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            _add_import(file, node, where)
        else:
            source = "".join(lines[previous.end_lineno : node.end_lineno])
            file.definitions.append(RuntimeDefinition(_name(node, where), source, node))
    return file


def _add_import(
    file: RuntimeFile, node: ast.Import | ast.ImportFrom, where: str
) -> None:
    if any(alias.asname or alias.name == "*" for alias in node.names):
        raise SpliceError(f"{where}: import each name as itself")
    if isinstance(node, ast.Import):
        found = [Import(alias.name) for alias in node.names]
    elif node.level == 1 and node.module:
        file.uses.append(node.module)
        return
    else:
        module = "." * node.level + (node.module or "")
        found = [Import(module, alias.name) for alias in node.names]
    for each in found:
        if each.module.partition(".")[0] not in sys.stdlib_module_names:
            raise SpliceError(f"{where}: {each.module} is not in the standard library")
    file.imports.extend(found)


def _name(node: ast.stmt, where: str) -> str:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    raise SpliceError(f"{where}: a statement at the top level must define one name")


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _evaluated_names(node: ast.AST, with_bodies: bool = False) -> Iterator[str]:
    """The names outside annotations and, unless `with_bodies`, outside functions."""
    match node:
        case ast.Name(name):
            yield name
            return
        case ast.FunctionDef(args=args, decorator_list=decorators, body=body):
            parts: list[ast.AST | None] = [
                *decorators,
                *args.defaults,
                *args.kw_defaults,
                *(body if with_bodies else ()),
            ]
        case ast.AnnAssign(value=value):
            parts = [value]
        case _:
            parts = list(ast.iter_child_nodes(node))
    for part in filter(None, parts):
        yield from _evaluated_names(part, with_bodies)
