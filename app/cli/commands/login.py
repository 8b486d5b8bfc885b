"""wellworn login"""

import sys
from typing import Any

import click

from wellworn.cli.run_flags import browser_flags


@click.command("login")
@click.argument("workflow", metavar="FILE|NAME")
@click.option("--param", "flags", multiple=True, metavar="NAME=VALUE", help="A value that the login steps use.")
@click.option("--site", metavar="URL", help="Sign in to this site instead of the recorded one.")
@click.option("--account", default="", help="A name for this session, for `run --account`.")
@click.option("--cdp", metavar="ENDPOINT", help="Attach to a running browser instead of opening one.")
@browser_flags
def command(workflow: str, flags: tuple[str, ...], **options: Any) -> None:
    """Sign in by hand and save the session, for single sign-on or a CAPTCHA."""
    import asyncio
    from dataclasses import replace

    from wellworn.cli.run_output import err, say
    from wellworn.cli.settings import for_own_window
    from wellworn.cli.shared import params_from
    from wellworn.core.run_errors import RunStopped
    from wellworn.engine.preparing.job import prepare
    from wellworn.engine.running.library_updates import load_workflow
    from wellworn.engine.running.signing_in import sign_in_by_hand
    from wellworn.library.home import open_home
    from wellworn.library.runs.history import Runs
    from wellworn.library.status.overview import note_login
    from wellworn.library.versions.lifecycle import open_library
    from wellworn.replayer.session import Settings

    file, options = load_workflow(open_library(), workflow), for_own_window(options, workflow)
    settings = Settings(browser=options["browser"])
    job = prepare(file, params_from(None, flags), site=options["site"], settings=settings, only_login=True)
    say(err, "Sign in in the window. It closes by itself once the site has let you in.")
    try:
        asyncio.run(sign_in_by_hand(replace(job, account=options["account"])))
    except RunStopped as stop:
        say(err, f"error: {stop.message}")
        sys.exit(1)
    note_login(Runs(open_home()), job.workflow.name, job.workflow.site, options["account"])
    say(err, f"Saved the session for {job.workflow.site}.")
