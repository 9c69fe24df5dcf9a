"""Every command that takes --semantics holds to them in the same way."""

import json
from pathlib import Path

import pytest

GRAMMAR = """
n     = 1*2DIGIT ; valid: "50"
                 ; invalid: "51"
pair  = n n
other = "x"
"""
COMMANDS = {
    "match": "--rule n --input 7",
    "gen": "--rule n",
    "fuzz": "--rule n --python builtins:int --count 10",
    "suite": "--rule n -o vectors.jsonl --count 10",
    "test": "",
}


@pytest.fixture
def command(run):
    Path("g.abnf").write_text(GRAMMAR)
    Path("s.py").write_text("CHECKS = {'n': lambda n: int(n.text) <= 50, 'other': len}")
    return lambda name, flags="": run(
        name, "g.abnf", "--semantics", "s.py", *flags.split()
    )


def is_valid(text):
    return text.isascii() and text.isdigit() and len(text) <= 2 and int(text) <= 50


def test_match(command):
    assert command("match", "--rule n --input 50").exit_code == 0
    result = command("match", "--rule n --input 51")
    assert result.exit_code == 1 and "fails the check of n (s.py:1)" in result.stderr
    result = command("match", "--rule pair --input 911")
    assert result.exit_code == 2 and "another tree" in result.stderr


def test_gen(command):
    def texts(flags):
        printed = command("gen", f"--rule n --count 100 --jsonl {flags}").stdout
        return [json.loads(line) for line in printed.splitlines()]

    assert len(valid := texts("")) == 100 and all(map(is_valid, valid))
    assert "51" in (invalid := texts("--invalid")) and not any(map(is_valid, invalid))


def test_suite_and_test(command):
    assert command("suite", "--rule n -o v.jsonl --count 60").exit_code == 0
    vectors = [json.loads(line) for line in Path("v.jsonl").read_bytes().splitlines()]
    assert all(each["valid"] == is_valid(each["input"]) for each in vectors)
    assert any(each["input"] in map(str, range(51, 100)) for each in vectors)
    assert command("test", "--vectors v.jsonl").exit_code == 0


def test_fuzz(command):
    Path("p.py").write_text(
        "import re\nf = lambda t: bool(re.fullmatch('[0-9]{1,2}', t))"
    )
    result = command("fuzz", "--rule n --python p:f --count 100 --report -")
    [finding] = json.loads(result.stdout)["findings"]
    assert finding["kind"] == "invalid-accepted" and int(finding["input"]) > 50


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("fault", ["'n': lambda n: 1 / 0}", "'n': }", "'m': len}"])
def test_a_faulty_file(command, name, fault):
    Path("s.py").write_text("CHECKS = {\n" + fault)
    result = command(name, COMMANDS[name])
    assert result.exit_code == 2 and result.stderr.startswith("error: s.py:2: ")
