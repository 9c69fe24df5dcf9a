import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import click

from abnfc.cli.check_formats import warn_of_unread
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.rule_runner import avoid_option, chosen, limit_options
from abnfc.cli.semantics_flag import semantics_option, with_semantics
from abnfc.compile import in_memory
from abnfc.grammar.avoided_rules import avoiding
from abnfc.link import check_files, read_files
from abnfc.options import Options
from abnfc.testgen import vectors
from abnfc.testgen.examples.comment_examples import in_comments
from abnfc.testgen.examples.example import Example, outcome
from abnfc.testgen.examples.pattern_examples import Searchable, searchable

_NOTHING = (
    "nothing to test: write '; valid: \"...\"' or '; invalid: \"...\"' under a rule,"
    " or pass --examples or --vectors"
)


@click.command("test")
@grammar_argument
@click.option(
    "--vectors",
    "vector_files",
    multiple=True,
    metavar="FILE",
    help="Run these vectors, as `abnfc suite` writes them.",
)
@click.option(
    "--examples",
    "patterns",
    multiple=True,
    metavar="RULE=REGEX",
    help="Each match in the document, or its first group, must match the rule.",
)
@click.option("--crlf", is_flag=True, help="End the lines of --examples with CRLF.")
@avoid_option
@semantics_option
@limit_options
@grammar_options
def command(
    paths: tuple[str, ...],
    vector_files: tuple[str, ...],
    patterns: tuple[str, ...],
    crlf: bool,
    avoid: tuple[str, ...],
    semantics: tuple[str, ...],
    max_steps: int | None,
    max_depth: int | None,
    options: Options,
) -> None:
    """Run a grammar's examples.

    These are its comments `; valid: "..."` and `; invalid: "..."`, and what --examples
    and --vectors give. Exit status: 0 all pass, 1 some fail, 2 some are undecided or
    there are none.
    """
    examples = list(_in_documents(paths, patterns, crlf, options))
    examples += [each for path in vector_files for each in _in_vectors(path)]
    if not examples:
        raise Failure(_NOTHING)
    names = tuple(dict.fromkeys(each.rule for each in examples))
    checked = check_files(paths, replace(options, start=names))
    keys = {name: rule.key for name, rule in zip(names, checked.start, strict=True)}
    plain = in_memory.load(avoiding(checked.grammar, avoid, checked.start))
    oracle = with_semantics(plain, semantics, paths, names[0], options)
    limits = chosen(max_steps=max_steps, max_depth=max_depth)
    counts = Counter({"passed": 0, "failed": 0})
    for example in examples:
        found = outcome(example, oracle, keys[example.rule], **limits)
        counts[found.result] += 1
        if found.result != "passed":
            click.echo(found)
    click.echo(", ".join(f"{count} {result}" for result, count in counts.items()))
    sys.exit(2 if counts["undecided"] else 1 if counts["failed"] else 0)


def _in_documents(
    paths: tuple[str, ...], patterns: tuple[str, ...], crlf: bool, options: Options
) -> Iterator[Example]:
    texts: list[Searchable] = []
    for reading in read_files(paths, options):
        source = reading.source
        warn_of_unread(source.warnings)
        yield from in_comments(source)
        if patterns:
            texts += searchable(source.file, reading.document.text, reading.follow)
    for given in patterns:
        rule, pattern = _rule_and_pattern(given)
        found = [each for text in texts for each in text.examples(rule, pattern)]
        if not found:
            raise Failure(f"nothing to test: --examples {given} finds no text")
        for example in found:
            text = str(example.text).replace("\n", "\r\n" if crlf else "\n")
            yield example._replace(text=text)


def _rule_and_pattern(given: str) -> tuple[str, re.Pattern[str]]:
    rule, _, expression = given.partition("=")
    if not (rule.strip() and expression):
        raise Failure(f"--examples takes RULE=REGEX, not {given}")
    try:
        return rule.strip(), re.compile(expression, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as failure:
        raise Failure(f"--examples {given}: bad expression: {failure}") from None


def _in_vectors(path: str) -> list[Example]:
    try:
        found = [
            Example(each.rule, each.input, each.valid, path, line, each.why or "")
            for line, each in vectors.read(path)
        ]
    except vectors.VectorError as failure:
        raise Failure(str(failure)) from None
    if not found:
        raise Failure(f"nothing to test: {path} has no vectors")
    return found
