"""What a module says of where it came from."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from abnfc.compile import licences
from abnfc.grammar.analysis import calls
from abnfc.grammar.model import Grammar
from abnfc.link import CheckedGrammar
from abnfc.options import Options, as_flags, file_names


@dataclass(frozen=True)
class Header:
    source: str
    command: str  # that builds it again, on any machine
    spdx: str
    documents: list[str]  # lines
    example: str  # the key of the rule to show


def header(
    checked: CheckedGrammar,
    paths: Sequence[str],
    options: Options,
    flags: Sequence[str],
) -> Header:
    """`flags` are those that choose the kind of module."""
    files = file_names(paths)
    return Header(
        source=", ".join(files),
        command=shlex.join(["abnfc", "build", *files, *as_flags(options), *flags]),
        spdx=licences.spdx(checked.documents),
        documents=licences.notice_lines(checked.documents),
        example=checked.start[0].key if checked.start else _main_rule(checked.narrowed),
    )


def _main_rule(grammar: Grammar) -> str:
    """The first that is made of several others, since small parts may come before it."""
    own = [rule for rule in grammar.rules.values() if not rule.origin]
    rules = own or list(grammar.rules.values())
    return max(rules, key=lambda rule: min(len(set(calls(rule.body))), 2)).key
