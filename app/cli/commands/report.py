"""wellworn report"""

from pathlib import Path

import click

from wellworn.cli.run_flags import queue_flag, with_the_date


@click.command("report")
@click.argument("run_id", metavar="[RUN]", required=False)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    callback=with_the_date,
    help="Where the page goes.  [default: report-RUN.html]",
)
@queue_flag
def command(run_id: str | None, out: Path | None, queue: str | None) -> None:
    """Write an HTML report of a run, by default the latest."""
    from wellworn.cli.shared import ledger_at
    from wellworn.core.errors import BadInput
    from wellworn.core.files import write_text
    from wellworn.library.home import open_home
    from wellworn.review.report import report_page

    runs = ledger_at(queue)(open_home())
    run = runs.get(run_id) if run_id else next(iter(runs.latest(1)), None)
    if run is None:
        raise BadInput("There are no runs yet. `wellworn run FILE` makes one.")
    path = out or Path(f"report-{run.id}.html")
    write_text(path, report_page(runs, run))
    click.echo(path)
