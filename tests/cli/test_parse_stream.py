"""`abnfc parse` on grammars with constraints, and with --stream."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

STREAM = "parse", "g.abnf", "--rule", "m", "--stream"


@pytest.fixture(autouse=True)
def grammar(run):
    Path("g.abnf").write_text(
        'm = n ":" <n octets of *OCTET> ","\nn = 1*DIGIT\n'
        'folded = <(word "." word) ignoring "-">\nword = 1*ALPHA\n'
    )


def test_json_has_one_line_for_each_message(run):
    result = run(*STREAM, "--json", "--bytes", "--file", "-", input=b"1:\xff,2:,,,")
    trees = list(map(json.loads, result.stdout.splitlines()))
    assert result.exit_code == 0 and [t["text"] for t in trees] == ["1:\xff,", "2:,,,"]


@pytest.mark.parametrize(
    "flags, status, message",
    [
        (["--input", "0:,x"], 1, "rejected at line 1, column 4"),
        (["--input", "0:,3:a"], 1, "expected 2 more characters"),
        (["--input", "0:,999:" + "a" * 500, "--max-steps", 200], 2, "max_steps"),
    ],
)
def test_the_messages_before_a_fault_are_printed(run, flags, status, message):
    result = run(*STREAM, *flags)
    assert (result.exit_code, result.stdout) == (status, "m 0:3 '0:,'\n  n 0:1 '0'\n")
    assert message in result.stderr


@pytest.mark.timeout(120)
def test_trees_and_faults_show_while_the_input_is_still_open():
    command = [Path(sys.executable).with_name("abnfc"), *STREAM, "--file", "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        process.stdin.write(b"1:a,")
        assert process.stdout.readline() == b"m 0:4 '1:a,'\n"
        process.stdin.write(b"0:,x")
        assert process.wait() == 1


def test_texts_are_shown_without_what_is_ignored(run):
    result = run("parse", "g.abnf", "--rule", "folded", "--input", "a-b.c-d")
    assert result.stdout == "folded 0:7 'ab.cd'\n  word 0:3 'ab'\n  word 4:7 'cd'\n"
