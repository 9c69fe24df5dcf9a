import json
import textwrap

import pytest


def rfc_text(number, body, cites=(), informative=(), updates=(), obsoletes=()):
    """A small document laid out as an RFC. A reference is a number or (label, number)."""
    head = ["Network Working Group", f"Request for Comments: {number}"]
    for word, numbers in ("Updates", updates), ("Obsoletes", obsoletes):
        head += [f"{word}: {', '.join(map(str, numbers))}"] * bool(numbers)
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "   ")
    body = body.replace("\n   = ", "\n")  # `= 2.  Title` is a heading
    parts = ["\n".join(head), "1.  Syntax", "   This document uses ABNF.", body]
    for heading, references in (
        ("8.  Normative References", cites),
        ("9.  Informative References", informative),
    ):
        parts += [heading] * bool(references)
        for each in references:
            label, cited = each if isinstance(each, tuple) else (f"RFC{each}", each)
            series = f"RFC {cited}" if cited else "Work in Progress"
            parts.append(f'   [{label}]  Working Group, "A Title", {series}, May 2001.')
    return "\n\n".join(parts) + "\n"


@pytest.fixture
def text_of_rfc():
    return rfc_text


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The folder of RFCs, with no downloads or compiled rules from other tests."""
    path = tmp_path / "mirror"
    path.mkdir()
    monkeypatch.setenv("ABNFC_RFC_DIR", str(path))
    monkeypatch.setenv("ABNFC_CACHE_DIR", str(tmp_path / "cache"))
    return path


@pytest.fixture
def publish(folder):
    def write(number, body, **front):
        path = folder / f"rfc{number}.txt"
        path.write_text(rfc_text(number, body, **front), "utf-8")
        return path

    return write


@pytest.fixture
def report(folder):
    """Add an erratum to the folder's list."""
    errata = []

    def write(id, number, original, corrected, status="Verified"):
        errata.append(
            {
                "errata_id": str(id),
                "doc-id": f"RFC{number}",
                "errata_status_code": status,
                "orig_text": original,
                "correct_text": corrected,
            }
        )
        (folder / "errata.json").write_text(json.dumps(errata), "utf-8")

    return write


@pytest.fixture
def verdicts(run):
    """For each text `y`, `n` or `?`, from `abnfc match` with these arguments."""

    def ask(arguments, rule, *texts):
        command = ["match", *arguments.split(), "--rule", rule, "--input"]
        results = [run(*command, text) for text in texts]
        for each in results:
            assert each.exit_code != 2 or "undecided" in each.stderr, each.stderr
        return "".join("yn?"[each.exit_code] for each in results)

    return ask
