"""The examples of the README and docs/ run, page by page, in an empty folder.

A `console` block is commands with their output, where `...` stands for any text. A `pycon`
block is a doctest. A block with `file=NAME` is written to that file. `data=PATH` links a
file of the public data, and `python=VERSION` runs a block on that version alone. Each
example that cannot be run is reported as a skip.
"""

import doctest
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from abnfc.cli import main
from tests.shared_data import DATA, ROOT, data_path

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
DOCTEST = "import doctest, sys; sys.exit(doctest.testfile('page.txt', False, optionflags=doctest.ELLIPSIS).failed)"


def blocks(page):
    for token in MarkdownIt().parse(page.read_text("utf-8")):
        if token.type == "fence":
            language, *settings = token.info.split() or [""]
            yield language, dict(each.split("=") for each in settings), token.content


def shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def trimmed(text):
    return "".join(line.rstrip() + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if any(b[0] in ("console", "pycon") for b in blocks(p))],
    ids=lambda page: page.stem,
)
def test_examples(page, tmp_path, subtests):
    (tmp_path / "grammars").symlink_to(ROOT / "grammars")
    session, lacks_data = "", False
    for language, settings, content in blocks(page):
        lacks_data |= "data" in settings and not DATA.is_dir()
        if (name := settings.get("data")) and not lacks_data:
            (tmp_path / Path(name).name).symlink_to(data_path(name))
        if name := settings.get("file"):
            (tmp_path / name).write_text(content, "utf-8")
        if language not in ("console", "pycon"):
            continue
        version = settings.get("python", platform.python_version())
        if lacks_data or version != platform.python_version():
            with subtests.test(content.partition("\n")[0]):
                if lacks_data:
                    data_path("")  # which skips, or fails in CI
                pytest.skip(f"{page.name} shows what Python {version} prints")
        elif language == "pycon":
            session += content + "\n"
        else:
            run_console(content, tmp_path)
    if session:
        (tmp_path / "page.txt").write_text(session, "utf-8")
        done = shell(f'"{sys.executable}" -c "{DOCTEST}"', tmp_path)
        assert done.returncode == 0, done.stdout


def run_console(content, folder):
    assert content.startswith("$ "), f"no command comes before this output:\n{content}"
    for command, shown in re.findall(r"\$ (.*)\n((?:(?!\$ ).*\n)*)", content):
        done = shell(command, folder)
        assert doctest.OutputChecker().check_output(
            shown, trimmed(done.stdout), doctest.ELLIPSIS
        ), f"{command}\n{done.stdout}"
        assert shown or done.returncode == 0, command


def test_links_lead_somewhere_and_every_page_is_listed():
    for page in PAGES:
        for target in re.findall(
            r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8")
        ):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    readme = PAGES[0].read_text("utf-8")
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme
    ] == []


def reference_sections():
    text = (ROOT / "docs" / "reference" / "commands.md").read_text("utf-8")
    return dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", text, re.MULTILINE))


def listed_flags(section):
    """Those of its synopsis, and of the first column of its table."""
    places = re.findall(r"^`abnfc [^`]*|^\| `.*? \| ", section, re.MULTILINE)
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(places)))


@pytest.mark.parametrize("name", main.list_commands(None))
def test_the_reference_has_exactly_the_flags_of_each_command(name):
    sections = reference_sections()
    listed = listed_flags(sections[name])
    if (
        f"`abnfc {name} GRAMMAR" in sections[name]
        or "#reading-a-grammar" in sections[name]
    ):
        listed |= listed_flags(sections["Reading a grammar"])
    options = [
        p for p in main.get_command(None, name).params if isinstance(p, click.Option)
    ]
    assert listed == {flag for o in options if not o.hidden for flag in o.opts}
