"""wellworn do"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, flags


@click.command("do")
@click.argument("task")
@click.option("--url", help="The site. Only its workflows are chosen, and with no match the agent starts here.")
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
    """Do a task, said in a sentence, with the validated workflow for it.

    A value in quotes is taken as it stands. Where no workflow fits, the agent explores --url, and its session becomes
    a candidate. Exits as `run` does, and with 1 where neither can do the task.
    """
    from wellworn.cli.work.do import do_task

    sys.exit(do_task(options))
