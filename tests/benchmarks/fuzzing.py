"""What it costs to fuzz a program, beside fuzzing a Python function."""

import json
import shutil
import subprocess
import sys
import time

from tests.benchmarks.measuring import Row
from tests.differential.peers import NotInstalled

# The same faulty parser in both languages, so that both runs shrink the same findings.
STAMP = r"\A[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}(\.[0-9]*)?(Z|[+-][0-9]{2}:?[0-9]{2})"
PYTHON = f"import re\nstamp = lambda text: bool(re.match({STAMP!r}, text))\n"
GO = """package main

import ("bufio"; "encoding/hex"; "fmt"; "mime"; "net/mail"; "os"; "regexp")

var stamp = regexp.MustCompile(`STAMP`)

func answer(data []byte) string {
    var err error
    switch os.Args[1] {
    case "stamp": if !stamp.Match(data) { return "REJECT" }
    case "mime": _, _, err = mime.ParseMediaType(string(data))
    case "mail": _, err = mail.ParseAddress(string(data))
    }
    if err != nil { return "REJECT" }
    return "ACCEPT"
}

func main() {
    if len(os.Args) > 2 {
        starts, _ := os.OpenFile("starts", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
        starts.WriteString(".")
        files, _ := os.ReadDir(os.Args[2])
        for _, file := range files {
            data, _ := os.ReadFile(os.Args[2] + "/" + file.Name())
            fmt.Println(file.Name(), answer(data))
        }
        return
    }
    for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
        data, _ := hex.DecodeString(lines.Text())
        fmt.Println(answer(data))
    }
}
""".replace("STAMP", STAMP)


def _build(scratch):
    if not shutil.which("go"):
        raise NotInstalled("needs Go")
    (scratch / "subject.go").write_text(GO)
    (scratch / "twin.py").write_text(PYTHON)
    subprocess.run(["go", "build", "subject.go"], cwd=scratch, check=True)


def _fuzz(scratch, grammar, rule, *flags):
    """The seconds that the whole command takes, and its findings."""
    command = [sys.executable, "-c", "from abnfc.cli import main; main()", "fuzz"]
    command += [grammar, "--rule", rule, "--report=-", *flags]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    assert done.returncode == 1, done.stderr
    return seconds, [each["input"] for each in json.loads(done.stdout)["findings"]]


def served_subject(scratch):
    _build(scratch)
    run = scratch, "rfc3339", "date-time", "--count=10000"
    function, expected = _fuzz(*run, "--python=twin:stamp")
    served, found = _fuzz(*run, "--serve-command=./subject stamp")
    assert found == expected
    yield Row(
        "fuzzing a served Go subject with 10,000 inputs",
        "the same parser as a Python function",
        served / function,
        f"{served:.1f} s against {function:.1f} s, with {len(found)} findings shrunk",
        is_cost=True,
    )


def batch_subject(scratch):
    _build(scratch)
    for package, grammar, rule in (
        ("mime", "rfc9110", "media-type"),
        ("mail", "rfc5322", "mailbox"),
    ):
        (starts := scratch / "starts").write_text("")
        flags = "--count=300", f"--batch-command=./subject {package}"
        seconds, found = _fuzz(scratch, grammar, rule, *flags)
        count = len(starts.read_text())
        yield Row(
            f"starts of a batch subject for 300 inputs: Go's `{package}`",
            "60 starts",
            count / 60,
            f"{count} starts, {len(found)} findings, {seconds:.1f} s",
            is_cost=True,
        )
