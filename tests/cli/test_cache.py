import os
from pathlib import Path

import pytest

from abnfc.compile import in_memory


@pytest.fixture
def match(run, monkeypatch):
    """The exit status for "a", and whether the grammar had to be compiled."""
    monkeypatch.setenv("ABNFC_CACHE_DIR", "cache")
    compiled, code = [], in_memory.code
    monkeypatch.setattr(
        in_memory, "code", lambda *given: compiled.append(1) or code(*given)
    )
    Path("g").write_text("r = s")
    Path("lib").write_text('s = "a"')

    def status(*flags):
        compiled.clear()
        result = run(
            "match", "g", "--import", "lib", "--rule", "r", "--input", "a", *flags
        )
        return result.exit_code, bool(compiled)

    return status


def test_any_change_compiles_again(match):
    assert [match(), match()] == [(0, True), (0, False)]
    assert match("--strict") == (0, True)
    before = os.stat("lib")
    Path("lib").write_text('s = "b"')
    os.utime("lib", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert match() == (1, True)


def test_a_damaged_entry_is_replaced(match):
    match()
    (entry,) = Path("cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert [match(), match()] == [(0, True), (0, False)]


@pytest.mark.parametrize("where", ["", "g/cache"])
def test_without_a_usable_folder(match, monkeypatch, where):
    monkeypatch.setenv("ABNFC_CACHE_DIR", where)
    assert [match(), match()] == [(0, True), (0, True)]
    assert sorted(os.listdir()) == ["g", "lib"]
