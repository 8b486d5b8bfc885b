"""wellworn record"""

import sys
from pathlib import Path
from typing import Any

import click

from wellworn.cli.run_flags import AGENT_FLAGS, browser_flags, optional_flag
from wellworn.cli.run_flags import flags as shared_flags


@click.command("record")
@click.argument("url", required=False)
@click.option(
    "--out", type=click.Path(path_type=Path), help="The workflow (.yaml) or the trace.  [default: recording.yaml]"
)
@click.option("--task", default="", help="The task in one sentence, with the values that you will use.")
@click.option("--param", "flags", multiple=True, metavar="NAME=VALUE", help="A value that you will use.")
@click.option("--params", metavar="FILE", help="The values that you will use, as a JSON object.")
@click.option(
    "--secret", "secrets", multiple=True, metavar="NAME", help="Keep WELLWORN_SECRET_<NAME> out of the trace."
)
@optional_flag
@click.option("--from", "start_from", metavar="FILE", help="Fix this workflow: replay up to --step, then record.")
@click.option("--step", type=click.IntRange(1), metavar="N", help="The step to fix, as `wellworn show` counts them.")
@click.option("--cdp", metavar="ENDPOINT", help="Attach to a running browser instead of opening one.")
@click.option("--bar/--no-bar", default=None, help="Show the bar in the page.  [default: on, unless --cdp]")
@click.option(
    "--rehearse/--no-rehearse",
    default=None,
    help="Try the workflow out on the site, with every write held.  [default: on]",
)
@click.option(
    "--review/--no-review", default=True, help="Open the review page after Finish.  [default: on, unless --cdp]"
)
@click.option("--agent", "by_agent", is_flag=True, help="Have the agent do --task. Needs ANTHROPIC_API_KEY.")
@shared_flags(*AGENT_FLAGS, "headed")
@browser_flags
def command(
    url: str | None,
    out: Path | None,
    task: str,
    flags: tuple[str, ...],
    params: str | None,
    secrets: tuple[str, ...],
    optional: tuple[str, ...],
    start_from: str | None,
    step: int | None,
    bar: bool | None,
    rehearse: bool | None,
    review: bool,
    by_agent: bool,
    **options: Any,
) -> None:
    """Record a task in a browser, and write its workflow.

    Look at the stored result before you finish: that page becomes the proof. Press Finish on the bar, and a
    page opens on which you review and save the workflow. Closing the window or Ctrl-C saves it too. The trace is
    saved next to the workflow. The workflow is tried out with other values, and the last line says whether it is ready.
    """
    from wellworn.cli.run_output import err, say
    from wellworn.cli.settings import for_own_window
    from wellworn.cli.shared import params_from
    from wellworn.cli.trace_output import trace_path
    from wellworn.cli.work.record_agent import record_agent
    from wellworn.cli.work.recording import Wish, record
    from wellworn.cli.work.teaching import finish_teaching
    from wellworn.core.run_errors import RunStopped
    from wellworn.core.workflow.request import origin
    from wellworn.engine.preparing.secrets import read_secrets, with_passwords
    from wellworn.engine.teaching.recording import header_for

    given = params_from(params, flags) if params or flags else None
    if start_from and step and not (url or task or secrets or by_agent or options["cdp"]):
        from wellworn.cli.work.record_from import record_from

        if bar is False or rehearse:
            say(err, ("warning", "yellow"), ": --no-bar and --rehearse have no effect with --from.")
        sys.exit(record_from(start_from, step, given or {}, out, optional, options))
    if start_from or step:
        raise click.UsageError("Use --from and --step together, without URL, --task, --secret, --agent and --cdp.")
    if url is None:
        raise click.UsageError("Missing argument 'URL'.")
    header = header_for(url, task, given, secrets)
    hidden = read_secrets(secrets, origin(header.url))
    options = for_own_window(options, out)
    options["browser"] = with_passwords(options["browser"], header.url)
    try:
        if not by_agent:
            is_own_window = options["cdp"] is None
            with_bar, reviews = is_own_window if bar is None else bar, review and is_own_window
            record(Wish(header, hidden, options["browser"], out, optional, with_bar, rehearse is not False, reviews))
        elif record_agent(path := trace_path(out), header, hidden, options | {"rehearse": rehearse}):
            say(err, f"Saved {path}.")
            finish_teaching(path, out, None, optional)  # the agent's `finish` has tried it
        else:
            sys.exit(1)
    except RunStopped as stop:
        say(err, f"error: {stop.message}")
        sys.exit(1)
