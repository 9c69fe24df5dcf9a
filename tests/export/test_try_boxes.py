"""`diagram --try`, in a real browser."""

from contextlib import contextmanager

import pytest

import abnfc
from abnfc.export.diagram_page import page
from abnfc.link import Options, check_files, check_text
from tests.export import cases, consumers

GRAMMAR = """
lines = 1*(word CRLF)  ; </script><!-- <script>
word = 1*(ALPHA / %xE9 / %x1F600) / "</script><!--"
list = "(" *list ")"
open = "a" <more>
"""
_QUIET = ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    driver, chromium = (
        consumers.package("playwright.sync_api"),
        consumers.program("chromium"),
    )
    with driver.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@contextmanager
def opened(browser, checked, folder):
    """The page must ask for nothing, and its script must run without a complaint."""
    file = folder / "page.html"
    file.write_text(page(checked, "title", with_try_boxes=True), "utf-8")
    tab, events = browser.new_page(offline=True), []
    for event in "console", "pageerror":
        tab.on(event, lambda what: events.append(what))
    tab.on("request", lambda request: events.append(request.url))
    tab.goto(file.as_uri())
    yield tab
    tab.close()
    assert events == [file.as_uri()]


def verdict(tab, key, text):
    tab.fill(f"[id='{key}'] textarea", text)
    return tab.text_content(f"[id='{key}'] output")


def test_a_reader_types_and_sees_the_verdict_and_the_place(browser, tmp_path):
    with opened(browser, check_text(GRAMMAR, Options()), tmp_path) as tab:
        tab.type("#lines textarea", "ab\ncd\n")
        assert tab.text_content("#lines output") == "Accepted."
        tab.uncheck("input[type=checkbox]")
        assert "line 1, column 3: unexpected" in tab.text_content("#lines output")
        tab.check("input[type=checkbox]")
        assert verdict(tab, "lines", "a\n\U0001f600\xe9\xe8<b>") == (
            'Rejected at line 2, column 3: unexpected "\xe8". \U0001f600\xe9\xe8<b>'
        )
        assert tab.text_content("#lines mark") == "\xe8"
        assert "column 3: the text ends too soon" in verdict(tab, "lines", "ab")
        assert verdict(tab, "word", "</script><!--") == "Accepted."
        assert verdict(tab, "list", "(()())") == "Accepted."
        assert verdict(tab, "list", "(" * 10_002).startswith(
            "Undecided: the text nests"
        )
        assert tab.locator("#open textarea").count() == 0
        assert "has no table" in tab.text_content("#open .try")
        assert "<more>" in tab.text_content("#open .try")


def test_the_places_are_those_of_the_module(browser, tmp_path):
    checked, module = check_files(["rfc3987"], Options()), abnfc.load("rfc3987")
    texts = [t for t in cases.standard("rfc3987", "IRI").verdicts if t.isprintable()]
    with opened(browser, checked, tmp_path) as tab:
        for text in filter(None, texts):
            mismatch = module.explain("IRI", text)
            expected = f"line 1, column {mismatch.column}:" if mismatch else "Accepted."
            assert expected in verdict(tab, "iri", text)
