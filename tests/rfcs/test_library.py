"""Finding an RFC by its number."""

import gzip
import hashlib
import os
from pathlib import Path

import pytest

import abnfc

SECTIONS = """
    item = 1*DIGIT

    = 2.  Lists

    items = item *("," item)

    = 3.  Words

    word = 1*ALPHA "."
    """


def names(result):
    assert result.exit_code == 0, result.output
    return [line.split()[0] for line in result.stdout.splitlines()[1:]]


@pytest.mark.parametrize(
    "place", ["rfc901.txt", "a/b/rfc901.txt.gz", "a/RFC0901.TXT", "a/rfc901.xml"]
)
def test_at_any_depth_and_in_any_form(run, text_of_rfc, place):
    data = text_of_rfc(901, 'item = 1*DIGIT "."').encode()
    if place.endswith(".xml"):
        data = b'<rfc><sourcecode type="abnf">item = 1*DIGIT</sourcecode></rfc>'
    path = Path("m", place)
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.compress(data) if place.endswith(".gz") else data)
    for name in "rfc901", "RFC0901":
        assert names(run("rules", name, "--rfc-dir", "m")) == ["item"]


def test_the_order_of_places(run, text_of_rfc, folder, monkeypatch):
    places = ["rfc901", "one/rfc901.txt", "two/rfc901.txt", "three/rfc901.txt"]
    places += ["mirror/rfc901.txt", "cache/rfcs/rfc901.txt"]
    for index, path in enumerate(map(Path, places)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text_of_rfc(901, f'r{index} = 1*DIGIT "."'))
    monkeypatch.setenv("ABNFC_RFC_DIR", f"three{os.pathsep}{folder}")
    for index, place in enumerate(places):
        result = run("rules", "rfc901", "--rfc-dir", "one", "--rfc-dir", "two")
        assert names(result) == [f"r{index}"]
        os.remove(place)


def test_a_bundled_standard_goes_before_the_rfc_but_has_no_sections(run, publish):
    publish(3339, SECTIONS)
    assert "date-time" in names(run("rules", "rfc3339"))
    assert names(run("rules", "rfc3339#3")) == ["word"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("rfc999", "RFC 999 is not at hand: pass --fetch"),
        ("rfc901 --rfc-dir nowhere", "nowhere: error: there is no such folder"),
        ("rfc901#7", "section 7"),
        ("rfc902", "cannot unpack it"),
        ("plain.abnf#2", "#2 needs a document"),
    ],
)
def test_errors(run, publish, folder, arguments, message):
    publish(901, SECTIONS)
    (folder / "rfc902.txt.gz").write_text("not packed")
    Path("plain.abnf").write_text('a = "b"')
    result = run("rules", *arguments.split())
    assert result.exit_code == 2 and message in result.stderr


def test_a_section_borrows_from_the_rest_of_its_document(run, publish, verdicts):
    publish(901, SECTIONS)
    assert names(run("rules", "rfc901#2")) == ["items"]
    assert names(run("rules", "rfc901#2", "rfc901#3")) == ["items", "word"]
    assert verdicts("rfc901#2", "items", "1,2", "1,") == "yn"


def test_a_section_as_an_import(run, publish):
    publish(901, SECTIONS)
    Path("g.abnf").write_text("r = word")
    assert names(run("rules", "g.abnf", "--import", "rfc901#3")) == ["r"]
    assert (
        "undefined rule word" in run("rules", "g.abnf", "--import", "rfc901#2").stderr
    )


def test_a_file_whose_name_has_the_sign_goes_first(run, publish):
    publish(901, SECTIONS)
    Path("rfc901#2").write_text('own = "a"')
    assert names(run("rules", "rfc901#2")) == ["own"]


def test_the_python_keywords(publish, report, folder, monkeypatch, tmp_path):
    publish(901, "token = 1*ALPHA")
    draft = publish(902, 'pair = word "=" end\nend = <CRLF>')
    report(5, 901, "", "token = 1*DIGIT")
    monkeypatch.delenv("ABNFC_RFC_DIR")
    common = {"rfc_dirs": folder, "follow": True, "errata": 5}
    loaded = abnfc.load(draft, bind={"word": "rfc901.token"}, **common)
    assert loaded.accepts("pair", "1=\r\n") and not loaded.accepts("pair", "a=\r\n")
    text = "; token is from RFC 901\nr = token"
    assert abnfc.loads(text, **common).accepts("r", "1")


def test_the_module_names_its_documents_and_not_their_folder(run, publish, folder):
    used = [
        publish(901, "token = 1*ALPHA"),
        publish(902, "a = token", cites=[901, 903]),
    ]
    publish(903, "other = 1*DIGIT")
    build = "build", "rfc902", "--rfc-dir", folder, "--parts", "match", "-o"
    assert run(*build, "out.py").exit_code == 0
    text = Path("out.py").read_text()
    assert all(hashlib.sha256(p.read_bytes()).hexdigest() in text for p in used)
    assert "rfc903" not in text and "mirror" not in text
    before = used[0].read_bytes()
    assert run(*build, used[0]).exit_code == 2 and used[0].read_bytes() == before


def test_compiled_rules_are_not_used_after_any_file_has_changed(
    publish, report, folder, verdicts
):
    def verdict():
        return verdicts("rfc902 --errata verified", "a", "x")

    report(1, 999, "", "")
    publish(901, "token = 1*ALPHA")
    publish(902, "a = token", cites=[901, 903, 904])
    publish(903, "other = 1*DIGIT")
    assert verdict() == "y"
    publish(901, "token = 1*DIGIT")  # a source
    assert verdict() == "n"
    report(2, 901, "", "token = 1*VCHAR")  # the errata
    assert verdict() == "y"
    publish(903, "token = 1*BIT")  # an RFC that was only glanced at
    assert verdict() == "?"
    publish(903, "other = 1*DIGIT")
    assert verdict() == "y"
    (folder / "deeper").mkdir()
    publish(904, "token = 1*BIT").rename(folder / "deeper" / "rfc904.txt")  # a new one
    assert verdict() == "?"
