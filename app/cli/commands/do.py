"""wellworn do"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, flags


@click.command("do")
@click.argument("task")
@click.option("--url", help="Use only this site's workflows. If none matches, the agent starts at this URL.")
@click.option(
    "--secret",
    "secrets",
    multiple=True,
    metavar="NAME",
    help="Let the exploring agent type WELLWORN_SECRET_<NAME>.",
)
@flags()
@browser_flags
def command(**options: Any) -> None:
    """Describe a task in a sentence, and run its validated workflow.

    A value in quotes is used exactly as written. If no workflow matches, the agent explores --url, and its session
    becomes the workflow for the next such sentence. The exit codes are those of `run`, and 1 if neither a workflow
    nor the agent can do the task.
    """
    from wellworn.cli.head_start import head_start, needs_the_usual_browser

    with head_start("wellworn.cli.work.do", with_browser=needs_the_usual_browser(options)) as started:
        from wellworn.cli.work.do import do_task

        sys.exit(do_task(options, started))
