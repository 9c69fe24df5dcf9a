import click

from abnfc.cli.grammar_flags import grammar_argument, grammar_options
from abnfc.grammar.analysis import min_lengths, reaching_unknowns
from abnfc.grammar.core_rules import CORE
from abnfc.link import Options, check_files


@click.command("rules")
@grammar_argument
@grammar_options
def command(paths: tuple[str, ...], options: Options) -> None:
    """List a grammar's rules and the length of their shortest matches."""
    grammar = check_files(paths, options).grammar
    certain = min_lengths(grammar, unknown=None)
    possible = min_lengths(grammar, unknown=0)
    open_ended = reaching_unknowns(grammar)
    rows = [("rule", "nullable", "min-len", "notes")]
    for key, rule in grammar.rules.items():
        notes = {
            "matches nothing": key not in possible,
            "needs an unknown": key in possible and key not in certain,
            "reaches an unknown": key in open_ended and key in certain,
            "has a core rule's name": key in CORE,
        }
        nullable = "yes" if certain.get(key) == 0 else "no"
        remarks = ", ".join(note for note, applies in notes.items() if applies)
        if not rule.origin:
            rows.append((rule.name, nullable, str(certain.get(key, "-")), remarks))
    width = min(max(len(row[0]) for row in rows), 60)
    for name, nullable, length, remarks in rows:
        click.echo(f"{name:{width}}  {nullable:8}  {length:>7}  {remarks}".rstrip())
