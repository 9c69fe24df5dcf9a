"""`--help` groups the commands by job, and its examples run."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from abnfc.cli import commands, main
from abnfc.cli.help_pages import JOBS, PAGES

FILES = {
    "draft.md": "```abnf\ntag = 1*ALPHA\n```\n\n<!-- abnfc: valid tag -->\n```\nab\n```\n",
    "old.abnf": "tag = 1*ALPHA\n",
    "new.abnf": "tag = ALPHA *ALPHA\n",
}


def help_of(*command):
    return CliRunner().invoke(main, [*command, "--help"]).output


def test_every_command_is_listed_under_one_job():
    modules = {path.stem for path in Path(commands.__file__).parent.glob("[a-z]*.py")}
    listed = re.findall(r"^  ([a-z]+)  ", help_of(), re.MULTILINE)
    assert sorted(listed) == sorted(modules)
    assert [job for job in JOBS if f"\n{job}:\n" not in help_of()] == []


@pytest.mark.parametrize("name", PAGES)
def test_help_opens_with_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file, text in FILES.items():
        Path(file).write_text(text)
    title, example = help_of(name).split("\n\n")[1].splitlines()
    _, *arguments = shlex.split(example)
    assert (title, arguments[0]) == ("Example:", name)
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    "name", [n for n, page in PAGES.items() if page.everyday_flags]
)
def test_everyday_flags_come_first(name):
    flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_of(name), re.MULTILINE)
    everyday = list(PAGES[name].everyday_flags)
    assert flags[: len(everyday)] == everyday
    assert len(flags) == len(set(flags))


def test_the_flags_for_one_side_of_compare_take_one_sentence():
    assert not re.search(r"^  --old-\w", help_of("compare"), re.MULTILINE)
    assert "--new-override" in "".join(help_of("compare").split())
