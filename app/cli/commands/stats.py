"""wellworn stats"""

import json
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from wellworn.library.runs.stats import Stats


@click.command("stats")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Show statistics of each workflow's runs.

    "time" is the median of the runs that succeeded. "calls saved" is an estimate: one model call for each step that
    was replayed.
    """
    from dataclasses import asdict

    from wellworn.cli.run_output import print_table
    from wellworn.core.errors import BadInput, suggestion
    from wellworn.library.runs.stats import stats_of
    from wellworn.library.versions.lifecycle import open_library

    db = open_library().db
    known = {stats.workflow: stats for stats in stats_of(db, names)}
    for name in set(names) - known.keys():
        hint = suggestion(name, [stats.workflow for stats in stats_of(db)])
        raise BadInput(f"No workflow {name} has run.{hint} `wellworn stats` shows those that have.")
    rows = [known[name] for name in names or known]
    if as_json:
        click.echo(json.dumps([asdict(row) for row in rows], ensure_ascii=False))
        return
    if not rows:
        click.echo("No runs yet.")
        return
    headers = "workflow", "runs", "succeeded", "heals", "fallbacks", "time", "model calls", "calls saved"
    print_table(headers, map(_cells, rows), are_numbers=True)


def _cells(row: "Stats") -> list[str]:
    time = "" if row.median_seconds is None else f"{row.median_seconds:.1f} s"
    rate = f"{100 * row.statuses.get('succeeded', 0) // row.runs}%"  # rounds down, so 100% means no failure
    cells = row.workflow, row.runs, rate, row.heals, row.fallbacks, time, row.model_calls, row.model_calls_saved
    return list(map(str, cells))
