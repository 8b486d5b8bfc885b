"""wellworn demo"""

import sys

import click


@click.command("demo")
@click.option("--headed", is_flag=True, help="Show the browser.")
def command(headed: bool) -> None:
    """Run a demo on a bundled mail site. Needs no API key and no network."""
    import asyncio

    from wellworn.cli.work.demo import show

    sys.exit(0 if asyncio.run(show(headed)) else 1)
