"""Modules that share one runtime."""

import os
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import abnfc
from abnfc.compile import emit

# Two grammars with the same names, so that anything cached for one would show in the other.
GRAMMARS = {
    "letters": 'r = 1*s\ns = ALPHA ";"\n',
    "sized": 'r = s ":" <s octets of *DIGIT> ";"\ns = DIGIT\n',
}
USE_BOTH = """\
import pickle
for module, text in [(letters, "a;"), (sized, "1:7;")] * 2:
    other = sized if module is letters else letters
    assert module.match_r(text) and not other.match_r(text)
    assert other.explain("r", text).offset == 0
    assert module.parse("r", text)["s"].text == module.captures("r", text, ["s"])["s"]
    assert not module.is_ambiguous("r", text)
    assert module.end_positions("r", text) == {len(text)}
    matcher, reader = module.Matcher("r"), module.Reader("r")
    matcher.feed(text)
    assert matcher.copy().complete and isinstance(matcher.copy(), module.Matcher)
    assert [node.text for node in reader.feed(text) + reader.close()] == [text]
    generator = module.Generator(1)
    assert module.match_r(generator.generate("r")) and module.match_r(module.generate_r())
    assert not module.match_r(generator.near_miss("r"))
    assert pickle.loads(pickle.dumps(module.accepts)) is module.accepts
assert letters.Undecided is sized.Undecided and letters.Node is sized.Node
"""


def python(script, folder="."):
    command = [sys.executable, "-S", "-B", "-W", "error", "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture
def build(run):
    for name, text in GRAMMARS.items():
        Path(f"{name}.abnf").write_text(text)

    def command(name, *flags, runtime="rt.py", folder="."):
        output = f"{folder}/{name}.py"
        return run("build", f"{name}.abnf", "--runtime", runtime, "-o", output, *flags)

    return command


@pytest.mark.parametrize("folder", [".", "package"])
def test_two_modules_keep_their_own_grammars(build, folder):
    if folder != ".":
        Path(folder).mkdir()
        Path(folder, "__init__.py").touch()
    for name in GRAMMARS:
        assert build(name, runtime=f"{folder}/rt.py", folder=folder).exit_code == 0
    imports = "from package " * (folder != ".") + "import letters, sized\n"
    assert python(imports + USE_BOTH).stderr == ""


def test_it_gives_the_strings_and_trees_of_the_full_module(tmp_path):
    """It is loaded by its path, from another folder."""
    abnfc.build("rfc8259", output=tmp_path / "out.py", runtime="json_runtime.py")
    path = list(sys.path)
    shared, full = runpy.run_path(str(tmp_path / "out.py")), vars(abnfc.load("rfc8259"))
    del sys.modules["json_runtime"]
    assert sys.path == path and shared["__all__"] == full["__all__"]
    for style in "wild", "plain":
        ours, theirs = (each["Generator"](style=style) for each in (shared, full))
        for _ in range(20):
            text = ours.generate("value")
            assert text == theirs.generate("value")
            assert repr(shared["parse"]("value", text)) == repr(
                full["parse"]("value", text)
            )


def test_another_version_is_refused_with_a_command_that_mends_it(build, run):
    build("letters", "--parts", "match")
    runtime = Path("rt.py")
    runtime.write_text(runtime.read_text().replace('_VERSION = "', '_VERSION = "0.'))
    refusal = python("import letters").stderr.splitlines()[-1]
    assert refusal.startswith("ImportError: rt.py is not the version")
    assert build("letters", "--parts", "match", "--check").exit_code == 1
    result = run(*shlex.split(refusal.partition("run: abnfc ")[2]))
    assert "build the other modules that share it again" in result.stderr
    assert python("import letters; assert 'parse' not in dir(letters)").stderr == ""
    assert build("letters", "--parts", "match", "--check").exit_code == 0


@pytest.mark.parametrize(
    "runtime, words",
    [
        ("mine.py", "not a runtime that abnfc wrote"),
        ("letters.py", "the same file"),
        ("folder.py", "regular file"),
        ("folder.py/rt.py", "must be beside the module"),
        ("my-runtime.py", "that Python can import"),
        ("letters.abnf", "that Python can import"),
        ("", "that Python can import"),
        ("random.py", "standard module"),
    ],
)
def test_a_bad_path_changes_no_file(build, runtime, words):
    Path("mine.py").write_text("mine")
    Path("folder.py").mkdir()
    before = sorted(os.listdir())
    result = build("letters", runtime=runtime)
    assert result.exit_code == 2 and words in result.stderr
    assert sorted(os.listdir()) == before and Path("mine.py").read_text() == "mine"


def test_a_failed_round_trip_leaves_both_files(build, monkeypatch):
    build("letters")
    runtime = Path("rt.py")
    runtime.write_text(runtime.read_text() + "# older\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    source = emit.source
    monkeypatch.setattr(
        emit,
        "source",
        lambda *given: source(*given).replace('step.char(";"', 'step.char(","'),
    )
    assert build("letters").exit_code == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
