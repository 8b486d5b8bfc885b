"""wellworn compile"""

from pathlib import Path

import click


@click.command("compile")
@click.argument("traces", metavar="TRACE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="Where the workflow goes.  [default: beside the first trace]"
)
@click.option("--name", help="The workflow's name.  [default: from the task]")
@click.option(
    "--output", "outputs", multiple=True, metavar="NAME=VALUE", help="Return what stands where this text stood."
)
@click.option(
    "--failed",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="TRACE",
    help="A session that went wrong, as evidence against.",
)
@click.option("--force", is_flag=True, help="Compile an agent's session though it fails its verdict.")
def command(
    traces: tuple[Path, ...],
    failed: tuple[Path, ...],
    out: Path | None,
    name: str | None,
    outputs: tuple[str, ...],
    force: bool,
) -> None:
    """Turn a trace, or several of one task, into a workflow.

    Among several, what differs becomes a parameter, what only some have becomes optional, and what repeats a loop.
    """
    from wellworn.cli.run_output import tell_compiled
    from wellworn.cli.shared import pairs
    from wellworn.cli.trace_output import ask_at_terminal
    from wellworn.engine.compiling import compile_to_file

    returned = dict(pairs("--output", outputs))
    file, warnings = compile_to_file(
        traces[0], out, name=name, outputs=returned, more=traces[1:], failed=failed, force=force, ask=ask_at_terminal
    )
    tell_compiled(file, warnings)
