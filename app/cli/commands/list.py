"""wellworn list"""

import json

import click


@click.command("list")
@click.option("--all", "with_all", is_flag=True, help="Also list retired and replaced versions.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def command(with_all: bool, as_json: bool) -> None:
    """List the library's workflows and their states."""
    from rich.table import Table
    from rich.text import Text

    from wellworn.cli.run_output import out
    from wellworn.library.versions.lifecycle import open_library

    library = open_library()
    rows = [library.summary(version) for version in library.listed(with_all=with_all)]
    if as_json:
        click.echo(json.dumps(rows, ensure_ascii=False))
        return
    if not rows:
        click.echo("No workflows yet. `wellworn validate FILE` adds one.")
        return
    table = Table("workflow", "state", "runs", "site", "task", box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        state = row["state"]
        if row["probation"]:
            state += f" (on probation: {row['probation']} to go)"
        cells = f"{row['name']}@{row['version']}", state, str(row["runs"]), row["site"], row["task"]
        table.add_row(*(Text("".join(c if c.isprintable() else " " for c in cell)) for cell in cells))
    out.print(table, width=None if out.is_terminal else 1000)
