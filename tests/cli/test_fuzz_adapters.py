"""The adapters of docs/how-to/subjects.md are built and fuzzed as they are printed."""

import json
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.export.consumers import output, program
from tests.shared_data import ROOT
from tests.test_docs import blocks


class Language(NamedTuple):
    """The parser takes %xFF %x00 *OCTET, and crashes if the third octet is "7"."""

    file: str
    parser: str
    build: str
    command: str
    crash: str


LANGUAGES = {
    "go": Language(
        "parser.go",
        """package main
        func parse(d []byte) bool {
            ok := len(d) > 1 && d[0] == 255 && d[1] == 0
            if ok && len(d) > 2 && d[2] == '7' { panic("boom") }
            return ok
        }""",
        "go build -o serve serve.go parser.go",
        "./serve",
        "panic: boom (parser.go:4)",
    ),
    "rustc": Language(
        "parser.rs",
        r"""pub fn parse(d: &[u8]) -> bool {
            assert!(!d.starts_with(b"\xff\x007"), "boom");
            d.starts_with(b"\xff\0")
        }""",
        "rustc serve.rs",
        "./serve",
        "panicked at parser.rs:2",
    ),
    "node": Language(
        "parser.js",
        """exports.parse = (d) => {
            const ok = d[0] === 255 && d[1] === 0;
            if (ok && d[2] === 55) throw new RangeError("boom");
            return ok;
        };""",
        "true",
        "node serve.js",
        "exit status 1: RangeError: boom",
    ),
    "javac": Language(
        "Parser.java",
        """class Parser { static boolean parse(byte[] d) {
            boolean ok = d.length > 1 && d[0] == -1 && d[1] == 0;
            if (ok && d.length > 2 && d[2] == '7') throw new ArithmeticException("boom");
            return ok;
        } }""",
        "javac Serve.java Parser.java",
        "java -cp . Serve",
        "exit status 1: java.lang.ArithmeticException: boom",
    ),
    "cc": Language(
        "parser.c",
        """#include <stdlib.h>
        int parse(const unsigned char *d, size_t n) {
            int ok = n > 1 && d[0] == 255 && d[1] == 0;
            if (ok && n > 2 && d[2] == '7') abort();
            return ok;
        }""",
        "cc -Wall -Werror -o serve serve.c parser.c",
        "./serve",
        "killed by SIGABRT",
    ),
}


@pytest.mark.parametrize("tool", LANGUAGES)
def test_an_adapter_passes_octets_and_survives_a_crash(run, tool):
    program(tool)
    language = LANGUAGES[tool]
    for _, settings, content in blocks(ROOT / "docs/how-to/subjects.md"):
        Path(settings["file"]).write_text(content)
    Path(language.file).write_text(language.parser)
    output(".", *language.build.split())
    Path("g.abnf").write_text("r = %xFF.00 *OCTET\n")
    Path("corpus").mkdir()
    for name, rest in ("crash", b"7"), ("long", b"\n" * 100_000):
        Path("corpus", name).write_bytes(b"\xff\0" + rest)
    flags = "--bytes", "--count", 40, "--corpus", "corpus", "--timeout", 60
    subject = "--serve-command", language.command
    result = run("fuzz", "g.abnf", "--rule", "r", *flags, *subject, "--report", "-")
    report = json.loads(result.stdout)
    [finding] = report["findings"]
    assert (finding["kind"], finding["input"]) == ("crashed", "\xff\x007")
    assert language.crash in finding["detail"]
    assert report["agreed"] + finding["count"] == 42
