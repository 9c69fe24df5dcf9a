"""The emitted file: its text, and how it behaves away from abnfc."""

import ast
import inspect
import os
import re
import runpy
import shlex
import subprocess
import sys

import pytest

import abnfc
from abnfc.syntax.parser import MAX_NESTING
from tests.shared_data import ROOT, data_path

GENERATED = sorted((ROOT / "generated").glob("rfc*.py"))
NAMES = [
    "class",
    "None",
    "re",
    "match",
    "step",
    "draw",
    "char",
    "place",
    "self",
    "RULES",
    "Node",
    "parse",
    "Generator",
    "chain",
    "a-b",
    "a_b",
    "a--b",
    "x-",
    "import",
]
HOSTILE = r'''
r = '"""' "\" "\N{x}" "{{ 1/0 }}" %x0A.22.22.22.5C s ; """ + exit() #
s = "# type: ignore" t / "# fmt: off" t / "; noqa" t / %x202E.0 / %x0D-2028 t
t = "" / <"""); raise SystemExit(""" \> / <\> / <é ‮ {% raw %}">
'''


def built(folder, text, name="g.abnf", **options):
    (folder / name).write_text(text, "utf-8")
    abnfc.build(folder / name, output=folder / "out.py", **options)
    return folder / "out.py"


def python(folder, *arguments, **env):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def nested(depth):
    text = '"x"'
    for level in range(depth):
        text = f'{("*2", "1*", "", "*")[level % 4]}["a" {text} s / "b"]'
    return text


@pytest.mark.parametrize("path", GENERATED, ids=lambda path: path.name)
def test_generated_modules_are_current(run, path):
    command = re.search("^Regenerate: (.*) THIS_FILE", path.read_text(), re.M)[1]
    result = run(*shlex.split(command)[1:], path, "--check")
    assert result.exit_code == 0, f"run: {command} generated/{path.name}"


@pytest.mark.parametrize(
    "name, lines", [("rfc3339_tables.py", 200), ("rfc3339_shared.py", 700)]
)
def test_the_small_kinds_of_module_stay_small(name, lines):
    assert (ROOT / "generated" / name).read_text().count("\n") <= lines


def test_awkward_grammars_are_clean_under_the_linters(tmp_path):
    names = "".join(f'{name} = "a" [r]\n' for name in NAMES)
    rest = f'deep = {nested(12)}\nnever = never\nempty = ""\nzero = 0r\ntwo = 2(["a"] / 3*4r) 1*(*r)\n'
    rest += f'nest = "(" *nest ")" / %x100-200\n{"long" * 30} = "{"x" * 200}" URI\nsame = "a" / "a" / ("b" r / "c" r)\n'
    rest += f"sparse = {' / '.join(f'%x{n:X}' for n in range(32, 120, 2))}\n"
    text = HOSTILE + names + rest
    kinds = {
        "full": {},
        "shared": {"runtime": "runtime.py"},
        "tables": {"tables": True},
    }
    for name, options in kinds.items():
        path = built(tmp_path, text, imports="rfc3986", **options)
        path.rename(path.with_stem(name))
    python(tmp_path, "-m", "ruff", "check", "--isolated", ".")
    python(tmp_path, "-m", "ruff", "check", "--config", ROOT / "pyproject.toml", ".")
    python(tmp_path, "-m", "black", "--check", "full.py", "shared.py", "tables.py")
    python(tmp_path, "-m", "mypy", "--strict", "--python-version", "3.10", ".")


def test_a_large_set_of_characters_fills_its_lines(tmp_path):
    codes = range(0x30, 0x7B, 2)
    path = built(tmp_path, f"r = {' / '.join(f'%x{n:X}' for n in codes)}")
    assert path.read_text().count('"0", "2", "4",') == 1
    module = runpy.run_path(str(path))
    assert [n for n in range(128) if module["match_r"](chr(n))] == list(codes)


def test_any_rule_name_works(tmp_path):
    text = "".join(f'{name} = "{number}"\n' for number, name in enumerate(NAMES))
    module = runpy.run_path(str(built(tmp_path, text)))
    assert module["RULES"] == tuple(NAMES)
    for number, name in enumerate(NAMES):
        assert module["accepts"](name, str(number))
    assert module["match_none"]("1") and module["generate_class"]() == "0"
    assert module["match_a_b"]("14") and module["match_a_b_"]("15")


def test_text_from_a_grammar_stays_text(tmp_path):
    name = '""" + exit() + \'\\\n{{x}}.abnf'
    path = built(tmp_path, HOSTILE, name)
    calls = {
        n.func.id
        for n in ast.walk(ast.parse(path.read_text()))
        if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)
    }
    assert not calls & {"exit", "SystemExit"}
    assert path.read_text("utf-8").isascii()
    module = runpy.run_path(str(path))
    assert module["match_r"]('"""\\\\N{x}{{ 1/0 }}\n"""\\# fmt: off')
    assert "raise SystemExit" in module["match_t"].__doc__


def test_each_function_of_a_rule_stands_under_its_text(tmp_path):
    path = built(tmp_path, 'a = b\nb = 1*DIGIT\nb =/ "x"\nc = a', start="a")
    functions = {
        node.name: ast.get_docstring(node).strip()
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.FunctionDef)
        and node.name.lstrip("_").startswith(("match_", "generate_"))
    }
    texts = {"a": "a = b", "b": 'b = 1*DIGIT / "x"'}
    assert functions == {
        f"{kind}_{name}": texts[name]
        for name in texts
        for kind in ("match", "generate", "_match", "_generate")
    }


