import click

from abnfc.documents import bundled_grammars


@click.command("list")
def command() -> None:
    """List the bundled RFCs and profiles, which any command takes by name."""
    for grammar in map(bundled_grammars.named, bundled_grammars.names()):
        imports = f" (imports {', '.join(grammar.imports)})" if grammar.imports else ""
        click.echo(f"{grammar.name}  {grammar.title}{imports}")
    width = max(map(len, bundled_grammars.profile_names()), default=0)
    for profile in map(bundled_grammars.named, bundled_grammars.profile_names()):
        rfcs = f"RFC{'s' * (len(profile.rfcs) > 1)} {', '.join(map(str, profile.rfcs))}"
        click.echo(f"{profile.name:{width}}  {profile.title} (profile of {rfcs})")
