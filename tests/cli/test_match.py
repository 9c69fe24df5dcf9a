import os
import tracemalloc
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def grammar(run):
    Path("g").write_text(
        'line = date / X-Other / 1*2"#" [note]\n'
        'date = "D:" 8DIGIT\n'
        'X-Other = 1*ALPHA ":" *VCHAR\n'
        "note = <any remark>\n"
        'link = "<" host ">"\n'
    )


@pytest.mark.parametrize(
    "flags, status",
    [
        ("--rule line --input D:banana", 0),
        ("--rule line --input D:banana --avoid x-OTHER", 1),
        ("--rule line --input D:20240229 --avoid x-*", 0),
        ("--rule line --input D:20240229 --avoid x-* --avoid date", 1),
        ("--rule line --input #hm", 2),
        ("--rule line --input #hm --avoid note", 1),
        ("--rule line --input # --avoid note", 0),
        ("--rule line --input # --avoid *", 1),
        ("--rule date --input D:20240229 --avoid note", 0),
        ("--rule link --input <999.1.1.1>", 0),
        ("--rule link --input <999.1.1.1> --avoid reg-name", 1),
        ("--rule link --input <999.1.1.1> --avoid rfc3986.reg-*", 1),
        ("--rule link --input <9.1.1.1> --avoid reg-name", 0),
    ],
)
def test_an_avoided_rule_matches_nothing(run, flags, status):
    result = run("match", "g", "--import", "rfc3986", *flags.split())
    assert result.exit_code == status and "warning" not in result.stderr


def test_a_glob_that_names_no_rule_gets_a_warning_each_time(run):
    for _ in range(2):
        result = run("match", "rfc3339", "--rule=date-mday", "--input=01", "--avoid=y*")
        assert result.exit_code == 0
        assert result.stderr == "warning: --avoid y* matches no rule\n"


def test_semantics_reject_what_the_words_forbid(run):
    command = "match", "rfc3339", "--rule", "full-date", "--semantics", "rfc3339"
    Path("in").mkdir()
    for day, status in ("2024-02-29", 0), ("2023-02-29", 1), ("today", 1):
        Path("in", day).write_text(day)
        for flags in ("--input", day), ("--file", f"in/{day}"):
            result = run(*command, *flags)
            assert result.exit_code == status
            assert result.stderr.startswith("rejected at line 1") == bool(status)
    assert run(*command, "--dir", "in").stdout.split()[1::2] == [
        "REJECT",
        "ACCEPT",
        "REJECT",
    ]


def test_semantics_and_avoid_go_together(run):
    Path("s.py").write_text('CHECKS = {"date": lambda node: node.text < "D:3"}')
    command = "match g --import rfc3986 --rule line --semantics s.py --input D:99999999"
    assert run(*command.split()).exit_code == 2  # it may yet be an X-Other
    assert run(*command.split(), "--avoid", "x-*").exit_code == 1


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("flags", [[], ["--bytes"]])
@pytest.mark.parametrize(
    "data",
    [
        b"",
        '["é€😀",\r\n 1]'.encode(),
        '[\n"é€😀", 01, "and more of the line"]\n'.encode(),
        b"[" + b"1, " * 99 + b"x" + b", 2" * 99,
        b'["cut',
        b'x "\xc3\xa9\xe2\x82x"',
        b'"\xe2\x82',
    ],
)
def test_a_file_in_pieces_gives_what_the_whole_gives(
    run, monkeypatch, size, flags, data
):
    command = "match", "rfc8259", "--rule", "JSON-text", *flags
    whole = run(*command, "--input", os.fsdecode(data))
    monkeypatch.setattr("abnfc.cli.match_input._PIECE", size)
    cut = run(*command, "--file", "-", input=data)
    assert (cut.exit_code, cut.output) == (whole.exit_code, whole.output)


def test_bad_utf8_is_placed_from_the_start_of_the_file(run):
    data = b" " * 65535 + b"\xe2\x82x"
    result = run("match", "rfc8259", "--rule", "ws", "--file", "-", input=data)
    assert result.exit_code == 2 and "(at byte 65535)" in result.stderr


@pytest.mark.parametrize("start, status", [("[", 0), ("x", 1)])
def test_memory_does_not_grow_with_the_file(run, start, status):
    def peak(count):
        Path("in").write_text(start + '{"a": [1, true]}, ' * count + "0]")
        tracemalloc.start()
        try:
            result = run("match", "rfc8259", "--rule", "JSON-text", "--file", "in")
            assert result.exit_code == status
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # which compiles the rule
    assert peak(200_000) - peak(20_000) < 500_000  # the file grows by 3 MB


def test_standard_input_holds_the_grammar_or_the_input(run):
    command = "match", "-", "--rule", "a"
    assert run(*command, "--input", "", input='a = ""').exit_code == 0
    assert run(*command, "--file", "-", input='a = ""').exit_code == 2


def test_a_grammar_of_octets_suggests_bytes(run):
    Path("g").write_text("word = 1*(ALPHA / %xC2-DF %x80-BF)\n")
    Path("input").write_text("\xe9a", "utf-8")
    match = "match", "g", "--rule", "word"
    for given in ("--input", "\xe9a"), ("--file", "input"):
        result = run(*match, *given)
        assert result.exit_code == 1 and "--bytes" in result.stderr
    assert "--bytes" not in run(*match, "--input", "\xe91").stderr


def test_a_rejection_names_the_erratum_that_would_change_it(run, publish, report):
    publish(9901, 'pair = key "=" value\nkey = "k" "1"\nvalue = "v" "1"')
    report(11, 9901, 'key = "k" "1"', 'key = "k" DIGIT')
    report(12, 9901, 'value = "v" "1"', 'value = "v" DIGIT')

    def notes(text):
        result = run("match", "rfc9901", "--rule", "pair", "--input", text)
        assert result.exit_code == 1
        return "".join(result.stderr.partition("note: ")[1:])

    assert notes("k1=v2").endswith("pass --errata 12\n")
    assert "errata 11, 12" in notes("k2=v2")
    assert not notes("k1=x")
