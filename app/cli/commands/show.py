"""wellworn show"""

import click


@click.command("show")
@click.argument("workflow", metavar="FILE|NAME")
def command(workflow: str) -> None:
    """Tell a workflow in plain sentences."""
    from wellworn.cli.review_input import workflow_named
    from wellworn.cli.run_output import out, say, worded
    from wellworn.review.describing import describe

    for index, line in enumerate(describe(workflow_named(workflow).workflow)):
        if line.kind == "heading" and index > 0:
            say(out)
        say(out, worded(line))
