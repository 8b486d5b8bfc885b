"""wellworn runs"""

import json
from typing import TYPE_CHECKING, Any

import click

from wellworn.cli.run_flags import queue_flag

if TYPE_CHECKING:
    from wellworn.library.runs.history import Run, Runs


STATUSES = ("succeeded", "failed", "uncertain", "partial", "rehearsed", "running", "crashed")


@click.command("runs")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=20, show_default=True)
@click.option("--key", help="Only the runs with this key.")
@click.option("--status", type=click.Choice(STATUSES), help="Only the runs with this status.")
@click.option("--workflow", metavar="NAME", help="Only the runs of this workflow.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@queue_flag
def command(
    limit: int, key: str | None, status: str | None, workflow: str | None, as_json: bool, queue: str | None
) -> None:
    """List past runs, the latest first."""
    from wellworn.cli.shared import ledger_at
    from wellworn.library.home import open_home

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
        for run in runs.latest(limit, key=key, status=status, workflow=workflow)
    ]
    rows = [row for row in rows if status in (None, row["status"])]  # the ledger stores running and crashed alike
    if as_json:
        click.echo(json.dumps(rows, ensure_ascii=False))
    elif not rows:
        click.echo("No run fits." if key or status or workflow else "No runs yet.")
    else:
        _print_table(rows)


def _status(runs: "Runs", run: "Run") -> str:
    if run.result:
        return run.result.status
    return "running" if runs.is_running(run) else "crashed"


def _print_table(rows: list[dict[str, Any]]) -> None:
    from rich.table import Table
    from rich.text import Text

    from wellworn.cli.run_output import out, say

    shown = [name for name in rows[0] if name not in ("params", "reason") and any(row[name] for row in rows)]
    table = Table(*shown, box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*(Text(str(row[name] or "")) for name in shown))
    out.print(table)
    for row in rows:
        if row["reason"] and row["status"] != "rehearsed":
            say(out, (f"{row['run']}: ", "dim"), row["reason"])
