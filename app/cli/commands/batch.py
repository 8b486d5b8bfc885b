"""wellworn batch"""

import sys
from pathlib import Path
from typing import Any

import click

from wellworn.cli.run_flags import (
    AGENT_FLAGS,
    browser_flags,
    direct_flag,
    flags,
    notify_flag,
    queue_flag,
    with_the_date,
)
from wellworn.cli.scheduled import ScheduledCommand


@click.command("batch", cls=ScheduledCommand)
@click.argument("workflow", metavar="FILE|NAME")
@click.argument("rows", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    callback=with_the_date,
    help="The results: .csv, .tsv or .jsonl.  [default: ROWS.results.csv]",
)
@click.option(
    "--workers", type=click.IntRange(1, 64), metavar="N", help="Rows to run at once.  [default: 1; with --queue 16]"
)
@click.option("--key", help="The batch's name. With the same name, no row is done twice.  [default: from --out]")
@click.option("--id", "id_column", metavar="COLUMN", help="The column that identifies a row, however it is edited.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Do only the first N rows.")
@click.option("--rate", type=click.FloatRange(0.01), metavar="N", help="Start at most N rows a minute.")
@click.option("--encoding", help="The file's encoding if it is not Unicode, such as cp1252, cp1251, cp932 or gbk.")
@click.option("--sheet", help="Which sheet of a workbook holds the rows.")
@click.option("--date-format", metavar="FORMAT", help="The format of the dates in the rows, such as %d/%m/%Y.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark in the rows.")
@direct_flag
@queue_flag
@notify_flag
@flags("flags", "site", "dry_run", "yes", "headed", "account", "timeout", "retries", "native_send", "downloads")
@flags("no_agent", "approved_only", *AGENT_FLAGS)
@browser_flags
def command(**options: Any) -> None:
    """Replay a workflow for each row of a CSV, TSV, XLSX or JSON Lines file.

    Columns are matched to parameters by their headers, and --param gives a value to every row. All rows are checked
    first. Run the same command again to resume a batch: no row is done twice, and a partial row goes on
    where it stopped.

    Exits 0 only if every row succeeded. Otherwise it exits 3 if a row is uncertain, 4 if a row is partly done, 2 on
    bad input, or 1.
    """
    from wellworn.cli.work.batch import run_batch

    sys.exit(run_batch(options))
