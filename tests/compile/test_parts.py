import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import abnfc
from abnfc.compile import emit
from tests.shared_data import ROOT

NAMES = {
    "match_full_date",
    "accepts",
    "explain",
    "Matcher",
    "parse",
    "generate_full_date",
}


@pytest.mark.parametrize(
    "parts, more",
    [
        ("match", set()),
        ("explain", {"explain", "Matcher"}),
        ("parse", {"explain", "Matcher", "parse"}),
        ("generate,match", {"generate_full_date"}),
    ],
)
def test_a_module_has_its_parts_and_what_they_need(run, parts, more):
    command = "build", "rfc3339", "--parts", parts, "-o", "out.py"
    assert run(*command).exit_code == run(*command, "--check").exit_code == 0
    module = runpy.run_path("out.py")
    assert NAMES & set(module["__all__"]) == {"match_full_date", "accepts", *more}
    assert module["match_full_date"]("2020-01-02") and not module["match_full_date"]("")
    assert "--parts" in module["__doc__"]
    # Ruff finds a name that is used and has been left out, or an import that is not needed.
    subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated"], check=True)


def test_match_alone_is_under_half_the_size(tmp_path):
    report = abnfc.build("rfc3339", output=tmp_path / "out.py", parts=["match"])
    whole = ROOT / "generated" / "rfc3339.py"
    assert report.round_trips > 0
    assert (tmp_path / "out.py").stat().st_size < whole.stat().st_size / 2


def test_match_alone_is_still_round_tripped(run, monkeypatch):
    source = emit.source
    monkeypatch.setattr(
        emit, "source", lambda *given: source(*given).replace('char(":"', 'char(";"')
    )
    result = run("build", "rfc3339", "--parts", "match", "-o", "out.py")
    assert result.exit_code == 2 and not Path("out.py").exists()


def test_an_unknown_part(run):
    result = run("build", "rfc3339", "--parts", "trees", "-o", "out.py")
    assert result.exit_code == 2 and "no part is named 'trees'" in result.stderr
