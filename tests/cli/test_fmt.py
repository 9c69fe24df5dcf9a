import os
from pathlib import Path

import pytest

UNTIDY, TIDY = "a=b  ; é\n", "a = b  ; é\n"
DRAFT = """\
```abnf
z = 1#a ; list
a = "a"
OWS = <OWS, see [HTTP]>
```

# Collected ABNF

```abnf
a = "{}"
z = a *( OWS "," OWS a ) ; again
```
"""


def write(name, text):
    Path(name).write_bytes(text.encode())


def read(name):
    return Path(name).read_bytes().decode()


def test_a_file_is_rewritten_only_if_it_changes(run):
    write("g.abnf", UNTIDY)
    result = run("fmt", "g.abnf", "--check")
    assert (result.exit_code, result.stdout) == (1, "would reformat g.abnf\n")
    assert read("g.abnf") == UNTIDY
    result = run("fmt", "g.abnf")
    assert (result.exit_code, result.stdout) == (0, "reformatted g.abnf\n")
    assert read("g.abnf") == TIDY
    inode = os.stat("g.abnf").st_ino
    for flags in [], ["--check"]:
        result = run("fmt", "g.abnf", *flags)
        assert (result.exit_code, result.output) == (0, "")
    assert os.stat("g.abnf").st_ino == inode and os.listdir() == ["g.abnf"]


def test_line_endings_mode_and_links_stay(run):
    write("g.abnf", "a=b\r\nc=d")
    os.chmod("g.abnf", 0o640)
    os.symlink("g.abnf", "link.abnf")
    assert run("fmt", "link.abnf").exit_code == 0
    assert read("g.abnf") == "a = b\r\nc = d\r\n"
    assert Path("link.abnf").is_symlink() and os.stat("g.abnf").st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "data", [b"a=(b", b"a=3*2b", b"a=%x39-30", b"stray words\na=b", b"a=b ; \xe9"]
)
def test_a_faulty_file_is_left_alone_and_the_others_are_done(run, data):
    Path("bad.abnf").write_bytes(data)
    write("good.abnf", UNTIDY)
    result = run("fmt", "bad.abnf", "missing.abnf", "good.abnf")
    assert result.exit_code == 2
    assert "bad.abnf:1:" in result.stderr and "missing.abnf: error" in result.stderr
    assert (Path("bad.abnf").read_bytes(), read("good.abnf")) == (data, TIDY)


def test_a_file_is_left_alone_if_formatting_would_lose_something(run, monkeypatch):
    monkeypatch.setattr("abnfc.export.fmt.laid_out", lambda *_: "a = b\n")
    write("g.abnf", UNTIDY)
    assert (run("fmt", "g.abnf").exit_code, read("g.abnf")) == (2, UNTIDY)


def test_standard_input_and_bundled_grammars_are_printed(run):
    assert run("fmt", "-", input=UNTIDY.encode()).stdout == TIDY
    assert "\nalphanum " in run("fmt", "rfc4647").stdout
    assert os.listdir() == []


def test_a_folded_file_is_printed(run):
    folded = "; NOTE: '\\' line wrapping per RFC 8792\n\na = lo\\\n  ng\n"
    write("g.abnf", folded)
    assert (run("fmt", "g.abnf").stdout, read("g.abnf")) == ("a = long\n", folded)
    assert "has folded lines" in run("fmt", "g.abnf", "--check").stderr


def test_a_rule_beside_the_header_of_folding_stays(run):
    text = "a = b  ; NOTE: '\\' line wrapping per RFC 8792\nb = c\n"
    assert run("fmt", "-", input=text).stdout == text


def test_a_byte_order_mark_stays(run):
    write("g.abnf", "\ufeff" + UNTIDY)
    assert (run("fmt", "g.abnf").exit_code, read("g.abnf")) == (0, "\ufeff" + TIDY)


def test_a_read_only_file_is_left_alone(run, monkeypatch):
    write("g.abnf", UNTIDY)
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    assert "it is read-only" in run("fmt", "g.abnf").stderr
    assert read("g.abnf") == UNTIDY


def test_includes_are_read_under_follow(run):
    write("a.abnf", UNTIDY)
    write("d.md", "```abnf\nz = a\n{::include a.abnf}\n```\n")
    assert "was not read" in run("fmt", "d.md").stderr
    result = run("fmt", "d.md", "--follow")
    assert (result.output, read("a.abnf")) == ("z = a\n" + TIDY, UNTIDY)


def test_a_section_of_an_rfc_by_its_number(run):
    write("rfc9999.txt", "1.  One\n\n   a = 1*DIGIT\n\n2.  Two\n\n   b  =  1*ALPHA\n")
    assert run("fmt", "rfc9999#2", "--rfc-dir", ".").output == "b = 1*ALPHA\n"


def test_a_document_is_printed_with_each_rule_once(run):
    write("d.md", DRAFT.format("a"))
    result = run("fmt", "d.md", "--sort", "--expand-lists")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == (
        'a = "a"\n\nOWS = <OWS, see [HTTP]>\n\n'
        'z = a *(OWS "," OWS a)  ; list\n    ; again\n'
    )
    assert run("fmt", "d.md", "--check").exit_code == 2
    assert read("d.md") == DRAFT.format("a")


def test_a_stale_appendix_is_pointed_out(run):
    write("d.md", DRAFT.format("old"))
    result = run("fmt", "d.md", "--sort")
    assert result.stdout.startswith('a = "a"\na = "old"\n')
    assert "warning: rule a has two different definitions" in result.stderr


def test_a_sentence_in_two_prose_values_is_joined(run):
    result = run("fmt", "-", input="a = <a part of> ; why\n  <the text>\n")
    assert result.stdout == "a = <a part of the text>  ; why\n"
