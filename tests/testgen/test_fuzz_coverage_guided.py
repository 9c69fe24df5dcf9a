"""The recipe of docs/how-to/coverage-guided.md, run as it is printed."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.shared_data import ROOT
from tests.test_docs import blocks

# Few generated texts have all three features, but each one reaches new code.
PARSER = """
import re, uri

def parse(text):
    if re.search("//[^/?#]*@", text):
        if "@[" in text:
            if re.search("]:[0-9]", text):
                return False
    return uri.match_uri(text)
"""


@pytest.mark.skipif(not find_spec("atheris"), reason="needs atheris")
def test_the_recipe_finds_a_deep_bug(run):
    (*_, target), _ = blocks(ROOT / "docs/how-to/coverage-guided.md")
    Path("target.py").write_text(target)
    Path("my_parser.py").write_text(PARSER)
    assert run("build", "rfc3986", "-o", "uri.py").exit_code == 0
    command = [sys.executable, "target.py", "-seed=1", "-runs=200000"]
    done = subprocess.run(command, capture_output=True, errors="replace")
    assert "AssertionError" in done.stdout, done.stderr[-2000:]
    [crash] = Path().glob("crash-*")
    assert b"@[" in crash.read_bytes()
