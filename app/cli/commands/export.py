"""wellworn export"""

import click


@click.command("export")
@click.argument("workflow", metavar="FILE|NAME")
@click.option("--pytest", "as_test", is_flag=True, help="Print a test for pytest-playwright instead of a script.")
def command(workflow: str, as_test: bool) -> None:
    """Print a workflow as a Playwright script that needs no wellworn.

    The checks become assertions. The script's header says which guarantees are lost.
    """
    from wellworn.cli.review_input import workflow_named
    from wellworn.export.script import export

    click.echo(export(workflow_named(workflow).workflow, as_test=as_test).encode(), nl=False)
