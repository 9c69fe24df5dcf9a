import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from abnfc.diagnostics import CODES
from tests.shared_data import ROOT, data_path


@pytest.fixture
def check(run):
    def invoke(text, *flags):
        Path("g.abnf").write_text(text + "\n")
        return run("check", "g.abnf", *flags)

    return invoke


def test_a_warning_shows_its_code_and_can_be_ignored(check):
    text = 'r = "a"\ns = "b"'
    assert check(text).stdout.splitlines() == [
        "g.abnf:2:1: warning: unreferenced rule s [unreferenced]",
        '  s = "b"',
        "  ^",
        "2 rules, 1 warning",
    ]
    assert check(text).exit_code == 0
    assert check(text, "--fail-on-warning").exit_code == 1
    quiet = check(text, "--fail-on-warning", "--ignore", "unreferenced")
    assert (quiet.exit_code, quiet.stdout) == (0, "2 rules, 0 warnings\n")


def test_an_error_cannot_be_ignored(check):
    assert check('a_b = "a"', "--strict", "--ignore", "non-standard").exit_code == 2


def test_a_mistyped_code_is_refused(check):
    result = check('r = "a"', "--ignore", "unused")
    assert result.exit_code == 2 and "unreferenced" in result.stderr


def test_a_fault_that_the_start_does_not_reach(check):
    result = check('r = "a"\ns = missing\nt = 5*2"x"', "--start", "r")
    assert result.exit_code == 2 and result.stderr.count("error:") == 2


def test_rules_that_depend_on_an_unknown_are_counted(check):
    lines = check('r = s t\ns = <prose>\nt = "a"').stdout.splitlines()
    assert lines == ["2 of 3 rules depend on an unknown: r, s", "3 rules, 0 warnings"]


def test_many_harmless_warnings_are_one_line(check):
    text = "\n".join(f'{name} = "x"' for name in "rabcde")
    assert check(text).stdout.splitlines() == [
        "g.abnf:2:1: warning: 5 unreferenced rules: a, b, c and 2 more [unreferenced]",
        "6 rules, 1 warning",
    ]
    assert check(text, "--pedantic").stdout.endswith("6 rules, 5 warnings\n")


def test_rules_that_are_defined_again_are_one_line(run):
    text = "r = a b c\n" + "".join(f'{name} = "x"\n' for name in "abc")
    for name in "one", "two":
        Path(name).write_text(text)
    first, _ = run("check", "one", "two").stdout.splitlines()
    assert first.startswith("two:1:1: warning: 4 rules are defined again")


def test_http_is_quiet(run):
    result = run("check", data_path("documents/rfc9110-to-be.xml"))
    assert result.exit_code == 0 and result.stdout.count("[unreferenced]") == 1


def test_json(check):
    result = check("r = <x>\nlost = r", "--format", "json")
    assert json.loads(result.stdout) == {
        "rules": 2,
        "errors": 0,
        "warnings": 1,
        "diagnostics": [
            {
                "severity": "warning",
                "code": "unreferenced",
                "file": "g.abnf",
                "line": 2,
                "column": 1,
                "end_column": 4,
                "message": "unreferenced rule lost",
                "notes": [],
            }
        ],
        "depend_on_unknown": ["r", "lost"],
    }


def test_json_is_all_that_is_printed(check, run):
    failed = check('r = "a"\nr = "b"', "--format", "json")
    (error,) = json.loads(failed.output)["diagnostics"]
    assert (failed.exit_code, error["line"], error["notes"][0]["line"]) == (2, 2, 1)
    (error,) = json.loads(run("check", "no", "--format", "json").output)["diagnostics"]
    assert (error["file"], error["line"]) == ("no", None)
    searched = check('r = *s\ns = 1*%s"a"', "--format", "json", "--ambiguity")
    assert json.loads(searched.output)["ambiguities"] == [{"rule": "r", "text": "aa"}]


def test_github_annotations_are_escaped(run):
    Path("a,b:\nc").write_text('r = %x5A-41\ns = "a"\ns = "b"\n')
    result = run("check", "a,b:\nc", "--format", "github", "--ignore", "unreferenced")
    first, second = result.stdout.splitlines()
    assert result.exit_code == 2
    assert first.startswith(
        "::error file=a%2Cb%3A c,line=1,col=5,endColumn=11::the range %25x5A-41 "
    )
    assert second.endswith("%0Aa,b: c:2: s is first defined here")


@pytest.mark.parametrize("flags", [[], ["--each"], ["--pedantic", "--ambiguity"]])
def test_allow_empty(run, flags):
    Path("notes.md").write_text("# Notes\n")
    Path("new.abnf").write_text("; to do\n")
    Path("g.abnf").write_text('r = "a"\n')
    for files in ["notes.md"], ["new.abnf"], ["notes.md", "g.abnf", "new.abnf"]:
        assert run("check", *files, *flags).exit_code == 2
        assert run("check", *files, *flags, "--allow-empty").exit_code == 0
    assert run("check", "missing.md", *flags, "--allow-empty").exit_code == 2


