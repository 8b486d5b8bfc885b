"""wellworn status"""

import sys
from pathlib import Path

import click

from wellworn.cli.run_flags import queue_flag, with_the_date


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--html",
    type=click.Path(path_type=Path),
    callback=with_the_date,
    is_flag=False,
    flag_value="status.html",
    metavar="[FILE]",
    help="Also write it as a page.  [default: status.html]",
)
@click.option("--dismiss", "dismissed", multiple=True, metavar="RUN", help="You have dealt with this run. Hide it.")
@queue_flag
def command(as_json: bool, html: Path | None, dismissed: tuple[str, ...], queue: str | None) -> None:
    """Say what needs a person, and the command for each.

    That is: uncertain, crashed and partial runs, stopped batches, unwatched jobs with bad input, expired logins, and
    workflows that have begun to fail or to heal.

    Exits 0 if there is nothing, and 1 otherwise.
    """
    from wellworn.cli.shared import ledger_at, ledger_flags
    from wellworn.cli.status_output import tell_overview
    from wellworn.library.home import open_home
    from wellworn.library.status.overview import dismiss_run, overview

    runs = ledger_at(queue)(open_home())
    for run_id in dismissed:
        dismiss_run(runs, run_id)
    found = overview(runs, ledger_flags(queue))
    if html:
        from wellworn.core.files import write_text
        from wellworn.review.status_page import status_page

        write_text(html, status_page(found))
        click.echo(f"Wrote {html}", err=True)
    if as_json:
        click.echo(found.model_dump_json())
    else:
        tell_overview(found)
    sys.exit(found.exit_code)
