import click

from abnfc.syntax import bundled


@click.command("list")
def command() -> None:
    """List the bundled grammars, which any command takes by name."""
    for grammar in map(bundled.named, bundled.names()):
        imports = f" (imports {', '.join(grammar.imports)})" if grammar.imports else ""
        click.echo(f"{grammar.name}  {grammar.title}{imports}")