def test_a_document_that_only_includes_may_be_empty(run):
    Path("index.rst").write_text(".. include:: ../README.rst\n")
    Path("g.abnf").write_text("r = missing\n")
    result = run("check", "index.rst", "--allow-empty")
    assert result.exit_code == 0 and "[not-included]" in result.stdout
    assert run("check", "index.rst").exit_code == 2
    assert run("check", "index.rst", "g.abnf", "--allow-empty").exit_code == 2


def test_each_file_by_itself(run):
    for name, body in ("a", '"a"'), ("b", '"b"'), ("c", "x"), ("d", "y"):
        Path(name).write_text(f"r = {body}\n")
    assert run("check", "a", "b").exit_code == 2
    assert run("check", "a", "b", "--each").stdout == "2 rules, 0 warnings\n"
    assert run("check", "c", "a", "d", "--each").stderr.count("error:") == 2


def test_an_error_hides_no_warning(run):
    Path("g").write_text('a = 1* "x" b 5*2c\nc = "c"\nd = "d"\n')
    result = run("check", "g")
    assert result.exit_code == 2 and "[non-standard]" in result.stderr
    assert re.findall("unreferenced rule (.)", result.stderr) == ["d"]
    Path("g").write_text('a = ( c\nc = "c"\n')
    assert "unreferenced" not in run("check", "g", "--pedantic").stderr


@pytest.mark.parametrize(
    "ignored, codes",
    [
        ("http-list", ["non-standard"]),
        ("non-standard", []),
        ("errata", ["http-list", "non-standard"]),
    ],
)
def test_lists_have_a_code_of_their_own(run, ignored, codes):
    Path("g").write_text("a = 1#ALPHA 1* DIGIT\n")
    shown = run("check", "g", "--ignore", ignored).stdout
    assert re.findall(r"\[([a-z-]+)\]$", shown, re.M) == codes


def test_every_code_is_documented():
    page = (ROOT / "docs" / "reference" / "checking.md").read_text("utf-8")
    table = page.partition("## Warnings")[2].partition("\n## ")[0]
    assert sorted(re.findall(r"^\| `([a-z-]+)` \|", table, re.M)) == list(CODES)


def test_every_warning_in_the_source_has_a_known_code():
    for path in (ROOT / "abnfc").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call):
                codes = [each.value for each in node.keywords if each.arg == "code"]
                if re.search(r"\bwarning\)?$", ast.unparse(node.func)):
                    assert codes, f"{path}:{node.lineno}"
                for code in (c.value for c in codes if isinstance(c, ast.Constant)):
                    assert code in (*CODES, "no-rules"), f"{path}:{node.lineno}"


def test_the_hooks_under_pre_commit(tmp_path, monkeypatch):
    """`language: system` runs this abnfc, where pre-commit would install another."""

    def repository(name, files):
        (folder := tmp_path / name).mkdir()
        for file, text in files.items():
            (folder / file).write_text(text)
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for command in ["init"], ["add", "."], [*who, "commit", "-m", "first"]:
            subprocess.run(
                ["git", *command], cwd=folder, check=True, capture_output=True
            )
        return folder

    def hook(name):
        command = [sys.executable, "-m", "pre_commit", "run", name, "--all-files"]
        return subprocess.run(command, cwd=spec, capture_output=True, text=True)

    if not shutil.which("git"):
        pytest.skip("pre-commit needs git")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    manifest = ".pre-commit-hooks.yaml"
    hooks = repository("hooks", {manifest: (ROOT / manifest).read_text()})
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=hooks, text=True)
    used = [{"id": id, "language": "system"} for id in ("abnfc-check", "abnfc-fmt")]
    config = {"repos": [{"repo": str(hooks), "rev": head.strip(), "hooks": used}]}
    files = {
        ".pre-commit-config.yaml": json.dumps(config),
        "README.md": "No grammar here.\n",
        "requirements.txt": "abnfc\n",
        "a.abnf": 'r="a"/"b"\n',
        "draft.md": '```abnf\nr = "c"\n```\n',
    }
    spec = repository("spec", files)
    assert hook("abnfc-check").returncode == 0
    (spec / "draft.md").write_text("```abnf\nr = missing\n```\n")
    failed = hook("abnfc-check")
    assert failed.returncode == 1 and "draft.md:2:5: error" in failed.stdout
    assert hook("abnfc-fmt").returncode == 1  # as for any hook that changes a file
    assert (spec / "a.abnf").read_text() == 'r = "a" / "b"\n'


DRAFT = """\
---
normative:
  HTTP: RFC9110
  SF: RFC9651
--- middle

The rules OWS and token are imported from {{HTTP}}, and sf-item from {{SF}}.

~~~ abnf
Example = 1#( token OWS ";" sf-item )
Other = more
{::include more.abnf}
~~~
"""


def test_the_documented_settings_pass_a_draft_that_borrows_and_includes(run):
    page = (ROOT / "docs" / "reference" / "checking.md").read_text("utf-8")
    Path("draft-x.md").write_text(DRAFT)
    Path("more.abnf").write_text("more = token\n")
    hook = "check", "--each", "--allow-empty", "draft-x.md", "--fail-on-warning"
    assert run(*hook).exit_code == 2
    Path("abnfc.toml").write_text(re.findall("```toml\n(.*?)```", page, re.S)[0])
    assert run(*hook).exit_code == 0
    Path("more.abnf").write_text("more = (token\n")
    assert run(*hook).exit_code == 2
