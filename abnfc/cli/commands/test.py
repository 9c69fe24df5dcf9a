import re
import sys
from collections.abc import Iterator
from dataclasses import replace

import click

from abnfc.cli.check_formats import format_option
from abnfc.cli.example_report import FORMATS, ExampleReport
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.rule_runner import avoid_option, chosen, limit_options
from abnfc.cli.semantics_flag import semantics_option, with_semantics
from abnfc.compile import in_memory
from abnfc.diagnostics import UNREAD, GrammarError, Span, in_order, refusal
from abnfc.grammar.analysis import constraints
from abnfc.grammar.avoided_rules import avoiding
from abnfc.grammar.model import Counted, Grammar
from abnfc.link import CheckedGrammar, check_files, read_files
from abnfc.lint.rule_warnings import examples_without_rule
from abnfc.options import Options
from abnfc.protocols import Module
from abnfc.testgen import vectors
from abnfc.testgen.examples.catch_alls import CatchAlls
from abnfc.testgen.examples.comment_examples import in_comments
from abnfc.testgen.examples.example import (
    Example,
    Outcome,
    counts_added_line_end,
    from_marked,
    outcome,
)
from abnfc.testgen.examples.pattern_examples import Searchable, searchable
from abnfc.testgen.examples.unused_rules import unused_rules

_NOTHING = (
    "nothing to test: put the comment 'abnfc: valid RULE' before an example, write"
    " '; valid: \"...\"' under a rule, or pass --examples or --vectors"
)
_SHOWN = {*UNREAD, "instruction"}  # the warnings that may explain a result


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
@click.option(
    "--crlf", is_flag=True, help="End the lines of a document's examples with CRLF."
)
@format_option
@avoid_option
@semantics_option
@limit_options
@grammar_options
def command(
    paths: tuple[str, ...],
    vector_files: tuple[str, ...],
    patterns: tuple[str, ...],
    crlf: bool,
    form: str,
    avoid: tuple[str, ...],
    semantics: tuple[str, ...],
    max_steps: int | None,
    max_depth: int | None,
    options: Options,
) -> None:
    """Run a grammar's examples.

    These are the blocks after a comment `abnfc: valid RULE` or `abnfc: invalid RULE`,
    the comments `; valid: "..."` and `; invalid: "..."`, and what --examples and
    --vectors give.
    """
    report = ExampleReport()
    try:
        examples = list(_in_documents(paths, patterns, crlf, options, report))
        examples += [each for path in vector_files for each in _in_vectors(path)]
        if not examples:
            raise refusal(Span(paths[0]), _NOTHING)
        checked = _with_rules_of(examples, paths, options)
    except GrammarError as failure:
        report.about_files = [*in_order([*report.about_files, *failure.diagnostics])]
    else:
        report.about_files = [*in_order([*report.about_files, *checked.unread])]
        grammar = avoiding(checked.grammar, avoid, checked.start)
        module = in_memory.load(grammar)
        oracle = with_semantics(module, semantics, paths, examples[0].rule, options)
        limits = chosen(max_steps=max_steps, max_depth=max_depth)
        rules = dict(zip(checked.start_as_typed, checked.start, strict=True))
        outcomes = [outcome(e, oracle, rules[e.rule].key, **limits) for e in examples]
        _add_outcomes(report, outcomes, grammar, module, limits)
        report.unused_rules = unused_rules(checked, module, outcomes, **limits)
    FORMATS[form](report)
    sys.exit(report.status)


def _add_outcomes(
    report: ExampleReport,
    outcomes: list[Outcome],
    grammar: Grammar,
    module: Module,
    limits: dict[str, int],
) -> None:
    catch_alls = CatchAlls(grammar)
    has_counts = any(isinstance(each, Counted) for _, each in constraints(grammar))
    for each in outcomes:
        report.add(each)
        example = each.example
        # A vector that says why it is valid was made to take that very branch.
        if each.result != "passed" or not example.is_valid or example.why:
            continue
        if needed := catch_alls.needed_by(each.key, example.text, **limits):
            report.add_catch_all(example, needed)
        if has_counts and counts_added_line_end(each, module, **limits):
            report.add_counted_line_end(example)


def _with_rules_of(
    examples: list[Example], paths: tuple[str, ...], options: Options
) -> CheckedGrammar:
    names = tuple(dict.fromkeys(each.rule for each in examples))
    checked = check_files(
        paths, replace(options, start=names), allow_empty=True, may_be_faulty=True
    )
    if checked.faults:
        raise GrammarError([*checked.faults, *examples_without_rule(checked)])
    return checked


def _in_documents(
    paths: tuple[str, ...],
    patterns: tuple[str, ...],
    crlf: bool,
    options: Options,
    report: ExampleReport,
) -> Iterator[Example]:
    texts: list[Searchable] = []
    for reading in read_files(paths, options, allow_empty=True):
        source = reading.source
        report.about_files += [each for each in source.warnings if each.code in _SHOWN]
        for stated in in_comments(source):
            if isinstance(stated, Example):
                yield stated
            else:
                report.about_files.append(stated)
        yield from (from_marked(each, crlf) for each in source.examples)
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
