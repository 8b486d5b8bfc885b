"""wellworn tidy"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, flags

_DAYS: dict[str, Any] = {"type": click.FloatRange(0, 36_500), "show_default": True, "metavar": "DAYS"}


@click.command("tidy")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--apply", is_flag=True, help="Make the proposed changes.")
@click.option("--undo", is_flag=True, help="Undo the last --apply. Its changes are not proposed again.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject a proposal permanently.")
@click.option(
    "--reset", metavar="COMMAND", help="Resets the site, as in `validate`, so that workflows that write can be tested."
)
@click.option("--site", metavar="URL", help="The site that --reset is for, if the library has several sites.")
@click.option("--unused-days", default=90, help="Prove a workflow again after this long without a run.", **_DAYS)
@click.option("--keep-days", default=180, help="Prune runs that are older than this.", **_DAYS)
@flags("timeout", "as_json")
@browser_flags
def command(**options: Any) -> None:
    """Read the history, and propose changes to the library.

    The proposals are to add a heal to its workflow once three runs agree on it, to merge duplicates, to revalidate
    or retire unused workflows, and to prune old runs. The command never asks a question. Exits 1 if a proposal
    could not be applied.
    """
    from wellworn.cli.work.tidy import tidy

    sys.exit(tidy(options))
