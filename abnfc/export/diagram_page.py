"""One self-contained HTML page with each rule's diagram, text, links and examples."""

import base64
import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass

from abnfc._resources import folder
from abnfc._showing import printable
from abnfc.compile import in_memory, licences
from abnfc.compile.rendering import new_environment
from abnfc.export.export_job import ExportJob
from abnfc.export.formats import export
from abnfc.export.railroad import diagram
from abnfc.export.rule_comments import CommentedDefinitions
from abnfc.grammar.analysis import uses
from abnfc.grammar.model import Grammar, Rule, Text, walk
from abnfc.grammar.tables import tables
from abnfc.link import CheckedGrammar
from abnfc.protocols import Module

_EXAMPLES = 3
_TRIES = 12
_EXAMPLE_SIZE = 40
_MAX_EXAMPLE = 200


@dataclass(frozen=True)
class _Section:
    rule: Rule
    texts: list[str]
    svg: str
    uses: list[Rule]
    users: list[Rule]
    examples: list[str]


@dataclass(frozen=True)
class _TryBoxes:
    script: str
    script_hash: str  # the page's security policy lets only this script run
    starts: dict[str, int]  # by key, for each rule that has a table
    refused: dict[str, str]  # by key, why a rule has none
    uses_crlf: bool


def page(checked: CheckedGrammar, title: str, with_try_boxes: bool = False) -> str:
    grammar = checked.narrowed
    used = {key: uses(rule.body) for key, rule in grammar.rules.items()}
    users: dict[str, list[Rule]] = {key: [] for key in grammar.rules}
    for key, callees in used.items():
        for callee in callees:
            users[callee].append(grammar.rules[key])
    oracle, commented = in_memory.load(grammar), CommentedDefinitions()
    sections = [
        _Section(
            rule,
            _texts(checked, rule, commented),
            diagram(checked, rule),
            [grammar.rules[callee] for callee in used[key]],
            users[key],
            _examples(oracle, key),
        )
        for key, rule in grammar.rules.items()
    ]
    templates = new_environment(html=True)
    return templates.get_template("diagram.html.j2").render(
        title=printable(title),
        sections=sections,
        boxes=_try_boxes(checked) if with_try_boxes else None,
    )


def _texts(
    checked: CheckedGrammar, rule: Rule, commented: CommentedDefinitions
) -> list[str]:
    """The rule's ABNF, and each of its definitions that has comments, as written."""
    written = [commented.text(*each) for each in checked.definitions(rule.key)]
    texts = list(dict.fromkeys(filter(None, written)))
    if len(written) != 1 or not texts:
        texts.insert(0, rule.text)
    return ["\n".join(map(printable, text.split("\n"))) for text in texts]


def _try_boxes(checked: CheckedGrammar) -> _TryBoxes:
    grammar = checked.narrowed
    table, refused = tables(grammar, grammar.rules)
    notices = tuple(licences.notice_lines(checked.documents))
    validator = export(ExportJob(grammar, (), notices, table=table), "javascript")
    script = validator + (folder("templates") / "diagram_try.js").read_text("utf-8")
    # In a comment, either of these could still change where the script element ends.
    script = re.sub(r"<(?=[/!])", r"<\\", script)
    digest = hashlib.sha256(script.encode()).digest()
    return _TryBoxes(
        script,
        base64.b64encode(digest).decode(),
        dict(table.starts),
        {key: str(why) for key, why in refused.items()},
        _reads_carriage_returns(grammar),
    )


def _reads_carriage_returns(grammar: Grammar) -> bool:
    leaves = (each for rule in grammar.rules.values() for each in walk(rule.body))
    return any(isinstance(each, Text) and "\r" in each.value for each in leaves)


def _examples(oracle: Module, key: str) -> list[str]:
    """A few short strings, as JSON. They depend only on the rules that this one reaches."""
    generator = oracle.Generator(
        0,
        style="plain",
        depth=8,
        spread=2,
        preserve_case=True,
        max_output_len=_MAX_EXAMPLE,
        max_steps=2000,
    )
    texts = set()
    with suppress(oracle.CannotGenerate):
        for _ in range(_TRIES):
            texts.add(json.dumps(generator.generate(key)))
    ranked = sorted(texts, key=lambda text: (len(text), text))
    # Escapes are hard to read, and the very shortest strings show little.
    plain = [t for t in ranked if "\\u" not in t and len(t) <= _EXAMPLE_SIZE]
    pool = plain if len(plain) >= _EXAMPLES else ranked[:_EXAMPLES]
    last = len(pool) - 1
    picks = (pool[n * last // (_EXAMPLES - 1)] for n in range(_EXAMPLES) if pool)
    return list(dict.fromkeys(picks))
