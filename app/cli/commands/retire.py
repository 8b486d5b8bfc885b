"""wellworn retire"""

import click


@click.command("retire")
@click.argument("name")
def command(name: str) -> None:
    """Take a workflow out of use. Its files and history stay.

    NAME@N retires one version.
    """
    from wellworn.library.versions.lifecycle import open_library

    click.echo(f"Retired {', '.join(map(str, open_library().retire(name)))}.")
