"""wellworn show"""

from pathlib import Path

import click


@click.command("show")
@click.argument("workflow", metavar="FILE|NAME")
@click.option("--why", is_flag=True, help="List the compiler's decisions and what settled each. FILE may be a trace.")
def command(workflow: str, why: bool) -> None:
    """Describe a workflow in plain sentences."""
    if why:
        from wellworn.cli.work.why import tell_why

        return tell_why(Path(workflow))
    from wellworn.cli.review_input import workflow_named
    from wellworn.cli.run_output import out, say, worded
    from wellworn.engine.running.direct.describing import describe_way
    from wellworn.library.home import home_path
    from wellworn.review.describing import describe

    file = workflow_named(workflow)
    for index, line in enumerate([*describe(file.workflow), *describe_way(file, home_path())]):
        if line.kind == "heading" and index > 0:
            say(out)
        say(out, worded(line))
    return None
