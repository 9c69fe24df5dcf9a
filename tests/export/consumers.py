"""The real tools that read exported grammars and patterns.

Each function takes cases, and gives those that were exported with the tool's verdicts on
their texts. `.ci/consumers` installs the tools that are not Python packages.
"""

import ctypes
import ctypes.util
import importlib
import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

import abnfc
from abnfc.export.exactness import NoExport
from abnfc.export.regex import regex
from abnfc.export.regex.dialects import DIALECTS
from abnfc.link import Options, check_text
from tests.export.cases import exported, judged
from tests.shared_data import data_path

DRIVERS = Path(__file__).parent / "drivers"
# As it is before the tests hide the user's caches, without which Go builds its library anew.
_ENVIRONMENT = dict(os.environ)


def missing(what):
    """Skip, or fail in CI."""
    reason = f"{what} is not installed"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or missing(name)


def package(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return missing(f"the Python package {name}")


def installed(name):
    """A file that `.ci/consumers` has put into the folder $ABNFC_CONSUMERS."""
    folder = os.environ.get("ABNFC_CONSUMERS")
    if not folder or not (Path(folder) / name).exists():
        missing(f"$ABNFC_CONSUMERS/{name}")
    return Path(folder).resolve() / name


def output(folder, name, *arguments, input=""):
    """What a program prints. It must succeed, and print no warning."""
    command = [program(str(name)), *map(str, arguments)]
    done = subprocess.run(
        command,
        cwd=folder,
        env=_ENVIRONMENT,
        input=input,
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert (done.returncode, done.stderr) == (0, ""), (done.stdout + done.stderr)[
        -4000:
    ]
    return done.stdout


def asked(cases, folder, *command):
    """Send a driver the lines "CASE HEX", and read a digit for each: 2 is too deep."""
    lines = (f"{n} {t.hex()}\n" for n, case in enumerate(cases) for t in case.encoded())
    digits = output(folder, *command, input="".join(lines)).strip()
    answers = iter({"0": False, "1": True, "2": "too deep"}[each] for each in digits)
    return [[next(answers) for _ in case.verdicts] for case in cases]


def lark(cases, folder):
    module = package("lark")

    def verdicts(case, text):
        parser = module.Lark(text, ambiguity="forest")
        for each in case.verdicts:
            try:
                parser.parse(each)
            except module.UnexpectedInput:
                yield False
            else:
                yield True

    cases, texts = exported(cases, "lark")
    return cases, [list(verdicts(*each)) for each in zip(cases, texts, strict=True)]


def llguidance(cases, folder):
    module = package("llguidance")
    tokenizer = module.LLTokenizer("byte")

    def verdicts(case, text):
        first = module.LLMatcher(
            tokenizer, module.grammar_from("gbnf", text), log_level=0
        )
        assert not first.is_error(), f"{first.get_error()}\n{text}"
        for each in case.encoded():
            matcher = first.deep_copy()
            yield matcher.consume_tokens(list(each)) and matcher.is_accepting()

    cases, texts = exported(cases, "gbnf")
    return cases, [list(verdicts(*each)) for each in zip(cases, texts, strict=True)]


def antlr(cases, folder):
    jar = installed("antlr4.jar")
    cases, texts = exported(cases, "antlr", lambda number: {"file_stem": f"G{number}"})
    for number, text in enumerate(texts):
        (folder / f"G{number}.g4").write_text(text, "utf-8")
    encodings = ["ISO-8859-1" if case.octets else "UTF-8" for case in cases]
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jar]
    return cases, asked(cases, folder, *java, DRIVERS / "RunAntlr.java", *encodings)


_EBNF = r"""
start: rule+
rule: HEAD choice
choice: row ("|" row)*
row: item+
item: (NAME | STRING | NUMBER | SET | "(" choice ")") SUFFIX?
HEAD.2: /[A-Za-z][\w-]* ::=/
NAME: /[A-Za-z][\w-]*/
STRING: /"[^"]*"|'[^']*'/
NUMBER: /#x[0-9a-fA-F]+/
SET: /\[[^\]^]+\]/
SUFFIX: /[?*+]/
%ignore /\s+|\/\*(.|\n)*?\*\//
"""


def ebnf(cases, folder):
    """The W3C's notation has no standard tool, so it is read back into ABNF here."""
    parser = package("lark").Lark(_EBNF, parser="lalr")
    member = r"#x[0-9a-fA-F]+|."

    def code(text):
        return int(text[2:], 16) if len(text) > 1 else ord(text)

    def abnf(node):
        kind = getattr(node, "type", None) or node.data
        if kind == "STRING":
            return (
                "%d" + ".".join(str(ord(c)) for c in node[1:-1]) if node[2:] else '""'
            )
        if kind == "NUMBER":
            return f"%d{code(node)}"
        if kind == "SET":
            ranges = re.findall(f"({member})(?:-({member}))?", node[1:-1])
            return f"({' / '.join(f'%d{code(a)}-{code(b or a)}' for a, b in ranges)})"
        if kind in ("NAME", "HEAD"):
            return f"x-{node}".replace("::=", "=")
        if kind == "item":
            body, suffix, *_ = [*node.children, ""]
            return {"": "", "?": "*1", "*": "*", "+": "1*"}[suffix] + f"({abnf(body)})"
        separator = {"start": "\n", "choice": " / "}.get(kind, " ")
        return separator.join(map(abnf, node.children))

    def verdicts(case, text):
        grammar = check_text(abnf(parser.parse(text)) + "\n", Options()).grammar
        again = judged("", grammar, next(iter(grammar.rules)), case.verdicts)
        return list(again.verdicts.values())

    cases, texts = exported(cases, "ebnf")
    return cases, [verdicts(*each) for each in zip(cases, texts, strict=True)]


def patterns(cases, dialect):
    """The cases that have a pattern, and each pattern. Octets are taken as characters."""
    kept, found = [], []
    for case in cases:
        with suppress(NoExport):
            found.append(regex(case.grammar, case.key, DIALECTS[dialect]).pattern)
            kept.append(case)
    return kept, found


def _searched(cases, dialect, search):
    """`search(pattern)` gives a function that looks for the pattern in a text."""
    cases, found = patterns(cases, dialect)
    return cases, [
        [bool(each) for each in map(search(pattern), case.verdicts)]
        for case, pattern in zip(cases, found, strict=True)
    ]


def re2(cases, folder):
    module = package("re2")
    return _searched(cases, "re2", lambda pattern: module.compile(pattern).search)


def pcre(cases, folder):
    """The system's PCRE2 library, with the UTF option."""
    library = ctypes.CDLL(ctypes.util.find_library("pcre2-8") or missing("libpcre2-8"))
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    library.pcre2_compile_8.restype = library.pcre2_match_data_create_8.restype = (
        pointer
    )
    match_data = pointer(library.pcre2_match_data_create_8(1, None))
    utf, no_match = 0x80000, -1

    def search(pattern):
        error, offset = ctypes.c_int(), size()
        places = ctypes.byref(error), ctypes.byref(offset)
        code = library.pcre2_compile_8(
            pattern.encode(), size(len(pattern)), utf, *places, None
        )
        assert code, (error, offset, pattern)

        def finds(text):
            subject = text.encode(), size(len(text.encode())), size(0)
            result = library.pcre2_match_8(pointer(code), *subject, 0, match_data, None)
            assert result >= no_match, (result, pattern, text)
            return result != no_match

        return finds

    return _searched(cases, "pcre", search)


def i_regexp(cases, folder):
    """Checked against the ABNF of RFC 9485, and run as its section 5.4 says."""
    syntax = abnfc.load("rfc9485", rfc_dirs=data_path("rfcs-more"), start="i-regexp")
    engine = package("re2")

    def search(pattern):
        assert syntax.match_i_regexp(pattern), pattern
        return engine.compile(rf"\A(?:{pattern})\z").search

    return _searched(cases, "i-regexp", search)


def _pattern_jobs(cases, dialect):
    cases, found = patterns(cases, dialect)
    jobs = [
        {"pattern": pattern, "texts": list(case.verdicts)}
        for case, pattern in zip(cases, found, strict=True)
    ]
    return cases, json.dumps(jobs)


def node_regexp(cases, folder):
    cases, jobs = _pattern_jobs(cases, "javascript")
    answers = output(folder, "node", DRIVERS / "run_patterns.mjs", input=jobs)
    return cases, json.loads(answers)


def go_regexp(cases, folder):
    cases, jobs = _pattern_jobs(cases, "re2")
    answers = output(folder, "go", "run", DRIVERS / "run_patterns.go", input=jobs)
    return cases, json.loads(answers)


NOTATIONS = [lark, llguidance, antlr, ebnf]
ENGINES = [re2, pcre, i_regexp, node_regexp, go_regexp]
