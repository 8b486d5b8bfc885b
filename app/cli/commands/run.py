"""wellworn run"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, direct_flag, flags, notify_flag
from wellworn.cli.scheduled import ScheduledCommand


@click.command("run", cls=ScheduledCommand)
@click.argument("workflow", metavar="FILE|NAME")
@flags()
@click.option("--cdp", metavar="ENDPOINT", help="Use a running browser and its login. It may send a write twice.")
@click.option("--step", is_flag=True, help="Show the browser, and wait for Enter before each step.")
@direct_flag
@notify_flag
@browser_flags
def command(**options: Any) -> None:
    """Replay a workflow with these values.

    NAME is a workflow in the library, and NAME@N one version of it.

    Exits 0 if it succeeded, 1 if it failed, 2 on bad input, 3 if uncertain, and 4 if partly done.
    """
    from wellworn.cli.head_start import head_start, needs_the_usual_browser

    with head_start("wellworn.cli.work.run", with_browser=needs_the_usual_browser(options)) as started:
        from wellworn.cli.work.run import run_workflow

        sys.exit(run_workflow(options, started))
