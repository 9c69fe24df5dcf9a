"""What a module says of where it came from."""

import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from abnfc.compile import module_parts
from abnfc.grammar.analysis import calls
from abnfc.grammar.model import Grammar
from abnfc.link import CheckedGrammar
from abnfc.options import Options, as_flags, file_names


@dataclass(frozen=True)
class Header:
    source: str
    command: str  # that builds it again, on any machine
    documents: list[str]  # lines
    example: str  # the key of the rule to show


def header(
    checked: CheckedGrammar,
    paths: Sequence[str],
    options: Options,
    wanted: module_parts.Parts,
) -> Header:
    files = file_names(paths)
    words = ["abnfc", "build", *files, *as_flags(options)]
    if wanted != module_parts.ALL:
        words += ["--parts", ",".join(wanted)]
    lines = []
    for document in checked.documents:
        if not document.is_plain_grammar:
            lines += [document.name, f"    sha256 {document.sha256}"]
            lines += [f"    {line}" for line in textwrap.wrap(document.notice, 80)]
    example = checked.start[0].key if checked.start else _main_rule(checked.narrowed)
    return Header(", ".join(files), shlex.join(words), lines, example)


def _main_rule(grammar: Grammar) -> str:
    """The first that is made of several others, since small parts may come before it."""
    own = [rule for rule in grammar.rules.values() if not rule.origin]
    rules = own or list(grammar.rules.values())
    return max(rules, key=lambda rule: min(len(set(calls(rule.body))), 2)).key
