"""wellworn show"""

import click


@click.command("show")
@click.argument("workflow", metavar="FILE|NAME")
def command(workflow: str) -> None:
    """Tell a workflow in plain sentences."""
    from wellworn._review.describing import describe

    from ._reviewing import workflow_named
    from ._telling import out, say, worded

    for index, line in enumerate(describe(workflow_named(workflow).workflow)):
        say(out, "\n" * (line.kind == "heading" and index > 0), worded(line))
