"""wellworn compile"""

from pathlib import Path

import click

from wellworn.cli.run_flags import optional_flag


@click.command("compile")
@click.argument("traces", metavar="TRACE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="Where the workflow goes.  [default: beside the first trace]"
)
@click.option("--name", help="The workflow's name.  [default: from --out, or the task]")
@click.option(
    "--output",
    "outputs",
    multiple=True,
    metavar="NAME=VALUE",
    help="Return the text that a run finds in this text's place.",
)
@click.option(
    "--failed",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="TRACE",
    help="A session that went wrong, as evidence against.",
)
@optional_flag
@click.option("--force", is_flag=True, help="Compile an agent's session though it fails its verdict.")
def command(
    traces: tuple[Path, ...],
    failed: tuple[Path, ...],
    out: Path | None,
    name: str | None,
    outputs: tuple[str, ...],
    optional: tuple[str, ...],
    force: bool,
) -> None:
    """Turn a trace, or several of one task, into a workflow.

    Among several, what differs becomes a parameter, what only some have becomes optional, and what repeats a loop.
    Where one of two found its record in a list and the other did not, they become the sides of an `if`.
    """
    from wellworn.cli.run_output import tell_compiled
    from wellworn.cli.shared import pairs
    from wellworn.cli.trace_output import ask_at_terminal
    from wellworn.engine.compiling import compile_to_file, name_after

    returned = dict(pairs("--output", outputs))
    file, warnings = compile_to_file(
        traces[0],
        out,
        name=name or name_after(out),
        outputs=returned,
        more=traces[1:],
        failed=failed,
        optional=optional,
        force=force,
        ask=ask_at_terminal,
    )
    tell_compiled(file, warnings)
