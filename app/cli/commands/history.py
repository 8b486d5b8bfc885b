"""wellworn history"""

import json

import click


@click.command("history")
@click.argument("name")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(name: str, as_json: bool) -> None:
    """List every change of a workflow's state, with its evidence."""
    from dataclasses import asdict

    from wellworn.cli.run_output import out, say
    from wellworn.library.versions.lifecycle import open_library

    changes = open_library().history(name)
    if as_json:
        click.echo(json.dumps([asdict(change) for change in changes], ensure_ascii=False))
        return
    for change in changes:
        state = change.now if change.was in (None, change.now) else f"{change.was} → {change.now}"
        say(out, (change.at, "dim"), f"  @{change.version}  ", (state, "bold"), f"  ({change.by}) {change.reason}")
        for line in change.evidence:
            say(out, (f"    {line}", "dim"))
