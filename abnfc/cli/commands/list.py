import click

from abnfc.documents import bundled_grammars


@click.command("list")
def command() -> None:
    """List the bundled grammars, which any command takes by name."""
    for grammar in map(bundled_grammars.named, bundled_grammars.names()):
        imports = f" (imports {', '.join(grammar.imports)})" if grammar.imports else ""
        click.echo(f"{grammar.name}  {grammar.title}{imports}")
