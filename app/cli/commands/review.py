"""wellworn review"""

from pathlib import Path
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags


@click.command("review")
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--trace", type=click.Path(path_type=Path), help="The workflow's trace.  [default: the one beside it]")
@click.option("--terminal", is_flag=True, help="Ask at the terminal, and open no window.")
@browser_flags
def command(path: Path, trace: Path | None, terminal: bool, **options: Any) -> None:
    """Open the review page of a workflow or a trace.

    There you set each value as a parameter, a constant or a secret, choose the columns that are read, and answer the
    try-out's questions. A workflow that you have edited is never overwritten: the result goes into
    NAME.reviewed.yaml. Without a display, the terminal asks the same.
    """
    from wellworn.cli.settings import with_settings
    from wellworn.cli.work.recording import review_file

    review_file(path, trace, with_settings(options, path)["browser"], at_terminal=terminal)
