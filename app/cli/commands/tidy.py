"""wellworn tidy"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, flags

_DAYS: dict[str, Any] = {"type": click.FloatRange(0, 36_500), "show_default": True, "metavar": "DAYS"}


@click.command("tidy")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--apply", is_flag=True, help="Carry out the plan.")
@click.option("--undo", is_flag=True, help="Take back the last --apply. What it did is not proposed again.")
@click.option("--reject", multiple=True, metavar="ID", help="Turn a proposal down for good.")
@click.option("--reset", metavar="COMMAND", help="Lets the gate try workflows that write, as in `validate`.")
@click.option("--site", metavar="URL", help="The site that --reset is for, where the library knows several.")
@click.option("--unused-days", default=90, help="Prove a workflow again after this long without a run.", **_DAYS)
@click.option("--keep-days", default=180, help="Prune runs that are older.", **_DAYS)
@flags("timeout", "as_json")
@browser_flags
def command(**options: Any) -> None:
    """Read the history, and propose changes to the library.

    It folds in heals that three runs agree on, merges duplicates, revalidates or retires what is unused, and prunes
    old runs. It never asks a question. Exits 1 if a part of the plan could not be carried out.
    """
    from wellworn.cli.work.tidy import tidy

    sys.exit(tidy(options))
