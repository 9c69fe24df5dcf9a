"""The comparison of three HTTP parsers in docs/how-to/fuzzing.md, run as it is printed."""

import doctest
import re
import shlex
import shutil

import pytest

from tests.export.consumers import installed, output, package, program
from tests.shared_data import ROOT
from tests.test_docs import blocks


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """As tests/subjects is after the page's first command."""
    package("h11")
    program("node")
    folder = tmp_path_factory.mktemp("subjects")
    for path in (ROOT / "tests/subjects").glob("parsers.*"):
        shutil.copy(path, folder)
    parser = "node_modules/http-parser-js"
    shutil.copytree(installed(parser), folder / parser)
    output(folder, "go", "build", "parsers.go")
    return folder


@pytest.mark.parametrize("seed", [0, 2])
def test_the_bad_chunk_size_is_among_the_first_five_findings(
    run, folder, monkeypatch, seed
):
    page = {kind: text for kind, _, text in blocks(ROOT / "docs/how-to/fuzzing.md")}
    _, *arguments = shlex.split(page["sh"].splitlines()[-1])
    monkeypatch.chdir(folder)
    result = run(*arguments, "--seed", seed, "--timeout", 60)
    assert result.exit_code == 1
    # Which wrong character stands for the size depends on the seed.
    shown = re.sub('".*"', '"..."', page["text"], count=1) + "..."
    assert any(
        re.match(r'.*: "[^0-9A-Fa-f\\]+\\r\\n\\r\\n"', finding)
        and doctest.OutputChecker().check_output(shown, finding, doctest.ELLIPSIS)
        for finding in result.stdout.split("\n\n")[:5]
    ), result.stdout
