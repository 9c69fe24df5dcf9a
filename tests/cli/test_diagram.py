from pathlib import Path
from xml.etree import ElementTree

import pytest


def test_the_page_is_the_same_wherever_it_is_made(run):
    for folder in "a", "b":
        Path(folder).mkdir()
        Path(folder, "g.abnf").write_text("r = 1*s\ns = ALPHA\nt = r\n")
        result = run("diagram", f"{folder}/g.abnf", "-o", f"{folder}/g.html")
        assert result.stdout == f"wrote {folder}/g.html: 3 rules\n"
    assert Path("a/g.html").read_bytes() == Path("b/g.html").read_bytes()


def test_start_narrows_the_page(run):
    assert run("diagram", "rfc3986", "--start", "h16", "-o", "g.html").exit_code == 0
    assert Path("g.html").read_text().count("<section") == 1


def test_a_failure_damages_no_file(run):
    Path("good.abnf").write_text('r = "a"\n')
    Path("bad.abnf").write_text("r = missing\n")
    Path("g.html").write_text("before")
    Path("link.html").symlink_to("good.abnf")
    assert run("diagram", "bad.abnf", "-o", "g.html").exit_code == 2
    assert run("diagram", "good.abnf", "-o", "link.html").exit_code == 2
    assert Path("g.html").read_text() == "before"
    assert Path("good.abnf").read_text() == 'r = "a"\n'


def texts_of(path):
    return [each.text for each in ElementTree.parse(path).iterfind(".//{*}text")]


def test_an_svg_shows_the_rules_that_are_named(run):
    Path("g.abnf").write_text('r = 2s "<&  >" <a\x1bb>\ns = ALPHA\nt = r\n')
    result = run("diagram", "g.abnf", "--rule", "R", "-o", "r.svg")
    assert result.stdout == "wrote r.svg: 1 rule\n"
    assert texts_of("r.svg") == ["r", "s", "2 times", '"<&\xa0\xa0>"', r"<a\x1bb>"]
    run("diagram", "g.abnf", "--rule", "t", "--rule", "s", "-o", "r.SVG")
    assert texts_of("r.SVG") == ["t", "r", "s", "ALPHA"]
    run("diagram", "g.abnf", "--start", "r", "-o", "r.svg")
    assert texts_of("r.svg")[-2:] == ["s", "ALPHA"]
    assert run("diagram", "g.abnf", "--rule", "u", "-o", "u.svg").exit_code == 2


def test_an_svg_needs_no_style_sheet(run):
    run("diagram", "rfc3986", "--rule", "URI", "-o", "r.svg")
    root = ElementTree.parse("r.svg").getroot()
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert {path.get("fill") for path in root.iterfind(".//{*}path")} == {"none"}
    assert not {"class", "style", "href"} & {a for e in root.iter() for a in e.attrib}


def test_a_page_of_one_rule_has_what_it_links_to(run):
    result = run("diagram", "rfc3986", "--rule", "ls32", "-o", "g.html")
    assert result.stdout == "wrote g.html: 4 rules\n"


@pytest.mark.parametrize("name", ["range.png", "range.txt", "range", "range.html.gz"])
def test_a_name_that_is_neither_html_nor_svg_is_refused(run, tmp_path, name):
    result = run("diagram", "rfc4647", "-o", name)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "FILE.html or FILE.svg" in result.stderr


def test_the_end_of_a_cdata_section_stays_text(run):
    Path("g.abnf").write_text('end = "]]>"\n')
    assert run("diagram", "g.abnf", "-o", "g.svg").exit_code == 0
    assert texts_of("g.svg") == ["end", '"]]>"']


def test_constraints_are_shown(run):
    Path("g.abnf").write_text("r = n <n octets of *OCTET> <same n>\nn = 1*DIGIT\n")
    assert run("diagram", "g.abnf", "--rule", "r", "-o", "g.svg").exit_code == 0
    assert texts_of("g.svg")[1:] == ["n", "OCTET", "<n octets of *OCTET>", "<same n>"]


def test_only_a_page_can_have_boxes_to_try_inputs(run):
    assert run("diagram", "rfc4647", "--try", "-o", "g.svg").exit_code == 2
    assert run("diagram", "rfc4647", "--try", "-o", "g.html").exit_code == 0
    page = Path("g.html").read_text()
    assert page.count("<textarea") == page.count("<section")
