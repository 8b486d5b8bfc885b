"""wellworn rollback"""

import click


@click.command("rollback")
@click.argument("name")
def command(name: str) -> None:
    """Put a workflow's previous version back in use.

    NAME@N names any version that has passed the gate.
    """
    from wellworn.library.versions.lifecycle import open_library

    click.echo(f"{open_library().rollback(name)} is in use again.")
