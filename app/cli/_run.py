"""wellworn run"""

import sys
from pathlib import Path
from typing import Any

import click


@click.command("run")
@click.argument("workflow", metavar="FILE")
@click.option("--param", "flags", multiple=True, metavar="NAME=VALUE", help="A value. Repeat a name for a list.")
@click.option("--params", metavar="FILE", help="The values, as a JSON object.")
@click.option("--site", metavar="URL", help="Run against this site instead of the recorded one.")
@click.option("--key", help="Names this request: with the same key it is never done twice.")
@click.option("--dry-run", is_flag=True, help="Stop at the first write, and show what it would have sent.")
@click.option("--yes", is_flag=True, help="Do not ask before the first write of an unproven workflow.")
@click.option("--no-agent", is_flag=True, help="Stop where the page no longer fits the workflow.")
@click.option("--headed", is_flag=True, help="Show the browser.")
@click.option("--account", default="", help="Use the session that `wellworn login --account` saved.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.5, 600),
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="How long an idle page gets to show a target, and the site to show a write.",
)
@click.option(
    "--retries", type=click.IntRange(0, 10), default=2, show_default=True, help="Further tries, before any write."
)
@click.option("--native-send", is_flag=True, help="Let the browser send writes itself. It may then send one twice.")
@click.option("--downloads", type=click.Path(path_type=Path), default=".", help="The folder for downloads.")
@click.option("--csv", "csv_path", type=click.Path(path_type=Path), help="Write the table that was read to this file.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def command(**options: Any) -> None:
    """Replay a workflow with these values.

    Exits 0 if it succeeded, 1 if it failed, 2 on bad input, 3 if uncertain, and 4 if partly done.
    """
    from ._running import run_workflow

    sys.exit(run_workflow(options))
