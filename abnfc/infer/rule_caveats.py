"""Comments that make a rule narrower or wider than its ABNF, such as "in any order".

A module follows the ABNF alone, so its user should know where a comment says more.
"""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from abnfc.diagnostics import Span
from abnfc.infer.document_text import DocumentText
from abnfc.infer.passages import comments

_CHANGES_THE_RULE = re.compile(
    r"""\b(?: except(?:ing)? | exclud(?:es|ing) | other\ than | but\ not | unless
            | any\ order | order\ is\ (?:not|un) \w*
            | (?:must|may|shall)\ (?:not|only) | cannot | not\ (?:allowed|permitted)
            | at\ (?:most|least) | (?:no|not)\ (?:more|longer)\ than | not\ exceed
            | (?:limited|restricted)\ to | (?:only|more\ than)\ once
            | in\ bits | bits?\ (?:in\ length|long|wide)
            | (?<!not\ )case[-\ ]sensitive
            | (?:modified|amended|enhanced|relaxed)\ by )\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Caveat(NamedTuple):
    span: Span  # of the comment
    rule: str
    comment: str


def caveats(text: DocumentText, names: Set[str]) -> Iterator[Caveat]:
    """The caveats in the rules with these names, which are in lower case."""
    file = text.source.file
    rules = {
        each.span.line: each.name
        for each in text.definitions
        if each.span.file == file and each.name.lower() in names
    }
    for passage in comments(text.source.blocks):
        comment = " ".join(word for ln in passage.lines for word in ln.text.split())
        if passage.rule_line in rules and _CHANGES_THE_RULE.search(comment):
            span = Span(file, passage.lines[0].number)
            yield Caveat(span, rules[passage.rule_line], comment)
