"""Imports go one way, in abnfc and in the runtime."""

import ast
import subprocess
import sys
from collections import Counter

import pytest

from abnfc.compile import module_parts
from tests.shared_data import ROOT

# Each may import from the lines above it. Private helpers, `_*.py`, stand above all.
ABNFC = [
    {"diagnostics", "options", "protocols", "styles"},
    {"engine"},
    {"grammar"},
    {"syntax"},
    {"documents"},
    {"rfcs"},
    {"infer"},
    {"link"},
    {"compile"},
    {"export"},
    {"compare"},
    {"lint"},
    {"testgen"},
    {"building"},
    {"__init__", "hypothesis", "testing"},
    {"cli"},
]
RUNTIME = ROOT / "templates" / "runtime"


def imports(path):
    """Also those within functions, and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (f"{module}.{alias.name}" for alias in node.names)


def level(name):
    if name.startswith("_") and name != "__init__":
        return -1
    return next(number for number, names in enumerate(ABNFC) if name in names)


def test_a_folder_of_abnfc_imports_only_from_those_above_it():
    upward = []
    for path in (ROOT / "abnfc").rglob("*.py"):
        own = path.relative_to(ROOT / "abnfc").parts[0].removesuffix(".py")
        for name in imports(path):
            package, _, rest = name.partition(".")
            other = rest.partition(".")[0] or "__init__"
            if (
                package == "abnfc"
                and other != own
                and level(other) >= max(level(own), 0)
            ):
                upward.append(f"{path.relative_to(ROOT)} imports {name}")
    assert upward == []


def test_a_file_name_or_a_class_name_is_used_once():
    # A protocol has the name of the class in the runtime that it describes.
    views = {"protocols.py", "engine.py", "styles.py"}
    paths = [p for p in (ROOT / "abnfc").rglob("*.py") if p.name not in views]
    names = Counter(path.name for path in paths if path.name != "__init__.py")
    names.update(
        node.name
        for path in paths
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def reached(files):
    files = list(files)
    for file in files:
        uses = {n.split(".")[1] for n in imports(RUNTIME / f"{file}.py") if n[0] == "."}
        files += uses.difference(files)
    return set(files)


@pytest.mark.parametrize("part", module_parts.ALL)
def test_a_part_of_the_runtime_imports_only_the_parts_that_it_needs(part):
    others = set(module_parts.ALL).difference(module_parts.chosen(part))
    public = {file for other in others for file in module_parts.FILES[other]}
    assert reached(module_parts.FILES[part]).isdisjoint(public)


def test_every_file_of_the_runtime_is_in_a_part_and_imports_by_itself():
    files = {path.stem for path in RUNTIME.glob("*.py")} - {"__init__"}
    assert (
        reached(file for each in module_parts.FILES.values() for file in each) == files
    )
    script = (
        "import importlib, sys\n"
        "for file in sys.argv[1:]:\n"
        "    for name in [n for n in sys.modules if n.startswith('templates.')]:\n"
        "        del sys.modules[name]\n"
        "    importlib.import_module('templates.runtime.' + file)\n"
    )
    subprocess.run([sys.executable, "-c", script, *files], cwd=ROOT, check=True)


def test_tools_use_no_private_name_of_a_module():
    private = {
        node.name if hasattr(node, "name") else ast.unparse(node).split()[0].strip(":")
        for path in RUNTIME.glob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
    }
    for folder in "export", "compare", "lint", "testgen", "cli":
        for path in (ROOT / "abnfc" / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Attribute) and node.attr.startswith("_"):
                    is_own = ast.unparse(node.value) == "self"
                    assert is_own or node.attr not in private, f"{path}:{node.lineno}"
