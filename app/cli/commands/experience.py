"""wellworn experience"""

import json
from pathlib import Path

import click


@click.command("experience")
@click.argument("traces", metavar="[TRACE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--verified", is_flag=True, help="Only the sessions that passed every check of their verdict.")
def command(traces: tuple[Path, ...], verified: bool) -> None:
    """Print agents' sessions as JSON Lines, to train a model.

    Each line has the conversation in the Messages format, and its verdict. Without TRACE, all sessions of `do` and
    MCP are printed.
    """
    from wellworn.engine.teaching.exploring.experience import example_of, talk_path
    from wellworn.library.home import open_home

    kept = (path for path in sorted((open_home() / "traces").glob("*.trace")) if talk_path(path).is_file())
    for example in map(example_of, traces or kept):
        if example["outcome"] == "verified" or not verified:
            click.echo(json.dumps(example, ensure_ascii=False))