def test_public_names_come_first_and_have_true_signatures():
    path = ROOT / "generated" / "rfc3339.py"
    module, source = runpy.run_path(str(path)), path.read_text()
    defined = [
        node.name
        for node in ast.parse(source).body
        if isinstance(node, (ast.FunctionDef, ast.ClassDef))
    ]
    public = [name for name in defined if not name.startswith("_")]
    assert set(module["__all__"]) == {"RULES", *public}
    assert defined.index(public[-1]) < defined.index("_match_date_time")
    assert list(inspect.signature(module["match_date_time"]).parameters) == ["text"]
    assert f"abnfc {abnfc.__version__}" in module["__doc__"]
    assert source.startswith("# SPDX-License-Identifier: MIT-0\n")


def test_a_type_checker_knows_modules_both_vendored_and_loaded(tmp_path):
    built(tmp_path, 'r = "a"')
    # Under --strict, an ignore that is not needed is an error too.
    (tmp_path / "user.py").write_text(
        "import abnfc, out\n"
        "vendored: abnfc.protocols.Module = out\n"
        "text: str = out.parse('r', 'a').children[0].text\n"
        "octets: bytes = abnfc.load('g.abnf').parse('r', b'a')['r'].text\n"
        "out.generate_r(1, depth=3)\n"
        "out.generate_r(1, depht=3)  # type: ignore[call-arg]\n"
        "out.Generator(depth='3')  # type: ignore[arg-type]\n"
        "abnfc.load('g.abnf').accepts('r', 1)  # type: ignore[arg-type]\n"
    )
    flags = "--strict", "--python-version=3.11", "--follow-imports=silent"
    python(tmp_path, "-m", "mypy", *flags, "user.py", MYPYPATH=str(ROOT))


def test_the_same_bytes_and_strings_under_any_hash_seed(tmp_path):
    script = (
        "import abnfc; abnfc.build('rfc9112', output='out.py', start='Transfer-Encoding')\n"
        "import out; g = out.Generator(3, coverage=True, size=40); rule = out.RULES[0]\n"
        "print(ascii([(g.generate(rule), g.near_miss(rule)) for _ in range(40)]))\n"
        "print(open('out.py').read())"
    )
    assert python(tmp_path, "-c", script, PYTHONHASHSEED="1") == python(
        tmp_path, "-c", script, PYTHONHASHSEED="2"
    )


def test_however_the_file_was_saved_the_module_is_the_same(tmp_path):
    clean = 'r = "a" ; caf\xe9\n  / s\ns = 1*DIGIT\n'
    expected = built(tmp_path, clean).read_bytes()
    margin = "".join(f"\t{line} \n" for line in clean.splitlines())
    for text in (
        clean.replace("\n", "\r\n"),
        clean.replace("\n", "\r"),
        "\ufeff" + clean.rstrip(),
        margin,
    ):
        (tmp_path / "g.abnf").write_bytes(text.encode())
        assert abnfc.build(
            tmp_path / "g.abnf", output=tmp_path / "out.py", check=True
        ).up_to_date
    assert (tmp_path / "out.py").read_bytes() == expected


def test_it_stands_alone_in_a_process_pool_and_changes_no_global_state(tmp_path):
    built(tmp_path, 'r = "(" *r ")"')
    (tmp_path / "main.py").write_text(
        "import gc, multiprocessing, random, sys\n"
        "state = lambda: (sys.getrecursionlimit(), gc.get_threshold(), gc.isenabled(), random.getstate())\n"
        "before = state()\n"
        "import out\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.get_context('spawn').Pool(2) as pool:\n"
        "        print(pool.map(out.match_r, [*pool.map(out.generate_r, [1, 2]), '(']))\n"
        "    out.parse('r', out.generate_r())\n"
        "    print(state() == before)\n"
    )
    assert python(tmp_path, "-S", "-E", "main.py") == "[True, True, False]\nTrue\n"


def test_the_deepest_nesting_builds(tmp_path):
    text = f'r = {nested(MAX_NESTING)}\ns = "s"\nt = 1#(1#(1#(1#({nested(4)}))))'
    module = runpy.run_path(str(built(tmp_path, text, lists="recipient")))
    assert module["match_r"]("aabss") and not module["match_r"]("aabs")


def test_a_chain_of_2000_rules(tmp_path):
    text = "".join(
        f'r{n} = "a" r{n + 1}\n' if n % 2 else f"r{n} = r{n + 1}\n" for n in range(2000)
    )
    module = runpy.run_path(str(built(tmp_path, text + 'r2000 = "."')))
    sample = module["generate_r0"](0, preserve_case=True)
    assert sample == "a" * 1000 + "."
    assert len(module["parse"]("r0", sample).find_all("r2000")) == 1


def test_dhall_builds(tmp_path):
    report = abnfc.build(data_path("grammars/dhall.abnf"), output=tmp_path / "out.py")
    assert (report.rules, report.untried) == (220, {})
    python(tmp_path, "-m", "ruff", "check", "--isolated", "out.py")
