"""wellworn compile"""

from pathlib import Path

import click


@click.command("compile")
@click.argument("trace", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="Where the workflow goes.  [default: beside the trace]")
@click.option("--name", help="The workflow's name.  [default: from the task]")
@click.option(
    "--output", "outputs", multiple=True, metavar="NAME=VALUE", help="Return what stands where this text stood."
)
def command(trace: Path, out: Path | None, name: str | None, outputs: tuple[str, ...]) -> None:
    """Turn a trace into a workflow."""
    from wellworn._compiling import compile_to_file

    from ._shared import pairs
    from ._telling import tell_compiled

    tell_compiled(*compile_to_file(trace, out, name=name, outputs=dict(pairs("--output", outputs))))
