"""What works in the runtime as a package works in a module, or is refused."""

import pytest

from abnfc.compile.runtime_files import SpliceError
from abnfc.compile.splicing import import_lines, spliced


@pytest.fixture
def splice(tmp_path):
    def splice(**files):
        files["main"] = "from .compiled import _GRAMMAR\n" + files["main"]
        for name, text in {"compiled": "_GRAMMAR = None", **files}.items():
            (tmp_path / f"{name}.py").write_text(f'"""About {name}."""\n{text}\n')
        return spliced(tmp_path, ["main"])

    return splice


def test_imports_are_gathered_and_public_names_come_first(splice):
    runtime = splice(
        main="from .names import _LIMIT, _name\ndef name(c, n=_LIMIT): return _name(c)[:n]",
        names="import unicodedata\n_LIMIT = 5\ndef _name(c): return unicodedata.name(c)",
        unused="def _name(): pass",
    )
    assert runtime.public_names == ["name"]
    assert "_LIMIT = 5" in runtime.interface and "def _name" not in runtime.interface
    pieces = runtime.interface, runtime.before_grammar, runtime.after_grammar
    module = {}
    exec("\n".join([*import_lines(runtime.imports), *pieces]), module)
    assert module["name"]("1") == "DIGIT"


@pytest.mark.parametrize(
    "main, other, words",
    [
        ("def _fork(): pass", "def _fork(): pass", "_fork comes from both"),
        ("_x = 1\n_x = 2", "", "_x comes from both"),
        ("from copy import copy", "import copy", "copy comes from both"),
        ("", "from .main import _x", "circle"),
        ("import click", "", "not in the standard library"),
        ("import re as regex", "", "as itself"),
        ("if True:\n    from .other import _x", "", "must define one name"),
        ("def match_all(): pass", "", "a name for the templates"),
    ],
)
def test_what_would_break_the_module_is_refused(splice, main, other, words):
    with pytest.raises(SpliceError, match=words):
        splice(main=f"from .other import _y\n{main}", other=f"{other}\n_y = 1")
