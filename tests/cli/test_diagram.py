from pathlib import Path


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
    assert run("diagram", "bad.abnf", "-o", "g.html").exit_code == 2
    assert run("diagram", "good.abnf", "-o", "good.abnf").exit_code == 2
    assert Path("g.html").read_text() == "before"
    assert Path("good.abnf").read_text() == 'r = "a"\n'
