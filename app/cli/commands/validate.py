"""wellworn validate"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags, flags


@click.command("validate")
@click.argument("workflow", metavar="FILE|NAME")
@click.option("--reset", metavar="COMMAND", help="A shell command that puts the site back to a known state.")
@click.option("--live", is_flag=True, help="Prove it on one real request, whose values you give.")
@click.option("--approve", is_flag=True, help="Accept a workflow that is weaker than its previous version.")
@flags("flags", "params", "site", "yes", "headed", "account", "timeout", "native_send", "downloads", "as_json")
@browser_flags
def command(**options: Any) -> None:
    """Prove a workflow, and put it in use for `do`.

    The workflow is replayed with no model. Then it is replayed with each write faked, and its proof must fail.
    Exits 0 only if the workflow was put in use.
    """
    from wellworn.cli.work.validate import validate_workflow

    sys.exit(validate_workflow(options))
