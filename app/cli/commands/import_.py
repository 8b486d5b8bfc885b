"""wellworn import"""

import sys
from pathlib import Path
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags


@click.command("import")
@click.argument("recording", metavar="FILE", type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="The workflow (.yaml) or the trace.  [default: named after FILE]"
)
@click.option("--task", help="The task in one sentence, with its values.  [default: the recording's title]")
@click.option("--param", "flags", multiple=True, metavar="NAME=VALUE", help="A value that the recording uses.")
@click.option(
    "--secret", "secrets", multiple=True, metavar="NAME", help="Keep WELLWORN_SECRET_<NAME> out of the trace."
)
@click.option("--yes", is_flag=True, help="Perform the task without asking.")
@click.option("--accept-dialogs", is_flag=True, help="Answer OK when the page asks a question.")
@click.option("--headed", is_flag=True, help="Show the browser.")
@click.option(
    "--rehearse/--no-rehearse", default=True, help="Try the workflow out, with every write held.  [default: on]"
)
@browser_flags
def command(recording: Path, out: Path | None, **options: Any) -> None:
    """Turn a Chrome DevTools Recorder file into a workflow.

    Such a file holds clicks, but no pages and no requests. So wellworn performs the task once on the real site, and
    records that.
    """
    import asyncio

    from wellworn.cli.run_output import counted, err, say
    from wellworn.cli.settings import with_settings
    from wellworn.cli.shared import on_interrupt, params_from
    from wellworn.cli.trace_output import trace_path
    from wellworn.cli.work.teaching import finish_teaching
    from wellworn.core.errors import BadInput
    from wellworn.core.run_errors import RunStopped
    from wellworn.core.workflow.request import origin
    from wellworn.engine.preparing.secrets import read_secrets, with_passwords
    from wellworn.engine.teaching.recording import Recording, header_for
    from wellworn.engine.tryout.starting import Means
    from wellworn.recorder.browsers import recording_context
    from wellworn.recorder.devtools.player import Player
    from wellworn.recorder.devtools.script import read_devtools

    script = read_devtools(recording)
    params = params_from(None, options["flags"]) or None
    header = header_for(script.url, options["task"] or script.task, params, options["secrets"])
    hidden, path = read_secrets(options["secrets"], origin(header.url)), trace_path(out, recording.stem)
    options = with_settings(options, out)
    if origin(options.get("site", script.url)) != origin(script.url):
        raise BadInput(f"{recording} plays on {origin(script.url)}, not on the environment's site. Check --env.")
    browser = with_passwords(options["browser"], header.url).after(script.profile)
    if out and out.resolve() == recording.resolve():
        raise BadInput(f"--out would overwrite {recording}. Choose another.")
    say(
        err,
        f"Importing performs the task once, for real: {counted(len(script.steps), 'step')} on {origin(script.url)}.",
    )
    if not options["yes"]:
        if not sys.stdin.isatty():
            raise BadInput("Nothing was done. Add --yes to perform it.")
        click.confirm("Go on?", err=True, abort=True)

    async def play() -> None:
        stopped = asyncio.Event()
        on_interrupt(stopped.set)
        async with (
            recording_context(header.url, browser, headed=options["headed"]) as context,
            Recording(context, path, header, hidden) as session,
        ):
            session.recorder.journal.steps.listeners.append(lambda words: say(err, f"  {words}"))
            await Player(session.page, options["accept_dialogs"], stopped).play(script)
        hidden.update(session.recorder.journal.masker.latest)

    try:
        asyncio.run(play())
    except RunStopped as stop:
        say(err, f"error: {stop.message}")
        sys.exit(1)
    if hidden:
        advice = f"Delete {recording}, or keep it private."
        say(err, ("warning", "yellow"), f": DevTools keeps passwords as plain text. {advice}")
    say(err, f"Saved {path}.")
    sys.exit(0 if finish_teaching(path, out, Means(hidden, browser) if options["rehearse"] else None) else 1)
