import json
from pathlib import Path

import pytest


@pytest.fixture
def settings(run):
    Path("g").write_text('a = "x" / missing\nb = 1#"y"\n')
    return Path("abnfc.toml")


def codes(result):
    return [each["code"] for each in json.loads(result.stdout)["diagnostics"]]


def test_it_gives_defaults_and_the_command_line_wins(run, settings):
    settings.write_text(
        '\ufeffallow-undefined = true\r\nformat = "json"\r\n'
        'ignore = ["unreferenced", "undefined"]\r\nfail_on_warning = true\r\n',
        "utf-8",
    )
    result = run("check", "g")
    assert result.exit_code == 1 and codes(result) == ["http-list"]
    assert "http-list" not in codes(run("check", "g", "--ignore", "http-list"))


def test_other_commands_take_only_the_flags_that_read_a_grammar(run, settings):
    settings.write_text('lists = "recipient"\nallow-undefined = true\nstart = "a"\n')
    assert run("match", "g", "--rule", "b", "--input", ",y").exit_code == 0
    assert "\nb = " in run("extract", "g").stdout


@pytest.mark.parametrize(
    "text, message",
    [
        ("fetch = true", "fetch cannot be set here"),
        ('semantics = "x.py"', "there is no setting 'semantics'"),
        ('command = "true"', "there is no setting 'command'"),
        ("folow = true", "did you mean follow?"),
        ('follow = "yes"', "follow must be true or false"),
        ("ignore = [true]", "ignore must be a list of strings"),
        ('ignore = ["nothing"]', "ignore: 'nothing' is not one of"),
        ('import = "a\\u0000b"', "must not contain the character NUL"),
        ("follow", "it is not TOML"),
    ],
)
def test_a_bad_setting_is_refused(run, settings, text, message):
    settings.write_text(text + "\n")
    result = run("check", "g")
    assert result.exit_code == 2
    assert result.stderr.startswith("error: abnfc.toml: ") and message in result.stderr
