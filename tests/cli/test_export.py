import shlex
from pathlib import Path

import pytest

from abnfc.export.formats import FORMATS


@pytest.mark.parametrize("format_name", FORMATS)
def test_the_command_in_the_header_writes_the_same_file(run, format_name):
    flags = ["--rule", "addr-spec", "--to", format_name, "--avoid", "obs-*"]
    assert run("export", "rfc5322", *flags, "-o", "Addr.txt").stdout.startswith("wrote")
    first = Path("Addr.txt").read_text("utf-8")
    assert "IETF Trust" in first and "obs-local-part ::=" not in first
    command = first.partition("Regenerate: abnfc ")[2].splitlines()[0]
    Path("Addr.txt").unlink()
    run(*shlex.split(command.replace("THIS_FILE", "Addr.txt")))
    assert Path("Addr.txt").read_text("utf-8") == first


def test_stdout_is_the_export_alone(run):
    result = run("export", "rfc3339", "--rule", "DATE-MONTH", "--to", "lark")
    assert result.stdout.endswith("start: date_month\n\ndate_month: /[0-9]/~2\n")
    assert result.stderr == ""


def test_a_refusal_is_exit_2_and_damages_no_file(run):
    Path("g.abnf").write_text('r = "a" s\ns = <more>\nt = "b"\n')
    Path("out").write_text("before")
    result = run("export", "g.abnf", "--rule", "r", "--to", "gbnf", "-o", "out")
    assert result.exit_code == 2 and "<more> in rule s" in result.stderr
    assert Path("out").read_text() == "before"
    result = run("export", "g.abnf", "--rule", "t", "--to", "gbnf", "-o", "g.abnf")
    assert result.exit_code == 2 and "overwrite a grammar" in result.stderr


def test_limited_nesting_makes_a_table_and_says_so(run):
    Path("g.abnf").write_text('r = "a" r "a" / "b" r "b" / ""\n')
    flags = ["export", "g.abnf", "--rule", "r", "--to", "go", "--package", "mirror"]
    assert run(*flags).exit_code == 2
    text = run(*flags, "--max-nesting", 3).stdout
    assert "only 3 levels deep, so deeper texts are rejected" in text
    assert "\npackage mirror\n" in text and "--package mirror --max-nesting 3\n" in text


def test_only_go_has_a_package(run):
    result = run("export", "rfc3986", "--rule", "URI", "--to", "c", "--package", "x")
    assert (result.exit_code, result.stdout) == (2, "")
