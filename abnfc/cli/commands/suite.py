from collections import Counter
from dataclasses import replace

import click

from abnfc._files import replacing
from abnfc._showing import printable
from abnfc.cli.generation_flags import Steering, steering_options
from abnfc.cli.grammar_flags import Failure, grammar_argument, grammar_options
from abnfc.cli.rule_runner import load_rule, rule_option
from abnfc.cli.semantics_flag import semantics_option, with_semantics
from abnfc.grammar.model import Grammar
from abnfc.link import check_files
from abnfc.options import Options
from abnfc.testgen import suite, vectors
from abnfc.testgen.semantics import specify


@click.command("suite")
@grammar_argument
@rule_option
@click.option(
    "-o", "--output", metavar="FILE", help="Write this file, not standard output."
)
@click.option(
    "--count",
    type=click.IntRange(1, suite.MAX_COUNT),
    default=1000,
    show_default=True,
    metavar="N",
    help="How many vectors.",
)
@click.option(
    "--fields",
    multiple=True,
    metavar="A,B",
    help="Give the text of these rules in each valid vector.",
)
@click.option(
    "--seed", default=0, show_default=True, help="The same seed gives the same vectors."
)
@steering_options
@semantics_option
@click.option("--bytes", "octets", is_flag=True, help="Write octets, in base64.")
@grammar_options
def command(
    paths: tuple[str, ...],
    rule: str,
    output: str | None,
    count: int,
    fields: tuple[str, ...],
    seed: int,
    steering: Steering,
    semantics: tuple[str, ...],
    octets: bool,
    options: Options,
) -> None:
    """Write valid and invalid test vectors for a parser in any language.

    Each is one line of JSON, with the input, the verdict and what it tests.
    """
    module = load_rule(paths, rule, options)
    oracle = with_semantics(module, semantics, paths, rule, options)
    checked = check_files(paths, replace(options, start=(rule,)))
    grammar = checked.narrowed
    generating = steering.keywords(oracle, paths, rule, options, octets)
    start = grammar.find(rule)
    request = suite.SuiteRequest(
        oracle if semantics else specify(module, None),
        grammar,
        start.title if start and not start.origin else rule,
        seed,
        octets,
        _field_names(fields, grammar, rule),
        generating,
        exceptions={
            key
            for key, each in grammar.rules.items()
            if each is not start and each.body in checked.exceptions.get(key, ())
        },
    )
    try:
        made = suite.build(request, count)
    except module.CannotGenerate as error:
        raise Failure(str(error)) from None
    if output in (None, "-"):
        click.echo(vectors.dumps(made.vectors), nl=False)
    else:
        inputs = [
            *paths,
            *options.imports,
            *options.overrides,
            *semantics,
            *steering.samples,
        ]
        with replacing(str(output), vectors.dumps(made.vectors), inputs):
            pass
    click.echo(_summary(made, count), err=True)


def _field_names(fields: tuple[str, ...], grammar: Grammar, start: str) -> list[str]:
    names = [name for given in fields for name in given.replace(",", " ").split()]
    known = {
        n for rule in grammar.rules.values() for n in (rule.key, rule.name.lower())
    }
    for name in names:
        if name.lower() not in known:
            raise Failure(printable(f"--fields: {start} uses no rule named {name}"))
    return names


def _summary(made: suite.Suite, wanted: int) -> str:
    verdicts = Counter(vector.valid for vector in made.vectors)
    summary = f"{len(made.vectors)} vectors: {verdicts[True]} valid, {verdicts[False]} invalid"
    if made.undecided:
        summary += f"; {made.undecided} texts that could not be decided are left out"
    if len(made.vectors) < wanted:
        summary += "; no more were found"
    elif not made.is_covering:
        summary += "; raise --count to take every branch"
    return summary
