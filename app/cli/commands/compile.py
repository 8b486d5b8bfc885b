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
    "--param", "flags", multiple=True, metavar="NAME=VALUE", help="Make the recorded VALUE a parameter, or rename it."
)
@click.option("--constant", "constants", multiple=True, metavar="NAME", help="Keep this parameter as it was recorded.")
@click.option(
    "--output",
    "outputs",
    multiple=True,
    metavar="NAME=VALUE",
    help="Make the recorded text VALUE an output. Each run returns the text that it finds in that place.",
)
@click.option(
    "--failed",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="TRACE",
    help="A recording in which the task went wrong, as a counterexample.",
)
@optional_flag
@click.option("--force", is_flag=True, help="Compile an agent's session even if it fails its verdict.")
def command(
    traces: tuple[Path, ...],
    failed: tuple[Path, ...],
    out: Path | None,
    name: str | None,
    flags: tuple[str, ...],
    constants: tuple[str, ...],
    outputs: tuple[str, ...],
    optional: tuple[str, ...],
    force: bool,
) -> None:
    """Turn a trace, or several of one task, into a workflow.

    The trace keeps what --param and --constant choose. The other values stay as they were.

    With several traces, a value that differs becomes a parameter, a step that only some traces have becomes
    optional, and repeated steps become a loop. If one of two traces found its record in a list and the other did
    not, the two become the sides of an `if`.
    """
    from wellworn.cli.readiness_output import tell_written
    from wellworn.cli.shared import pairs, params_from
    from wellworn.cli.trace_output import ask_at_terminal
    from wellworn.cli.work.remedies import offer_remedy
    from wellworn.core.errors import BadInput
    from wellworn.engine.teaching.compiling import name_after, write_workflow
    from wellworn.engine.teaching.reviewing import with_values

    if (flags or constants) and len(traces) > 1:
        raise click.UsageError("--param and --constant take one trace. With several, what differs is a parameter.")
    named = params_from(None, flags)
    returned = dict(pairs("--output", outputs))
    try:
        written = write_workflow(
            traces[0],
            out,
            name=name or name_after(out),
            outputs=returned,
            more=traces[1:],
            failed=failed,
            optional=optional,
            force=force,
            ask=ask_at_terminal,
            revise=lambda recorded: with_values(recorded, named, constants),
        )
    except MemoryError:
        raise BadInput(
            f"There is too little memory to compile {traces[0]}. Record the task in smaller parts."
        ) from None
    if problem := tell_written(written, traces[0]):
        offer_remedy(problem, written.file, traces[0])
