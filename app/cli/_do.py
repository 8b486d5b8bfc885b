"""wellworn do"""

import sys
from typing import Any

import click

from ._flags import flags


@click.command("do")
@click.argument("task")
@click.option("--url", help="The site. Only its workflows are chosen, and with no match the agent starts here.")
@flags()
def command(**options: Any) -> None:
    """Do a task, said in a sentence, with the validated workflow for it.

    A value in quotes is taken as it stands. Exits as `run` does, and with 1 where no workflow fits.
    """
    from ._errands import do_task

    sys.exit(do_task(options))
