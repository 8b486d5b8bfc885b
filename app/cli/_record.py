"""wellworn record"""

import sys
from pathlib import Path

import click


@click.command("record")
@click.argument("url")
@click.option("--out", type=click.Path(path_type=Path), help="Where the trace goes.  [default: recording.trace]")
@click.option("--task", default="", help="The task in one sentence, with the values that you will use.")
@click.option("--param", "flags", multiple=True, metavar="NAME=VALUE", help="A value that you will use.")
@click.option("--params", metavar="FILE", help="The same, as a JSON object.")
@click.option(
    "--secret", "secrets", multiple=True, metavar="NAME", help="Keep WELLWORN_SECRET_<NAME> out of the trace."
)
@click.option("--cdp", metavar="ENDPOINT", help="Attach to a running browser instead of opening one.")
def command(
    url: str,
    out: Path | None,
    task: str,
    flags: tuple[str, ...],
    params: str | None,
    secrets: tuple[str, ...],
    cdp: str | None,
) -> None:
    """Record a task in a browser, until its window closes or Ctrl-C.

    Look at the stored result before you stop: that page becomes the proof. Alt+click a text or a table's row to have
    it read.
    """
    import asyncio

    from wellworn._recording import Recording, header_for
    from wellworn._secrets import read_secrets
    from wellworn.core.browser.stop import Stop
    from wellworn.core.formats.request import origin
    from wellworn.recorder.browsers import recording_context

    from ._shared import on_interrupt, params_from
    from ._telling import err, say

    given = params_from(params, flags) if params or flags else None
    header = header_for(url, task, given, secrets)
    hidden = read_secrets(secrets, origin(header.url))
    names = (Path("recording.trace" if number == 1 else f"recording-{number}.trace") for number in range(1, 10_000))
    path = out or next(name for name in names if not name.exists())

    async def record() -> None:
        stopped = asyncio.Event()
        on_interrupt(stopped.set)
        async with (
            recording_context(cdp) as context,
            Recording(
                context, path, header, hidden, lambda action: say(err, f"  {action.verb} {action.label}")
            ) as session,
        ):
            say(
                err,
                ("Recording", "bold red"),
                ". Do the task, look at its result, then close the window or press Ctrl-C.",
            )
            await session.until_closed(stopped)

    try:
        asyncio.run(record())
    except Stop as stop:
        say(err, f"error: {stop.message}")
        sys.exit(1)
    say(err, f"Saved {path}. Next: wellworn compile {path}")
