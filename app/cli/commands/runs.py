"""wellworn runs"""

import json
from typing import TYPE_CHECKING, Any

import click

from wellworn.cli.run_flags import queue_flag

if TYPE_CHECKING:
    from wellworn.library.runs.history import Run, Runs


STATUSES = ("succeeded", "failed", "uncertain", "partial", "rehearsed", "running", "crashed")
USUAL_LIMIT, MOST_RUNS = 20, 1_000_000


@click.command("runs")
@click.option(
    "--limit", type=click.IntRange(1, MOST_RUNS), help="The most runs to list.  [default: 20; with --since, all]"
)
@click.option("--key", help="Only the runs with this key.")
@click.option("--status", type=click.Choice(STATUSES), help="Only the runs with this status.")
@click.option("--workflow", metavar="NAME", help="Only the runs of this workflow.")
@click.option("--since", metavar="WHEN", help="Only the runs since a date or time, or of a span such as 12h or 3d.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@queue_flag
def command(
    limit: int | None,
    key: str | None,
    status: str | None,
    workflow: str | None,
    since: str | None,
    as_json: bool,
    queue: str | None,
) -> None:
    """List past runs, the latest first."""
    from datetime import UTC, datetime

    from wellworn.cli.shared import ledger_at
    from wellworn.library.home import open_home
    from wellworn.library.runs.since import moment_of

    moment = None if since is None else moment_of(since, datetime.now(UTC))
    limit = limit or (MOST_RUNS if moment else USUAL_LIMIT)
    runs = ledger_at(queue)(open_home())
    rows = [
        {
            "run": run.id,
            "started": run.started,
            "workflow": run.workflow,
            "status": _status(runs, run),
            "cause": run.result and run.result.cause,
            "key": run.key,
            "params": run.params,
            "reason": run.result.reason if run.result else "",
        }
        for run in runs.listing(limit, key=key, status=status, workflow=workflow, since=moment)
    ]
    rows = [row for row in rows if status in (None, row["status"])]  # the ledger stores running and crashed alike
    if as_json:
        click.echo(json.dumps(rows, ensure_ascii=False))
    elif not rows:
        click.echo("No run fits." if key or status or workflow or since else "No runs yet.")
    else:
        _print_runs(rows)


def _status(runs: "Runs", run: "Run") -> str:
    if run.result:
        return run.result.status
    return "running" if runs.is_running(run) else "crashed"


def _print_runs(rows: list[dict[str, Any]]) -> None:
    from wellworn.cli.run_output import print_table, printable

    shown = [name for name in rows[0] if name not in ("params", "reason") and any(row[name] for row in rows)]
    print_table(shown, ([row[name] or "" for name in shown] for row in rows))
    for row in rows:
        if row["reason"] and row["status"] != "rehearsed":
            click.echo(printable(f"{row['run']}: {row['reason']}"))
