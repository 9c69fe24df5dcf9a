import tarfile
from pathlib import Path

import pytest

from tests.shared_data import data_path


@pytest.fixture
def compare(run):
    def invoke(old, new, *flags):
        Path("old.abnf").write_text(old + "\n")
        Path("new.abnf").write_text(new + "\n")
        return run("compare", "old.abnf", "new.abnf", "--rule", "R", *flags)

    return invoke


def test_a_difference_is_exit_1(compare):
    result = compare("r = *DIGIT", "s = 1*DIGIT / LF", "--new-rule", "s")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        'only old accepts: "" (shortest)',
        r'only new accepts: "\n" (shortest)',
        "different",
    ]


def test_a_proof_is_exit_0(compare):
    result = compare('r = 1*"a"', 'r = *"a" "a"')
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "same")


@pytest.mark.parametrize(
    "old, new, why",
    [
        ('r = *99999"a"', 'r = *99998"a"', "and tried 3 generated strings"),
        ("r = <this>", 'r = "a"', "depends on unknowns: <this> in rule r"),
    ],
)
def test_no_difference_and_no_proof_is_exit_2(compare, old, new, why):
    result = compare(old, new, "--max-steps", 1000, "--count", 3)
    assert result.exit_code == 2
    assert why in result.stdout and "searched every length" in result.stdout
    assert "same" not in result.stdout


def test_shortest_is_said_only_when_known(compare):
    limited = compare('r = 500"a"', 'r = "b"', "--max-steps", 100)
    open_ended = compare('r = "aaa" / "c" <x>', 'r = "b"')
    for result in limited, open_ended:
        assert result.exit_code == 1
        assert "shortest" not in result.stdout.splitlines()[0]


def test_a_missing_rule_names_its_grammar(compare):
    result = compare('r = "a"', 's = "a"')
    assert result.exit_code == 2 and "new.abnf" in result.stderr


def test_two_editions_of_json(run):
    old = data_path("grammars/json-rfc4627-abnfparsec.abnf")
    result = run("compare", old, "rfc8259", "--rule", "JSON-text")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "only old accepts: nothing (proved by induction on the rules)",
        'only new accepts: "0" (shortest)',
        "different: new accepts all that old does, and more",
    ]


@pytest.fixture
def whole(run):
    def invoke(old, new, *flags):
        Path("old.abnf").write_text(old + "\n")
        Path("new.abnf").write_text(new + "\n")
        return run("compare", "old.abnf", "new.abnf", *flags)

    return invoke


@pytest.mark.parametrize(
    "new, status, first",
    [
        ("r = 1*DIGIT", 0, "1 unchanged"),
        ("s = 1*DIGIT", 0, "renamed: r -> s"),
        ("r = 1*d\nd = DIGIT", 0, "added: d"),
        ("r = 1*DIGIT\nd = DIGIT", 1, "added: d"),
        ("r = *DIGIT", 1, "changed: r"),
        ("r = 1*DIGIT / <more>", 2, "undecided: r"),
    ],
)
def test_whole_grammars(whole, new, status, first):
    result = whole("r = 1*DIGIT", new)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (status, first)


def test_a_new_rule_needs_a_rule(whole):
    assert "needs --rule" in whole("r = SP", "s = SP", "--new-rule", "s").stderr


def test_options_for_one_side(whole, run):
    text = "r = 1#d\nd = DIGIT"
    Path("fix").write_text("d = BIT\n")
    both = run("compare", "rfc3339", "rfc3339", "--override", "fix")
    assert both.exit_code == 0 and "--new-override" in both.stderr
    assert 'only old accepts: "2"' in whole(text, text, "--new-override", "fix").stdout
    one = whole(text, text, "--old-override", "fix", "--rule", "r")
    assert 'only new accepts: "2"' in one.stdout
    lists = whole(text, text, "--lists", "recipient", "--new-lists", "sender")
    assert "only new accepts: nothing" in lists.stdout and lists.exit_code == 1


def test_an_override_of_a_borrowed_rule_is_blamed(whole):
    Path("fix").write_text("port = 1*DIGIT\n")
    flags = "--import", "rfc3986", "--new-override", "fix"
    lines = whole("r = authority", "r = authority", *flags).stdout.splitlines()
    assert lines[0] == "changed: port"
    assert "changed only because of rfc3986.port: r, rfc3986.authority" in lines


def test_the_edited_rules_come_first_and_the_others_are_folded(whole):
    old = 'r = s "."\ns = n "-" n\nn = DIGIT'
    lines = whole(old, old + " / x\nx = ALPHA").stdout.splitlines()
    assert lines[0] == "changed: n"
    assert lines[3:5] == ["added: x", "changed only because of n: r, s"]


def test_a_long_run_reports_its_progress(whole, monkeypatch):
    assert not whole("r = DIGIT", "r = ALPHA").stderr
    monkeypatch.setattr("abnfc.cli.commands.compare._QUIET_SECONDS", -1)
    assert "Comparing old with new: 0 of 1" in whole("r = DIGIT", "r = ALPHA").stderr


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    """Two RFCs that were replaced, each with its successor."""
    folder, successors = tmp_path_factory.mktemp("rfcs"), {2822: 5322, 4646: 5646}
    with tarfile.open(data_path("rfcs.tar.xz"), "r|xz") as archive:
        for member in archive:
            if (name := Path(member.name).name) in ("rfc2822.txt", "rfc4646.txt"):
                (folder / name).write_bytes(archive.extractfile(member).read())
    return {
        old: (folder / f"rfc{old}.txt", data_path(f"documents/rfc{new}.txt"))
        for old, new in successors.items()
    }


def test_two_editions_of_language_tags(run, editions):
    shown = run("compare", *editions[4646]).stdout
    assert 'changed: extlang\n  only old accepts: "" (shortest)\n' in shown
    assert 'changed: grandfathered\n  only old accepts: "a-00" (shortest)\n' in shown
    assert "changed only because of " in shown and "changed: Language-Tag" not in shown
    assert "rewritten but equal: language\n" in shown and "undecided" not in shown


def test_two_editions_of_mail(run, editions):
    result = run("compare", *editions[2822], "--max-steps", 12_000, "--count", 10)
    lines = result.stdout.splitlines()
    assert result.exit_code == 1 and "renamed: NO-WS-CTL -> obs-NO-WS-CTL" in lines
    assert "changed: obs-qp" in lines and "changed: from" not in lines
    undecided = {line.split()[1] for line in lines if line.startswith("undecided:")}
    assert undecided <= {"message", "fields", "obs-fields", "body"}


def test_rules_that_were_not_read_are_pointed_out(run):
    Path("old.md").write_text('```abnf\nr = "a"\n{::include more.abnf}\n```\n')
    Path("new.md").write_text('```abnf\nr = "a"\n```\n\n```\nr =/ 1*DIGIT\n```\n')
    old, new = run("compare", "old.md", "new.md").stderr.splitlines()
    assert old.startswith("warning: old.md:3: what this includes was not read")
    assert new.startswith("warning: new.md:6: this looks like ABNF, but was left out")
