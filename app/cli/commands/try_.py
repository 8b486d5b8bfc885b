"""wellworn try"""

import sys
from pathlib import Path
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags


@click.command("try")
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--trace", type=click.Path(path_type=Path), help="The workflow's trace.  [default: the one beside it]")
@click.option("--show-result", is_flag=True, help="First open a window, in which you show the page with the result.")
@click.option("--second-example", is_flag=True, help="First record the task once more, for real, with other values.")
@browser_flags
def command(path: Path, trace: Path | None, show_result: bool, second_example: bool, **options: Any) -> None:
    """Try a workflow or a trace out on the site, with every write held.

    The changes that the try-out proposes are shown as a diff. A workflow that you have edited is never overwritten:
    its proposal goes into NAME.tried.yaml.

    Exits 0 if the workflow is ready, and 1 if it is not.
    """
    from wellworn.cli.settings import with_settings
    from wellworn.cli.work.trying import try_file

    if show_result and second_example:
        raise click.UsageError("Use one of --show-result and --second-example.")
    browser = with_settings(options, path)["browser"]
    sys.exit(0 if try_file(path, trace, browser, show_result=show_result, second_example=second_example) else 1)
