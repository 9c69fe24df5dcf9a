"""Run semantics files, and check the shape of what they define."""

import ast
import inspect
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import or_
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from abnfc._resources import MAX_FILE_SIZE
from abnfc.testgen.semantics.semantics_entries import (
    Check,
    EntryPlace,
    Field,
    Semantics,
    Tolerance,
    Values,
)

# A file, a bundled name, or the tables themselves: a module, or a dict of them by name.
_Source = str | os.PathLike[str] | ModuleType | Mapping[str, Any] | Semantics
Given = _Source | Iterable[_Source] | None

_TABLES = "VALUES", "CHECKS", "FIELDS", "TOLERATED"
_BUNDLED = Path(__file__).parent / "bundled"
_MAX_STRINGS = 1_000_000
_numbers = itertools.count()


def bundled_names() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("rfc*.py"))


def load(given: Given) -> Semantics:
    """One source or several, as one. Raises `SemanticsError`."""
    match given:
        case Semantics():
            return given
        case str() | os.PathLike():
            return _from_file(os.fspath(given))
        case ModuleType():
            name = getattr(given, "__file__", None) or given.__name__
            return _Tables(vars(given), EntryPlace(name)).semantics()
        case Mapping():
            return _Tables(given, EntryPlace("semantics")).semantics()
        case None:
            return Semantics()
    sources = cast(Iterable[_Source], given)
    return reduce(or_, map(load, sources), Semantics())


def _from_file(name: str) -> Semantics:
    path, origin = Path(name), EntryPlace(name)
    if not path.is_file():
        if name.lower() not in bundled_names():
            names = ", ".join(bundled_names())
            raise origin.error(f"no such file; the bundled semantics are {names}")
        path = _BUNDLED / f"{name.lower()}.py"
        origin = EntryPlace(path.name, bundled=True)
    if path.stat().st_size > MAX_FILE_SIZE:
        raise origin.error(f"the file is larger than {MAX_FILE_SIZE >> 20} MiB")
    try:
        tree = ast.parse(path.read_bytes(), origin.file)
        code = compile(tree, origin.file, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise EntryPlace(name, error.lineno or 1).error(error.msg) from None
    except (ValueError, RecursionError) as error:
        raise EntryPlace(name, 1).error(f"not Python in UTF-8: {error}") from None
    module = ModuleType(f"_abnfc_semantics_{next(_numbers)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    # Like a script, the file can import its neighbours.
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with origin.running("the file"):
            exec(code, vars(module))
    finally:
        sys.path.remove(folder)
    return _Tables(vars(module), origin, dict(_lines(tree))).semantics()


def _lines(tree: ast.Module) -> Iterator[tuple[tuple[str, ...], int]]:
    """The line of each table, and of each key that is written out."""
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, value
            ):
                yield (name,), node.lineno
                for key in value.keys if isinstance(value, ast.Dict) else ():
                    if isinstance(key, ast.Constant):
                        yield (name, str(key.value)), key.lineno
            case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant(rule))]):
                yield (name, str(rule)), node.lineno


@dataclass(frozen=True)
class _Tables:
    names: Mapping[str, Any]
    origin: EntryPlace
    lines: Mapping[tuple[str, ...], int] = field(default_factory=dict)

    def semantics(self) -> Semantics:
        self._refuse_misspelt_tables()
        if not any(table in self.names for table in _TABLES):
            raise self.origin.error(f"it defines none of {', '.join(_TABLES)}")
        return Semantics(
            tuple(itertools.starmap(_values, self._entries("VALUES"))),
            tuple(itertools.starmap(_check, self._entries("CHECKS"))),
            tuple(itertools.starmap(_field, self._entries("FIELDS"))),
            tuple(itertools.starmap(_tolerance, self._entries("TOLERATED"))),
        )

    def _refuse_misspelt_tables(self) -> None:
        """Its entries would be passed over in silence."""
        missing = {t.removesuffix("S"): t for t in _TABLES if t not in self.names}
        for name, value in self.names.items():
            meant = missing.get(str(name).upper().removesuffix("S"))
            if meant and isinstance(value, Mapping):
                origin = replace(self.origin, line=self.lines.get((name,)))
                raise origin.error(f"{name} is not read; did you mean {meant}?")

    def _entries(self, table: str) -> Iterator[tuple[str, EntryPlace, Any]]:
        entries = self.names.get(table, {})
        origin = replace(self.origin, line=self.lines.get((table,)))
        if not isinstance(entries, Mapping):
            raise origin.error(f"{table} must be a dict, with rule names as its keys")
        for rule, value in entries.items():
            if not isinstance(rule, str):
                raise origin.error(f"a key of {table} is {rule!r}, not a rule name")
            line = self.lines.get((table, rule), origin.line)
            yield rule, replace(origin, line=line), value


def _arguments(function: Callable[..., object], *counts: int) -> int | None:
    """The first of these numbers of arguments that the function can be called with."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions do not say
        return counts[0]
    for count in counts:
        try:
            signature.bind(*range(count))
        except TypeError:
            continue
        return count
    return None


def _drawn(strategy: object, origin: EntryPlace, random: Any) -> object:
    """From a Hypothesis strategy. Only the `Random` of `from_rule` can draw from one."""
    if not hasattr(random, "draw"):
        raise origin.error("a strategy works only with abnfc.hypothesis.from_rule")
    return random.draw(strategy)


def _values(rule: str, origin: EntryPlace, given: Any) -> Values:
    if hasattr(given, "do_draw"):
        return Values(
            rule, origin, function=partial(_drawn, given, origin), arguments=1
        )
    if callable(given):
        if (arguments := _arguments(given, 1, 2, 0)) is None:
            raise origin.error(f"the function for {rule} must take a Random")
        return Values(rule, origin, function=given, arguments=arguments)
    if not isinstance(given, Iterable):
        raise origin.error(f"the values of {rule} must be strings or a function")
    with origin.running(f"listing the values of {rule}"):
        listed = [given] if isinstance(given, (str, bytes)) else given
        strings: list[Any] = list(itertools.islice(listed, _MAX_STRINGS + 1))
    if not 0 < len(strings) <= _MAX_STRINGS:
        raise origin.error(f"{rule} must have from 1 to {_MAX_STRINGS:,} values")
    for value in strings:
        if not isinstance(value, str):
            raise origin.error(f"the value {value!r} of {rule} is not a string")
    if isinstance(given, (set, frozenset)):
        strings.sort()  # a set's order changes from run to run
    return Values(rule, origin, tuple(strings))


def _check(rule: str, origin: EntryPlace, given: Any) -> Check:
    if not callable(given) or (arguments := _arguments(given, 1, 2)) is None:
        raise origin.error(f"the check of {rule} must be a function of a node")
    if inspect.iscoroutinefunction(given) or inspect.isgeneratorfunction(given):
        raise origin.error(f"the check of {rule} must return its answer at once")
    return Check(rule, origin, given, arguments)


def _tolerance(rule: str, origin: EntryPlace, given: Any) -> Tolerance:
    if not callable(given) or not _arguments(given, 1):
        raise origin.error(f"what is tolerated in {rule} must be a function of a text")
    return Tolerance(rule, origin, given)


def _field(rule: str, origin: EntryPlace, given: Any) -> Field:
    match (given, str) if callable(given) else given:
        case (get, read) if all(callable(f) and _arguments(f, 1) for f in (get, read)):
            return Field(rule, origin, get, read)
    raise origin.error(
        f"the field {rule} must be a function of the subject's result,"
        " or a pair of that and a function of the rule's text"
    )
