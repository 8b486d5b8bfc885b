"""wellworn list"""

import json
from typing import Any

import click


@click.command("list")
@click.option("--all", "with_all", is_flag=True, help="Also list retired and replaced versions.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(with_all: bool, as_json: bool) -> None:
    """List the library's workflows, and the files that have run.

    --json lists only the library.
    """
    from wellworn.cli.run_output import print_table
    from wellworn.library.runs.history import Runs
    from wellworn.library.status.origins import files_in_use
    from wellworn.library.versions.lifecycle import open_library

    library = open_library()
    rows = [library.summary(version) for version in library.listed(with_all=with_all)]
    if as_json:
        click.echo(json.dumps(rows, ensure_ascii=False))
        return
    files = files_in_use(Runs(library.folder.parent), library)
    if rows:
        print_table(("workflow", "state", "runs", "site", "task"), [_version_cells(row) for row in rows])
    if files:
        click.echo(
            "\n" * bool(rows) + "Run as files. `wellworn validate FILE` adds one to the library, for `do` and MCP."
        )
        cells = [(run.workflow, str(count), run.started, run.site, str(run.file)) for run, count in files]
        print_table(("workflow", "runs", "last run", "site", "file"), cells)
    if not (rows or files):
        click.echo("No workflows yet. `wellworn record URL` makes one, and `wellworn validate FILE` adds it here.")


def _version_cells(row: dict[str, Any]) -> tuple[str, ...]:
    state = row["state"]
    if row["probation"]:
        state += f" (on probation: {row['probation']} to go)"
    return f"{row['name']}@{row['version']}", state, str(row["runs"]), row["site"], row["task"]
