"""Modules that releases 0.1.0 and 0.2.0 emitted keep working with the library."""

import sys
from types import ModuleType

import pytest
from hypothesis import given, settings

from abnfc.hypothesis import from_rule
from abnfc.testing import fuzz
from tests.shared_data import ROOT


@pytest.fixture(params=["vendored_rfc3339", "vendored_rfc3339_0_2"])
def vendored(request, monkeypatch):
    module = ModuleType("vendored_rfc3339")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec((ROOT / f"tests/cases/{request.param}.py.txt").read_text(), vars(module))
    assert not hasattr(module, "Reader")
    return module


def test_fuzz_passes_a_right_parser_and_finds_a_lax_one(vendored):
    assert fuzz(vendored, "full-date", vendored.match_full_date, count=100).ok

    def lax(text):
        return vendored.match_full_date(text.rstrip("\n"))

    report = fuzz(vendored, "full-date", lax, count=300)
    assert not report.ok and "\\n" in str(report)


def test_from_rule(vendored):
    seen = set()

    @settings(max_examples=30, derandomize=True, database=None, deadline=None)
    @given(from_rule(vendored, "date-time"))
    def check(text):
        seen.add(text)
        assert vendored.match_date_time(text)

    check()
    assert len(seen) > 10


def test_semantics(vendored):
    subject = vendored.match_full_date
    report = fuzz(vendored, "full-date", subject, count=100, semantics="rfc3339")
    assert report.findings
    assert all("fails the check" in each.explanation for each in report.findings)
