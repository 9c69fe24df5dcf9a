"""Compile and run exported validators, all the cases in one program.

As in `consumers.py`, each function gives the cases that were exported with the verdicts.
The files must also pass the language's formatter and linter.
"""

from dataclasses import replace

from abnfc.grammar.model import Grammar
from tests.export.cases import exported
from tests.export.consumers import asked, installed, output


def _written(cases, format_name, folder, suffix):
    """Write `case0.h` and so on, each with its rule renamed `case0` and so on.

    Returns the cases, and for each whether it has a limit on nesting.
    """
    kept, limited = [], []
    for case in cases:
        rule = replace(case.grammar.rules[case.key], name=f"case{len(kept)}")
        renamed = replace(case, grammar=Grammar({**case.grammar.rules, case.key: rule}))
        for text in exported([renamed], format_name)[1]:
            (folder / f"{rule.name}{suffix}").write_text(text, "utf-8")
            kept.append(case)
            limited.append("levels deep" in text)
    return kept, limited


_C_MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
%s
static int answer(int number, const char *text, size_t length) {
  switch (number) {
%s
  }
  abort();
}

static char line[1 << 20];

int main(void) {
  while (fgets(line, sizeof line, stdin)) {
    const char *hex = strchr(line, ' ') + 1;
    size_t length = strlen(hex) / 2;
    // Exactly as long as the text, so that the sanitizer sees a read past its end.
    char *text = length ? (char *)malloc(length) : NULL;
    for (size_t at = 0; at < length; at++) {
      char pair[3] = {hex[2 * at], hex[2 * at + 1], 0};
      text[at] = (char)strtol(pair, NULL, 16);
    }
    printf("%%d", answer(atoi(line), text, length));
    free(text);
  }
  return 0;
}
"""
_C_WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]


def c(cases, folder):
    cases, limited = _written(cases, "c", folder, ".h")
    includes = "".join(f'#include "case{n}.h"\n' * 2 for n in range(len(cases)))
    calls = "".join(
        f"case {n}: return match_case{n}(text, length)"
        + f" + 2 * (check_case{n}(text, length) == ABNFC_TOO_DEEP)" * has_limit
        + ";\n"
        for n, has_limit in enumerate(limited)
    )
    (folder / "main.c").write_text(_C_MAIN % (includes, calls))
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    output(folder, "gcc", "-std=c99", *_C_WARNINGS, *sanitizers, "main.c", "-o", "main")
    output(
        folder, "g++", "-std=c++11", *_C_WARNINGS, "-fsyntax-only", "-xc++", "main.c"
    )
    return cases, asked(cases, folder, folder / "main")


_GO_MAIN = """package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"strconv"
	"strings"
)

var cases = []func([]byte) int{
%s}

func digit(matches bool, more ...error) int {
	if len(more) > 0 && more[0] != nil {
		return 2
	} else if matches {
		return 1
	}
	return 0
}

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		number, digits, _ := strings.Cut(lines.Text(), " ")
		index, _ := strconv.Atoi(number)
		text, _ := hex.DecodeString(digits)
		fmt.Print(cases[index](text))
	}
}
"""


def go(cases, folder):
    cases, limited = _written(cases, "go", folder, ".go")
    calls = "".join(
        f"\tfunc(t []byte) int {{ return digit(MatchCase{n}(t))"
        + f" | digit(CheckCase{n}(t))" * has_limit
        + " },\n"
        for n, has_limit in enumerate(limited)
    )
    (folder / "main.go").write_text(_GO_MAIN % calls)
    (folder / "go.mod").write_text("module cases\n\ngo 1.18\n")
    assert output(folder, "gofmt", "-s", "-l", ".") == ""
    output(folder, "go", "vet", ".")
    return cases, asked(cases, folder, "go", "run", ".")


_RUST_MAIN = """%s
const CASES: &[fn(&[u8]) -> u8] = &[%s];

fn main() {
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let (number, hex) = line.split_once(' ').unwrap();
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        let text: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect();
        print!("{}", CASES[number.parse::<usize>().unwrap()](&text));
    }
}
"""


def rust(cases, folder):
    cases, limited = _written(cases, "rust", folder, ".rs")
    modules = "".join(f"mod case{n};\n" for n in range(len(cases)))
    calls = "".join(
        f"|t| u8::from(case{n}::match_case{n}(t))"
        + f" + 2 * u8::from(case{n}::check_case{n}(t).is_err())" * has_limit
        + ",\n"
        for n, has_limit in enumerate(limited)
    )
    (folder / "main.rs").write_text(_RUST_MAIN % (modules, calls))
    output(folder, "rustfmt", "--check", *sorted(folder.glob("case*.rs")))
    lints = ["-Dwarnings", "-Dclippy::pedantic", "-Aclippy::type_complexity"]
    output(
        folder, "clippy-driver", "--edition=2021", "--emit=metadata", *lints, "main.rs"
    )
    output(folder, "rustc", "--edition=2021", "-Dwarnings", "main.rs")
    return cases, asked(cases, folder, folder / "main")


_JAVASCRIPT_MAIN = """
import assert from "node:assert";
import { readFileSync } from "node:fs";

const encodings = process.argv.slice(2);
const digit = (match, text) => {
  try {
    return Number(match(text));
  } catch (error) {
    assert(error instanceof RangeError, error);
    return 2;
  }
};
let digits = "";
for (const line of readFileSync(0, "utf8").split("\\n").slice(0, -1)) {
  const [number, hex] = line.split(" ");
  const match = (await import(`./case${number}.mjs`))[`matchCase${number}`];
  const bytes = Buffer.from(hex, "hex");
  const text = bytes.toString(encodings[number]);
  digits += digit(match, new Uint8Array(bytes));
  if (Buffer.from(text, encodings[number]).equals(bytes)) {
    assert.equal(digit(match, text), digits.at(-1), line);
  }
  assert.equal(match("\\ud800"), false);
  assert.throws(() => match(null), TypeError);
}
console.log(digits);
"""
_ESLINT_CONFIG = """
import { createRequire } from "node:module";
export default [createRequire(%r)("@eslint/js").configs.recommended];
"""


def javascript(cases, folder):
    tools = installed("node_modules")
    cases, _ = _written(cases, "javascript", folder, ".mjs")
    (folder / "main.mjs").write_text(_JAVASCRIPT_MAIN)
    (folder / "eslint.config.mjs").write_text(_ESLINT_CONFIG % str(tools))
    output(folder, tools / ".bin" / "prettier", "--check", "case*.mjs")
    output(folder, tools / ".bin" / "eslint", "case*.mjs")
    encodings = ["latin1" if case.octets else "utf8" for case in cases]
    return cases, asked(cases, folder, "node", "main.mjs", *encodings)


LANGUAGES = [c, go, rust, javascript]
